"""Loading files, by name or from the inbox. They are only ever read."""

import copy
import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from failtrail.flows.ingest.merging import as_options, is_loaded, prepare_all, record_failure, store
from failtrail.flows.ingest.placing import placed
from failtrail.flows.ingest.preparing import Prepared
from failtrail.flows.ingest.redacting import redactor_for
from failtrail.flows.ingest.relabelling import apply_aliases, follow_naming_rules, take_out
from failtrail.flows.ingest.validating import expect_work, forget_checks, validate_load
from failtrail.flows.parallel import fan_out
from failtrail.flows.progress import track
from failtrail.model.batch import Labels
from failtrail.model.errors import FailtrailError, FilesNotLoaded, UnreadableFile
from failtrail.model.graders import MAY_HOLD_RESULTS
from failtrail.model.load import Load
from failtrail.model.tables.zones import ID_ZONES
from failtrail.model.validation import HaltedLoad
from failtrail.model.workspace import Workspace
from failtrail.sources import registry
from failtrail.sources.reading.cuts import looks_like_results
from failtrail.transforms.ingest.labels import Label, Labelling, chosen_by_a_person, path_labels
from failtrail.warehouse import Writer, writing

_UNFINISHED = (".tmp", ".part", ".partial", ".crdownload", ".download", ".filepart")
_HIDDEN = (".", "~$")
# From this size on, a load spends enough time outside the interpreter for an import to run beside it.
_LARGE_BYTES = 200_000
_SYSTEM_FILES = ("desktop.ini", "thumbs.db")


@dataclass
class File:
    path: Path
    load: Load
    options: dict[str, Label]
    format: str | None
    may_halt: bool = True


# A file's format and batches, or why it has none.
Reading = tuple[str, Iterable[Prepared]] | UnreadableFile | OSError


def ingest(
    workspace: Workspace,
    paths: Sequence[Path],
    labels: Labels | None = None,
    format: str | None = None,
    dry_run: bool = False,
) -> list[Load]:
    """Load each file in a transaction of its own; one that fails does not stop the others."""
    found = dict.fromkeys(file for path in paths for file in (files_in(path) if path.is_dir() else [path]))
    with writing(workspace, keep=not dry_run) as db:
        apply_aliases(db)
        return _load_all(db, [_identify(db, path, labels or Labels(), format) for path in found], dry_run)


def load_inbox(workspace: Workspace, as_of: datetime | None = None) -> list[Load]:
    """Load the files that are new, changed or failed before. Later stages hold events back until their time."""
    if not workspace.inbox.is_dir():
        raise FailtrailError(
            f"The inbox, {workspace.inbox}, is missing, so no file was loaded. If it is a link or a mounted "
            "folder, bring that back; else run `failtrail init` to make it again."
        )
    with writing(workspace) as db:
        apply_aliases(db)
        history = db.rows("ingest/files_read")
        waiting = [path for path in files_in(workspace.inbox) if _is_waiting(db, path, history)]
        return _load_all(db, [_identify(db, path, Labels(), None) for path in waiting], dry_run=False)


def admit_file(workspace: Workspace, halted: dict[str, Any]) -> list[Load]:
    """Load a halted file with the labels and format that it had, letting its checks only warn."""
    # An archive's formats are joined by "+", and are recognised again.
    format = None if "+" in halted["format"] else halted["format"]
    with writing(workspace) as db:
        apply_aliases(db)
        file = _identify(db, workspace.root / halted["name"], Labels(), format)
        file.may_halt = False
        return _load_all(db, [file], dry_run=False)


def raise_load_errors(loads: Sequence[Load]) -> None:
    if errors := [load.error for load in loads if load.error]:
        raise FilesNotLoaded("\n".join(errors))


def files_in(folder: Path) -> list[Path]:
    """Links are followed. A broken one and an unreadable folder are listed, so that their loads fail aloud."""
    found: list[Path] = []
    visited: set[Path] = set()
    walk = os.walk(folder, onerror=lambda error: found.append(Path(error.filename)), followlinks=True)
    for place, folders, names in walk:
        if (real := Path(place).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(_HIDDEN))
        paths = (Path(place, name) for name in names if not name.startswith(_HIDDEN))
        found += [
            path
            for path in paths
            # Unlike Path.is_file, these do not raise in a folder that may not be entered.
            if (os.path.isfile(path) or not os.path.exists(path))  # noqa: PTH110, PTH113
            and path.suffix.lower() not in _UNFINISHED
            and path.name.lower() not in _SYSTEM_FILES
        ]
    return sorted(found)


def _name(workspace: Workspace, path: Path) -> str:
    place = path.parent.resolve() / path.name
    return (place.relative_to(workspace.root) if place.is_relative_to(workspace.root) else place).as_posix()


def _stamp(path: Path) -> tuple[datetime, int]:
    facts = path.stat()
    return datetime.fromtimestamp(facts.st_mtime, UTC), facts.st_size


