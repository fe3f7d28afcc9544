"""Gathers what each pattern's diagnosis rests on, and takes erased words out of it."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime

import polars as pl

from failtrail.flows.conversations.listening import listener_by_words
from failtrail.flows.patterns.matching import nearest_patterns
from failtrail.model.advice import Advice, ModelReading
from failtrail.model.message import Message, read_notes, write_notes
from failtrail.model.patterns import Assessment
from failtrail.model.tables.advice import COMPARED, MODEL_READINGS
from failtrail.model.tables.assessment import ASSESSMENTS
from failtrail.reports.messages import english
from failtrail.reports.plain import excerpt
from failtrail.transforms.patterns.advice import Fault, advise, by_model
from failtrail.transforms.patterns.comparing import Compared, Comparison, with_traits
from failtrail.warehouse import Writer

# These bound a night's work. Successes are counted for each kind.
_MOST_FAILURES, _MOST_SUCCESSES = 5000, 1500
_QUOTED_CHARACTERS = 70


def gather_compared(db: Writer, agent: str, since: datetime, until: datetime) -> None:
    limits = {"most_failures": _MOST_FAILURES, "most_successes": _MOST_SUCCESSES}
    items = db.frame("patterns/to_compare", agent=agent, since=since, until=until, **limits)
    # The same replies come back night after night, and the failures among them have had a closer reading.
    items = with_traits(items, listener_by_words())
    fine = items.filter(pl.col("result").is_in(["liked", "clean"])).drop_nulls("question")
    if not fine.is_empty():
        near = nearest_patterns(db, agent, fine["question"])
        placed = fine.select("item_id").hstack(
            near.select(near_pattern_id=pl.when("is_match").then("pattern_id"))
        )
        items = items.join(placed, "item_id", "left", maintain_order="left")
    db.replace(COMPARED, items.with_columns(agent=pl.lit(agent)), agent=agent)


def advice_for(db: Writer, agent: str, patterns: list[Assessment]) -> dict[str, Advice]:
    comparison = Comparison(db.select("compared_items", agent=agent).records(Compared, order="item_id"))
    faults = defaultdict(list)
    for fault in db.records(Fault, "patterns/faults", agent=agent):
        faults[fault.pattern_id].append(fault)
    db.delete(MODEL_READINGS, db.frame("patterns/baseless_readings"))
    readings = {one.pattern_id: one for one in db.select(MODEL_READINGS, agent=agent).records(ModelReading)}

    def quote(member: Compared) -> str:
        [texts] = db.rows("operations/patterns/texts", ids=[member.item_id]) or [{}]
        return (
            excerpt(texts["reply"], _QUOTED_CHARACTERS) if texts.get("reply") else texts.get("remark") or ""
        )

    found = {one.pattern_id: advise(one, faults[one.pattern_id], comparison, quote) for one in patterns}
    return {
        name: replace(advice, evidence=[*advice.evidence, *by_model(readings.get(name))])
        for name, advice in found.items()
    }


def worded(notes: list[Message]) -> dict[str, str | None]:
    """The columns of an assessment that say its evidence and, last, its next step."""
    *evidence, next_step = map(english, notes)
    return {
        "evidence": " ".join(evidence) or None,
        "next_step": next_step,
        "hypothesis_notes": write_notes(notes),
    }


def forget_in_advice(db: Writer, item_ids: pl.Series) -> None:
    gone = set(item_ids)
    db.delete(COMPARED, item_ids.to_frame("quoted_id"))
    readings = db.select(MODEL_READINGS).rows("pattern_id", "item_ids")
    db.delete(
        MODEL_READINGS, [{"pattern_id": row["pattern_id"]} for row in readings if gone & set(row["item_ids"])]
    )
    changed = []
    for row in db.select(ASSESSMENTS).rows("pattern_id", "hypothesis_notes"):
        notes = read_notes(row["hypothesis_notes"] or "[]")
        if (kept := [note for note in notes if gone.isdisjoint(note.params.get("item_ids", ()))]) != notes:
            changed.append(row | worded(kept))
    db.update(ASSESSMENTS, changed)
