"""One chat, as each model vendor's API would log it, is stored in the same way."""

import json

import pytest

from failtrail.operations.mapping import propose_mapping, save_mapping
from failtrail.sources import registry

ASKED, THOUGHT, WAIT, DONE = (
    "Cancel order 7.",
    "I should look it up first.",
    "One moment.",
    "Sorry, that did not work.",
)
ORDER, FOUND = {"order": 7}, {"state": "packed"}
CALLS = {"a": "find", "b": "cancel"}


def text(words, **more):
    return {"type": "text", "text": words} | more


def said(role, *parts, key="content"):
    return {"role": role, key: list(parts)}


ANTHROPIC = [
    {"role": "user", "content": ASKED},
    said(
        "assistant",
        {"type": "thinking", "thinking": THOUGHT},
        text(WAIT),
        *({"type": "tool_use", "id": id, "name": name, "input": ORDER} for id, name in CALLS.items()),
    ),
    said(
        "user",
        {"type": "tool_result", "tool_use_id": "a", "content": [text('{"state":"packed"}')]},
        {"type": "tool_result", "tool_use_id": "b", "content": "Locked", "is_error": True},
    ),
    said("assistant", text(DONE)),
]
BEDROCK = [
    said("user", {"text": ASKED}, {"image": {"format": "png", "source": {"bytes": "AAAA"}}}),
    said(
        "assistant",
        {"reasoningContent": {"reasoningText": {"text": THOUGHT}}},
        {"text": WAIT},
        *({"toolUse": {"toolUseId": id, "name": name, "input": ORDER}} for id, name in CALLS.items()),
    ),
    said(
        "user",
        {"toolResult": {"toolUseId": "a", "content": [{"json": FOUND}], "status": "success"}},
        {"toolResult": {"toolUseId": "b", "content": [{"text": "Locked"}], "status": "error"}},
    ),
    said("assistant", {"text": DONE}),
]
GEMINI = [
    said("user", {"text": ASKED}, key="parts"),
    said(
        "model",
        {"text": THOUGHT, "thought": True},
        {"text": WAIT},
        *({"functionCall": {"name": name, "args": ORDER}} for name in CALLS.values()),
        key="parts",
    ),
    said(
        "user",
        {"functionResponse": {"name": "find", "response": FOUND}},
        {"functionResponse": {"name": "cancel", "response": {"error": "Locked"}}},
        key="parts",
    ),
    said("model", {"text": DONE}, key="parts"),
]
AI_SDK = [
    {"role": "user", "content": ASKED},
    said(
        "assistant",
        text(THOUGHT, type="reasoning"),
        text(WAIT),
        *(
            {"type": "tool-call", "toolCallId": id, "toolName": name, "input": ORDER}
            for id, name in CALLS.items()
        ),
    ),
    said(
        "tool",
        {
            "type": "tool-result",
            "toolCallId": "a",
            "toolName": "find",
            "output": {"type": "json", "value": FOUND},
        },
        {
            "type": "tool-result",
            "toolCallId": "b",
            "toolName": "cancel",
            "output": {"type": "error-text", "value": "Locked"},
        },
    ),
    {"role": "assistant", "content": DONE},
]
AI_SDK_UI = [
    said("user", text(ASKED), key="parts"),
    said(
        "assistant",
        {"type": "step-start"},
        text(THOUGHT, type="reasoning"),
        text(WAIT),
        {
            "type": "tool-find",
            "toolCallId": "a",
            "state": "output-available",
            "input": ORDER,
            "output": FOUND,
        },
        {
            "type": "tool-cancel",
            "toolCallId": "b",
            "state": "output-error",
            "input": ORDER,
            "errorText": "Locked",
        },
        {"type": "step-start"},
        text(DONE),
        key="parts",
    ),
]
RESPONSES = [
    said("user", text(ASKED, type="input_text")),
    {"type": "reasoning", "id": "r", "summary": [text(THOUGHT, type="summary_text")]},
    said("assistant", text(WAIT, type="output_text")),
    *(
        {"type": "function_call", "id": f"fc_{id}", "call_id": id, "name": name, "arguments": '{"order":7}'}
        for id, name in CALLS.items()
    ),
    {"type": "function_call_output", "call_id": "a", "output": '{"state":"packed"}'},
    {"type": "function_call_output", "call_id": "b", "output": "Error: Locked"},
    said("assistant", text(DONE, type="output_text")),
]
WRITTEN = [json.dumps({"name": name, "arguments": ORDER}) for name in CALLS.values()]
VALUES = [
    said("user", {"type": "text", "value": ASKED}),
    said(
        "assistant",
        {"type": "reasoning", "value": THOUGHT},
        {"type": "text", "value": WAIT},
        *({"type": "tool_call", "value": call} for call in WRITTEN),
    ),
    said("tool", {"type": "text", "value": '{"state":"packed"}'}),
    said("tool", {"type": "text", "value": "Error: Locked"}),
    said("assistant", {"type": "text", "value": DONE}),
]
SHARE_GPT = [
    {"from": who, "value": words}
    for who, words in (
        ("human", ASKED),
        ("gpt", WAIT),
        ("function_call", WRITTEN[0]),
        ("observation", '{"state":"packed"}'),
        ("function_call", WRITTEN[1]),
        ("observation", "Error: Locked"),
        ("gpt", DONE),
    )
]
LAYOUTS = {
    "anthropic": ANTHROPIC,
    "bedrock": BEDROCK,
    "gemini": GEMINI,
    "ai-sdk": AI_SDK,
    "ai-sdk-ui": AI_SDK_UI,
    "responses": RESPONSES,
    "values": VALUES,
    "share-gpt": SHARE_GPT,
}
# Every chat has the same tools. One takes a rating, and one shows an address.
TOOLS = json.dumps(
    [{"name": "rate", "description": "As jo@shop.example", "parameters": {"rating": {"type": "integer"}}}]
)


