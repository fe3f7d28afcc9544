"""A table's rows in native columns, as a mapping says."""

import re
from itertools import zip_longest

import polars as pl

from failtrail.model.enums import Kind
from failtrail.model.settings.files import IGNORE, Mapping, Value
from failtrail.sources.reading.parts import content_text
from failtrail.sources.reading.records import as_text, structured
from failtrail.sources.reading.tables import Rows, text_cells
from failtrail.sources.reading.totals import are_totals
from failtrail.sources.reading.values import NOTHING, booleans, keyword_key, numbers
from failtrail.sources.reading.vocabulary import opening

OTHERWISE = "*"
_JUDGEMENTS = ("kind", "outcome")
_WORDS_KEYS = ("content", "answer", "response", "reply", "text", "message", "output", "result")


def listed(value: Value | list[Value] | list[str]) -> list[str]:
    return [as_text(item) or "" for item in (value if isinstance(value, list) else [value])]


def joined_cells(parts: list[pl.Series], separator: str = " ") -> pl.Series:
    joined = pl.concat_str(map(pl.lit, parts), separator=separator, ignore_nulls=True)
    return pl.select(joined.replace("", None)).to_series()


def wording(cells: pl.Series) -> pl.Series:
    if not cells.str.contains(r"""^(\[\{?|\{)\s*["']""").any():
        return cells
    return text_cells(list(map(words_in, cells)))


def words_in(cell: object) -> str | None:
    """What was said may be given as a list of its parts, or in an object beside its role or sources."""
    value = structured(cell)
    if isinstance(value, dict):
        value = next((value[key] for key in _WORDS_KEYS if isinstance(value.get(key), str)), value)
    said = content_text(value)
    return cell if isinstance(cell, str) and said == as_text(value) and not isinstance(value, str) else said


def vote_cells(parts: dict[str, pl.Series], words: dict[str, Value]) -> pl.Series:
    """Columns whose own names are among the words are buttons, and give the name of the first that is pressed."""
    if len(parts) < 2 or not parts.keys() <= words.keys():
        return joined_cells(list(parts.values()))
    pressed = (
        pl.when(booleans(cells).fill_null(numbers(cells) > 0)).then(pl.lit(name))
        for name, cells in parts.items()
    )
    return pl.select(pl.coalesce(pressed)).to_series()


def one_row_an_item(rows: Rows, names: list[str]) -> Rows:
    """Each row once for each item of its lists under these names."""
    lists = ([_as_list(cell) for cell in rows.column(name)] for name in names)
    items = [
        (place, item) for place, row in enumerate(zip(*lists, strict=True)) for item in zip_longest(*row)
    ]
    places = pl.Series([place for place, _ in items], dtype=pl.UInt32)
    own = {name: text_cells([item[at] for _, item in items]) for at, name in enumerate(names)}
    others = {name: cells.gather(places) for name, cells in zip(rows.header, rows.cells, strict=True)}
    both = others | own
    return Rows(list(both), rows.lines.gather(places), list(both.values()), rows.refused)


def _as_list(cell: str | None) -> list[object]:
    value = structured(cell)
    return (value or [None]) if isinstance(value, list) else [cell]


