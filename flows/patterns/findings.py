"""Findings go to the pattern of their subject, where the fault gathers on one."""

from datetime import datetime

import polars as pl

from failtrail.flows.patterns.matching import nearest_patterns
from failtrail.flows.patterns.rates import Traffic
from failtrail.flows.patterns.records import create_patterns, new_ids, record_moves
from failtrail.flows.patterns.vectors import embed
from failtrail.model.findings import BY_SUBJECT
from failtrail.model.symptoms import Symptom
from failtrail.model.tables.patterns import MEMBERS, PATTERNS
from failtrail.transforms.patterns.concentration import FEWEST_CONVERSATIONS, concentrations
from failtrail.transforms.patterns.texts import telling_questions
from failtrail.warehouse import Writer

_NEWEST_FINDINGS = 3000


def place_by_subject(db: Writer, traffic: Traffic) -> None:
    agent, as_of = traffic.agent, traffic.as_of
    findings = db.frame(
        "patterns/unplaced_findings",
        agent=agent,
        causes=[cause.value for cause in BY_SUBJECT],
        night=db.select(MEMBERS, agent=agent).max("night"),
        recent_nights=db.workspace.settings.patterns.recent_nights,
        most=_NEWEST_FINDINGS,
    )
    if (findings := telling_questions(findings)).is_empty():
        return
    symptoms = db.select(PATTERNS, agent=agent).frame("pattern_id", "symptom")
    nearest = nearest_patterns(db, agent, findings["text"]).join(
        symptoms, "pattern_id", "left", maintain_order="left"
    )
    fits = nearest["is_match"] & (_pooled(nearest["symptom"]) == _pooled(findings["symptom"])).fill_null(True)
    known = findings.with_columns(to_pattern_id=nearest["pattern_id"], typicality=nearest["similarity"])
    _move(db, known.filter(fits), "moved", as_of)

    rest = findings.with_columns(fault=_pooled(findings["cause"])).filter(~fits)
    for (_, in_english), own in rest.group_by("fault", "in_english", maintain_order=True):
        if len(own) < FEWEST_CONVERSATIONS:
            continue
        asked, vectors = traffic.questions(bool(in_english))
        faulty = embed(db, own["text"].to_list(), bool(in_english))
        for rows in concentrations(faulty, own["unit_id"], vectors, asked["unit_id"]) if len(asked) else ():
            new_id = next(new_ids(db))
            create_patterns(db, agent, {new_id: None}, {new_id: int(rows.sum())}, as_of)
            typicality = pl.Series(faulty[rows] @ faulty[rows].mean(axis=0))
            _move(
                db,
                own.filter(rows).with_columns(to_pattern_id=pl.lit(new_id), typicality=typicality),
                "split",
                as_of,
            )


def _pooled(faults: pl.Series) -> pl.Series:
    """ "I can't tell you that" may be either, and on one subject they are the same gap."""
    return faults.replace(Symptom.REFUSAL.value, Symptom.NO_ANSWER.value)


def _move(db: Writer, findings: pl.DataFrame, event: str, as_of: datetime) -> None:
    db.update(MEMBERS, findings.select("item_id", "typicality", pattern_id="to_pattern_id", cause=None))
    moves = findings.select("item_id", "to_pattern_id", from_pattern_id="pattern_id")
    record_moves(db, moves, event, "The fault turned out to gather on one subject.", as_of)
