"""Keeps store.members level with the negative signals, failed trials and findings."""

from dataclasses import replace
from datetime import datetime

import polars as pl

from failtrail.flows.conversations.listening import listener_for
from failtrail.flows.patterns.records import record_moves
from failtrail.flows.progress import track
from failtrail.model.enums import Outcome
from failtrail.model.findings import BY_SUBJECT
from failtrail.model.tables.findings import FINDINGS
from failtrail.model.tables.patterns import EXEMPLARS, MEMBERS, PATTERNS
from failtrail.transforms.conversations.reading import read_complaints
from failtrail.transforms.language.kinds import Listener
from failtrail.transforms.patterns.placeholders import without_placeholders
from failtrail.transforms.patterns.symptoms import (
    classify,
    remarked_symptoms,
    summarise_checks,
    with_declines,
    wrongful_writes,
)
from failtrail.transforms.patterns.texts import choose_text, says_nothing, subject_words, text_ids
from failtrail.warehouse import Writer

_CHUNK = 100_000
_EMBEDDED_A_CHUNK = 3000
_ARRIVALS = pl.Schema({name: pl.String() for name in ("agent", "item_id", "text_id", "text")})


def update_members(db: Writer, as_of: datetime) -> pl.DataFrame:
    """Returns the members that now wait for a subject: agent, item_id, text_id and text."""
    changes = db.frame("patterns/changed_items", as_of=as_of)
    gone = changes.filter(change="gone").select("item_id")
    db.delete(MEMBERS, gone)
    db.delete(EXEMPLARS, gone)
    db.update(MEMBERS, changes.filter(change="relabelled"))
    unread = changes.filter(pl.col("change").is_in(["new", "edited"])).sort("occurred_at", "item_id")
    if unread.is_empty():
        return _ARRIVALS.to_frame()
    nights = dict(db.frame("patterns/next_nights").iter_rows())
    unread = unread.with_columns(
        night=pl.col("agent").replace_strict(nights, default=1, return_dtype=pl.Int64)
    )
    chunks = list(unread.iter_slices(_CHUNK))
    listener = replace(listener_for(db.workspace), most_embedded=_EMBEDDED_A_CHUNK)
    return pl.concat(_admit(db, chunk, listener, as_of) for chunk in track(chunks, "Reading failures"))


def texts_of(db: Writer, item_ids: pl.Series) -> pl.DataFrame:
    """item_id and text of those stored items that have one."""
    items = db.select("store.member_items", item_id=item_ids).frame()
    return _read(db, items).select("item_id", "text").drop_nulls()


def _read(db: Writer, items: pl.DataFrame) -> pl.DataFrame:
    """The items' words, with the `text` that they are grouped by."""
    signals, trials, findings = (
        items.filter(item_type=name).select("item_id") for name in ("signal", "trial", "finding")
    )
    assertions = db.frame("patterns/trial_checks", wanted=trials)
    checks = summarise_checks(assertions).join(wrongful_writes(assertions), "trial_id", "left")
    parts = [
        db.frame("patterns/signal_words", wanted=signals),
        db.frame("patterns/finding_words", wanted=findings),
        db.frame("patterns/trial_words", wanted=trials).join(
            checks, how="left", left_on="item_id", right_on="trial_id"
        ),
    ]
    words = items.join(pl.concat(parts, how="diagonal").drop("kind"), on="item_id", maintain_order="left")
    words = words.with_columns(question=subject_words(pl.col("user_message")))
    thin = words.filter(says_nothing(pl.col("question")), pl.col("context_id").is_not_null())
    turns = pl.DataFrame(schema={"item_id": pl.String, "position": pl.Int64, "content": pl.String})
    if not thin.is_empty():
        turns = db.frame("patterns/earlier_turns", wanted=thin.select("item_id", "context_id"))
    telling = words.with_columns(comment=without_placeholders(pl.col("comment")))
    return words.with_columns(choose_text(telling, turns))


