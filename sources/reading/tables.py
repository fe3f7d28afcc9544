"""A table of text cells, whatever kind of file it came from."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any

import polars as pl

from failtrail.model.batch import REFUSED
from failtrail.sources.reading.limits import BATCH_BYTES, BATCH_ROWS, BLOCK_BYTES, check_width
from failtrail.sources.reading.records import Record, as_text, structured
from failtrail.sources.reading.text import COMBINING

# A column's name, or its alternative names.
Names = str | tuple[str, ...]
# How far down a header may stand.
TOP_ROWS = 60


@lru_cache(maxsize=4096)
def header_key(name: str) -> str:
    """What is left of a header when case, spacing and punctuation are set aside."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def alternatives(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names


def has_columns(header: Iterable[str], required: Iterable[Names]) -> bool:
    keys = {header_key(name) for name in header}
    return all(any(header_key(name) in keys for name in alternatives(names)) for names in required)


def tidy(cells: pl.Series) -> pl.Series:
    return _tidied(cells.to_frame()).to_series()


def _tidied(grid: pl.DataFrame) -> pl.DataFrame:
    return (
        grid.lazy()
        .select(pl.all().str.strip_chars())
        .select(pl.when(pl.all() != "").then(pl.all()))
        .collect()
    )


def _as_json(cells: pl.Series) -> pl.Series:
    is_printed = cells.str.contains(r"^[\[({]+'").any()
    return text_cells(list(map(structured, cells))) if is_printed else cells


@dataclass
class Rows:
    """A stretch of a table. Cells are trimmed text, and null where blank."""

    header: list[str]
    lines: pl.Series
    cells: list[pl.Series]
    refused: pl.DataFrame = field(default_factory=REFUSED.frame)

    @property
    def weight(self) -> int:
        return sum(int(cells.str.len_bytes().sum()) for cells in self.cells)

    def columns(self, names: Names) -> list[pl.Series]:
        """Every column with one of these names; a header may repeat."""
        return [
            cells
            for name in dict.fromkeys(map(header_key, alternatives(names)))
            for heading, cells in zip(self.header, self.cells, strict=True)
            if header_key(heading) == name
        ]

    def column(self, names: Names) -> pl.Series:
        """The first value under these names, else null. `a.b` also reaches into JSON in column `a`."""
        found = self.columns(names)
        for name in () if found else alternatives(names):
            outer, *inner = name.split(".")
            if inner and (holders := self.columns(outer)):
                steps = "".join(
                    f"[{step}]" if step.lstrip("-").isdecimal() else f"['{step}']" for step in inner
                )
                found.append(tidy(_as_json(holders[0]).str.json_path_match(f"${steps}")))
        if not found:
            return pl.Series(dtype=pl.String).extend_constant(None, len(self.lines))
        return found[0] if len(found) == 1 else pl.select(pl.coalesce(map(pl.lit, found))).to_series()

    def select(self, **wanted: Names) -> pl.DataFrame:
        """`line`, and each wanted column under the keyword's name."""
        return pl.DataFrame({"line": self.lines} | {to: self.column(names) for to, names in wanted.items()})

    def filter(self, keep: pl.Series) -> "Rows":
        return Rows(self.header, self.lines.filter(keep), [c.filter(keep) for c in self.cells], self.refused)


@dataclass
class Table:
    """`stretches()` streams the rows, in at least one stretch, and may be called again."""

    header: list[str]
    stretches: Callable[[], Iterator[Rows]]
    # The title or comment rows above the header.
    preamble: list[str] = field(default_factory=list)
    # Only delimited text has one.
    separator: str = ""

    def has(self, *required: Names) -> bool:
        return has_columns(self.header, required)

    def whole(self) -> Rows:
        return joined(list(self.stretches()))