def mapped(ws, name, chats):
    path = ws.write(name, chats)
    proposal = propose_mapping(ws.open(), path)
    assert not proposal.needed
    if proposal.mapping:
        save_mapping(ws.open(), proposal)
    (batch,) = registry.read(path, ws.open().settings)[1]
    return batch


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("has_ids", [True, False])
def test_calls_results_and_thoughts_are_told_from_what_was_said(ws, layout, has_ids):
    key = "conversations" if layout == "share-gpt" else "messages"
    chats = [({"id": id} if has_ids else {}) | {key: LAYOUTS[layout], "tools": TOOLS} for id in ("c1", "c2")]
    first, second = mapped(ws, "log.jsonl", chats).conversations["messages"].to_list()
    assert first == second
    spoken = [(one["role"], one["content"]) for one in first if one["role"] != "tool" and one["content"]]
    assert spoken == [("user", ASKED), ("assistant", WAIT), ("assistant", DONE)]
    calls = [(call["name"], call["arguments"]) for one in first for call in one["tool_calls"] or ()]
    assert calls == [("find", '{"order":7}'), ("cancel", '{"order":7}')]
    found, refused = (one for one in first if one["role"] == "tool")
    assert (found["content"], found["trace"]) == ('{"state":"packed"}', None)
    assert "Locked" in refused["content"]
    assert refused["trace"] == "tool_error" or "error" in refused["content"].lower()


def test_a_vote_on_a_message_of_several_steps_is_one_vote_on_its_last_words(ws):
    question, reply = AI_SDK_UI
    chats = [{"messages": [question, reply | {"feedback": vote}]} for vote in ("dislike", "like")]
    signals = mapped(ws, "log.json", chats).signals
    assert signals.select("kind", "agent_response").rows() == [("thumbs_down", DONE), ("thumbs_up", DONE)]


def test_a_tools_list_of_things_with_images_is_kept_whole(ws):
    things = [{"name": "lamp", "image": {"url": "lamp.png"}}]
    chats = [{"id": "c", "messages": [{"role": "user", "content": ASKED}, said("tool", *things)]}]
    (messages,) = mapped(ws, "log.json", chats).conversations["messages"].to_list()
    assert json.loads(messages[1]["content"]) == things


def test_a_picture_that_a_tool_gave_is_not_stored_as_text(ws):
    picture = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}
    result = said("user", {"type": "tool_result", "tool_use_id": "a", "content": [picture]})
    batch = mapped(ws, "log.json", [{"id": "c", "messages": [*ANTHROPIC[:2], result]}])
    last = batch.conversations["messages"].to_list()[0][-1]
    assert (last["tool_name"], last["content"]) == ("find", None)


def test_votes_among_events_with_parameters_are_still_asked_about(ws):
    events = [{"name": "clicked", "parameters": {"rating": "thumbs_down"}}]
    path = ws.write("log.json", [{"messages": ANTHROPIC, "events": events}] * 2)
    assert [question.key for question in propose_mapping(ws.open(), path).needed] == ["rating"]


def test_a_failed_call_among_several_is_named_in_its_pattern(ws):
    chats = [{"id": f"c{at}", "messages": ANTHROPIC} for at in range(2)]
    ws.cli("ingest", ws.write("log.jsonl", chats))
    ws.cli("run")
    assert ws.column("SELECT title FROM patterns") == ["cancel fails: Locked"]