def _explained(db: Writer, items: pl.DataFrame, listener: Listener) -> pl.DataFrame:
    """Signals and trials take the symptom and cause of a finding on the reply that they are about."""
    signals = items.filter(item_type="signal")
    linked = signals.filter(pl.col("context_id").is_not_null()).select(signal_id="item_id")
    trials = items.filter(item_type="trial").select(member_id="item_id", item_id="context_id", is_named=False)
    rated = db.frame("conversations/rated_replies", wanted=linked).rename({"signal_id": "member_id"})
    found = db.frame("patterns/explaining_findings", placed=pl.concat([rated, trials], how="diagonal"))

    # The rest are read by themselves, as are those that came without their conversation.
    complaints = signals.join(found.filter(~pl.col("is_reaction")), "item_id", "anti").drop_nulls(
        "agent_response"
    )
    db.delete(FINDINGS, signals.filter(change="edited").select("item_id"))
    if not complaints.is_empty():
        columns = complaints.select(
            "item_id", "agent", "trace", question="user_message", reply="agent_response"
        )
        own = read_complaints(columns, listener, db.select(PATTERNS).distinct("cause"))
        # Only to be quoted in titles.
        db.insert(
            FINDINGS,
            own.filter(~pl.col("cause").is_in([cause.value for cause in BY_SUBJECT])).drop("question"),
        )
        named = own.select("item_id", "is_reaction", found_symptom="symptom", found_cause="cause")
        found = pl.concat([named.select(found.columns), found]).unique("item_id", keep="first")
    items = items.with_columns(remarked_symptoms(items, listener), is_reaction=pl.lit(None, pl.Boolean))
    return items.update(found, on="item_id")


def _admit(db: Writer, items: pl.DataFrame, listener: Listener, as_of: datetime) -> pl.DataFrame:
    members = classify(with_declines(_explained(db, _read(db, items), listener), listener))
    is_unexplained_error = pl.col("outcome").eq_missing(Outcome.ERROR.value) & pl.col("cause").is_null()
    db.delete(MEMBERS, members.filter(is_unexplained_error, change="edited").select("item_id"))
    members = members.filter(~is_unexplained_error)
    members = members.with_columns(text_ids(members["text"]))
    # A regression case's failure belongs to the pattern that the case guards, however it fails.
    guarded = db.frame("patterns/guarded_by_trial")
    members = members.join(guarded, on="item_id", how="left", maintain_order="left").with_columns(
        is_pinned=pl.col("pattern_id").is_not_null()
    )
    new, edited = members.filter(change="new"), members.filter(change="edited")
    db.insert(MEMBERS, new)
    waiting = pl.concat([new, _apply_edits(db, edited, as_of)])
    return (
        waiting.filter(~pl.col("is_pinned"), pl.col("cause").is_null()).select(_ARRIVALS.names()).drop_nulls()
    )


def _apply_edits(db: Writer, edited: pl.DataFrame, as_of: datetime) -> pl.DataFrame:
    """An edit that changes what an item is about takes it out of its pattern; returns those items."""
    if edited.is_empty():
        return edited
    stored = db.select(MEMBERS, item_id=edited["item_id"]).frame()
    is_same_subject = pl.col("text_id").eq_missing(pl.col("text_id_was")) | pl.col("cause").is_not_null()
    # What a new reading of its conversation finds does not take a member from its pattern.
    is_reread = (pl.col("cause") == pl.col("found_cause")) | (pl.col("item_type") == "finding")
    # Nor does what it no longer finds.
    is_reread |= (
        (pl.col("item_type") == "signal")
        & (pl.col("content_hash") == pl.col("content_hash_was"))
        & pl.col("cause").is_null()
        & pl.col("cause_was").is_not_null()
    )
    is_settled = is_reread.fill_null(False) & pl.col("pattern_id_was").is_not_null()
    stays = (pl.col("agent") == pl.col("agent_was")) & (
        pl.col("is_pinned_was")
        | is_settled
        | (pl.col("cause").eq_missing(pl.col("cause_was")) & is_same_subject)
    )
    compared = edited.join(stored, on="item_id", suffix="_was")
    staying = compared.filter(stays).with_columns(
        cause=pl.when(is_settled).then("cause_was").otherwise("cause")
    )
    db.update(MEMBERS, staying.select(edited.columns).drop("pattern_id", "is_pinned", "night", "typicality"))
    leaving = compared.filter(~stays)
    db.update(MEMBERS, leaving)
    is_reworded = ~stays | pl.col("text_id").ne_missing(pl.col("text_id_was"))
    db.delete(EXEMPLARS, compared.filter(is_reworded).select("item_id"))
    moves = leaving.select("item_id", from_pattern_id="pattern_id_was", to_pattern_id="pattern_id")
    record_moves(db, moves, "moved", "The item was edited.", as_of)
    return leaving.select(edited.columns)
