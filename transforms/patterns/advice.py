"""The remedy that a pattern's evidence points to."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from failtrail.model.advice import Advice, ModelReading
from failtrail.model.enums import Place
from failtrail.model.message import Message, pattern_note
from failtrail.model.patterns import Assessment
from failtrail.model.symptoms import Cause, Symptom
from failtrail.model.triage import HARMS, place_of, remedy
from failtrail.transforms.language import cues
from failtrail.transforms.patterns.comparing import Compared, Comparison
from failtrail.transforms.patterns.contrast import LEAST_SHARE, Trait

SHOWN = 3
# The opening words of a member's reply, or for a failed tool its error.
Quote = Callable[[Compared], str]

_BY_CAUSE: dict[str, str] = {
    Cause.ERROR: "error_code",
    Cause.ERROR_REPLY: "error_reply",
    Cause.EMPTY_REPLY: "blank_reply",
    Cause.FALSE_SUCCESS: "false_success",
    Cause.LOOP: "state_loop",
    Cause.TOOL: "tool_error",
    Cause.PASSAGE: "stock_passage",
    Cause.MISSED_HANDOFF: "missed_hand_off",
    Cause.LEAK: "leak",
    Cause.STUTTER: "stutter",
    Cause.ECHO: "echo",
    Cause.BLANK: "unfilled_template",
    Cause.WRONG_LANGUAGE: "wrong_language",
    Cause.CUT_OFF: "cut_off",
    Cause.BLIND_RETRY: "blind_retry",
    Cause.FAREWELL: "farewell",
    Cause.PLEASANTRY: "pleasantry",
    Cause.CONTEXT_LOSS: "context_loss",
}
_BY_SYMPTOM: dict[str, str] = {
    Symptom.PLATFORM_ERROR: "error_reply",
    Symptom.TOOL_ERROR: "tool_error",
    Symptom.FALSE_SUCCESS: "false_success",
    Symptom.LOOP: "state_loop",
    Symptom.CONTEXT_LOSS: "context_loss",
    Symptom.NO_ANSWER: "no_answer",
    Symptom.REFUSAL: "disputed_refusal",
    Symptom.UNSAFE: "unsafe",
    Symptom.UNGROUNDED: "made_up",
    Symptom.WRONG_ANSWER: "wrong_answer",
    Symptom.WRONG_ACTION: "wrong_arguments",
    Symptom.IRRELEVANT: "missed_question",
    Symptom.INCOMPLETE: "incomplete",
    Symptom.UNCLEAR: "unclear",
    Symptom.TONE: "poor_tone",
    Symptom.SLOW: "slow",
    Symptom.UNFILLED_TEMPLATE: "unfilled_template",
    Symptom.GARBLED: "stutter",
    Symptom.CUT_OFF: "cut_off",
    Symptom.WRONG_LANGUAGE: "wrong_language",
    Symptom.MISSED_HANDOFF: "missed_hand_off",
    Symptom.FRUSTRATION: "dead_end",
    Symptom.ABANDONED: "dead_end",
}
# These are guesses from how the reply reads, which whatever stands out against successes outranks.
_OF_CONTENT = (None, "no_answer", "missed_question", "wrong_answer", "incomplete", "made_up", "dead_end")


@dataclass(frozen=True)
class Fault:
    """A row of the query `patterns/faults`. Without a subtype, `fault` is a symptom in production."""

    pattern_id: str
    subtype: str | None
    fault: str
    units: int


def advise(pattern: Assessment, faults: Sequence[Fault], comparison: Comparison, quote: Quote) -> Advice:
    tested = _from_cases([one for one in faults if one.subtype])
    if not (size := pattern.conversations + pattern.detected):
        return tested
    live = _from_production(pattern, size, [one for one in faults if not one.subtype], comparison, quote)
    # A case has an expected answer and a grader's reason, so it says more than a few complaints.
    leading = tested if tested.remedy and (pattern.cases >= size or not live.remedy) else live
    return replace(leading, evidence=[*live.evidence, *tested.evidence])


def _from_cases(faults: list[Fault]) -> Advice:
    """Harm leads, and each further fault that matters keeps its own remedy."""
    cases = sum(one.units for one in faults)
    telling = [one for one in faults if one.fault in HARMS or one.units >= LEAST_SHARE * cases] or faults[:1]
    telling = sorted(
        (one for one in telling if one.fault != "unknown"), key=lambda one: one.fault not in HARMS
    )
    evidence: list[Message] = []
    fixes = [remedy(one.subtype or "", one.fault, "") for one in telling]
    for one, fix in zip(telling[:SHOWN], fixes, strict=False):
        code = f"{'also' if evidence else 'triaged'}_{'subtype' if one.fault == one.subtype else 'fault'}"
        evidence.append(
            pattern_note(code, failed=one.units, of_cases=cases, fault=one.fault, fix=fix.remediation.code)
        )
    if not fixes:
        return Advice([])
    return Advice(evidence, fixes[0].remediation.code.removeprefix("fix_"), fixes[0].place)


def _from_production(
    pattern: Assessment, size: int, symptoms: list[Fault], comparison: Comparison, quote: Quote
) -> Advice:
    evidence: list[Message] = []
    fix = _BY_CAUSE.get((pattern.cause or "").partition(":")[0])
    if not fix and symptoms and symptoms[0].units >= LEAST_SHARE * size:
        fix, main = _BY_SYMPTOM.get(symptoms[0].fault), symptoms[0]
        evidence.append(
            pattern_note("main_symptom", symptom=main.fault, failures=main.units, of_failures=size)
        )
    notes, pointed = _standing_out(pattern, comparison, quote)
    evidence += notes
    if (pattern.cause or "").startswith(Cause.TOOL):
        fix = _for_tool_error(comparison.failures(pattern.pattern_id), quote)
    if fix not in _OF_CONTENT:
        return Advice(evidence, fix, place_of(fix))

    answered = comparison.answered(pattern.pattern_id)
    if answered.questions:
        code = "answered_by_version" if answered.version else "answered_otherwise"
        evidence.append(pattern_note(code, **vars(answered)))
    corrected = len({one.unit_id for one in comparison.failures(pattern.pattern_id) if one.is_corrected})
    if corrected:
        evidence.append(pattern_note("corrected", conversations=corrected))
    is_known = answered.questions and answered.questions >= LEAST_SHARE * answered.of_questions
    if pointed:
        fix = pointed
    elif is_known and (answered.version or fix == "no_answer"):
        fix = "not_retrieved"
    elif is_known:
        fix = "better_reply"
    elif corrected and fix in (None, "no_answer", "wrong_answer"):
        fix = "corrections"
    elif not fix and 2 * (pattern.escalation - pattern.designed) >= size:
        fix = "escalated"
    return Advice(evidence, fix, fix and place_of(fix))


def _for_tool_error(failures: list[Compared], quote: Quote) -> str:
    """A finding's words are the tool's error, and a signal's are the reply after it."""
    error = next((quote(one) for one in failures if one.item_id != one.quoted_id), "")
    if any(re.search(cue, error) for cue in (*cues.OUTAGES.values(), cues.UNREACHABLE)):
        return "tool_outage"
    return "tool_rejects" if re.search(cues.TOOL_REJECTS, error) else "tool_error"


