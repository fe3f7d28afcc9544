"""What a column looks like, by its name and its values."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from statistics import median
from typing import Any

import polars as pl

from failtrail.model.settings.files import DateOrder
from failtrail.sources.mappings.columns import words_in
from failtrail.sources.reading import values
from failtrail.sources.reading.nested import KEY, VALUE
from failtrail.sources.reading.parts import content_text
from failtrail.sources.reading.records import as_text, structured
from failtrail.sources.reading.tables import header_key
from failtrail.sources.reading.times import Clock
from failtrail.sources.reading.vocabulary import UNKNOWN, cell_meanings, meanings_of, name_meanings

FEW_VALUES = 12
_DEPTH = 3
# Keys that only wrap a record, whatever they mean as a column's name.
_WRAPPERS = ("data", "doc", "row", "result", "queryresult", "case", "test_case")
_ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first")
_NOTHING = re.compile(values.NOTHING)


@dataclass(eq=False)
class Profile:
    name: str
    # A value for each record, as JSON gives it.
    raw: list[Any]
    # What its file is about, by the file's name and that of its list of records.
    setting: frozenset[str] = frozenset()
    # How many records could have a value, if not all: only a reply can have a vote.
    places: int = 0

    @cached_property
    def words(self) -> list[set[str]]:
        """Of a path, the last step says most, so the others cannot count against it."""
        if self.name == VALUE or (
            self.name == KEY and (self.is_prose or self.means("up", "down", "good", "bad", "pass", "fail"))
        ):
            return [{UNKNOWN}]
        *outer, own = self.name.split(".")
        steps = (step for step in outer if step.lower() not in _WRAPPERS)
        around = [word for step in steps for word in name_meanings(step) if UNKNOWN not in word]
        return [*around, *name_meanings(own)]

    def says(self, *meanings: str) -> bool:
        return any(word.intersection(meanings) for word in self.words)

    def says_only(self, *meanings: str) -> bool:
        return all(word.intersection((*meanings, "filler")) for word in self.words)

    def means(self, *meanings: str) -> bool:
        """Whether each of its values has one of these meanings."""
        return bool(self.counts) and all(cell_meanings(cell).intersection(meanings) for cell in self.sample)

    @cached_property
    def cells(self) -> list[str | None]:
        is_said = self.name not in (KEY, VALUE) and self.says("reply", "text")
        is_said = is_said and not self.says("expected", "context", "vote", "rating")
        texts = map(words_in if is_said else content_text, self.raw)
        return [None if text is None or _NOTHING.match(text.strip()) else text.strip() for text in texts]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(filter(None, self.cells))

    @cached_property
    def sample(self) -> list[str]:
        return list(self.counts)[:200]

    @property
    def is_full(self) -> bool:
        return self.counts.total() >= (self.places or len(self.raw)) > 0

    @property
    def is_usual(self) -> bool:
        return 2 * self.counts.total() >= len(self.raw)

    def accompanies(self, other: "Profile | None") -> bool:
        """Whether it is filled in half of the records, or of those that have the other."""
        beside = [own for own, cell in zip(self.cells, other.cells, strict=False) if cell] if other else []
        return self.is_usual or 2 * sum(map(bool, beside)) > len(beside)

    @property
    def is_unique(self) -> bool:
        return len(self.counts) == len(self.raw)

    @property
    def has_few_values(self) -> bool:
        return 0 < len(self.counts) <= FEW_VALUES and max(map(len, self.counts)) <= 30

    @property
    def is_label(self) -> bool:
        """Whether its values come round too often for people to have written them."""
        return self.has_few_values and len(self.counts) <= min(5, self.counts.total() / 2)

    @cached_property
    def numbers(self) -> list[float]:
        """Its distinct numbers; none unless nearly all of its cells are numbers."""
        if self.share(r"[-+−]?[\d.,]+([eE][-+]?\d+)?\s?(%|/\s?\d{1,3})?$") < 0.5:
            return []
        found = values.numbers(pl.Series(list(self.counts), dtype=pl.String))
        held = sum(
            count for count, number in zip(self.counts.values(), found, strict=True) if number is not None
        )
        return sorted(set(found.drop_nulls())) if held >= 0.8 * self.counts.total() else []

    @cached_property
    def is_time(self) -> bool:
        if self.share(r"(?=.*\d).{5,70}$") < 0.8 or (
            self.numbers and not self.says("time", "created", "later")
        ):
            return False
        if self.share(r"[\d.]+$|.*\d(:\d|[-/.年]\d+[-/.月]\d)|.*\b\d{4}\b") < 0.8:
            return False
        cells = pl.Series(self.sample)
        return any(Clock(order=order).times(cells).count() >= 0.8 * len(cells) for order in _ORDERS)

    @cached_property
    def is_nested(self) -> bool:
        return (
            any(isinstance(structured(cell), list | dict) for cell in self.sample[:5])
            and self.share(r"[\[{]") > 0.8
        )

    @cached_property
    def is_text(self) -> bool:
        is_flag = self.share("(?i)(true|false)$") == 1
        return (
            not (is_flag or self.numbers or self.is_nested or self.is_time)
            and self.share(r"(?s).*[^\W\d]") > 0.5
        )

    @cached_property
    def is_prose(self) -> bool:
        return (
            self.is_text
            and self.share(r"(?s)\S+\s+\S+\s+\S|.*[\u0e00-\u9fff\uac00-\ud7af]{5}|.*[?？]") >= 0.3
        )

    @property
    def usual_length(self) -> float:
        return median(map(len, self.sample or [""]))

    def restates(self, other: "Profile") -> bool:
        """Whether it mostly says what the other does, cleaned or put more fully."""
        pairs = [
            (a.lower(), b.lower()) for a, b in zip(self.cells[:50], other.cells, strict=False) if a and b
        ]
        return sum(SequenceMatcher(None, a[:200], b[:200]).ratio() > 0.6 for a, b in pairs) > len(pairs) / 2

    def share(self, pattern: str) -> float:
        """Of its distinct values, those that begin as the pattern does."""
        return sum(bool(re.match(pattern, cell)) for cell in self.sample) / max(len(self.sample), 1)


def setting_of(name: str) -> frozenset[str]:
    """What the name of a file, or of its list of records, says. A "case" may as well be a test's as a help desk's."""
    found = meanings_of(re.sub("(?i)cases?", " ", name))
    return found - {"ticket"} if found & {"test", "score", "verdict"} else found


def is_of_feedback(setting: frozenset[str]) -> bool:
    """In many languages, one word means both a rating and an evaluation."""
    return bool(setting & {"vote", "rating"}) and not setting & {"test", "score"}


def is_of_tests(setting: frozenset[str]) -> bool:
    """A name such as `test_chat_log` or `survey_results` does not say so."""
    is_live = setting & {"vote", "rating", "ticket"} or (
        setting & {"session", "log"} and "score" not in setting
    )
    return bool(setting & {"test", "score", "verdict"}) and not is_live


def profiles(records: Sequence[dict[str, Any]], setting: frozenset[str] = frozenset()) -> list[Profile]:
    """A profile for each key, and for those of the objects under it. Empty ones matter only for feedback."""
    found = (Profile(name, raw, setting) for name, raw in _columns(records, "", 0))
    return [one for one in found if one.counts or one.says("vote", "rating", "good", "comment")]


def _columns(records: Sequence[dict[str, Any]], prefix: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    for key in {key: None for record in records for key in record}:
        if not header_key(str(key)) or (prefix and re.search("[.']", str(key))):
            continue
        name, raw = f"{prefix}{key}", [record.get(key) for record in records]
        path, objects = _objects(name, raw) if depth < _DEPTH else (name, [])
        if not objects:
            yield name, [as_text(value) if isinstance(value, tuple) else value for value in raw]
        elif len(set[str]().union(*objects)) <= 100:
            yield from _columns(objects, f"{path}.", depth + 1)


def _objects(name: str, raw: list[Any]) -> tuple[str, list[dict[str, Any]]]:
    """Its cells and their path, if they are objects. An API gives its one reply in a list."""
    is_reply = bool(meanings_of(name.rpartition(".")[2]) & {"reply", "text"})
    starts = ("{", "[{") if is_reply else ("{",)
    cells = [structured(cell) if isinstance(cell, str) and cell.startswith(starts) else cell for cell in raw]
    filled = [cell for cell in cells if cell is not None]
    if is_reply and filled and all(map(_is_lone_object, filled)):
        return f"{name}.0", [cell[0] if cell else {} for cell in cells]
    if sum(isinstance(cell, dict) for cell in filled) <= 0.8 * len(filled):
        return name, []
    return name, [cell if isinstance(cell, dict) else {} for cell in cells]


def _is_lone_object(cell: Any) -> bool:
    is_one = isinstance(cell, list) and len(cell) == 1 and isinstance(cell[0], dict)
    return is_one and not any(
        meanings_of(key) & {"role", "question", "user"} or key == "type" for key in cell[0]
    )
