"""Chat messages as the model's messages. Positions hold, except after one whose parts hold tools' results."""

from operator import itemgetter
from typing import Any

import polars as pl

from failtrail.model.batch import CONVERSATIONS
from failtrail.sources.reading.parts import as_chat, content_text, tool_call, written_calls
from failtrail.sources.reading.records import Row, as_text
from failtrail.sources.reading.times import Clock

ROLE_NAMES = {
    **dict.fromkeys(("human", "customer"), "user"),
    **dict.fromkeys(("ai", "bot", "agent", "model"), "assistant"),
    "developer": "system",
    **dict.fromkeys(("function", "function_call", "tool_call", "tool_response", "observation"), "tool"),
}
_UTC = Clock()


def conversation_frame(rows: list[dict[str, Any]]) -> pl.DataFrame:
    """As `CONVERSATIONS.frame`, but Arrow builds nested lists several times faster."""
    import pyarrow as pa

    return pl.DataFrame(pa.Table.from_pylist(rows, CONVERSATIONS.frame().to_arrow().schema))


def chat_messages(messages: Any, clock: Clock = _UTC) -> list[dict[str, Any]]:
    """Raises ValueError, with a reason fit for quarantine, unless this is a list of messages."""
    are_objects = isinstance(messages, list) and all(isinstance(one, dict) for one in messages)
    messages = [piece for one in messages for piece in as_chat(one)] if are_objects else []
    if not are_objects or not all(one.get("role") for one in messages):
        raise ValueError("messages is not a list of objects that each have a role")
    tools: dict[str | None, str | None] = {}
    converted = []
    for message in messages:
        role = str(message["role"]).strip().lower()
        role = ROLE_NAMES.get(role, role)
        content = content_text(message.get("content") or message.get("parts") or message.get("refusal"))
        listed = message.get("tool_calls") or message.get("function_call") or []
        if role == "tool" and not message.get("tool_call_id") and (written := written_calls(content)):
            role, content, listed = "assistant", None, written
        calls = [tool_call(call) for call in (listed if isinstance(listed, list) else [listed])]
        tools.update((call["id"], call["name"]) for call in calls)
        answers = as_text(message.get("tool_call_id"))
        tool = message.get("name") or message.get("function") or tools.get(answers)
        converted.append(
            {
                "role": role,
                "content": content,
                "message_id": as_text(message.get("id")),
                "reply_to": answers,
                "sent_at": clock.time(message.get("timestamp") or message.get("created_at")),
                "tool_name": as_text(tool) if role == "tool" else None,
                "tool_calls": calls or None,
                "trace": "tool_error"
                if role == "tool" and (message.get("error") or message.get("is_error"))
                else None,
            }
        )
    return converted


def last_said(messages: list[Row], role: str) -> str | None:
    return next((m["content"] for m in reversed(messages) if m["role"] == role and m["content"]), None)


def in_order(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """By their times, if all have one."""
    return sorted(messages, key=itemgetter("sent_at")) if all(m["sent_at"] for m in messages) else messages
