"""Rows with too many cells, as a program writes them that quotes nothing, or gained a column one day."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import polars as pl

from failtrail.sources.reading.delimited import UNEVEN
from failtrail.sources.reading.tables import Rows, Table, joined, text_cells


def evened(table: Table, width: int) -> Table:
    """With the rows that have up to this many cells, once sentences that a comma has cut are whole again.

    Cells beyond the header's are named by their place, as in `column_7`.
    """
    header = [*table.header, *(f"column_{place + 1}" for place in range(len(table.header), width))]

    def stretches() -> Iterator[Rows]:
        for rows in table.stretches():
            mended = {
                line: cells
                for line, cells in uneven_rows(table, rows)
                if len(table.header) <= len(cells) <= width
            }
            columns = [
                text_cells([cells[place] if place < len(cells) else None for cells in mended.values()])
                for place in range(len(header))
            ]
            both = joined([rows, Rows(header, pl.Series("line", list(mended), pl.Int64), columns)])
            order = both.lines.arg_sort()
            refused = rows.refused.filter(~pl.col("line").is_in(list(mended)))
            yield Rows(both.header, both.lines[order], [cells[order] for cells in both.cells], refused)

    return replace(table, header=header, stretches=stretches)


def uneven_rows(table: Table, rows: Rows) -> Iterator[tuple[int, list[str]]]:
    """The line and cells of each. A comma with a space after it was written by a person, and parts no cells."""

    def mend(cells: list[str], cell: str) -> list[str]:
        is_cut = cells and cell.startswith(" ")
        return [*cells[:-1], cells[-1] + table.separator + cell] if is_cut else [*cells, cell]

    uneven = rows.refused.filter(pl.col("reason").str.starts_with(UNEVEN))
    for line, text in uneven.select("line", "content").iter_rows():
        yield line, reduce(mend, next(csv.reader([text], delimiter=table.separator)), [])
