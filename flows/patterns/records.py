"""Writes what happens to patterns: new ids, moves, merges and titles."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import count
from typing import Any

import polars as pl

from failtrail.model.findings import BY_SUBJECT
from failtrail.model.tables.patterns import MEMBER_MOVES, MEMBERS, PATTERN_EVENTS, PATTERNS
from failtrail.reports.titles import is_quoted, title_of
from failtrail.transforms.patterns.titles import language_of, word_subjects
from failtrail.warehouse import Writer

AUTOMATIC = "failtrail"


def new_ids(db: Writer) -> Iterator[str]:
    return (f"P-{number:04}" for number in count(db.select(PATTERNS).count() + 1))


def create_patterns(
    db: Writer,
    agent: str,
    causes: Mapping[str, str | None],
    sizes: Mapping[str, int],
    at: datetime,
    actor: str = AUTOMATIC,
) -> None:
    """`causes` has each new id, with None for a pattern by subject."""
    common = {"agent": agent, "created_at": at, "occurred_at": at, "event": "created", "actor": actor}
    rows = [
        common
        | {"pattern_id": name, "cause": cause, "basis": "cause" if cause else "subject", "items": sizes[name]}
        for name, cause in causes.items()
    ]
    db.insert(PATTERNS, rows)
    db.insert(PATTERN_EVENTS, rows)


def record_moves(
    db: Writer, moves: pl.DataFrame, event: str, reason: str | None, at: datetime, actor: str = AUTOMATIC
) -> None:
    """`moves` has item_id, from_pattern_id and to_pattern_id. Joining a first pattern is no move."""
    moves = moves.filter(pl.col("from_pattern_id").is_not_null())
    context = {"actor": pl.lit(actor), "occurred_at": pl.lit(at)}
    db.insert(MEMBER_MOVES, moves.with_columns(**context))
    flows = moves.group_by(pattern_id="from_pattern_id", other_pattern_id="to_pattern_id").len("items")
    events = flows.sort("pattern_id", "other_pattern_id").with_columns(
        event=pl.lit(event), reason=pl.lit(reason, pl.String), **context
    )
    db.insert(PATTERN_EVENTS, events)


def record_merges(
    db: Writer, targets: Mapping[str, str], reason: str | None, at: datetime, actor: str = AUTOMATIC
) -> None:
    """Each key's members, and the ids that it stood for, go to its value."""
    if not targets:
        return
    merges = pl.DataFrame({"from_pattern_id": list(targets), "to_pattern_id": list(targets.values())})
    members = db.select(MEMBERS, pattern_id=list(targets)).frame("item_id", "pattern_id")
    moves = members.rename({"pattern_id": "from_pattern_id"}).join(merges, on="from_pattern_id")
    db.update(MEMBERS, moves.select("item_id", pattern_id="to_pattern_id"))
    record_moves(db, moves, "merged", reason, at, actor)
    ids = (
        db.select("store.living_patterns")
        .frame("pattern_id", "living_id")
        .rename({"living_id": "from_pattern_id"})
    )
    db.update(
        PATTERNS, ids.join(merges, on="from_pattern_id").select("pattern_id", merged_into="to_pattern_id")
    )


def exemplar_texts(db: Writer, agent: str) -> dict[str, list[str]]:
    stored = db.frame("patterns/exemplars", agent=agent).drop_nulls("pattern_id")
    return dict(stored.group_by("pattern_id", maintain_order=True).agg("text").iter_rows())


def update_titles(db: Writer, agent: str) -> None:
    """A subject is worded anew only when its pattern has doubled or halved, and no person has taken it up."""
    patterns = db.rows("patterns/standing", agent=agent)
    wanted = [row["pattern_id"] for row in patterns if _needs_subject(row)]
    texts = exemplar_texts(db, agent) if wanted else {}
    kept = [row for row in patterns if row["subject"] and row["size"] and row["pattern_id"] not in wanted]
    subjects = word_subjects(texts, wanted, (row["subject"] for row in kept))
    quotes = dict(db.frame("patterns/quotes", agent=agent, by_subject=list(map(str, BY_SUBJECT))).iter_rows())
    for row in patterns:
        if row["cause"]:
            row["subject"] = quotes.get(row["pattern_id"]) if is_quoted(row["cause"]) else None
        if subject := subjects.get(row["pattern_id"]):
            language = language_of(texts[row["pattern_id"]])
            row |= {"subject": subject, "language": language, "titled_size": row["size"]}
        if row["cause"] or not row["language"]:
            row["language"] = db.workspace.settings.language
        if row["size"]:
            row["symptom"] = row["main_symptom"]
        row["title"] = title_of(row["subject"], row["cause"], row["symptom"], row["language"])
    db.update(PATTERNS, patterns)


def _needs_subject(pattern: dict[str, Any]) -> bool:
    if pattern["basis"] != "subject" or not pattern["size"]:
        return False
    if pattern["subject"] is None:
        return True
    return not (pattern["is_reviewed"] or 0.5 < pattern["size"] / pattern["titled_size"] < 2)
