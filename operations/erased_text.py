"""Finds the files that may still hold an erased person. Issued reports and users' files are never altered."""

import html
import re
import zipfile
from pathlib import Path

from failtrail.flows.ingest.files import files_in
from failtrail.flows.reviews import waiting
from failtrail.model.workspace import Workspace
from failtrail.warehouse.backups import backup_list, todays_backup
from failtrail.warehouse.publish import held_open

# Reports shorten what they quote, so a text is known by its opening letters.
_OPENING = 24
_SHORTEST = 6


def files_with_erased_text(
    workspace: Workspace, words: list[str], loaded_files: list[str]
) -> dict[str, list[Path]]:
    openings = _openings(words)
    folders = filter(None, [workspace.reports, workspace.candidates, workspace.share_folder])
    issued = [path for folder in folders for path in files_in(folder) if path.suffix != ".parquet"]
    listed = backup_list(workspace).read_text(encoding="utf-8") if backup_list(workspace).exists() else ""
    backups = {*workspace.backups.glob("*"), *map(Path, listed.splitlines())} - {todays_backup(workspace)}
    exports = {workspace.root / name for name in loaded_files}
    return {
        "reports": [path for path in issued if _holds(path, openings)],
        "backups": sorted(path for path in backups if path.exists()),
        "inbox": sorted(path for path in exports if path.exists()),
        "open in another program": held_open(workspace),
    }


def discard_waiting(workspace: Workspace, words: list[str]) -> None:
    """A decision from the review page that is still on disk may quote the person."""
    openings = _openings(words)
    for decision in waiting.waiting(workspace):
        letters = _letters(repr(decision).replace("\\n", ""))
        if any(opening in letters for opening in openings):
            waiting.discard(workspace, decision.name)


def _openings(words: list[str]) -> set[str]:
    return {opening for text in words if len(opening := _letters(text)[:_OPENING]) >= _SHORTEST}


def _holds(path: Path, openings: set[str]) -> bool:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            content = b"".join(archive.read(name) for name in archive.namelist() if name.endswith(".xml"))
    else:
        content = path.read_bytes()
    letters = _letters(html.unescape(content.decode(errors="ignore")))
    return any(opening in letters for opening in openings)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()
