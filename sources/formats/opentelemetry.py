"""OTLP JSON: `gen_ai.evaluation.result` events, and the GenAI spans that they are about."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from failtrail.model.batch import RESPONSES, Batch
from failtrail.model.settings import Settings
from failtrail.sources.feedback.layout import Entry, Feed, Layout, Skip, is_json
from failtrail.sources.feedback.model_calls import Call
from failtrail.sources.feedback.scores import Score, Scores
from failtrail.sources.format import Format
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.exchanges import last_exchange
from failtrail.sources.reading.records import MISSHAPEN, Record, Row, dig
from failtrail.sources.reading.times import Clock

EVALUATION = "gen_ai.evaluation.result"
_PLACE = "_place"
# The ids of a trace and of a span in it.
Span = tuple[str | None, str | None]
_NESTING = (("resourceSpans", "scopeSpans", "spans"), ("resourceLogs", "scopeLogs", "logRecords"))
# A record here is a span, log record or evaluation event, with its attributes beside its own keys.
# Names ignore punctuation, so gen_ai_response_id finds gen_ai.response.id.
RECORDS = Layout(
    {
        "occurred_at": ("timeUnixNano", "startTimeUnixNano", "observedTimeUnixNano"),
        "updated_at": ("endTimeUnixNano", "timeUnixNano", "observedTimeUnixNano"),
        "user_id": ("user_id", "enduser_id"),
        "agent_version": "gen_ai_agent_version",
        "environment": ("deployment_environment_name", "deployment_environment"),
        "event": "eventName",
        "trace": "traceId",
        "span": "spanId",
        "response": "gen_ai_response_id",
        "conversation": "gen_ai_conversation_id",
        "input": "gen_ai_input_messages",
        "output": "gen_ai_output_messages",
        "body": ("body", "gen_ai_event_content"),
        "content": ("content", "message"),
        "name": "gen_ai_evaluation_name",
        "value": "gen_ai_evaluation_score_value",
        "label": "gen_ai_evaluation_score_label",
        "comment": "gen_ai_evaluation_explanation",
        "error": "error_type",
    },
    marks=(),
)


def _recognise(document: Document) -> bool:
    return is_json(document) and any(outer in document.first() for outer, _, _ in _NESTING)


def _value(wrapped: Row) -> Any:
    if "arrayValue" in wrapped:
        return [_value(item) for item in wrapped["arrayValue"].get("values", ())]
    if "kvlistValue" in wrapped:
        return _attributes(wrapped["kvlistValue"].get("values"))
    return next(iter(wrapped.values()), None)


def _attributes(listed: Any) -> Row:
    return {str(item["key"]): _value(item.get("value") or {}) for item in listed or ()}


def _own(item: Row) -> Row:
    # A time of 0 means that it is not known.
    own = {key: value for key, value in item.items() if value not in (0, "0")}
    return own | {"body": _value(item.get("body") or {})} | _attributes(item.get("attributes"))


def _flattened(envelope: Row) -> Iterator[Row]:
    for outer, middle, inner in _NESTING:
        for resource in envelope.get(outer) or ():
            shared = _attributes(dig(resource, "resource", "attributes"))
            for item in (item for scope in resource.get(middle) or () for item in scope.get(inner) or ()):
                yield (own := shared | _own(item))
                place = {key: own.get(key) for key in ("traceId", "spanId", "user.id", "enduser.id")}
                for event in item.get("events") or ():
                    if str(event.get("name")).startswith("gen_ai."):
                        yield shared | place | _own(event) | {"eventName": event["name"]}


def _records(document: Document) -> Iterator[Record]:
    places = count(1)
    for envelope in document.records():
        items = None
        with suppress(*MISSHAPEN):
            items = None if envelope.refusal else list(_flattened(envelope.value))
        if items is None:
            place = next(places)
            yield Record(
                place, {}, {"line": place, "reason": f"line {envelope.line} is not an OTLP envelope"}
            )
        for item, place in zip(items or (), places, strict=False):
            yield Record(place, item | {_PLACE: place})


def _score(entry: Entry) -> Score:
    values = (entry.get("value"), entry.get("label"))
    return Score(entry.text("name") or "", values, comment=entry.text("comment"))


def _id(entry: Entry, name: str) -> str | None:
    return (entry.text(name) or "").lower() or None


def _read(document: Document, settings: Settings) -> Iterator[Batch]:
    scores = Scores(settings.feedback)
    calls: dict[Span, Call] = {}
    responses: dict[str | None, Span] = {}
    for found in _records(document):
        entry = Entry(found.value, RECORDS)
        if _is_evaluation(entry):
            scores.observe(_score(entry))
            continue
        span = _span(entry)
        if response := entry.text("response"):
            responses[response] = span
        with suppress(*MISSHAPEN):
            if (call := calls.get(span) or Call(span[0])).add(entry, found.line):
                calls[span] = call
    finals: dict[str | None, Call] = {}
    for span, call in list(calls.items()):
        try:
            finals[call.trace] = max(call, finals.get(call.trace, call), key=lambda it: it.finality)
        except MISSHAPEN:
            del calls[span]

    def rows(entry: Entry) -> Iterator[Row]:
        scores.check_environment(entry.text("environment"))
        trace, span, response = _id(entry, "trace"), _id(entry, "span"), entry.text("response")
        common = entry.texts("occurred_at", "updated_at", "user_id", "agent_version")
        final = finals.get(trace)
        if _is_evaluation(entry):
            if entry.get("error"):
                raise Skip("the evaluator failed")
            # A vote that comes in a request of its own has that request's trace, so its response comes first.
            rated = responses.get(response) or (trace, span)
            is_open = response and response not in responses and rated not in calls
            parts = (trace, span, response, entry.text("name"), common["occurred_at"])
            yield {
                **common,
                **scores.signal(_score(entry)),
                **(last_exchange(calls[rated].messages) if rated in calls else {}),
                "source_id": "/".join(filter(None, parts)),
                "conversation_id": rated[0] or entry.text("conversation") or response,
                "message_id": response if is_open else rated[0],
            }
        elif trace and final and final.place == entry.raw[_PLACE] and final.messages:
            yield common | {"source_id": trace, "messages": final.messages}
        else:
            raise Skip("neither an evaluation nor the end of its trace's last call to a model")

    feed = Feed("opentelemetry", RECORDS, rows, Clock(), notes=scores.notes)
    if traced := [
        {"response_id": id, "conversation_id": span[0]} for id, span in responses.items() if span[0]
    ]:
        yield Batch("opentelemetry", responses=RESPONSES.frame(traced))
    yield from feed.read(document, _records(document))


def _is_evaluation(entry: Entry) -> bool:
    return entry.text("event") == EVALUATION or bool(entry.get("name"))


def _span(entry: Entry) -> Span:
    """An event that was logged outside any span is known by its response."""
    return _id(entry, "trace"), _id(entry, "span") or entry.text("response")


FORMATS = [Format("opentelemetry", _recognise, _read, 40)]