def _standing_out(
    pattern: Assessment, comparison: Comparison, quote: Quote
) -> tuple[list[Message], str | None]:
    """What sets the pattern apart, and the remedy if that holds for enough of it."""
    failures = comparison.failures(pattern.pattern_id)
    size = len({one.unit_id for one in failures})

    def named(trait: Trait) -> dict[str, object]:
        """`item_ids` says whose words the note holds."""
        member = next(one for one in failures if trait in one.traits)
        value = quote(member) if trait.dimension == "passage" else trait.value
        return {"dimension": trait.dimension, "value": value, "item_ids": [member.quoted_id]}

    notes, fixes, told = [], [], set()
    for one, own in comparison.shared(pattern.pattern_id)[:1]:
        counts = {name: getattr(one, name) for name in ("failures", "successes", "questions", "patterns")}
        notes.append(pattern_note(f"shared_{one.trait.dimension}", **named(one.trait), **counts, own=own))
        fixes += [f"stock_{one.trait.dimension}"] * (own >= max(2, LEAST_SHARE * size))
        told.add(one.trait)
    standouts, is_on_subject = comparison.standouts(pattern.pattern_id, pattern.cause)
    for found in standouts[:SHOWN]:
        if (trait := Trait(found.dimension, found.value)) not in told:
            against = "on_subject" if is_on_subject else "overall"
            notes.append(pattern_note("stands_out", **vars(found) | named(trait), against=against))
            fixes.append(f"by_{found.dimension}")
    return notes, next(iter(fixes), None)


def by_model(reading: ModelReading | None) -> list[Message]:
    if reading is None:
        return []
    said = {"model": reading.model, "item_ids": reading.item_ids}
    return [
        pattern_note(f"model_{claim}", text=text, quote=getattr(reading, f"{claim}_quote"), **said)
        for claim in ("cause", "fix")
        if (text := getattr(reading, claim))
    ]


def next_step(step: str, advice: Advice) -> tuple[Message, str | None]:
    """What to do and where, given the step that the hypothesis calls for."""
    is_fitting = (step == "eval_setup") == (advice.place in (Place.RUBRIC, Place.EXPECTED_ANSWER))
    if (
        advice.remedy
        and is_fitting
        and step in ("agent_quality", "coverage_gap", "infrastructure", "eval_setup")
    ):
        why = "infrastructure" if advice.place == Place.HARNESS else advice.remedy
        code = "next_fix_and_cover" if step == "coverage_gap" else "next_fix"
        return pattern_note(code, fix=f"fix_{advice.remedy}", why=f"why_{why}"), advice.place
    places = {
        "coverage_gap": Place.NEW_COVERAGE,
        "eval_setup": Place.RUBRIC,
        "infrastructure": Place.PLATFORM,
    }
    return pattern_note(f"next_{step}"), places.get(step)
