"""Copilot Studio's evaluation exports, API run documents and test sets."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from failtrail.model.batch import REFUSED, RESULTS, RUNS, Batch
from failtrail.model.enums import Outcome, RunStatus
from failtrail.model.errors import UnreadableFile
from failtrail.model.settings import Settings
from failtrail.sources.format import Format
from failtrail.sources.formats.native import run_if_empty
from failtrail.sources.reading import values
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.records import as_text, dig, record
from failtrail.sources.reading.tables import Rows, Table, header_key, text_cells
from failtrail.sources.reading.times import Clock
from failtrail.sources.reading.totals import without_totals

SOURCE = "copilot_studio"

_QUESTION = ("question", "conversation", "prompt")
_EXPECTED = ("expectedResponse", "expected answer")
_ACTUAL = ("actualResponse", "Agent response")
_METHOD = ("Test method", "Test method type", "Testing method")
_METHODS = (
    *("GeneralQuality", "CompareMeaning", "TextSimilarity", "ExactMatch", "KeywordMatch", "AllKeywordMatch"),
    *("AnyKeywordMatch", "CapabilityUse", "ToolUse", "Custom", "CustomLabels"),
)
# A column that only a file of results has.
_ANSWERED = re.compile(
    r"^(?!expected|passingscore).*(actual|answer$|response$|output|outcome|result|verdict|pass|score"
    r"|predict|generated|correct|match|judge|grade)"
)
_SPEAKER = re.compile(r"(?:^|(?<=\s))(Question|Agent response):")


def _method(names: pl.Series) -> pl.Series:
    """`General quality` and `GeneralQuality` are one method."""
    return values.keywords(names, dict(zip(_METHODS, _METHODS, strict=True)))


def _export_table(document: Document) -> Table | None:
    return document.table(_QUESTION, "testMethodType_1") or document.table(_QUESTION, _METHOD, "Test result")


def _read_export(document: Document, _: Settings) -> Iterator[Batch]:
    table = _export_table(document)
    assert table
    rows = table.whole()
    cases = rows.select(input=_QUESTION, expected=_EXPECTED, actual=_ACTUAL, cost="Credits used")
    cases = cases.with_columns(cost=values.numbers(cases["cost"]))
    if table.has("conversation") and not table.has("question"):
        cases = _as_conversations(cases)
    if table.has("testMethodType_1"):
        checks = _wide_checks(rows)
        # A question that stands twice in a set was asked twice.
        cases = cases.with_columns(trial=pl.col("line").cum_count().over("input", "expected"))
        results = cases.join(checks, on="line", maintain_order="left_right")
    else:
        checks = rows.select(
            method=_METHOD, outcome="Test result", threshold="Passing score", explanation="Analysis"
        )
        results = cases.join(checks, on="line", maintain_order="left")
        results = results.with_columns(trial=pl.col("line").cum_count().over("input", "expected", "method"))
    results, ignored = without_totals(results)
    yield Batch(
        SOURCE,
        results=_graded(results),
        runs=run_if_empty(results),
        ignored=ignored,
        refused=rows.refused,
        columns=table.header,
    )


def _wide_checks(rows: Rows) -> pl.DataFrame:
    found = (re.fullmatch(r"(?:testmethodtype|result)(\d+)", header_key(name)) for name in rows.header)
    groups = []
    for number in sorted({int(match[1]) for match in found if match}):
        if not rows.columns(f"result_{number}"):
            raise UnreadableFile(
                f"It has testMethodType_{number} but no column result_{number}. Export it again."
            )
        groups.append(
            rows.select(
                method=f"testMethodType_{number}",
                outcome=f"result_{number}",
                threshold=f"passingScore_{number}",
                explanation=f"explanation_{number}",
            )
        )
    is_used = pl.col("method").is_not_null() | pl.col("outcome").is_not_null()
    # A row with no method at all is kept, once, as a trial that errored.
    is_only = ~is_used.any().over("line") & pl.col("line").is_first_distinct()
    return pl.concat(groups).filter(is_used | is_only)


def _graded(results: pl.DataFrame) -> pl.DataFrame:
    method = _method(results["method"])
    return results.with_columns(
        method=method,
        assertion=method,
        outcome=values.keywords(results["outcome"], values.OUTCOMES).fill_null(Outcome.ERROR.value),
        threshold=values.numbers(results["threshold"]),
        score=pl.col("explanation").str.extract(r"^([0-9]{1,3})/100\b").cast(pl.Float64),
    )


def _as_conversations(cases: pl.DataFrame) -> pl.DataFrame:
    """The case is the user's turns; the agent's differ from run to run."""
    talks = []
    for transcript, actual in cases.select("input", "actual").iter_rows():
        _, *parts = _SPEAKER.split(transcript or "")
        messages = [
            {"role": "user" if speaker == "Question" else "assistant", "content": text.strip()}
            for speaker, text in zip(parts[::2], parts[1::2], strict=True)
        ]
        asked = "\n".join(message["content"] for message in messages if message["role"] == "user")
        replies = [message["content"] for message in messages if message["role"] == "assistant"]
        talks.append(
            {"input": asked or transcript, "actual": actual or dig(replies, -1), "messages": messages or None}
        )
    return cases.with_columns(RESULTS.frame(talks).select("input", "actual", "messages"))


def _api_runs(document: Document) -> list[dict[str, Any]]:
    path = ("value",) if "testCasesResults" in document.first("value") else ()
    return (
        [found.value for found in document.records(*path)]
        if "testCasesResults" in document.first(*path)
        else []
    )


def _read_api(document: Document, _: Settings) -> Iterator[Batch]:
    runs, results, refused, line = [], [], [], 0
    for run in _api_runs(document):
        labels = {
            "run_key": as_text(run.get("id")),
            "run": as_text(run.get("name")),
            "run_at": Clock().time(run.get("startTime")),
            "agent": as_text(run.get("cdsBotId")),
            "eval_set": as_text(dig(run, "resolvedTestSet", "displayName") or run.get("testSetId")),
        }
        state = str(run.get("state")).lower()
        status = {"completed": RunStatus.FINISHED, "failed": RunStatus.CRASHED}.get(
            state, RunStatus.UNFINISHED
        )
        declared = values.integers(text_cells([run.get("totalTestCases")]))[0]
        runs.append(labels | {"status": status.value, "declared_cases": declared})
        for item in run.get("testCasesResults") or []:
            line, case, refusal = record(line + 1, item)
            if refusal:
                refused.append(refusal)
            else:
                results += [labels | {"line": line} | check for check in _api_checks(case)]
    frame = pl.DataFrame(results, schema={**RESULTS.schema, "score": pl.String})
    yield Batch(
        SOURCE,
        results=frame.with_columns(
            score=values.numbers(frame["score"]), outcome=values.keywords(frame["outcome"], values.OUTCOMES)
        ),
        runs=RUNS.frame(runs),
        refused=REFUSED.frame(refused),
        notes=["The evaluation API gives no questions or replies. For triage, load the CSV export instead."],
    )


def _api_checks(case: dict[str, Any]) -> Iterator[dict[str, Any]]:
    case_id = as_text(case.get("testCaseId"))
    common = {"case_id": case_id, "input": case_id and f"Test case {case_id}"}
    metrics = case.get("metricsResults") or []
    for metric in metrics:
        result = metric.get("result") or {}
        facts = result.get("data") or {}
        findings = "; ".join(f"{name}: {as_text(value)}" for name, value in facts.items() if name != "score")
        yield common | {
            "assertion": as_text(metric.get("type")),
            "method": as_text(metric.get("type")),
            "outcome": as_text(result.get("status")) or Outcome.ERROR.value,
            "score": as_text(facts.get("score")),
            "explanation": as_text(result.get("errorReason") or result.get("aiResultReason"))
            or findings
            or None,
        }
    state = str(case.get("state", "Completed"))
    has_error = any(dig(metric, "result", "status") == "Error" for metric in metrics)
    if not metrics or (state.lower() != "completed" and not has_error):
        yield common | {
            "assertion": "Execution",
            "outcome": Outcome.ERROR.value,
            "explanation": f"State: {state}",
        }


def _test_set_table(document: Document) -> Table | None:
    table = (
        document.table("conversationNumber", "question")
        or document.table(_QUESTION, _EXPECTED)
        or document.table("input", "expected")
    )
    if table is None or table.has("conversationNumber"):
        return table
    return None if any(_ANSWERED.match(header_key(name)) for name in table.header) else table


def _read_test_set(document: Document, _: Settings) -> Iterator[Batch]:
    table = _test_set_table(document)
    assert table
    rows = table.whole()
    cases = rows.select(
        agent="agent",
        eval_set="eval_set",
        case_id="case_id",
        input=(*_QUESTION, "input"),
        expected=(*_EXPECTED, "expected"),
        method=(*_METHOD, "method"),
        threshold=("Passing score", "threshold"),
        number="conversationNumber",
    )
    name = next(
        (found[1] for row in table.preamble if (found := re.match(r"#\s*Test set name:\s*(.+)", row))), None
    )
    cases = cases.with_columns(
        pl.col("eval_set").fill_null(pl.lit(name, pl.String)),
        method=_method(cases["method"]),
        threshold=values.numbers(cases["threshold"]),
    )
    ignored = None
    if table.has("conversationNumber"):
        talk = pl.coalesce("number", pl.format("line {}", "line"))
        cases = cases.with_columns(pl.col("input").str.join("\n").over(talk).replace("", None))
        ignored = cases.filter(~talk.is_first_distinct()).select(
            "line", reason=pl.lit("a later turn of a case")
        )
        cases = cases.filter(talk.is_first_distinct())
    note = (
        f"This is a test set, not results: its {cases.height} cases have no verdicts, and count as planned."
    )
    yield Batch(
        SOURCE,
        cases=cases.drop("number"),
        ignored=ignored,
        refused=rows.refused,
        columns=table.header,
        notes=[note],
    )


FORMATS = [
    Format("copilot-evaluation", _export_table, _read_export, 10),
    Format("copilot-api-run", _api_runs, _read_api, 20),
    Format("test-set", _test_set_table, _read_test_set, 90),
]
