"""Proposes a mapping for a file, previews what it would store, and saves it."""

from collections import Counter
from collections.abc import Mapping as Answers
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl
import tomlkit
from tomlkit.items import Table

from failtrail.flows.ingest.merging import prepare_all
from failtrail.model.enums import Outcome
from failtrail.model.errors import FailtrailError, UnreadableFile
from failtrail.model.message import Message
from failtrail.model.proposal import AS_PROPOSED, Preview, Proposal, Question
from failtrail.model.settings.files import Mapping
from failtrail.model.workspace import Workspace
from failtrail.operations.settings_file import editing_settings, subtable
from failtrail.sources import proposing, registry
from failtrail.sources.mappings import needed_columns
from failtrail.sources.reading.results import number
from failtrail.transforms.ingest.identity import Identifier
from failtrail.transforms.ingest.labels import Labelling
from failtrail.transforms.ingest.sameness import Repeats

_THRESHOLD = "threshold"
_SHOWN_ROWS, _SHOWN_CHARACTERS = 5, 70
_SHOWN = {
    "messages": ("line", "role", "sent_at", "content"),
    "signals": ("line", "kind", "occurred_at", "user_message", "agent_response", "comment"),
    "results": ("line", "input", "expected", "actual", "assertion", "score", "outcome"),
    "cases": ("line", "input", "expected"),
}
# A trial takes the first of these that one of its checks has.
_WORST_FIRST = pl.Enum(["fail", "error", "no_evidence", "pass", "skipped"])


def propose_mapping(workspace: Workspace, path: Path, answers: Answers[str, str] | None = None) -> Proposal:
    """Call it again with the answers to its questions, by their keys, until none is `needed`."""
    answers = answers or {}
    about_columns = {
        key: answer
        for key, answer in answers.items()
        if key.partition(".")[0] != _THRESHOLD and answer != AS_PROPOSED
    }
    proposal, known = proposing.propose(path, workspace.settings, about_columns)
    is_other = bool(proposal.kind or proposal.questions)
    if known and is_other and not about_columns and _is_read_well(workspace, path, known, proposal):
        proposal = Proposal(known)
    if not proposal.needed and (proposal.mapping is None or "scores" in proposal.mapping):
        _ask_thresholds(proposal, preview_mapping(workspace, path, proposal), answers)
    if proposal.mapping and proposal.stated_passes and "outcome" not in answers:
        _check_tally(proposal, preview_mapping(workspace, path, proposal))
    return proposal


def _check_tally(proposal: Proposal, preview: Preview) -> None:
    """Where only thresholds are lacking, no case can pass yet."""
    found = preview.counts.get(Outcome.PASS, 0)
    if found in proposal.stated_passes or (preview.ungraded and not preview.counts.get(Outcome.FAIL)):
        return
    text = Message("map_question", "tally", {"stated": proposal.stated_passes[0], "found": found})
    proposal.questions.append(Question("outcome", text, [*proposal.verdict_columns, AS_PROPOSED]))
    proposal.mapping, proposal.thresholds = None, {}


def _ask_thresholds(proposal: Proposal, preview: Preview, answers: Answers[str, str]) -> None:
    for grader, (least, most) in preview.ungraded.items():
        key = f"{_THRESHOLD}.{grader}"
        if (answer := answers.get(key) or answers.get(_THRESHOLD)) is None:
            span = {"column": grader, "least": f"{least:.3g}", "most": f"{most:.3g}"}
            proposal.questions.append(
                Question(key, Message("map_question", _THRESHOLD, span), [], is_needed=False)
            )
        elif (threshold := number(answer.replace(",", "."))) is None:
            raise FailtrailError(f'"{answer}" is no answer to {key}. Give a number, such as 0.7.')
        else:
            proposal.thresholds[grader] = threshold


def _is_read_well(workspace: Workspace, path: Path, known: str, proposal: Proposal) -> bool:
    """Whether the format that reads the file today gets all from it that the proposal would."""
    if mapping := workspace.settings.mappings.get(known):
        wanted = Mapping.model_validate(proposal.mapping) if proposal.mapping else mapping
        if (
            set(needed_columns(wanted)) > set(needed_columns(mapping))
            or wanted.turns.keys() > mapping.turns.keys()
        ):
            return False
    elif known == "test-set" and proposal.kind and proposal.kind.code != "cases":
        return False
    try:
        today = preview_mapping(workspace, path, Proposal(known))
        if not proposal.mapping:
            return not today.has_unread_signals and (
                not today.quarantined or (not mapping and today.is_sound)
            )
        then = preview_mapping(workspace, path, proposal)
        if today.has_unread_signals and today.counts != then.counts:
            return False
        return today.quarantined <= then.quarantined and (bool(mapping) or not _texts(today) < _texts(then))
    except UnreadableFile:
        return False


def _texts(preview: Preview) -> set[str]:
    """Which of the replies and the expected answers its results have."""
    return {"actual", "expected"}.intersection(*preview.rows.get("results", [{}]))


