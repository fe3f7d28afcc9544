"""Writes candidates as files for eval tools, and keeps candidates/ current."""

import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import tomlkit

from failtrail.flows.regression.candidates import list_candidates
from failtrail.model.candidates import Candidate, ListedCandidate
from failtrail.model.files import write_atomically
from failtrail.model.regression import Case, Status
from failtrail.model.workspace import Workspace
from failtrail.reports.cases import Export, file_stem, write_cases
from failtrail.transforms.regression.made_up import runnable
from failtrail.warehouse import Reader, reading

RUNS_FOLDER = "runs"
# A shorter question may stand in a file by chance.
_TELLING_CHARACTERS = 20


@dataclass
class Exported:
    files: list[Path] = field(default_factory=list)
    cases: int = 0
    # Ids of the cases that were written without an expected answer.
    without_expected: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)


def export_cases(
    workspace: Workspace, format: str | None, folder: Path, *, agent: str | None = None, drafts: bool = False
) -> Exported:
    with reading(workspace) as db:
        cases = suite(db, agent, drafts=drafts)
        agents = [workspace.settings.agent_name(agent)] if agent else db.column("reviews/agents")
    agents = sorted({*agents, *(case.agent for case in cases)})
    exported = Exported()
    for name in agents:
        # With no cases, it still removes the earlier export.
        own = [case for case in cases if case.agent == name]
        export = render(workspace, own, format, file_stem(name))
        exported.files += save_files(export, folder)
        written = [case for one in export.suites for case in one.cases]
        exported.cases += len(written)
        exported.without_expected += [case.case_id for case in written if not case.expected]
        exported.left_out |= export.left_out
    return exported


def suite(db: Reader, agent: str | None, *, drafts: bool) -> list[Case]:
    wanted = (Status.APPROVED, Status.DRAFT) if drafts else (Status.APPROVED,)
    return [runnable(row) for row in _in_lasting_order(db, agent) if row.status in wanted]


def _in_lasting_order(db: Reader, agent: str | None) -> list[ListedCandidate]:
    """Not by priority, which moves: an export changes only where its cases do."""
    rows = list_candidates(db, agent=agent)
    return sorted(rows, key=lambda row: (row.agent, row.drafted_at, row.pattern_id, row.candidate_id))


def render(workspace: Workspace, cases: Sequence[Case], format: str | None, stem: str) -> Export:
    """The cases are of one agent."""
    gates = {name: _gate(workspace, cases[0].agent, name) for name in {case.eval_set for case in cases}}
    return write_cases(cases, format, stem, gates)


def _gate(workspace: Workspace, agent: str, eval_set: str) -> dict[str, Any]:
    if (listed := workspace.settings.agent(agent).listed(eval_set)) is None:
        table = tomlkit.key(["agents", agent, "sets", eval_set]).as_string()
        advice = f"Give the set a type, gate and target under [{table}] in failtrail.toml."
        return {"type": None, "gate": "hard", "target": None, "gate_advice": advice}
    return {"type": listed.type, "gate": "hard" if listed.is_hard else "soft", "target": listed.target}


def save_files(export: Export, folder: Path) -> list[Path]:
    """Parts of an earlier, longer export would be imported by mistake, so they go."""
    files = export.files
    for name in export.outdated:
        _remove(folder / name)
    for side_file in export.side_files:
        for earlier in _parts(folder / side_file):
            if earlier.name not in files:
                earlier.unlink(missing_ok=True)
    for name, content in files.items():
        if not (folder / name).is_file() or (folder / name).read_bytes() != content:
            write_atomically(folder / name, content)
    return [folder / name for name in files]


def _parts(side_file: Path) -> list[Path]:
    with suppress(FileNotFoundError, ValueError, LookupError, TypeError):
        return [side_file.with_name(name) for name in json.loads(side_file.read_bytes())["files"]]
    return []


def leave_drafts(db: Reader) -> None:
    """Each agent's drafts as Copilot Studio import files."""
    workspace, current = db.workspace, []
    drafts = [case for case in suite(db, None, drafts=True) if case.status == Status.DRAFT]
    for agent, own in groupby(drafts, lambda case: case.agent):
        export = render(workspace, list(own), None, f"{file_stem(agent)}.drafts")
        current += save_files(export, workspace.candidates)
    for side_file in set(workspace.candidates.glob("*.drafts*.methods.json")).difference(current):
        _remove(side_file)


def remove_files(workspace: Workspace, candidates: Sequence[Candidate], other_ids: Sequence[str]) -> None:
    """Remove what holds these candidates from candidates/. A new export gives the rest back."""
    cases = [runnable(candidate) for candidate in candidates]
    words = [
        text
        for case in cases
        for text in (case.input, case.expected or "")
        if len(text) >= _TELLING_CHARACTERS
    ]
    signs = [
        *other_ids,
        *(case.case_id for case in cases),
        *words,
        *(text.replace('"', '""') for text in words),
    ]
    # Runners' logs and workbooks are compressed, and cannot be searched.
    shutil.rmtree(workspace.candidates / RUNS_FOLDER, ignore_errors=True)
    for path in sorted(workspace.candidates.rglob("*")):
        if path.is_file():
            content = path.read_bytes()
            if path.match("review-*.xlsx") or any(sign.encode() in content for sign in signs):
                _remove(path)


def _remove(path: Path) -> None:
    for file in (*(_parts(path) if path.name.endswith(".methods.json") else ()), path):
        file.unlink(missing_ok=True)