def joined(parts: list[Rows]) -> Rows:
    if len(parts) == 1:
        return parts[0]
    # Sheets and JSON records need not agree on their columns.
    frames = [pl.DataFrame(dict(zip(_numbered(part.header), part.cells, strict=True))) for part in parts]
    cells = pl.concat(frames, how="diagonal")
    return Rows(
        [name.rpartition("#")[0] for name in cells.columns],
        pl.concat(part.lines for part in parts),
        cells.get_columns(),
        pl.concat(part.refused for part in parts),
    )


def gathered(small: Iterable[Rows]) -> Iterator[Rows]:
    """Small stretches parse fastest, and large ones store fastest."""
    parts: list[Rows] = []
    count = weight = 0
    for rows in small:
        parts.append(rows)
        count, weight = count + len(rows.lines), weight + rows.weight
        if count >= BATCH_ROWS or weight >= BATCH_BYTES:
            yield joined(parts)
            parts, count, weight = [], 0, 0
    if parts:
        yield joined(parts)


def _numbered(header: list[str]) -> list[str]:
    return [f"{name}#{header[:place].count(name)}" for place, name in enumerate(header)]


def grid_rows(header: list[str], lines: pl.Series, grid: pl.DataFrame, refused: pl.DataFrame) -> Rows:
    """The rows of a sheet or delimited file, without the blank ones and repeats of the header."""
    rows = Rows(header, lines, _tidied(grid).get_columns(), refused)
    named = [(name, cells) for name, cells in zip(header, rows.cells, strict=True) if name]
    # Files that were joined end to end have a byte-order mark, and so kept quotes, in their first cell.
    is_header = pl.all_horizontal(pl.lit(cells).eq_missing(name) for name, cells in named[len(named) > 2 :])
    is_blank = pl.all_horizontal(pl.lit(cells).is_null() for cells in rows.cells)
    drop = pl.select(is_header | is_blank).to_series()
    return rows.filter(~drop) if drop.any() else rows


def find_header(top: Sequence[Sequence[str]], required: Sequence[Names]) -> int | None:
    """The first row that holds the required names; with none required, the first that is mostly filled."""
    if required:
        return next((place for place, row in enumerate(top) if has_columns(row, required)), None)
    filled = [sum(map(bool, row)) for row in top]
    return next((place for place, count in enumerate(filled) if count > max(filled) * 0.6), None)


def preamble(top: Sequence[Sequence[str]]) -> list[str]:
    return [", ".join(filter(None, row)) for row in top if any(row)]


def record_rows(records: Iterator[Record], header: list[str]) -> Iterator[Rows]:
    """JSON objects as rows. Lists and objects inside them become JSON text."""
    size = 100
    some = list(islice(records, size))
    while True:
        yield (rows := _object_rows(some, header))
        # Small steps keep few Python objects alive, however large a record is.
        size = min(5_000, 1 + size * BLOCK_BYTES // (rows.weight + 1))
        if not (some := list(islice(records, size))):
            return


def _object_rows(records: list[Record], header: list[str]) -> Rows:
    sound = [found for found in records if not found.refusal]
    objects = [found.value for found in sound]
    names = header + sorted(set[str]().union(*objects).difference(header))
    check_width(len(names))
    return Rows(
        names,
        pl.Series("line", [found.line for found in sound], pl.Int64),
        [text_cells([value.get(name) for value in objects]) for name in names],
        REFUSED.frame(found.refusal for found in records if found.refusal),
    )


def text_cells(values: list[Any]) -> pl.Series:
    if not set(map(type, values)) <= {str, type(None)}:
        values = [as_text(value) for value in values]
    return tidy(plain_lines(pl.Series(values, dtype=pl.String)))


def plain_lines(cells: pl.Series) -> pl.Series:
    """The same line ends and accents, and no NULs, as text files have once they are read."""
    if (cells.str.len_bytes() != cells.str.len_chars()).any() and cells.str.contains(COMBINING).any():
        cells = cells.str.normalize("NFC")
    if not cells.str.contains("[\r\0]").any():
        return cells
    return cells.str.replace_all("\r\n?", "\n").str.replace_all("\0", "", literal=True)
