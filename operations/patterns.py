"""Looking through patterns and their members."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from failtrail.flows.patterns.lookup import find_pattern
from failtrail.model.patterns import Pattern
from failtrail.warehouse import Reader

CHART_DAYS = 28


@dataclass(kw_only=True)
class ShownPattern(Pattern):
    """With the tables that are printed beneath it."""

    symptoms: list[dict[str, Any]]
    versions: list[dict[str, Any]]
    daily: list[dict[str, Any]]
    examples: list[dict[str, Any]]
    alerts: list[dict[str, Any]]
    events: list[dict[str, Any]]


def list_patterns(
    db: Reader,
    *,
    agent: str | None = None,
    status: str = "all",
    owner: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> tuple[list[Pattern], int]:
    """A page of active patterns, most urgent first, and how many there are in all."""
    agent = agent and db.workspace.settings.agent_name(agent)
    rows = db.rows(
        "operations/patterns/list", agent=agent, status=status, owner=owner, limit=limit, offset=offset
    )
    totals = [row.pop("total") for row in rows]
    return [Pattern(**row) for row in rows], totals[0] if rows else 0


def show_pattern(db: Reader, pattern_id: str, examples: int = 5) -> ShownPattern:
    pattern = find_pattern(db, pattern_id)
    living = pattern.pattern_id
    facets: dict[str, Any] = {"symptoms": [], "versions": []}
    for row in db.rows("operations/patterns/breakdown", pattern_id=living):
        facets[row["facet"]].append({name: row[name] for name in ("name", "conversations", "cases")})
    since = db.workspace.day_of(pattern.last_seen or pattern.created_at) - timedelta(CHART_DAYS)
    return ShownPattern(
        **vars(pattern),
        **facets,
        daily=db.rows("operations/patterns/daily", id=living, since=since),
        examples=with_texts(db, db.rows("operations/patterns/examples", pattern_id=living, limit=examples)),
        alerts=db.select("alerts", pattern_id=living).rows(order="day DESC, kind"),
        events=db.rows("operations/patterns/events", pattern_id=living, limit=20),
    )


def with_texts(db: Reader, items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Add question, reply, remark and expected to rows with an item_id.

    `remark_kind` says what the remark is: a comment, a grader's reason, a user's reaction or a tool's error.
    """
    found = db.rows("operations/patterns/texts", ids=[item["item_id"] for item in items]) if items else []
    texts = {row["item_id"]: row for row in found}
    blank = dict.fromkeys(("question", "reply", "remark", "remark_kind", "expected"))
    return [item | texts.get(item["item_id"], blank) for item in items]


def awaits_release(db: Reader, pattern: Pattern) -> bool:
    """True if nothing says since when its fix is live, so that feedback cannot be set against it."""
    fixed = db.select("store.version_starts", agent=pattern.agent, agent_version=pattern.fixed_in)
    return bool(pattern.fixed_in) and not fixed.max("live_from")
