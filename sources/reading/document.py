"""A file, or a member of an archive, seen in whichever way a format asks. Each view is made once."""

import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal
from xml.etree.ElementTree import Element, ParseError

import polars as pl
from pydantic_core import from_json

from failtrail.model.errors import UnreadableFile
from failtrail.model.settings import Settings
from failtrail.sources.reading import archives, labelled, limits, nested, records, sheets, text
from failtrail.sources.reading.delimited import Delimited
from failtrail.sources.reading.records import Record, dig
from failtrail.sources.reading.tables import Names, Rows, Table, gathered, record_rows
from failtrail.sources.reading.times import Clock

Syntax = Literal["zip", "xlsx", "parquet", "json", "jsonl", "xml", "text"]

_JSON_START = re.compile(rb'\s*(\[\s*([\[{\]"]|[-0-9.]+\s*,|$)|\{\s*(["}]|$)|"\{(\\n| )*\\")')
_PRINTED_LINE = re.compile(rb"\s*\{'[^'\n]+': .*\}\s*?(\n|$)")
_SAMPLE_RECORDS = 200


class Document:
    """A view that does not fit the content is None or empty, so a recogniser needs no guard."""

    def __init__(
        self,
        name: str,
        opener: text.Opener,
        size: int,
        settings: Settings,
        within: "Document | None" = None,
        id_zones: Mapping[str, str] | None = None,
    ) -> None:
        self.name = name
        self.settings = settings
        # By mapping, the zone that ids are made in; "" is for files that need no mapping.
        self.id_zones: Mapping[str, str] = within.id_zones if within else id_zones or {}
        # Reads zoneless times in the workspace's zone. For a format that says UTC, use `Clock()`.
        self.clock = Clock(settings.timezone, settings.files.date_order, id_zone=self.id_zones.get(""))
        self._files = settings.files
        self._allowance: limits.Allowance = (
            within._allowance if within else limits.Allowance(size, self._files)
        )
        self._handles: ExitStack = within._handles if within else ExitStack()
        self._depth: int = within._depth + 1 if within else 0
        self._source = (opener, size)
        self._last_byte = b""

    @classmethod
    def open(cls, path: Path, settings: Settings, id_zones: Mapping[str, str] | None = None) -> "Document":
        return cls(path.name, lambda: path.open("rb"), path.stat().st_size, settings, id_zones=id_zones)

    @classmethod
    def of(cls, content: bytes, settings: Settings, name: str = "") -> "Document":
        return cls(name, partial(io.BytesIO, content), len(content), settings)

    def close(self) -> None:
        self._handles.close()

    @cached_property
    def syntax(self) -> Syntax:
        magic = _magic(self._content[0])
        if magic.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return "xlsx" if "xl/workbook.xml" in self._entries else "zip"
        if magic.startswith(b"PAR1"):
            return "parquet"
        if magic.startswith(b"\xd0\xcf\x11\xe0"):
            raise UnreadableFile(
                "It is an old .xls workbook, or has a password. Save it as plain .xlsx or CSV."
            )
        if not self._head.strip():
            raise UnreadableFile(
                "It is empty. If it is still being copied, load it later; else export it again."
            )
        if _PRINTED_LINE.match(self._head):
            return "jsonl"
        if _JSON_START.match(self._head):
            return "jsonl" if self._has_json_lines() else "json"
        if re.match(rb"\s*(//|/\*|```).*\n\s*[\[{]", self._head):
            raise UnreadableFile("Its JSON has a comment or a code fence above it. Remove that line.")
        return "xml" if re.match(rb"\s*<[?!\w]", self._head) else "text"

    @property
    def is_packed(self) -> bool:
        return _magic(self._source[0]).startswith((b"PK", b"\x1f\x8b"))

    @property
    def may_be_cut(self) -> bool:
        """Once it is read: whether its text stops in an unquoted cell, where a cut leaves no sign."""
        return self.syntax == "text" and self._last_byte not in b'\n",;\t'

    @property
    def stops_unquoted(self) -> bool:
        """As `may_be_cut`, or just after a separator."""
        return self.syntax == "text" and self._last_byte not in b'\n"'

    @cached_property
    def encoding(self) -> str:
        return self._files.encoding or text.detect_encoding(self._content[0])

    @cached_property
    def json(self) -> Any:
        """The whole of a JSON file. None for JSON Lines, and for a file too large to hold."""
        if self.syntax != "json" or (content := self._whole(b",", b"[", b"{")) is None:
            return None
        try:
            # Some tools encode their JSON twice.
            return records.embedded(records.parse_json(content))
        except ValueError as error:
            if "trailing" in str(error) and (
                several := records.in_succession(content.decode(errors="replace"))
            ):
                return several
            raise records.invalid_json(error) from None

    @cached_property
    def outline(self) -> Any:
        """For recognising: the JSON, or only its start if it is too large; a list for JSON Lines."""
        if self.syntax == "jsonl":
            return [found.value for found in islice(self.records(), _SAMPLE_RECORDS) if not found.refusal]
        if self.syntax != "json" or self.json is not None:
            return self.json
        try:
            return from_json(next(self._chunks(8 * limits.MB)), allow_partial=True)
        except ValueError as error:
            raise records.invalid_json(error) from None

    def first(self, *path: str) -> dict[str, Any]:
        """The first of `records(*path)`, or an empty dict."""
        found = dig(self.outline, *path)
        return next(
            (item for item in (found if isinstance(found, list) else [found]) if isinstance(item, dict)), {}
        )

    def records(self, *path: str) -> Iterator[Record]:
        """Each line of JSON Lines, or each item of the list at this path; a lone object is one record."""
        if self.syntax == "jsonl":
            if not path:
                yield from records.line_records(self._blocks(), self._files)
            return
        found = dig(self.outline, *path)
        if found is None:
            return
        if self.json is not None:
            for place, item in enumerate(found if isinstance(found, list) else [found], 1):
                yield records.record(place, item)
        elif isinstance(found, list):
            yield from records.LongList(self._chunks(4 * limits.MB), self._files).records(path)
        else:
            raise self.too_large()

    def table(self, *required: Names) -> Table | None:
        """The table that has these columns, from delimited text, xlsx, Parquet, JSON or JSON Lines."""
        found: Table | None = None
        if self.syntax == "text":
            found = self._delimited.table(required)
        elif self.syntax == "xlsx":
            found = sheets.sheets_table(self._sheets, required)
        else:
            found = next((table for table in self._named_tables if table.has(*required)), None)
        return found and self._limited(found)

    def bare_table(self) -> Table | None:
        """Delimited text whose first row is data."""
        found = self._delimited.table((), has_header=False) if self.syntax == "text" else None
        return found and self._limited(found)

    def table_at(self, *paths: str) -> Table | None:
        """The records at paths into JSON, as `nested.records_at` finds them."""
        if self.syntax not in ("json", "jsonl"):
            return None

        def found(paths: Sequence[str] = paths) -> Iterator[Record]:
            return nested.records_at(
                self.records() if self.syntax == "jsonl" else [Record(0, self.json)], paths
            )

        sample = (one for path in paths for one in islice(found([path]), _SAMPLE_RECORDS))
        keys = [key for one in (*islice(found(), 1), *sample) for key in one.value]
        return self._of_records(found, keys)

    def labelled_table(self, labels: Sequence[str]) -> Table | None:
        """Plain text, with a column for each of these labels."""
        if not labelled.label_pattern(labelled.any_of(labels)).search(self.opening):
            return None
        if (content := self._whole()) is None:
            raise self.too_large()
        return self._of_records(
            lambda: labelled.labelled_records(content.decode(errors="replace"), labels),
            [*labels, labelled.LOGGED_AT, labelled.SECTION],
        )

    @property
    def opening(self) -> str:
        """The start of plain or delimited text."""
        return self._delimited.head if self.syntax == "text" else ""

    def _of_records(self, found: Callable[[], Iterator[Record]], keys: list[str]) -> Table | None:
        header = list(dict.fromkeys(keys))
        limits.check_width(len(header))
        return self._limited(Table(header, lambda: record_rows(found(), header))) if header else None

    def _limited(self, table: Table) -> Table:
        return replace(table, stretches=partial(self._within_limits, table))

    @cached_property
    def xml(self) -> Element | None:
        from defusedxml import DefusedXmlException, ElementTree

        if self.syntax != "xml":
            return None
        if (content := self._whole(b"<", b"=")) is None:
            raise self.too_large()
        depth, parser = 0, ElementTree.DefusedXMLParser(encoding="utf-8")
        try:
            for event, element in ElementTree.iterparse(io.BytesIO(content), ("start", "end"), parser):
                depth += 1 if event == "start" else -1
                if depth > limits.MAX_NESTING:
                    raise limits.too_deep()
                root: Element = element
        except DefusedXmlException:
            raise UnreadableFile(
                "Its XML declares entities, which are not read. Export it without them."
            ) from None
        except ParseError as error:
            raise UnreadableFile(
                f"It is not valid XML from line {error.position[0]}. Export it again."
            ) from None
        return root

    @cached_property
    def members(self) -> dict[str, "Document"]:
        """The files of a zip archive, by their paths in it."""
        entries = self._entries if self.syntax == "zip" else {}
        return {name: Document(name, *entry, self.settings, self) for name, entry in entries.items()}

    def forget(self) -> None:
        """Free what was parsed, when going through many members."""
        for view in ("json", "outline", "xml", "_head", "_sheets", "_delimited", "_named_tables"):
            vars(self).pop(view, None)

    def too_large(self) -> UnreadableFile:
        return limits.past_limit("It holds too much to be read whole", "max_document_mb", self._files)

    @cached_property
    def _content(self) -> tuple[text.Opener, int]:
        opener, size = self._source
        while _magic(opener).startswith(b"\x1f\x8b"):
            self._check_depth()
            opener, size = archives.gunzipped(opener, self._allowance, is_outermost=not self._depth)
            self._depth += 1
        return opener, size

    @cached_property
    def _entries(self) -> dict[str, tuple[text.Opener, int]]:
        self._check_depth()
        return archives.zip_members(self._handles.enter_context(self._content[0]()), self._allowance)

    def _check_depth(self) -> None:
        if self._depth >= limits.MAX_ARCHIVE_DEPTH:
            raise UnreadableFile(
                f"It has archives more than {limits.MAX_ARCHIVE_DEPTH} deep. Unpack it first."
            )

    def _chunks(self, size: int) -> Iterator[bytes]:
        return text.utf8_chunks(self._content[0], self.encoding, size)

    def _blocks(self) -> Iterator[bytes]:
        def chunks() -> Iterator[bytes]:
            for chunk in self._chunks(limits.BLOCK_BYTES):
                self._last_byte = chunk[-1:] or self._last_byte
                yield chunk

        return text.whole_lines(chunks(), self._files)

    @cached_property
    def _head(self) -> bytes:
        return next(self._chunks(limits.MB // 4), b"")

    def _whole(self, *marks: bytes) -> bytes | None:
        """The text, unless it has too many bytes or too many of the marks that each cost an object."""
        if self._content[1] > self._files.max_document_mb * limits.MB:
            return None
        content = b"".join(self._chunks(self._content[1] + 1))
        most = self._files.max_document_mb * limits.VALUES_PER_DOCUMENT_MB
        return content if len(content) <= most or sum(map(content.count, marks)) <= most else None

    def _has_json_lines(self) -> bool:
        start = self._head.lstrip()
        if b"\n" not in start:
            start = next(self._chunks(self._files.max_cell_mb * limits.MB)).lstrip()
        lines = list(islice(re.finditer(rb"\S.*", start), 3))
        if len(lines) < 2 or not start.startswith((b"{", b"[")):
            return False
        with suppress(ValueError):
            return isinstance(records.parse_json(lines[0][0]), dict | list)
        # The first line may be the damaged one.
        return start.startswith(b"{") and all(
            re.match(rb'\{\s*"', line[0]) and not line[0].rstrip().endswith((b",", b"["))
            for line in lines[1:]
        )

    @cached_property
    def _delimited(self) -> Delimited:
        return Delimited(self._head.decode(errors="replace"), self._blocks, self._files)

    @cached_property
    def _sheets(self) -> list[pl.DataFrame]:
        return sheets.read_sheets(self._content[0], self._entries, self._files)

    @cached_property
    def _named_tables(self) -> list[Table]:
        """Tables whose columns have names of their own: Parquet, and each list of objects in JSON."""
        if self.syntax == "parquet":
            return [sheets.parquet_table(self._content[0], self._allowance)]
        wrapper = self.outline if isinstance(self.outline, dict) else {}
        tables = []
        for path in (*((key,) for key, value in wrapper.items() if isinstance(value, list)), ()):
            found = dig(self.outline, *path)
            sample = found[:_SAMPLE_RECORDS] if isinstance(found, list) else [found]
            if header := list({key: None for item in sample if isinstance(item, dict) for key in item}):
                limits.check_width(len(header))
                tables.append(Table(header, partial(self._record_rows, path, header)))
        return tables

    def _record_rows(self, path: tuple[str, ...], header: list[str]) -> Iterator[Rows]:
        return record_rows(self.records(*path), header)

    def _within_limits(self, table: Table) -> Iterator[Rows]:
        for rows in gathered(table.stretches()):
            for cells in rows.cells:
                is_long = cells.str.len_bytes() > self._files.max_cell_mb * limits.MB
                if is_long.any():
                    what = f"A cell on line {rows.lines.filter(is_long)[0]} is very long"
                    raise limits.past_limit(what, "max_cell_mb", self._files)
            yield rows


def _magic(opener: text.Opener) -> bytes:
    with opener() as stream:
        return stream.read(8)
