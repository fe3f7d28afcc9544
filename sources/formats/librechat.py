"""LibreChat's export of a conversation, and the `messages` collection of its database."""

from collections.abc import Iterator
from typing import Any

from failtrail.model.batch import Batch
from failtrail.model.enums import Kind
from failtrail.model.settings import Settings
from failtrail.sources.feedback.layout import Entry, Feed, Layout, Skip, is_json, text
from failtrail.sources.feedback.trees import branch
from failtrail.sources.format import Format
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.exchanges import last_exchange
from failtrail.sources.reading.records import Record, Row, dig
from failtrail.sources.reading.times import Clock

CHATS = Layout({"id": "conversationId", "messages": ("messagesTree", "messages")}, marks=())
_KINDS = {"thumbsDown": Kind.THUMBS_DOWN.value, "thumbsUp": Kind.THUMBS_UP.value}


def _is_message(record: Any) -> bool:
    return isinstance(record, dict) and {"messageId", "isCreatedByUser"} <= record.keys()


def _recognise(document: Document) -> bool:
    first = document.first() if is_json(document) else {}
    return any(map(_is_message, (first, dig(first, "messages", 0), dig(first, "messagesTree", 0))))


def _chats(document: Document) -> Iterator[Record]:
    """Messages that stand alone are gathered by conversation."""
    loose: dict[str | None, Record] = {}
    for found in document.records():
        if _is_message(found.value):
            id = text(found.value.get("conversationId"))
            chat = loose.setdefault(id, Record(found.line, {"conversationId": id, "messages": []}))
            chat.value["messages"].append(found.value)
        else:
            yield found
    yield from loose.values()


def _tree(messages: list[Row], parent: str | None = None) -> dict[str, Row]:
    tree = {}
    for message in messages:
        id, parts = message["messageId"], [part for part in message.get("content") or () if part]
        words = (dig(it, "text", "value") or it.get("text") for it in parts if it["type"] == "text")
        tree[id] = message | {
            "parent": message.get("parentMessageId", parent),
            "role": "user" if message["isCreatedByUser"] else "assistant",
            "content": "\n".join(filter(None, words)) or message.get("text"),
            "tool_calls": [it["tool_call"] for it in parts if it["type"] == "tool_call"],
            "timestamp": _time(message.get("createdAt")),
        }
        tree |= _tree(message.get("children") or [], id)
    return tree


def _time(value: Any) -> str | None:
    """MongoDB's tools wrap a time in an object."""
    return text(dig(value, "$date", "$numberLong") or dig(value, "$date") or value)


def _rows(entry: Entry) -> Iterator[Row]:
    if not (tree := _tree(entry.get("messages") or [])):
        raise Skip("a chat with no messages")
    parents = {message["parent"] for message in tree.values()}
    ends = sorted((id for id in tree if id not in parents), key=lambda id: tree[id]["timestamp"] or "")
    messages = branch(tree, ends[-1])
    first, chat_id = tree[messages[0]["message_id"]], entry.text("id") or messages[0]["message_id"]
    user = {"user_id": text(first.get("user"))}
    times = {"occurred_at": first["timestamp"], "updated_at": tree[ends[-1]]["timestamp"]}
    yield user | times | {"source_id": chat_id, "messages": messages}
    for id, message in tree.items():
        if kind := _KINDS.get(dig(message, "feedback", "rating")):
            vote = message["feedback"]
            tag = (text(dig(vote, "tag", "key") or vote.get("tag")) or "other").replace("_", " ")
            yield {
                **user,
                **last_exchange(branch(tree, id)),
                "kind": kind,
                "source_id": f"{chat_id}/{id}",
                "conversation_id": chat_id,
                "message_id": id,
                "occurred_at": message["timestamp"],
                "updated_at": _time(message.get("updatedAt")),
                "comment": "\n".join(filter(None, (text(vote.get("text")), None if tag == "other" else tag))),
            }


def _read(document: Document, _: Settings) -> Iterator[Batch]:
    return Feed("librechat", CHATS, _rows, Clock()).read(document, _chats(document))


FORMATS = [Format("librechat", _recognise, _read, 42)]
