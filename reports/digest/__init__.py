"""The nightly digest: what changed for one agent, and what matters most now."""

from datetime import date, timedelta

from failtrail.model.health import HealthCode
from failtrail.model.load import COUNTS
from failtrail.model.settings import Settings
from failtrail.reports import document as doc
from failtrail.reports import scores
from failtrail.reports.contents import DigestContents
from failtrail.reports.digest.changes import add_all_alerts, add_changes, warn_if_incomplete
from failtrail.reports.digest.opening import add_opening
from failtrail.reports.digest.patterns import add_patterns, trend_chart
from failtrail.reports.digest.resolved import add_resolved
from failtrail.reports.digest.segments import add_segments
from failtrail.reports.draft import Draft, Row
from failtrail.reports.plain import percent


def build(contents: DigestContents, settings: Settings, day: date) -> doc.Report:
    draft = Draft(settings, day)
    if contents.agent is None:
        _add_how_to_begin(draft)
    else:
        warn_if_incomplete(draft, contents)
        add_opening(draft, contents)
        add_changes(draft, contents)
        _add_overview(draft, contents)
        add_segments(draft, contents.segments, len(contents.activity.days))
        add_patterns(draft, contents)
        add_resolved(draft, contents)
        add_all_alerts(draft, contents)
        _add_pass_rates(draft, contents)
    _add_loads(draft, contents)
    _add_about(draft, contents)
    return draft.finish("nightly", contents.agent or draft.say("begin.subject"))


def _add_how_to_begin(draft: Draft) -> None:
    names = {"inbox": doc.code("inbox"), "run": doc.code("failtrail run"), "demo": doc.code("failtrail demo")}
    draft.heading("begin.heading")
    draft.add(
        doc.Bullets(
            [draft.say.rich(f"begin.{step}", **names) for step in ("export", "drop", "run")], "number"
        )
    )
    draft.paragraph("begin.demo", **names)


def _add_overview(draft: Draft, contents: DigestContents) -> None:
    say, activity, readiness = draft.say, contents.activity, contents.readiness
    figures = []
    if activity.this_week or activity.last_week:
        note = say("digest.week_note", before=activity.last_week)
        figures.append(doc.Figure(f"{activity.this_week:,}", say("digest.week"), note))
    elif activity.in_days:
        note = say("digest.all_time_note", days=len(activity.days), day=activity.days[-1])
        figures.append(doc.Figure(f"{activity.in_days:,}", say("digest.week"), note))
    elif activity.detected_in_days:
        note = say("digest.all_time_note", days=len(activity.days), day=activity.days[-1])
        figures.append(doc.Figure(f"{activity.detected_in_days:,}", say("digest.unreported"), note))
    if activity.traffic and activity.this_week:
        share = percent(activity.this_week / activity.traffic)
        figures.append(
            doc.Figure(share, say("digest.share"), say("digest.share_note", traffic=activity.traffic))
        )
    if coverage := contents.coverage:
        note = say(
            "reading.range",
            days=len(activity.days),
            least=percent(round(coverage.least_share, 2)),
            most=percent(round(coverage.most_share, 2)),
        )
        figures.append(doc.Figure(percent(round(coverage.failed_share, 2)), say("reading.failed"), note))
    closed = {status: contents.statuses.get(status, 0) for status in ("resolved", "ignored")}
    figures.append(
        doc.Figure(f"{len(contents.patterns):,}", say("digest.open"), say("digest.open_note", **closed))
    )
    if readiness:
        version = scores.version_name(draft, readiness.agent_version)
        tone = scores.VERDICT_TONES[readiness.verdict]
        figures.append(
            doc.Figure(say(f"verdict_short.{readiness.verdict}"), say("digest.verdict"), version, tone)
        )
    draft.add(doc.Figures(figures))
    # A team with only chat logs has no signals to chart.
    is_reported = bool(activity.daily)
    if len(daily := activity.daily or activity.detected_daily) > 1:
        chart = trend_chart(
            draft,
            activity.days,
            daily,
            contents.charted_alerts,
            is_reported=is_reported,
            width=660,
            height=84,
        )
        title = say("list.sentence", text=chart.description)
        draft.add(doc.Paragraph(title, "note"), chart, doc.Paragraph(say("digest.chart_key"), "legend"))


def _add_pass_rates(draft: Draft, contents: DigestContents) -> None:
    draft.heading("digest.evals")
    if (readiness := contents.readiness) is None:
        draft.paragraph("digest.no_evals")
        return
    if readiness.runs:
        version = scores.version_name(draft, readiness.agent_version)
        draft.paragraph("digest.evals_intro", version=version, day=readiness.runs[-1].run_at)
    scores.add_verdict(draft, readiness, has_reasons_below=False)
    draft.add(
        *(doc.Paragraph(draft.say.message(note)) for note in readiness.notes if note.code == "doubted_passes")
    )
    scores.add_scores(draft, readiness)


def _add_loads(draft: Draft, contents: DigestContents) -> None:
    say = draft.say
    if contents.agent is None and not (contents.loads or contents.notices):
        return
    draft.heading("digest.loaded")
    if contents.notices:
        draft.bullets("digest.sources", [say.message(notice) for notice in contents.notices])
    if not contents.loads:
        draft.paragraph("digest.nothing_loaded")
        return
    counts = [draft.column(f"load_count.{name}", 1, numeric=True) for name in COUNTS]
    halted = {it.params["load_id"] for it in contents.notices if it.code == HealthCode.LOAD_HALTED}

    def fault(load_id: int) -> str:
        return say("digest.halted" if load_id in halted else "digest.unreadable")

    rows: list[Row] = [
        [doc.lines(load["name"], doc.strong(fault(load["load_id"]), "bad")), *["–"] * len(counts)]
        if load["status"] == "failed"
        else [load["name"], *(f"{load[name]:,}" for name in COUNTS)]
        for load in contents.loads
    ]
    draft.table("digest.loaded", [draft.column("file", 5), *counts], rows)
    draft.note(say("digest.loads_key"))


def _add_about(draft: Draft, contents: DigestContents) -> None:
    say, alerts = draft.say, draft.settings.alerts
    inputs = say("about.no_inputs")
    if contents.load_count:
        inputs = say("digest.inputs", loads=contents.load_count, sources=contents.sources)
    spikes = say(
        "digest.thresholds",
        people=alerts.min_people,
        rise=alerts.pattern_rise,
        false_alarms=alerts.false_alarm_share,
        days=alerts.recent_days,
    )
    draft.about(
        inputs=inputs,
        period=say(
            "digest.period", day=draft.day, first=draft.day - timedelta(6), days=len(contents.activity.days)
        ),
        thresholds=say.sentences(
            spikes, say("about.tier", tier=contents.readiness.risk_tier) if contents.readiness else None
        ),
        estimate=_estimate(draft, contents),
    )


def _estimate(draft: Draft, contents: DigestContents) -> str:
    if not (coverage := contents.coverage):
        return ""
    score = "fitted" if coverage.is_fitted else "checked" if coverage.votes else "unchecked"
    facts = vars(coverage) | {"days": len(contents.activity.days)}
    return draft.say.sentences(
        draft.say("reading.read", **facts), draft.say("reading.scope"), draft.say(f"reading.{score}", **facts)
    )
