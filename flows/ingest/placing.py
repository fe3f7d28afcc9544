"""Places a file's runs among the stored ones, where their set or version depends on what is stored."""

import json
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from failtrail.flows.ingest.preparing import Prepared
from failtrail.flows.ingest.relabelling import set_labels
from failtrail.model.load import Load
from failtrail.model.tables import facts
from failtrail.transforms.ingest import placing as rules
from failtrail.transforms.ingest.identity import Identifier
from failtrail.transforms.ingest.labels import CASES, CONTENT, DEFAULT, FILE_NAME, Label, shown
from failtrail.warehouse import Writer

_GUESSED = [DEFAULT, FILE_NAME, CASES]


def placed(db: Writer, batches: Iterable[Prepared], load: Load) -> Iterator[Prepared]:
    """Each batch is stored before the next is placed."""
    for batch in batches:
        if "runs" in batch.records:
            _place(db, batch, load)
        yield batch


def _place(db: Writer, batch: Prepared, load: Load) -> None:
    origin = {name: label["from"] for name, label in batch.labels.items()}
    runs = batch.records["runs"].to_dicts()
    for agent in dict.fromkeys(run["agent"] for run in runs):
        own = [run for run in runs if run["agent"] == agent]
        is_configured = origin["agent_version"] == CONTENT and any(map(_configuration, own))
        if origin["eval_set"] == DEFAULT:
            name = _set_of(db, batch, load, agent, own[0]["run"])
            for run in own:
                run["eval_set"] = name
        if is_configured or origin["at"] == FILE_NAME or origin["eval_set"] == DEFAULT:
            stored = db.rows("ingest/stored_runs", agent=agent, source=batch.source, digest=load.digest)
            for run in own:
                if origin["at"] == FILE_NAME:
                    _keep_identity(db, run, stored)
                if is_configured:
                    run["agent_version"] = _version_of(run, stored)
            if origin["eval_set"] == DEFAULT and len(own) == len(runs):
                _move_earlier_reading(db, load, own[0]["eval_set"], stored)
    _restate(db, batch, pl.DataFrame(runs, schema=batch.records["runs"].schema))


def _set_of(db: Writer, batch: Prepared, load: Load, agent: str, run: str) -> str:
    results = batch.records.get("results", facts.RESULT_RECORDS.frame().with_columns(agent=pl.lit(agent)))
    given = results.filter(agent=agent).select("case_id", "question_hash", "expected").unique()
    stem = run if batch.labels["run"]["from"] == DEFAULT else PurePosixPath(load.name).stem
    scope = {"agent": agent, "given": given}
    # A file that is read again is placed afresh. An archive's files are placed among one another.
    own = None if _is_archive(load.name) else load.load_id
    known = db.records(rules.KnownSet, "ingest/known_sets", **scope, load=own, guessed=_GUESSED)
    if given.is_empty():
        # With no case to go by, its name alone decides.
        known = []
    is_listed = db.workspace.settings.agent(agent).listed(DEFAULT) is not None
    expects_default = (
        is_listed
        or db.value("ingest/plans_default", **scope, stem=stem)
        or db.value("ingest/default_set_is_known", agent=agent)
    )
    name = rules.set_of(
        stem,
        known,
        names_agent=batch.labels["agent"]["from"] == FILE_NAME,
        expects_default=expects_default,
    )
    if name != DEFAULT:
        batch.labels["eval_set"] = shown(Label(name, FILE_NAME if name in stem else CASES))
        others = [one.name for one in known if one.is_guessed]
        if name.startswith(stem) and others and name not in others:
            batch.notes.append(
                f'It shares no case with an earlier file, so it is a set of its own, "{name}". If it belongs to '
                "another, say so with `failtrail loads relabel` and --set."
            )
            if DEFAULT in others and not (expects_default or _is_archive(load.name)):
                _name_default_set(db, agent, taken=[name, *(one.name for one in known)])
    return name


def _name_default_set(db: Writer, agent: str, taken: list[str]) -> None:
    """Of several sets that nobody named, each bears its file's name, whichever was loaded first."""
    loads = db.rows("ingest/default_set_loads", agent=agent)
    if all(load["holds_no_other"] and not _is_archive(load["name"]) for load in loads):
        name = rules.unused(
            min(PurePosixPath(load["name"]).stem for load in loads), [one.lower() for one in taken]
        )
        for load in loads:
            set_labels(db, load, {"eval_set": Label(name, FILE_NAME)})


def _is_archive(name: str) -> bool:
    return name.lower().endswith(".zip")


def _keep_identity(db: Writer, run: dict[str, Any], stored: list[dict[str, Any]]) -> None:
    """The same file under the same name is the same run, even if the time in its name was once read otherwise."""
    same = [one for one in stored if one["has_same_bytes"] and one["run"] == run["run"]]
    if len({one["identity"] for one in same}) == 1 and same[0]["identity"] != run["identity"]:
        run["identity"] = same[0]["identity"]
        times = [{"record_id": one["run_id"], "run_at": run["run_at"]} for one in same]
        db.update(facts.RUN_RECORDS, times, by=["record_id"])


def _configuration(run: dict[str, Any]) -> str | None:
    found: str | None = json.loads(run["details"] or "{}").get("configuration")
    return found


def _version_of(run: dict[str, Any], stored: list[dict[str, Any]]) -> str:
    version: str = run["agent_version"]
    family = [one for one in stored if rules.generation(one["agent_version"] or "", version)]
    if same := [one for one in family if one["identity"] == run["identity"]]:
        return str(same[0]["agent_version"])
    others = [rules.Configured(one["agent_version"], one["eval_set"], one["configuration"]) for one in family]
    return rules.version_of(rules.Configured(version, run["eval_set"], _configuration(run)), others)


def _move_earlier_reading(db: Writer, load: Load, name: str, stored: list[dict[str, Any]]) -> None:
    """A file that is read again may belong to another set now. What was decided about its trials moves with it."""
    earlier = {one["eval_set"] for one in stored if one["load_id"] == load.load_id}
    if len(earlier) == 1 and earlier != {name} and not _is_archive(load.name):
        [row] = db.select(facts.LOADS, load_id=load.load_id).rows()
        set_labels(db, row, {"eval_set": Label(name, CASES)})


def _restate(db: Writer, batch: Prepared, runs: pl.DataFrame) -> None:
    """Give the batch's records the ids that follow from their runs' labels."""
    if runs.equals(batch.records["runs"]):
        return
    identifier = Identifier(db.workspace.secret)
    batch.records["runs"] = identifier.with_ids(runs, "runs")
    moves = dict(zip(runs["record_id"], batch.records["runs"]["record_id"], strict=True))
    if (old := batch.records.get("results")) is not None:
        labels = runs.select("agent_version", "eval_set", run_id="record_id", run_identity="identity")
        new = identifier.with_ids(old.update(labels.unique("run_id"), on="run_id"), "results")
        batch.records["results"] = new
        if batch.quarantined.height:
            moves |= dict(zip(old["trial_id"], new["trial_id"], strict=True))
    batch.quarantined = batch.quarantined.with_columns(pl.col("run_id", "trial_id").replace(moves))
