"""The results of Google's Agent Development Kit: `.adk/eval_history/*.evalset_result.json`."""

import re
from collections.abc import Iterator
from typing import Any

from failtrail.model.batch import Batch
from failtrail.model.enums import Evidence, Outcome
from failtrail.model.settings import Settings
from failtrail.sources.format import Format
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.messages import chat_messages, last_said
from failtrail.sources.reading.parts import content_text
from failtrail.sources.reading.records import Row, as_text, dig
from failtrail.sources.reading.results import Results, errored, number, question_in

_OUTCOMES = {
    **dict.fromkeys(("1", "passed", "pass"), Outcome.PASS),
    **dict.fromkeys(("2", "failed", "fail"), Outcome.FAIL),
    # The metric gave no score, as when its judge could not be reached.
    **dict.fromkeys(("3", "not_evaluated"), Outcome.ERROR),
    **dict.fromkeys(("4", "informational"), Outcome.SKIPPED),
}


def _field(value: Any, *path: str) -> Any:
    """Files spell keys in snake case, and the web server in camel case."""
    for key in path:
        own = dig(value, key)
        value = dig(value, re.sub("_(.)", lambda it: it[1].upper(), key)) if own is None else own
    return value


def _path(document: Document) -> tuple[str, ...] | None:
    paths = (("eval_case_results",), ("evalCaseResults",), ())
    return next((it for it in paths if _field(document.first(*it), "final_eval_status") is not None), None)


def _read(document: Document, settings: Settings) -> Iterator[Batch]:
    results, top = Results("google-adk", settings), document.outline
    results.read(document.records(*_path(document) or ()), _trial)
    yield results.batch(
        run_key=as_text(_field(top, "eval_set_result_id")),
        run_at=document.clock.time(_field(top, "creation_timestamp")),
    )


def _trial(case: Row) -> Row:
    turns = _field(case, "eval_metric_result_per_invocation") or []
    messages = chat_messages([it for turn in turns for it in _messages(_field(turn, "actual_invocation"))])
    wanted = chat_messages([it for turn in turns for it in _messages(_field(turn, "expected_invocation"))])
    case_id = as_text(_field(case, "eval_id"))
    # A simulated user words each run anew, so only a scripted conversation is the case's input.
    is_simulated = not wanted and len(turns) > 1
    return {
        "eval_set": as_text(_field(case, "eval_set_id") or _field(case, "eval_set_file") or None),
        "case_id": case_id,
        "input": question_in((wanted or messages)[: 1 if is_simulated else None] or None) or case_id,
        "expected": last_said(wanted, "assistant"),
        "actual": last_said(messages, "assistant"),
        "messages": messages or None,
        "expected_tool_calls": [call for it in wanted for call in it["tool_calls"] or ()] or None,
        "checks": _checks(case, turns),
    }


def _words(content: Any) -> str | None:
    parts = dig(content, "parts") or ()
    return content_text([part for part in parts if part.get("text")])


def _messages(turn: Row | None) -> Iterator[Row]:
    if not turn:
        return
    yield {"role": "user", "content": _words(_field(turn, "user_content"))}
    steps = _field(turn, "intermediate_data")
    parts = [
        *({"function_call": call} for call in _field(steps, "tool_uses") or ()),
        *({"function_response": result} for result in _field(steps, "tool_responses") or ()),
        *(
            it
            for event in _field(steps, "invocation_events") or ()
            for it in dig(event, "content", "parts") or ()
        ),
    ]
    for part in parts:
        if _field(part, "function_call") or _field(part, "function_response"):
            yield {"role": "assistant", "parts": [part]}
    yield {"role": "assistant", "content": _words(_field(turn, "final_response"))}


def _outcome(status: Any) -> Outcome:
    return _OUTCOMES.get(str(status).lower().removesuffix(".0").rpartition(".")[2], Outcome.NO_EVIDENCE)


def _checks(case: Row, turns: list[Row]) -> list[Row]:
    # The first versions list pairs of a metric and its result.
    pairs = _field(case, "eval_metric_results") or ()
    metrics = _field(case, "overall_eval_metric_results") or [metric | result for metric, result in pairs]
    if not metrics:
        return errored(_field(case, "error_message") or "The agent's run gave nothing to grade.")
    by_turn = [metric for turn in turns for metric in _field(turn, "eval_metric_results") or ()]
    checks = [_check(metric, by_turn) for metric in metrics]
    overall = _outcome(_field(case, "final_eval_status"))
    if overall != Outcome.PASS and all(it["outcome"] in (Outcome.PASS, Outcome.SKIPPED) for it in checks):
        checks.append({"assertion": "overall status", "outcome": overall})
    return checks


def _check(metric: Row, by_turn: list[Row]) -> Row:
    name = _field(metric, "metric_name")
    alike = (it for it in (*by_turn, metric) if _field(it, "metric_name") == name)
    rubrics = (rubric for it in alike for rubric in _field(it, "details", "rubric_scores") or ())
    reasons = (rubric.get("rationale") for rubric in rubrics if rubric.get("score") != 1)
    return {
        "assertion": name,
        "method": name,
        "evidence": Evidence.TOOL_CALL if "tool_" in name else Evidence.REPLY,
        "threshold": number(metric.get("threshold")),
        "score": number(metric.get("score")),
        "outcome": _outcome(_field(metric, "eval_status")),
        "explanation": "\n".join(dict.fromkeys(filter(None, reasons))) or None,
    }


FORMATS = [Format("google-adk", lambda document: _path(document) is not None, _read, rank=30)]
