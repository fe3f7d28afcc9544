"""The conversations and eval cases behind a count."""

from dataclasses import dataclass, field, fields
from datetime import date, datetime, timedelta
from itertools import groupby
from typing import Any

from failtrail.operations.patterns import with_texts
from failtrail.reports.refusal import Refusal
from failtrail.warehouse import Reader

_ROWS_OF_A_UNIT = 3


@dataclass(frozen=True)
class Filters:
    # An id, or `none` for the items in no pattern.
    pattern: str | None = None
    agent: str | None = None
    # A signal's kind; or signal, trial, finding (detected and not reported) or conversation (either).
    kind: str | None = None
    symptom: str | None = None
    version: str | None = None
    first_day: date | None = None
    last_day: date | None = None
    # failing, passing or liked: not the members, but what shares their subject.
    near: str | None = None


@dataclass(frozen=True)
class Member:
    item_id: str
    item_type: str
    kind: str
    occurred_at: datetime | None = None
    agent_version: str | None = None
    symptom: str | None = None
    question: str | None = None
    reply: str | None = None
    remark: str | None = None
    remark_kind: str | None = None


@dataclass(frozen=True)
class Unit:
    """A conversation or a case, with the newest of its `size` rows."""

    key: str
    size: int
    members: list[Member]

    @property
    def tick(self) -> str:
        """Names it as it was shown."""
        return f"{self.key}:{self.size}"


@dataclass(frozen=True)
class Listing:
    units: list[Unit] = field(default_factory=list)
    # These are of all pages.
    rows: int = 0
    conversations: int = 0
    users: int = 0
    detected: int = 0
    cases: int = 0
    pleased: int = 0

    @property
    def total(self) -> int:
        return self.conversations + self.detected + self.cases + self.pleased


def list_units(db: Reader, filters: Filters, *, limit: int, offset: int = 0) -> Listing:
    rows = with_texts(db, _rows(db, filters, limit=limit, offset=offset, each=_ROWS_OF_A_UNIT))
    return Listing(_units(rows), **_fields_of(Listing, rows[0])) if rows else Listing()


def ticked_members(db: Reader, filters: Filters, ticks: list[str], everything: int | None) -> list[Member]:
    """Of the ticked units; or of all of them, given how many rows they were shown to have."""
    rows = _rows(db, filters, limit=None, offset=0, each=None)
    units = {unit.tick: unit for unit in _units(rows)}
    if everything not in (None, len(rows)) or not units.keys() >= set(ticks):
        raise Refusal("stale_list")
    return [
        member for tick in (units if everything else dict.fromkeys(ticks)) for member in units[tick].members
    ]


def list_dismissed(db: Reader, *, limit: int, offset: int = 0) -> list[Member]:
    return members_of(with_texts(db, db.rows("operations/members/dismissed", limit=limit, offset=offset)))


def members_of(rows: list[dict[str, Any]]) -> list[Member]:
    return [Member(**_fields_of(Member, row)) for row in rows]


def _rows(db: Reader, filters: Filters, **window: int | None) -> list[dict[str, Any]]:
    since = filters.first_day and db.workspace.end_of(filters.first_day - timedelta(1))
    until = filters.last_day and db.workspace.end_of(filters.last_day)
    query = "operations/members/near" if filters.near else "operations/members/units"
    return db.rows(query, **vars(filters), since=since, until=until, **window)


def _units(rows: list[dict[str, Any]]) -> list[Unit]:
    grouped = groupby(rows, lambda row: (row["key"], row["size"]))
    return [Unit(key, size, members_of(list(own))) for (key, size), own in grouped]


def _fields_of(record: Any, row: dict[str, Any]) -> dict[str, Any]:
    return {one.name: row[one.name] for one in fields(record) if one.name in row}
