"""Triage of exports with no workspace: the ordinary stages, in one that is thrown away."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from failtrail.flows.gate.verdicts import assess, gated_agents
from failtrail.flows.ingest.files import ingest, raise_load_errors
from failtrail.flows.nightly import FIND_PATTERNS, analyse
from failtrail.flows.publish.reporting import write_report
from failtrail.flows.publish.triage_summary import summarise
from failtrail.flows.stages import Run
from failtrail.model.batch import Labels
from failtrail.model.errors import FailtrailError
from failtrail.model.load import Load
from failtrail.model.readiness import Readiness
from failtrail.model.settings import Settings, read_settings
from failtrail.model.triage import TriageSummary
from failtrail.model.workspace import Workspace
from failtrail.operations.workspaces import create_workspace
from failtrail.warehouse import reading


@dataclass(frozen=True)
class Triaged:
    loads: list[Load]
    # For each agent, the worst verdict first.
    agents: list[tuple[Readiness, TriageSummary]]
    reports: list[Path]
    warnings: list[str]


def triage_files(
    paths: Sequence[Path],
    out_dir: Path,
    labels: Labels,
    settings_file: Path | None = None,
    language: str | None = None,
) -> Triaged:
    with tempfile.TemporaryDirectory(prefix="failtrail-") as folder:
        workspace = create_workspace(Path(folder))
        settings = _settings_from(settings_file) if settings_file else workspace.settings
        if language:
            settings = settings.model_copy(update={"language": language})
        workspace = Workspace(workspace.root, settings, made_for=tuple(paths))
        loads = ingest(workspace, paths, labels)
        # A verdict on the files that happened to load could be a false SHIP.
        raise_load_errors(loads)
        with reading(workspace) as db:
            newest = db.select("store.runs").max("run_at")
        if newest is None:
            raise FailtrailError(
                "These files hold no eval results. For feedback or conversations, make a workspace with "
                "`failtrail init` and load them there."
            )
        # A file's clock may be in a zone ahead of ours.
        run = Run(workspace, as_of := max(newest, datetime.now(UTC)))
        analyse(run)
        ungrouped = run.failures.pop(FIND_PATTERNS, None)
        warnings = (
            [f"Failures are grouped by root cause only, not by subject. {ungrouped}"] if ungrouped else []
        )
        if run.failures:
            raise FailtrailError(run.account)
        reports = write_report(workspace, "triage", None, as_of, out_dir.resolve(), is_archived=False)
        with reading(workspace) as db:
            agents = [
                (assess(db, agent, as_of=as_of), summarise(db, agent, as_of=as_of))
                for agent in gated_agents(db)
                if db.select("store.runs", agent=agent).count()
            ]
    return Triaged(loads, sorted(agents, key=lambda pair: pair[0].verdict.rank), reports, warnings)


def _settings_from(path: Path) -> Settings:
    """Paths in the file go on meaning what they mean beside it."""
    settings, beside = read_settings(path).model_dump(exclude_unset=True), path.resolve().parent
    for agent in settings.get("agents", {}).values():
        for section in (agent, *agent.get("sets", {}).values()):
            section["ground_truth"] = [str(beside / name) for name in section.get("ground_truth", ())]
    for section in (settings.get("patterns", {}), settings.get("privacy", {})):
        for name in section.keys() & {"model", "multilingual_model", "name_model"}:
            if (beside / section[name]).is_dir():
                section[name] = str(beside / section[name])
    return Settings.model_validate(settings)