def _digest(path: Path, size: int) -> str:
    """Of the file's first bytes."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while size and (block := file.read(min(size, 2**20))):
            digest.update(block)
            size -= len(block)
    return digest.hexdigest()


def _is_waiting(db: Writer, path: Path, history: list[dict[str, Any]]) -> bool:
    name, settings = _name(db.workspace, path), db.workspace.settings
    try:
        stamp, from_path = _stamp(path), path_labels(name, settings)
        same = [
            load
            for load in history
            if (load["name"], load["file_time"], load["file_bytes"]) == (name, *stamp)
        ]
        if not same and (same := [load for load in history if load["file_bytes"] == stamp[1]]):
            digest = _digest(path, stamp[1])
            same = [load for load in same if load["digest"] == digest]
        if here := [load for load in same if load["name"] == name]:
            follow_naming_rules(db, here[-1], from_path)
            return False
        # The same bytes under another name are a copy, unless the name gives them other labels.
        return not any(path_labels(load["name"], settings) == from_path for load in same)
    except (OSError, UnreadableFile):
        return True


def _identify(db: Writer, path: Path, labels: Labels, format: str | None) -> File:
    """Find the earlier load, if any, that this one repeats: it keeps its id and the labels that it was given."""
    load, options = Load(_name(db.workspace, path), datetime.now(UTC)), as_options(labels)
    try:
        load.file_time, load.file_bytes = _stamp(path)
        if load.file_bytes <= db.workspace.settings.files.max_file_mb * 2**20:
            load.digest = _digest(path, load.file_bytes)
    except OSError:
        return File(path, load, options, format)
    for row in db.rows("ingest/earlier_loads", name=load.name, digest=load.digest):
        chosen = chosen_by_a_person(json.loads(row["labels"]))
        if row["status"] == "failed" or options.items() <= chosen.items():
            load.load_id, options = row["load_id"], options | chosen
            break
    return File(path, load, options, format)


def _load_all(db: Writer, files: list[File], dry_run: bool) -> list[Load]:
    workspace, id_zones = db.workspace, _id_zones(db) if files else {}
    large = (file.path for file in files if (file.load.file_bytes or 0) > _LARGE_BYTES)
    if not all(map(looks_like_results, large)):
        expect_work(db)
    readings: Iterator[Reading]
    if files and workspace.settings.schedule.dask_scheduler:
        workspace.secret  # noqa: B018 - read now, so that it travels to the workers
        readings = fan_out(workspace, partial(_read, workspace, id_zones, whole=True), files)
    else:
        readings = map(partial(_read, workspace, id_zones), files)
    done = []
    for file, reading in zip(track(files, "Loading"), readings, strict=True):
        if not dry_run:
            db.commit()
        try:
            done.append(_store(db, file, reading, dry_run))
        except (UnreadableFile, OSError) as error:
            db.rollback()
            cause = str(error) if isinstance(error, UnreadableFile) else f"{error.strerror}."
            file.load.status = "failed"
            file.load.error = f"{file.load.name}: {redactor_for(workspace).remark(cause)}"
            if file.load.file_bytes is not None:
                _note_what_it_holds(workspace, file)
                record_failure(db, file.load)
                if not is_loaded(db, file.load.load_id):
                    forget_checks(db, file.load.load_id)
            done.append(file.load)
    return done


def _note_what_it_holds(workspace: Workspace, file: File) -> None:
    """The gate waits for a refused file that may hold an agent's results."""
    if file.options.keys() & {"eval_set", "run"} or looks_like_results(file.path):
        file.load.notes = [MAY_HOLD_RESULTS]
        if agent := file.options.get("agent"):
            file.load.agents = [workspace.settings.agent_name(agent.value)]


def _id_zones(db: Writer) -> dict[str, str]:
    """The zones that ids are made in, noting those that are used for the first time."""
    settings = db.workspace.settings
    stored = dict(db.select(ID_ZONES).frame("mapping", "zone").rows())
    own = stored.get("", settings.timezone)
    zones = (
        {name: mapping.timezone or own for name, mapping in settings.mappings.items()} | {"": own} | stored
    )
    db.insert(ID_ZONES, [{"mapping": name, "zone": zones[name]} for name in zones if name not in stored])
    return zones


def _read(workspace: Workspace, id_zones: dict[str, str], file: File, whole: bool = False) -> Reading:
    try:
        from_path = path_labels(file.load.name, workspace.settings)
        labelling = Labelling(
            workspace.settings, file.load.name, file.load.file_time, file.options, from_path
        )
        format, batches = registry.read(file.path.resolve(), workspace.settings, file.format, id_zones)
        prepared = prepare_all(workspace, labelling, batches)
        return format, list(prepared) if whole else prepared
    except (UnreadableFile, OSError) as error:
        return error


def _store(db: Writer, file: File, reading: Reading, dry_run: bool) -> Load:
    if isinstance(reading, Exception):
        raise reading
    file.load.format, batches = reading
    # A file that is read again is stored already, so there is nothing to hold back.
    may_halt = file.may_halt and not is_loaded(db, file.load.load_id)
    load = store(db, placed(db, batches, file.load), copy.deepcopy(file.load), preview=dry_run)
    if _stamp(file.path) != (load.file_time, load.file_bytes):
        raise UnreadableFile("it changed while it was read, so it may still be being copied. Try again.")
    try:
        validate_load(db, load, may_halt=may_halt)
    except HaltedLoad:
        return load
    _supersede_beginnings(db, file.path, load)
    return load


def _supersede_beginnings(db: Writer, path: Path, load: Load) -> None:
    """A file that was loaded half-copied, or has since grown, is replaced by the whole."""
    shorter = db.rows("ingest/shorter_loads", name=load.name, size=load.file_bytes)
    for earlier in shorter:
        has_same_labels = chosen_by_a_person(json.loads(earlier["labels"])) == chosen_by_a_person(load.labels)
        if has_same_labels and _digest(path, earlier["file_bytes"]) == earlier["digest"]:
            take_out(db, earlier["load_id"], "superseded")
