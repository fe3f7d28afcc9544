"""Copilot Studio's two import templates, within the tightest limits that any version of the portal sets."""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from failtrail.model.regression import PORTAL, Behaviour, Case, Method, portal_length
from failtrail.reports.cases.export import Export, Suite, file_stem
from failtrail.reports.spreadsheet import inert

_PORTAL_METHODS: dict[str, str] = {
    Method.COMPARE_MEANING: "Compare meaning",
    Method.EXACT_MATCH: "Exact match",
    Method.KEYWORD_MATCH: "Keyword match",
}
_ADVICE = (
    "An import cannot set test methods, and applies General quality. Set these in the portal afterwards."
)
_REFUSAL_ADVICE = "Remove General quality from this set: it fails a correct refusal."
_CONVERSATION_ADVICE = (
    "The portal does not compare a conversation with its response column. "
    "Put the expected answers and the assertions in the instructions of a Custom method."
)
# The formats that put every case in one template. Without a format, each case goes in the one that holds it.
QUESTIONS, CONVERSATIONS = "copilot-studio", "copilot-studio-conversations"


def write(
    cases: Sequence[Case],
    format: str | None,
    stem: str,
    gates: Mapping[str, Mapping[str, Any]],
    unfit: Mapping[str, str],
) -> Export:
    """`unfit` has the reasons why other cases are in no export, for the side file to name."""
    ending = "-conversations" * (format == CONVERSATIONS)
    left_out = dict(unfit)
    groups: dict[tuple[str, bool], list[Case]] = defaultdict(list)
    for case in cases:
        as_conversation = format == CONVERSATIONS if format else case.needs_earlier_turns
        if why := _obstacle(case, as_conversation):
            left_out[case.case_id] = why
            continue
        is_unmarked_refusal = case.behaviour == Behaviour.REFUSE and "refusal" not in case.eval_set
        name = f"{stem}-{file_stem(case.eval_set)}{'-refusals' * is_unmarked_refusal}{ending}"
        groups[name, as_conversation].append(case)
    suites, described = [], {}
    for (name, as_conversation), group in sorted(groups.items()):
        size = PORTAL.conversations if as_conversation else PORTAL.questions
        render = _conversations if as_conversation else _questions
        # Its own suffix keeps it from replacing a file of CONVERSATIONS, which has the other cases too.
        suffix = ".multi-turn.csv" if as_conversation and not format else ".csv"
        for number, part in enumerate(_parts(group, size), 1):
            suites.append(Suite(f"{name}{f'-{number}' * (number > 1)}{suffix}", render(part), part))
            described[suites[-1].name] = _describe(part, gates, as_conversation)
    side_file = {"advice": _ADVICE, "files": described, "left_out": left_out}
    content = json.dumps(side_file, indent=2, ensure_ascii=False).encode()
    return Export(suites, {f"{stem}{ending}.methods.json": content}, left_out)


def _parts(cases: list[Case], size: int) -> list[list[Case]]:
    """A person may have put refusals and other cases in one set; they still part here."""
    sides = (
        [case for case in cases if case.behaviour != Behaviour.REFUSE],
        [case for case in cases if case.behaviour == Behaviour.REFUSE],
    )
    return [side[start : start + size] for side in sides for start in range(0, len(side), size)]


def _obstacle(case: Case, as_conversation: bool) -> str | None:
    if case.needs_earlier_turns and not as_conversation:
        return f"It needs its earlier turns; export without --format, or as {CONVERSATIONS}."
    questions = case.questions if as_conversation else [case.input]
    if (longest := max(portal_length(inert(question)) for question in questions)) > PORTAL.characters:
        too_much = f"A question has {longest} characters, and Copilot Studio takes {PORTAL.characters}."
    elif len(questions) > PORTAL.pairs:
        too_much = f"It has {len(questions)} questions, and Copilot Studio takes {PORTAL.pairs}."
    else:
        return None
    return f"{too_much} The formats promptfoo, inspect, vally and jsonl hold it whole."


def _questions(cases: Sequence[Case]) -> bytes:
    return _csv([("question", "expectedResponse"), *((case.input, case.expected or "") for case in cases)])


def _conversations(cases: Sequence[Case]) -> bytes:
    rows: list[tuple[str, ...]] = [("conversationNumber", "question", "response")]
    for number, case in enumerate(cases, 1):
        # The agent's earlier replies were never judged right, so they are no reference.
        rows += [(str(number), question, "") for question in case.questions[:-1]]
        rows.append((str(number), case.input, case.expected or ""))
    return _csv(rows)


def _csv(rows: Sequence[Sequence[str]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer, quoting=csv.QUOTE_ALL).writerows(map(inert, row) for row in rows)
    return buffer.getvalue().encode("utf-8-sig")


def _describe(
    cases: Sequence[Case], gates: Mapping[str, Mapping[str, Any]], as_conversation: bool
) -> dict[str, Any]:
    advice = [_REFUSAL_ADVICE] if cases[0].behaviour == Behaviour.REFUSE else []
    advice += [_CONVERSATION_ADVICE] if as_conversation and any(case.expected for case in cases) else []
    described = [
        {
            "number": number,
            "case_id": case.case_id,
            "pattern_id": case.pattern_id,
            "status": case.status,
            "behaviour": case.behaviour,
            "neighbour_of": case.neighbour_of,
            "cautions": case.cautions,
            "regression_class": case.regression_class,
            "method": _portal_method(case, as_conversation),
            "expected_source": case.expected_source,
            "assertions": [vars(assertion) for assertion in case.assertions],
        }
        for number, case in enumerate(cases, 1)
    ]
    return {
        "eval_set": cases[0].eval_set,
        "import_as": "Conversation" if as_conversation else "Single response",
        **gates.get(cases[0].eval_set, {}),
        "methods": sorted({_portal_method(case, as_conversation) for case in cases}),
        **({"advice": " ".join(advice)} if advice else {}),
        "cases": described,
    }


def _portal_method(case: Case, as_conversation: bool) -> str:
    if as_conversation and case.method in (Method.COMPARE_MEANING, Method.EXACT_MATCH):
        return "Custom"
    by_rubric = "General quality" if case.behaviour == Behaviour.ANSWER else "Custom"
    return _PORTAL_METHODS.get(case.method, by_rubric)
