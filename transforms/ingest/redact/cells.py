"""Lays every text of a frame out in one column, however deep it lies, and puts the texts back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import polars as pl

from failtrail.model.schema import TEXT, TEXTS, Column

# The operator's own labels: a version such as 10.2.0.1 is no address.
_LABELS = frozenset("agent agent_version eval_set run user_id segment subject_id actor was".split())

# An id or a channel can be a sentence too.
IS_PROSE = pl.col("is_personal") | pl.when(~pl.col("is_personal")).then("text").str.contains("(?s) .* .* ")

# Takes one series for each column that was laid out, in order.
Rebuild = Callable[[Iterator[pl.Series]], pl.Series]


class Cells:
    """`table` has a row a text: its `text`, the frame's `row`, its `column`, and whether that `is_personal`."""

    def __init__(self, frame: pl.DataFrame, columns: Sequence[Column]) -> None:
        self.frame = frame
        self._parts: list[pl.DataFrame] = []
        self._rebuilds = self._columns(
            frame, columns, pl.int_range(frame.height, dtype=pl.UInt32, eager=True)
        )
        schema = {"text": pl.String, "row": pl.UInt32, "column": pl.String, "is_personal": pl.Boolean}
        self.table = pl.concat([pl.DataFrame(schema=schema), *self._parts])

    def rebuilt(self, texts: pl.Series) -> pl.DataFrame:
        starts = pl.Series([0, *map(len, self._parts)]).cum_sum()
        parts = (texts.slice(start, len(part)) for start, part in zip(starts, self._parts, strict=False))
        return self.frame.with_columns([rebuild(parts) for rebuild in self._rebuilds])

    def _columns(self, frame: pl.DataFrame, columns: Sequence[Column], rows: pl.Series) -> list[Rebuild]:
        filled = [c for c in columns if c.name not in _LABELS and frame[c.name].null_count() < frame.height]
        texts = [self._texts(frame[c.name], c, rows) for c in filled if c.type == TEXT]
        nested = [c for c in filled if c.type == TEXTS or not isinstance(c.type, str)]
        return list(chain(texts, (self._lists(frame[c.name], c, rows) for c in nested)))

    def _texts(self, values: pl.Series, column: Column, rows: pl.Series) -> Rebuild:
        part = pl.DataFrame({"text": values, "row": rows})
        self._parts.append(part.with_columns(column=pl.lit(column.name), is_personal=column.personal))
        return lambda parts: next(parts).rename(values.name)

    def _lists(self, lists: pl.Series, column: Column, rows: pl.Series) -> Rebuild:
        whole = lists.rename("item").to_frame().with_row_index("at")
        items = whole.filter(pl.col("item").list.len() > 0).explode("item")
        if items.is_empty():
            return lambda _: lists
        fields = items.select("item") if column.type == TEXTS else items["item"].struct.unnest()
        columns = [replace(column, name="item", type=TEXT)] if isinstance(column.type, str) else column.type
        rebuilds = self._columns(fields, columns, rows.gather(items["at"]))

        def rebuild(parts: Iterator[pl.Series]) -> pl.Series:
            cleaned = fields.with_columns([inner(parts) for inner in rebuilds])
            item = cleaned["item"] if column.type == TEXTS else cleaned.to_struct()
            regrouped = items.select("at", new=item).group_by("at", maintain_order=True).agg("new")
            joined = whole.join(regrouped, "at", "left", maintain_order="left")
            return joined.select(pl.coalesce("new", "item").alias(lists.name)).to_series()

        return rebuild
