"""One short message to each recipient when something changed or a run failed, and never the same twice."""

import logging
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import Any

from failtrail.flows.gate.verdicts import newest_version
from failtrail.flows.ingest.freshness import source_health
from failtrail.flows.publish.agents import known_agents
from failtrail.model.errors import FailtrailError, TransientError
from failtrail.model.tables.reports import NOTIFICATIONS
from failtrail.model.workspace import Workspace
from failtrail.reports import notification
from failtrail.reports.contents import ShownAlert
from failtrail.reports.messages import Words
from failtrail.reports.notification import News
from failtrail.services.notifier import send
from failtrail.warehouse import Reader, reading, writing

# A recipient who is new, or was out of reach, hears of this much.
_STILL_NEWS = timedelta(7)
_log = logging.getLogger(__name__)


@dataclass
class _Recipient:
    # Where failtrail.toml names it. Messages say this, since the URL is a secret.
    place: str
    setting: str = field(repr=False)
    # None among them stands for every agent.
    agents: set[str | None] = field(default_factory=set)

    def follows(self, agent: str | None) -> bool:
        return agent is None or bool({None, agent} & self.agents)

    def tell(self, title: str, body: str, *, is_failure: bool = False) -> None:
        url, variable = self.setting, self.setting.removeprefix("env:")
        try:
            if variable != url and not (url := os.environ.get(variable, "")):
                raise FailtrailError("names an environment variable that is not set; set it")
            send(url, title, body, is_failure=is_failure)
        except FailtrailError as error:
            raise type(error)(f"Recipient {self.place} {error}.") from None


def notify(workspace: Workspace, as_of: datetime) -> None:
    """What a recipient could not be told stays untold, so the next run tries again."""
    if not (recipients := _recipients(workspace)):
        return
    settings, errors = workspace.settings, []
    say = Words(settings.language, settings.zone)
    with reading(workspace) as db:
        news = list(_news(db, say, as_of))
    for recipient in recipients:
        followed = {item.topic: item for item in news if recipient.follows(item.agent)}
        if not (topics := _claim(workspace, recipient, list(followed))):
            continue
        untold = [followed[topic] for topic in topics]
        try:
            with _delivering(workspace, recipient, topics):
                recipient.tell(
                    *notification.compose(say, untold, workspace.day_of(as_of), settings.reports.notify_link)
                )
        except FailtrailError as error:
            errors.append(error)
    if errors:
        kind = (
            TransientError if all(isinstance(error, TransientError) for error in errors) else FailtrailError
        )
        raise kind("\n".join(map(str, errors)))


def notify_failure(workspace: Workspace, what: str) -> None:
    """Tell everyone, once a day for the same failure. It raises nothing that could hide that failure."""
    say = Words(workspace.settings.language, workspace.settings.zone)
    steps = say.join(say.term("stage", step) for step in what.split(", "))
    body = notification.harmless(say("notice.failed", workspace=workspace.root.name, what=steps))
    topics = [f"failure {workspace.day_of(datetime.now(UTC))} {what}"]
    for recipient in _recipients(workspace):
        try:
            if not _claim(workspace, recipient, topics, min(workspace.settings.schedule.wait_seconds, 5)):
                continue
            delivering: AbstractContextManager[None] = _delivering(workspace, recipient, topics)
        except (FailtrailError, OSError):
            # The warehouse may be the very thing that failed.
            delivering = nullcontext()
        try:
            with delivering:
                recipient.tell(say("notice.failed_title"), body, is_failure=True)
        except (FailtrailError, OSError) as error:
            _log.warning("%s", error)


def _recipients(workspace: Workspace) -> list[_Recipient]:
    settings = workspace.settings
    lists: list[tuple[str, str | None, list[str]]] = [("reports", None, settings.reports.notify)]
    lists += [(f"agents.{name}", name, agent.notify) for name, agent in settings.agents.items()]
    found: dict[str, _Recipient] = {}
    for section, agent, entries in lists:
        for number, setting in enumerate(entries, 1):
            found.setdefault(
                setting, _Recipient(f"{number} of notify under [{section}]", setting)
            ).agents.add(agent)
    return list(found.values())


def _news(db: Reader, say: Words, as_of: datetime) -> Iterator[News]:
    day, since = db.workspace.day_of(as_of), as_of - _STILL_NEWS
    for notice in source_health(db, as_of):
        if notice.needs_attention:
            marks = (notice.params.get(name) for name in ("last_good_day", "load_id", "last_day"))
            outage = next(filter(None, marks), notice.incomplete_from)
            yield from (
                notification.of_notice(say, notice, agent, outage) for agent in notice.agents or [None]
            )
    for agent in known_agents(db):
        version = newest_version(db, agent, as_of)
        for verdict in db.rows("publish/verdict_changes", agent=agent, version=version, since=since):
            yield notification.of_verdict(say, verdict["verdict_id"], agent, version, verdict["verdict"])
        for alert in db.records(
            ShownAlert, "publish/alerts", agent=agent, day=day, raised_after=since, first_day=day
        ):
            yield notification.of_alert(say, alert, with_title=db.workspace.settings.reports.notify_titles)


def _hash(workspace: Workspace, text: str) -> str:
    return sha256((workspace.secret + text).encode()).hexdigest()[:16]


def _rows(
    workspace: Workspace, recipient: _Recipient, topics: list[str], **more: object
) -> list[dict[str, Any]]:
    key = _hash(workspace, recipient.setting)
    return [{"recipient": key, "topic": _hash(workspace, topic), **more} for topic in topics]


def _claim(
    workspace: Workspace, recipient: _Recipient, topics: list[str], wait: float | None = None
) -> list[str]:
    """The topics not yet told. They are recorded before they are sent, so that no kill can repeat them."""
    with writing(workspace, wait) as db:
        told = set(db.select(NOTIFICATIONS, recipient=_hash(workspace, recipient.setting)).distinct("topic"))
        untold = [topic for topic in topics if _hash(workspace, topic) not in told]
        db.insert(
            NOTIFICATIONS, _rows(workspace, recipient, untold, told_at=datetime.now(UTC), is_in_doubt=True)
        )
    return untold


@contextmanager
def _delivering(workspace: Workspace, recipient: _Recipient, topics: list[str]) -> Iterator[None]:
    """A message that is refused becomes untold again. One cut off by a kill stays in doubt."""
    try:
        yield
    except Exception:
        with writing(workspace) as db:
            db.delete(NOTIFICATIONS, _rows(workspace, recipient, topics))
        raise
    with writing(workspace) as db:
        db.update(NOTIFICATIONS, _rows(workspace, recipient, topics, is_in_doubt=False))


def cut_off_at(db: Reader, now: datetime) -> datetime | None:
    """When a message that may not have arrived was last sent, if that was in the last day."""
    sent: datetime | None = db.select(NOTIFICATIONS, is_in_doubt=True).max("told_at")
    return sent if sent and now - sent < timedelta(1) else None
