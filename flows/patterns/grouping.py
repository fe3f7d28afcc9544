"""The nightly stage that puts failures into patterns."""

from datetime import datetime
from functools import partial

import polars as pl

from failtrail.flows.conversations.listening import encoder_for, listener_for
from failtrail.flows.patterns.findings import place_by_subject
from failtrail.flows.patterns.members import texts_of, update_members
from failtrail.flows.patterns.rates import Traffic, update_rates
from failtrail.flows.patterns.records import (
    create_patterns,
    exemplar_texts,
    new_ids,
    record_merges,
    record_moves,
    update_titles,
)
from failtrail.flows.patterns.vectors import embed, keep_vectors_of
from failtrail.model.enums import Kind
from failtrail.model.symptoms import Cause
from failtrail.model.tables.findings import FINDINGS
from failtrail.model.tables.patterns import EXEMPLARS, MEMBERS, PATTERNS
from failtrail.model.workspace import Workspace
from failtrail.transforms.language.routing import sides
from failtrail.transforms.patterns.identity import (
    Regrouping,
    Standing,
    carry_ids,
    choose_exemplars,
    recurrence,
)
from failtrail.transforms.patterns.subjects import find_subjects
from failtrail.transforms.patterns.texts import have_no_subject
from failtrail.transforms.patterns.titles import is_drawn_from
from failtrail.warehouse import Writer, writing


def group_items(workspace: Workspace, as_of: datetime) -> None:
    with writing(workspace) as db:
        nights = {agent: night - 1 for agent, night in db.frame("patterns/next_nights").iter_rows()}
        arrivals = update_members(db, as_of)
        for agent in db.select(MEMBERS).distinct("agent"):
            traffic = Traffic(db, agent, as_of)
            restore_exemplars(db, agent)
            if not (waiting := arrivals.filter(agent=agent)).is_empty():
                _group_by_subject(db, agent, waiting, traffic, as_of)
            if db.select(MEMBERS, agent=agent).max("night") != nights.get(agent):
                place_by_subject(db, traffic)
                restore_exemplars(db, agent)
                update_rates(db, traffic)
            _group_by_cause(db, agent, as_of)
            update_titles(db, agent)


def _group_by_cause(db: Writer, agent: str, as_of: datetime) -> None:
    waiting = db.frame("patterns/waiting_causes", agent=agent)
    if waiting.is_empty():
        return
    # A tool's error is on record. Any other finding may be mistaken, so it must recur once more.
    is_inferred = pl.col("is_found") & ~pl.col("cause").str.starts_with(f"{Cause.TOOL}:")
    recurring = (
        waiting.filter(pl.col("pattern_id").is_null())
        .group_by("cause")
        .agg(units=pl.n_unique("unit_id"), items=pl.len(), is_found=(pl.col("item_type") == "finding").all())
        .filter(pl.col("units") >= (db.workspace.settings.patterns.min_size or 2 + is_inferred))
        .sort("items", "cause", descending=True)
    )
    ids = dict(zip(recurring["cause"], new_ids(db), strict=False))
    causes = {pattern_id: cause for cause, pattern_id in ids.items()}
    create_patterns(db, agent, causes, dict(zip(causes, recurring["items"], strict=True)), as_of)
    new_id = pl.col("cause").replace_strict(ids, default=None, return_dtype=pl.String)
    placed = waiting.select(
        "item_id", pattern_id=pl.coalesce("pattern_id", new_id), typicality=pl.col("typicality").fill_null(1)
    )
    db.update(MEMBERS, placed.drop_nulls())


def restore_exemplars(db: Writer, agent: str) -> None:
    if not (members := db.frame("patterns/without_exemplars", agent=agent)).is_empty():
        restored = members.join(texts_of(db, members["item_id"]), on="item_id").sort("item_id")
        db.insert(EXEMPLARS, restored.unique("text_id", keep="first", maintain_order=True))


def _group_by_subject(
    db: Writer, agent: str, arrivals: pl.DataFrame, traffic: Traffic, as_of: datetime
) -> None:
    settings = db.workspace.settings.patterns
    texts, members = _tonights_texts(db, agent, arrivals)
    patterns = db.frame("patterns/standing", agent=agent)
    standing = Standing(
        living=dict(patterns.select("pattern_id", "living_id").iter_rows()),
        sizes=dict(patterns.filter(basis="subject").select("pattern_id", "size").iter_rows()),
        reviewed=set(patterns.filter("is_reviewed")["living_id"]),
    )
    vocabulary = encoder_for(db.workspace, True).vocabulary if "english" in texts["side"] else frozenset()
    subjects = find_subjects(texts, partial(embed, db), vocabulary, settings)
    regrouping = carry_ids(
        subjects.with_columns(may_found=~pl.col("cluster").is_in(_unfit(db, subjects, members, traffic))),
        members.select("text_id", "unit_id"),
        standing,
        new_ids(db),
        settings.min_size or recurrence(len(texts)),
        settings.max_moved_share,
    )
    _store(db, agent, regrouping, members, as_of)
    exemplars = choose_exemplars(regrouping.texts.filter("is_embedded"), settings.sample_size)
    db.replace(EXEMPLARS, exemplars.with_columns(agent=pl.lit(agent)), agent=agent)


