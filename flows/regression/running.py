"""Hands one agent's suite to its runner, and loads what the runner writes."""

import json
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from failtrail.flows.ingest.files import ingest
from failtrail.flows.ingest.merging import load_batches
from failtrail.flows.ingest.relabelling import take_out
from failtrail.flows.regression.exporting import RUNS_FOLDER, render, save_files, suite
from failtrail.flows.regression.runner_output import redact_output
from failtrail.model.batch import RUNS, Batch, Labels
from failtrail.model.enums import RunStatus
from failtrail.model.errors import describe
from failtrail.model.files import write_atomically
from failtrail.model.regression import Case
from failtrail.model.settings.regression import Runner
from failtrail.model.workspace import Workspace
from failtrail.reports.cases import file_stem
from failtrail.services.runner import RunnerFailed, run_command
from failtrail.sources.pulls.copilot_evaluation import run_test_set
from failtrail.warehouse import reading, writing

_PLACEHOLDER = re.compile(r"\{(suite|out|agent|version|set|repeat)\}")
_PROMPTFOO_TESTS_FAILED = 100
_POOLED = (
    "The results name a version that has failed before, and within a version nothing replaces a fail. "
    "If the agent has changed, give --agent-version, or set version_command."
)


@dataclass(frozen=True)
class _Job:
    """One call of the runner. Without a set, the runner brings its own cases and labels."""

    eval_set: str | None
    suite: Path | None = None
    cases: tuple[Case, ...] = ()


