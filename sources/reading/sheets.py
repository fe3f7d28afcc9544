"""Excel workbooks and Parquet files as tables of text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from failtrail.model.batch import REFUSED
from failtrail.model.settings.files import FileSettings
from failtrail.sources.reading import limits
from failtrail.sources.reading.tables import (
    TOP_ROWS,
    Names,
    Rows,
    Table,
    find_header,
    grid_rows,
    plain_lines,
    preamble,
    text_cells,
    tidy,
)
from failtrail.sources.reading.text import Opener


def read_sheets(
    opener: Opener, parts: Mapping[str, tuple[Opener, int]], files: FileSettings
) -> list[pl.DataFrame]:
    import fastexcel

    size = sum(size for _, size in parts.values())
    if size > files.max_document_mb * limits.MB:
        raise limits.past_limit(f"The workbook unpacks to {size // limits.MB:,} MB", "max_document_mb", files)
    # A sheet is held as a full rectangle, so one far-off cell can ask for gigabytes.
    cells = sum(_extent(part) for name, (part, _) in parts.items() if name.startswith("xl/worksheets/"))
    if cells > files.max_document_mb * limits.VALUES_PER_DOCUMENT_MB:
        raise limits.past_limit(f"Its sheets span {cells:,} cells", "max_document_mb", files)
    with opener() as stream:
        book = fastexcel.read_excel(stream.read())
    sheets = (
        book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names
    )
    return [pl.DataFrame(map(plain_lines, sheet.to_polars())) for sheet in sheets if sheet.height]


def _extent(part: Opener) -> int:
    with part() as stream:
        xml = stream.read()
    letters = set(re.findall(rb"""\sr=["']([A-Z]+)""", xml))
    rows = set(re.findall(rb"""\sr=["'][A-Z]*([0-9]+)""", xml))
    widths = (sum((letter - 64) * 26**power for power, letter in enumerate(name[::-1])) for name in letters)
    return max(widths, default=0) * max(map(int, rows), default=0)


def sheets_table(sheets: list[pl.DataFrame], required: Sequence[Names]) -> Table | None:
    """Every sheet that has the columns; a later sheet's rows are numbered on from the one before."""
    found = []
    for sheet in sheets:
        top = [[(cell or "").strip() for cell in row] for row in sheet.head(TOP_ROWS).iter_rows()]
        if (place := find_header(top, required)) is not None:
            limits.check_width(sheet.width)
            found.append((sheet, top[place], place, preamble(top[:place])))

    def stretches() -> Iterator[Rows]:
        before = 0
        for sheet, header, place, _ in found:
            lines = pl.int_range(before + place + 2, before + sheet.height + 1, eager=True)
            yield grid_rows(header, lines, sheet.slice(place + 1), REFUSED.frame())
            before += sheet.height

    return Table(found[0][1], stretches, found[0][3]) if found else None


def parquet_table(opener: Opener, allowance: limits.Allowance) -> Table:
    import pyarrow.parquet as parquet

    with opener() as stream:
        facts = parquet.read_metadata(stream)
    header = facts.schema.to_arrow_schema().names
    limits.check_width(len(header))
    size = sum(facts.row_group(group).total_byte_size for group in range(facts.num_row_groups))
    allowance.spend(max(size, facts.num_rows * len(header)))
    step = max(1, min(limits.BATCH_ROWS, facts.num_rows * limits.BATCH_BYTES // (size + 1)))

    def stretches() -> Iterator[Rows]:
        line = 1
        with opener() as stream:
            # Repeated texts stay shared, so that a small file cannot fill the memory with copies.
            batches = parquet.ParquetFile(stream, read_dictionary=header).iter_batches(step)
            for frame in (part for batch in batches for part in _expanded(batch, allowance)):
                lines = pl.int_range(line, line + frame.height, eager=True)
                yield Rows(header, lines, [_as_text(cells) for cells in frame])
                line += frame.height
        if line == 1:
            yield Rows(header, pl.Series(dtype=pl.Int64), [pl.Series(dtype=pl.String) for _ in header])

    return Table(header, stretches)


def _expanded(batch: Any, allowance: limits.Allowance) -> Iterator[pl.DataFrame]:
    """The batch with its shared texts written out, in slices that fit in memory."""
    import pyarrow as pa
    import pyarrow.compute as compute

    size = sum(
        compute.sum(compute.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
        for cells in batch.columns
        if pa.types.is_dictionary(cells.type)
    )
    # Any sound file has some short texts that repeat far more often than the ratio allows.
    if size > 20 * limits.BATCH_BYTES:
        allowance.spend(size)
    step = max(1, len(batch) * limits.BATCH_BYTES // (size + 1))
    # Polars would first make categories of them, which is far slower.
    plain = pa.schema(
        one.with_type(one.type.value_type) if pa.types.is_dictionary(one.type) else one
        for one in batch.schema
    )
    for start in range(0, len(batch), step):
        yield pl.DataFrame(batch.slice(start, min(step, len(batch))).cast(plain))


def _as_text(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_nested():
        return text_cells(cells.to_list())
    if cells.dtype.is_float():
        cells = cells.fill_nan(None)
    if isinstance(cells.dtype, pl.Duration):
        cells = cells.dt.total_seconds(fractional=True)
    return tidy(plain_lines(cells.cast(pl.String, strict=False)))
