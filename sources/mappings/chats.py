"""Chat logs: a list of turns in each row, or a row for each message or exchange, with the votes in them."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any

import polars as pl

from failtrail.model.batch import REFUSED, SIGNALS, Batch
from failtrail.model.enums import Kind
from failtrail.model.settings.files import IGNORE, ROLES, Mapping, TurnField
from failtrail.sources.formats import native
from failtrail.sources.mappings.columns import (
    OTHERWISE,
    joined_cells,
    listed,
    translated_cells,
    vote_cells,
    wording,
)
from failtrail.sources.mappings.turns import turns_in
from failtrail.sources.reading import values
from failtrail.sources.reading.columns import typed
from failtrail.sources.reading.exchanges import Message, exchange_at, troubled_exchange
from failtrail.sources.reading.messages import ROLE_NAMES, chat_messages, conversation_frame
from failtrail.sources.reading.nested import at_path
from failtrail.sources.reading.parts import content_text
from failtrail.sources.reading.results import fingerprint
from failtrail.sources.reading.tables import Rows, text_cells
from failtrail.sources.reading.times import Clock

_OPENAI: dict[TurnField, str | list[str]] = {"role": "role", "text": "content", "id": "id"}
_TEXTS = ("text", "question", "reply")
# These keys of a message are read whatever the mapping says.
TOOL_KEYS = ("tool_calls", "function_call", "tool_call_id", "name", "error", "is_error")
_ROLE_WORDS = ROLE_NAMES | {role: role for role in ROLES}
_SHARED = ("agent", "agent_version", "user_id", "names", "channel", "updated_at")


@dataclass(slots=True)
class Turn:
    """A message, or an exchange of question and reply."""

    # The conversation's place in the batch.
    chat: int
    line: int
    tools: dict[str, Any]
    role: str | None = None
    text: str | None = None
    question: str | None = None
    reply: str | None = None
    id: str | None = None
    time: str | None = None
    sent_at: datetime | None = None
    position: float | None = None
    vote: str | None = None
    comment: str | None = None
    escalation: bool | None = None


class ChatReader:
    def __init__(self, mapping: Mapping, name: str, clock: Clock) -> None:
        self._mapping, self._name, self._clock = mapping, name, clock
        self._fields = mapping.turns or _OPENAI
        self._is_listed = bool(mapping.columns.get("messages")) or not mapping.turns
        self._made_ids: Counter[str] = Counter()

    @property
    def joins_rows(self) -> bool:
        """Whether a conversation's rows may lie anywhere in the file."""
        return not self._is_listed

    def batch(self, frame: pl.DataFrame, rows: Rows) -> Batch:
        """`frame` holds the native columns of `rows`."""
        if self._is_listed:
            chats, turns, refused = self._from_lists(frame)
        else:
            chats, turns, refused = self._from_rows(frame, rows)
        by_chat = {
            chat: list(own)
            for chat, own in groupby(sorted(turns, key=attrgetter("chat")), attrgetter("chat"))
        }
        # Only a mapping can say that a column named kind or comment is about the conversation.
        chats = chats.with_columns(
            pl.lit(None, pl.String).alias(name)
            for name in ("kind", "comment")
            if name not in self._mapping.columns
        )
        is_escalated = pl.int_range(pl.len()).is_in([turn.chat for turn in turns if turn.escalation])
        chats = chats.with_columns(
            values.keywords(chats["kind"], values.KINDS),
            outcome=pl.when(is_escalated).then(pl.lit("escalated")).otherwise("outcome"),
        )
        starts, chats = chats["occurred_at"], typed(chats.drop("messages", "reply"), self._clock)
        built: list[dict[str, Any]] = []
        signals: list[dict[str, Any]] = []
        for place, chat in enumerate(chats.iter_rows(named=True)):
            own = _in_order([turn for turn in by_chat.get(place, []) if turn.role != IGNORE])
            if unknown := [turn.line for turn in own if "role" in self._fields and turn.role not in ROLES]:
                reason = f"a message's role is not known; add it to mappings.{self._name}.values.role"
                refused += [{"line": line, "reason": reason} for line in dict.fromkeys(unknown)]
                own = [turn for turn in own if turn.line not in unknown]
            said = [pair for turn in _with_late_votes(own) for pair in _messages(turn)]
            try:
                messages = [
                    message | {"sent_at": turn.sent_at}
                    for (turn, _), message in zip(said, chat_messages([raw for _, raw in said]), strict=True)
                ]
            except ValueError as error:
                refused.append({"line": chat["line"], "reason": str(error)})
                messages = []
            if messages:
                chat["source_id"] = chat["source_id"] or self._made_id(messages, starts[place] or own[0].time)
                signals += _votes(chat, messages, [turn for turn, _ in said])
            built.append({"messages": messages or None, "source_id": chat["source_id"]})
        chats = chats.with_columns(conversation_frame(built).select("messages", "source_id"))
        is_refused = pl.col("messages").is_null() & pl.col("line").is_in([row["line"] for row in refused])
        batch = native.conversations_batch(chats.filter(~is_refused))
        assert batch.signals is not None
        batch.signals = pl.concat([batch.signals, SIGNALS.frame(signals)])
        batch.refused = REFUSED.frame(refused)
        if frame.height > chats.height:
            batch.notes.append(
                f"Its {frame.height:,} rows are joined into conversations, and those are counted."
            )
        return batch

    def _from_lists(self, frame: pl.DataFrame) -> tuple[pl.DataFrame, list[Turn], list[dict[str, Any]]]:
        speakers = [name for name in self._mapping.values.get("role", ()) if name != OTHERWISE]
        turns, items, refused = [], [], []
        for chat, (line, cell) in enumerate(frame.select("line", "messages").iter_rows()):
            if (found := turns_in(cell, speakers) if cell else []) is None:
                refused.append({"line": line, "reason": "messages is not a list of turns, or a transcript"})
            for item in found or ():
                items.append(item)
                turns.append(Turn(chat, line, {key: item[key] for key in TOOL_KEYS if key in item}))
        cells = self._cells(lambda path: text_cells([content_text(at_path(item, path)) for item in items]))
        if items and not any(cells[field].count() for field in _TEXTS if field in cells):
            reason = (
                f"its messages lack the keys of mappings.{self._name}.turns; run `failtrail map` on the file"
            )
            return frame, [], [{"line": line, "reason": reason} for line in frame["line"]]
        turns = self._filled(turns, cells)
        if self._mapping.columns.get("reply"):
            endings = enumerate(frame.select("line", "reply").iter_rows())
            turns += [Turn(chat, line, {}, "assistant", reply) for chat, (line, reply) in endings if reply]
        return frame, turns, refused

    def _from_rows(
        self, frame: pl.DataFrame, rows: Rows
    ) -> tuple[pl.DataFrame, list[Turn], list[dict[str, Any]]]:
        # A digit that was typed at full width names the same session.
        frame = frame.with_columns(pl.col("id").str.normalize("NFKC"))
        keys = (
            rows.column(self._mapping.group_by).str.normalize("NFKC")
            if self._mapping.group_by
            else frame["id"]
        )
        keys = keys.set(keys.str.contains(values.NOTHING).fill_null(False), None)
        cells = self._cells(rows.column)
        loose = pl.when(_opens_a_chat(cells)).then("place").forward_fill().fill_null(0)
        frame = frame.with_row_index("place").with_columns(key=keys)
        first = pl.when(pl.col("key").is_null()).then(loose).otherwise(pl.col("place").min().over("key") + 1)
        frame = frame.with_columns(chat=pl.struct(pl.col("key").is_null(), first=first).rank("dense") - 1)
        turns = [Turn(chat, line, {}) for chat, line in frame.select("chat", "line").iter_rows()]
        turns = self._filled(turns, cells)
        refused = []
        if "role" in self._fields and 0 < keys.null_count() < len(keys):
            strays = dict.fromkeys(rows.lines.filter(keys.is_null()))
            refused = [{"line": line, "reason": "the message names no conversation"} for line in strays]
            turns = [turn for turn in turns if turn.line not in strays]
        chats = frame.drop("place", "key").group_by("chat").agg(pl.all().drop_nulls().first())
        return chats.sort("chat").drop("chat"), turns, refused

    def _cells(self, column: Callable[[str], pl.Series]) -> dict[TurnField, pl.Series]:
        cells: dict[TurnField, pl.Series] = {}
        for field, paths in self._fields.items():
            parts = {path: column(path) for path in listed(paths)}
            if field == "vote":
                cells[field] = vote_cells(parts, self._mapping.values.get(field, {}))
            else:
                cells[field] = wording(joined_cells(list(parts.values())))
        return cells

    def _filled(self, turns: list[Turn], cells: dict[TurnField, pl.Series]) -> list[Turn]:
        """The turns with their fields typed."""
        columns: dict[str, pl.Series] = {**cells}  # type: ignore[dict-item]
        for field, words in (("role", _ROLE_WORDS), ("vote", values.KINDS)):
            if field in columns:
                own = translated_cells(columns[field], self._mapping.values.get(field, {}), is_judgement=True)
                columns[field] = values.keywords(own, words)
        if "time" in columns:
            columns["sent_at"] = self._clock.times(
                columns["time"], pl.Series([turn.line for turn in turns], dtype=pl.Int64)
            )
        if "position" in columns:
            columns["position"] = values.numbers(columns["position"])
        if "escalation" in columns:
            # A flag, or a status of which one value says so.
            flags = columns["escalation"]
            is_said = values.keywords(flags, values.KINDS) == Kind.ESCALATION.value
            columns["escalation"] = values.booleans(flags).fill_null(is_said)
        for field, column in columns.items():
            for turn, value in zip(turns, column.to_list(), strict=True):
                setattr(turn, field, value)
        return turns

    def _made_id(self, messages: list[Message], start: str | None) -> str:
        """From its start, so that it may grow; without a time, from all that was said."""
        opening = next((place for place, message in enumerate(messages) if message["role"] == "user"), 0)
        said = [message["content"] for message in (messages[: opening + 1] if start else messages)]
        made = f"chat-{fingerprint([start, said], 12)}"
        self._made_ids[made] += 1
        return made if self._made_ids[made] == 1 else f"{made}-{self._made_ids[made]}"


