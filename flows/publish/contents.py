"""Fetching what each report shows. The numbers are those of the views, the gate and triage."""

import json
from collections import defaultdict
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from failtrail.flows.gate.compare import compare_with_baseline
from failtrail.flows.gate.verdicts import tested_versions
from failtrail.flows.ingest.freshness import source_health
from failtrail.flows.publish.triage_summary import standing_failures, summarise
from failtrail.model.findings import Coverage
from failtrail.model.readiness import Readiness
from failtrail.model.segments import Segment
from failtrail.reports.contents import (
    Activity,
    DigestContents,
    Example,
    Guard,
    RankedPattern,
    ReevaluationContents,
    Resolution,
    ShownAlert,
    TriageContents,
)
from failtrail.reports.digest.examples import SHOWN_IN_TURNS, telling_turns, varied
from failtrail.transforms.gate.readiness import method_rules
from failtrail.transforms.gate.versions import UNVERSIONED
from failtrail.transforms.patterns.segments import differing
from failtrail.warehouse import Reader

WEEK = timedelta(7)
_CLOSED = ("resolved", "ignored")
# Members fetched for each example shown, so that there is a choice of wordings.
_CHOICES = 8


def digest(db: Reader, agent: str | None, as_of: datetime, readiness: Readiness | None) -> DigestContents:
    workspace = db.workspace
    day = workspace.day_of(as_of)
    scope: dict[str, Any] = {
        "agent": agent,
        "as_of": as_of,
        "day": day,
        "week_start": workspace.end_of(day - WEEK),
        "last_week_start": workspace.end_of(day - 2 * WEEK),
    }
    (previous,) = db.rows("publish/previous_digest", **scope) or [{}]
    assessed_day = db.select("store.assessed", agent=agent).max("day")
    activity = _activity(db, scope)
    patterns = _patterns(db, scope, assessed_day)
    still_open = [pattern for pattern in patterns if pattern.status not in _CLOSED]
    top = still_open[: workspace.settings.reports.top_patterns]

    # A first digest has a week of news.
    since = previous.get("report_as_of", scope["week_start"])
    alerts = db.records(ShownAlert, "publish/alerts", **scope, raised_after=since, first_day=activity.days[0])
    news = [alert for alert in alerts if alert.raised_at > since]
    if assessed_day and day < assessed_day:
        # Looking back, an alert belongs to the day it happened, whenever it was raised.
        news = [alert for alert in news if alert.raised_at <= as_of or alert.day >= workspace.day_of(since)]
    loads = db.rows("publish/loads", **scope)
    daily: dict[str, dict[date, int]] = defaultdict(dict)
    detected: dict[str, dict[date, int]] = defaultdict(dict)
    chart_start = workspace.end_of(activity.days[0] - timedelta(1))
    for row in db.rows("publish/pattern_daily", pattern_ids=_ids(top), chart_start=chart_start, **scope):
        daily[row["pattern_id"]][row["day"]] = row["conversations"]
        detected[row["pattern_id"]][row["day"]] = row["detected"]
    resolved = db.records(Resolution, "publish/resolved", **scope)
    segments = db.records(
        Segment, "publish/segments", **scope, chart_start=chart_start, first_day=activity.days[0]
    )
    return DigestContents(
        agent=agent,
        previous_day=previous.get("report_day"),
        assessed_day=assessed_day,
        failed_stages=_failed_stages(db, day),
        notices=[notice for notice in source_health(db, as_of) if agent is None or notice.concerns(agent)],
        activity=activity,
        coverage=next(iter(db.records(Coverage, "publish/coverage", chart_start=chart_start, **scope)), None),
        alerts=news,
        charted_alerts=[alert for alert in alerts if alert.kind != "new"],
        patterns=still_open,
        statuses={status: sum(pattern.status == status for pattern in patterns) for status in _CLOSED},
        resolved=resolved,
        newly_resolved=[one for one in resolved if one.resolved_at > min(since, scope["week_start"])],
        segments=differing(segments),
        pattern_daily=daily,
        detected_daily=detected,
        examples=_examples(db, top, as_of),
        waiting=db.rows("publish/waiting", **scope, trial_ids=_failed_trials(db, readiness, as_of))[0],
        readiness=readiness,
        loads=[load for load in loads if load["load_id"] > previous.get("last_load_id", 0)],
        load_count=sum(load["status"] == "loaded" for load in loads),
        sources=sorted({load["source"] for load in loads if load["status"] == "loaded" and load["source"]}),
    )


def triage(db: Reader, readiness: Readiness, as_of: datetime) -> TriageContents:
    summary = summarise(db, readiness.agent, readiness.agent_version or UNVERSIONED, as_of)
    pattern_ids = list(dict.fromkeys(group.pattern_id for group in summary.groups if group.pattern_id))
    log = db.select("failure_pattern_log", pattern_id=pattern_ids).rows()
    log.sort(key=lambda entry: pattern_ids.index(entry["pattern_id"]))
    return TriageContents(readiness, summary, _files(db, readiness), log)


