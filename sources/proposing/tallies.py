"""What a file of results says of itself, which is a check on how its records were read."""

import re
from collections.abc import Iterator
from typing import Any

from failtrail.sources.reading.vocabulary import cell_meanings, name_meanings

_DEPTH = 3
_COUNTING = {"measure", "test", "ticket", "question", "id", "filler"}


def stated_passes(content: Any, total: int, depth: int = 0) -> Iterator[int]:
    """How many passed, by each summary in the JSON that speaks of exactly `total` cases."""
    if not isinstance(content, dict) or depth > _DEPTH:
        return
    figures = {name: value for name, value in content.items() if type(value) in (int, float)}
    if any(value == total and _only_counts(name) for name, value in figures.items()):
        for name, value in figures.items():
            words = re.findall(r"[A-Z]?[^\W_A-Z]+", name)
            rest = [word for word in words if "pass" not in cell_meanings(word)]
            if rest != words and value in range(total + 1) and _only_counts(" ".join(rest)):
                yield int(value)
    for inner in content.values():
        yield from stated_passes(inner, total, depth + 1)


def _only_counts(name: str) -> bool:
    return all(word & _COUNTING for word in name_meanings(name))