def _opens_a_chat(cells: dict[TurnField, pl.Series]) -> pl.Series | bool:
    """With no session, messages are one conversation and each exchange its own. A reply may follow its question."""
    if "role" in cells:
        return False
    is_asked = cells["question"].is_not_null()
    if "reply" not in cells:
        return is_asked
    is_answered = cells["reply"].is_not_null()
    return is_asked | (is_answered & is_answered.shift(fill_value=False))


def _in_order(turns: list[Turn]) -> list[Turn]:
    if all(turn.position is not None for turn in turns):
        turns = sorted(turns, key=attrgetter("position"))
    times = [turn.sent_at for turn in turns if turn.sent_at]
    if len(times) < max(len(turns), 2):
        return turns
    # In a log that is newest first, so are the messages of one minute.
    if times[0] > times[-1] and all(later <= earlier for earlier, later in pairwise(times)):
        turns = turns[::-1]
    return sorted(turns, key=attrgetter("sent_at"))


def _with_late_votes(turns: list[Turn]) -> list[Turn]:
    """A row that holds only a vote is about the exchange before it."""
    kept: list[Turn] = []
    for turn in turns:
        is_vote = (turn.vote or turn.comment) and not (turn.role or turn.question or turn.reply)
        if is_vote and kept and kept[-1].reply and not kept[-1].vote:
            kept[-1] = replace(kept[-1], vote=turn.vote, comment=turn.comment or kept[-1].comment)
        else:
            kept.append(turn)
    return kept


