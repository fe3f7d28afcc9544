"""Open WebUI's chat export, and its feedback export as JSON (with the chat) or CSV (without)."""

import re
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
from failtrail.sources.reading.parts import content_text
from failtrail.sources.reading.records import Row, dig

FEEDBACK = Layout(
    {
        "source_id": "id",
        "occurred_at": "created_at",
        "updated_at": "updated_at",
        "user_id": "user_id",
        "people": "user.name",
        "aliases": "user.email",
        "agent": ("data.model_id", "model_id"),
        "conversation_id": ("meta.chat_id", "chat_id"),
        "message_id": "meta.message_id",
        "snapshot_at": "snapshot.chat.updated_at",
        "history": ("snapshot.chat.chat.history.messages", "snapshot.chat.history.messages"),
        **{name: (f"data.{name}", name) for name in ("rating", "reason", "comment")},
    },
    marks=(("id", "user_id", "type", "data", "meta"), ("id", "chat_id", "model_id", "rating")),
    lists=("items",),
    watched=("history",),
)
CHATS = Layout(
    {
        "source_id": ("id", "chat.id"),
        "began": ("created_at", "chat.timestamp", "timestamp"),
        "updated_at": "updated_at",
        "user_id": "user_id",
        "history": ("chat.history.messages", "history.messages", "chat.messages"),
        "current": ("chat.history.currentId", "history.currentId"),
    },
    marks=(),
)
_KINDS = {-1.0: Kind.THUMBS_DOWN.value, 1.0: Kind.THUMBS_UP.value}
# The model's reasoning and its tools' results, which the page folds away.
_FOLDED = re.compile(r'<details\s+type="\w+"(?:(?!<details\s).)*?</details>', re.DOTALL)


def _tree(history: Any) -> dict[str, Row]:
    if isinstance(history, list):
        ids = [str(message.get("id") or place) for place, message in enumerate(history)]
        history = {
            id: {"parentId": before} | it for id, before, it in zip(ids, [None, *ids], history, strict=False)
        }
    return {
        id: message | {"parent": message.get("parentId"), "content": _words(message)}
        for id, message in (history or {}).items()
        if message.get("role")
    }


def _words(message: Row) -> str:
    parts = (content_text(it.get("content")) for it in message.get("output") or () if it["type"] == "message")
    return _FOLDED.sub("", content_text(message.get("content")) or "\n".join(filter(None, parts))).strip()


def _vote(rating: str | None, reason: str | None, comment: str | None) -> Row | None:
    kind = _KINDS.get(float((rating or "0").replace(",", ".")))
    reason = (reason or "other").replace("_", " ")
    said = (comment, reason if reason.lower() != "other" else None)
    return {"kind": kind, "comment": "\n".join(filter(None, said))} if kind else None


def _feedback_rows(entry: Entry) -> Iterator[Row]:
    if not (vote := _vote(**entry.texts("rating", "reason", "comment"))):
        raise Skip("neither a thumbs-up nor a thumbs-down")
    common = entry.texts("occurred_at", "updated_at", "user_id", "agent")
    common["names"] = list(map(str, entry.every("people")))
    common["aliases"] = list(map(str, entry.every("aliases")))
    messages = branch(_tree(entry.get("history")), entry.text("message_id"))
    yield common | entry.texts("source_id", "conversation_id", "message_id") | last_exchange(messages) | vote
    if messages and entry.get("conversation_id"):
        # Dated by the chat and not by the vote, the rated branch does not replace a later export of the chat.
        dated = {"updated_at": entry.text("snapshot_at") or common["updated_at"]}
        yield common | dated | {"source_id": entry.text("conversation_id"), "messages": messages}


def _chat_rows(entry: Entry) -> Iterator[Row]:
    if not (tree := _tree(entry.get("history"))):
        raise Skip("a chat with no messages")
    chat_id, current = entry.text("source_id") or next(iter(tree)), entry.text("current")
    messages = branch(tree, current if current in tree else next(reversed(tree)))
    model = next(filter(None, (tree[it["message_id"]].get("model") for it in reversed(messages))), None)
    common = entry.texts("updated_at", "user_id") | {"occurred_at": entry.text("began"), "agent": text(model)}
    yield common | {"source_id": chat_id, "messages": messages}
    # A reply that was voted down and regenerated is on another branch.
    for id, message in tree.items():
        if vote := _vote(*(text(dig(message, "annotation", key)) for key in ("rating", "reason", "comment"))):
            yield {
                **common,
                **vote,
                **last_exchange(branch(tree, id)),
                # With the feedback's own id, a vote that is in both exports counts once.
                "source_id": text(message.get("feedbackId")) or f"{chat_id}/{id}",
                "conversation_id": chat_id,
                "message_id": id,
                "agent": text(message.get("model") or model),
                "occurred_at": text(message.get("timestamp")) or common["occurred_at"],
            }


def _is_chats(document: Document) -> bool:
    chat = document.first().get("chat") or document.first() if is_json(document) else {}
    return isinstance(dig(chat, "history", "messages"), dict) or {"models", "messages"} <= chat.keys()


def _read_feedback(document: Document, _: Settings) -> Iterator[Batch]:
    return Feed("open_webui", FEEDBACK, _feedback_rows, document.clock).read(document)


def _read_chats(document: Document, _: Settings) -> Iterator[Batch]:
    return Feed("open_webui", CHATS, _chat_rows, document.clock).read(document)


FORMATS = [
    Format("open_webui", FEEDBACK.recognise, _read_feedback, 43),
    Format("open_webui_chats", _is_chats, _read_chats, 42),
]
