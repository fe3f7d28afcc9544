"""A trace as a conversation. Its input and output are whatever the application chose to log."""

import re
from typing import Any

from failtrail.sources.feedback.layout import text
from failtrail.sources.reading.messages import chat_messages, last_said
from failtrail.sources.reading.records import Row, dig, embedded
from failtrail.sources.reading.tables import header_key

_QUESTION_KEYS = "question query usermessage userinput input prompt message text content messages"
_REPLY_KEYS = (
    "answer finalanswer response reply output completion result message text content choices generations "
    "messages"
)
# One word with a digit or a joining mark in it, as ids and model names are.
_CODE = re.compile(r"[!-~]*[0-9_:/@-][!-~]*")
_CHAT_TYPES = ("human", "ai", "system", "tool")


def trace_messages(trace_id: str | None, given: Any, gave: Any) -> list[Row]:
    """The reply takes the trace's id, which is how a score points at it."""
    question, reply = _core(given, _QUESTION_KEYS), _core(gave, _REPLY_KEYS)
    messages = question if isinstance(question, list) else said("user", question)
    if isinstance(reply, list):
        reply = last_said(reply, "assistant")
    return messages + said("assistant", reply, trace_id)


def said(role: str, content: str | None, message_id: str | None = None) -> list[Row]:
    return chat_messages([{"role": role, "content": content, "id": message_id}]) if content else []


def _core(value: Any, keys: str) -> str | list[Row] | None:
    """The words, or the chat messages, inside a logged value."""
    if isinstance(value, str) and value.startswith('"'):
        # JSON text, which some exports encode twice.
        inner = embedded(f"[{value}]")
        value = inner[0] if isinstance(inner, list) and len(inner) == 1 else value
    value = embedded(value)
    items = value if isinstance(value, list) else [value]
    if not value or not isinstance(value, list | dict):
        return text(value) if value else None
    if all(chat := [_chat(item) for item in items]):
        return chat_messages(chat)
    if isinstance(value, list):
        found_in = [found for item in value if (found := _core(item, keys))]
        return next((it for it in found_in if _wordiness(it)[0]), next(iter(found_in), None))
    by_key = {header_key(key): inner for key, inner in value.items()}
    if found := next(filter(None, (_core(by_key.get(key), keys) for key in keys.split())), None):
        return found
    if value.keys() & {"args", "kwargs"}:
        return _among_arguments(value, keys)
    return _core(next(iter(value.values())), keys) if len(value) == 1 else text(value)


def _among_arguments(call: Row, keys: str) -> str | list[Row] | None:
    """A traced function's question: the argument that is named as one, else the one that reads as one."""
    named = {header_key(key): value for key, value in (call.get("kwargs") or {}).items()}
    given = [found for value in (*(call.get("args") or ()), *named.values()) if (found := _core(value, keys))]
    chat = next((it for it in given if isinstance(it, list)), None)
    stated = next(filter(None, (_core(named.get(key), keys) for key in keys.split())), None)
    words = max((it for it in given if isinstance(it, str)), key=_wordiness, default=None)
    if isinstance(stated, list) or not chat:
        return stated or words
    # A chat that ends with a reply is the history, and the question stands beside it.
    return chat if chat[-1]["role"] == "user" else chat + said("user", stated or words)


def _wordiness(value: str | list[Row]) -> tuple[bool, bool, int]:
    if not isinstance(value, str):
        return True, False, 0
    is_prose = not _CODE.fullmatch(value) and not value.startswith(("{", "<", "You are "))
    return is_prose, value.endswith(("?", "？")), len(value)


def _chat(item: Any) -> Row | None:
    """A message in OpenAI's, OpenTelemetry's or LangChain's shape, put in the first."""
    if not isinstance(item, dict):
        return None
    if item.get("lc") and isinstance(item.get("kwargs"), dict):
        item = {"type": str(dig(item, "id", -1)).lower().removesuffix("message"), **item["kwargs"]}
    role = item.get("role") or (item.get("type") in _CHAT_TYPES and item["type"])
    if not role or not item.keys() & {"content", "parts", "tool_calls"}:
        return None
    return {**item, "role": role}
