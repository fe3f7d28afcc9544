"""What people decided, step by step and in words."""

import json
from itertools import groupby
from typing import Any

from failtrail.model.decisions import Decided, Step
from failtrail.model.message import Message
from failtrail.reports.refusal import Refusal
from failtrail.warehouse import Reader


def list_steps(db: Reader, *, limit: int, offset: int = 0, undoable: bool = False) -> list[Step]:
    """Newest first. `undoable` leaves out undos, and what they undid."""
    rows = db.records(Decided, "reviews/steps", limit=limit, offset=offset, undoable=undoable)
    return [step_of(list(own)) for _, own in groupby(rows, lambda one: one.step_id)]


def decisions_of(db: Reader, number: int) -> list[Decided]:
    """Those of the step that holds the decision with this number."""
    step_id = db.select("decisions", decision_id=number).max("step_id") or number
    if not (found := db.select("decisions", step_id=step_id).records(Decided, "decision_id")):
        raise Refusal("no_decision", number=str(number))
    return found


def step_of(decisions: list[Decided]) -> Step:
    first = decisions[0]
    code, params = _summary(decisions)
    finals = (_why_final(one) for one in decisions)
    return Step(
        first.step_id,
        Message("step", code, params),
        first.actor,
        first.reason,
        first.decided_at,
        first.is_undone,
        next(
            (Message("refusal", f"final_{code}", {"id": first.subject_id}) for code in finals if code), None
        ),
    )


def _why_final(decision: Decided) -> str | None:
    if decision.subject == "load" and decision.field != "accepted":
        return decision.value if decision.field == "status" else "relabelled"
    return decision.subject if decision.subject in ("erasure", "step") else None


def _summary(decisions: list[Decided]) -> tuple[str, dict[str, Any]]:
    # Taking a case out of the suite, or accepting that it is gone, also retires it.
    first = next((one for one in decisions if one.subject != "retirement"), decisions[0])
    own = [one for one in decisions if one.subject == first.subject]
    ids = list(dict.fromkeys(one.subject_id for one in own))
    values = {one.field: one.value for one in own}
    about: dict[str, Any] = {"id": ids[0], "count": len(ids), "value": first.value}
    match first.subject:
        case "pattern" if "merged_into" in values:
            sources = [one.subject_id for one in own if one.field == "merged_into"]
            code = "merge_reopened" if "status" in values else "merge"
            return code, {"ids": sources, "target": values["merged_into"]}
        case "pattern" if "split_into" in values:
            return "split", about
        case "pattern":
            return "pattern", about | {
                "fields": [name for name in values if name != "fixed_at"] or ["fixed_at"]
            }
        case "candidate":
            code = values.get("status") or "edited"
            return (code if len(ids) == 1 else f"{code}_many"), about
        case "failure":
            causes = {(one.value or "").partition("/")[2] for one in own if one.field == "root_cause"}
            return "failure", about | {"causes": sorted(causes)}
        case "signal" | "finding":
            count = sum(one.subject in ("signal", "finding") for one in decisions)
            return ("dismissed" if first.value in ("false", "wrong") else "restored"), {"count": count}
        case "waiver" | "acceptance" | "retirement":
            code = first.subject + "_ended" * (first.value in (None, "false"))
            return code, {"set": json.loads(first.field)[0], "count": len(own)}
        case "load":
            return f"load_{_why_final(first) or 'accepted'}", about
    return first.subject, about | {"field": first.field}
