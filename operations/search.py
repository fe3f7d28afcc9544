"""Finds patterns and rows by their words, and patterns by meaning."""

import re
import threading
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from failtrail.flows.conversations.listening import listener_for
from failtrail.model.errors import FailtrailError
from failtrail.model.patterns import Pattern
from failtrail.model.workspace import Workspace
from failtrail.operations.patterns import list_patterns, with_texts
from failtrail.transforms.language.routing import all_english
from failtrail.warehouse import Reader, reading

_APOSTROPHES = str.maketrans("’‘ʼ＇", "''''")
_MOST_WORDS, _LONGEST_QUERY, _EXCERPT = 12, 300, 240
# Meaning is judged on the titles of the most urgent patterns, and on a few typical questions of the first of
# those. The first search embeds them all, so there are not more.
_PATTERNS, _WITH_EXAMPLES, _EXAMPLES, _SHOWN, _ALIKE = 300, 50, 4, 5, 0.35
# A search that comes during the warm-up waits for its vectors, and does not make them too.
_embedding = threading.Lock()


@dataclass(frozen=True)
class Hit:
    item_id: str
    # signal, trial or conversation.
    item_type: str
    kind: str
    occurred_at: datetime | None
    agent_version: str | None
    pattern_id: str | None
    excerpt: str


@dataclass(frozen=True)
class Likeness:
    pattern: Pattern
    # None if it is the title that is alike.
    question: str | None


@dataclass(frozen=True)
class Found:
    # Those whose name holds the words, then those with a matching row.
    patterns: list[Pattern]
    by_meaning: list[Likeness]
    hits: list[Hit]
    total: int
    titles: dict[str, str]


def search(db: Reader, query: str, *, agent: str | None = None, limit: int, offset: int = 0) -> Found:
    query = query[:_LONGEST_QUERY]
    if not (words := _words_of(query)):
        return Found([], [], [], 0, {})
    rows = _rows_holding(db, words, agent, limit, offset)
    hits = [
        Hit(
            **{
                name: row[name]
                for name in ("item_id", "item_type", "kind", "occurred_at", "agent_version", "pattern_id")
            },
            excerpt=_excerpt(list(filter(None, row["texts"])), words),
        )
        for row in rows
    ]
    patterns, _ = list_patterns(db, agent=agent)
    matching = _matching(patterns, words, rows)
    others = [one for one in patterns[:_PATTERNS] if one not in matching]
    titles = {one.pattern_id: one.title for one in patterns}
    return Found(matching, _by_meaning(db, query, others), hits, rows[0]["total"] if rows else 0, titles)


def holding_words(db: Reader, patterns: list[Pattern], query: str) -> list[Pattern]:
    words = _words_of(query)
    return _matching(patterns, words, _rows_holding(db, words, None, 1, 0) if words else [])


def _rows_holding(
    db: Reader, words: list[str], agent: str | None, limit: int, offset: int
) -> list[dict[str, Any]]:
    """The longest word is likely to be the rarest, so the others are looked for only where it is found."""
    longest, *others = sorted(words, key=len, reverse=True)
    first = re.escape(longest).replace("'", "['’‘ʼ＇]")
    return db.rows(
        "operations/pages/search", first=first, others=others, agent=agent, limit=limit, offset=offset
    )


def _matching(patterns: list[Pattern], words: list[str], rows: list[dict[str, Any]]) -> list[Pattern]:
    def is_named(one: Pattern) -> bool:
        parts = (one.pattern_id, one.title, one.subject, one.owner, one.hypothesis, one.symptom)
        return all(word in _folded(" ".join(filter(None, parts))) for word in words)

    holding = set(rows[0]["pattern_ids"] or ()) if rows else set()
    return sorted(
        (one for one in patterns if is_named(one) or one.pattern_id in holding), key=is_named, reverse=True
    )


def _words_of(query: str) -> list[str]:
    return _folded(query).replace('"', " ").split()[:_MOST_WORDS]


def _folded(text: str) -> str:
    return text.lower().translate(_APOSTROPHES)


def _excerpt(texts: list[str], words: list[str]) -> str:
    """Of the text that holds most of the words, the part around the first."""
    text = max(texts, key=lambda one: sum(word in _folded(one) for word in words))
    first = min((at for word in words if (at := _folded(text).find(word)) >= 0), default=0)
    start = first - _EXCERPT // 4 if first > _EXCERPT // 2 else 0
    return "…" * bool(start) + text[start : start + _EXCERPT] + "…" * (len(text) > start + _EXCERPT)


def warm_up(workspace: Workspace) -> None:
    """Do now what the first search would wait for. No service or cluster is called before someone asks."""
    if not (workspace.settings.patterns.endpoint or workspace.settings.schedule.dask_scheduler):
        # The search itself will say what is wrong.
        with suppress(FailtrailError), reading(workspace) as db:
            _by_meaning(db, "warm up", list_patterns(db)[0][:_PATTERNS])


def _by_meaning(db: Reader, query: str, patterns: list[Pattern]) -> list[Likeness]:
    if not (by_id := {one.pattern_id: one for one in patterns}):
        return []
    typical = with_texts(
        db, db.rows("operations/pages/typical", ids=list(by_id)[:_WITH_EXAMPLES], each=_EXAMPLES)
    )
    known = [Likeness(by_id[row["pattern_id"]], row["question"]) for row in typical if row["question"]]
    known += [Likeness(one, None) for one in patterns]
    texts = [query, *((one.question or one.pattern.title)[:_LONGEST_QUERY] for one in known)]
    with _embedding:
        vectors = listener_for(db.workspace).embed(texts, all_english(texts))
    similarities = vectors[1:] @ vectors[0]
    best: dict[str, Likeness] = {}
    for place in (-similarities).argsort()[: (similarities >= _ALIKE).sum()]:
        best.setdefault(known[place].pattern.pattern_id, known[place])
    return list(best.values())[:_SHOWN]
