"""A vendor's records, declared once for both its API's JSON and its exports' columns."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

import polars as pl

from failtrail.model.batch import CONVERSATIONS, IGNORED, REFUSED, SIGNALS, Batch
from failtrail.model.schema import Shape
from failtrail.sources.reading.columns import typed
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.messages import conversation_frame
from failtrail.sources.reading.records import MISSHAPEN, Record, Row, as_text, dig, record
from failtrail.sources.reading.tables import (
    Names,
    Table,
    alternatives,
    has_columns,
    header_key,
    plain_lines,
    tidy,
)
from failtrail.sources.reading.times import Clock

BATCH_RECORDS = 20_000
NO_FEEDBACK = "It holds no feedback that counts."
UNDATED = "Records with no date take the file's time. Add the date to the export, or trends will be wrong."
_TIMES = ("occurred_at", "updated_at")
_BLANK: tuple[Any, ...] = (None, "", [], {})


class Skip(Exception):
    """Leaves a record out on purpose. The message is the reason, and quotes no customer."""


class Repeated(list[str]):
    """The cells under a header that a table repeats."""


def text(value: Any) -> str | None:
    value = value[0] if isinstance(value, Repeated) else value
    return (as_text(value) or "").strip() or None


@dataclass(frozen=True)
class Layout:
    """Names match whatever their case and spacing: `created_at` is also `createdAt` and `Created at`."""

    # Our name for a field, and where the vendor may have it: a header, a key or a path such as `via.channel`.
    fields: Mapping[str, Names]
    # Sets of the vendor's names, any one of which marks a record as of this format.
    marks: tuple[tuple[Names, ...], ...]
    # The keys under which a reply lists its records; they may also stand bare.
    lists: tuple[str, ...] = ()
    # With one of these beside it, an empty list is known for this vendor's.
    envelope: tuple[str, ...] = ()
    # The fields whose loss from JSON is reported. Other keys come and go.
    watched: tuple[str, ...] = ()

    @cached_property
    def paths(self) -> dict[str, list[tuple[str, list[str]]]]:
        split = {
            ours: [name.split(".") for name in alternatives(names)] for ours, names in self.fields.items()
        }
        return {ours: [(header_key(path[0]), path[1:]) for path in paths] for ours, paths in split.items()}

    def recognise(self, document: Document) -> bool:
        if not is_json(document):
            return self._table(document) is not None
        if any(self._is_marked(_first(document, key)) for key in (*self.lists, None)):
            return True
        reply = document.outline
        is_empty = any(dig(reply, key) == [] for key in self.lists)
        return is_empty and any(key in reply for key in self.envelope)

    def records(self, document: Document) -> Iterator[Record]:
        if not is_json(document):
            table = self._table(document)
            assert table
            return _table_records(table)
        first = document.first()
        key = next((key for key in self.lists if isinstance(first.get(key), list | dict)), None)
        if key is None or self._is_marked(first):
            return document.records()
        return document.records(key) if isinstance(document.outline, dict) else _pages_records(document, key)

    def header(self, document: Document) -> list[str]:
        table = None if is_json(document) else self._table(document)
        return table.header if table else []

    def _table(self, document: Document) -> Table | None:
        return next(filter(None, (document.table(*mark) for mark in self.marks)), None)

    def _is_marked(self, value: Row) -> bool:
        return any(has_columns(value, mark) for mark in self.marks)


class Entry:
    """One record, read by our names. The first place that holds something wins."""

    __slots__ = ("_cells", "_paths", "raw")

    def __init__(self, raw: Row, layout: Layout) -> None:
        self.raw = raw
        self._paths = layout.paths
        self._cells = dict(zip(map(header_key, raw), raw.values(), strict=True))

    def get(self, name: str) -> Any:
        for key, steps in self._paths.get(name, ()):
            value = self._cells.get(key)
            if value is not None and (value := dig(value, *steps) if steps else value) not in _BLANK:
                return value
        return None

    def text(self, name: str) -> str | None:
        return text(self.get(name))

    def texts(self, *names: str) -> Row:
        return {name: self.text(name) for name in names}

    def every(self, name: str) -> list[Any]:
        """What each of the field's places holds, lists taken apart."""
        found = [dig(self._cells.get(key), *steps) for key, steps in self._paths.get(name, ())]
        items = (item for value in found for item in (value if isinstance(value, list) else [value]))
        return [item for item in items if item not in _BLANK]

    def has(self, name: str) -> bool:
        return any(key in self._cells for key, _ in self._paths.get(name, ()))


