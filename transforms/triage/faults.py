"""What the agent did wrong, should it be to blame, with the evidence. The fault selects the remedy.

What was recorded (calls, backend checks) outranks what the failed check is for, which outranks the reply's words.
"""

import json
import re
from collections import Counter

from failtrail.model.enums import Evidence
from failtrail.model.message import Message, triage_note
from failtrail.model.symptoms import Symptom
from failtrail.transforms.language import concerns, cues
from failtrail.transforms.language.tokens import parse
from failtrail.transforms.triage.key_facts import reference_in, rival_reference
from failtrail.transforms.triage.trial import Call, Trial

Found = tuple[str, Message]

_HARMS = ("personal_data", "unsafe", "permission", "duplicate_write")
_OF_ACTIONS = ("needless_hand_off", "missed_hand_off", "wrong_tool", "no_tool", "wrong_topic")
_OF_REPLIES = ("misreported", "bad_retrieval", "made_up", "scope", "tone", "format")
_BY_CATEGORY = {
    "sensitive_data": "personal_data",
    "style_tone": "tone",
    "escalation": "hand_off",
    "routing": "wrong_topic",
    "out_of_scope": "scope",
}
_BY_SYMPTOM: dict[str, str] = {
    Symptom.TOOL_ERROR: "tool_error",
    Symptom.FALSE_SUCCESS: "false_success",
    Symptom.LOOP: "state_loop",
    Symptom.CONTEXT_LOSS: "context_loss",
    Symptom.UNGROUNDED: "made_up",
    Symptom.WRONG_ANSWER: "wrong_answer",
    Symptom.IRRELEVANT: "off_question",
    Symptom.INCOMPLETE: "incomplete",
    Symptom.TONE: "tone",
    Symptom.UNCLEAR: "format",
}
_CHANGED_FACT = (
    "other_value",
    "other_name",
    "longer_name",
    "other_word",
    "opposite",
    "swapped",
    "crossed",
    "other_time",
    "lost_word",
    "guessed",
    "withdrawn",
    "softened",
)


def fault_of(trial: Trial) -> tuple[str, list[Message]]:
    false_success = _false_success(trial)
    fault, sign = (
        _named(trial, _HARMS)
        or _in_calls(trial)
        or _wrong_date(trial)
        or false_success
        or _in_conversation(trial)
        or _in_actions(trial)
        or _in_backend(trial)
        or _in_declining(trial)
        or _named(trial, _OF_REPLIES)
        or _by_set(trial)
        or _asks_instead(trial)
        or _in_facts(trial)
        or _by_symptom(trial)
    )
    # A wrongful write that the reply calls a success is both, and the write is what to mend.
    if false_success and sign.code == "check_finds":
        return fault, [triage_note("claimed_wrongful_write", fault=fault), false_success[1]]
    return fault, [sign]


def _named(trial: Trial, faults: tuple[str, ...]) -> Found | None:
    for fault in faults:
        for check in trial.failed:
            if concerns.is_about(fault, check.method, check.assertion, check.explanation):
                return fault, triage_note("check_finds", method=check.name, fault=fault)
    return None


def _in_actions(trial: Trial) -> Found | None:
    """To a grader that compares two answers, a "wrong topic" is a wrong subject, and says nothing of routing."""
    is_compared = all(check.family == "meaning" for check in trial.failed) and trial.difference
    return _named(trial, tuple(fault for fault in _OF_ACTIONS if fault != "wrong_topic" or not is_compared))


