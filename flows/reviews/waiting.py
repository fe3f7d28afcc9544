"""Decisions from the review page. One that meets a busy writer waits on disk, so that it is never lost."""

import json
import secrets
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from failtrail.flows.gate.accepting import accept_changes
from failtrail.flows.gate.waiving import waive_through
from failtrail.flows.ingest.redacting import redactor_for
from failtrail.flows.patterns.decisions import decide_pattern, merge, split
from failtrail.flows.patterns.dismissing import dismiss, set_about_agent
from failtrail.flows.patterns.overruling import judge_findings
from failtrail.flows.regression.decisions import decide_candidate, decide_candidates, review_candidates
from failtrail.flows.reviews.deciding import decide
from failtrail.flows.reviews.shown import Marks, check_shown
from failtrail.flows.reviews.steps import step_of
from failtrail.flows.reviews.undoing import undo
from failtrail.flows.triage.decisions import confirm_causes, decide_failures
from failtrail.model.decisions import Decided, Step
from failtrail.model.errors import FailtrailError, TransientError, describe
from failtrail.model.files import write_atomically
from failtrail.model.regression import TYPED
from failtrail.model.workspace import Workspace
from failtrail.reports.messages import Words
from failtrail.reports.refusal import Refusal, in_words
from failtrail.warehouse import Writer
from failtrail.warehouse.session import locked

# A waiting decision is stored with its action's name, so these names must not change.
# The page no longer sends confirm or decide_candidate(s), but one that an earlier release left may still wait.
ACTIONS: dict[str, Callable[..., Any]] = {
    "set_pattern": decide_pattern,
    "merge": merge,
    "split": split,
    "confirm": decide_failures,
    "decide_candidate": decide_candidate,
    "decide_candidates": decide_candidates,
    "set_about_agent": set_about_agent,
    "judge_findings": judge_findings,
    "accept_changes": accept_changes,
    "confirm_causes": confirm_causes,
    "review_candidates": review_candidates,
    "dismiss": dismiss,
    "waive": waive_through,
    "undo": undo,
}
PATIENCE_SECONDS = 1.5


@dataclass
class Decision:
    # Sorts in the order of deciding.
    name: str
    action: str
    arguments: dict[str, Any]
    summary: str
    # Why it could not be applied when its turn came.
    problem: str | None = None
    shown: Marks = field(default_factory=dict)

    @property
    def entered(self) -> list[tuple[str, str]]:
        return _flat(self.arguments)


@dataclass(frozen=True)
class Applied:
    result: Any
    # None if all was so already.
    step: Step | None


def _flat(values: dict[str, Any]) -> list[tuple[str, str]]:
    pairs = []
    for name, value in values.items():
        if isinstance(value, dict):
            pairs += _flat(value)
        elif value:
            pairs.append((name, ", ".join(value) if isinstance(value, list) else str(value)))
    return pairs


def submit(
    workspace: Workspace, action: str, summary: str, shown: Marks | None = None, **arguments: Any
) -> Applied | None:
    """None if the writer is busy: the decision then waits its turn."""
    decision = Decision(
        f"{time.time_ns():020}-{secrets.token_hex(4)}", action, arguments, summary, shown=shown or {}
    )
    try:
        with locked(workspace, "decisions", wait=2 * PATIENCE_SECONDS):
            _apply_in_order(impatient(workspace))
            return _apply(impatient(workspace), decision)
    except TransientError:
        _save(workspace, decision)
        return None


def apply_waiting(workspace: Workspace, as_of: datetime | None = None) -> None:
    """Apply what is waiting, unless the writer is still busy."""
    if any(not decision.problem for decision in waiting(workspace)):
        try:
            with locked(workspace, "decisions", wait=2 * PATIENCE_SECONDS):
                _apply_in_order(impatient(workspace))
        except TransientError:
            return


def waiting(workspace: Workspace) -> list[Decision]:
    """Oldest first, with those that were refused."""
    decisions = []
    for path in sorted(_folder(workspace).glob("*.json")):
        try:
            decisions.append(Decision(**json.loads(path.read_text(encoding="utf-8"))))
        except FileNotFoundError:
            continue
    return decisions


def cancel(workspace: Workspace, name: str) -> None:
    """Under the lock, so that a decision is never both cancelled and applied."""
    with locked(workspace, "decisions"):
        if not discard(workspace, name):
            raise Refusal("applied_already")


def discard(workspace: Workspace, name: str) -> bool:
    found = [decision for decision in waiting(workspace) if decision.name == name]
    for decision in found:
        _path(workspace, decision).unlink(missing_ok=True)
    return bool(found)


def save_again(workspace: Workspace) -> None:
    for decision in waiting(workspace):
        _save(workspace, decision)


def _apply_in_order(workspace: Workspace) -> None:
    for decision in waiting(workspace):
        if decision.problem:
            continue
        try:
            _apply(workspace, decision)
        except TransientError:
            raise
        except FailtrailError as error:
            _save(workspace, replace(decision, problem=in_words(error, Words(workspace.settings.language))))
        except Exception as error:
            _save(workspace, replace(decision, problem=describe(error)))
        else:
            _path(workspace, decision).unlink(missing_ok=True)


def _apply(workspace: Workspace, decision: Decision) -> Applied:
    def if_unchanged(db: Writer, **arguments: Any) -> Applied:
        check_shown(db, decision.shown)
        result = ACTIONS[decision.action](db, **arguments)
        decided = db.select("decisions", step_id=db.step_id).records(Decided, "decision_id")
        return Applied(result, step_of(decided) if decided else None)

    return decide(workspace, if_unchanged, **decision.arguments)


def impatient(workspace: Workspace) -> Workspace:
    schedule = workspace.settings.schedule.model_copy(update={"wait_seconds": PATIENCE_SECONDS})
    return replace(workspace, settings=workspace.settings.model_copy(update={"schedule": schedule}))


def _folder(workspace: Workspace) -> Path:
    return workspace.db / "waiting"


def _path(workspace: Workspace, decision: Decision) -> Path:
    return _folder(workspace) / f"{decision.name}.json"


def _save(workspace: Workspace, decision: Decision) -> None:
    redact = redactor_for(workspace).text

    def redacted(values: dict[str, Any]) -> dict[str, Any]:
        typed = {name: redact(value) for name, value in values.items() if value and name in TYPED}
        return {
            name: redacted(value) if isinstance(value, dict) else value for name, value in values.items()
        } | typed

    write_atomically(
        _path(workspace, decision), json.dumps(asdict(decision) | {"arguments": redacted(decision.arguments)})
    )
