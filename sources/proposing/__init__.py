"""Works out a mapping from a file's names and values."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from failtrail.model.errors import FailtrailError, UnreadableFile
from failtrail.model.message import Message
from failtrail.model.proposal import Proposal
from failtrail.model.settings import Settings
from failtrail.model.settings.files import NATIVE_COLUMNS
from failtrail.model.settings.files import Mapping as MappingSettings
from failtrail.sources import registry
from failtrail.sources.mappings import unread_judgements
from failtrail.sources.mappings.chats import TOOL_KEYS
from failtrail.sources.mappings.checks import EACH_CHECK
from failtrail.sources.proposing import chats, results, speakers, tables
from failtrail.sources.proposing.doubts import raise_doubts
from failtrail.sources.proposing.draft import Draft
from failtrail.sources.proposing.grades import listed_checks
from failtrail.sources.proposing.kinds import Evidence
from failtrail.sources.proposing.locating import find_table
from failtrail.sources.proposing.profiles import Profile, profiles, setting_of
from failtrail.sources.proposing.tallies import stated_passes
from failtrail.sources.proposing.votes import may_be_votes
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.records import structured
from failtrail.sources.reading.tables import Table, header_key
from failtrail.sources.reading.totals import are_totals

_SAMPLED_ROWS = 20_000
_INTO = {
    "feedback": "signals",
    "tickets": "signals",
    "chats": "conversations",
    "results": "results",
    "cases": "cases",
}
# Formats from this rank on are known by a column or two, and a mapping may read their files better.
_LOOSE = 60
_NATIVE = 70


def propose(path: Path, settings: Settings, answers: Mapping[str, str]) -> tuple[Proposal, str | None]:
    """The proposal, and the format or mapping that reads the file today."""
    with registry.explained("a file"):
        whole = Document.open(path, settings)
        known = None
        try:
            document = next(iter(whole.members.values())) if len(whole.members) == 1 else whole
            known = registry.recognised(document)
            if known and known.name not in settings.mappings and known.rank < _LOOSE and not answers:
                return Proposal(known.name), known.name
            if document.members:
                raise UnreadableFile("It is an archive of several files. Unpack it, and map one of them.")
            draft = Draft(
                settings,
                answers,
                file_name=document.name,
                setting=setting_of(Path(document.name).stem),
                is_native=bool(known and known.name in NATIVE_COLUMNS),
            )
            proposal = _propose(draft, document, settings.mappings.get(known.name) if known else None)
        except FailtrailError:
            if known and not answers:
                return Proposal(known.name), known.name
            raise
        finally:
            whole.close()
    proposal.name = _free_name(path, settings)
    if proposal.mapping is not None:
        if not known or known.rank > _NATIVE:
            proposal.mapping["after_built_in"] = True
        if known and known.name in settings.mappings:
            _extend(proposal, known.name, settings)
    return proposal, known.name if known else None


def _extend(proposal: Proposal, name: str, settings: Settings) -> None:
    """A mapping that reads the same columns only gains the values that it lacks."""
    assert proposal.mapping is not None
    stored = settings.mappings[name].model_dump(exclude_defaults=True)
    if all(
        stored.get(key) == proposal.mapping.get(key)
        for key in ("columns", "turns", "scores", "verdicts", "faults", "records", "labels", "most_cells")
    ):
        words = stored.get("values", {})
        gained = {
            key: found | words.get(key, {}) for key, found in proposal.mapping.get("values", {}).items()
        }
        proposal.name, proposal.mapping = name, stored | {"values": words | gained}
        proposal.is_extension = True


def _propose(draft: Draft, document: Document, fitting: MappingSettings | None) -> Proposal:
    if (table := find_table(draft, document)) is None:
        return Proposal("", questions=draft.questions)
    columns = _with_lists_opened(draft, _profiled(draft, table))
    if not any(column.counts for column in columns):
        raise UnreadableFile("It has no rows to learn from. Map a file of its kind that has some.")
    listed = speakers.listed_turns(columns)
    checks = [] if listed else listed_checks(columns)
    kind = Evidence(draft, [*columns, *checks], listed).kind if "into" not in draft.answers else None
    # A log is still one on a day when every exchange was rated.
    if kind == "feedback" and fitting and fitting.turns:
        kind = "chats"
    kind = kind or draft.ask("into", "into", list(_INTO))
    if kind is None:
        return Proposal("", questions=draft.questions, unused_columns=[column.name for column in columns])
    if kind == "chats":
        chats.propose_chats(draft, columns, listed)
    elif kind == "results":
        listed = listed or speakers.listed_turns(columns, may_be_graded=True)
        results.propose_results(draft, [*columns, *checks], listed)
        read = {check.name.partition(EACH_CHECK)[0] for check in checks if check in draft.used}
        draft.used.update(one for one in columns if one.name in read)
    elif kind == "tickets":
        tables.propose_tickets(draft, columns, listed)
    else:
        (tables.propose_feedback if kind == "feedback" else results.propose_cases)(draft, columns)
    if kind != "feedback":
        draft.mapping.pop("each", None)
    _settle_native_names(draft, table, columns, _INTO[kind])
    turns = [turn for one in listed if one.column in draft.used and kind == "chats" for turn in one.turns]
    raise_doubts(draft, kind, columns, turns, list(_INTO))
    turns = [turn for turn in turns if turn.name.partition(".")[0] not in TOOL_KEYS]
    unused = [*(one.name for one in draft.free([*columns, *turns])), *draft.unread_lists]
    proposal = Proposal("", Message("map_kind", kind), questions=draft.questions, unused_columns=unused)
    if kind == "results":
        proposal.stated_passes = list(stated_passes(document.json, len(columns[0].raw)))
        proposal.verdict_columns = [one.name for one in columns if 0 < len(one.counts) <= 3]
    if not proposal.needed:
        proposal.mapping = {"into": _INTO[kind]} | draft.mapping
        proposal.mapping["unread"] = unread_judgements(
            MappingSettings.model_validate(proposal.mapping), table
        )
    return proposal


def _profiled(draft: Draft, table: Table) -> list[Profile]:
    rows = next(table.stretches())
    rows = rows.filter(~are_totals(rows))
    cells = {
        name: rows.column(name).head(_SAMPLED_ROWS).to_list() for name in rows.header if header_key(name)
    }
    records = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    return profiles(records, draft.setting)


def _with_lists_opened(draft: Draft, columns: list[Profile]) -> list[Profile]:
    """Where a record lists several people's votes and comments, each item is looked at as a cell."""
    opened = {}
    for column in (one for one in columns if one.says("vote", "rating", "comment") and one.is_nested):
        items = [
            item for cell in column.raw if isinstance(listed := structured(cell), list) for item in listed
        ]
        if items and not any(isinstance(item, dict | list) for item in items):
            opened[column] = Profile(column.name, items)
    if not any(map(may_be_votes, opened.values())):
        return columns
    draft.mapping["each"] = [column.name for column in opened]
    return [opened.get(column, column) for column in columns]


