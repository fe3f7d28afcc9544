"""Writing reports, and keeping each as it was issued."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any, Literal

from failtrail.flows.gate.verdicts import assess, gated_agents, issue_verdict
from failtrail.flows.publish import contents
from failtrail.flows.publish.agents import known_agents
from failtrail.flows.publish.file_names import without_personal_file_names
from failtrail.flows.triage.passes import with_doubted_passes
from failtrail.model.errors import FailtrailError
from failtrail.model.files import write_atomically
from failtrail.model.readiness import Readiness
from failtrail.model.tables.reports import REPORTS
from failtrail.model.workspace import Workspace
from failtrail.reports import digest, reevaluation, triage
from failtrail.reports.document import Report
from failtrail.reports.render import SUFFIXES, render_files
from failtrail.warehouse import Reader, Writer, writing

ReportKind = Literal["nightly", "triage", "reevaluation"]
FILE_STEMS = {"nightly": "nightly-digest", "triage": "triage", "reevaluation": "reevaluation"}
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9]")
_LONGEST_NAME = 40


@dataclass(frozen=True)
class _Order:
    """One report to issue. `agent` is None in a workspace that knows no agent yet."""

    kind: ReportKind
    agent: str | None
    as_of: datetime
    readiness: Readiness | None
    out_dir: Path | None = None
    is_routine: bool = True
    # False in a workspace that is thrown away afterwards.
    is_archived: bool = True


def write_nightly_reports(workspace: Workspace, as_of: datetime) -> list[Path]:
    """Each agent's digest, and its triage report if the results, the verdict or the decisions on them are new."""
    with writing(workspace) as db:
        paths, gated = [], gated_agents(db)
        for agent in _chosen_agents(db, "nightly", None):
            readiness = assess(db, agent, as_of=as_of) if agent and agent in gated else None
            paths += _issue(db, _Order("nightly", agent, as_of, readiness))
            if readiness and readiness.runs:
                paths += _triage_if_new(db, _Order("triage", agent, as_of, readiness))
        return paths


def write_report(
    workspace: Workspace,
    kind: ReportKind,
    agent: str | None,
    as_of: datetime,
    out_dir: Path | None = None,
    version: str | None = None,
    *,
    is_routine: bool = True,
    is_archived: bool = True,
) -> list[Path]:
    """One agent's report, or each agent's. Only routine ones are shared, and end a digest's period."""
    with writing(workspace) as db:
        paths, gated = [], gated_agents(db)
        for name in _chosen_agents(db, kind, agent):
            has_verdict = name is not None and (kind != "nightly" or name in gated)
            readiness = assess(db, name, version, as_of) if name and has_verdict else None
            paths += _issue(db, _Order(kind, name, as_of, readiness, out_dir, is_routine, is_archived))
        return paths


def agent_file_name(db: Reader, agent: str) -> str:
    """A name that is safe on every system. Of agents whose names come out alike, the later gets a suffix."""
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", agent).casefold())
    name = "-".join(words)[:_LONGEST_NAME].strip("-")
    others = set(db.select(REPORTS, agent_file_name=name).distinct("agent")) - {agent}
    if not name or _RESERVED_ON_WINDOWS.fullmatch(name) or others:
        return f"{name or 'agent'}-{_fingerprint(agent)[:6]}"
    return name


def _chosen_agents(db: Reader, kind: ReportKind, agent: str | None) -> list[str | None]:
    settings, known = db.workspace.settings, known_agents(db)
    if agent is None:
        everyone: list[str | None] = [*(known if kind == "nightly" else gated_agents(db))]
        return everyone or [None if kind == "nightly" else next(iter(known), "default")]
    name = settings.agent_name(agent)
    if name not in (*known, *settings.agents, *map(settings.agent_name, settings.reevaluate.runners)):
        choices = f"The agents here are: {', '.join(known)}." if known else "Nothing is loaded yet."
        raise FailtrailError(f'There is no agent "{agent}". {choices}')
    return [name]


def _triage_if_new(db: Writer, order: _Order) -> list[Path]:
    last = _last_routine(db, order)
    if last.get("results_fingerprint") != _results_fingerprint(db, order.readiness):
        return _issue(db, order)
    if last["report_day"] != db.workspace.day_of(order.as_of):
        return []
    return _files_if_whole(db.workspace, last) or _issue(db, order)