def _messages(turn: Turn) -> Iterator[tuple[Turn, dict[str, Any]]]:
    """As OpenAI writes them. An exchange's vote and id are its reply's."""
    if turn.role:
        yield turn, turn.tools | {"role": turn.role, "content": turn.text, "id": turn.id}
        return
    if turn.question:
        yield Turn(turn.chat, turn.line, {}, sent_at=turn.sent_at), {"role": "user", "content": turn.question}
    if turn.reply or turn.vote not in (None, IGNORE) or turn.comment:
        yield turn, {"role": "assistant", "content": turn.reply, "id": turn.id}


def _votes(chat: dict[str, Any], messages: list[Message], turns: list[Turn]) -> Iterator[dict[str, Any]]:
    shared = {name: chat.get(name) for name in ("line", "problem", *_SHARED)}
    shared |= {"conversation_id": chat["source_id"]}
    for place, turn in enumerate(turns):
        if turn.vote == IGNORE or not (turn.vote or turn.comment):
            continue
        is_copy = turn.role == "user" and any(
            other.role == "assistant" and (other.vote, other.comment) == (turn.vote, turn.comment)
            for other in turns[max(place - 1, 0) : place + 2]
        )
        if is_copy:
            continue
        # A vote that stands on a user's message is about the reply before it.
        rated = next((at for at in range(place, -1, -1) if messages[at]["role"] == "assistant"), None)
        about = troubled_exchange(messages[: place + 2]) if rated is None else exchange_at(messages, rated)
        yield (
            shared
            | about
            | {
                "source_id": f"{chat['source_id']}:{place}",
                "kind": turn.vote or Kind.COMMENT.value,
                "comment": turn.comment,
                "message_id": None if rated is None else messages[rated]["message_id"],
                "occurred_at": turn.sent_at or chat.get("occurred_at"),
            }
        )
    if chat["kind"] != IGNORE and (chat["kind"] or chat["comment"]):
        yield (
            shared
            | troubled_exchange(messages)
            | {
                "source_id": f"{chat['source_id']}:vote",
                "kind": chat["kind"] or Kind.COMMENT.value,
                "comment": chat["comment"],
                "occurred_at": messages[-1]["sent_at"] or chat.get("occurred_at"),
            }
        )
