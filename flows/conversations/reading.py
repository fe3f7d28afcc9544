"""The nightly stage that reads new conversations for their findings, their risk and their critical turn."""

import json
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from failtrail.flows.conversations.learning import excuse_findings, refit_risk, risk_of
from failtrail.flows.conversations.listening import ShareOut, listener_for
from failtrail.flows.parallel import fan_out, in_threads
from failtrail.flows.progress import track
from failtrail.model.findings import Sign
from failtrail.model.tables.findings import FINDINGS, REPLIES, RISK_FITS
from failtrail.model.tables.triage import CONVERSATION_FINDINGS
from failtrail.model.workspace import Workspace
from failtrail.reports.messages import english
from failtrail.transforms.conversations import passages
from failtrail.transforms.conversations.actions import Fault
from failtrail.transforms.conversations.findings import settle
from failtrail.transforms.conversations.reading import read
from failtrail.transforms.language.kinds import Listener
from failtrail.transforms.triage.quotes import in_turns
from failtrail.warehouse import Writer, writing

# Raise this when the rules change, and every conversation is read again.
RULES = "4"
BATCH = 5000
# Of a batch's sentences by one speaker, how many may get the encoder's second opinion.
_DOUBTED = 3500
# The newest conversations that are read again when an agent's risk score changes.
RESCORED = 10_000


class _Found(NamedTuple):
    """Rows for store.conversation_findings, store.findings and store.replies."""

    turns: pl.DataFrame
    findings: pl.DataFrame
    replies: pl.DataFrame


def analyse_conversations(workspace: Workspace, as_of: datetime) -> None:
    with writing(workspace) as db:
        listener = listener_for(workspace)
        refitted = refit_risk(db, listener, as_of, RULES)
        unread = db.frame(
            "conversations/unread", as_of=as_of, rules=RULES, refitted=refitted, rescored=RESCORED
        )
        if batches := list(unread.iter_slices(BATCH)):
            reader = partial(_read, workspace, db.select(RISK_FITS).frame())
            texts = (_texts_of(db, wanted) for wanted in batches)
            # A single batch is read here, and shares out its embedding instead.
            found = (
                fan_out(workspace, partial(reader, in_threads), texts)
                if batches[1:]
                else map(partial(reader, None), texts)
            )
            repeated = [_store(db, one) for one in track(found, "Reading conversations", len(batches))]
            _find_stock_passages(db, pl.concat(repeated), listener)
        excuse_findings(db, listener)


def _texts_of(db: Writer, wanted: pl.DataFrame) -> pl.DataFrame:
    conversations = db.frame("conversations/to_read", wanted=wanted)
    # Retention has taken the text of these, so what was found in it stands.
    db.upsert(CONVERSATION_FINDINGS, wanted.join(conversations, "item_id", "anti"))
    return conversations


def _read(
    workspace: Workspace, fits: pl.DataFrame, share_out: ShareOut | None, conversations: pl.DataFrame
) -> _Found:
    """May run on another machine."""
    reading = read(conversations, replace(listener_for(workspace, share_out), most_embedded=_DOUBTED))
    faulty = conversations.filter(pl.col("item_id").is_in(list(reading.faults))).select(
        "item_id", pl.col("messages").list.eval(pl.element().struct["role"])
    )
    turns = CONVERSATION_FINDINGS.frame(
        _critical_turn(item_id, reading.faults[item_id], roles) for item_id, roles in faulty.iter_rows()
    ).drop("inputs_hash")
    labels = conversations.select("item_id", "agent", "content_hash")
    return _Found(
        conversations.select("item_id", "inputs_hash").join(turns, "item_id", "left", maintain_order="left"),
        reading.findings.join(labels, "item_id", maintain_order="left"),
        reading.replies.select(
            "item_id", "position", "passage_id", "relevance", risk=pl.Series(risk_of(reading, fits))
        ),
    )


def _store(db: Writer, found: _Found) -> pl.DataFrame:
    """Gives the replies that could be stock passages."""
    db.upsert(CONVERSATION_FINDINGS, found.turns)
    for table, rows in ((FINDINGS, found.findings), (REPLIES, found.replies)):
        db.delete(table, found.turns.select("item_id"))
        db.insert(table, rows)
    return passages.suspects(found.replies)


def _find_stock_passages(db: Writer, tonight: pl.DataFrame, listener: Listener) -> None:
    uses = db.frame("conversations/passage_uses", tonight=tonight, fewest=passages.FEWEST_QUESTIONS)
    for own in uses.partition_by("agent"):
        found = settle(
            passages.stock_passages(own, listener.embed), own.with_columns(request="question", turn=0)
        )
        labels = own.filter("is_unexplained").select("item_id", "position", "agent", "content_hash")
        found = found.join(labels, ["item_id", "position"], maintain_order="left")
        # Saying it twice is the same fault.
        db.delete(FINDINGS, found.select("item_id", "position", sign=pl.lit(Sign.LOOP.code)))
        db.insert(FINDINGS, found)


def _critical_turn(item_id: str, faults: list[Fault], roles: list[str]) -> dict[str, Any]:
    first = faults[0]
    return {
        "item_id": item_id,
        "critical_turn": first.position,
        "failure_kind": first.kind,
        "finding_code": first.sign.code,
        "finding": english(in_turns(first.sign, roles)),
        "faults": [
            {
                "position": at,
                "kind": kind,
                "code": sign.code,
                "params": json.dumps(sign.params),
                "text": english(in_turns(sign, roles)),
            }
            for at, kind, sign in faults
        ],
    }
