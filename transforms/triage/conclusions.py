"""From the answers on a path to a bucket, a subtype, and a confidence."""

from typing import Any

from failtrail.model.message import Message, triage_note
from failtrail.model.triage import BUCKET_OF, Step, Suggestion, agent_subtype
from failtrail.transforms.triage.acceptability import compare

# The most specific first.
EVAL_SETUP = ("outdated_expected", "unrealistic_case", "wrong_method", "rigid_grader", "grader_error")

_CONFIDENCE = {
    **dict.fromkeys(("same_text", "refusal_failed", "same_reply_passed", "claimed_against_backend"), "high"),
    **dict.fromkeys(("claimed_after_tool_error", "claimed_wrongful_write"), "high"),
    **dict.fromkeys(
        ("holds_facts", "holds_reference", "graders_disagree", "explanation_says_pass", "source_changed"),
        "medium",
    ),
    **dict.fromkeys(("outlasted_fixes", "delivery_fault", "missing_call", "wrong_arguments"), "medium"),
    **dict.fromkeys(("asked_again", "contradicted", "repeated_reply", "repeated_call"), "medium"),
    **dict.fromkeys(("ignored_correction", "left_unresolved", "unexpected_call"), "medium"),
    **dict.fromkeys(("other_arguments", "called_instead", "called_twice"), "medium"),
}


def conclude(path: list[Step], fault: str) -> Suggestion:
    steps = {step.question: step for step in path}
    yes = {question: step.evidence[0] for question, step in steps.items() if step.answer == "yes"}
    acceptable = steps["grader_error"].evidence if "grader_error" in steps else []
    judged = next((sign for sign in acceptable if sign.code.startswith("judge_")), None)
    if "infrastructure" in yes:
        deciding = yes["infrastructure"]
        subtype = deciding.code
        confidence = "high" if len(steps["infrastructure"].evidence) == 1 else "medium"
    elif found := next((question for question in EVAL_SETUP if question in yes), None):
        subtype = found
        # A rigid grader or a wrong method is only as sure as the reply is acceptable.
        rests_on_reply = found not in EVAL_SETUP[:2]
        deciding = yes["grader_error"] if judged and rests_on_reply else yes[found]
        basis = yes["grader_error"] if rests_on_reply else deciding
        is_backed = (
            rests_on_reply and basis.code in ("holds_facts", "holds_reference") and len(acceptable) > 1
        )
        confidence = "high" if is_backed else _confidence(basis)
    elif "platform_limitation" in yes:
        subtype, deciding, confidence = "platform_limitation", yes["platform_limitation"], "medium"
    else:
        subtype = agent_subtype(fault)
        confidence = _confidence(yes["agent"])
        is_explained = yes["agent"].code == "by_default" and steps["grader_error"].answer == "no"
        deciding = acceptable[0] if is_explained else yes["agent"]
    is_models = deciding.code == "judge_accepts"
    by = f"model:{deciding.params['model']}" if is_models else "rules"
    is_open = "agent" in yes and [sign.code for sign in acceptable] in (["differs_wording"], ["adds_words"])
    return Suggestion(subtype, by, confidence, fault, deciding, path, is_open)


def with_judgement(path: list[Step], is_acceptable: bool, model: str) -> list[Step]:
    """The path once a model has answered the one question that the evidence left open."""
    if not is_acceptable:
        rejected = triage_note("judge_rejects", model=model)
        return [
            Step(s.question, s.answer, [*s.evidence, rejected]) if s.question == "grader_error" else s
            for s in path
        ]
    accepted = triage_note("judge_accepts", model=model)
    follows = ("differs_wording", "adds_words", "no_valid_alternative", "literal_but_differs")
    return [
        Step(step.question, "yes", [accepted]) if step.evidence[0].code in follows else step
        for step in path
        if step.question not in ("platform_limitation", "agent")
    ]


def _confidence(sign: Message) -> str:
    return _CONFIDENCE.get(sign.code, "low")


def decision_carries(decided: dict[str, Any], failure: dict[str, Any]) -> bool:
    """Both fail the same checks of one case. Excusing one reply must never excuse a different one."""
    chosen, suggested = decided["chosen_subtype"], failure["suggested_subtype"]
    if "infrastructure" in (BUCKET_OF[suggested], BUCKET_OF[decided["suggested_subtype"]]):
        return bool(suggested == decided["suggested_subtype"])
    if chosen == "unrealistic_case":
        return True
    is_alike = all(decided[name] == failure[name] for name in ("suggested_subtype", "diagnosis_code"))
    if is_alike and (chosen == suggested or BUCKET_OF[chosen] == "agent_quality"):
        return True
    if not decided["actual"] or not failure["actual"]:
        return False
    match = compare(failure["input"] or "", [decided["actual"]], failure["actual"])
    return match.holds and match.is_whole and not match.adds_claims
