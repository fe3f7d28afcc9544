"""The rows of totals, averages or units that people add to a table in a spreadsheet."""

import polars as pl

from failtrail.model.batch import IGNORED
from failtrail.sources.reading.tables import Names, Rows

_TOTAL = r"(?i)^((grand )?totals?|sum|average|合计|总计):?$"
# In a table that is known to hold a tool's scores, more words can be trusted.
_TOTAL_OF_SCORES = (
    r"(?i)^\W*((grand )?totals?|sum|averages?|avg|means?|overall|合计|总计|平均)( scores?)?\W*$"
)
_UNIT = r"(?i)^[(\[]?(-|%|ms|s|sec|tokens|usd|eur|[$€£])[)\]]?$"


def without_total_rows(rows: Rows, question: Names, reply: Names) -> tuple[Rows, pl.DataFrame]:
    """A tool's other rows, and these as IGNORED. A row that has a reply is a result, whatever it asks."""
    label = pl.coalesce(map(pl.lit, (rows.column(question), rows.cells[0])))
    are_units = pl.all_horizontal(pl.lit(cells).str.contains(_UNIT).fill_null(True) for cells in rows.cells)
    is_added = label.str.contains(_TOTAL_OF_SCORES).fill_null(False) | (
        are_units & rows.column(question).is_null()
    )
    is_total = pl.select(is_added).to_series() & rows.column(reply).is_null()
    ignored = IGNORED.frame(
        {"line": line, "reason": "a row of totals or units"} for line in rows.lines.filter(is_total)
    )
    return rows.filter(~is_total), ignored


def without_totals(frame: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The same for results that are already in the native columns."""
    about_a_trial = pl.col("^(outcome|actual|expected|assertion|method)$")
    label = pl.coalesce("input", pl.col("^case_id$"), pl.lit("total"))
    is_total = pl.all_horizontal(about_a_trial.is_null()) & label.str.contains(_TOTAL)
    ignored = frame.filter(is_total).select("line", reason=pl.lit("a row of totals or units, not a result"))
    return frame.filter(~is_total), ignored


def are_totals(rows: Rows) -> pl.Series:
    """For any table: a word such as Total and then only figures, or the dashes under a Markdown header."""
    is_rule = pl.all_horizontal(
        pl.lit(cells).str.contains("^:?---+:?$").fill_null(True) for cells in rows.cells[:3]
    )
    found = rows.cells[0].str.contains(_TOTAL).fill_null(False)
    for cells in rows.cells[1:] if found.any() else ():
        found &= ~cells.str.contains(r"\p{L}").fill_null(False)
    return (
        found | pl.select(is_rule & pl.lit(rows.cells[min(1, len(rows.cells) - 1)]).is_not_null()).to_series()
    )
