"""What the review page shows of the day, of one pattern, and of the reports."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from failtrail.flows.ingest.freshness import source_health
from failtrail.model.message import Message, read_notes
from failtrail.model.patterns import Alert, Pattern
from failtrail.operations.patterns import CHART_DAYS
from failtrail.warehouse import Reader


@dataclass(kw_only=True)
class TitledAlert(Alert):
    title: str | None


@dataclass(frozen=True)
class ToDo:
    # Patterns.
    regressed: int
    escalating: int
    new: int
    open: int
    drafts: int
    # Of the last night.
    as_of: datetime | None
    night_status: str | None
    night_failures: list[str] | None


@dataclass(frozen=True)
class PatternNotes:
    # The days of `this_week`.
    today: date | None
    week_start: date | None
    drafts: int
    approved: int
    guard: str | None
    priority_notes: str | None
    hypothesis_notes: str | None

    @property
    def priority(self) -> list[Message]:
        return read_notes(self.priority_notes or "[]")

    @property
    def hypothesis(self) -> list[Message]:
        """The evidence, and then the next step."""
        return read_notes(self.hypothesis_notes or "[]")


@dataclass(frozen=True)
class Bar:
    day: date
    # Conversations and eval cases.
    total: int
    # Of the tallest bar.
    share: float


@dataclass(frozen=True)
class IssuedReport:
    report: str
    agent: str | None
    agent_version: str | None
    verdict: str | None
    report_day: date
    issued_at: datetime
    # By suffix, those that are still in reports/, named from there.
    files: dict[str, str]


def assessed_agents(db: Reader) -> list[str]:
    return db.column("operations/pages/agents")


def to_do(db: Reader, agent: str | None) -> ToDo:
    return db.records(ToDo, "operations/pages/to_do", agent=agent)[0]


def source_notices(db: Reader, agent: str | None, as_of: datetime | None) -> list[Message]:
    notices = source_health(db, as_of or datetime.now(UTC))
    return [one for one in notices if one.needs_attention and (not agent or one.concerns(agent))]


def recent_alerts(db: Reader, agent: str | None) -> list[TitledAlert]:
    return db.records(TitledAlert, "operations/pages/recent_alerts", agent=agent)


def alerts_of(db: Reader, pattern: Pattern) -> list[TitledAlert]:
    return db.select("alerts", pattern_id=pattern.pattern_id).records(TitledAlert, "day DESC, kind")


def notes_on(db: Reader, pattern: Pattern) -> PatternNotes:
    return db.records(PatternNotes, "operations/pages/pattern_counts", **vars(pattern))[0]


def daily_bars(db: Reader, patterns: list[Pattern], least_peak: int = 1) -> dict[str, list[Bar]]:
    """By pattern, over the same days for all. `least_peak` makes one a day look small."""
    if not patterns:
        return {}
    last_day = db.workspace.day_of(max(one.last_seen or one.created_at for one in patterns))
    days = [last_day - timedelta(back) for back in reversed(range(CHART_DAYS))]
    ids, since = [one.pattern_id for one in patterns], db.workspace.end_of(days[0] - timedelta(1))
    totals = {
        (row["pattern_id"], row["day"]): row["conversations"] + row["detected"] + row["cases"]
        for row in db.rows("operations/pages/sparklines", ids=ids, since=since)
    }
    bars = {}
    for name in ids:
        own = {day: totals.get((name, day), 0) for day in days}
        peak = max(least_peak, *own.values())
        bars[name] = [Bar(day, total, total / peak) for day, total in own.items()]
    return bars


def list_reports(
    db: Reader, *, agent: str | None, kind: str | None, limit: int, offset: int = 0
) -> tuple[list[IssuedReport], int]:
    """A page of them, newest first, and how many there are in all."""
    rows = db.rows("operations/pages/reports", agent=agent, kind=kind, limit=limit, offset=offset)
    folder = db.workspace.reports

    def kept(names: list[str]) -> dict[str, str]:
        paths: list[Path] = [db.workspace.root / name for name in names]
        inside = (path for path in paths if path.is_relative_to(folder) and path.is_file())
        return {path.suffix: path.relative_to(folder).as_posix() for path in inside}

    named = ("report", "agent", "agent_version", "verdict", "report_day", "issued_at")
    reports = [IssuedReport(**{name: row[name] for name in named}, files=kept(row["files"])) for row in rows]
    return reports, rows[0]["total"] if rows else 0
