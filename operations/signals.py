"""Looking through signals."""

import json
from typing import Any

from failtrail.warehouse import Reader


def list_signals(
    db: Reader,
    *,
    agent: str | None = None,
    source: str | None = None,
    kind: str | None = None,
    state: str | None = None,
    pattern_id: str | None = None,
    search: str | None = None,
    limit: int = 30,
) -> list[dict[str, Any]]:
    """Newest first. `state` is counted, unlinked or dismissed."""
    agent = agent and db.workspace.settings.agent_name(agent)
    filters = {"agent": agent, "source": source, "kind": kind, "state": state, "pattern_id": pattern_id}
    rows = db.rows("operations/signals/list", search=search, limit=limit, **filters)
    return [row | {"details": json.loads(row["details"] or "null")} for row in rows]