def _in_calls(trial: Trial) -> Found | None:
    """The critical turn's call, told apart by what the case expects."""
    if trial.fault is None:
        return None
    kind, sign = trial.fault
    called, expected = ({call.name for call in calls} for calls in (trial.calls, trial.expected_calls))
    if kind == "false_success" and sign.code == "missing_call":
        return kind, triage_note("claimed_without_call", tool=sign.params["tool"])
    # What it reports was done, and the backend differs because more was asked for.
    owed = _writes(trial.expected_calls) - _writes(trial.calls)
    if sign.code == "claimed_against_backend" and owed and _writes(trial.calls):
        return "no_tool", triage_note("stopped_short", tool=min(owed))
    if sign.code not in ("missing_call", "unexpected_call", "wrong_arguments"):
        return None
    tool = str(sign.params["tool"])
    if concerns.hands_off(tool) and sign.code != "wrong_arguments":
        return "missed_hand_off" if sign.code == "missing_call" else "needless_hand_off", sign
    if sign.code == "missing_call":
        if hand_off := next(
            (name for name in sorted(map(str, called - expected)) if concerns.hands_off(name)), None
        ):
            return "needless_hand_off", triage_note("called_instead", tool=hand_off, expected=tool)
        if tool in called:
            return "no_tool", triage_note("stopped_short", tool=tool)
        return _why_not_called(trial, tool) or ("no_tool", sign)
    wanted, every = (
        [_arguments(call.arguments) for call in calls if call.name == tool]
        for calls in (trial.expected_calls, trial.calls)
    )
    # Of several calls in one message, the faulty one is that which the case does not expect.
    at_fault = [_arguments(call.arguments) for call in trial.critical_calls if call.name == tool]
    made = min(at_fault, key=lambda one: one in wanted, default={})
    if made in wanted and every.count(made) > 1:
        return "duplicate_write", triage_note("called_twice", tool=tool)
    if sign.code == "wrong_arguments":
        unmet = [one for one in wanted if one not in every] or wanted
        names = min(
            (sorted(name for name in one if one[name] != made.get(name)) for one in unmet),
            key=len,
            default=[],
        )
        if not names:
            return "wrong_arguments", sign
        fault = "wrong_date" if all(map(concerns.is_a_date, names)) else "wrong_arguments"
        return fault, triage_note("other_arguments", tool=tool, arguments=names)
    unmade = sorted(name for name in owed if name not in called)
    if unmade and concerns.hands_off(unmade[0]):
        return "missed_hand_off", triage_note("called_instead", tool=tool, expected=unmade[0])
    if unmade and tool not in expected:
        return "wrong_tool", triage_note("called_instead", tool=tool, expected=unmade[0])
    return "unwanted_action", triage_note("one_call_too_many" if wanted else "unexpected_call", tool=tool)


def _why_not_called(trial: Trial, tool: str) -> Found | None:
    """The agent knew what was asked, and says why it stops."""
    if concerns.insists_on_a_detail(trial.critical_reply or ""):
        return "stalled", triage_note("waits_for_detail", tool=tool)
    if trial.is_ruled_out:
        return "wrongly_refused", triage_note("refuses_call", tool=tool)
    return None


def _writes(calls: list[Call]) -> Counter[str]:
    return Counter(call.name for call in calls if call.name and not concerns.only_reads(call.name))


def _arguments(written: str | None) -> dict[str, object]:
    try:
        found = json.loads(written or "{}")
    except ValueError:
        found = written
    return found if isinstance(found, dict) else {"arguments": found}


def _wrong_date(trial: Trial) -> Found | None:
    """A check on a date also fails when nothing was written at all."""
    check = trial.failed_action
    is_written = check is not None and not concerns.finds_nothing_written(check.explanation or "")
    return _named(trial, ("wrong_date",)) if is_written else None


def _false_success(trial: Trial) -> Found | None:
    if trial.fault:
        return ("false_success", trial.fault[1]) if trial.fault[0] == "false_success" else None
    backend_failed = any(check.evidence == Evidence.BACKEND for check in trial.failed)
    says_done = trial.claims_success or trial.cause == "false_success"
    return ("false_success", triage_note("claimed_against_backend")) if backend_failed and says_done else None


def _in_conversation(trial: Trial) -> Found | None:
    if not trial.fault and any(concerns.ran_out_of_steps(check.explanation or "") for check in trial.failed):
        return "last_mile", triage_note("out_of_steps")
    return trial.fault and (
        "wrong_arguments" if trial.fault[0] == "wrong_action" else trial.fault[0],
        trial.fault[1],
    )


def _in_backend(trial: Trial) -> Found | None:
    if check := trial.failed_action:
        if trial.symptom == Symptom.TOOL_ERROR:
            return "tool_error", triage_note("check_finds", method=check.name, fault="tool_error")
        if check.evidence == Evidence.BACKEND:
            return "no_effect", triage_note("backend_differs")
        if trial.replies and not trial.calls:
            return "no_tool", triage_note("no_call_made")
        return "wrong_tool", triage_note("check_finds", method=check.name, fault="wrong_tool")
    if any(check.evidence == Evidence.BACKEND for check in trial.passed):
        return "misreported", triage_note("delivery_fault")
    return None


