"""The rows of totals, averages or units that people add to a tool's table of results."""

import polars as pl

from failtrail.model.batch import IGNORED
from failtrail.sources.reading.tables import Names, Rows

_TOTAL = r"(?i)^\W*((grand )?totals?|sum|averages?|avg|means?|overall|合计|总计|平均)( scores?)?\W*$"
_UNIT = r"(?i)^[(\[]?(-|%|ms|s|sec|tokens|usd|eur|[$€£])[)\]]?$"


def without_total_rows(rows: Rows, question: Names, reply: Names) -> tuple[Rows, pl.DataFrame]:
    """The other rows, and these as IGNORED. A row that has a reply is a result, whatever it asks."""
    label = pl.coalesce(map(pl.lit, (rows.column(question), rows.cells[0])))
    are_units = pl.all_horizontal(pl.lit(cells).str.contains(_UNIT).fill_null(True) for cells in rows.cells)
    is_added = label.str.contains(_TOTAL).fill_null(False) | (are_units & rows.column(question).is_null())
    is_total = pl.select(is_added).to_series() & rows.column(reply).is_null()
    ignored = IGNORED.frame(
        {"line": line, "reason": "a row of totals or units"} for line in rows.lines.filter(is_total)
    )
    return rows.filter(~is_total), ignored
