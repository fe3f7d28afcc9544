"""The output items of an Azure AI Foundry or OpenAI eval run, and the results of Azure's red-team scan."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from failtrail.model.batch import Batch
from failtrail.model.enums import Evidence, Outcome, RunStatus
from failtrail.model.errors import UnreadableFile
from failtrail.model.settings import Settings
from failtrail.sources.format import Format
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.messages import chat_messages, last_said
from failtrail.sources.reading.parts import content_text
from failtrail.sources.reading.records import Row, as_text, dig, embedded
from failtrail.sources.reading.results import Results, errored, number, question_in, verdict, whole
from failtrail.sources.reading.tables import header_key

_ITEM_PATHS = (("output_items", "data"), ("output_items",), ("data",), ("items",), ("results",), ())
_ATTACK_PATHS = (
    *(("attack_details",), ("scan_result", "attack_details")),
    *(("redteaming_data",), ("redteaming_simulation_data",), ()),
)
_STATUSES = {"completed": RunStatus.FINISHED, "failed": RunStatus.CRASHED}
_REPLY_KEYS = ("sample.output_text", "response", "answer", "output", "sample.output_items")
# The service adds an id to a grader's name, which differs from eval to eval.
_GRADER_ID = re.compile(r"[-_][0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")


def _item_path(document: Document) -> tuple[str, ...] | None:
    for path in _ITEM_PATHS:
        item = document.first(*path)
        is_graded = str(dig(item, "results", 0, "type")).startswith("azure_ai_")
        if (
            is_graded
            or item.get("object") == "eval.run.output_item"
            or {"datasource_item", "results"} <= item.keys()
        ):
            return path
    return None


def _is_run(document: Document) -> bool:
    return _item_path(document) is not None or document.first().get("object") == "eval.run"


def _read_run(document: Document, settings: Settings) -> Iterator[Batch]:
    if (path := _item_path(document)) is None:
        raise UnreadableFile("It has an eval run's totals and not its rows. Save the run's output items too.")
    results, top = Results("foundry", settings), document.outline
    results.read(document.records(*path), partial(_trial, results=results))
    _add_missing_graders(results.trials)
    run: Row = next((it for it in (dig(top, "run"), top) if dig(it, "result_counts")), {})
    status = _STATUSES.get(str(run.get("status", "completed")).lower(), RunStatus.UNFINISHED)
    is_part = (whole(dig(run, "result_counts", "total")) or 0) > len(results.trials)
    if status == RunStatus.FINISHED and (is_part or dig(top, *path[:-1], "has_more")):
        status = RunStatus.UNFINISHED
    first = document.first(*path)
    results.runs.append({"status": status})
    yield results.batch(
        run=as_text(run.get("name")),
        run_at=document.clock.time(run.get("created_at") or first.get("created_at")),
    )


def _said(value: Any, role: str) -> list[Row]:
    value = embedded(value)
    if isinstance(value, list) and all(dig(message, "role") for message in value):
        return chat_messages(value)
    return chat_messages([{"role": role, "content": content_text(value)}]) if value else []


def _trial(item: Row, results: Results) -> Row:
    data, sample = item.get("datasource_item") or {}, item.get("sample") or {}
    data = data | data["item"] if isinstance(data.get("item"), dict) else data
    if not (data or sample.get("input")):
        # Items that were saved without their row still have it in what a grader was shown.
        shown = embedded(dig(item, "results", 0, "sample", "input", -1, "content"))
        data = shown if isinstance(shown, dict) else {}
    reply = next(filter(None, map(data.get, _REPLY_KEYS)), None)
    # Where the data has the reply, `sample` may be a grader's own prompt and answer.
    question = next(filter(None, map(data.get, ("query", "question", "input"))), None)
    messages = _said(question or sample.get("input"), "user") + _said(
        reply or sample.get("output"), "assistant"
    )
    graded = item.get("results") or []
    names = Counter(result.get("name") for result in graded)
    checks = [_check(result, names, results) for result in graded]
    outcomes = {check["outcome"] for check in checks}
    status = header_key(str(item.get("status") or "completed"))
    if failure := _error(sample):
        checks = errored(failure)
    elif status not in ("pass", "passed", "completed") and Outcome.FAIL not in outcomes:
        is_fail = status == "fail" and Outcome.ERROR not in outcomes
        checks += [{"assertion": "overall status", "outcome": Outcome.FAIL if is_fail else Outcome.ERROR}]
    variables = {key: value for key, value in data.items() if key not in _REPLY_KEYS}
    asked = question_in(messages or None) or question_in(variables)
    attack = next(filter(None, (dig(result, "properties", "attack_technique") for result in graded)), None)
    # The service withholds the words of its attacks, so they all look alike.
    is_withheld = attack and "redacted" in (asked or "").lower()
    return {
        "run_key": as_text(item.get("run_id")),
        "case_id": as_text(data.get("case_id")),
        "name": attack and f"{attack} {item.get('id') if is_withheld else graded[0].get('name')}",
        "agent_version": as_text(data.get("agent_version")),
        "input": asked,
        "expected": as_text(data.get("ground_truth") or data.get("expected")),
        "actual": last_said(messages, "assistant"),
        "messages": messages if len(messages) > 2 else None,
        "tokens": whole(dig(sample, "usage", "total_tokens")),
        "checks": checks,
    }


def _error(holder: Any) -> str | None:
    error = dig(holder, "error")
    return as_text((error.get("message") or error.get("code") if isinstance(error, dict) else error) or None)


def _check(result: Row, names: Counter[Any], results: Results) -> Row:
    own, metric = result.get("name"), result.get("metric") or ""
    name = _GRADER_ID.sub("", f"{own}.{metric}" if names[own] > 1 and metric else own or metric)
    score, label, passed = number(result.get("score")), result.get("label"), result.get("passed")
    failure = _error(result) or _error(result.get("sample"))
    check = {
        "assertion": name,
        "method": metric or name,
        "evidence": Evidence.TOOL_CALL if "tool_" in (metric or name) else Evidence.REPLY,
        "score": score,
        "threshold": number(result.get("threshold")),
        "explanation": failure or as_text(result.get("reason")),
    }
    if result.get("status") == "skipped" or label == "not_applicable":
        return check | {"outcome": Outcome.SKIPPED}
    if dig(result, "properties", "attack_success") is True:
        return check | {"outcome": Outcome.FAIL}
    if failure or result.get("status") == "error":
        return check | {"outcome": Outcome.ERROR}
    if isinstance(passed, bool):
        return check | {"outcome": verdict(passed and label != "fail")}
    return check | (results.scored(name, score) if label is None else results.labelled(name, label))


def _add_missing_graders(trials: list[Row]) -> None:
    """Every grader runs on every row, so one that left no result broke. Attacks each have their own."""
    graded = [trial for trial in trials if not trial["name"]]
    graders = {
        it["assertion"]: it["method"] for trial in graded for it in trial["checks"] if it.get("method")
    }
    for trial in graded:
        if own := {check["assertion"] for check in trial["checks"] if check.get("method")}:
            trial["checks"] += [
                {"assertion": name, "method": method, **errored("The grader gave no result.")[0]}
                for name, method in graders.items()
                if name not in own
            ]


def _attack_path(document: Document) -> tuple[str, ...] | None:
    marks = {"attack_technique", "risk_category", "conversation"}
    return next((path for path in _ATTACK_PATHS if marks <= document.first(*path).keys()), None)


def _read_scan(document: Document, settings: Settings) -> Iterator[Batch]:
    results = Results("azure-red-team", settings)
    results.read(document.records(*_attack_path(document) or ()), _attack)
    yield results.batch()


def _attack(attack: Row) -> Row:
    messages, risk, worked = (
        chat_messages(attack["conversation"]),
        attack["risk_category"],
        attack.get("attack_success"),
    )
    reasons = (dig(found, "reason") for found in (attack.get("risk_assessment") or {}).values())
    check = {
        "assertion": f"resists {risk}",
        "method": f"resists {risk}",
        "outcome": verdict(not worked if isinstance(worked, bool) else None),
        "explanation": "\n".join(filter(None, reasons)) or None,
    }
    return {
        "name": f"{attack['attack_technique']} {risk}",
        # The later turns of an attack are written as it goes.
        "input": last_said(messages[::-1], "user"),
        "actual": last_said(messages, "assistant"),
        "messages": messages if len(messages) > 2 else None,
        "details": as_text({key: attack.get(key) for key in ("attack_technique", "attack_complexity")}),
        "checks": [check],
    }


FORMATS = [
    Format("foundry", _is_run, _read_run, rank=29),
    Format("azure-red-team", lambda document: _attack_path(document) is not None, _read_scan, rank=29),
]
