"""OpenAI-style chat messages as the model's messages, one for one, so that positions hold."""

from operator import itemgetter
from typing import Any

import polars as pl

from failtrail.model.batch import CONVERSATIONS
from failtrail.sources.reading.records import Row, as_text, dig
from failtrail.sources.reading.times import Clock

ROLE_NAMES = {
    **dict.fromkeys(("human", "customer"), "user"),
    **dict.fromkeys(("ai", "bot", "agent", "model"), "assistant"),
    "developer": "system",
    "function": "tool",
}
_UTC = Clock()


def conversation_frame(rows: list[dict[str, Any]]) -> pl.DataFrame:
    """As `CONVERSATIONS.frame`, but Arrow builds nested lists several times faster."""
    import pyarrow as pa

    return pl.DataFrame(pa.Table.from_pylist(rows, CONVERSATIONS.frame().to_arrow().schema))


def content_text(content: Any) -> str | None:
    """The words of a message's content, which may be a list of typed parts."""
    if isinstance(content, dict) and "type" in content:
        content = [content]
    if not isinstance(content, list) or not all(_is_part(part) for part in content):
        return as_text(content)
    texts = (
        part if isinstance(part, str) else part.get("text") or part.get("refusal") or part.get("content")
        for part in content
    )
    return "\n".join(filter(None, map(content_text, texts))) or None


def _is_part(part: Any) -> bool:
    return isinstance(part, str) or (isinstance(part, dict) and ("type" in part or "text" in part))


def chat_messages(messages: Any, clock: Clock = _UTC) -> list[dict[str, Any]]:
    """Raises ValueError, with a reason fit for quarantine, unless this is a list of messages."""
    if not isinstance(messages, list) or not all(isinstance(m, dict) and m.get("role") for m in messages):
        raise ValueError("messages is not a list of objects that each have a role")
    tools: dict[str | None, str | None] = {}
    converted = []
    for message in map(with_tool_blocks, messages):
        role = str(message["role"]).strip().lower()
        role = ROLE_NAMES.get(role, role)
        listed = message.get("tool_calls") or message.get("function_call") or []
        calls = [tool_call(call) for call in (listed if isinstance(listed, list) else [listed])]
        tools.update((call["id"], call["name"]) for call in calls)
        answers = as_text(message.get("tool_call_id"))
        tool = message.get("name") or message.get("function") or tools.get(answers)
        converted.append(
            {
                "role": role,
                "content": content_text(message.get("content") or message.get("refusal")),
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


def with_tool_blocks(message: dict[str, Any]) -> dict[str, Any]:
    """Anthropic's API has a call among a reply's parts, and its result as the user's next message."""
    parts = message.get("content")
    if not isinstance(parts, list):
        return message
    if calls := [part for part in parts if dig(part, "type") == "tool_use" and "input" in part]:
        return {"tool_calls": [call | {"arguments": call["input"]} for call in calls]} | message
    if not parts or not all(dig(part, "tool_use_id") for part in parts):
        return message
    # One message holds the results of all the calls that were made together.
    result = next((part for part in parts if part.get("is_error")), parts[0])
    return message | {
        "role": "tool",
        "tool_call_id": result["tool_use_id"],
        "is_error": result.get("is_error"),
    }


def last_said(messages: list[Row], role: str) -> str | None:
    return next((m["content"] for m in reversed(messages) if m["role"] == role and m["content"]), None)


def in_order(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """By their times, if all have one."""
    return sorted(messages, key=itemgetter("sent_at")) if all(m["sent_at"] for m in messages) else messages


def tool_call(call: Any) -> dict[str, str | None]:
    """A call with its name and arguments under `function`, or beside its id."""
    if not isinstance(call, dict):
        raise ValueError("a tool call is not an object")
    inner = call["function"] if isinstance(call.get("function"), dict) else call
    arguments = next((inner[key] for key in ("arguments", "args", "kwargs", "params") if key in inner), None)
    name = inner.get("name") or inner.get("function")
    return {"id": as_text(call.get("id")), "name": as_text(name), "arguments": as_text(arguments)}
