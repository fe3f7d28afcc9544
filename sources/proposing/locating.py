"""Finds the records in JSON, at any depth and in however many lists they lie."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice
from typing import Any

from failtrail.model.errors import UnreadableFile
from failtrail.sources.proposing import speakers
from failtrail.sources.proposing.draft import ASKER, QUESTION, REPLY, SESSION, TEXT, Draft
from failtrail.sources.proposing.fields import find_exchange
from failtrail.sources.proposing.grades import is_score, listed_checks, verdict_words
from failtrail.sources.proposing.layouts import plain_table
from failtrail.sources.proposing.profiles import Profile, profiles, setting_of
from failtrail.sources.proposing.tables import numbers_tickets
from failtrail.sources.proposing.votes import vote_words
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.nested import EVERY, EVERY_ROW, ITSELF, KEY, PARENT, records_at, rows_of
from failtrail.sources.reading.records import Record
from failtrail.sources.reading.tables import Table
from failtrail.sources.reading.vocabulary import UNKNOWN, meanings_of

_DEPTH, _SAMPLE = 7, 200


class Worth(IntEnum):
    NOTHING = 0
    WORDS = 1
    GRADES = 2
    # A question with its reply or grade, a verdict, a conversation, a vote or a ticket.
    WHOLE = 3


@dataclass
class Found:
    path: str
    columns: list[Profile]
    worth: Worth

    @property
    def size(self) -> int:
        return len(self.columns[0].raw)

    @property
    def question(self) -> Profile | None:
        return next(iter(QUESTION.best(self.columns) or ASKER.best(self.columns)), None)


def find_table(draft: Draft, document: Document) -> Table | None:
    """None while it is open which list is meant."""
    is_lines = document.syntax == "jsonl"
    if not (is_lines or document.json):
        return plain_table(draft, document)
    roots = list(islice(document.records(), _SAMPLE)) if is_lines else [Record(0, document.json)]
    nodes = [root.value for root in roots if not root.refusal]
    if "records" in draft.answers:
        paths = draft.answers["records"].split(",")
    elif not nodes:
        paths = [ITSELF]
    else:
        found = list(_Search(draft, roots, is_lines).at(nodes, ()))
        paths = _chosen(draft, found) if found else [EVERY if isinstance(document.json, list) else ITSELF]
    if not paths:
        return None
    if paths == [ITSELF if is_lines else EVERY] and document.first() and not isinstance(document.json, dict):
        return plain_table(draft, document)
    draft.mapping["records"] = paths[0] if len(paths) == 1 else paths
    # Under "results", an API lists whatever it was asked for.
    draft.setting |= setting_of(f"{draft.file_name} {paths[0]}") & {
        "vote",
        "rating",
        "ticket",
        "test",
        "score",
    }
    if (table := document.table_at(*paths)) is None:
        raise UnreadableFile(f"It has no records at {', '.join(paths)}.")
    return table


def _chosen(draft: Draft, found: list[Found]) -> list[str]:
    """All the lists of one kind. Where another might be as much the file's subject, it asks."""
    best = max(one.worth for one in found)
    lists = [one for one in found if one.worth == best]
    if best < Worth.WHOLE:
        lists = [one for one in lists if 4 * _weight(one) >= max(map(_weight, lists))]
    lists = [one for one in lists if not any(_repeats(one, other) for other in lists)]
    size = sum(one.size for one in lists)
    rivals = [one for one in found if one.worth == Worth.GRADES < best and one.size > size]
    names = {one.question.name if one.question else one.path for one in lists}
    if rivals or len(names) > 1:
        draft.ask("records", "records", [one.path for one in (*lists, *rivals)])
        return []
    draft.unread_lists = [one.path for one in found if one not in lists]
    return [one.path for one in lists]


def _weight(found: Found) -> float:
    return found.size * sum(one.usual_length for one in found.columns)


def _repeats(found: Found, other: Found) -> bool:
    """A list of failures, or of the worst cases, only repeats some of the results."""
    if not (found.question and other.question) or found.size >= other.size + (
        "failure" in meanings_of(found.path)
    ):
        return False
    theirs = {one.name: one for one in other.columns}
    shared = [one for one in found.columns if one.name in theirs and one.is_prose] or [found.question]
    is_same_sort = (
        "failure" in meanings_of(found.path) or {one.name for one in found.columns} <= theirs.keys()
    )
    return (
        found is not other
        and is_same_sort
        and all(one.counts.keys() <= theirs.get(one.name, other.question).counts.keys() for one in shared)
    )


