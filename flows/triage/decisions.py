"""A person upholds or corrects a root cause."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from failtrail.flows.patterns.assessment import refresh
from failtrail.flows.triage.diagnosing import apply_confirmations
from failtrail.flows.triage.failures import list_failures, named_trials
from failtrail.model.errors import FailtrailError
from failtrail.model.tables.facts import DECISIONS
from failtrail.model.tables.triage import DIAGNOSES
from failtrail.model.triage import BUCKET_OF, SUBTYPES, Failure, agent_subtype
from failtrail.warehouse import Writer


def decide_failures(
    db: Writer,
    ids: Sequence[str],
    *,
    bucket: str | None = None,
    subtype: str | None = None,
    actor: str,
    reason: str | None = None,
) -> list[Failure]:
    """Uphold or correct the root cause of trials, and of every failed trial in patterns."""
    _check_choice(bucket, subtype)
    exact = set(db.select(DIAGNOSES, item_id=list(ids)).distinct("item_id"))
    trial_ids = sorted(exact.union(*(named_trials(db, one.strip()) for one in ids if one not in exact)))
    diagnoses = db.select(DIAGNOSES, item_id=trial_ids).rows(order="item_id")
    decisions = []
    for row in {row["failure_key"]: row for row in diagnoses}.values():
        chosen = subtype or _subtype_within(bucket or row["bucket"], row)
        origin = row["suggested_by"].partition(":")[0]
        suggestion = "/".join((row["suggested_bucket"], row["suggested_subtype"], row["confidence"], origin))
        decisions += [
            {"subject_id": row["failure_key"], "field": "suggested", "value": suggestion},
            {
                "subject_id": row["failure_key"],
                "field": "root_cause",
                "value": f"{BUCKET_OF[chosen]}/{chosen}",
            },
        ]
    # One insert, since a pattern can hold thousands of failures.
    context = {"subject": "failure", "actor": actor, "reason": reason, "decided_at": datetime.now(UTC)}
    numbered = enumerate(decisions, start=db.next_id(DECISIONS))
    db.insert(DECISIONS, [context | decision | {"decision_id": number} for number, decision in numbered])
    _apply(db, trial_ids)
    return list_failures(db, trial_id=trial_ids)


def confirm_causes(db: Writer, causes: Mapping[str, str], *, actor: str, reason: str | None = None) -> None:
    """Give each of these trials its own subtype. Of two that are the same failure, a correction stands."""
    rows = db.select(DIAGNOSES, item_id=list(causes)).rows(order="item_id")
    rows.sort(key=lambda row: causes[row["item_id"]] != row["subtype"])
    standing = {row["failure_key"]: row["item_id"] for row in rows}.values()
    for subtype in sorted({causes[trial_id] for trial_id in standing}):
        ids = [trial_id for trial_id in standing if causes[trial_id] == subtype]
        decide_failures(db, ids, subtype=subtype, actor=actor, reason=reason)


def undo_confirmations(db: Writer, failure_keys: list[str]) -> None:
    """Each trial that had one of these decisions takes an earlier one, or else its suggestion."""
    _apply(db, db.select(DIAGNOSES, decided_key=failure_keys).distinct("item_id"))


def _apply(db: Writer, trial_ids: list[str]) -> None:
    """A pattern's remedy follows the root causes of its cases."""

    def causes() -> set[tuple[str, ...]]:
        return set(db.select(DIAGNOSES, item_id=trial_ids).frame("agent", "item_id", "subtype").rows())

    before = causes()
    apply_confirmations(db, trial_ids)
    for agent in sorted({agent for agent, *_ in causes() - before}):
        refresh(db, agent)


def _check_choice(bucket: str | None, subtype: str | None) -> None:
    if bucket is not None and bucket not in SUBTYPES:
        raise FailtrailError(f"Whose fault is it? Choose from {', '.join(SUBTYPES)}.")
    allowed = SUBTYPES[bucket] if bucket else tuple(BUCKET_OF)
    if subtype is not None and subtype not in allowed:
        raise FailtrailError(
            f"That is not a root cause{f' under {bucket}' if bucket else ''}. Choose from {', '.join(allowed)}."
        )


def _subtype_within(bucket: str, diagnosis: dict[str, Any]) -> str:
    """For a person who names only the bucket: the subtype so far if it fits, else the most general."""
    known = [diagnosis["subtype"], diagnosis["suggested_subtype"], agent_subtype(diagnosis["fault"])]
    return str(next((subtype for subtype in known if BUCKET_OF[subtype] == bucket), SUBTYPES[bucket][0]))