class SuiteRun:
    """One agent's turn. It stops at the first failure, which is then the agent's newest run."""

    def __init__(self, workspace: Workspace, agent: str, runner: Runner, version: str | None) -> None:
        self.workspace, self.agent, self.runner, self.version = workspace, agent, runner, version
        # To the millisecond, since runs with one name would be one run.
        self.name = f"reevaluation-{datetime.now(workspace.settings.zone):%Y%m%d-%H%M%S-%f}"[:-3]
        self.folder = workspace.candidates / RUNS_FOLDER / file_stem(agent) / self.name
        self.notes: list[str] = []

    def run(self) -> None:
        shutil.rmtree(self.folder.parent, ignore_errors=True)
        try:
            self._run_jobs()
        finally:
            redact_output(self.workspace, self.folder)

    def _run_jobs(self) -> None:
        jobs = list(self._jobs())
        if jobs and not self.version and self.runner.version_command:
            try:
                self.version = self._printed_version(self.runner.version_command)
            except Exception as error:
                raise self._crashed(
                    Labels(eval_set=jobs[0].eval_set, run=self.name), describe(error)
                ) from None
        calls = [(job, repeat) for repeat in range(1, self.runner.repeats + 1) for job in jobs]
        for number, (job, repeat) in enumerate(calls, 1):
            labels = Labels(
                self.agent, self.version, job.eval_set, self.name + f"-{number}" * (len(calls) > 1)
            )
            out = self.folder / f"results-{number}"
            try:
                out.mkdir(parents=True, exist_ok=True)
                self._call(job, repeat, out, labels)
                self._load(job, out, labels)
            except Exception as error:
                raise self._crashed(labels, describe(error)) from None

    def _printed_version(self, command: list[str]) -> str:
        self.folder.mkdir(parents=True, exist_ok=True)
        log, seconds = self.folder / "version.log", self.runner.timeout_seconds
        run_command(
            command, folder=self.workspace.root, env={}, log=log, timeout_seconds=seconds, ok_exit_codes=[0]
        )
        printed = log.read_text(encoding="utf-8-sig", errors="replace").strip()
        if not re.fullmatch(r"\S.{0,99}", printed):
            raise RunnerFailed(f"version_command must print the version, on one short line. Read {log}.")
        return printed

    def _jobs(self) -> Iterator[_Job]:
        runner = self.runner
        if runner.copilot_studio:
            yield from map(_Job, runner.copilot_studio.test_sets)
        elif not any("{suite}" in word for word in (*(runner.command or ()), *runner.env.values())):
            yield _Job(None)
        else:
            yield from self._exported_jobs()

    def _exported_jobs(self) -> list[_Job]:
        """A job for each file of the suite, set by set."""
        with reading(self.workspace) as db:
            cases = suite(db, self.agent, drafts=self.runner.drafts)
        jobs: list[_Job] = []
        for eval_set in sorted({case.eval_set for case in cases}):
            own = [case for case in cases if case.eval_set == eval_set]
            export = render(self.workspace, own, self.runner.format, file_stem(self.agent))
            folder = self.folder / f"suite-{file_stem(eval_set)}"
            save_files(export, folder)
            self.notes += [f"{case_id} was not run. {why}" for case_id, why in export.left_out.items()]
            jobs += [_Job(eval_set, folder / one.name, tuple(one.cases)) for one in export.suites]
        if not jobs:
            why = "No case can be run" if cases else "No case is approved"
            self.notes.append(f"{why}, so nothing was run; this rests on earlier results.")
        return jobs

    def _call(self, job: _Job, repeat: int, out: Path, labels: Labels) -> None:
        runner = self.runner
        if api := runner.copilot_studio:
            test_set = api.test_sets[str(job.eval_set)]
            run = run_test_set(
                api, test_set, str(labels.run), runner.timeout_seconds, self.workspace.sign_ins
            )
            write_atomically(out / "run.json", json.dumps(run))
            return
        values = {
            "suite": job.suite,
            "out": out,
            "agent": self.agent,
            "version": self.version,
            "set": job.eval_set,
            "repeat": repeat,
        }
        fill = partial(_PLACEHOLDER.sub, lambda found: str(values[found[1]] or ""))
        usual_codes = [0, _PROMPTFOO_TESTS_FAILED] if runner.format == "promptfoo" else [0]
        run_command(
            [fill(word) for word in runner.command or ()],
            folder=self.workspace.root,
            env={name: fill(value) for name, value in runner.env.items()},
            log=out.with_suffix(".log"),
            timeout_seconds=runner.timeout_seconds,
            ok_exit_codes=runner.ok_exit_codes or usual_codes,
        )

    def _load(self, job: _Job, out: Path, labels: Labels) -> None:
        files = sorted(path for path in out.glob(self.runner.results) if path.is_file())
        if not files:
            raise RunnerFailed(
                f"The runner wrote no results. Have it write them in {{out}}; "
                f"its output is in {out.with_suffix('.log')}."
            )
        loaded = ingest(self.workspace, files, labels)
        if errors := [load.error for load in loaded if load.error]:
            raise RunnerFailed(
                f"{errors[0]}\nIf that file holds no results, name those that do with `results`."
            )
        with writing(self.workspace) as db:
            [found] = db.rows(
                "regression/came_back", load_ids=[load.load_id for load in loaded], name=self.name
            )
            for load_id in found["stale_loads"] or ():
                take_out(db, load_id, "retracted")
        if found["failed_before"] and not self.version and _POOLED not in self.notes:
            self.notes.append(_POOLED)
        missing = {case.case_id for case in job.cases}.difference(found["candidate_ids"] or ())
        if found["stale_loads"] or not found["runs"]:
            raise RunnerFailed(
                "The runner gave no new run: only an earlier one again, or a file of another kind."
            )
        if found["unfinished"] or not found["graded"]:
            raise RunnerFailed(
                f"The runner's results are unfinished, or none is graded. Read {out.with_suffix('.log')}."
            )
        if missing:
            raise RunnerFailed(
                f"The runner gave no result for {len(missing)} of {len(job.cases)} cases, "
                f"such as {min(missing)}. "
                "Have it run all of {suite}, and keep each case's id or question."
            )

    def _crashed(self, labels: Labels, why: str) -> RunnerFailed:
        """Record the crash as the newest run, so that no earlier verdict stands in for it."""
        with writing(self.workspace) as db:
            last = db.rows("regression/last_run", agent=self.agent)
            run = {
                "agent": self.agent,
                "agent_version": self.version,
                "eval_set": labels.eval_set or (last[0]["eval_set"] if last else None),
                "run": f"{labels.run}-crashed",
                "run_at": datetime.now(UTC),
                "status": RunStatus.CRASHED.value,
                "details": json.dumps({"error": why}),
            }
            load_batches(
                db, [Batch("runner", runs=RUNS.frame([run]))], name=f"runner of {self.agent}", format="runner"
            )
        return RunnerFailed(f"{self.agent}: {why}")


def suite_runs(workspace: Workspace, agent: str | None, version: str | None) -> list[SuiteRun]:
    """One for this agent's runner, or for each agent that has one."""
    settings = workspace.settings
    runners = {settings.agent_name(name): runner for name, runner in settings.reevaluate.runners.items()}
    return [
        SuiteRun(workspace, name, runner, version or runner.version)
        for name, runner in runners.items()
        if agent in (None, name)
    ]