@dataclass
class _Search:
    draft: Draft
    roots: list[Record]
    is_lines: bool

    def at(self, nodes: list[Any], steps: tuple[str, ...]) -> Iterator[Found]:
        """The outermost whole records at or under a path; else whatever else is worth reading there."""
        objects = [node for node in nodes if isinstance(node, dict)]
        is_many = steps[-1] in (EVERY, EVERY_ROW) if steps else self.is_lines
        if not is_many and objects and _is_by_columns(objects[0]):
            yield self._look((*steps, EVERY_ROW))
            return
        is_keyed = _are_keyed(objects)
        own = self._look(steps, is_root=not is_many) if (is_many or not steps) and not is_keyed else None
        if own and own.worth == Worth.WHOLE:
            yield own
            return
        items = [item for node in nodes if isinstance(node, list) for item in node[:_SAMPLE]]
        inner = {
            EVERY: items + [item for node in objects if is_keyed for item in islice(node.values(), _SAMPLE)]
        }
        for key in {key: None for node in objects if not is_keyed for key in node}:
            inner[key.replace(".", "\\.")] = [
                node[key] for node in objects if isinstance(node.get(key), dict | list)
            ]
        deeper = [
            found
            for step, below in inner.items()
            if step and below and len(steps) < _DEPTH
            for found in self.at(below[:_SAMPLE], (*steps, step))
        ]
        if own is None or any(
            one.worth > own.worth or (one.worth == own.worth and not is_many) for one in deeper
        ):
            yield from deeper
        elif own.worth:
            yield own

    def _look(self, steps: tuple[str, ...], *, is_root: bool = False) -> Found:
        path = ".".join(steps) or ITSELF
        records = [one.value for one in islice(records_at(self.roots, [path]), _SAMPLE) if not one.refusal]
        if is_root and isinstance(content := self.roots[0].value, dict):
            # A file that is one record has its words at the top. Its lists are looked at by themselves.
            records = [{key: value for key, value in content.items() if not isinstance(value, list | dict)}]
        elif is_root and not _is_one_chat(content):
            records = []
        columns = profiles(records, self.draft.setting)
        return Found(path, columns, self._worth(columns, is_root=is_root))

    def _worth(self, columns: Sequence[Profile], *, is_root: bool) -> Worth:
        own = [one for one in columns if not one.name.startswith(PARENT)]
        if any(_is_a_conversation(listed, own) for listed in speakers.listed_turns(own)):
            return Worth.WHOLE
        question, reply = find_exchange(Draft(self.draft.settings, {}), columns)
        is_asked = bool(question or QUESTION.best(columns))
        if is_asked and (reply in own or REPLY.best(own)):
            return Worth.WHOLE
        if is_root:
            return Worth.WORDS if any(one.is_prose for one in own) else Worth.NOTHING
        verdicts = [one for one in (*own, *listed_checks(own)) if verdict_words(one, has_expected=True)]
        is_graded = bool(verdicts) or any(is_score(one, has_expected=False) for one in own)
        role = speakers.role_column(own)
        if (
            (QUESTION.best(own) and is_graded)
            # A summary's "passed" is a count, and the items under a question are its checks.
            or (not is_asked and any(one.says("verdict", "success") and not one.numbers for one in verdicts))
            or (role and speakers.names_a_side(role) and any(one.is_text for one in own if one is not role))
            or any(vote_words(one, self.draft.settings.files.low_csat) for one in own if one.name != KEY)
            or any(map(numbers_tickets, own))
        ):
            return Worth.WHOLE
        if is_graded:
            return Worth.GRADES
        return Worth.WORDS if TEXT.best(own) or any(one.is_prose for one in own) else Worth.NOTHING


def _is_a_conversation(listed: speakers.Listed, beside: Sequence[Profile]) -> bool:
    """Not if its items name several sessions, or it stands under a key that is their vote."""
    is_under_vote = any(one.name == KEY and one.says(UNKNOWN) and not one.is_prose for one in beside)
    return not is_under_vote and not any(
        len(one.counts) > len(listed.column.raw) for one in SESSION.best(listed.turns)
    )


def _is_one_chat(items: list[Any]) -> bool:
    """Whether a file's list is of bare texts or pairs."""
    return all(
        isinstance(item, str)
        or (isinstance(item, list) and not any(isinstance(part, dict | list) for part in item))
        for item in items[:_SAMPLE]
    )


def _is_by_columns(value: dict[str, Any]) -> bool:
    names = value["columns"] if isinstance(value.get("columns"), list) else value
    asking = [name for name in names if meanings_of(str(name)) & {"question", "prompt"}]
    rows = rows_of(value) if asking else None
    return bool(rows and isinstance(rows[0].get(asking[0]), str))


def _are_keyed(objects: list[dict[str, Any]]) -> bool:
    """Whether their keys are data, such as ids, people or questions, and not the names of fields."""
    keys = [key for one in objects for key in islice(one, 50)]
    values = [value for one in objects for value in islice(one.values(), 50) if value not in ([], {}, None)]
    if (
        not values
        or len(set(map(type, values))) > 1
        or (len(objects) > 1 and len(set(keys)) <= len(keys) / 2)
    ):
        return False
    if not isinstance(values[0], dict | list):
        return len(objects) == 1 and len(keys) > 1 and Profile("", list(keys)).is_prose
    if all(any(map(str.isdigit, key)) for key in keys):
        return True
    firsts = [value[0] if isinstance(value, list) else value for value in values]
    shapes = [set(first) for first in firsts if isinstance(first, dict)]
    if not shapes or any(meanings_of(key) == {"failure", "fault"} for key in keys):
        return False
    if isinstance(values[0], dict) and all(
        isinstance(one, list) for value in values for one in value.values()
    ):
        return _are_keyed(values)
    if isinstance(values[0], list) and all("role" in meanings_of(" ".join(shape)) for shape in shapes):
        return len(values) > 1 or UNKNOWN in meanings_of(keys[0])
    if isinstance(values[0], list):
        # The lists of a report are looked at one by one, since some may repeat others.
        is_graded = meanings_of(" ".join(shapes[0])) & {"verdict", "score", "metric", "expected", "success"}
        return not is_graded and len(shapes) > 1 and all(shape == shapes[0] for shape in shapes)
    return len(shapes) > 1 and len(set.intersection(*shapes)) > len(shapes[0]) / 2
