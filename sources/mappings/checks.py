"""Wide results: a column for each check, or a list of checks in a cell."""

from collections import defaultdict
from dataclasses import replace

import polars as pl

from failtrail.model.batch import RESULTS, Batch
from failtrail.model.enums import Outcome
from failtrail.model.settings import Settings
from failtrail.model.settings.files import IGNORE, Mapping
from failtrail.sources.mappings.columns import translated_cells
from failtrail.sources.reading import values
from failtrail.sources.reading.nested import at_path
from failtrail.sources.reading.records import Row, structured
from failtrail.sources.reading.results import Results
from failtrail.sources.reading.tables import Rows, text_cells

EACH_CHECK = ".*."
CRASH_NAMES = ("error", "exception", "error_message")
_OPPOSITE = {Outcome.PASS.value: Outcome.FAIL.value, Outcome.FAIL.value: Outcome.PASS.value}
_NAME_KEYS = ("name", "metric", "check", "criterion", "assertion", "evaluator", "key", "type", "description")


def graded(batch: Batch, rows: Rows, mapping: Mapping, settings: Settings, *, has_outcome: bool) -> Batch:
    """The batch with its checks and crashes. Each of its results has its `place` among the rows."""
    assert batch.results is not None
    # The results that one line of JSON lists share that line, so they go by their places until they are graded.
    by_place = replace(rows, lines=pl.int_range(len(rows.lines), eager=True))
    results, notes = batch.results.drop("line").rename({"place": "line"}), batch.notes
    if mapping.checks:
        checked = _with_checks(
            results, by_place, mapping, Results(batch.source, settings), has_outcome=has_outcome
        )
        assert checked.results is not None
        results, notes = checked.results, [*notes, *checked.notes]
    if mapping.columns.get("actual"):
        results = _with_crashes(results, by_place)
    return replace(batch, results=results.with_columns(line=rows.lines.gather(results["line"])), notes=notes)


def _with_checks(
    frame: pl.DataFrame, rows: Rows, mapping: Mapping, results: Results, *, has_outcome: bool
) -> Batch:
    """A check in each row for each column of scores or verdicts."""
    words = mapping.values.get("outcome", {})
    by_line: defaultdict[int, list[Row]] = defaultdict(list)
    for column in mapping.scores:
        lines, names, cells = _checks_in(rows, column)
        for line, name, score in zip(lines, names, values.numbers(cells), strict=True):
            if score is not None or words.get("") != Outcome.SKIPPED:
                by_line[line].append(results.scored(name, score))
    for column in (*mapping.verdicts, *mapping.faults):
        lines, names, cells = _checks_in(rows, column)
        outcomes = values.keywords(translated_cells(cells, words, is_judgement=True), values.OUTCOMES)
        outcomes = outcomes.replace(_OPPOSITE) if column in mapping.faults else outcomes
        for line, name, outcome in zip(lines, names, outcomes, strict=True):
            if outcome != IGNORE:
                by_line[line].append(
                    {"assertion": name, "method": name, "outcome": outcome or Outcome.NO_EVIDENCE}
                )
    judged = {line for column in mapping.checks for line in _filled_lines(rows, column)}
    for row in RESULTS.conform(frame).iter_rows(named=True):
        checks = by_line[row["line"]]
        checks += [{"outcome": row["outcome"]}] if has_outcome else []
        if not has_outcome and words.get("") == Outcome.SKIPPED and row["line"] not in judged:
            # Blanks are checks that did not apply only beside one that did.
            checks = [check | {"outcome": Outcome.NO_EVIDENCE} for check in checks]
        results.trials.append(
            {name: value for name, value in row.items() if value is not None} | {"checks": checks}
        )
    return results.batch()


def _with_crashes(results: pl.DataFrame, rows: Rows) -> pl.DataFrame:
    """A row with an error in place of its reply was not graded, whatever the script wrote as its verdict."""
    errors = rows.select(crash=CRASH_NAMES).filter(
        ~pl.col("crash").str.contains(rf"{values.NOTHING}|(?i)^(false|no|0|\[]|\{{}})$")
    )
    results = RESULTS.conform(results).join(errors, on="line", how="left", maintain_order="left")
    is_crash = (
        pl.col("crash").is_not_null()
        & pl.col("actual").is_null()
        & pl.col("outcome").ne_missing(Outcome.PASS.value)
    )
    return results.with_columns(
        outcome=pl.when(is_crash).then(pl.lit(Outcome.ERROR.value)).otherwise("outcome"),
        explanation=pl.when(is_crash).then("crash").otherwise("explanation"),
    ).drop("crash")


def _filled_lines(rows: Rows, column: str) -> list[int]:
    return rows.lines.filter(rows.column(column.partition(EACH_CHECK)[0]).is_not_null()).to_list()


def _checks_in(rows: Rows, column: str) -> tuple[list[int], list[str], pl.Series]:
    """Each check's line, name and cell. `checks.*.passed` is a check for each item of a list."""
    outer, is_listed, inner = column.partition(EACH_CHECK)
    if not is_listed:
        return rows.lines.to_list(), [column] * len(rows.lines), rows.column(column)
    lines, names, cells = [], [], []
    for line, cell in zip(rows.lines, rows.column(outer), strict=True):
        for place, item in enumerate(items if isinstance(items := structured(cell), list) else [], 1):
            given = (at_path(item, key) for key in _NAME_KEYS)
            lines.append(line)
            names.append(next((name for name in given if isinstance(name, str) and name), f"{outer} {place}"))
            cells.append(at_path(item, inner))
    return lines, names, text_cells(cells)
