"""Replaces the values that one text shows by itself: numbers, secrets, addresses and named fields."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from hashlib import sha256

import polars as pl

from failtrail.model.errors import FailtrailError
from failtrail.model.settings.operation import PrivacySettings
from failtrail.transforms.ingest.redact import addresses, fields, identifiers, kinds, secrets
from failtrail.transforms.ingest.redact.kinds import Kind

# A noncharacter, which no text needs, fences candidates off from the rest.
_FENCE = "\ufdd0"
_CONTEXT = 40
_WITHIN_MARK = r"\[[A-Z]+_[0-9a-f]{0,7}$"
# In order. Hints let most texts skip the search for their kinds. Joined into one pattern they are far slower.
_GROUPS = (
    (secrets.HINTS, secrets.KINDS),
    ([kinds.HINT], kinds.CHECKED),
    (identifiers.HINTS, identifiers.KINDS),
    ([kinds.HINT], kinds.PHONES),
    ([fields.HINT], fields.KINDS),
)


class Marker:
    def __init__(self, secret: str, privacy: PrivacySettings) -> None:
        self.secret = secret
        self.privacy = privacy
        self.allowed = {value.casefold() for value in privacy.allow}
        # Each value that was replaced, with its mark; and by mark, those to be looked for in other turns.
        self.removed: dict[str, str] = {}
        self.spreading: dict[str, set[str]] = {}

    def mark(self, label: str, canonical: str, value: str, *, spreads: bool = False) -> str:
        mark = f"[{label}_{sha256((self.secret + canonical).encode()).hexdigest()[:8]}]"
        self.removed[value] = mark
        if spreads:
            self.spreading.setdefault(mark, set()).add(value)
        return mark

    def replace(self, texts: pl.Series) -> pl.Series:
        given = texts.drop_nulls().unique()
        marked = self._replaced(given)
        given, marked = given.filter(is_changed := marked != given), marked.filter(is_changed)
        return where(texts, texts.is_in(given.implode()), lambda some: some.replace_strict(given, marked))

    def _replaced(self, texts: pl.Series) -> pl.Series:
        texts = self._kinds(self._own_kinds, texts)
        for hints, group in _GROUPS:
            texts = where_matching(texts, hints, partial(self._kinds, group))
        return where_matching(texts, addresses.HINTS, each(self._without_addresses))

    def _kinds(self, group: Sequence[Kind], texts: pl.Series) -> pl.Series:
        for kind in group:
            texts = where_matching(texts, [kind.pattern], partial(self._kind, kind))
        return texts

    def _kind(self, kind: Kind, texts: pl.Series) -> pl.Series:
        fenced = f"${{lead}}{_FENCE}${{value}}{_FENCE}" if kind.lead else f"{_FENCE}${{0}}{_FENCE}"
        split = (
            texts.str.replace_all(_FENCE, "", literal=True)
            .str.replace_all(kind.pattern, fenced)
            .str.split(_FENCE)
        )
        pieces = split.rename("value").to_frame().with_row_index("row").explode("value").with_row_index("at")
        value, before = pl.col("value"), pl.col("before")
        around = pieces.with_columns(
            before=value.shift(1).str.tail(_CONTEXT), after=value.shift(-1).str.head(6)
        )
        is_built_in = kind not in self._own_kinds
        # A text splits into an odd number of pieces, so its candidates fall on every second place.
        candidates = around.filter((pl.col("at") + pl.col("row")) % 2 == 1).filter(
            ~before.str.contains(_WITHIN_MARK),
            ~(before.str.contains("[0-9]$") & value.str.contains("^[0-9]") & is_built_in),
            ~value.str.to_lowercase().is_in(list(self.allowed)),
        )
        marks = [
            self.mark(kind.label, canonical, found[1], spreads=kind.spreads)
            if (canonical := kind.confirm(*found))
            else found[1]
            for found in candidates.select("before", "value", "after").rows()
        ]
        marked = pieces["value"].scatter(candidates["at"], pl.Series(marks, dtype=pl.String))
        return (
            pieces.select("row", marked)
            .group_by("row", maintain_order=True)
            .agg(value)["value"]
            .list.join("")
        )

    def _without_addresses(self, text: str) -> str:
        for start, end, anchor in reversed(addresses.addresses_in(text)):
            if not any(anchor.casefold() in allowed for allowed in self.allowed):
                mark = self.mark("ADDRESS", anchor.casefold(), text[start:end])
                # A street may come up again without its number.
                street = re.sub(r"^[0-9]+\w?,? | [0-9]+\w?$", "", anchor)
                self.mark("ADDRESS", anchor.casefold(), street if " " in street else anchor, spreads=True)
                text = text[:start] + mark + text[end:]
        return text

    @cached_property
    def _own_kinds(self) -> list[Kind]:
        for name, pattern in self.privacy.patterns.items():
            try:
                matches_nothing = pl.Series([""]).str.contains(pattern)[0]
            except pl.exceptions.ComputeError as error:
                raise FailtrailError(f"privacy.patterns.{name} in failtrail.toml: {error}") from None
            if matches_nothing:
                raise FailtrailError(
                    f"privacy.patterns.{name} in failtrail.toml matches empty text. Narrow it."
                )
        return [
            Kind(re.sub("[^A-Z]", "", name.upper()) or "VALUE", pattern, kinds.as_it_is)
            for name, pattern in self.privacy.patterns.items()
        ]


def where(texts: pl.Series, chosen: pl.Series, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Each distinct text among the chosen is changed once."""
    rows = (chosen.fill_null(False) & texts.is_not_null()).arg_true()
    if rows.is_empty():
        return texts
    picked = texts.gather(rows)
    distinct = picked.unique(maintain_order=True)
    return texts.clone().scatter(rows, picked.replace_strict(distinct, change(distinct)))


def where_matching(
    texts: pl.Series, patterns: Sequence[str], change: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    matching = pl.any_horizontal(pl.first().str.contains(pattern) for pattern in patterns)
    return where(texts, texts.to_frame().select(matching).to_series(), change)


def each(change: Callable[[str], str]) -> Callable[[pl.Series], pl.Series]:
    return lambda texts: pl.Series([change(text) for text in texts], dtype=pl.String)
