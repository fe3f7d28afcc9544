"""Records that lie deep in JSON."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from failtrail.sources.reading.records import Record, dig, embedded, record

EVERY, EVERY_ROW, ITSELF = "*", "#", "."
KEY, VALUE, ITEMS, PARENT = "record_key", "record_value", "messages", "parent_"


def at_path(value: Any, path: str) -> Any:
    """The value under a key, or at a path such as `parts.0.text`."""
    if isinstance(value, dict) and path in value:
        return value[path]
    return dig(value, *(int(step) if step.lstrip("-").isdecimal() else step for step in path.split(".")))


def records_at(roots: Iterable[Record], paths: Sequence[str]) -> Iterator[Record]:
    """The records at paths of keys, in which * is every item of a list or value of an object.

    Each also has `record_key`, if it stood under keys of its own or there are several paths, and as
    `parent_NAME` the plain values of the objects around it. A record that is a list is given as `messages`,
    and a plain value as `record_value`. A root's line is its records' line; without one they are numbered.
    """
    place = 0
    for root in roots:
        # A line that is a list was refused for being no object.
        content = embedded(root.refusal["content"]) if root.refusal else root.value
        if root.refusal and not isinstance(content, list):
            yield root
            continue
        for path in paths:
            steps = [step.replace("\\.", ".") for step in re.split(r"(?<!\\)\.", path) if step]
            named = {KEY: path.partition(f".{EVERY}")[0].replace("\\", "")} if len(paths) > 1 else {}
            for value in _walk(content, steps, named):
                place += 1
                yield record(root.line or place, value)


def rows_of(table: Any) -> list[dict[str, Any]] | None:
    """The rows of a table that is stored by its columns, in one of the ways in which pandas does that."""
    if not isinstance(table, dict) or len(table) < 2:
        return None
    if isinstance(names := table.get("columns"), list) and isinstance(table.get("data"), list):
        rows = (row for row in table["data"] if isinstance(row, list))
        return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    columns = [
        list(cells.values()) if isinstance(cells, dict) and all(map(str.isdecimal, cells)) else cells
        for cells in table.values()
    ]
    if not all(isinstance(cells, list) and len(cells) == len(columns[0]) for cells in columns):
        return None
    return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]


def _walk(value: Any, steps: list[str], around: dict[str, Any]) -> Iterator[Any]:
    if not steps:
        own = {ITEMS: value} if isinstance(value, list) else value
        own = {VALUE: value} if KEY in around and not isinstance(own, dict) else own
        yield around | own if isinstance(own, dict) else own
    elif steps[0] == EVERY_ROW or (steps[0] == EVERY and isinstance(value, list)):
        for item in value if isinstance(value, list) else rows_of(value) or ():
            yield from _walk(item, steps[1:], around)
    elif steps[0] == EVERY and isinstance(value, dict):
        for key, item in value.items():
            yield from _walk(
                item, steps[1:], around | {KEY: f"{around[KEY]}/{key}" if KEY in around else key}
            )
    elif isinstance(value, dict) and value.get(steps[0]) is not None:
        plain = {PARENT + key: item for key, item in value.items() if not isinstance(item, dict | list)}
        yield from _walk(value[steps[0]], steps[1:], around | plain)
