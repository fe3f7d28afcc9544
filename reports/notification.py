"""The lines of a notification. They hold counts, ids and stock phrases: no customer's words unless asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from failtrail.model.health import SourceNotice
from failtrail.reports.contents import ShownAlert
from failtrail.reports.digest.changes import alert_subject
from failtrail.reports.messages import Words
from failtrail.reports.plain import excerpt

_MOST_LINES = 6
# Chat services make mentions and links of these, some even when they are escaped.
_DISARMED = str.maketrans({"<": "‹", ">": "›", "[": "(", "]": ")", "@": "＠"})


@dataclass(frozen=True)
class News:
    """`topic` stays the same for as long as it is the same piece of news."""

    agent: str | None
    topic: str
    line: str


def harmless(text: str) -> str:
    return excerpt(text, 300).translate(_DISARMED).replace("://", ": //")


def of_alert(say: Words, alert: ShownAlert, *, with_title: bool) -> News:
    subject = alert_subject(say, alert)
    if alert.pattern_id:
        about = subject if with_title else say.term("symptom", alert.pattern_symptom)
        subject = say("list.aside", text=alert.pattern_id, aside=about) if about else alert.pattern_id
    # The other kinds' messages say what they are.
    label = f"{say('digest.spike')} · {subject}" if alert.kind == "spike" else subject
    return News(
        alert.agent,
        f"alert {alert.alert_id}",
        say("list.labelled", label=label, text=say.message(alert.said)),
    )


def of_notice(say: Words, notice: SourceNotice, agent: str | None, since: object) -> News:
    """`since` tells this outage from the source's earlier ones."""
    fault = say(f"notice.{notice.code}", **notice.params)
    return News(
        agent,
        f"source {notice.source} {notice.code} {since}",
        say("list.labelled", label=say("digest.sources"), text=fault),
    )


def of_verdict(say: Words, verdict_id: int, agent: str, version: str | None, verdict: str) -> News:
    named = say("title.version", version=version) if version else say("title.no_version")
    line = say("notice.verdict", verdict=verdict, version=named)
    return News(agent, f"verdict {verdict_id}", line)


def compose(say: Words, news: Sequence[News], day: date, link: str | None) -> tuple[str, str]:
    """A title and a body."""
    agents = list(dict.fromkeys(item.agent for item in news if item.agent))
    lines = [f"{item.agent} · {item.line}" if agents[1:] and item.agent else item.line for item in news]
    shown = [f"• {harmless(line)}" for line in lines[:_MOST_LINES]]
    if lines[_MOST_LINES:]:
        shown.append(say("notice.more", count=len(lines) - _MOST_LINES))
    shown.append(say("notice.link", link=link) if link else say("notice.see_digest", day=day))
    title = say("notice.title", agents=say.join(agents, limit=3)) if agents else "failtrail"
    # Teams joins lines that have no blank one between them.
    return harmless(title), "\n\n".join(shown)
