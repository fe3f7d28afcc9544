"""Failures that are told to the user in one message. They never quote a customer's words."""

import os
import traceback
from pathlib import Path


class FailtrailError(Exception):
    """A final failure: the message names the cause and the next step."""


class UnreadableFile(FailtrailError):
    """A whole file cannot be loaded. The loader puts the file's name before the message."""


class FilesNotLoaded(FailtrailError):
    """Names each file and its fault. A file's name, and what is said of its first rows, may be somebody's words."""


class TransientError(FailtrailError):
    """A failure that may clear by itself, and so is worth a retry."""


def describe(error: Exception) -> str:
    """A message that is safe to log. Libraries quote the data in theirs, so those are withheld."""
    if isinstance(error, FailtrailError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if os.environ.get("FAILTRAIL_DEBUG"):
        raise error
    package = Path(__file__).parents[1]
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).parent.parent in (package, *package.iterdir())]
    place = "".join(f" at {Path(frame.filename).name}:{frame.lineno}" for frame in own[-1:])
    return (
        f"Unexpected {type(error).__name__}{place}. Its text is withheld, as it may quote your data; "
        "set FAILTRAIL_DEBUG=1 to see it."
    )
