"""Dify: feedback, messages and annotations from its API, and the console's feedback export."""

from collections.abc import Iterator

from failtrail.model.batch import Batch
from failtrail.model.enums import Kind
from failtrail.model.settings import Settings
from failtrail.sources.feedback.layout import Entry, Feed, Layout, Skip
from failtrail.sources.feedback.traces import said
from failtrail.sources.format import Format
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.records import Row
from failtrail.sources.reading.times import Clock
from failtrail.sources.reading.values import KINDS

RECORDS = Layout(
    {
        "source_id": ("feedback_id", "id"),
        "occurred_at": ("feedback_date", "created_at"),
        "updated_at": ("updated_at", "feedback_date", "created_at"),
        "agent": "app_name",
        "user_id": ("from_end_user_id", "from_account_id"),
        "people": "from_account_name",
        "rating": ("feedback_rating_raw", "rating", "feedback.rating", "feedback_rating"),
        "given_by": ("feedback_source", "from_source"),
        "comment": ("feedback_comment", "content"),
        "user_message": "user_query",
        "agent_response": "ai_response",
        **{name: name for name in ("conversation_id", "message_id", "query", "question", "answer")},
    },
    marks=(
        ("app_id", "message_id", "rating", "from_source"),
        ("feedback_id", "message_id", ("feedback_rating_raw", "ai_response")),
        ("id", "conversation_id", "query", "answer", ("inputs", "retriever_resources", "message_files")),
        ("id", "question", "answer", "hit_count"),
    ),
    lists=("data", "feedback_data"),
)


def _rows(entry: Entry) -> Iterator[Row]:
    common = entry.texts("source_id", "occurred_at", "updated_at", "agent", "user_id", "conversation_id")
    if entry.has("question"):
        annotation = {"user_message": entry.text("question"), "correction": entry.text("answer")}
        yield common | annotation | {"kind": Kind.OVERRIDE.value}
        return
    message_id = entry.text("source_id" if entry.has("query") else "message_id")
    if entry.has("query"):
        messages = said("user", entry.text("query")) + said("assistant", entry.text("answer"), message_id)
        segment = f"{entry.text('occurred_at')} {message_id}"
        yield common | {"source_id": common["conversation_id"], "segment": segment, "messages": messages}
    elif not entry.get("rating"):
        raise Skip("feedback without a rating")
    if rating := entry.text("rating"):
        # A message has one rating by its user and one by staff. The list of messages gives no
        # feedback id, so the message's own id is what makes the two lists agree.
        by_staff = ":admin" if entry.text("given_by") == "admin" else ""
        yield {
            **common,
            **entry.texts("comment", "user_message", "agent_response"),
            "source_id": message_id + by_staff if message_id else common["source_id"],
            "message_id": message_id,
            "kind": str(KINDS.get(rating.lower(), rating)),
            "names": list(map(str, entry.every("people"))),
        }


def _read(document: Document, settings: Settings) -> Iterator[Batch]:
    # Dify stores UTC, and its export does not say so.
    return Feed("dify", RECORDS, _rows, Clock(order=settings.files.date_order)).read(document)


FORMATS = [Format("dify", RECORDS.recognise, _read, 43)]
