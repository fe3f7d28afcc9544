"""Keeps different things apart where nobody named them: a run's set, and the version of a changed configuration."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count

from failtrail.transforms.ingest.labels import DEFAULT, VENDOR_NAME


@dataclass(frozen=True)
class KnownSet:
    """One of the agent's sets, held against the cases of a new file."""

    name: str
    # False if a person, a naming rule or a file's content named it.
    is_guessed: bool
    is_named_after_file: bool
    shared_questions: int
    # Its cases have the same ids or expected answers, as those of a reworded set do.
    is_lookalike: bool


@dataclass(frozen=True)
class Configured:
    """A stored run whose file says how the agent was configured."""

    agent_version: str
    eval_set: str
    configuration: str | None


def set_of(stem: str, known: Sequence[KnownSet], *, names_agent: bool, expects_default: bool) -> str:
    """The set of a file that states none. A name that gave the agent gives no set."""
    found = VENDOR_NAME.search(stem)
    given = found["name"] if found and not (found["verb"] and names_agent) else DEFAULT
    taken = {one.name.lower(): one for one in known}
    akin = [one for one in known if one.is_guessed and (one.shared_questions or one.is_lookalike)]
    related = [one.name for one in sorted(akin, key=lambda one: -one.shared_questions)]
    if given == DEFAULT and related:
        return related[0]
    if same := taken.get(given.lower()):
        # After "Evaluate" stands the agent's name, which all of its sets share.
        is_set_name = given != DEFAULT and found is not None and not found["verb"]
        if is_set_name or same.shared_questions or same.is_lookalike or not same.is_guessed:
            return same.name
    if DEFAULT in related or (expects_default and DEFAULT not in taken):
        return DEFAULT
    if same and related:
        return related[0]
    is_one_of_several = given == DEFAULT and any(one.is_named_after_file for one in known)
    return unused(stem, taken) if same or is_one_of_several else given


def unused(name: str, taken: Collection[str]) -> str:
    names = (name if number == 1 else f"{name} {number}" for number in count(1))
    return next(one for one in names if one.lower() not in taken)


def generation(name: str, version: str) -> int | None:
    """1 for the version itself, 2 for `version (2)`; None for any other."""
    found = re.fullmatch(rf"{re.escape(version)}(?: \((\d+)\))?", name)
    return found and int(found[1] or 1)


def version_of(run: Configured, stored: Sequence[Configured]) -> str:
    """A model or a label stands for a new version whenever a set finds it configured otherwise."""
    numbered = [
        (number, one) for one in stored if (number := generation(one.agent_version, run.agent_version))
    ]
    latest = max((number for number, _ in numbered), default=1)
    latest += any(
        number == latest
        and one.eval_set == run.eval_set
        and one.configuration not in (None, run.configuration)
        for number, one in numbered
    )
    return run.agent_version if latest == 1 else f"{run.agent_version} ({latest})"
