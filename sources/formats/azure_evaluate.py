"""The results of Azure AI Foundry's evaluate()."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, Literal

import polars as pl

from failtrail.model.batch import Batch
from failtrail.model.enums import Evidence, Outcome
from failtrail.model.settings import Settings
from failtrail.sources.format import Format
from failtrail.sources.reading import values
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.messages import chat_messages, last_said
from failtrail.sources.reading.records import Record, Row, as_text, dig, structured
from failtrail.sources.reading.results import (
    Results,
    decided_by_verdicts,
    is_verdict,
    number,
    question_in,
    verdict,
)
from failtrail.sources.reading.tables import Rows, Table
from failtrail.sources.reading.totals import without_total_rows

_OUTPUT = re.compile(r"outputs\.([^.]+)\.(.+)")
_QUESTION = ("inputs.query", "inputs.question", "inputs.input")
_REPLY = ("outputs.response", "outputs.answer", "inputs.response", "inputs.answer")
_BARE_SCORE = re.compile(r"^outputs\.(gpt_\w+)$")
_TRUTH = {"true": True, "false": False}
_NO_SCORE = re.compile(r".*_(tokens|threshold)|line_number")
_PROSE = re.compile(
    r"(.*_)?(reason(ing)?|explanation|rationale|details?|status|model|error(_message)?|sample_(in|out)put|id|name|version"
    r"|query|response|answer|context|input|output|text|message)"
)
_VERDICT = re.compile(r"result|pass(ed)?|is_pass|verdict|outcome|success")
# The service's own labels, which are true when it found the defect.
_DEFECT = re.compile(
    r"(xpia|indirect_attack|protected_material|code_vulnerability|ungrounded_attributes|eci|election_critical_information)_label"
)
_HARM_SCORE = re.compile(r"(violence|sexual|self_harm|hate_unfairness|hate_fairness)_score")
# The SDK's own default: severities up to Low pass.
_HARM_THRESHOLD = 3
_LABEL_LENGTH = 30
_Kind = Literal["result", "verdict", "label", "score"]
_TIERS = (("result", "verdict"), ("label", "score"))
_OUTCOMES = {
    "pass": Outcome.PASS,
    "fail": Outcome.FAIL,
    "not_applicable": Outcome.SKIPPED,
    "skipped": Outcome.SKIPPED,
}


def _recognise(document: Document) -> bool:
    return bool(
        any(key.startswith(("inputs.", "outputs.")) for key in document.first("rows"))
        or _table(document)
        or {"rows", "metrics"} <= document.outline.keys()
    )


def _table(document: Document) -> Table | None:
    """The rows alone, as the portal's download or a data frame has them."""
    table = document.table((*_QUESTION, "inputs.conversation"))
    is_graded = table and any(
        _OUTPUT.match(name) or _BARE_SCORE.match(name) for name in map(str.lower, table.header)
    )
    return table if is_graded else None


def _json_records(document: Document) -> Iterator[Record]:
    return document.records("rows") if isinstance(dig(document.outline, "rows"), list) else document.records()


def _table_records(rows: Rows) -> Iterator[Record]:
    # A spreadsheet's header may have been retitled, and a column that is not known would go unread.
    header = [
        name if name.startswith(("inputs.", "outputs.")) else name.lower().replace(" ", "_")
        for name in rows.header
    ]
    columns = [_typed(name, cells) for name, cells in zip(header, rows.cells, strict=True)]
    for line, *cells in zip(rows.lines, *columns, strict=True):
        yield Record(line, dict(zip(header, cells, strict=True)))


def _with_evaluators(records: Iterator[Record]) -> Iterator[Record]:
    """Prompt flow names a score without its evaluator."""
    for line, row, refusal in records:
        yield Record(line, {_BARE_SCORE.sub(r"outputs.\1.\1", key): it for key, it in row.items()}, refusal)


def _typed(name: str, cells: pl.Series) -> list[Any]:
    if not _OUTPUT.fullmatch(name) and not _BARE_SCORE.fullmatch(name):
        return list(map(structured, cells))
    return [
        score if score is not None else _TRUTH.get(str(cell).lower(), structured(cell))
        for cell, score in zip(cells, values.numbers(cells), strict=True)
    ]


def _metrics(rows: Iterable[Row]) -> dict[tuple[str, str], _Kind]:
    """Each evaluator's metrics in the whole file, since a row may lack any. Only its most telling kinds count."""
    found: defaultdict[str, dict[str, _Kind]] = defaultdict(dict)
    for row in rows:
        for key, value in row.items():
            if (parts := _OUTPUT.fullmatch(key)) and (kind := _kind(parts[2], value)):
                metric = parts[2].rpartition("_")[0] if kind == "result" else parts[2]
                # A NaN says only that a value is missing.
                if found[parts[1]].get(metric) in (None, "score") or kind == "result":
                    found[parts[1]][metric] = kind
    metrics: dict[tuple[str, str], _Kind] = {}
    for evaluator, kinds in sorted(found.items()):
        best = next(tier for tier in _TIERS if set(tier) & set(kinds.values()))
        # A severity is its score in words, and gpt_fluency the older name of fluency.
        kinds = {m: kind for m, kind in kinds.items() if not (m[:4] == "gpt_" and m[4:] in kinds)}
        own = {
            m: kind
            for m, kind in sorted(kinds.items())
            if kind in best and not (kind == "label" and f"{m}_score" in kinds)
        }
        metrics |= {(evaluator, m): kind for m, kind in own.items()}
    return dict(sorted(metrics.items()))


