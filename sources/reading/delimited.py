"""CSV with any usual separator, parsed by Arrow a block at a time, with true line numbers."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import polars as pl

from failtrail.model.batch import REFUSED
from failtrail.model.errors import UnreadableFile
from failtrail.model.settings.files import FileSettings
from failtrail.sources.reading import limits
from failtrail.sources.reading.tables import TOP_ROWS, Names, Rows, Table, find_header, grid_rows, preamble
from failtrail.sources.reading.text import undecodable

SEPARATORS = (",", ";", "\t", "|")
UNEVEN = "the row does not have the header's"


@dataclass
class Delimited:
    head: str
    blocks: Callable[[], Iterator[bytes]]
    files: FileSettings

    @cached_property
    def _tops(self) -> dict[str, tuple[list[list[str]], list[int]]]:
        """By each separator, the top rows and the line on which each ends."""
        csv.field_size_limit(max(csv.field_size_limit(), len(self.head)))
        tops = {}
        for separator in SEPARATORS:
            reader = csv.reader(io.StringIO(self.head), delimiter=separator, skipinitialspace=True)
            found = [(row, reader.line_num) for row in islice(reader, TOP_ROWS)]
            rows = [[cell.strip()[:200] for cell in row[: limits.MAX_COLUMNS + 1]] for row, _ in found]
            tops[separator] = (rows, [end for _, end in found])
        return tops

    def table(self, required: Sequence[Names], *, has_header: bool = True) -> Table | None:
        choices = []
        for separator, (top, _) in self._tops.items():
            place = find_header(top if required else _usual_rows(top), required)
            if place is not None:
                fit = sum(len(row) == len(top[place]) for row in top) if len(top[place]) > 1 else 0
                choices.append((fit, len(top[place]), separator, place))
        if not choices:
            return None
        *_, separator, place = max(choices, key=lambda choice: choice[:2])
        top, ends = self._tops[separator]
        header = top[place]
        limits.check_width(len(header))
        below = [row for row in top[place + 1 :] if any(row)]
        if len(below) > 1 and all(row[len(header) :] == [""] for row in below):
            header = [*header, ""]
        is_spaced = f"{separator} " in self.head.split("\n", ends[place])[ends[place] - 1]
        if not has_header:
            header = [f"column_{number}" for number in range(1, len(header) + 1)]
        layout = _Layout(header, separator, ends[place] if has_header else 0, is_spaced, self.files)
        return Table(header, lambda: layout.stretches(self.blocks()), preamble(top[:place]), separator)


def _usual_rows(top: list[list[str]]) -> list[list[str]]:
    widths = [len(row) for row in top if any(row)]
    usual = max(widths, key=widths.count, default=0)
    return [row if len(row) == usual else [] for row in top]


@dataclass
class _Layout:
    header: list[str]
    separator: str
    header_line: int
    is_spaced: bool
    files: FileSettings
    damaged: int = 0
    blank: int = 0

    def stretches(self, blocks: Iterator[bytes]) -> Iterator[Rows]:
        self.damaged = self.blank = 0
        blocks = _beneath(self.header_line, blocks)
        blocks = (part for block in blocks for part in _with_few_cells(block, len(self.header)))
        line, unfinished = self.header_line + 1, b""
        block: bytes | None = next(blocks)
        while block is not None:
            rows, line, unfinished = self._parse(unfinished + block, line)
            if len(unfinished) > self.files.max_cell_mb * limits.MB:
                raise limits.past_limit(
                    f"A quote on line {line} is not closed in time", "max_cell_mb", self.files
                )
            block = next(blocks, None)
            if block is None and unfinished:
                reason = "a quoted cell is never closed: the file is cut short, or has a stray quote"
                cut = self._refusal(line, unfinished.decode(errors="replace").rstrip("\n"), reason)
                rows.refused = pl.concat([rows.refused, REFUSED.frame([cut])])
            yield rows

    def _parse(self, block: bytes, first_line: int) -> tuple[Rows, int, bytes]:
        """The block's finished records, the line after them, and the start of a record that runs on."""
        if self.is_spaced:
            opening = rb'(?m)(?:^|(?<=%b)) *("[^"]*(?:""[^"]*)*"?)' % re.escape(self.separator.encode())
            block = re.sub(opening, rb"\1", block)
        grid, ragged = self._split(block, first_line)
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True)).cast(pl.Int64)
        records = grid.select(span=breaks + 1, text=pl.lit(None, pl.String))
        if ragged:
            odd = pl.DataFrame({"place": list(ragged), "text": list(ragged.values())})
            places = pl.int_range(grid.height + odd.height, eager=True)
            records = pl.concat(
                [
                    records.with_columns(place=places.filter(~places.is_in(list(ragged)))),
                    odd.with_columns(span=pl.col("text").str.count_matches("\n").cast(pl.Int64) + 1),
                ],
                how="diagonal",
            ).sort("place")
        records = records.with_columns(line=pl.col("span").cum_sum() - pl.col("span") + first_line)

        # The closing blank line is a record of its own, unless an open quote has swallowed it.
        next_line, span = records.select("line", "span").row(-1)
        unfinished = block.split(b"\n", next_line - first_line)[-1] if span > 1 else b""
        records = records.head(-1)

        lines = records.filter(pl.col("text").is_null())["line"]
        has_content = pl.col("text").str.strip_chars(f' \t"`{self.separator}') != ""
        refused = REFUSED.frame(
            self._refusal(line, text, f"{UNEVEN} {len(self.header)} cells")
            for line, text in records.filter(has_content).select("line", "text").iter_rows()
        )
        rows = grid_rows(self.header, lines, grid.head(len(lines)), refused)
        self.blank += len(lines) - len(rows.lines)
        if self.blank > limits.MAX_BLANK_ROWS or self.blank * len(self.header) > 20 * limits.MAX_BLANK_ROWS:
            raise UnreadableFile(f"It has {self.blank:,} blank rows or more. Delete them, and load it again.")
        return rows, next_line, unfinished

    def _split(self, block: bytes, first_line: int) -> tuple[pl.DataFrame, dict[int, str]]:
        """The records of the right width, and by its place the text of each other one."""
        import pyarrow as pa
        import pyarrow.csv as arrow

        ragged: dict[int, str] = {}

        def set_aside(row: arrow.InvalidRow) -> str:
            ragged[row.number - 1] = row.text
            return "skip" if len(ragged) <= limits.MAX_DAMAGED_ROWS else "error"

        try:
            pl.Series([block]).cast(pl.String)
        except pl.exceptions.ComputeError:
            raise undecodable("utf-8", first_line + _lines_before_fault(block)) from None
        names = [str(place) for place in range(len(self.header))]
        try:
            table = arrow.read_csv(
                pa.py_buffer(block + b"\n"),
                arrow.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 2),
                arrow.ParseOptions(
                    delimiter=self.separator,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                arrow.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
        finally:
            self.damaged += len(ragged)
            limits.check_damage(self.damaged)
        return pl.DataFrame(table), ragged

    @staticmethod
    def _refusal(line: int, text: str, reason: str) -> dict[str, object]:
        if more := text.count("\n"):
            reason += f" (lines {line} to {line + more})"
        return {"line": line, "reason": reason, "content": text}


def _beneath(header_line: int, blocks: Iterator[bytes]) -> Iterator[bytes]:
    for block in blocks:
        if header_line:
            *above, block = block.split(b"\n", header_line)
            header_line -= len(above)
        yield block


def _with_few_cells(block: bytes, width: int) -> Iterator[bytes]:
    """A blank line is one byte, but takes the memory of a whole row."""
    middle = block.rfind(b"\n", 0, len(block) // 2) + 1 or block.find(b"\n") + 1
    if block.count(b"\n") * width <= limits.BLOCK_CELLS:
        yield block
    else:
        yield from _with_few_cells(block[:middle], width)
        yield from _with_few_cells(block[middle:], width)


def _lines_before_fault(block: bytes) -> int:
    try:
        block.decode()
    except UnicodeDecodeError as error:
        return block.count(b"\n", 0, error.start)
    return 0
