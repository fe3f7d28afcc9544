"""[mappings.NAME]: any table, put into native columns."""

import re
from collections.abc import Iterator
from fnmatch import fnmatch
from functools import partial
from pathlib import PurePosixPath

import polars as pl

from failtrail.model.batch import IGNORED, Batch
from failtrail.model.enums import Kind
from failtrail.model.errors import UnreadableFile
from failtrail.model.settings import Settings
from failtrail.model.settings.files import Mapping
from failtrail.sources.format import Format
from failtrail.sources.formats import native
from failtrail.sources.mappings.chats import ChatReader
from failtrail.sources.mappings.checks import graded
from failtrail.sources.mappings.columns import listed, mapped, one_row_an_item
from failtrail.sources.mappings.uneven import evened
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.tables import Names, Table, has_columns
from failtrail.sources.reading.times import Clock
from failtrail.sources.reading.unread import filled_votes
from failtrail.sources.reading.vocabulary import may_judge

_REQUIRED = {
    "signals": ("kind",),
    "results": ("input", "outcome"),
    "conversations": ("messages",),
    "cases": ("input",),
}
_UNDATED = "It gives no times, so its records take the file's. If it has them, set columns.occurred_at in mappings.{}."


def mapping_formats(settings: Settings) -> list[Format]:
    """The mapping that asks most of a file is tried first."""
    # Of two that `map` made, the later one was made for what the earlier could not read.
    made = [item for item in settings.mappings.items() if item[1].unread is not None]
    written = [item for item in settings.mappings.items() if item[1].unread is None]
    mappings = sorted(
        [*written, *reversed(made)],
        key=lambda item: (not item[1].files, -len(needed_columns(item[1])), -len(item[1].turns)),
    )
    return [
        Format(name, partial(_recognise, mapping), partial(_read, name), 80 if mapping.after_built_in else 0)
        for name, mapping in mappings
    ]


def needed_columns(mapping: Mapping) -> list[Names]:
    names = [name for source in mapping.columns.values() for name in listed(source)]
    names += [*mapping.filter, *mapping.exclude, *mapping.checks]
    names += [mapping.group_by] if mapping.group_by else []
    names += (
        []
        if mapping.columns.get("messages")
        else [name for source in mapping.turns.values() for name in listed(source)]
    )
    return [(name, name.partition(".")[0]) for name in dict.fromkeys(names)]


def _table(mapping: Mapping, document: Document) -> Table | None:
    needed = needed_columns(mapping)
    if mapping.records:
        table = document.table_at(*listed(mapping.records))
    elif mapping.labels:
        table = document.labelled_table(mapping.labels)
    elif mapping.has_header:
        # Cells beyond the header's have no name in the file.
        is_added = re.compile(r"column_\d+" if mapping.most_cells else "").fullmatch
        table = document.table(*(names for names in needed if not is_added(names[0])))
    else:
        table = document.bare_table()
    if table and table.separator and mapping.most_cells:
        table = evened(table, mapping.most_cells)
    return table if table and table.has(*needed) else None


def _recognise(mapping: Mapping, document: Document) -> bool:
    is_named = fnmatch(PurePosixPath(document.name).name.casefold(), (mapping.files or "*").casefold())
    table = _table(mapping, document) if is_named else None
    return table is not None and (mapping.unread is None or not unread_judgements(mapping, table))


def unread_judgements(mapping: Mapping, table: Table) -> list[str]:
    """Its columns that may hold votes or grades, and that the mapping says nothing of."""
    named = [*(name for names in needed_columns(mapping) for name in names), *(mapping.unread or ())]
    found = [name for name in table.header if may_judge(name)]
    if mapping.into == "conversations" and not (mapping.turns.get("vote") or mapping.columns.get("kind")):
        # A log gains the key for a vote on the day that somebody first votes.
        found += filled_votes(next(table.stretches()))
    return [name for name in dict.fromkeys(found) if not has_columns(named, [name])]


def _read(name: str, document: Document, settings: Settings) -> Iterator[Batch]:
    mapping = settings.mappings[name]
    table = _table(mapping, document)
    assert table

    def gives(column: str) -> bool:
        return column in mapping.constants or bool(mapping.columns.get(column, table.has(column)))

    otherwise = {"outcome": mapping.checks, "messages": mapping.turns, "input": gives("case_id")}
    for column in _REQUIRED[mapping.into]:
        if not (gives(column) or otherwise.get(column)):
            raise UnreadableFile(
                f"mappings.{name} does not give {column}. Add it to its columns or constants."
            )
    order = mapping.date_order or settings.files.date_order
    clock = Clock(
        mapping.timezone or settings.timezone, order, mapping.date_format, f"mappings.{name}.date_order"
    )
    clock.id_zone = document.id_zones.get(name)
    is_chat = mapping.into == "conversations" and bool(
        mapping.turns or not gives("id") or "kind" in mapping.columns
    )
    chats = ChatReader(mapping, name, clock) if is_chat else None
    for rows in [table.whole()] if chats and chats.joins_rows else native.stretches(table, mapping.into):
        rows = one_row_an_item(rows, mapping.each) if mapping.each else rows
        frame = mapped(rows, mapping, name)
        is_kept = frame["reason"].is_null()
        kept = frame.filter(is_kept).drop("reason")
        if chats:
            batch = chats.batch(kept, rows.filter(is_kept))
        elif mapping.into == "results":
            batch = native.BUILDERS["results"](
                kept.with_columns(place=is_kept.arg_true().cast(pl.Int64)), clock
            )
            batch = graded(batch, rows, mapping, settings, has_outcome=gives("outcome"))
        else:
            batch = native.BUILDERS[mapping.into](kept, clock)
        left_out = IGNORED.conform(frame.filter(~is_kept))
        if frame.height and left_out.height == frame.height:
            # Results that were all filtered out are no empty run.
            batch.runs = None
        batch.ignored = left_out if batch.ignored is None else pl.concat([left_out, batch.ignored])
        batch.refused = rows.refused if batch.refused is None else pl.concat([rows.refused, batch.refused])
        batch.columns = table.header
        if (chats or mapping.into == "signals") and not (gives("occurred_at") or "time" in mapping.turns):
            batch.is_undated = True
            batch.notes.append(_UNDATED.format(name))
        if mapping.into == "signals":
            _mark_unlinked(batch, name)
        yield batch


def _mark_unlinked(batch: Batch, name: str) -> None:
    """The warehouse links a ticket that has no agent as soon as it holds the conversation that it names."""
    assert batch.signals is not None
    is_unlinked = pl.when(pl.col("kind") == Kind.TICKET.value).then(pl.col("agent").is_null())
    batch.signals = batch.signals.with_columns(is_unlinked=is_unlinked)
    if batch.signals.select((pl.col("is_unlinked") & pl.col("conversation_id").is_null()).any()).item():
        batch.notes.append(f"Some tickets are unlinked; set agent or conversation_id in mappings.{name}.")