def preview_mapping(workspace: Workspace, path: Path, proposal: Proposal) -> Preview:
    """What the file gives with the proposal, redacted as it would be stored. Nothing is written."""
    settings = workspace.settings
    gate = settings.gate.model_copy(update={"thresholds": settings.gate.thresholds | proposal.thresholds})
    own = {proposal.name: Mapping.model_validate(proposal.mapping)} if proposal.mapping else {}
    settings = settings.model_copy(update={"mappings": settings.mappings | own, "gate": gate})
    _, batches = registry.read(path, settings, proposal.name)
    labelling = Labelling(settings, path.name, datetime.fromtimestamp(path.stat().st_mtime, UTC))
    preview, repeats = Preview(), Repeats(Identifier(workspace.secret))
    counts: Counter[str] = Counter()
    for batch in prepare_all(replace(workspace, settings=settings), labelling, batches):
        records = dict(batch.records)
        if "conversations" in records:
            chats = records["conversations"].unique("record_id", keep="last", maintain_order=True)
            messages = chats.select("line", "messages").explode("messages").unnest("messages")
            called = pl.col("tool_calls").list.eval(pl.element().struct["name"] + "(…)").list.join(", ")
            records["messages"] = messages.with_columns(content=pl.coalesce("content", called))
            counts.update(conversations=chats.height, messages=records["messages"].height)
        if "signals" in records:
            counts.update(
                repeats.told_apart(records["signals"]).unique("record_id", maintain_order=True)["kind"]
            )
        if "results" in records:
            preview.ungraded |= _ungraded(records["results"])
            counts.update(
                records["results"]
                .group_by("trial_id")
                .agg(pl.col("outcome").cast(_WORST_FIRST).min())
                .sort("outcome")["outcome"]
            )
        if "cases" in records:
            counts.update(cases=records["cases"]["record_id"].n_unique())
        for name in (name for name in _SHOWN if name in records and records[name].height):
            preview.rows.setdefault(name, _first_rows(records[name].select(_SHOWN[name])))
        refusals = batch.quarantined.select("line", "reason").unique("line", maintain_order=True)
        preview.quarantined += refusals.height
        preview.refusals += refusals.head(_SHOWN_ROWS - len(preview.refusals)).to_dicts()
        preview.ignored += batch.ignored["line"].n_unique()
        preview.notes = list(dict.fromkeys([*preview.notes, *batch.notes]))
        preview.has_unread_signals |= batch.has_unread_signals
    preview.counts = dict(+counts)
    return preview


def _ungraded(results: pl.DataFrame) -> dict[str, tuple[float, float]]:
    bare = results.filter(outcome=Outcome.NO_EVIDENCE.value).drop_nulls(["score", "assertion"])
    spans = bare.group_by("assertion", maintain_order=True).agg(least=pl.min("score"), most=pl.max("score"))
    return {grader: (least, most) for grader, least, most in spans.rows()}


def _first_rows(frame: pl.DataFrame) -> list[dict[str, Any]]:
    filled = frame.select(name for name in frame.columns if frame[name].count()).sort(
        "line", maintain_order=True
    )
    return filled.head(_SHOWN_ROWS).with_columns(pl.col(pl.String).str.head(_SHOWN_CHARACTERS)).to_dicts()


def save_mapping(workspace: Workspace, proposal: Proposal) -> Workspace:
    """Add it to failtrail.toml. Gives the workspace with its new settings."""
    if not proposal.has_news:
        raise FailtrailError(
            "There is nothing to save: the file needs no mapping, or a question is still open."
        )
    with editing_settings(workspace) as document:
        if proposal.mapping:
            if proposal.name in subtable(document, "mappings") and not proposal.is_extension:
                raise FailtrailError(f"mappings.{proposal.name} was added meanwhile. Map the file again.")
            subtable(document, "mappings")[proposal.name] = _as_table(proposal.mapping)
        for name, threshold in proposal.thresholds.items():
            subtable(subtable(document, "gate"), "thresholds", has_values=True)[name] = threshold
    return Workspace.open(workspace.root)


def mapping_text(proposal: Proposal) -> str:
    """As it would stand in failtrail.toml."""
    thresholds = {"gate": {"thresholds": proposal.thresholds}} if proposal.thresholds else {}
    mappings = {"mappings": {proposal.name: _as_table(proposal.mapping)}} if proposal.mapping else {}
    return tomlkit.dumps(mappings | thresholds)


def _as_table(mapping: dict[str, Any]) -> Table:
    """With dotted keys, a line for each column."""
    table = tomlkit.table()
    for key, value in sorted(mapping.items(), key=lambda item: list(Mapping.model_fields).index(item[0])):
        if not isinstance(value, dict):
            table.add(key, value)
            continue
        for name, inner in value.items():
            words = tomlkit.inline_table()
            words.update(inner if isinstance(inner, dict) else {})
            table.add(tomlkit.key([key, name]), words if isinstance(inner, dict) else inner)
    return table
