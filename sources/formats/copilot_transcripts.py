"""Copilot Studio transcripts: Dataverse rows in any container, and bare lists of activities or messages."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

import polars as pl

from failtrail.model.batch import IGNORED, REFUSED, SIGNALS, Batch
from failtrail.model.enums import Kind
from failtrail.model.settings import Settings
from failtrail.model.settings.files import FileSettings
from failtrail.sources.format import Format
from failtrail.sources.formats.copilot_activities import DESIGNED, Activity, Stretch, Vote
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.exchanges import exchange_at, troubled_exchange
from failtrail.sources.reading.messages import conversation_frame
from failtrail.sources.reading.records import MISSHAPEN, Row, as_text, dig, parse_json, record
from failtrail.sources.reading.tables import Rows, Table, joined, record_rows
from failtrail.sources.reading.times import Clock

SOURCE = "copilot_studio"
IN_TEST_PANE = "a maker's test, not production (files.keep_test_pane keeps these)"
NO_FEEDBACK = "It holds no feedback: no thumbs, hand-offs or low ratings."

_CONTENT = ("content", "activities")
_GUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_CHILD_ID = re.compile(rf"{_GUID}_{_GUID}(_|$)", re.IGNORECASE)


@dataclass
class _Reading:
    """What has been made of the rows so far."""

    files: FileSettings
    # The agents that wrote rows for each conversation.
    agents: dict[str, set[str | None]] = field(default_factory=dict)
    conversations: list[Row] = field(default_factory=list)
    signals: list[Row] = field(default_factory=list)
    ignored: list[Row] = field(default_factory=list)
    refused: list[Row] = field(default_factory=list)
    has_feedback: bool = False

    def batch(self, columns: list[str], is_last: bool) -> Batch:
        self.has_feedback |= bool(self.signals)
        batch = Batch(
            SOURCE,
            conversations=conversation_frame(self.conversations),
            signals=SIGNALS.frame(self.signals),
            ignored=IGNORED.frame(self.ignored),
            refused=REFUSED.frame(self.refused),
            columns=columns,
            notes=[NO_FEEDBACK] if is_last and not self.has_feedback else [],
        )
        self.conversations, self.signals, self.ignored, self.refused = [], [], [], []
        return batch

    def add_rows(self, rows: list[Row]) -> None:
        """The rows of one stretch, whose `content` is still text."""
        sound = []
        for row in sorted(rows, key=lambda row: (row["part"], row["line"])):
            try:
                sound.append(row | {"activities": _activities(row["content"])})
            except ValueError as error:
                self.refused.append({"line": row["line"], "reason": str(error)})
        if sound:
            self.add(sound)

    def add(self, rows: list[Row]) -> None:
        # A row that stands twice is read once, and given twice so that it counts as a repeat.
        parts = {row["part"]: row["activities"] for row in rows}
        try:
            stretch = Stretch(list(parts.values()))
        except MISSHAPEN:
            reason = "an activity in the transcript is not laid out as Copilot Studio writes it"
            self.refused += [{"line": row["line"], "reason": reason} for row in rows]
            return
        first = rows[0]
        conversation = first.get("conversation") or stretch.conversation_id or first.get("row_id")
        agent = first.get("agent") or stretch.bot_name or first.get("bot_id")
        if stretch.is_test and not self.files.keep_test_pane:
            self.ignored += [{"line": row["line"], "reason": IN_TEST_PANE} for row in rows]
        elif stretch.is_between_agents or self._is_child(conversation, first.get("agent")):
            reason = "a child agent's part of a conversation, which counts under its parent"
            self.ignored += [{"line": row["line"], "reason": reason} for row in rows]
        else:
            self._keep(
                rows, list(parts), stretch, conversation or dig(stretch.messages, 0, "message_id"), agent
            )

    def _is_child(self, conversation: str | None, agent: str | None) -> bool:
        if not conversation or "_" not in conversation:
            return False
        parents = (conversation[: mark.start()] for mark in re.finditer("_", conversation[:500]))
        return bool(_CHILD_ID.match(conversation)) or any(
            self.agents.get(p, set()) - {agent} for p in parents
        )

    def _keep(
        self, rows: list[Row], parts: list[str], stretch: Stretch, conversation: str | None, agent: Any
    ) -> None:
        written = max(filter(None, (row.get("written") for row in rows)), default=None)
        start: datetime | None = rows[0].get("start") or stretch.started_at or written
        began = f"{start:%Y-%m-%dT%H:%M:%SZ}" if start else ""
        # An export can hold only some parts of a stretch. The reading that had more of them wins.
        fuller = timedelta(microseconds=len(parts) - 1)
        edited = written or start
        common = {
            "agent": agent,
            "channel": stretch.channel,
            "user_id": next(filter(None, stretch.people.values()), None),
            "names": sorted(stretch.names),
            "updated_at": edited and edited + fuller,
        }
        ends = [0, *stretch.part_ends]
        for row in rows:
            place = parts.index(row["part"])
            self.conversations.append(
                common
                | {
                    "line": row["line"],
                    "source_id": conversation,
                    "segment": f"{began} {row['part']}",
                    "occurred_at": start,
                    "outcome": stretch.outcome,
                    "messages": stretch.messages[ends[place] : ends[place + 1]],
                }
            )
        for key, place, signal in _signals(stretch, began, self.files.low_csat):
            part = next(
                (part for part, end in zip(parts, stretch.part_ends, strict=True) if place < end), parts[-1]
            )
            at = signal["occurred_at"] or start
            signal |= {
                "line": next(row["line"] for row in rows if row["part"] == part),
                "source_id": conversation and f"{conversation}:{key}",
                "conversation_id": conversation,
                "occurred_at": at,
            }
            if "message_id" in signal:
                signal["updated_at"] = at and at + fuller
            self.signals.append(common | signal)


def _signals(stretch: Stretch, began: str, low_csat: int) -> Iterator[tuple[str, int, Row]]:
    """Each signal, with its key within the conversation and its place among the messages."""
    latest = {}
    for vote in stretch.votes:
        key, signal = _thumb(stretch, vote, began)
        latest[key] = (key, vote.place, signal)
    yield from latest.values()
    if handoff := stretch.handoff:
        reasons = sorted(filter(None, stretch.handoff_reasons))
        signal = escalation(stretch.messages[: handoff.place], reasons)
        yield f"{began}:escalation", handoff.place, signal | {"occurred_at": handoff.at}
    if stretch.ratings:
        score, rated = min(stretch.ratings, key=lambda rating: rating[0])
        if score <= low_csat:
            signal = low_rating(stretch.messages[: rated.place], score)
            yield f"{began}:csat", rated.place, signal | {"occurred_at": rated.at}


def escalation(messages: list[Row], reasons: list[str]) -> Row:
    return troubled_exchange(messages) | {
        "kind": Kind.ESCALATION.value,
        "is_designed": bool(reasons) and all(reason.lower() == DESIGNED for reason in reasons),
        "details": as_text({"outcome_reason": ", ".join(reasons)}) if reasons else None,
    }


def low_rating(messages: list[Row], score: float) -> Row:
    return troubled_exchange(messages) | {"kind": Kind.THUMBS_DOWN.value, "details": as_text({"csat": score})}


def _thumb(stretch: Stretch, vote: Vote, began: str) -> tuple[str, Row]:
    messages = stretch.messages
    if vote.message_id:
        places = [p for p, message in enumerate(messages) if message["message_id"] == vote.message_id]
    else:
        places = [p for p, message in enumerate(messages[: vote.place]) if message["role"] == "assistant"]
    rated = vote.message_id or (messages[places[-1]]["message_id"] if places else None)
    target = rated or f"{began} {places[-1:]}"
    # The id is stored as it is, and a sender's id can be an e-mail address.
    key = hashlib.sha256(f"{target}\n{vote.voter}".encode()).hexdigest()[:16]
    signal = {"kind": vote.kind.value, "occurred_at": vote.at, "message_id": rated, "comment": vote.comment}
    if vote.voter:
        signal["user_id"] = stretch.people[vote.voter]
    return f"vote:{key}", signal | (exchange_at(messages, places[-1]) if places else {})


def _activities(content: str | None) -> list[Activity]:
    try:
        found = parse_json(content or "")
    except ValueError:
        cause = (
            "is cut off where Excel cuts a cell"
            if len(content or "") in range(32_700, 32_768)
            else "is not valid JSON"
        )
        raise ValueError(f"content {cause}; load the export as it was downloaded, not saved again") from None
    found = found.get("activities") if isinstance(found, dict) else found
    if not isinstance(found, list) or not all(isinstance(activity, dict) for activity in found):
        raise ValueError("content is not a list of activities")
    return found


def _described(rows: Rows, clock: Clock) -> pl.DataFrame:
    frame = rows.select(
        content=_CONTENT,
        row_id="conversationtranscriptid",
        name="name",
        conversation="conversationid",
        bot_id="metadata.BotId",
        agent="metadata.BotName",
        schema_name="bot_conversationtranscriptid.schemaname",
        batch="metadata.BatchId",
        start="conversationstarttime",
        written="createdon",
    )
    # A conversation's id may hold underscores of its own, so only the bot's id is taken off the name.
    suffix = "_" + pl.col("bot_id").str.to_lowercase()
    named = (
        pl.when(pl.col("name").str.to_lowercase().str.ends_with(suffix))
        .then(pl.col("name").str.head(-suffix.str.len_chars().cast(pl.Int64)))
        .otherwise(pl.col("name").str.replace(f"(?i)_{_GUID}$", ""))
    )
    number = pl.col("batch").cast(pl.UInt32, strict=False).cast(pl.String).str.zfill(6)
    return frame.with_columns(
        conversation=pl.coalesce("conversation", named),
        agent=pl.coalesce("agent", "schema_name"),
        part=pl.coalesce(number, "000000 " + pl.col("row_id").str.to_lowercase(), pl.lit("000000")),
        start=clock.times(frame["start"], frame["line"]),
        written=clock.times(frame["written"], frame["line"]),
    )


def _row_batches(
    stretches: Callable[[], Iterable[Rows]], header: list[str], files: FileSettings
) -> Iterator[Batch]:
    """Two passes, so that a file of any size streams: the first finds which rows belong together."""
    clock, reading = Clock(order=files.date_order), _Reading(files)
    sizes: Counter[tuple[str, datetime]] = Counter()
    steps = 0
    for rows in stretches():
        steps += 1
        keys = _described(rows, clock).select("conversation", "start", "agent").drop_nulls("conversation")
        for conversation, start, agent in keys.iter_rows():
            reading.agents.setdefault(conversation, set()).add(agent)
            sizes[conversation, start] += start is not None

    waiting: defaultdict[tuple[str, datetime], list[Row]] = defaultdict(list)
    for step, rows in enumerate(stretches(), 1):
        reading.refused += rows.refused.to_dicts()
        for row in _described(rows, clock).iter_rows(named=True):
            key = (row["conversation"], row["start"])
            waiting[key].append(row)
            if len(waiting[key]) >= sizes[key]:
                reading.add_rows(waiting.pop(key))
        yield reading.batch(header, is_last=step == steps)


def transcript_batch(rows: list[dict[str, Any]], settings: Settings) -> Batch:
    """Rows of the Dataverse Web API. All the rows of a stretch should come in one call."""
    records = (record(place, row) for place, row in enumerate(rows, 1))
    whole = joined(list(record_rows(records, [])))
    (batch,) = _row_batches(lambda: [whole], whole.header, settings.files)
    batch.notes = []
    return batch


def _rows_table(document: Document) -> Table | None:
    if table := document.table(_CONTENT, ("conversationtranscriptid", "conversationstarttime")):
        return table
    table = document.table(_CONTENT, ("conversationid", "name", "createdon", "activities"))
    sample = next(table.stretches()).column(_CONTENT).head(20) if table else None
    has_activities = (
        sample is not None and sample.str.contains(r'(?s)^(\{.*"activities"|\[\s*\{.*"from")').any()
    )
    return table if has_activities else None


def _read_rows(document: Document, settings: Settings) -> Iterator[Batch]:
    table = _rows_table(document)
    assert table
    return _row_batches(table.stretches, table.header, settings.files)


def _activities_path(document: Document) -> tuple[str, ...]:
    return ("activities",) if document.first("activities") else ()


def _is_activity_list(document: Document) -> bool:
    items = dig(document.outline, *_activities_path(document))
    return isinstance(items, list) and any(
        _is_flat(item) or "role" in item.get("from", ()) for item in items[:20]
    )


def _is_flat(item: Activity) -> bool:
    return item.get("role") == "bot" and "text" in item and "type" not in item


def _read_activity_list(document: Document, settings: Settings) -> Iterator[Batch]:
    reading = _Reading(settings.files)
    talks: dict[str | None, Row] = {}
    current = None
    for line, item, refusal in document.records(*_activities_path(document)):
        if refusal:
            reading.refused.append(refusal)
            continue
        if "role" in item and "from" not in item:
            item = {**item, "type": "message", "from": {"role": item["role"]}}
        # Activities that name no conversation belong with their neighbours.
        stated = as_text(dig(item, "conversation", "id"))
        if stated and None in talks:
            talks[stated] = talks.pop(None)
        current = stated or current
        talks.setdefault(current, {"line": line, "part": "000000", "activities": []})["activities"].append(
            item
        )
    for talk in talks.values():
        reading.add([talk])
    yield reading.batch([], is_last=True)


FORMATS = [
    Format("copilot-activities", _is_activity_list, _read_activity_list, 30),
    Format("copilot-transcripts", _rows_table, _read_rows, 31),
]
