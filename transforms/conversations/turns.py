"""Conversations as messages marked with their cues. The marking is done for all of them at once."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl

from failtrail.transforms.language import cues

# A cue stands early in a message, and a pasted document would only slow the search.
READ_CHARACTERS = 1500


class Turn(NamedTuple):
    position: int
    role: str
    text: str
    tool_name: str | None
    reply_to: str | None
    calls: list[dict[str, Any]] | None
    tool_failed: bool
    tool_declined: bool
    claims_success: bool
    # A reply with a value, a weekday or a denial, which a later one could contradict.
    is_particular: bool
    # The sentences in which an agent asks for something.
    request: str | None
    # A bit for each of cues.SLOTS.
    asks_for: int
    gives: int
    corrects: bool
    said_already: bool
    requests_action: bool


def claims_success(reply: pl.Expr) -> pl.Expr:
    is_claim = reply.str.contains(cues.CLAIMS_SUCCESS)
    stated = pl.when(is_claim).then(reply).str.replace_all(cues.CONDITIONAL, " ")
    return (stated.str.contains(cues.CLAIMS_SUCCESS) & ~stated.str.contains(cues.ADMITS_FAILURE)).fill_null(
        False
    )


def marked(conversations: pl.DataFrame) -> Iterator[tuple[int, list[Turn]]]:
    """The messages of each row of a frame with `messages`, by row number."""
    role, text, trace = pl.col("role"), pl.col("text"), pl.col("trace")
    by_agent, by_user = (pl.when(role == name).then(text) for name in ("assistant", "user"))
    frame = (
        conversations.lazy()
        .select("messages", row=pl.int_range(pl.len()), position=pl.int_ranges(pl.col("messages").list.len()))
        .filter(pl.col("messages").list.len() > 1)
        .explode("messages", "position")
        .unnest("messages")
        .filter(role != "system")
        .with_columns(text=pl.col("content").fill_null("").str.head(READ_CHARACTERS).str.strip_chars())
        .with_columns(request=by_agent.str.extract_all(cues.ASKS).list.join("\n"), by_user=by_user)
        .with_columns(
            calls="tool_calls",
            tool_failed=(trace == "tool_error")
            | ((role == "tool") & trace.str.starts_with("error"))
            | pl.when(role == "tool").then(text).str.contains(cues.TOOL_FAILED),
            tool_declined=pl.when(role == "tool")
            .then(text)
            .str.replace_all(cues.NO_ERROR, "")
            .str.contains(cues.TOOL_DECLINED),
            claims_success=claims_success(by_agent),
            is_particular=by_agent.str.contains("(?i)[0-9]|day|not|n['’]t|non-|[周不没]"),
            asks_for=_slots(pl.col("request"), [asked for asked, _ in cues.SLOTS]),
            gives=_slots(pl.col("by_user"), [given for _, given in cues.SLOTS]),
            corrects=pl.col("by_user").str.contains(cues.CORRECTS),
            said_already=pl.col("by_user").str.contains(cues.SAID_ALREADY),
            requests_action=pl.col("by_user").str.contains(cues.REQUESTS_ACTION),
        )
        .select("row", *Turn._fields)
        .with_columns(pl.col(pl.Boolean).fill_null(False))
        .collect()
    )
    messages = list(map(Turn._make, frame.drop("row").iter_rows()))
    start = 0
    for length, row in frame["row"].rle().struct.unnest().iter_rows():
        yield row, messages[start : start + length]
        start += length


def _slots(text: pl.Expr, patterns: list[str]) -> pl.Expr:
    likely = pl.when(text.str.contains("|".join(patterns))).then(text)
    return pl.sum_horizontal(
        likely.str.contains(pattern).cast(pl.Int64) * (1 << bit) for bit, pattern in enumerate(patterns)
    )
