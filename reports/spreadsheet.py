"""Spreadsheets in which text stays text, whatever it starts with."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from failtrail.reports.plain import printable, width_of

# What a spreadsheet program would run when it opens a CSV. SQL uses the same expression.
FORMULA_START = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_FORMULA_START = re.compile(FORMULA_START)
_CELL_LIMIT = 32_767
_LONGEST_LIST = 255
_WIDEST_COLUMN = 60
_TALLEST_ROW = 8
_ROWS_MEASURED = 200


@dataclass(frozen=True)
class Sheet:
    """A header and its rows. The other fields name columns by their header."""

    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    # Tinted, and typed as text so that what a reviewer enters is kept as typed.
    editable: Collection[str] = ()
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    hidden: Collection[str] = ()


def inert(text: str) -> str:
    """Text for a CSV cell: an apostrophe goes before what would run as a formula."""
    text = printable(text)
    return "'" + text if _FORMULA_START.match(text) else text


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    """UTF-8 with the byte-order mark that Excel needs."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(map(inert, header))
    writer.writerows([inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return buffer.getvalue().encode("utf-8-sig")


def xlsx_bytes(sheets: Iterable[Sheet]) -> bytes:
    """Times are written as their own zone's wall clock, since Excel knows no zones."""
    import xlsxwriter

    buffer = io.BytesIO()
    options = {"in_memory": True, "remove_timezone": True, "nan_inf_to_errors": True}
    with xlsxwriter.Workbook(buffer, options) as book:
        for sheet in sheets:
            _add_sheet(book, sheet)
    return buffer.getvalue()


def _add_sheet(book: Any, sheet: Sheet) -> None:
    page = book.add_worksheet(re.sub(r"[\[\]:*?/\\']", " ", sheet.name)[:31])
    heading = book.add_format({"bold": True, "font_color": "white", "bg_color": "#1F3A5F", "valign": "top"})
    last_row, lines = max(len(sheet.rows), 1), [1] * (len(sheet.rows) + 1)
    for column, name in enumerate(sheet.header):
        look: dict[str, Any] = {"valign": "top", "text_wrap": True}
        if name in sheet.editable:
            look |= {"bg_color": "#FFF9E5", "num_format": "@", "border": 1, "border_color": "#E3DCC3"}
        plain, day, moment = (
            book.add_format(look | extra)
            for extra in ({}, {"num_format": "yyyy-mm-dd"}, {"num_format": "yyyy-mm-dd hh:mm"})
        )
        cells = [row[column] for row in sheet.rows]
        width = _width(sheet, name, cells)
        page.set_column(column, column, width, None, {"hidden": name in sheet.hidden})
        _write_text(page, 0, column, name, heading)
        for row, cell in enumerate(cells, 1):
            if cell is None or cell == "":
                page.write_blank(row, column, None, plain)
            elif isinstance(cell, date):
                page.write_datetime(row, column, cell, moment if isinstance(cell, datetime) else day)
            elif isinstance(cell, int | float):
                page.write(row, column, cell, plain)
            else:
                _write_text(page, row, column, str(cell), plain)
                if name not in sheet.hidden:
                    lines[row] = max(
                        lines[row], sum(1 + width_of(line) // width for line in str(cell).split("\n"))
                    )
        if name in sheet.choices:
            rule = {"validate": "list", "source": _choices(book, sheet.choices[name])}
            page.data_validation(1, column, last_row, column, rule)
    # Left alone, a wrapped row is one line high in some programs and a screen high in others.
    for row, count in enumerate(lines):
        if count > 1:
            page.set_row(row, 15 * min(count, _TALLEST_ROW))
    page.freeze_panes(1, 0)
    page.autofilter(0, 0, last_row, len(sheet.header) - 1)


def _choices(book: Any, choices: Sequence[str]) -> list[str] | str:
    """A list that is too long to be written into its rule stands on a hidden sheet."""
    if len(",".join(choices)) <= _LONGEST_LIST:
        return list(choices)
    page = book.add_worksheet(f"choices{len(book.worksheets())}")
    page.hide()
    for row, choice in enumerate(choices):
        page.write_string(row, 0, choice)
    return f"={page.name}!$A$1:$A${len(choices)}"


def _write_text(page: Any, row: int, column: int, text: str, look: Any) -> None:
    text = printable(text)
    if len(text) > _CELL_LIMIT:
        text = text[: _CELL_LIMIT - 1] + "…"
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own rich-text XML and write it unescaped.
        page.write_rich_string(row, column, text[:1], text[1:2], text[2:], look)
    else:
        page.write_string(row, column, text, look)


def _width(sheet: Sheet, name: str, cells: Sequence[Any]) -> int:
    shown = [*cells[:_ROWS_MEASURED], *sheet.choices.get(name, ())]
    widths = [16 if isinstance(cell, datetime) else width_of(str(cell or "")) for cell in shown]
    least = 24 if name in sheet.editable and name not in sheet.choices else 8
    return min(max(least, width_of(name) + 4, *(width + 2 for width in widths)), _WIDEST_COLUMN)
