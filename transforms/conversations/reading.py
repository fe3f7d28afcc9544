"""Reads conversations: their critical turns, their findings, and the signs of risk in each reply."""

from dataclasses import dataclass

import polars as pl

from failtrail.transforms.conversations import (
    findings,
    passages,
    reaction_findings,
    reply_findings,
    tool_findings,
)
from failtrail.transforms.conversations.actions import Fault, calls_in
from failtrail.transforms.conversations.critical_turn import find_faults
from failtrail.transforms.conversations.defects import with_defects
from failtrail.transforms.conversations.exchanges import replies_in, shortened, with_kinds, with_likenesses
from failtrail.transforms.conversations.meanings import Meanings
from failtrail.transforms.conversations.turns import marked
from failtrail.transforms.language.kinds import Listener


@dataclass(frozen=True)
class Reading:
    # By conversation; the first is the critical turn.
    faults: dict[str, list[Fault]]
    findings: pl.DataFrame
    replies: pl.DataFrame
    # The replies' and reactions' vectors, by `in_english`.
    spaces: dict[bool, Meanings]


def read(conversations: pl.DataFrame, listener: Listener) -> Reading:
    """The rows are those of the query `conversations/to_read`."""
    replies = with_defects(with_kinds(replies_in(conversations), listener))
    replies, spaces = with_likenesses(replies, listener.embed, reaction_findings.may_rest_on_likeness())
    told = tool_findings.tellings(replies)
    facts = conversations.select("item_id", "outcome", "expected_tool_calls", "backend_failed").rows()
    faults, acted, handed_off = {}, [], []
    for row, messages in marked(conversations):
        item_id, outcome, expected, backend_failed = facts[row]
        calls = calls_in(messages)
        found = find_faults(messages, outcome or "", expected, bool(backend_failed))
        telling = told.get(item_id, tool_findings.Telling())
        acted += [(item_id, *one) for one in tool_findings.in_actions(messages, calls, found, telling)]
        if found:
            faults[item_id] = found
        if tool_findings.hands_off(calls, outcome or ""):
            handed_off.append(item_id)
    seen = [
        pl.DataFrame(acted, findings.SEEN, orient="row"),
        reply_findings.in_replies(replies),
        reaction_findings.in_reactions(replies),
        reaction_findings.in_requests_for_a_person(replies, handed_off),
        reply_findings.in_pleasantries(replies),
        reply_findings.in_silences(conversations),
    ]
    settled = findings.settle(pl.concat(seen), replies)
    return Reading(faults, settled, replies.with_columns(passages.passage_ids(replies)), spaces)


def read_complaints(complaints: pl.DataFrame, listener: Listener, causes: list[str | None]) -> pl.DataFrame:
    """Findings in replies that someone objected to, from item_id, agent, question, reply and trace alone.

    `causes` are those of the patterns so far.
    """
    replies = complaints.with_columns(shortened(pl.col("question", "reply")), position=1, turn=0).cast(
        {"position": pl.Int64}
    )
    replies = with_defects(
        with_kinds(
            replies.filter(pl.col("reply") != "").with_columns(
                reaction=pl.lit(None, pl.String), relevance=pl.lit(None, pl.Float32)
            ),
            listener,
        )
    )
    uses = replies.with_columns(passages.passage_ids(replies))
    stock = [passages.reported_passages(own, listener.embed, causes) for own in uses.partition_by("agent")]
    return findings.settle(pl.concat([reply_findings.in_replies(replies), *stock]), replies)