def _last_routine(db: Reader, order: _Order) -> dict[str, Any]:
    rows = db.rows(
        "publish/last_routine", report=order.kind, agent=order.agent, day=db.workspace.day_of(order.as_of)
    )
    return rows[0] if rows else {}


def _issue(db: Writer, order: _Order) -> list[Path]:
    workspace = db.workspace
    report, is_complete = _build(db, order)
    day, fingerprint = workspace.day_of(order.as_of), _fingerprint(report, workspace.settings.reports.paper)
    name = None if order.agent is None else agent_file_name(db, order.agent)
    folder = (order.out_dir or workspace.reports / (name or "")).resolve()

    same = db.select(REPORTS, fingerprint=fingerprint).rows(order="report_id DESC")
    issued = (_files_if_whole(workspace, row) for row in same)
    paths = next((files for files in issued if files and files[0].parent.resolve() == folder), [])
    if paths and (not order.is_routine or _files_if_whole(workspace, _last_routine(db, order)) == paths):
        return paths
    stem = "-".join(filter(None, [name, FILE_STEMS[order.kind], day.isoformat()]))
    paths = paths or _write_files(
        without_personal_file_names(db, render_files(report, workspace.settings.reports.paper)), folder, stem
    )
    record = {
        "report_id": db.next_id(REPORTS),
        "report": order.kind,
        "agent": order.agent,
        "agent_file_name": name,
        "report_day": day,
        "report_as_of": order.as_of,
        "issued_at": datetime.now(UTC),
        "is_routine": order.is_routine,
        "last_load_id": db.select("store.loads").max("load_id") or 0,
        "fingerprint": fingerprint,
        "results_fingerprint": _results_fingerprint(db, order.readiness) if is_complete else None,
        "files": [_stored_name(workspace, path) for path in paths],
        "agent_version": order.readiness and order.readiness.agent_version,
        "verdict": order.readiness and str(order.readiness.verdict),
    }
    db.insert(REPORTS, [record])
    return paths


def _build(db: Writer, order: _Order) -> tuple[Report, bool]:
    """The report, and False if it lacks failures that no run has triaged yet."""
    settings, as_of, readiness = db.workspace.settings, order.as_of, order.readiness
    day = db.workspace.day_of(as_of)
    # The triage report has a table of them instead.
    if readiness and order.kind != "triage":
        readiness = with_doubted_passes(db, readiness)
    if order.kind == "nightly" or readiness is None:
        return digest.build(contents.digest(db, order.agent, as_of, readiness), settings, day), True
    # A look back at another day must not stand as the version's latest verdict.
    if order.is_routine or day >= db.workspace.day_of(datetime.now(UTC)):
        issue_verdict(db, readiness, as_of)
    if order.kind == "reevaluation":
        return reevaluation.build(contents.reevaluation(db, readiness, as_of), settings, day), True
    failures = contents.triage(db, readiness, as_of)
    return triage.build(
        failures, settings, day, is_archived=order.is_archived
    ), not failures.summary.untriaged


def _write_files(files: dict[str, bytes], folder: Path, stem: str) -> list[Path]:
    editions = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    try:
        free = next(
            name for name in editions if not any((folder / f"{name}{end}").exists() for end in SUFFIXES)
        )
        return [write_atomically(folder / f"{free}{end}", data) for end, data in files.items()]
    except OSError as error:
        raise FailtrailError(
            f"A report cannot be written to {folder}: {error.strerror}. Check the folder and the free space."
        ) from None


def _files_if_whole(workspace: Workspace, record: dict[str, Any]) -> list[Path]:
    paths = [workspace.root / name for name in record.get("files", ())]
    return paths if all(path.is_file() for path in paths) else []


def _stored_name(workspace: Workspace, path: Path) -> str:
    return (path.relative_to(workspace.root) if path.is_relative_to(workspace.root) else path).as_posix()


def _results_fingerprint(db: Reader, readiness: Readiness | None) -> str | None:
    if readiness is None:
        return None
    runs = [(run.run_id, run.status, run.cases) for run in readiness.runs]
    sets = [
        (
            one.name,
            one.status,
            one.gate,
            one.target,
            one.trials_passed,
            one.trials_failed,
            one.trials_ungraded,
        )
        for one in readiness.sets
    ]
    decided = db.value("publish/decided_on_failures", agent=readiness.agent, run_ids=[run[0] for run in runs])
    parts = (readiness.verdict, readiness.agent_version, runs, sets, db.workspace.settings.language)
    return _fingerprint(*parts, *filter(None, [decided]))


def _fingerprint(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]