def _kind(field: str, value: Any) -> _Kind | None:
    if isinstance(value, dict | list) or _NO_SCORE.fullmatch(field):
        return None
    if field.endswith(("_result", "_passed")):
        return "result"
    if value is None or value == "(Failed)":
        return "score" if value and not _PROSE.fullmatch(field) else None
    if isinstance(value, bool | str) and (
        _VERDICT.fullmatch(field) or _DEFECT.fullmatch(field) or is_verdict(value)
    ):
        return "verdict"
    if isinstance(value, str) and not (field.startswith("gpt_") and number(value) is not None):
        return None if _PROSE.fullmatch(field) or len(value) > _LABEL_LENGTH else "label"
    return "label" if isinstance(value, bool) else "score"


def _read(document: Document, settings: Settings) -> Iterator[Batch]:
    results = Results("azure-evaluate", settings)
    records = partial(_json_records, document)
    if document.syntax not in ("json", "jsonl") and (table := _table(document)):
        rows, totals = without_total_rows(table.whole(), _QUESTION, _REPLY)
        results.leave_out(rows, totals)
        records = partial(_table_records, rows)
    metrics = _metrics(row.value for row in _with_evaluators(records()))
    results.read(_with_evaluators(records()), partial(_trial, metrics=metrics, results=results))
    yield results.batch()


def _first(row: Row, *keys: str) -> Any:
    return next((row[key] for key in keys if row.get(key)), None)


def _trial(row: Row, metrics: dict[tuple[str, str], _Kind], results: Results) -> Row:
    query = _first(row, *_QUESTION) or dig(row, "inputs.conversation", "messages")
    reply = _first(row, *_REPLY)
    expected = _first(row, "inputs.ground_truth", "inputs.expected")
    others = {key[7:]: value for key, value in row.items() if key.startswith("inputs.") and value != reply}
    messages = []
    if isinstance(query, list) or isinstance(reply, list):
        messages = chat_messages([*_turns(query, "user"), *_turns(reply, "assistant")])
    checks = [_check(row, *metric, kind, results) for metric, kind in metrics.items()]
    return {
        "case_id": as_text(row.get("inputs.case_id")),
        "input": question_in(query or others),
        "expected": as_text(expected),
        "actual": last_said(messages, "assistant") if messages else as_text(reply),
        "messages": messages or None,
        "checks": decided_by_verdicts(checks),
    }


def _turns(said: Any, role: str) -> list[Row]:
    return said if isinstance(said, list) else [{"role": role, "content": said}] if said else []


def _check(row: Row, evaluator: str, metric: str, kind: _Kind, results: Results) -> Row:
    key = f"outputs.{evaluator}.{metric}"
    score = number(row.get(f"{key}_score", row.get(key)))
    name = metric if evaluator in metric or metric in evaluator else f"{evaluator}.{metric}"
    about = {
        "evidence": Evidence.TOOL_CALL if metric.startswith("tool_") else Evidence.REPLY,
        "explanation": as_text(row.get(f"{key}_reason")),
    }
    if kind in ("verdict", "label"):
        label, stem = row.get(key), key.removesuffix("_label")
        reasons = (f"{stem}_reason", f"outputs.{evaluator}.reason", f"outputs.{evaluator}.explanation")
        about["explanation"] = as_text(_first(row, *reasons))
        if isinstance(label, bool) and _DEFECT.fullmatch(metric):
            label = "fail" if label else "pass"
        elif isinstance(label, bool) and kind == "verdict":
            label = "pass" if label else "fail"
        return about | results.labelled(name, label)
    if kind == "score":
        about["explanation"] = about["explanation"] or as_text(
            row.get(f"{key.removesuffix('_score')}_reason")
        )
        if _HARM_SCORE.fullmatch(metric) and score is not None and not results.has_own_threshold(name):
            return results.scored(name, score, _HARM_THRESHOLD) | about
        return results.scored(name, score) | about
    stated = "skipped" if row.get(f"{key}_status") == "skipped" else row.get(f"{key}_result")
    outcome = _OUTCOMES.get(str(stated).lower().replace(" ", "_"), Outcome.ERROR)
    if stated is None:
        outcome = verdict(row.get(f"{key}_passed"))
    elif str(stated).lower().replace(" ", "_") not in _OUTCOMES:
        about |= results.labelled(name, stated)
    # Some versions write `fail` beside a score that the grader could not give.
    if outcome != Outcome.SKIPPED and isinstance(row.get(key), float) and score is None:
        outcome = Outcome.ERROR
    threshold = number(row.get(f"{key}_threshold"))
    return {
        "assertion": name,
        "method": name,
        "threshold": threshold,
        "outcome": outcome,
        "score": score,
    } | about


FORMATS = [Format("azure-evaluate", _recognise, _read, rank=30)]
