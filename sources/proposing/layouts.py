"""Finds the table in a file that is not JSON: under a row of names, without one, or behind labels."""

from collections import Counter
from pathlib import PurePosixPath

from failtrail.sources.mappings.uneven import evened, uneven_rows
from failtrail.sources.proposing.draft import Draft
from failtrail.sources.proposing.profiles import Profile
from failtrail.sources.proposing.speakers import role_of
from failtrail.sources.reading.delimited import SEPARATORS
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.labelled import ANY_LABEL, label_pattern
from failtrail.sources.reading.tables import Table
from failtrail.sources.reading.vocabulary import UNKNOWN, meanings_of
from failtrail.sources.unknown import column_names, is_data, unknown_file

_FIELDS = {
    *(
        "expected",
        "actual",
        "vote",
        "rating",
        "verdict",
        "success",
        "score",
        "metric",
        "comment",
        "explanation",
    ),
    *("time", "session", "context", "category", "measure"),
}


def plain_table(draft: Draft, document: Document) -> Table:
    if (labels := _labels(document)) and (table := document.labelled_table(labels)):
        draft.mapping |= {"labels": labels, "files": f"*{PurePosixPath(draft.file_name).suffix}"}
        return table
    table = _under_first_row(document) or document.table()
    if table is None or not any(table.header):
        raise unknown_file(document, None)
    bare = document.bare_table()
    is_data_first = _first_row_is_data(table, bare) if bare and len(bare.header) > 1 else None
    if bare and is_data_first:
        # Its width is all that such a file can be known by, besides its name.
        draft.mapping |= {"has_header": False, "files": draft.file_pattern}
        table = bare
    elif is_data_first is None and not _are_names(table.header):
        column_names(document, table)
    return _with_uneven_rows(draft, table) if table.separator else table


def _are_names(row: list[str]) -> bool:
    known = [name for name in row if name and len(name) < 40 and UNKNOWN not in meanings_of(name)]
    return 2 * len(known) > len(row) and not is_data(row)


def _under_first_row(document: Document) -> Table | None:
    """A row of names is the header, even if most rows beneath it have outgrown it."""
    first = document.opening.partition("\n")[0]
    names = [name.strip('" ') for name in first.split(max(SEPARATORS, key=first.count))]
    return document.table(*filter(None, names)) if len(names) > 1 and _are_names(names) else None


def _first_row_is_data(table: Table, bare: Table) -> bool | None:
    """None if the rows beneath it do not tell."""
    rows = next(table.stretches())
    below = [
        (name, Profile("time", cells.head(200).to_list()))
        for name, cells in zip(rows.header, rows.cells, strict=True)
        if name
    ]
    typed = [Profile("time", [name]) for name, column in below if column.is_time or column.numbers]
    if any(not (first.is_time or first.numbers) for first in typed):
        return False
    if _are_names(table.header):
        return None
    return is_data(table.header) or any(name in column.counts for name, column in below) or None


def _with_uneven_rows(draft: Draft, table: Table) -> Table:
    """Long rows are read if their first cells look like the others', so that a column was added only at the end."""
    rows, width = next(table.stretches()), len(table.header)
    long = [cells for _, cells in uneven_rows(table, rows) if len(cells) >= width][:2000]
    wider = [cells for cells in long if len(cells) > width]
    if not long or any(
        _looks(cells.head(200).to_list()) != _looks([row[place] for row in wider])
        for place, cells in enumerate(rows.cells if wider else ())
        if cells.count() and any(row[place] for row in wider)
    ):
        return table
    if wider and not len(rows.lines):
        return table
    draft.mapping["most_cells"] = max(map(len, long))
    return evened(table, draft.mapping["most_cells"])


def _looks(cells: list[str | None]) -> tuple[bool, ...]:
    column = Profile("time", list(cells))
    return column.is_time, bool(column.numbers), column.is_prose


def _labels(document: Document) -> list[str]:
    """Those of a transcript, or of blocks such as `Question:`, `Answer:` and `Rating:`. The user's come first."""
    pattern, first = label_pattern(ANY_LABEL), document.opening.lstrip().partition("\n")[0]
    if document.name.lower().endswith((".csv", ".tsv")) and not pattern.match(first):
        return []
    counts = Counter((found[1] or found[2]).strip() for found in pattern.finditer(document.opening))
    sides = {label: role_of(label) for label in counts if len(label.split()) <= 2}
    asking = [label for label, side in sides.items() if side == "user" and "id" not in meanings_of(label)]
    if not asking and (agent := [label for label, side in sides.items() if side == "assistant"]):
        # The user may go by their own name.
        often = max(counts[label] for label in agent) / 2
        asking = [
            label for label in sides if meanings_of(label) == {UNKNOWN} and counts[label] > max(often, 1)
        ][:1]
    if not asking or (_are_names([name.strip('" ') for name in first.split(",")]) and "," in first):
        return []
    # A reply may hold a label of its own, such as "Note:", but not as often as people ask.
    often = max(counts[label] for label in asking) / 2
    usual = [label for label in counts if counts[label] >= often]
    asking = [label for label in asking if label in usual or label.lower() in ("user", "you")]
    answering = [label for label in sides if sides[label] == "assistant" and label in usual]
    # An agent may go by a name of its own.
    answering = answering or [label for label in usual if meanings_of(label) == {UNKNOWN}][:1]
    fields = [
        label
        for label in counts
        if label not in (*asking, *answering)
        and (meanings_of(label) & _FIELDS if label in usual else meanings_of(label) == {"vote"})
    ]
    order = list(counts)
    before = [label for label in fields if order.index(label) < order.index(asking[0])]
    after = [label for label in order if label in (*answering, *fields) and label not in before]
    return [*before, *asking, *after] if answering or counts[asking[0]] > 2 else []
