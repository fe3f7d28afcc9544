"""The parts of a message as model vendors write them: words, thoughts, attachments, tool calls and results."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from failtrail.sources.reading.records import Row, as_text, dig, embedded

# The user never saw these.
_THOUGHTS = ("reasoning", "thinking")
_CALLS = ("tool_use", "tool_call", "tool-call", "function_call")
_RESULTS = ("tool_result", "tool-result", "tool_call_response", "function_call_output")
# Bedrock and Gemini give a part no type, and name it by a key.
_CALL_KEYS = ("toolUse", "functionCall", "function_call")
_RESULT_KEYS = ("toolResult", "functionResponse", "function_response")
_WORDLESS_KEYS = (
    "image document video audio reasoningContent cachePoint inlineData inline_data fileData file_data".split()
)
_CALL_IDS = ("tool_use_id", "toolUseId", "tool_call_id", "toolCallId", "call_id", "id")
_TIMES = ("timestamp", "created_at")


def content_text(content: Any) -> str | None:
    """The words of a message's content, which may be a list of parts."""
    if isinstance(content, dict) and "type" in content:
        content = [content]
    if not isinstance(content, list) or not all(map(_is_part, content)):
        return as_text(content)
    return "\n".join(filter(None, map(_words, content))) or None


def _is_part(part: Any) -> bool:
    if not isinstance(part, dict):
        return isinstance(part, str)
    return (
        "type" in part
        or "text" in part
        or (len(part) == 1 and isinstance(_first(part, *_WORDLESS_KEYS), dict))
    )


def _words(part: str | Row) -> str | None:
    if isinstance(part, str):
        return part
    if part.get("type") in _THOUGHTS or part.get("thought") is True:
        return None
    said = part.get("text") or part.get("refusal") or part.get("content")
    return content_text(said or (part.get("value") if part.get("type") == "text" else None))


def tool_call(call: Any) -> dict[str, str | None]:
    """A call with its name and arguments under `function`, or beside its id."""
    if not isinstance(call, dict):
        raise ValueError("a tool call is not an object")
    inner = call["function"] if isinstance(call.get("function"), dict) else call
    arguments = _first(inner, "arguments", "args", "kwargs", "params", "input")
    name = _first(inner, "name", "toolName", "function")
    return {"id": as_text(_first(call, *_CALL_IDS)), "name": as_text(name), "arguments": as_text(arguments)}


def written_calls(text: str | None) -> list[Row]:
    """The calls in a text that holds nothing else, as ShareGPT's layout has them."""
    value = embedded(text) if text and '"arguments"' in text else None
    given = value if isinstance(value, list) else [value]
    calls = [one for one in given if isinstance(one, dict) and one.keys() == {"name", "arguments"}]
    return calls if len(calls) == len(given) else []


def as_chat(message: Row) -> list[Row]:
    """In OpenAI's chat layout: calls stand under `tool_calls`, and each result is a message of its own."""
    if "role" not in message:
        # OpenAI's Responses API lists calls, results and thoughts between the messages.
        if message.get("type") in _THOUGHTS and "summary" in message:
            return []
        return as_chat({"role": "assistant", "content": [message]}) if _is_tool_item(message) else [message]
    key = "content" if message.get("content") else "parts"
    if not isinstance(parts := message.get(key), list):
        return [message]
    steps = [step for part in parts for step in _steps(part)]
    if all(kind == "other" for kind, _ in steps):
        return [message]
    pieces = list(_pieces(steps, message["role"], key))
    # Its id, and any vote, belong to what it said last.
    last = max((at for at, piece in enumerate(pieces) if piece["role"] == message["role"]), default=0)
    times = {name: message[name] for name in _TIMES if name in message}
    stated = {"tool_calls": message["tool_calls"]} if message.get("tool_calls") else {}
    return [message | piece | stated if at == last else times | piece for at, piece in enumerate(pieces)]


def _is_tool_item(item: Row) -> bool:
    return "call_id" in item and item.get("type") in (*_CALLS, *_RESULTS)


def _pieces(steps: list[tuple[str, Any]], role: str, key: str) -> Iterator[Row]:
    for are_results, run in groupby(steps, lambda step: step[0] == "result"):
        own = list(run)
        if are_results:
            yield from (_result(part, key) for _, part in own)
            continue
        said = content_text([part for kind, part in own if kind == "other"])
        if calls := [tool_call(part) for kind, part in own if kind == "call"]:
            yield {"role": role, key: said, "tool_calls": calls}
        elif said:
            yield {"role": role, key: said}


def _steps(part: Any) -> Iterator[tuple[str, Any]]:
    """A part as a call, a result or something other. The AI SDK stores a call and its result as one."""
    kind = dig(part, "type")
    if not isinstance(part, dict):
        yield "other", part
    elif isinstance(call := _first(part, *_CALL_KEYS), dict):
        yield "call", call
    elif isinstance(result := _first(part, *_RESULT_KEYS), dict):
        yield "result", result
    elif "toolCallId" in part and "state" in part:
        named = {"name": part.get("toolName") or str(kind).removeprefix("tool-")} | part
        yield "call", named
        if part.keys() & {"output", "errorText"}:
            yield "result", named
    elif kind in _CALLS:
        inner = embedded(_first(part, "tool_call", "value"))
        yield "call", inner if isinstance(inner, dict) else part
    else:
        yield "result" if kind in _RESULTS else "other", part


def _result(part: Row, key: str) -> Row:
    given = _first(part, "errorText", "content", "output", "result", "response", "tool_result", "value")
    failed = _first(part, "is_error", "isError", "errorText") or part.get("status") == "error"
    if isinstance(given, dict) and given.keys() - {"providerOptions"} == {"type", "value"}:
        given, failed = given["value"], failed or str(given["type"]).startswith("error")
    if isinstance(given, list) and len(given) == 1 and isinstance(given[0], dict):
        given = given[0].get("json", given)
    # A tool's own data may have a key that is named as a part's is.
    are_parts = isinstance(given, list) and any(
        dig(one, "text") or dig(one, "source", "data") or dig(one, "image", "source") for one in given
    )
    known = {
        "tool_call_id": _first(part, *_CALL_IDS),
        "name": _first(part, "name", "toolName"),
        "is_error": bool(failed) or None,
    }
    said = content_text(given) if are_parts else as_text(given)
    return {"role": "tool", key: said} | {name: value for name, value in known.items() if value}


def _first(part: Row, *keys: str) -> Any:
    return next((part[key] for key in keys if part.get(key) is not None), None)
