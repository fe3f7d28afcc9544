"""LangSmith feedback, and the root runs that it rates."""

from collections.abc import Iterator

from failtrail.model.batch import Batch
from failtrail.model.settings import Settings
from failtrail.sources.feedback.layout import Entry, Feed, Layout, Skip
from failtrail.sources.feedback.scores import Score, Scores
from failtrail.sources.feedback.traces import trace_messages
from failtrail.sources.format import Format
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.exchanges import last_exchange
from failtrail.sources.reading.records import Row, dig, embedded
from failtrail.sources.reading.times import Clock

RECORDS = Layout(
    {
        "source_id": "id",
        "occurred_at": ("created_at", "start_time"),
        "updated_at": ("modified_at", "end_time"),
        # `session_id` is the project, not a conversation.
        "trace": ("trace_id", "run_id"),
        "user_id": ("feedback_source.user_id", "extra.metadata.user_id"),
        "agent_version": "extra.metadata.revision_id",
        "people": "feedback_source.user_name",
        **{name: name for name in ("key", "score", "value", "comment", "correction", "feedback_source")},
        "parents": ("parent_run_id", "parent_run_ids"),
        **{name: name for name in ("inputs", "outputs", "is_root", "reference_example_id")},
    },
    marks=(("id", "run_id", "key", ("score", "value")), ("id", "run_type", "inputs", "start_time")),
    lists=("runs", "items"),
)


def _score(entry: Entry) -> Score:
    origin = embedded(entry.get("feedback_source"))
    correction = last_exchange(trace_messages(None, None, entry.get("correction")))["agent_response"]
    values = (entry.get("score"), entry.get("value"))
    source = origin if isinstance(origin, str) else str(dig(origin, "type") or "api")
    return Score(entry.text("key") or "", values, source, entry.text("comment"), correction)


def _is_step(run: Entry) -> bool:
    return bool(embedded(run.get("parents"))) or (run.text("is_root") or "").lower() == "false"


def _read(document: Document, settings: Settings) -> Iterator[Batch]:
    scores = Scores(settings.feedback)
    for found in RECORDS.records(document):
        entry = Entry(found.value, RECORDS)
        scores.observe(Score(entry.text("key") or "", (entry.get("score"), entry.get("value"))))

    def rows(entry: Entry) -> Iterator[Row]:
        common = entry.texts("source_id", "occurred_at", "updated_at", "user_id", "agent_version")
        if entry.has("key"):
            common |= dict.fromkeys(("conversation_id", "message_id"), entry.text("trace"))
            yield common | scores.signal(_score(entry)) | {"names": list(map(str, entry.every("people")))}
        elif _is_step(entry) or entry.get("reference_example_id"):
            raise Skip("a step inside a trace, or a run of an experiment")
        else:
            messages = trace_messages(common["source_id"], entry.get("inputs"), entry.get("outputs"))
            yield common | {"messages": messages}

    # Its times are UTC and do not say so.
    clock = Clock(order=settings.files.date_order)
    return Feed("langsmith", RECORDS, rows, clock, notes=scores.notes).read(document)


FORMATS = [Format("langsmith", RECORDS.recognise, _read, 43)]
