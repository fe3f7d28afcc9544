"""The digest's news: sources; new, spiking, regressed and resolved patterns; and what awaits review."""

from datetime import timedelta

from failtrail.reports import document as doc
from failtrail.reports.contents import DigestContents, ShownAlert
from failtrail.reports.digest.resolved import resolved_line
from failtrail.reports.draft import Draft, Row
from failtrail.reports.messages import Words
from failtrail.reports.plain import excerpt

_ALERT_TONES: dict[str, doc.Tone] = {"new": "warn", "spike": "bad", "regressed": "bad"}
# The status that a pattern keeps while an earlier alert still holds.
_LASTING = {"new": "new", "spike": "escalating", "regressed": "regressed"}
_NAMED_IN_A_LINE = 2
_STAGES_THAT_ALERT = {"find patterns", "assess patterns"}
_TITLE = 90


def warn_if_incomplete(draft: Draft, contents: DigestContents) -> None:
    say = draft.say
    if contents.failed_stages:
        stages = [say.term("stage", stage) for stage in contents.failed_stages]
        text = say.rich("digest.incomplete_text", stages=stages, command=doc.code("failtrail status"))
        draft.add(doc.Banner(say("digest.incomplete"), text, "bad"))


def add_changes(draft: Draft, contents: DigestContents) -> None:
    say, since = draft.say, contents.previous_day
    draft.add(
        doc.Heading(say("digest.changed_since", day=since) if since else say("digest.changed")),
        doc.Facts(
            [
                _sources(draft, contents),
                *(_alerts(draft, contents, kind) for kind in _ALERT_TONES),
                resolved_line(draft, contents),
                _review(say, contents),
            ]
        ),
    )
    if contents.assessed_day not in (None, draft.day):
        draft.note(say("digest.other_day", day=draft.day, assessed=contents.assessed_day))


def _sources(draft: Draft, contents: DigestContents) -> doc.Fact:
    say, newest = draft.say, contents.activity.newest_day
    label = say("digest.sources")
    if pressing := [
        notice for notice in contents.notices if notice.needs_attention or notice.incomplete_from
    ]:
        faults = dict.fromkeys(say(f"notice.{notice.code}", **notice.params) for notice in pressing)
        text = say("digest.sources_stale", faults=say.join(faults, limit=3))
        return doc.Fact(label, text, "bad" if pressing[0].needs_attention else "warn")
    if newest is None:
        return doc.Fact(label, doc.muted(say("digest.sources_none")), "muted")
    if draft.day - newest >= timedelta(7):
        return doc.Fact(label, say("digest.sources_old", day=newest), "warn")
    return doc.Fact(label, doc.muted(say("digest.sources_fine", day=newest)), "muted")


def alert_subject(say: Words, alert: ShownAlert) -> str:
    """What a general alert is about, or else its pattern's title."""
    if alert.scope == "symptom":
        return say("digest.across_subjects", symptom=say.term("symptom", alert.symptom))
    return say("digest.all_feedback") if alert.scope == "agent" else excerpt(alert.title, _TITLE)


def _alerts(draft: Draft, contents: DigestContents, kind: str) -> doc.Fact:
    say = draft.say
    label = say(f"digest.{kind}")
    alerts = [alert for alert in contents.alerts if alert.kind == kind]
    told: list[doc.Text] = []
    for alert in alerts[:_NAMED_IN_A_LINE]:
        subject = doc.strong(alert_subject(say, alert))
        detail = (
            say("digest.new_size", day=draft.near_day(alert.day))
            if kind == "new"
            else say.message(alert.said)
        )
        told.append((subject, " ", doc.muted(f"· {detail}")))
    if unnamed := alerts[_NAMED_IN_A_LINE:]:
        told.append(say("digest.more_alerts", count=len(unnamed)))
    if told:
        return doc.Fact(label, doc.lines(*told), _ALERT_TONES[kind])
    if _STAGES_THAT_ALERT & set(contents.failed_stages):
        return doc.Fact(label, say("digest.not_checked"), "warn")
    if lasting := [pattern for pattern in contents.patterns if pattern.status == _LASTING[kind]]:
        titles = say.join(
            (say("list.quoted", text=excerpt(one.title, _TITLE)) for one in lasting), _NAMED_IN_A_LINE
        )
        return doc.Fact(
            label, say(f"digest.still_{kind}", titles=titles), "muted" if kind == "new" else "warn"
        )
    return doc.Fact(label, doc.muted(say(f"digest.no_{kind}")), "muted")


def _review(say: Words, contents: DigestContents) -> doc.Fact:
    waiting = [say(f"digest.{what}", count=count) for what, count in contents.waiting.items() if count]
    if not waiting:
        return doc.Fact(say("digest.review"), doc.muted(say("digest.nothing_to_review")), "muted")
    return doc.Fact(
        say("digest.review"), say("list.sentence", text=say("list.semicolon").join(waiting)), "info"
    )


def add_all_alerts(draft: Draft, contents: DigestContents) -> None:
    """Only when the news could not name them all."""
    say = draft.say
    kinds = [alert.kind for alert in contents.alerts]
    if all(kinds.count(kind) <= _NAMED_IN_A_LINE for kind in _ALERT_TONES):
        return
    shares = {"digest.alert": 1.2, "digest.day": 1.4, "pattern": 4, "digest.detail": 4}
    rows: list[Row] = [
        [
            doc.strong(say(f"digest.{alert.kind}"), _ALERT_TONES[alert.kind]),
            say.day(alert.day),
            alert_subject(say, alert),
            say.message(alert.said),
        ]
        for alert in contents.alerts
    ]
    draft.heading("digest.alerts")
    draft.table("digest.alerts", [draft.column(key, share) for key, share in shares.items()], rows)
