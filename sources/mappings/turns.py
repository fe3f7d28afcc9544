"""The turns of a conversation that one cell holds: as a list, or as a transcript."""

import re
from collections.abc import Iterable
from typing import Any

from failtrail.sources.reading.labelled import any_of, label_pattern
from failtrail.sources.reading.parts import as_chat
from failtrail.sources.reading.records import structured

# The keys of a turn that the file does not give as an object.
SPEAKER, TEXT = "speaker", "text"
# Every turn also has this key, which is "first" and "second" in turn.
IN_TURN, FIRST, SECOND = "in_turn", "first", "second"


def turns_in(cell: Any, speakers: Iterable[str] = ()) -> list[dict[str, Any]] | None:
    """Each turn as an object; None if the cell holds none.

    A pair has the keys "0" and "1". Bare texts are by their labels or else, in turn, by "first" and "second".
    """
    value = structured(cell)
    if isinstance(value, list) and value and all(isinstance(item, str) for item in value):
        labelled = _labelled("\n".join(value), speakers)
        return labelled or [
            {SPEAKER: (FIRST, SECOND)[place % 2], TEXT: text} for place, text in enumerate(value)
        ]
    if isinstance(value, list) and all(isinstance(item, dict | list | tuple) for item in value):
        objects = (
            item if isinstance(item, dict) else {str(place): part for place, part in enumerate(item)}
            for item in value
        )
        turns = (turn for item in objects for turn in as_chat(item))
        return [turn | {IN_TURN: (FIRST, SECOND)[place % 2]} for place, turn in enumerate(turns)]
    return _labelled(value, speakers) if isinstance(value, str) else None


def _labelled(text: str, speakers: Iterable[str]) -> list[dict[str, Any]] | None:
    if not (names := any_of(speakers)):
        return None
    labels = list(label_pattern(names, re.IGNORECASE).finditer(text))
    ends = [label.start() for label in labels[1:]]
    return [
        {SPEAKER: label[1] or label[2], TEXT: text[label.end() : end].strip()}
        for label, end in zip(labels, [*ends, None], strict=False)
    ] or None
