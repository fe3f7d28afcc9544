"""Gives the redactor its models."""

from functools import cache

from failtrail.model.workspace import Workspace
from failtrail.services.name_model import NameModel
from failtrail.services.presidio import name_finder
from failtrail.transforms.ingest.redact.names import NameFinder, Oracle
from failtrail.transforms.ingest.redact.redactor import Redactor


def redactor_for(workspace: Workspace) -> Redactor:
    privacy = workspace.settings.privacy
    names = NameFinder(_oracle(workspace.model_named(privacy.name_model))) if privacy.names else None
    return Redactor(
        workspace.secret, privacy, names, name_finder(privacy.presidio_model) if privacy.presidio else None
    )


@cache
def _oracle(model: str) -> Oracle:
    return Oracle(NameModel(model))