def _unfit(db: Writer, subjects: pl.DataFrame, members: pl.DataFrame, traffic: Traffic) -> list[int]:
    """Clusters that make no new pattern: those with no subject, and those that fail no more than usual."""
    # Traffic says nothing of how often a subject fails its tests, or reaches the help desk.
    kinds = members.group_by("text_id").agg(
        is_tested=(pl.col("kind") == "eval_failure").any(),
        is_ticket=(pl.col("kind") == Kind.TICKET).any(),
        items=pl.len(),
    )
    clusters = (
        subjects.join(kinds, "text_id")
        .filter(
            pl.col("anchor_id").is_null().mean().over("cluster") > 0.5, pl.sum("items").over("cluster") > 1
        )
        .filter(~pl.col("is_tested").any().over("cluster"))
        .sort("typicality", "text_id", descending=True)
    )
    clusters = clusters.with_columns(is_idle=have_no_subject(clusters["tidied"], listener_for(db.workspace)))
    return [
        row["cluster"]
        for row in clusters.group_by("cluster")
        .agg("text", pl.mean("is_idle", "is_ticket"))
        .iter_rows(named=True)
        if row["is_idle"] > 0.6
        or (
            row["is_ticket"] < 0.5
            and traffic.can_tell
            and (rate := traffic.rate(row["text"]))
            and rate.is_ordinary
        )
    ]


def _tonights_texts(db: Writer, agent: str, arrivals: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The stored and the new texts, a row each, and the members that have them."""
    stored = db.frame("patterns/exemplars", agent=agent).with_columns(is_stored=True)
    texts = pl.concat([stored, arrivals.with_columns(is_stored=False)], how="diagonal").unique(
        "text_id", keep="first", maintain_order=True
    )
    members = db.frame("patterns/members_of_texts", agent=agent, wanted=texts.select("text_id"))
    oldest_recent = pl.max("night") - db.workspace.settings.patterns.recent_nights + 1
    history = (
        members.with_columns(is_old=(pl.col("night") < oldest_recent) & pl.col("pattern_id").is_not_null())
        .group_by("text_id")
        .agg(
            pl.any("is_old"), was=pl.min("pattern_id"), placed=pl.count("pattern_id"), latest=pl.max("night")
        )
    )
    texts = texts.join(history, on="text_id", how="left").select(
        "item_id",
        "text_id",
        "text",
        "is_stored",
        anchor_id=pl.coalesce("anchor_id", "was"),
        is_old=pl.col("is_old").fill_null(True),
        placed=pl.col("placed").fill_null(0),
        night=pl.coalesce("latest", "night"),
    )
    return texts.with_columns(sides(texts["text"])), members


def _store(db: Writer, agent: str, regrouping: Regrouping, members: pl.DataFrame, as_of: datetime) -> None:
    record_merges(db, regrouping.merged, "Their members turned out to be about the same subject.", as_of)
    placed = (
        members.select("item_id", "text_id", from_pattern_id=pl.col("pattern_id").replace(regrouping.merged))
        .join(regrouping.texts.select("text_id", "pattern_id", "typicality", "follows"), on="text_id")
        .filter(pl.col("from_pattern_id").is_null() | pl.col("follows"))
        .filter(pl.col("pattern_id").ne_missing(pl.col("from_pattern_id")))
    )
    db.update(MEMBERS, placed.select("item_id", "pattern_id", "typicality"))
    sizes = dict(placed.group_by("pattern_id").len().iter_rows())
    create_patterns(db, agent, dict.fromkeys(regrouping.created), sizes, as_of)
    moves = placed.rename({"pattern_id": "to_pattern_id"})
    is_split = pl.col("to_pattern_id").is_in(regrouping.created)
    record_moves(db, moves.filter(is_split), "split", "They turned out to be a subject of their own.", as_of)
    record_moves(
        db, moves.filter(~is_split), "moved", "They turned out to fit the other pattern better.", as_of
    )


def forget_in_patterns(db: Writer, item_ids: pl.Series) -> None:
    """Drops these items' texts and vectors. A title that only their words supported is chosen anew."""
    wanted = item_ids.to_frame("item_id")
    if wanted.is_empty():
        return
    found = db.select(FINDINGS, item_id=item_ids).frame("finding_id")
    db.update(FINDINGS, found.with_columns(evidence=None, question=None))
    wanted = pl.concat([wanted, found.rename({"finding_id": "item_id"})])
    db.delete(EXEMPLARS, wanted)
    # Nothing ties a vector to an item, so only those that a night needs are kept.
    keep_vectors_of(db, db.select(EXEMPLARS).frame("text")["text"])
    db.update(MEMBERS, wanted.with_columns(text_id=None))
    for (agent,), titled in db.frame("patterns/titled_from", wanted=wanted).group_by("agent"):
        restore_exemplars(db, agent)
        texts = exemplar_texts(db, agent)
        unfounded = [
            {"pattern_id": row["pattern_id"], "subject": None}
            for row in titled.iter_rows(named=True)
            if not is_drawn_from(row["subject"], texts.get(row["living_id"], []))
        ]
        db.update(PATTERNS, unfounded)
        update_titles(db, agent)
