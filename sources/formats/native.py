"""failtrail's own three kinds of file, and the typing of any table that is put in their columns."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import polars as pl

from failtrail.model.batch import CONVERSATIONS, IGNORED, RUN_LABEL_COLUMNS, RUNS, SIGNALS, Batch
from failtrail.model.enums import Kind, RunStatus
from failtrail.model.errors import UnreadableFile
from failtrail.model.settings import Settings
from failtrail.model.settings.files import NATIVE_COLUMNS, REQUIRED_COLUMNS
from failtrail.sources.format import Format
from failtrail.sources.reading import values
from failtrail.sources.reading.columns import typed
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.exchanges import troubled_exchange
from failtrail.sources.reading.messages import chat_messages, conversation_frame, in_order
from failtrail.sources.reading.records import as_text, embedded
from failtrail.sources.reading.tables import Rows, Table
from failtrail.sources.reading.times import Clock
from failtrail.sources.reading.totals import without_totals
from failtrail.sources.reading.unread import filled_votes, raised_escalations

SOURCE = "native"

_FEEDBACK_LISTS = ("signals", "conversations", "value", "data", "tickets", "issues", "result")
_REPLY_NAMES = ("actual_output", "output", "response")
_ANSWERED = r'(?i)"role"\s*:\s*"(assistant|ai|bot|agent|model)"'
_ISO_TIME = r"^\d{4}-\d\d-\d\d[T ]\d\d:\d\d"
_UNREAD_SIGNALS = (
    "{} may hold votes or escalations, and was not read. "
    "To read it, run `failtrail map` on this file, and load it again."
)


def _signals(frame: pl.DataFrame, clock: Clock) -> Batch:
    kinds = values.keywords(frame["kind"], values.KINDS)
    return Batch(SOURCE, signals=typed(frame.with_columns(kinds), clock))


def run_if_empty(results: pl.DataFrame) -> pl.DataFrame | None:
    """A file of no results is still a run, or the gate would go on judging the one before it."""
    return RUNS.frame([{"status": RunStatus.FINISHED.value}]) if results.is_empty() else None


def _results(frame: pl.DataFrame, clock: Clock) -> Batch:
    frame, ignored = without_totals(frame)
    frame = frame.with_columns(
        values.keywords(frame["outcome"], values.OUTCOMES),
        values.keywords(frame["evidence"], values.EVIDENCE),
    )
    frame = typed(_with_messages(_with_alternatives(frame), clock), clock)
    if "run_at" in frame.columns:
        # A name alone may be used every night; with a time it is the run's own id.
        is_timed = pl.col("run_at").is_not_null().any().over("run")
        frame = frame.with_columns(run_key=pl.when(is_timed).then("run"))
    labels = [column.name for column in RUN_LABEL_COLUMNS]
    runs = RUNS.conform(frame).group_by(labels).agg(pl.col("payload_hash").min())
    has_facts = runs["payload_hash"].is_not_null().any()
    return Batch(SOURCE, results=frame, runs=runs if has_facts else run_if_empty(frame), ignored=ignored)


def _cases(frame: pl.DataFrame, clock: Clock) -> Batch:
    return Batch(SOURCE, cases=typed(_with_alternatives(frame).drop("alternatives", strict=False), clock))


def _with_alternatives(frame: pl.DataFrame) -> pl.DataFrame:
    if not frame["expected"].str.starts_with("[").any():
        return frame
    listed = pl.Series(
        [_alternatives(embedded(text)) for text in frame["expected"]], dtype=pl.List(pl.String)
    )
    expected = pl.coalesce(listed.list.join(" | "), "expected")
    return frame.with_columns(expected=expected.replace("", None), alternatives=listed)


def _alternatives(value: Any) -> list[str] | None:
    is_list = isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)
    return [text for text in map(as_text, value) if text] if is_list else None


def _with_messages(frame: pl.DataFrame, clock: Clock) -> pl.DataFrame:
    if frame["messages"].is_null().all():
        return frame.with_columns(messages=pl.lit(None, CONVERSATIONS.schema["messages"]))
    parsed: list[dict[str, Any]] = []
    for text in frame["messages"]:
        try:
            parsed.append({"messages": chat_messages(embedded(text), clock) if text else None})
        except ValueError as error:
            parsed.append({"problem": str(error)})
    found = conversation_frame(parsed)
    return frame.with_columns(found["messages"], problem=pl.coalesce(found["problem"], pl.col("^problem$")))


def _conversations(frame: pl.DataFrame, clock: Clock) -> Batch:
    return conversations_batch(typed(_with_messages(frame, clock), clock))


def conversations_batch(frame: pl.DataFrame) -> Batch:
    """Typed conversations, and a signal for each that ended in an escalation.

    One without messages is a window that was opened and not used, unless it was escalated: then somebody was there.
    """
    frame = frame.with_columns(pl.col("outcome").str.to_lowercase())
    first_sent = pl.col("messages").list.eval(pl.element().struct["sent_at"]).list.min()
    frame = CONVERSATIONS.conform(frame).with_columns(pl.col("occurred_at").fill_null(first_sent))
    is_escalated = values.keywords(frame["outcome"], values.KINDS) == Kind.ESCALATION.value
    is_sound = frame["problem"].is_null()
    is_signal = is_escalated.fill_null(False) & is_sound & frame["source_id"].is_not_null()
    signals = SIGNALS.frame(_escalation(row) for row in frame.filter(is_signal).iter_rows(named=True))
    is_unused = (frame["messages"].list.len().fill_null(0) == 0) & is_sound & ~is_signal
    unused = frame.filter(is_unused).select("line", reason=pl.lit("a conversation without messages"))
    return Batch(
        SOURCE,
        conversations=frame.filter(~is_unused),
        signals=signals,
        ignored=IGNORED.conform(unused),
        is_undated=True,
    )


def _escalation(conversation: dict[str, Any]) -> dict[str, Any]:
    return {
        **conversation,
        **troubled_exchange(in_order(conversation["messages"] or [])),
        "source_id": f"{conversation['source_id']}:escalation",
        "conversation_id": conversation["source_id"],
        "kind": Kind.ESCALATION.value,
    }


BUILDERS = {"signals": _signals, "results": _results, "conversations": _conversations, "cases": _cases}


def stretches(table: Table, kind: str) -> Iterator[Rows]:
    """A run or a test set is judged whole; signals and conversations stream."""
    return iter([table.whole()]) if kind in ("results", "cases") else table.stretches()


def _read(kind: str, document: Document, _: Settings) -> Iterator[Batch]:
    table = document.table(*REQUIRED_COLUMNS[kind])
    assert table
    is_first = True
    for rows in stretches(table, kind):
        if kind == "conversations" and is_first and _has_other_keys(rows.column("messages")):
            raise UnreadableFile(
                "Its messages are not JSON objects with a role. To load it as it is, run `failtrail map` on it."
            )
        is_first = False
        if kind == "conversations" and (apart := _replies_apart(rows)):
            raise UnreadableFile(
                f"Its replies stand under {apart[0]}, and not among its messages. "
                "To load it with them, run `failtrail map` on it."
            )
        frame = rows.select(**{name: name for name in NATIVE_COLUMNS[kind]})
        if kind == "results" and not table.has("actual"):
            frame = frame.with_columns(actual=rows.column(_REPLY_NAMES))
        if kind == "conversations" and not table.has("occurred_at"):
            # Many a chat app's own file has `id` and `messages`, and would else be dated by its load.
            started = rows.column(("created_at", "timestamp"))
            frame = frame.with_columns(occurred_at=pl.when(started.str.contains(_ISO_TIME)).then(started))
        batch = BUILDERS[kind](frame, document.clock)
        batch.refused, batch.columns = rows.refused, table.header
        if kind == "conversations" and (unread := [*filled_votes(rows), *raised_escalations(rows)]):
            batch.has_unread_signals = True
            batch.notes.append(_UNREAD_SIGNALS.format(unread[0]))
        yield batch


def _replies_apart(rows: Rows) -> list[str]:
    unanswered = rows.filter(~rows.column("messages").str.contains(_ANSWERED).fill_null(False))
    return [name for name in _REPLY_NAMES if unanswered.column(name).count()]


def _has_other_keys(messages: pl.Series) -> bool:
    return (
        messages.str.contains(r"^\[\s*\{").any() and not messages.str.contains('"role"', literal=True).any()
    )


def _recognise(kind: str, document: Document) -> bool:
    return document.table(*REQUIRED_COLUMNS[kind]) is not None


def _is_empty_list(document: Document) -> bool:
    """The export of a quiet day. A bare [] is none, since it may be all that a crashed eval left."""
    has_others = any(
        isinstance(value, list) and value and isinstance(value[0], dict) for value in document.json.values()
    )
    return not has_others and any(document.json.get(name) == [] for name in _FEEDBACK_LISTS)


FORMATS = [
    *(
        Format(kind, partial(_recognise, kind), partial(_read, kind), rank)
        for rank, kind in enumerate(("signals", "results", "conversations"), 60)
    ),
    Format("empty", _is_empty_list, lambda *_: [Batch(SOURCE, notes=["It holds no records."])], 99),
]
