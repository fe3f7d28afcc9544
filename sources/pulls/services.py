"""Each type of source has a module of its name here, and is read as its saved replies are."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Any

import orjson

from failtrail.model.batch import Batch
from failtrail.model.errors import FailtrailError
from failtrail.model.settings import Settings
from failtrail.sources.formats.copilot_transcripts import transcript_batch
from failtrail.sources.pulls.paging import Page, Pull
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.records import MISSHAPEN
from failtrail.sources.registry import built_in_formats

_LISTS = {"zendesk": "tickets", "servicenow": "result", "jira": "issues", "langfuse": "data"}


def pages(pull: Pull) -> Iterator[Page]:
    try:
        yield from import_module(f"failtrail.sources.pulls.{pull.source.type}").pages(pull)
    except MISSHAPEN as error:
        raise FailtrailError(
            f"A reply is not laid out as {pull.source.type} documents it ({type(error).__name__}). "
            "Check the source's url and type."
        ) from None


def batches(type: str, records: list[Any], settings: Settings) -> Iterable[Batch]:
    if type == "dataverse":
        return [transcript_batch(records, settings)]
    format = next(format for format in built_in_formats() if format.name == type)
    return format.read(Document.of(orjson.dumps({_LISTS[type]: records}), settings), settings)