def mapped(rows: Rows, mapping: Mapping, name: str) -> pl.DataFrame:
    """The native columns as text, and a `reason` on each row that is to be left out."""
    frame = rows.select(**{column: column for column in mapping.targets})
    for column, source in mapping.columns.items():
        separator = "\n" if column in ("comment", "user_message", "agent_response", "correction") else " "
        # An empty list of columns reads none.
        parts = [rows.column(part) for part in listed(source)] or [rows.column(())]
        cells = joined_cells(parts, separator)
        if column == "kind" and source:
            cells = vote_cells(dict(zip(listed(source), parts, strict=True)), mapping.values.get(column, {}))
        elif column in ("agent_response", "actual", "reply"):
            cells = wording(cells)
        elif column == "explanation" and cells.str.starts_with("[").all():
            cells = text_cells(list(map(words_in, cells)))
        frame = frame.with_columns(cells.alias(column))
    for column, pattern in mapping.extract.items():
        found = (text and (match := re.search(pattern, text)) and match[1] for text in frame[column])
        frame = frame.with_columns(pl.Series(column, [text or None for text in found], pl.String))

    reasons: list[pl.Expr] = [pl.when(are_totals(rows)).then(pl.lit("a row of totals"))]
    if mapping.into == "results" and frame.height:
        # A script may write its settings or its summary as a line among the results.
        checks = (rows.column(name.partition(".")[0]) for name in mapping.checks)
        said = [*frame.select("input", "case_id", "actual", "expected", "outcome"), *checks]
        is_other = pl.all_horizontal(pl.lit(cells).is_null() for cells in said)
        reasons.append(pl.when(is_other).then(pl.lit("a row without a case or a verdict")))
        # A row with a verdict is no total, even if it does not name its case.
        for check in (*mapping.verdicts, *mapping.faults):
            is_judged = rows.column(check).str.contains(r"\p{L}") & frame["input"].is_null()
            frame = frame.with_columns(pl.col("method").fill_null(pl.when(is_judged).then(pl.lit(check))))
    for setting, rules in (("filter", mapping.filter), ("exclude", mapping.exclude)):
        for column, wanted in rules.items():
            is_out = _is_one_of(rows.column(column), listed(wanted)) == (setting == "exclude")
            reasons.append(pl.when(is_out).then(pl.lit(f"left out by mappings.{name}.{setting}")))
    for column in (column for column in mapping.values if column in frame.columns):
        translated = translated_cells(
            frame[column], mapping.values[column], is_judgement=column in _JUDGEMENTS
        )
        # A conversation stands without its vote.
        if (mapping.into, column) != ("conversations", "kind"):
            reasons.append(
                pl.when(translated == IGNORE).then(pl.lit(f"left out by mappings.{name}.values.{column}"))
            )
        frame = frame.with_columns(translated.alias(column))
    constants = [
        (
            pl.col(column).fill_null(as_text(value)) if column in mapping.columns else pl.lit(as_text(value))
        ).alias(column)
        for column, value in mapping.constants.items()
    ]
    frame = frame.with_columns(*constants, reason=pl.coalesce(reasons))
    if mapping.into != "signals" or "kind" not in mapping.values:
        return frame
    # A row without a vote is no damaged one, and its comment still counts.
    kind = pl.col("kind").fill_null(pl.when(pl.col("comment").is_not_null()).then(pl.lit(Kind.COMMENT.value)))
    unrated = pl.when(kind.is_null()).then(pl.lit("no vote and no comment"))
    return frame.with_columns(kind=kind, reason=pl.coalesce("reason", unrated))


def _is_one_of(cells: pl.Series, wanted: list[str]) -> pl.Series:
    """Whether the cell, or one item of a list such as its tags, is among the wanted values."""
    keys = set(map(keyword_key, wanted))
    cells = cells.fill_null("")
    matches = [cell for cell in cells.unique() if keys.intersection(map(keyword_key, _items(cell)))]
    return cells.is_in(matches)


def _items(cell: str) -> list[str]:
    return [
        cell,
        *filter(None, (item.strip('[]" ') for item in re.split("[,;|]", cell))),
        opening(cell) or cell,
    ]


def translated_cells(cells: pl.Series, words: dict[str, Value], *, is_judgement: bool = False) -> pl.Series:
    """A blank is no judgement, so there "*" does not stand for it."""
    known = {spelling: as_text(word) or "" for spelling, word in words.items() if spelling != OTHERWISE}
    keys = {keyword_key(spelling): word for spelling, word in known.items()}
    cells = cells.fill_null("")
    found = {}
    for cell in cells.unique():
        is_missing = is_judgement and re.match(NOTHING, cell)
        otherwise = None if is_missing else as_text(words.get(OTHERWISE, cell))
        found[cell] = (
            next((keys[key] for key in map(keyword_key, _items(cell)) if key in keys), otherwise) or None
        )
    return cells.replace_strict(found, default=None, return_dtype=pl.String)
