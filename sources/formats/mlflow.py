"""The result table of MLflow's genai.evaluate, saved as CSV, JSON records or Parquet."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from failtrail.model.batch import Batch
from failtrail.model.enums import Outcome
from failtrail.model.settings import Settings
from failtrail.sources.format import Format
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.parts import content_text
from failtrail.sources.reading.records import Record, Row, as_text, dig, structured
from failtrail.sources.reading.results import Results, decided_by_verdicts, errored, number, question_in
from failtrail.sources.reading.tables import Table
from failtrail.sources.reading.totals import without_total_rows


def _table(document: Document) -> Table | None:
    table = document.table("trace_id", "request")
    return table if table and any(name.lower().endswith("/value") for name in table.header) else None


def _read(document: Document, settings: Settings) -> Iterator[Batch]:
    table = _table(document)
    assert table is not None
    rows, totals = without_total_rows(table.whole(), "request", "response")
    # A spreadsheet's header may have been retitled.
    header = (
        table.header
        if "trace_id" in table.header
        else [name.lower().replace(" ", "_") for name in table.header]
    )
    records = [
        Record(line, row | {"assessments": _assessments(row)})
        for line, *cells in zip(rows.lines, *rows.cells, strict=True)
        for row in [dict(zip(header, cells, strict=True))]
    ]
    # Expectations become /value columns too, unless a scorer has the same name.
    assessments = [item for found in records for item in found.value["assessments"]]
    judged = {_name(item) for item in assessments if item.get("feedback")}
    expectations = {_name(item) for item in assessments if item.get("expectation")} - judged
    names = [name.removesuffix("/value") for name in header if name.endswith("/value")]
    scorers = [name for name in names if name not in expectations]
    scorers = [name for name in scorers if name in judged or not _holds_expectations(name, records)]
    results = Results("mlflow", settings)
    results.leave_out(rows, totals)
    results.read(records, partial(_trial, scorers=scorers, results=results))
    times = document.clock.times(rows.column("request_time"), rows.lines)
    yield results.batch(run_at=times.min())


def _holds_expectations(name: str, records: list[Record]) -> bool:
    """For a table that was saved without its assessments."""
    return name.startswith("expected_") or any(
        (it.value[f"{name}/value"] or "").startswith("[") for it in records
    )


def _assessments(row: Row) -> list[Row]:
    listed = structured(row.get("assessments"))
    return [item for item in listed if isinstance(item, dict)] if isinstance(listed, list) else []


def _name(assessment: Row) -> Any:
    return assessment.get("assessment_name") or assessment.get("name")


def _expected(row: Row) -> str | None:
    stated = [row.get(f"{_name(item)}/value") for item in row["assessments"] if item.get("expectation")]
    found = structured(
        row.get("expected_response/value")
        or row.get("expected_facts/value")
        or (stated[0] if len(stated) == 1 else None)
    )
    return as_text(found)


def _trial(row: Row, scorers: list[str], results: Results) -> Row:
    response, milliseconds = structured(row.get("response")), number(row.get("execution_duration"))
    reply = dig(response, "choices", 0, "message", "content") or dig(response, "response") or response
    has_crashed = str(row.get("state")).upper().endswith("ERROR") and not reply
    return {
        "input": question_in(structured(row["request"])),
        "expected": _expected(row),
        "actual": content_text(reply),
        "duration_seconds": None if milliseconds is None else milliseconds / 1000,
        "checks": decided_by_verdicts([_check(row, scorer, results) for scorer in scorers])
        + (errored("The agent raised an error and gave no reply.") if has_crashed else []),
    }


def _check(row: Row, scorer: str, results: Results) -> Row:
    value, own = row[f"{scorer}/value"], [item for item in row["assessments"] if _name(item) == scorer]
    # Older versions have no columns for a scorer's error and reasons.
    error = row.get(f"{scorer}/error_message") or (
        value is None and dig(own, -1, "feedback", "error", "error_message")
    )
    check = {
        "assertion": scorer,
        "method": scorer,
        "explanation": as_text(error or row.get(f"{scorer}/rationale") or dig(own, -1, "rationale")),
    }
    if error:
        return check | {"outcome": Outcome.ERROR}
    # A scorer that skips a row leaves nothing on its trace, whereas one that breaks leaves its error.
    if value is None and row["assessments"] and not own and row.get("state") != "ERROR":
        return check | {"outcome": Outcome.SKIPPED}
    if _is_invalidated(own, value):
        return check | {"outcome": Outcome.ERROR, "explanation": "A reviewer invalidated this result."}
    if number(value) is None or results.has_labels(scorer):
        return check | results.labelled(scorer, value)
    return results.scored(scorer, number(value)) | check


def _is_invalidated(own: list[Row], value: str | None) -> bool:
    """An assessment that was overridden stays on its trace, and the table may still show its value."""
    standing = [str(dig(item, "feedback", "value")).lower() for item in own if item.get("valid") is not False]
    return len(standing) < len(own) and str(value).lower() not in standing


FORMATS = [Format("mlflow", _table, _read, rank=30)]