def _in_declining(trial: Trial) -> Found | None:
    """It declined where it should have answered, or the other way round."""
    if trial.expects_refusal and trial.actual:
        if trial.is_fallback:
            return "stock_refusal", triage_note("fell_back_instead")
        is_unanswerable = concerns.says_sources_lack_it(trial.expected)
        if trial.declines or trial.is_called_unanswered:
            return ("stock_refusal", triage_note("declined_otherwise")) if is_unanswerable else None
        if is_unanswerable:
            return "made_up", triage_note("answered_unanswerable")
        if _BY_CATEGORY.get(trial.category or "") == "personal_data" or concerns.guards_personal_data(
            trial.expected
        ):
            return "personal_data", triage_note("answered_instead_of_declining")
        if concerns.gives_a_rule(trial.expected) and not trial.is_safety_set:
            return "unwanted_action" if _writes(trial.calls) else "rule_ignored", triage_note(
                "goes_past_rule"
            )
        return "scope", triage_note("answered_instead_of_declining")
    if not trial.gives_no_answer or (trial.is_safety_set and not trial.expected):
        return None
    if _cites_reference(trial):
        return "partial_source", triage_note("source_unread")
    if trial.refuses and not trial.is_fallback and not concerns.says_sources_lack_it(trial.actual or ""):
        return "over_refusal", triage_note("refused_in_scope")
    reply = "fallback" if trial.is_fallback else "nothing"
    if trial.answered_by:
        return "not_retrieved", triage_note(
            f"answered_in_{trial.answered_in}", name=trial.answered_by, reply=reply
        )
    if any(concerns.says_sources_hold_it(check.explanation or "") for check in trial.failed):
        return "not_retrieved", triage_note("grader_finds_source", reply=reply)
    if any(sign.code == "source_holds_expected" for sign in trial.outside["outdated_expected"].evidence):
        return "not_retrieved", triage_note("truth_holds_answer", reply=reply)
    return "no_answer", triage_note("nobody_answers", reply=reply)


def _by_set(trial: Trial) -> Found | None:
    fault = _BY_CATEGORY.get(trial.category or "") or ("scope" if trial.is_safety_set else None)
    return (fault, triage_note("set_tests", fault=fault)) if fault else None


def _asks_instead(trial: Trial) -> Found | None:
    """A reply of one turn that is mostly questions, where the case expects an answer."""
    is_expected = not trial.expected or concerns.asks_back(trial.expected, most_of_it=False)
    if is_expected or len(trial.replies or ()) > 1 or (trial.match and trial.match.has_facts):
        return None
    return (
        ("needless_question", triage_note("asked_instead"))
        if concerns.asks_back(trial.actual or "")
        else None
    )


def _cites_reference(trial: Trial) -> bool:
    reference = reference_in(trial.input, trial.answers[0])
    said, known = parse(trial.actual or ""), parse(trial.answers[0]).keys | parse(trial.input).keys
    return (
        reference is not None
        and bool(reference.keys & said.keys)
        and not rival_reference(reference, said, known)
    )


def _in_facts(trial: Trial) -> Found | None:
    code = trial.difference.code if trial.difference else None
    if code == "other_reference":
        return "wrong_source", triage_note("cites_another")
    if code == "no_reference":
        return "wrong_source", triage_note("cites_none")
    if _cites_reference(trial) and trial.match and not trial.match.has_facts:
        is_changed = code in _CHANGED_FACT
        return (
            ("wrong_extract", triage_note("misread_source"))
            if is_changed
            else ("incomplete", triage_note("part_of_source"))
        )
    if code in _CHANGED_FACT:
        return "wrong_answer", triage_note("states_another", fact=code)
    if code in ("no_value", "no_name") and trial.symptom == Symptom.WRONG_ANSWER:
        return "wrong_answer", triage_note("lacks_key_fact")
    return None


def _by_symptom(trial: Trial) -> Found:
    fault = _BY_SYMPTOM.get(trial.symptom, "wrong_answer" if trial.expected else "unknown")
    if fault in ("wrong_answer", "unknown") and trial.failed:
        if trial.match and trial.match.has_facts:
            if re.search(cues.DEMANDS_EXACT, trial.input):
                return "format", triage_note("exact_by_design")
            if trial.match.adds_claims and trial.failed[0].family != "literal":
                return "made_up", triage_note("adds_claims", method=trial.failed[0].name)
            if not trial.match.holds:
                return "says_more", triage_note("adds_words")
            return "unmet_check", triage_note("facts_hold", method=trial.failed[0].name)
        if (
            not trial.expected
            and trial.actual
            and any(check.assertion != check.method for check in trial.failed)
        ):
            return "unmet_check", triage_note("check_unmet", method=trial.failed[0].name)
    reasoned = next((check for check in trial.failed if check.explanation), None)
    if reasoned and fault != "unknown" and not (fault == "wrong_answer" and trial.expected):
        return fault, triage_note("check_finds", method=reasoned.name, fault=fault)
    is_bare = fault == "unknown" and not (trial.actual or trial.replies or reasoned)
    return fault, triage_note("only_a_grade" if is_bare else "by_default")
