"""A help desk's ticket as a signal.

A layout names some of: id, occurred_at, updated, subject, description, resolution, requester, aliases, people,
channel, tags, deleted, user_message and agent_response.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import orjson

from failtrail.model.batch import Batch
from failtrail.model.enums import Kind
from failtrail.model.health import UNLINKED, linking_rule
from failtrail.model.settings import Settings
from failtrail.sources.feedback.layout import Entry, Feed, Layout, is_json, text
from failtrail.sources.feedback.links import Linker
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.records import MISSHAPEN, Row
from failtrail.sources.reading.tables import header_key
from failtrail.sources.reading.times import Clock

LONGEST_FIELD = 200
# Fields that are no use for linking, or that are likely to be about a person.
_NOT_KEPT = re.compile(
    r"name|mail|phone|mobile|address|street|postcode|zip|birth|passport|ssn|iban|watcher|participant|creator"
    r"|requester|reporter|assignee|caller|customer|employee|contact(?!type)|user|manager|owner|approver|(by|for)(id)?$"
    r"|date|time|(ed|due)(at|on)?$|inminutes|comment|notes|attachment|rank|summation|姓名|电话|手机|地址|邮箱|人$"
)
_DECORATION = re.compile(
    r"^(?:custom field|campo personalizado|自定义字段) ?\((.+)\)$|^(.+?) \[\w+\]$", re.IGNORECASE
)


@dataclass(frozen=True)
class Desk:
    source: str
    layout: Layout
    # The vendor's own fields that a rule might name. Of a table, every harmless column is kept.
    kept: tuple[str, ...]
    # Flattens a record. Custom fields go under `custom`, by name.
    prepare: Callable[[Row], Row]

    def read(self, document: Document, settings: Settings, clock: Clock | None = None) -> Iterator[Batch]:
        reader = TicketReader(self, settings, is_table=not is_json(document))
        feed = Feed(
            self.source, self.layout, reader.rows, clock or document.clock, self.prepare, reader.notes
        )
        return feed.read(document)


class TicketReader:
    def __init__(self, desk: Desk, settings: Settings, *, is_table: bool = False) -> None:
        self._desk = desk
        self._linker = Linker(settings)
        self._is_table = is_table
        self._kept = {*map(header_key, desk.kept), *self._linker.named_fields}
        self._mapped = {key for paths in desk.layout.paths.values() for key, _ in paths}
        self._resolution_keys = set(map(header_key, settings.tickets.resolution_fields))
        self._unlinked: set[str | None] = set()
        self._wordless = 0
        self._role = lru_cache(maxsize=None)(self._role_of)

    def rows(self, ticket: Entry) -> Iterator[Row]:
        subject, description = ticket.text("subject"), ticket.text("description")
        is_echo = subject and description and description.startswith(subject)
        words = "\n".join(filter(None, (None if is_echo else subject, description))) or None
        self._wordless += not words and not ticket.get("deleted")
        fields, resolution = self._fields(ticket)
        tags = {tag for value in ticket.every("tags") for tag in labels(value)}
        details: Row = {"tags": sorted(tags), "fields": fields}
        if rule := self._linker.rule_for(self._desk.source, details, words):
            details["rule"] = rule
        elif not ticket.get("deleted"):
            self._unlinked.add(ticket.text("id") or words)
        yield {
            "kind": Kind.TICKET.value,
            "source_id": _whole(ticket.text("id")),
            "occurred_at": ticket.text("occurred_at" if ticket.has("occurred_at") else "updated"),
            "problem": None if words or ticket.get("id") else "the ticket has no id and no text",
            "updated_at": ticket.text("updated"),
            "agent": self._linker.agent(rule),
            "is_unlinked": rule is None,
            "conversation_id": self._linker.conversation(details, words),
            "user_id": _whole(ticket.text("requester")),
            "names": sorted({name for person in ticket.every("people") for name in labels(person)}),
            "aliases": sorted({alias for value in ticket.every("aliases") for alias in labels(value)}),
            "channel": ticket.text("channel"),
            "comment": words,
            **ticket.texts("user_message", "agent_response"),
            "correction": resolution or ticket.text("resolution"),
            "is_withdrawn": bool(ticket.get("deleted")) or None,
            "details": orjson.dumps(details, option=orjson.OPT_SORT_KEYS).decode(),
        }

    def notes(self) -> Iterator[str]:
        if self._wordless:
            yield (
                f"Tickets with no words of the customer: {self._wordless:,}. A chat's words are in the "
                "ticket's comments, so export those too, or pull the source."
            )
        if self._unlinked:
            rule = linking_rule(self._desk.source)
            yield (
                f"{UNLINKED} {len(self._unlinked):,}. Each counts only if it names a stored conversation. "
                f"To link them, give --agent, or add to failtrail.toml: {rule}"
            )

    def may_be_linked(self, ticket: Row) -> bool:
        try:
            row = next(self.rows(Entry(self._desk.prepare(ticket), self._desk.layout)))
        except MISSHAPEN:
            return False
        return bool(row["agent"] or row["conversation_id"])

    def _fields(self, ticket: Entry) -> tuple[Row, str | None]:
        fields: Row = {}
        resolution = None
        for is_custom, values in ((self._is_table, ticket.raw), (True, ticket.raw.get("custom"))):
            for heading, value in values.items() if isinstance(values, dict) else ():
                role, name = self._role(heading, is_custom)
                if role == "resolution":
                    resolution = resolution or text(value)
                elif role == "kept" and (short := [it for it in labels(value) if len(it) <= LONGEST_FIELD]):
                    fields[name] = short[0] if len(short) == 1 else short
        return fields, resolution

    def _role_of(self, heading: str, is_custom: bool) -> tuple[str | None, str]:
        found = _DECORATION.match(heading)
        name = (found[1] or found[2]) if found else heading
        key = header_key(name)
        if key in self._resolution_keys:
            return "resolution", name
        is_harmless = is_custom and key and key not in self._mapped and not _NOT_KEPT.search(key)
        return "kept" if key in self._kept or is_harmless else None, name


def _whole(id: str | None) -> str | None:
    """A data frame that saved the export again may have written 101 as 101.0."""
    return id[:-2] if id and id.endswith(".0") and id[:-2].isdecimal() else id


def labels(value: Any) -> list[str]:
    """The words for a value, an object with a name, or a list of either."""
    if isinstance(value, list):
        return [label for item in value for label in labels(item)]
    if isinstance(value, dict):
        keys = ("displayName", "display_value", "name", "value", "title", "login")
        return [label for key in keys if isinstance(value.get(key), str) for label in labels(value[key])][:1]
    return [found] if (found := text(value)) else []
