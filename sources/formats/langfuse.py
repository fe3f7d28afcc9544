"""Langfuse scores, traces and root observations, in one file or in several."""

from collections.abc import Iterator
from contextlib import suppress

from failtrail.model.batch import Batch
from failtrail.model.settings import Settings
from failtrail.sources.feedback.layout import Entry, Feed, Layout, Skip
from failtrail.sources.feedback.scores import Score, Scores
from failtrail.sources.feedback.traces import trace_messages
from failtrail.sources.format import Format
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.records import Row
from failtrail.sources.reading.times import Clock

_TRACE_MARKS = ("release", "htmlPath", "observations", "bookmarked", "projectId", "public")
RECORDS = Layout(
    {
        "source_id": "id",
        "occurred_at": ("timestamp", "startTime", "createdAt"),
        "updated_at": "updatedAt",
        "user_id": ("userId", "trace.userId"),
        "agent_version": ("version", "release"),
        "trace": ("traceId", "subject.traceId"),
        "subject": "subject.id",
        "subject_kind": "subject.kind",
        "parent": "parentObservationId",
        "is_root": "isRootObservation",
        "is_score": ("dataType", "value", "stringValue"),
        **{name: name for name in ("name", "value", "stringValue", "dataType", "source", "comment")},
        **{name: name for name in ("environment", "sessionId", "datasetRunId", "startTime", "endTime")},
        **{name: name for name in ("input", "output", "observations", "scores")},
    },
    marks=(
        ("id", "name", "dataType", ("value", "stringValue")),
        ("id", "name", "traceId", "value"),
        ("id", "timestamp", ("input", "observations"), _TRACE_MARKS),
        ("id", "timestamp", "name", "input", "output", "sessionId", "userId"),
        ("id", "traceId", "startTime", "type", ("input", "projectId")),
    ),
    lists=("data",),
)


def _score(entry: Entry) -> Score:
    name, source, comment = entry.text("name") or "", entry.text("source"), entry.text("comment")
    data_type = (entry.text("dataType") or "").upper()
    label = entry.text("stringValue")
    has_label = not data_type and label and label.lower() not in ("true", "false")
    if has_label or data_type in ("CATEGORICAL", "TEXT", "CORRECTION"):
        # Before version 3 of the API these have a `value` of 0 beside their text, and it means nothing.
        is_worded = not entry.has("stringValue") and isinstance(entry.get("value"), str)
        words = label or (entry.text("value") if is_worded and entry.text("value") != "0" else None)
        if data_type == "CORRECTION":
            return Score(name, (), source, comment, correction=words)
        return Score(name, (words,), source, comment)
    return Score(name, (entry.get("value"), entry.get("stringValue")), source, comment)


def _scores_in(entry: Entry) -> list[Entry]:
    if entry.has("is_score"):
        return [entry]
    # A list of traces gives only the ids of their scores.
    return [Entry(score, RECORDS) for score in entry.every("scores") if isinstance(score, dict)]


def _signal(entry: Entry, scores: Scores) -> Row:
    if entry.get("datasetRunId") or entry.text("subject_kind") == "experiment":
        raise Skip("the score of an experiment")
    trace = entry.text("trace") or (entry.text("subject") if entry.text("subject_kind") == "trace" else None)
    return {
        **entry.texts("source_id", "occurred_at", "updated_at", "user_id"),
        **scores.signal(_score(entry)),
        "conversation_id": trace or entry.text("subject") or entry.text("sessionId"),
        "message_id": trace,
    }


def _conversation(entry: Entry) -> Row:
    if entry.get("parent") and (entry.text("is_root") or "").lower() != "true":
        raise Skip("a step inside a trace")
    trace_id = entry.text("trace") or entry.text("source_id")
    # A trace need not have an input or output of its own, while its steps do.
    steps = [Entry(step, RECORDS) for step in entry.every("observations") if isinstance(step, dict)]
    first = sorted(steps, key=lambda step: (bool(step.get("parent")), step.text("startTime") or ""))
    last = sorted(steps, key=lambda step: (not step.get("parent"), step.text("endTime") or ""), reverse=True)
    given = next(filter(None, (step.get("input") for step in (entry, *first))), None)
    gave = next(filter(None, (step.get("output") for step in (entry, *last))), None)
    return {
        **entry.texts("occurred_at", "updated_at", "user_id", "agent_version"),
        "source_id": trace_id,
        "messages": trace_messages(trace_id, given, gave),
    }


def _read(document: Document, settings: Settings) -> Iterator[Batch]:
    scores = Scores(settings.feedback)
    for found in RECORDS.records(document):
        for entry in _scores_in(Entry(found.value, RECORDS)):
            scores.observe(_score(entry))

    def rows(entry: Entry) -> list[Row]:
        scores.check_environment(entry.text("environment"))
        if entry.has("is_score"):
            return [_signal(entry, scores)]
        conversation = _conversation(entry)
        pointing = dict.fromkeys(("conversation_id", "message_id"), conversation["source_id"])
        signals = []
        for score in _scores_in(entry):
            with suppress(Skip):
                signals.append(_signal(score, scores) | pointing)
        if not conversation["messages"] and not signals:
            raise Skip("a trace with no input or output")
        return [conversation, *signals] if conversation["messages"] else signals

    clock = Clock(order=settings.files.date_order)
    return Feed("langfuse", RECORDS, rows, clock, notes=scores.notes).read(document)


FORMATS = [Format("langfuse", RECORDS.recognise, _read, 43)]
