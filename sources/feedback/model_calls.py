"""The calls to a model in OpenTelemetry data, whose messages may lie on a span or in many events."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from failtrail.sources.feedback.layout import Entry
from failtrail.sources.feedback.traces import trace_messages
from failtrail.sources.reading.exchanges import last_exchange
from failtrail.sources.reading.records import Row, embedded

# Before version 1.37 of the GenAI conventions each message is an event, and the SDKs still default to that.
_MESSAGE_EVENT = re.compile(r"gen_ai\.(?:(system|user|assistant|tool)\.message|choice)")
# Older still: gen_ai.prompt.0.role, gen_ai.completion.0.content.
_NUMBERED = re.compile(r"gen_ai\.(prompt|completion)\.(\d+)\.(role|content)")


@dataclass
class Call:
    trace: str | None
    given: Any = field(default_factory=list)
    gave: Any = field(default_factory=list)
    # When its last record ended, and that record's place in the file.
    ended: int = 0
    place: int = 0

    def add(self, entry: Entry, place: int) -> bool:
        """Take what this record holds of the call's messages, and say whether it held any."""
        event = _MESSAGE_EVENT.fullmatch(entry.text("event") or "")
        given, gave = entry.get("input"), entry.get("output")
        if event:
            body = embedded(entry.get("body") or entry.get("content"))
            body = body if isinstance(body, dict) else {"content": body}
            inner = embedded(body.get("message"))
            said = inner if isinstance(inner, dict) else {"content": inner} | body
            message = {"role": event[1] or "assistant", "content": said.get("content")}
            (self.given if event[1] else self.gave).append(message)
        elif given or gave or any(numbered := _numbered(entry.raw)):
            self.given, self.gave = (given or [], gave or []) if given or gave else numbered
        else:
            return False
        self.ended = max(self.ended, int(entry.text("updated_at") or 0))
        self.place = place
        return True

    @cached_property
    def messages(self) -> list[Row]:
        return trace_messages(self.trace, self.given, self.gave)

    @property
    def finality(self) -> tuple[bool, int, int]:
        """A trace's reply is the last that has words: earlier calls rewrite the question or pick tools."""
        return bool(last_exchange(self.messages)["agent_response"]), self.ended, self.place


def _numbered(attributes: Row) -> tuple[list[Row], list[Row]]:
    sides: dict[str, dict[int, Row]] = {"prompt": {}, "completion": {}}
    for key, value in attributes.items():
        if found := _NUMBERED.fullmatch(key):
            role = "user" if found[1] == "prompt" else "assistant"
            sides[found[1]].setdefault(int(found[2]), {"role": role, "content": None})[found[3]] = value
    given, gave = ([side[number] for number in sorted(side)] for side in sides.values())
    return given, gave
