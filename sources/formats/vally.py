"""Paired-preference results of dotnet/skills: the vally adapter's, and the older skill-validator's."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from failtrail.model.batch import Batch
from failtrail.model.enums import RunStatus
from failtrail.model.settings import Settings
from failtrail.sources.format import Format
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.records import Row, as_text, dig
from failtrail.sources.reading.results import Results, errored, number, verdict, whole

_PREFERENCES = {"treatment": "win", "skill": "win", "baseline": "loss", "tie": "tie"}
_DORMANCY_SCHEMA = 4
# Faults that only the file's maker can have seen. Every other part of its verdict is worked out again.
_HARNESS_CODES = (
    "missing_",
    "comparison_invocation",
    "comparison_record",
    "comparison_report",
    "unexpected_eval",
    "eval_spec",
)
_UNSEEN_CODES = ("comparison_trial_identity", "comparison_summary_mismatch")
_MEASURES = {"tokens": ("tokenEstimate", 1), "turns": ("turnCount", 1), "seconds": ("wallTimeMs", 1000)}


def _read(document: Document, settings: Settings) -> Iterator[Batch]:
    top = document.json
    if top is None:
        raise document.too_large()
    results = Results("vally", settings)
    has_models = len({target.get("model") for target in top["verdicts"]}) > 1
    seen: Counter[tuple[Any, Any]] = Counter()
    for target in top["verdicts"]:
        # Votes are never pooled across models, nor across two runs of one skill.
        skill, model = as_text(target["skillName"]), as_text(target.get("model")) if has_models else None
        seen[skill, model] += 1
        labels = {"agent": skill, "agent_version": model}
        if seen[skill, model] > 1:
            labels["run"] = f"{skill} {seen[skill, model]}"
        schema = whole(target.get("schemaVersion") or top.get("schemaVersion")) or 1
        for scenario in target.get("scenarios") or []:
            for trial in _trials(scenario, schema):
                results.trials.append(labels | trial | {"line": len(results.trials) + 1})
        results.runs.append(labels | _run(target, top))
    yield results.batch(run_at=document.clock.time(top.get("timestamp")))


def _record(summary: Any) -> list[int | None] | None:
    counts = [whole(dig(summary, key)) for key in ("wins", "ties", "losses")]
    return None if None in counts else counts


def _run(target: Row, top: Row) -> Row:
    code = as_text(dig(target, "stateReason", "code") or target.get("failureKind")) or ""
    names = [scenario["scenarioName"] for scenario in target.get("scenarios") or []]
    is_unmatched = any(
        target.get(k) for k in ("unmatchedTrialCount", "unmatchedBaseline", "unmatchedTreatment")
    )
    found = {
        code: code.startswith(_UNSEEN_CODES),
        "comparison_trial_identity_duplicate": len(set(names)) < len(names)
        or code.endswith("identity_duplicate"),
        "comparison_judge_error": bool(target.get("erroredCount")),
        "unmatched_trajectories": is_unmatched,
    }
    harness = code if code.startswith(_HARNESS_CODES) else None
    summaries = (target, target.get("signTest"), target.get("comparisonTrialEvidence"))
    details = {
        "paired": True,
        "model": target.get("model") or top.get("model"),
        "harness_fault": harness,
        "faults": [fault for fault, is_found in found.items() if is_found],
        "stated_records": [record for summary in summaries if (record := _record(summary))],
        "must_complete": code == "native_completion_regression",
    }
    status = RunStatus.CRASHED if harness else RunStatus.UNFINISHED if is_unmatched else RunStatus.FINISHED
    return {"status": status, "details": as_text(details)}


def _trials(scenario: Row, schema: int) -> Iterator[Row]:
    arms = {
        "baseline": scenario.get("baseline"),
        "isolated": scenario.get("skilledIsolated") or scenario.get("withSkill"),
    }
    metrics = {arm: dig(result, "metrics") or {} for arm, result in arms.items()}
    costs = {
        arm: {
            name: value / unit
            for name, (key, unit) in _MEASURES.items()
            if (value := number(used.get(key))) is not None
        }
        for arm, used in metrics.items()
    }
    expected = scenario.get("expectActivation") not in (False, "false")
    facts = {
        "expected": expected,
        "votes": schema < _DORMANCY_SCHEMA
        or (expected and scenario.get("preferenceGateEligible") is not False),
        "must_sleep": schema >= _DORMANCY_SCHEMA and not expected,
        "isolated": _activated(
            scenario, "skillActivationIsolated", "agentActivationIsolated", "skillActivation"
        ),
        "plugin": _activated(scenario, "skillActivationPlugin", "agentActivationPlugin"),
        "timed_out": bool(scenario.get("timedOut")),
        "stated_record": _record(scenario),
        "costs": costs,
    }
    trials = scenario["trials"] if "trials" in scenario else _validator_trials(scenario, metrics)
    for trial in trials or [None]:
        preference = None if trial is None or trial.get("errored") else _preference(trial)
        lost_task = trial is not None and (trial.get("baselinePassed"), trial.get("treatmentPassed")) == (
            True,
            False,
        )
        yield {
            "case_id": str(scenario["scenarioName"]),
            "input": as_text(scenario.get("prompt") or scenario["scenarioName"]),
            "actual": as_text(metrics["isolated"].get("agentOutput")),
            "preference": preference,
            "tokens": whole(costs["isolated"].get("tokens")),
            "duration_seconds": costs["isolated"].get("seconds"),
            "details": as_text(facts | {"lost_task": lost_task}),
            "checks": _checks(trial, preference),
        }


def _activated(scenario: Row, *keys: str) -> bool | None:
    found = [value for key in keys if isinstance(value := dig(scenario, key, "activated"), bool)]
    return any(found) if found else None


def _preference(trial: Row) -> str | None:
    score = number(trial.get("score"))
    by_score = None if score is None else "win" if score > 0 else "loss" if score < 0 else "tie"
    return _PREFERENCES.get(str(trial.get("winner")), by_score)


def _validator_trials(scenario: Row, metrics: dict[str, Row]) -> list[Row]:
    """A skill must not win because the baseline crashed, so a fault in either arm is an error."""
    broken = [arm for arm, used in metrics.items() if used.get("timedOut") or used.get("errorCount")]
    judged = scenario.get("pairwiseResult") or {}
    scores = scenario.get("perRunScores") or [scenario.get("improvementScore")]
    trial = {
        "errored": bool(broken),
        "evidence": f"The {broken[0]} arm errored or timed out."
        if broken
        else judged.get("overallReasoning"),
        # The judge's choice describes one run, so it stands in for the score only where there is one.
        "winner": judged.get("overallWinner") if len(scores) == 1 else None,
        "assertions": metrics["isolated"].get("assertionResults"),
    }
    return [trial | {"score": score} for score in scores]


def _checks(trial: Row | None, preference: str | None) -> list[Row]:
    if trial is None:
        return [{"outcome": "skipped", "explanation": "The stimulus has no paired trial."}]
    if preference is None:
        return errored(trial.get("evidence"))
    judged: Row = {"outcome": verdict(preference != "loss"), "score": number(trial.get("score"))}
    checks: list[Row] = [
        {
            "assertion": "no worse than the baseline",
            "method": "pairwise",
            "explanation": as_text(trial.get("evidence")),
            **judged,
        }
    ]
    if trial.get("treatmentPassed") is not None:
        checks.append(
            {
                "assertion": "its graders pass",
                "method": "graders",
                "outcome": verdict(trial["treatmentPassed"]),
            }
        )
    for result in trial.get("assertions") or []:
        stated = {key: value for key, value in (result.get("assertion") or {}).items() if value is not None}
        check: Row = {"assertion": as_text(stated), "method": as_text(stated.get("type"))}
        checks.append(
            check | {"outcome": verdict(result.get("passed")), "explanation": as_text(result.get("message"))}
        )
    return checks


FORMATS = [Format("vally", lambda document: "skillName" in document.first("verdicts"), _read, rank=30)]
