"""Raises an agent's alerts for new and spiking patterns."""

import json
from dataclasses import replace
from datetime import date, datetime
from hashlib import sha256
from typing import Any

import polars as pl

from failtrail.model.message import Message, pattern_note
from failtrail.model.patterns import Alert, Assessment
from failtrail.model.tables.assessment import ALERTS, ASSESSMENTS
from failtrail.model.tables.patterns import MEMBERS
from failtrail.reports.messages import english
from failtrail.transforms.patterns.alerts import (
    Episode,
    Series,
    Watermarks,
    follow_episodes,
    newly_large,
    worth_announcing,
)
from failtrail.warehouse import Writer


def alert_id_of(kind: str, key: str) -> str:
    return sha256(f"{kind} {key}".encode()).hexdigest()[:16]


def new_alert(
    agent: str, kind: str, key: str, day: date, said: Message, raised_at: datetime, **rest: Any
) -> Alert:
    """`key` tells it from the other alerts of its kind, so that it is raised once."""
    alert_id = alert_id_of(kind, key)
    words: dict[str, Any] = {
        "code": said.code,
        "params": json.dumps(said.params),
        "message": english(said),
        "last_day": day,
    }
    return Alert(alert_id=alert_id, agent=agent, kind=kind, day=day, raised_at=raised_at, **words | rest)


def raise_alerts(db: Writer, alerts: list[Alert]) -> None:
    raised = db.select(ALERTS, alert_id=[one.alert_id for one in alerts]).distinct("alert_id")
    db.insert(ALERTS, [vars(_with_detected(db, one)) for one in alerts if one.alert_id not in raised])


def _with_detected(db: Writer, alert: Alert) -> Alert:
    """A spike or relapse of a pattern with findings counts reported and detected users together, and says so."""
    found = db.select(MEMBERS, pattern_id=alert.pattern_id, item_type="finding")
    if alert.kind == "new" or not alert.pattern_id or not found.count():
        return alert
    said = pattern_note(f"alert_{alert.kind}_detected", **alert.said.params)
    return replace(alert, code=said.code, message=english(said))


def alert_on_spikes(db: Writer, marks: Watermarks, series: Series, as_of: datetime) -> None:
    settings = db.workspace.settings.alerts
    known = db.records(Episode, "patterns/episodes", agent=marks.agent)
    episodes = follow_episodes(series, marks.days_to_test(settings), known, settings)
    db.update(
        ALERTS, [{"alert_id": one.alert_id, "last_day": one.last_day} for one in episodes if one.alert_id]
    )
    alerts = []
    for episode in episodes:
        if (spike := episode.spike) is None or _was_judged(db, marks, episode):
            continue
        code = f"alert_{episode.scope}"
        if episode.scope == "pattern":
            code = "alert_spike" if spike.is_rate else "alert_spike_count"
        symptom = episode.name if episode.scope == "symptom" else None
        said = pattern_note(
            code, observed=spike.observed, expected=spike.expected, days=spike.days, symptom=symptom
        )
        about = {"scope": episode.scope, "last_day": episode.last_day, "symptom": symptom}
        about["pattern_id"] = episode.name if episode.scope == "pattern" else None
        counts = {"observed": spike.observed, "expected": round(spike.expected, 1)}
        key = f"{marks.agent} {episode.name} {episode.day}"
        alerts.append(new_alert(marks.agent, "spike", key, episode.day, said, as_of, **about, **counts))
    raise_alerts(db, alerts)


def _was_judged(db: Writer, marks: Watermarks, episode: Episode) -> bool:
    """A pattern's day that was tested before is reopened by late data, never by a merge or split."""
    if episode.scope != "pattern" or marks.tested_until is None or episode.day > marks.tested_until:
        return False
    end = db.workspace.end_of(episode.day)
    return not db.value("patterns/late_members", id=episode.name, night=marks.night or 0, end=end)


def alert_on_arrivals(
    db: Writer, marks: Watermarks, patterns: list[Assessment], regrouped: set[str], as_of: datetime
) -> None:
    """Announce patterns that have just grown large enough, unless a backfill or regrouping made them."""
    settings = db.workspace.settings.alerts
    before = db.select(ASSESSMENTS, agent=marks.agent).records(Assessment)
    grown = {one.pattern_id: one for one in newly_large(patterns, before, regrouped, settings)}
    if not grown:
        return
    ids = pl.DataFrame({"pattern_id": list(grown)})
    onsets = {
        row["pattern_id"]: row["day"]
        for row in db.rows("patterns/onsets", grown=ids, people=settings.min_people)
    }
    alerts = []
    for one in worth_announcing(grown.values(), onsets, marks, settings):
        name, size = one.pattern_id, one.users + one.cases
        said = pattern_note("alert_new", size=size, people=one.users, cases=one.cases)
        if one.detected:
            code = "alert_new_both" if size else "alert_new_detected"
            said = pattern_note(code, **said.params, detected=one.detected)
        alerts.append(
            new_alert(marks.agent, "new", name, onsets[name], said, as_of, pattern_id=name, observed=size)
        )
    raise_alerts(db, alerts)