def reevaluation(db: Reader, readiness: Readiness, as_of: datetime) -> ReevaluationContents:
    agent = readiness.agent
    rules = method_rules(db.workspace.settings, [agent])
    rates = db.rows("publish/version_rates", agent=agent, as_of=as_of, rules=rules)
    newest_first = tested_versions(db, agent, as_of)[::-1]
    places = {version or None: place for place, version in enumerate(newest_first)}
    tested = [rate | {"agent_version": rate["agent_version"] or None} for rate in rates]
    return ReevaluationContents(
        readiness=readiness,
        comparison=compare_with_baseline(db, agent, readiness.agent_version or UNVERSIONED, as_of),
        files=_files(db, readiness),
        crashes=_crashes(db, readiness),
        set_rates=sorted(
            (rate for rate in tested if rate["agent_version"] in places),
            key=lambda rate: (rate["eval_set"], places[rate["agent_version"]]),
        ),
        pattern_guards=db.records(Guard, "publish/guards", agent=agent, as_of=as_of),
    )


def _ids(patterns: list[RankedPattern]) -> list[str]:
    return [pattern.pattern_id for pattern in patterns]


def _failed_trials(db: Reader, readiness: Readiness | None, as_of: datetime) -> str:
    """The ids of those that the triage report counts, as JSON: a long list binds slowly."""
    standing = standing_failures(db, readiness, as_of) if readiness and readiness.runs else []
    return json.dumps([row["trial_id"] for row in standing])


def _files(db: Reader, readiness: Readiness) -> dict[str, str]:
    return {row["run_id"]: row["name"] for row in db.rows("publish/run_files", agent=readiness.agent)}


def _crashes(db: Reader, readiness: Readiness) -> list[str]:
    newest = {run.eval_set: run for run in readiness.runs}
    crashed = [run.run_id for run in newest.values() if run.status == "crashed"]
    return sorted(filter(None, db.column("publish/crashes", ids=crashed)))


def _failed_stages(db: Reader, day: date) -> list[str]:
    """Those that the digest rests on. A source that failed has its own notice."""
    told_elsewhere = (
        "pull sources",
        "load the inbox",
        "write reports",
        "delete old reports",
        "back up",
        "copy to the shared folder",
        "notify",
        "send the heartbeat",
    )
    failures = db.value("publish/night_failures", day=day) or []
    stages = (failure.partition(":")[0].removeprefix("Could not ") for failure in failures)
    return [stage for stage in stages if stage not in told_elsewhere]


def _activity(db: Reader, scope: dict[str, Any]) -> Activity:
    workspace, day = db.workspace, scope["day"]
    length = workspace.settings.reports.trend_days
    newest = db.value("publish/newest_signal_day", **scope)
    # The charts of an old export would be empty, so they end where it does.
    last_day = newest if newest and day - newest >= 2 * WEEK else day
    days = [last_day - timedelta(back) for back in reversed(range(length))]
    whole, *by_day = db.rows(
        "publish/activity", **scope, chart_start=workspace.end_of(days[0] - timedelta(1))
    )
    daily = {row["day"]: row["conversations"] for row in by_day if row["conversations"]}
    detected = {row["day"]: row["detected"] for row in by_day if row["detected"]}
    week = (
        db.rows("publish/week_traffic", **scope) if whole["this_week"] or whole["detected_this_week"] else []
    )
    traffic = {row["day"]: row["conversations"] for row in week}
    is_known = all(
        traffic.get(one, 0) >= count for one, count in (detected | daily).items() if one > day - WEEK
    )
    return Activity(
        days=days,
        newest_day=newest,
        daily=daily,
        in_days=whole["conversations"],
        this_week=whole["this_week"],
        last_week=whole["last_week"],
        detected_daily=detected,
        detected_in_days=whole["detected"],
        detected_this_week=whole["detected_this_week"],
        traffic=sum(traffic.values()) if is_known and traffic else None,
    )


def _patterns(db: Reader, scope: dict[str, Any], assessed_day: date | None) -> list[RankedPattern]:
    patterns = db.records(RankedPattern, "publish/patterns", **scope)
    if assessed_day not in (None, scope["day"]):
        counts = {row["pattern_id"]: row for row in db.rows("publish/patterns_on_another_day", **scope)}
        patterns = [
            replace(pattern, **counts[pattern.pattern_id])
            for pattern in patterns
            if pattern.pattern_id in counts
        ]
        if scope["day"] < assessed_day:
            patterns.sort(key=lambda pattern: -pattern.this_week - pattern.cases)
    return patterns


def _examples(db: Reader, patterns: list[RankedPattern], as_of: datetime) -> list[Example]:
    settings = db.workspace.settings.reports
    if not (patterns and settings.examples):
        return []
    # Looking only at recent members keeps the cost the same however long the history is.
    reach = timedelta(settings.trend_days)
    members = db.records(
        Example,
        "publish/example_ids",
        pattern_ids=_ids(patterns),
        since=min(min(pattern.last_seen for pattern in patterns), as_of) - reach,
        as_of=as_of,
        choices=settings.examples * _CHOICES,
    )
    since = min((member.occurred_at for member in members), default=as_of)
    fetched = db.rows("publish/example_texts", item_ids=[member.item_id for member in members], since=since)
    texts = {row["item_id"]: row for row in fetched}
    symptoms = {pattern.symptom for pattern in patterns}
    signs = [sign.code for sign in SHOWN_IN_TURNS if sign.symptom in symptoms]
    for talk in db.rows("publish/example_talks", item_ids=list(texts), signs=signs) if signs else []:
        texts[talk["item_id"]]["turns"] = telling_turns(talk["sign"], talk["messages"] or [])
    found = [replace(member, **texts[member.item_id]) for member in members if member.item_id in texts]
    return [
        example
        for pattern_id in _ids(patterns)
        for example in varied([one for one in found if one.pattern_id == pattern_id], settings.examples)
    ]
