"""Finds votes and escalations in a chat log that is about to be read without them."""

from typing import Any

from failtrail.model.enums import Kind
from failtrail.sources.reading.records import structured
from failtrail.sources.reading.tables import Rows
from failtrail.sources.reading.values import KINDS, NOTHING, booleans, keywords
from failtrail.sources.reading.vocabulary import meanings_of, names_a_vote

_KEY = r"""["'][\w -]{1,40}["']\s*:"""
# What a tool was given, or gave, may have the rating of a product.
_TOOL_ROLES = ("tool", "function")
_NOT_BESIDE = ("content", "function_call", "args", "arguments", "input")


def filled_votes(rows: Rows) -> list[str]:
    """The names of votes that have a value: columns, and keys of the objects or messages in a cell."""
    found = []
    for name, cells in zip(rows.header, rows.cells, strict=True):
        if names_a_vote(name):
            found += [name] if (~cells.str.contains(rf"{NOTHING}|^(\[]|\{{}})$")).any() else []
            continue
        cells = cells.filter(cells.str.contains(r"^[\[{]"))
        keys = cells.str.extract_all(_KEY).explode().unique().str.extract(r"""["']([^"']+)""")
        for key in filter(names_a_vote, keys.drop_nulls().unique().sort()):
            holding = cells.filter(cells.str.contains(rf"""["']{key}["']\s*:\s*[^nN\s]"""))
            found += [key] if any(_has(structured(cell), key) for cell in holding) else []
    return found


def raised_escalations(rows: Rows) -> list[str]:
    """The columns, and keys of messages, that flag an escalation which the outcome does not state."""
    rows = rows.filter(keywords(rows.column("outcome"), KINDS).ne_missing(Kind.ESCALATION.value))
    raised = rows.column("messages").str.extract_all(rf"{_KEY}\s*[tT]rue").explode().unique()
    keys = raised.str.extract(r"""["']([^"']+)""").drop_nulls().sort()
    columns = (
        name for name in filter(_names_an_escalation, rows.header) if booleans(rows.column(name)).any()
    )
    return [*columns, *filter(_names_an_escalation, keys)]


def _names_an_escalation(name: str) -> bool:
    meanings = meanings_of(name)
    return "escalation" in meanings and not meanings & {"expected", "not"}


def _has(value: Any, key: str) -> bool:
    items = value if isinstance(value, list) else [value]
    own = [one for one in items if isinstance(one, dict) and one.get("role") not in _TOOL_ROLES]
    beside = [part for one in own for name, part in one.items() if name not in _NOT_BESIDE]
    return any(one.get(key) not in (None, "", [], {}) for one in (*own, *beside) if isinstance(one, dict))
