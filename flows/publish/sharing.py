"""Copies for colleagues on other machines: the newest reports and every view, under fixed names."""

import filecmp
import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from failtrail.flows.publish.agents import known_agents
from failtrail.flows.publish.reporting import FILE_STEMS, agent_file_name
from failtrail.flows.reviews.spreadsheets import write_review_sheet
from failtrail.model.errors import FailtrailError, TransientError
from failtrail.model.files import replacing
from failtrail.model.workspace import Workspace
from failtrail.reports.plain import UNPRINTABLE
from failtrail.reports.render import SUFFIXES
from failtrail.reports.spreadsheet import FORMULA_START
from failtrail.warehouse import Reader, reading
from failtrail.warehouse.exports import write_csv, write_parquet

# Writes a file's content to the path that it is given; None for a file that should no longer be there.
Maker = Callable[[Path], object] | None


def share(workspace: Workspace, as_of: datetime | None = None) -> None:
    """A file that cannot be replaced, as when Excel has it open, does not hold up the others."""
    if not (folder := workspace.share_folder):
        return
    _prepare(workspace, folder)
    refused = []
    # The workspace is private to its owner; the copies are as open as the folder that they go in.
    mode = stat.S_IMODE(folder.stat().st_mode)
    with reading(workspace) as db:
        wanted = [
            *_reports(db, folder / "reports"),
            *_review_sheets(db, folder / "review"),
            *_views(db, folder / "data"),
        ]
        for path, make in wanted:
            try:
                _place(path, make, folder, mode)
            except (OSError, duckdb.IOException):
                refused.append(path.relative_to(folder).as_posix())
    if refused:
        raise TransientError(
            f"{len(refused)} of the files in {folder} could not be replaced, such as {refused[0]}. "
            "Close them, and check the folder's permissions and free space; the next run tries again."
        )


def _prepare(workspace: Workspace, folder: Path) -> None:
    own = (workspace.inbox, workspace.db, workspace.reports)
    if folder == workspace.root or any(folder.is_relative_to(place) for place in own):
        raise FailtrailError(
            f"share_folder under [reports] is {folder}, which failtrail uses itself. Name another."
        )
    try:
        # Without its parents, so that a drive which is not mounted is noticed.
        _make_folder(folder, 0o755)
    except OSError as error:
        raise TransientError(
            f"The shared folder {folder} cannot be made: {error.strerror}. "
            "Connect its drive, or correct share_folder under [reports]."
        ) from None


def _make_folder(folder: Path, mode: int) -> None:
    if not folder.is_dir():
        folder.mkdir()
        _open_up(folder, mode)


def _open_up(path: Path, mode: int) -> None:
    # Some network drives set permissions themselves, and refuse a change.
    with suppress(PermissionError):
        path.chmod(mode)


def _place(path: Path, make: Maker, folder: Path, mode: int) -> None:
    if os.name == "nt" and path.is_file():
        # Windows neither replaces nor deletes a read-only file.
        _open_up(path, stat.S_IWRITE)
    if make is None:
        path.unlink(missing_ok=True)
        return
    for parent in reversed(path.relative_to(folder).parents):
        _make_folder(folder / parent, mode)
    with replacing(path) as draft:
        make(draft)
        # Read-only, so that a reviewer saves a copy: the next run would overwrite edits made in place.
        _open_up(draft, mode & 0o444)


def _reports(db: Reader, folder: Path) -> Iterator[tuple[Path, Maker]]:
    for report in db.rows("publish/newest"):
        files = {Path(name).suffix: db.workspace.root / name for name in report["files"]}
        for suffix in SUFFIXES:
            target = folder / report["agent_file_name"] / f"{FILE_STEMS[report['report']]}{suffix}"
            if not (suffix in files and files[suffix].is_file()):
                yield target, None
            elif not (target.is_file() and filecmp.cmp(files[suffix], target, shallow=False)):
                yield target, partial(shutil.copyfile, files[suffix])


def _review_sheets(db: Reader, folder: Path) -> Iterator[tuple[Path, Maker]]:
    def write(agent: str, path: Path) -> None:
        with TemporaryDirectory(dir=db.workspace.db) as private:
            shutil.copyfile(write_review_sheet(db.workspace, agent, Path(private)), path)

    for agent in known_agents(db):
        yield folder / f"review-{agent_file_name(db, agent)}.xlsx", partial(write, agent)


def _views(db: Reader, folder: Path) -> Iterator[tuple[Path, Maker]]:
    writers: dict[str, Callable[..., None]] = {
        "parquet": write_parquet,
        "csv": partial(write_csv, formula=FORMULA_START, unprintable=UNPRINTABLE),
    }
    for view in db.column("publish/public_views"):
        for form, write in writers.items():
            # A copy that is no longer renewed would outlive erasure and retention.
            is_wanted = form in db.workspace.settings.reports.share_views
            yield folder / f"{view}.{form}", partial(write, db, view) if is_wanted else None