def _settle_native_names(draft: Draft, table: Table, columns: Sequence[Profile], into: str) -> None:
    """A mapping reads a column that has a native name unless it says otherwise, and such a name may mislead."""
    given = draft.mapping.setdefault("columns", {})
    free = {header_key(column.name): column for column in draft.free(columns)}
    for name in NATIVE_COLUMNS[into]:
        if name in given or name in draft.mapping.get("constants", ()) or not table.has(name):
            continue
        column = free.get(header_key(name))
        is_unmistakable = "_" in name and not name.endswith(("_at", "_id"))
        is_bot = name == "agent" and column and column.has_few_values and "constants" not in draft.mapping
        is_kept = is_unmistakable or is_bot or (into, name) == ("conversations", "outcome")
        given[name] = column.name if column and is_kept and draft.take(column) else []
    if not given:
        del draft.mapping["columns"]


def _free_name(path: Path, settings: Settings) -> str:
    """From the file's name, without the dates and numbers that tomorrow's will not share."""
    stem = (
        "_".join(re.findall(r"[^\W\d_]\w*", path.name.partition(".")[0].lower().replace("_", " ")))[:40]
        or "table"
    )
    taken = {*settings.mappings, *(format.name for format in registry.built_in_formats())}
    return next(
        name for n in range(1, len(taken) + 2) if (name := stem if n == 1 else f"{stem}_{n}") not in taken
    )
