"""DeepEval's test runs."""

import re
from collections.abc import Iterator
from typing import Any

from failtrail.model.batch import Batch
from failtrail.model.enums import Evidence, Outcome, RunStatus
from failtrail.model.graders import WHOLE_CASE
from failtrail.model.settings import Settings
from failtrail.sources.format import Format
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.messages import chat_messages, last_said
from failtrail.sources.reading.records import Record, Row, as_text, dig
from failtrail.sources.reading.results import Results, number, verdict, whole

_LISTS = ("testCases", "conversationalTestCases")


def _wrapper(document: Document) -> tuple[str, ...]:
    return ("testRunData",) if "testRunData" in document.outline else ()


def _recognise(document: Document) -> bool:
    run = dig(document.outline, *_wrapper(document))
    firsts = [document.first(*_wrapper(document), name) for name in _LISTS]
    has_metrics = any({"metricsData", "metricsMetadata", "actualOutput"} & case.keys() for case in firsts)
    return has_metrics or {"testCases", "metricsScores"} <= run.keys()


def _cases(document: Document) -> Iterator[Record]:
    cases = (case for name in _LISTS for case in document.records(*_wrapper(document), name))
    for line, case in enumerate(cases, 1):
        yield Record(line, case.value, case.refusal and case.refusal | {"line": line})


def _read(document: Document, settings: Settings) -> Iterator[Batch]:
    run = dig(document.outline, *_wrapper(document))
    results = Results("deepeval", settings)
    results.read(_cases(document), _trial)
    if sum(whole(run.get(count)) or 0 for count in ("testPassed", "testFailed")) > len(results.trials):
        results.runs.append({"status": RunStatus.UNFINISHED})
    yield results.batch(agent_version=as_text(dig(run, "hyperparameters", "agent_version")))


def _calls(tools: Any) -> list[Row] | None:
    return tools and [
        {"name": as_text(t.get("name")), "arguments": as_text(t.get("inputParameters"))} for t in tools
    ]


def _messages(case: Row) -> list[Row]:
    turns = case.get("turns") or []
    if not turns and case.get("toolsCalled"):
        reply = {"role": "assistant", "content": case.get("actualOutput"), "toolsCalled": case["toolsCalled"]}
        turns = [{"role": "user", "content": case["input"]}, reply]
    messages: list[Row] = []
    for turn in turns:
        if tools := turn.get("toolsCalled"):
            messages.append({"role": "assistant", "tool_calls": _calls(tools)})
            messages += [
                {"role": "tool", "name": t.get("name"), "content": t["output"]}
                for t in tools
                if t.get("output")
            ]
        messages.append(turn)
    return chat_messages(messages)


def _trial(case: Row) -> Row:
    messages, name = _messages(case), as_text(case.get("name")) or ""
    opening = next((message["content"] for message in messages if message["role"] == "user"), None)
    checks = [_check(metric) for metric in case.get("metricsData") or case.get("metricsMetadata") or []]
    # A metric on a trace or span can fail a case whose own metrics pass.
    if case.get("success") is not None and (
        not checks or (not case["success"] and all(c["outcome"] == Outcome.PASS for c in checks))
    ):
        checks.append({"assertion": WHOLE_CASE, "outcome": verdict(case["success"])})
    return {
        "case_id": as_text(dig(case, "metadata", "case_id") or dig(case, "additionalMetadata", "case_id")),
        # Default names are positions, which change from run to run.
        "name": None if re.fullmatch(r"(conversational_)?test_case_\d+", name) else name,
        "input": as_text(case.get("input") or case.get("scenario")) or opening,
        "expected": as_text(case.get("expectedOutput") or case.get("expectedOutcome")),
        "actual": as_text(case.get("actualOutput")) or last_said(messages, "assistant"),
        "messages": messages or None,
        "expected_tool_calls": _calls(case.get("expectedTools")),
        "cost": number(case.get("tokenCost")),
        "duration_seconds": number(case.get("completionTime")),
        "checks": checks,
    }


def _check(metric: Row) -> Row:
    name = as_text(metric.get("name") or metric.get("metric")) or ""
    outcome = Outcome.ERROR if metric.get("error") else verdict(metric.get("success"))
    return {
        "assertion": name,
        "method": name,
        "evidence": Evidence.TOOL_CALL if re.search("Tool|Argument", name) else Evidence.REPLY,
        "threshold": number(metric.get("threshold")),
        "outcome": Outcome.SKIPPED if metric.get("flaky") else outcome,
        "score": number(metric.get("score")),
        "explanation": as_text(metric.get("error") or metric.get("reason")),
    }


FORMATS = [Format("deepeval", _recognise, _read, rank=30)]
