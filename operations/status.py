"""Whether last night worked, and what needs attention."""

import difflib
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from failtrail.flows.ingest.freshness import source_health
from failtrail.flows.publish import breakdowns
from failtrail.flows.publish.notifying import cut_off_at
from failtrail.model.errors import FailtrailError
from failtrail.model.health import SourceNotice
from failtrail.model.workspace import Workspace
from failtrail.reports.messages import english
from failtrail.warehouse import Reader, reading
from failtrail.warehouse.publish import held_open
from failtrail.warehouse.session import catch_up, is_running, require_warehouse

# How long an agent name that the settings do not know stays flagged.
_NEW_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Status:
    ok: bool
    published: Path
    last_run: dict[str, Any] | None
    last_reevaluation: dict[str, Any] | None
    # What makes `ok` false.
    problems: list[str]
    attention: list[str]
    new_agents: list[str]
    sources: list[dict[str, Any]]
    notices: list[SourceNotice]
    awaiting_review: dict[str, int]


def status(workspace: Workspace, now: datetime) -> Status:
    require_warehouse(workspace)
    _ = workspace.secret
    with reading(workspace) as db:
        nightly, reevaluation = (_last(db, flow) for flow in ("nightly", "reevaluate"))
        notices = source_health(db, now)
        agents = db.rows("operations/status/agents")
        cut_off = cut_off_at(db, now)
        sources = db.rows("operations/status/sources")
        awaiting = db.rows("operations/status/awaiting_review")[0]
    problems = [problem for run in (nightly, reevaluation) if run for problem in _problems(run)]
    if stopped := breakdowns.noted(workspace, breakdowns.SERVE):
        problems.append(stopped.complaint)
    hours = workspace.settings.schedule.overdue_hours
    if nightly and now - nightly["started_at"] > timedelta(hours=hours):
        problems.append(f"No night has run for over {hours:g} hours. Is `failtrail serve` still running?")

    known = {*workspace.settings.agents, *(row["agent"] for row in agents)}
    new_agents = [
        row["agent"]
        for row in agents
        if workspace.settings.agent_name(row["agent"]) not in workspace.settings.agents
        and now - row["met_at"] < _NEW_FOR
    ]
    attention = [english(notice) for notice in notices if notice.needs_attention]
    attention += [_about_new_agent(name, known) for name in new_agents]
    attention += _about_open_files(workspace)
    if cut_off and not is_running(workspace):
        attention.append(
            f"A run was stopped as it sent a notification, at {cut_off.astimezone(workspace.settings.zone):%H:%M}. "
            "It may not have arrived, and is not sent again; the reports have its news."
        )
    return Status(
        not problems,
        workspace.published_file,
        nightly,
        reevaluation,
        problems,
        attention,
        new_agents,
        sources,
        notices,
        awaiting,
    )


def _last(db: Reader, flow: str) -> dict[str, Any] | None:
    if breakdown := breakdowns.noted(db.workspace, flow):
        return breakdown.as_night()
    runs = db.rows("operations/status/last_run", flow=flow)
    if runs and runs[0]["status"] == "running" and not is_running(db.workspace):
        return runs[0] | {"status": "interrupted"}
    return runs[0] if runs else None


def _problems(run: dict[str, Any]) -> list[str]:
    if run["status"] == "interrupted":
        return [f"The last {run['flow']} run was interrupted. The next one finishes its work."]
    return list(run["failures"] or [])


def _about_open_files(workspace: Workspace) -> list[str]:
    if not held_open(workspace):
        return []
    try:
        catch_up(workspace, wait=0)
    except (FailtrailError, OSError):
        return []
    return [
        f"{path} is open in another program, and so still holds earlier data. Close it there."
        for path in held_open(workspace)
    ]


def _about_new_agent(name: str, known: set[str]) -> str:
    if name == "default":
        return (
            'Files that name no agent were loaded under the name "default". To name it, add '
            '[agents.NAME] with aliases = ["default"] in failtrail.toml; to keep it, add [agents.default].'
        )
    alike = difflib.get_close_matches(name, known - {name}, n=1, cutoff=0.5)
    advice = (
        f'If it is "{alike[0]}", add it to that agent\'s aliases'
        if alike
        else "If it is known by another name, add an alias"
    )
    return f'New agent name "{name}". {advice} in failtrail.toml; if it is new, add [agents."{name}"] there.'