@dataclass
class Feed:
    """Turns records into batches. `convert` gives a record's rows: signals, and conversations (which
    have `messages`). Times stay as the source wrote them, and are read a column at a time."""

    source: str
    layout: Layout
    convert: Callable[[Entry], Iterable[Row]]
    clock: Clock
    # Rewrites a record before its fields are looked up.
    prepare: Callable[[Row], Row] | None = None
    # Called at the end, for what there is to tell the user.
    notes: Callable[[], Iterable[str]] = list
    _columns: dict[str, None] = field(default_factory=dict)
    _is_undated: bool = False

    def read(self, document: Document, records: Iterator[Record] | None = None) -> Iterator[Batch]:
        header = self.layout.header(document)
        records = self.layout.records(document) if records is None else records
        has_signals = False
        while (batch := self._batch(islice(records, BATCH_RECORDS))) is not None:
            has_signals |= batch.signals is not None
            batch.columns = header or list(self._columns)
            yield batch
        notes = [
            *([] if has_signals else [NO_FEEDBACK]),
            *([UNDATED] if self._is_undated else []),
            *self.notes(),
        ]
        yield Batch(self.source, columns=header or list(self._columns), notes=notes)

    def _batch(self, records: Iterator[Record]) -> Batch | None:
        signals: list[Row] = []
        conversations: list[Row] = []
        refused, ignored = [], []
        for line, value, refusal in records:
            if refusal:
                refused.append(refusal)
                continue
            try:
                entry = Entry(self.prepare(value) if self.prepare else value, self.layout)
                if len(self._columns) < len(self.layout.watched):
                    self._columns |= dict.fromkeys(filter(entry.has, self.layout.watched))
                for row in list(self.convert(entry)):
                    if not row["occurred_at"] and entry.has("occurred_at"):
                        row["problem"] = "occurred_at is blank"
                    self._is_undated |= not row["occurred_at"] and not row.get("problem")
                    (conversations if "messages" in row else signals).append(row | {"line": line})
            except Skip as skip:
                ignored.append({"line": line, "reason": str(skip)})
            except MISSHAPEN:
                refused.append({"line": line, "reason": f"a field is not laid out as {self.source} gives it"})
        if not (signals or conversations or refused or ignored):
            return None
        return Batch(
            self.source,
            signals=self._frame(SIGNALS, signals),
            conversations=self._frame(CONVERSATIONS, conversations),
            refused=REFUSED.frame(refused),
            ignored=IGNORED.frame(ignored),
        )

    def _frame(self, shape: Shape, rows: list[Row]) -> pl.DataFrame | None:
        if not rows:
            return None
        times = [pl.Series(name, [row.pop(name, None) for row in rows], pl.String) for name in _TIMES]
        frame = (conversation_frame(rows) if shape is CONVERSATIONS else shape.frame(rows)).with_columns(
            times
        )
        prose = [column.name for column in shape.columns if column.personal and column.name != "details"]
        return typed(
            frame.with_columns(tidy(plain_lines(frame[name])).alias(name) for name in prose), self.clock
        )


def is_json(document: Document) -> bool:
    return document.syntax in ("json", "jsonl")


def _first(document: Document, key: str | None) -> Row:
    """The first record, bare or listed under a key in the first reply."""
    first = document.first()
    found = first if key is None else first.get(key)
    return next((it for it in (found if isinstance(found, list) else [found]) if isinstance(it, dict)), {})


def _pages_records(document: Document, key: str) -> Iterator[Record]:
    """The records of several replies that were saved one after another."""
    place = 0
    for page in document.records():
        listed = page.value.get(key)
        for item in listed if isinstance(listed, list) else [listed]:
            place += 1
            yield record(place, item)


def _table_records(table: Table) -> Iterator[Record]:
    for rows in table.stretches():
        keys = list(map(header_key, rows.header))
        repeated = {key for key in keys if keys.count(key) > 1}
        yield from (Record(row["line"], {}, row) for row in rows.refused.iter_rows(named=True))
        spelling = dict(zip(keys, rows.header, strict=True))
        for line, *cells in zip(rows.lines, *rows.cells, strict=True):
            value: Row = dict.fromkeys(spelling.values())
            for key, cell in zip(keys, cells, strict=True):
                if cell is None:
                    continue
                if key not in repeated:
                    value[spelling[key]] = cell
                else:
                    value[spelling[key]] = Repeated([*(value[spelling[key]] or ()), cell])
            yield Record(line, value)
