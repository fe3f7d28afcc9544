"""Backups: zips that are a workspace once unpacked. The caller holds the writer's lock."""

import os
import shutil
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from failtrail.model.files import replacing
from failtrail.model.workspace import SETTINGS_FILE, Workspace
from failtrail.warehouse.copies import copy_database
from failtrail.warehouse.reader import connect

_NIGHTLY = "nightly-????-??-??.zip"
_BEFORE_UPGRADE = "before-upgrade-????????-??????.zip"


def write_backup(
    connection: duckdb.DuckDBPyConnection, workspace: Workspace, target: Path | None = None
) -> Path:
    """One that a person asked for. It is theirs, and failtrail never deletes it."""
    target = target or workspace.backups
    target = (target if target.suffix == ".zip" else target / f"failtrail-{_now()}.zip").resolve()
    issued = [path for folder in (workspace.reports, workspace.candidates) for path in folder.rglob("*")]
    _pack_live_rows(connection, workspace, target, issued)
    note_backup(workspace, target)
    return target


def back_up_before_upgrade(connection: duckdb.DuckDBPyConnection, workspace: Workspace) -> Path:
    return _pack_live_rows(connection, workspace, workspace.backups / f"before-upgrade-{_now()}.zip")


def back_up_night(workspace: Workspace) -> Path:
    """The file as it is, uncompressed, so that it costs a copy and no more. No connection may be open."""
    with connect(workspace.warehouse_file) as connection:
        connection.checkpoint()
    for unfinished in workspace.backups.glob(".*.zip.*.tmp"):
        unfinished.unlink()
    made = _pack(workspace.warehouse_file, workspace, todays_backup(workspace), zipfile.ZIP_STORED)
    earlier = sorted(set(workspace.backups.glob(_NIGHTLY)) - {made}, reverse=True)
    _delete(earlier[max(workspace.settings.backups.keep - 1, 0) :])
    return made


def todays_backup(workspace: Workspace) -> Path:
    """One a day, so that a few runs by hand do not push out the earlier days."""
    return workspace.backups / f"nightly-{workspace.day_of(datetime.now(UTC))}.zip"


def outdate_backups(workspace: Workspace) -> None:
    """The automatic backups hold text that is being dropped. As a file, the request outlasts a kill."""
    _request(workspace).touch()


def replace_outdated_backups(workspace: Workspace) -> None:
    """The new one is made first, so that there is never none."""
    if not _request(workspace).exists():
        return
    if outdated := {*workspace.backups.glob(_NIGHTLY), *workspace.backups.glob(_BEFORE_UPGRADE)}:
        _delete(outdated - {back_up_night(workspace)})
    _request(workspace).unlink()


def backup_list(workspace: Workspace) -> Path:
    """Where each backup went, so that an erasure can name them."""
    return workspace.db / "backups.txt"


def note_backup(workspace: Workspace, archive: Path) -> None:
    with backup_list(workspace).open("a", encoding="utf-8") as known:
        print(archive, file=known)


def _pack_live_rows(
    connection: duckdb.DuckDBPyConnection, workspace: Workspace, target: Path, issued: Iterable[Path] = ()
) -> Path:
    copy = workspace.db / "copy.duckdb"
    try:
        copy_database(connection, copy)
        return _pack(copy, workspace, target, zipfile.ZIP_DEFLATED, issued)
    finally:
        copy.unlink(missing_ok=True)


def _pack(
    warehouse: Path, workspace: Workspace, target: Path, compression: int, issued: Iterable[Path] = ()
) -> Path:
    own = (workspace.root / SETTINGS_FILE, workspace.secret_file, *workspace.expectations.rglob("*"))
    with replacing(target) as draft, draft.open("wb") as file:
        with zipfile.ZipFile(file, "w", compression, compresslevel=1, strict_timestamps=False) as archive:
            name = workspace.warehouse_file.relative_to(workspace.root).as_posix()
            # In large blocks: `write` would take the file 8 kB at a time.
            with warehouse.open("rb") as source, archive.open(name, "w", force_zip64=True) as packed:
                shutil.copyfileobj(source, packed, 2**20)
            for path in (*own, *issued):
                archive.write(path, path.relative_to(workspace.root))
        # On the disk before an earlier one is deleted.
        file.flush()
        os.fsync(file.fileno())
    return target


def _delete(backups: Iterable[Path]) -> None:
    for path in backups:
        # Windows refuses while it is open. Then `erase` lists it, and a later night deletes it.
        with suppress(PermissionError):
            path.unlink(missing_ok=True)


def _request(workspace: Workspace) -> Path:
    return workspace.db / "backups-outdated"


def _now() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}"
