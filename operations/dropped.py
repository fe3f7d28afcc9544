"""Works out the mapping of a file that was dropped on the review page. The file itself is not kept."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from failtrail.model.proposal import Preview, Proposal
from failtrail.model.workspace import Workspace
from failtrail.operations import mapping

LARGEST_MEGABYTES = 25
_SUFFIXES = (
    ".csv",
    ".tsv",
    ".txt",
    ".log",
    ".md",
    ".json",
    ".jsonl",
    ".ndjson",
    ".xlsx",
    ".parquet",
    ".zip",
    ".gz",
)


@dataclass(frozen=True)
class Dropped:
    name: str
    content: bytes


@dataclass(frozen=True)
class Mapped:
    proposal: Proposal
    # None while an answer is needed.
    preview: Preview | None
    settings_text: str


def map_dropped(workspace: Workspace, file: Dropped, answers: Mapping[str, str]) -> Mapped:
    suffix = next((known for known in _SUFFIXES if file.name.lower().endswith(known)), "")
    with TemporaryDirectory() as folder:
        # Its name tells what kind of file it is, and names the mapping.
        stem = re.sub(r"[^\w -]", "_", file.name[: len(file.name) - len(suffix)])[-50:]
        path = Path(folder) / f"{stem or 'table'}{suffix}"
        path.write_bytes(file.content)
        proposal = mapping.propose_mapping(workspace, path, answers)
        preview = None if proposal.needed else mapping.preview_mapping(workspace, path, proposal)
    return Mapped(proposal, preview, mapping.mapping_text(proposal))
