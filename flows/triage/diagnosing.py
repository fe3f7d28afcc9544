"""Gathers the evidence for each failed trial, and stores the suggestion and whatever a person decided."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from hashlib import sha256
from typing import Any

import polars as pl

from failtrail.flows.conversations.listening import listener_by_words, listener_for
from failtrail.flows.progress import track
from failtrail.flows.triage.evidence import Realism, Sources
from failtrail.model.errors import FailtrailError
from failtrail.model.tables.triage import DIAGNOSES
from failtrail.model.triage import BUCKET_OF, Suggestion, remedy
from failtrail.reports.messages import as_document, english
from failtrail.transforms.language.kinds import Listener
from failtrail.transforms.language.tokens import bare
from failtrail.transforms.triage.conclusions import conclude, decision_carries
from failtrail.transforms.triage.faults import fault_of
from failtrail.transforms.triage.questions import ask
from failtrail.transforms.triage.trial import Trial, trials_of
from failtrail.warehouse import Writer

# Raise this when the rules change, and every failure is triaged again.
RULES = "3"
BATCH = 10_000
_EMBEDDED_A_BATCH = 1000


def diagnose(db: Writer, as_of: datetime) -> None:
    settings = db.workspace.settings
    db.delete(DIAGNOSES, db.frame("triage/mended"))
    context = db.frame("triage/context", as_of=as_of, rules=RULES, days=settings.triage.evidence_days)
    listener = replace(listener_for(db.workspace), most_embedded=_EMBEDDED_A_BATCH)
    for (agent,), of_agent in context.group_by("agent", maintain_order=True):
        realism = Realism(db, str(agent), as_of)
        for (eval_set,), of_set in of_agent.group_by("eval_set", maintain_order=True):
            _diagnose_set(db, of_set, realism, Sources(db.workspace, str(agent), str(eval_set)), listener)


def _diagnose_set(
    db: Writer, context: pl.DataFrame, realism: Realism, sources: Sources, listener: Listener
) -> None:
    settings = db.workspace.settings
    entry = settings.agent(context["agent"][0]).listed(context["eval_set"][0])
    is_safety_set, category = (entry.type == "trust_safety", entry.category) if entry else (False, None)
    shared = [settings.triage.model_dump_json(), is_safety_set, category, realism.edition, sources.edition]
    evidence = pl.concat_str(
        "times_passed",
        "likes",
        "dislikes",
        "fixes",
        "answered_by",
        pl.lit(_digest(shared)),
        separator=" ",
        ignore_nulls=True,
    )
    stale = context.with_columns(inputs_hash=pl.col("own_hash") + " " + evidence).filter(
        pl.col("inputs_hash").ne_missing(pl.col("stored_hash"))
    )
    for wanted in stale.iter_slices(BATCH):
        frame = db.frame("triage/trials", wanted=wanted)
        trials = [
            replace(trial, is_safety_set=is_safety_set, category=category)
            for trial in _trials(frame, listener)
        ]
        rows = []
        unrealistic = realism.ask(trials)
        names = frame.select("inputs_hash", "case_id", "question_hash").rows()
        for number, trial in enumerate(track(trials, "Triaging failures")):
            inputs_hash, *case = names[number]
            trial.outside = {"outdated_expected": sources.ask(trial), "unrealistic_case": unrealistic[number]}
            fault, signs = fault_of(trial)
            path = ask(trial, signs, settings.triage)
            identity = {"item_id": trial.trial_id, "inputs_hash": inputs_hash, "agent": trial.agent}
            rows.append(
                identity | _keys(trial, case, db.workspace.secret) | suggestion_columns(conclude(path, fault))
            )
        db.upsert(DIAGNOSES, rows)
        apply_confirmations(db, wanted["trial_id"].to_list())


def _trials(frame: pl.DataFrame, listener: Listener) -> list[Trial]:
    try:
        return trials_of(frame, listener)
    except FailtrailError:
        # A verdict and its root causes need no model.
        return trials_of(frame, listener_by_words())


def suggestion_columns(suggestion: Suggestion) -> dict[str, Any]:
    return vars(suggestion) | {
        "suggested_bucket": BUCKET_OF[suggestion.suggested_subtype],
        "diagnosis_code": suggestion.diagnosis.code,
        "diagnosis": english(suggestion.diagnosis),
        "path": json.dumps(as_document(suggestion.path), ensure_ascii=False),
        "unchecked": [step.question for step in suggestion.path if step.answer == "unchecked"],
    }


def _digest(parts: list[Any]) -> str:
    return sha256(json.dumps(parts).encode()).hexdigest()[:12]


def _keys(trial: Trial, case: list[str], secret: str) -> dict[str, str]:
    checks = sorted({(check.assertion or "", check.method or "") for check in trial.failed})
    case_key = _digest([secret, trial.agent])[:4] + _digest([secret, case, bare(trial.expected), checks])
    return {"case_key": case_key, "failure_key": f"{case_key}-{_digest([secret, bare(trial.actual or '')])}"}


def apply_confirmations(db: Writer, trial_ids: Sequence[str]) -> None:
    """Give each trial its person's decision, or one carried from the same failure, else its suggestion."""
    wanted = pl.DataFrame({"trial_id": trial_ids}, schema={"trial_id": pl.String})
    rows = db.rows("triage/to_confirm", wanted=wanted)
    precedents: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        if row["chosen_subtype"]:
            precedents.setdefault(row["case_key"], []).append(row)
    confirmed = []
    for row in rows:
        alike = (earlier for earlier in precedents.get(row["case_key"], ()) if decision_carries(earlier, row))
        decided = row if row["chosen_subtype"] else next(alike, {})
        chosen = decided.get("chosen_subtype")
        subtype = chosen or row["suggested_subtype"]
        fix = remedy(subtype, row["fault"], row["eval_set"])
        confirmed.append(
            {
                "item_id": row["item_id"],
                "bucket": BUCKET_OF[subtype],
                "subtype": subtype,
                "confirmed_bucket": chosen and BUCKET_OF[chosen],
                "confirmed_subtype": chosen,
                "confirmed_by": decided.get("actor"),
                "confirmed_at": decided.get("decided_at"),
                "decided_key": decided.get("own_key"),
                "owner": fix.owner,
                "place": fix.place,
                "remediation": english(fix.remediation),
                "verification": english(fix.verification),
            }
        )
    db.update(DIAGNOSES, confirmed)
