"""A month in the life of a made-up support agent, whose newest version fixes two things and breaks others."""

from datetime import UTC, date, datetime, time, timedelta
from importlib import resources
from pathlib import Path

from failtrail.flows.nightly import run_night
from failtrail.flows.patterns.decisions import decide_pattern
from failtrail.flows.regression.candidates import list_candidates
from failtrail.flows.regression.decisions import review_candidates
from failtrail.flows.stages import Run
from failtrail.model.errors import FailtrailError
from failtrail.model.files import write_atomically
from failtrail.model.workspace import SETTINGS_FILE, Workspace
from failtrail.operations.demo.exports import AGENT, Exports, Row
from failtrail.operations.workspaces import create_workspace
from failtrail.warehouse import Writer, writing

_ACTOR = "demo"


def run_demo(folder: Path) -> tuple[Workspace, Run]:
    if folder.exists() and any(folder.iterdir()):
        raise FailtrailError(f"{folder} is not empty. Remove it, or name a new folder: failtrail demo DIR")
    write_atomically(folder / SETTINGS_FILE, resources.files(__name__).joinpath(SETTINGS_FILE).read_bytes())
    workspace = create_workspace(folder)
    now = datetime.now(UTC)
    yesterday = workspace.day_of(now) - timedelta(days=1)
    live = {
        version: yesterday - timedelta(days) for version, days in {"2.2": 29, "2.3": 14, "2.4": 2}.items()
    }
    eve = live["2.4"] - timedelta(days=1)
    exports = Exports(workspace.inbox, live)

    exports.production(live["2.2"], eve)
    for days in (0, 4, 8):
        exports.evaluation("2.3", live["2.3"] + timedelta(days))
    with writing(workspace) as db:
        for version in ("2.2", "2.3"):
            _release(db, version, live[version])
    if (night := run_night(workspace, workspace.end_of(eve))).failures:
        return workspace, night

    with writing(workspace) as db:
        suite = [case for trouble in exports.story["troubles"] for case in _review(db, trouble)]
        _release(db, "2.4", live["2.4"])
    exports.production(live["2.4"], yesterday)
    exports.evaluation("2.4", yesterday, regression=suite)
    return workspace, run_night(workspace, now)


def _release(db: Writer, version: str, day: date) -> None:
    at = datetime.combine(day, time(7), db.workspace.settings.zone)
    with db.step():
        db.decide("release", AGENT, version, at.isoformat(), actor=_ACTOR)


def _review(db: Writer, trouble: Row) -> list[Row]:
    """Do what the team did about this trouble's pattern; gives the cases that they approved."""
    given = "operations/demo/pattern_of_reply"
    if "decided" not in trouble or not (pattern_id := db.value(given, reply=trouble["reply"])):
        return []
    actor = trouble["decided"]["owner"]
    with db.step():
        decide_pattern(db, pattern_id, trouble["decided"], actor=actor)
    drafts = list_candidates(db, pattern_id=pattern_id) if trouble.get("is_guarded") else []
    written = {"expected": trouble["answer"]} if "answer" in trouble else {}
    changes = {
        draft.candidate_id: written | {"status": "approved"} for draft in drafts if draft.expected or written
    }
    with db.step():
        approved = review_candidates(db, changes, actor=actor)
    still_wrong = {version: trouble["reply"] for version, count in trouble["per_day"].items() if count}
    return [{"question": case.input, "expected": case.expected} | still_wrong for case in approved]
