"""Finds the format of a file from its content, and reads it."""

import importlib
import pkgutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from functools import cache
from pathlib import Path

import polars as pl

from failtrail.model.batch import Batch
from failtrail.model.errors import FailtrailError, UnreadableFile
from failtrail.model.settings import Settings
from failtrail.sources import formats
from failtrail.sources.format import Format
from failtrail.sources.mappings import mapping_formats
from failtrail.sources.reading.cuts import cut_row
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.records import MISSHAPEN
from failtrail.sources.unknown import unknown_file

_MAY_BE_CUT = "Its last line has no line end: if it was still being copied, its last cell may be cut short."


@cache
def built_in_formats() -> list[Format]:
    names = [f"{formats.__name__}.{found.name}" for found in pkgutil.iter_modules(formats.__path__)]
    found = [format for name in names for format in getattr(importlib.import_module(name), "FORMATS", ())]
    return sorted(found, key=lambda format: (format.rank, format.name))


def read(
    path: Path, settings: Settings, format: str | None = None, id_zones: Mapping[str, str] | None = None
) -> tuple[str, Iterator[Batch]]:
    """The format's name and the file's batches. Either step may raise UnreadableFile."""
    choices = _choices(settings)
    if format is not None:
        names = sorted({choice.name for choice in choices})
        choices = [choice for choice in choices if choice.name == format]
        if not choices:
            raise FailtrailError(f'There is no format "{format}". The choices are {", ".join(names)}.')
    with explained("a file"):
        document = Document.open(path, settings, id_zones)
    try:
        parts = list(_identify(document, choices))
        if not any(found for _, found in parts):
            with explained("a file"):
                raise _not_recognised([part for part, _ in parts] or [document], document, format)
    except BaseException:
        document.close()
        raise
    name = "+".join(dict.fromkeys(found.name for _, found in parts if found))
    return name, _batches(document, parts)


def recognised(document: Document) -> Format | None:
    """The format that `read` would take a file for, unless it is an archive of several."""
    return next((choice for choice in _choices(document.settings) if _recognises(choice, document)), None)


def _choices(settings: Settings) -> list[Format]:
    return sorted([*mapping_formats(settings), *built_in_formats()], key=lambda choice: choice.rank)


def _identify(
    document: Document, choices: list[Format], place: str = ""
) -> Iterator[tuple[Document, Format | None]]:
    """The document with its format or, for an archive that is no format itself, each of its members."""
    with explained("a file", place):
        try:
            document.syntax  # noqa: B018
        except UnreadableFile:
            # A picture or an empty file may lie beside the exports in an archive.
            if not place or document.is_packed:
                raise
            yield document, None
            return
        found = next((choice for choice in choices if _recognises(choice, document)), None)
    if found or not document.members:
        yield document, found
        return
    for name, member in sorted(document.members.items()):
        yield from _identify(member, choices, f"{name} in the archive: ")
        member.forget()


def _recognises(format: Format, document: Document) -> bool:
    try:
        return bool(format.recognise(document))
    except MISSHAPEN:
        return False


def _not_recognised(parts: list[Document], document: Document, format: str | None) -> UnreadableFile:
    if document.syntax == "zip" and len(parts) > 1:
        return UnreadableFile(
            f"None of the archive's {len(parts)} files is in a known format. Load one to see why."
        )
    return unknown_file(parts[0], format)


def _batches(document: Document, parts: list[tuple[Document, Format | None]]) -> Iterator[Batch]:
    notes = [
        f"{part.name} in the archive is in no known format, and was left out."
        for part, found in parts
        if not found
    ]
    last_line = 0
    try:
        for part, format in ((part, found) for part, found in parts if found):
            before = last_line
            if before:
                notes.append(f"Line {before + 1} is line 1 of {part.name} in the archive.")
            with explained(format.name, "" if part is document else f"{part.name} in the archive: "):
                if part.syntax not in ("zip", "xlsx", "parquet") and not part.encoding.startswith("utf"):
                    notes.append(f"Read as {part.encoding} text. If letters look wrong, set files.encoding.")
                for batch in format.read(part, part.settings):
                    if batch.results is not None and (cut := cut_row(part)).height:
                        batch.refused = cut if batch.refused is None else pl.concat([batch.refused, cut])
                    last_line = max(last_line, _number_on(batch, before))
                    batch.member = None if part is document else part.name
                    batch.notes, notes = [*notes, *batch.notes], []
                    yield batch
                if part.may_be_cut:
                    yield Batch(batch.source, notes=[_MAY_BE_CUT])
            part.forget()
    finally:
        document.close()


def _number_on(batch: Batch, before: int) -> int:
    """Keep the lines of an archive's members apart, and give the batch's last."""
    last = 0
    for field in fields(batch):
        frame = getattr(batch, field.name)
        if isinstance(frame, pl.DataFrame) and "line" in frame.columns and frame.height:
            frame = frame.with_columns(pl.col("line") + before)
            setattr(batch, field.name, frame)
            last = max(last, frame.select(pl.col("line").max()).item() or 0)
    return last


@contextmanager
def explained(format: str, place: str = "") -> Iterator[None]:
    """Libraries quote the data that they trip on, so only the kind of their error is passed on."""
    try:
        yield
    except UnreadableFile as error:
        raise UnreadableFile(f"{place}{error}") from None
    except FailtrailError:
        raise
    except MemoryError:
        raise UnreadableFile(
            f"{place}There is not enough memory to read it. Split it into smaller files."
        ) from None
    except (Exception, pl.exceptions.PanicException) as error:
        if isinstance(error, OSError) and error.filename:
            raise UnreadableFile(f"It cannot be opened: {error.strerror}.") from None
        raise UnreadableFile(
            f"{place}It cannot be read as {format}: it is damaged, cut short or laid out in another way "
            f"({type(error).__name__}). Export it again, or name its format with --format."
        ) from None
