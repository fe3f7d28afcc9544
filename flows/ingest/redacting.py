"""Gives the redactor its models."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby

from failtrail.model.batch import Batch
from failtrail.model.workspace import Workspace
from failtrail.services.name_model import NameModel
from failtrail.services.presidio import name_finder
from failtrail.transforms.ingest.redact.names import NameFinder, Oracle
from failtrail.transforms.ingest.redact.redactor import Redactor


def redactor_for(workspace: Workspace, earlier: Redactor | None = None) -> Redactor:
    privacy, names = workspace.settings.privacy, None
    if earlier and earlier.names:
        names = earlier.names.following()
    elif privacy.names:
        names = NameFinder(_oracle(workspace.model_named(privacy.name_model)))
    return Redactor(
        workspace.secret, privacy, names, name_finder(privacy.presidio_model) if privacy.presidio else None
    )


def with_redactors(workspace: Workspace, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Redactor]]:
    """A file's batches share what is learnt about names. Close each redactor, or the next one waits for ever."""
    for _, of_one_file in groupby(batches, lambda batch: batch.member):
        redactor = None
        for batch in of_one_file:
            yield batch, (redactor := redactor_for(workspace, redactor))


@cache
def _oracle(model: str) -> Oracle:
    return Oracle(NameModel(model))
