"""The `conversations.json` of a ChatGPT data export."""

from collections.abc import Iterator

from failtrail.model.batch import Batch
from failtrail.model.settings import Settings
from failtrail.sources.feedback.layout import Entry, Feed, Layout, Skip, is_json, text
from failtrail.sources.feedback.trees import branch
from failtrail.sources.format import Format
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.records import Row, dig
from failtrail.sources.reading.times import Clock

CHATS = Layout(
    {
        "id": ("conversation_id", "id"),
        "nodes": "mapping",
        "last": "current_node",
        "created": "create_time",
        "updated": "update_time",
    },
    marks=(),
)


def _recognise(document: Document) -> bool:
    first = document.first() if is_json(document) else {}
    return "current_node" in first and isinstance(first.get("mapping"), dict)


def _message(node: Row) -> Row:
    """The tree's root, a call to a tool and the model's thoughts are nodes too, and have no words here."""
    message = node.get("message") or {}
    is_shown = message.get("recipient") in (None, "all")
    parts = (dig(message, "content", "parts") if is_shown else None) or ()
    # What was spoken has its words under "text"; a picture has none.
    words = (part if isinstance(part, str) else dig(part, "text") for part in parts)
    return {
        "parent": node.get("parent"),
        "role": dig(message, "author", "role") or "system",
        "content": "\n".join(filter(None, words)),
        "timestamp": text(message.get("create_time")),
    }


def _rows(entry: Entry) -> Iterator[Row]:
    tree = {id: _message(node) for id, node in (entry.get("nodes") or {}).items()}
    if not (messages := [message for message in branch(tree, entry.text("last")) if message["content"]]):
        raise Skip("a chat with no messages")
    yield {
        "source_id": entry.text("id") or messages[0]["message_id"],
        "occurred_at": entry.text("created"),
        "updated_at": entry.text("updated"),
        "messages": messages,
    }


def _read(document: Document, _: Settings) -> Iterator[Batch]:
    return Feed("chatgpt", CHATS, _rows, Clock()).read(document, document.records())


FORMATS = [Format("chatgpt", _recognise, _read, 42)]
