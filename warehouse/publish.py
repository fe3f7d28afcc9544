"""Snapshots for readers. Each is a DuckDB file that holds one whole commit, names no path and never changes.

failtrail reads the newest snapshot. Other clients read a copy of it, so that they can lock nothing of ours.
"""

import secrets
import shutil
import stat
from contextlib import suppress
from pathlib import Path

import duckdb

from failtrail.model.files import replacing
from failtrail.model.tables import all_tables
from failtrail.model.workspace import Workspace
from failtrail.warehouse.reader import literal
from failtrail.warehouse.views import create_views, edition, inherit_comments


def snapshots(workspace: Workspace) -> list[Path]:
    """Oldest first. A name holds a rising number, a random mark and the edition of the views."""
    return sorted(workspace.published_file.parent.glob(".snapshot-*.duckdb"))


def current_snapshot(workspace: Workspace) -> Path | None:
    """None if there is none with this release's views."""
    return next((path for path in snapshots(workspace)[-1:] if path.stem.endswith(edition(workspace))), None)


def publish(connection: duckdb.DuckDBPyConnection, workspace: Workspace, *, afresh: bool = False) -> None:
    """`afresh` starts from an empty file, since a changed one keeps traces of deleted text."""
    last = None if afresh else current_snapshot(workspace)
    if last and connection.execute("FROM store.snapshot").fetchall() != [(last.name, last.stat().st_size)]:
        last = None
    changed = connection.execute(
        "SELECT table_name, list(DISTINCT part) FROM store.unpublished GROUP BY ALL"
    ).fetchall()
    if last and not changed:
        return
    number = max((int(path.name.split("-")[1]) for path in snapshots(workspace)), default=0) + 1
    name = f".snapshot-{number:010}-{secrets.token_hex(4)}-{edition(workspace)}.duckdb"
    snapshot = workspace.published_file.with_name(name)
    with replacing(snapshot) as draft, connection.cursor() as own:
        if last:
            shutil.copyfile(last, draft)
        # The oldest storage version, so that clients which lag behind can open it.
        own.execute(f"ATTACH {literal(draft)} AS failtrail (STORAGE_VERSION 'v1.0.0', BLOCK_SIZE 16384)")
        # Without an order to keep, both cores can write a table.
        own.execute("SET preserve_insertion_order = false; USE failtrail; BEGIN")
        if last:
            _renew(own, dict(changed))
        else:
            _fill(own, workspace)
        own.execute("COMMIT; CHECKPOINT failtrail; USE warehouse; DETACH failtrail")
    connection.execute(
        "BEGIN; DELETE FROM store.unpublished; DELETE FROM store.snapshot;"
        f"INSERT INTO store.snapshot VALUES ({literal(name)}, {snapshot.stat().st_size}); COMMIT"
    )


def _tables() -> list[str]:
    return [name for name, table in all_tables().items() if table.published]


def _fill(connection: duckdb.DuckDBPyConnection, workspace: Workspace) -> None:
    connection.execute("CREATE SCHEMA store")
    for name in _tables():
        connection.execute(f"CREATE TABLE store.{name} AS FROM warehouse.store.{name}")
    create_views(connection, workspace)
    inherit_comments(connection)


def _renew(connection: duckdb.DuckDBPyConnection, changed: dict[str, list[int]]) -> None:
    for name in changed.keys() & _tables():
        rows = f"store.{name} WHERE _part IN ({', '.join(map(str, changed[name]))})"
        connection.execute(f"DELETE FROM {rows}; INSERT INTO store.{name} FROM warehouse.{rows}")


def offer(workspace: Workspace) -> None:
    """Copy the newest snapshot to the path that other clients know."""
    target = workspace.published_file
    if _is_offered(workspace):
        return
    # Windows cannot replace a file that a client holds open; the next write tries again.
    with suppress(PermissionError), replacing(target) as draft:
        shutil.copy2(snapshots(workspace)[-1], draft)
        # A log left by a client that opened the old file for writing would be replayed onto this one.
        target.with_name(target.name + ".wal").unlink(missing_ok=True)
        if target.exists():
            target.chmod(stat.S_IREAD | stat.S_IWRITE)
    if target.exists():
        target.chmod(stat.S_IREAD)


def _is_offered(workspace: Workspace) -> bool:
    if not workspace.published_file.exists():
        return False
    ours, theirs = snapshots(workspace)[-1].stat(), workspace.published_file.stat()
    return (ours.st_size, ours.st_mtime_ns) == (theirs.st_size, theirs.st_mtime_ns)


def prune(workspace: Workspace) -> None:
    """A reader keeps a deleted file until it is done. Windows refuses instead; the next write tries again."""
    for path in _leftovers(workspace):
        with suppress(PermissionError):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def _leftovers(workspace: Workspace) -> list[Path]:
    """Older snapshots, the drafts of killed writers, and the Parquet files of format 1."""
    others = workspace.published_file.parent.glob("*")
    return snapshots(workspace)[:-1] + [
        path for path in others if path.name in all_tables() or (path.is_file() and _is_draft(path))
    ]


def _is_draft(path: Path) -> bool:
    return ".tmp" in path.suffixes or path.name.startswith(".views-")


def held_open(workspace: Workspace) -> list[Path]:
    """After a write: the files with an earlier commit that another program did not let go of."""
    return _leftovers(workspace) + ([] if _is_offered(workspace) else [workspace.published_file])
