"""The review spreadsheet: candidates, patterns and triage go out, and decisions come back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import Any

from failtrail.flows.patterns.decisions import decide_pattern
from failtrail.flows.patterns.lookup import find_pattern
from failtrail.flows.regression.candidates import find_candidate, list_candidates
from failtrail.flows.regression.decisions import review_candidate
from failtrail.flows.reviews.shown import pattern_values
from failtrail.flows.triage.decisions import decide_failures
from failtrail.flows.triage.failures import list_failures
from failtrail.model.candidates import ListedCandidate
from failtrail.model.enums import Place
from failtrail.model.errors import FailtrailError
from failtrail.model.files import write_atomically
from failtrail.model.message import read_notes
from failtrail.model.patterns import Pattern
from failtrail.model.regression import CHOICES, WORDED, Status
from failtrail.model.review_sheet import REASON, REVIEWER, SEAL, Seal, fingerprint, glossed
from failtrail.model.tables.candidates import REVIEW_OUTCOMES
from failtrail.model.tables.facts import DECISIONS
from failtrail.model.triage import BUCKET_OF
from failtrail.model.workspace import Workspace
from failtrail.reports.cases import file_stem
from failtrail.reports.messages import ENGLISH, Words
from failtrail.reports.plain import excerpt
from failtrail.reports.spreadsheet import Sheet, xlsx_bytes
from failtrail.warehouse import Reader, Writer, reading, writing

# A row of a sheet, by column.
Cells = dict[str, Any]

_MOST_ROWS = 1_000
_EXCERPT = 600
_CONFIRM = "confirm"
_HOW = ("tinted", "candidates", "patterns", "triage", "name", "save", "conflicts")
# The catalogue's tables that may word a choice, or a stored code in these columns.
_TERMS = ("choice", "candidate_status", "status", "place", "subtype", "sheet_choice")
_CODED = {"trend": "trend", "confidence": "level", "expected_source": "page_source"}


@dataclass(frozen=True)
class _Subject:
    """One sheet. A row holds the text of each column, and under `basis` what a reviewer vouches for."""

    sheet: str
    columns: tuple[str, ...]
    editable: tuple[str, ...]
    choices: Mapping[str, Sequence[str]]
    rows_of: Callable[[Reader, str], list[Cells]]
    row_of: Callable[[Reader, str], Cells]
    decide: Callable[..., object]


def _candidate_row(found: ListedCandidate, say: Words = ENGLISH) -> Cells:
    values = found.editable
    return {
        **vars(found),
        **values,
        "id": found.candidate_id,
        "earlier_turns": "\n".join(f"{turn['role']}: {turn['content']}" for turn in found.earlier_turns),
        "bad_reply": excerpt(found.bad_reply, _EXCERPT),
        "look_at": "\n".join(say.term("caution", code) for code in found.cautions),
        "basis": " ".join(fingerprint(values[name]) for name in WORDED),
    }


def _candidate_rows(db: Reader, agent: str) -> list[Cells]:
    return [
        _candidate_row(one, _words(db.workspace))
        for status in (Status.DRAFT, Status.APPROVED)
        for one in list_candidates(db, agent=agent, status=status)
    ]


def _pattern_row(found: Pattern) -> Cells:
    status = pattern_values(found)["status"]
    return {**vars(found), "id": found.pattern_id, "status": status, "basis": ""}


def _pattern_rows(db: Reader, agent: str) -> list[Cells]:
    active, say = db.select("patterns", agent=agent, is_active=True), _words(db.workspace)
    notes = {row["pattern_id"]: read_notes(row["hypothesis_notes"]) for row in active.rows()}
    rows = []
    for one in active.records(Pattern, "priority DESC, pattern_id")[:_MOST_ROWS]:
        *evidence, next_step = map(say.message, notes[one.pattern_id])
        rows.append(_pattern_row(one) | {"evidence": say.sentences(*evidence), "next_step": next_step})
    return rows


def _living_pattern(db: Reader, pattern_id: str) -> Cells:
    found = find_pattern(db, pattern_id)
    if found.pattern_id != pattern_id:
        raise FailtrailError(f"It has been merged into {found.pattern_id}. Decide on that pattern.")
    return _pattern_row(found)


def _failure_rows(db: Reader, agent: str) -> list[Cells]:
    say = _words(db.workspace)
    return [
        {
            **vars(one),
            **{name: excerpt(getattr(one, name), _EXCERPT) for name in ("input", "expected", "actual")},
            "id": one.trial_id,
            "suggested": say(
                "list.labelled",
                label=say.term("bucket", one.suggested_bucket),
                text=_coded(say, one.suggested_subtype, "subtype"),
            ),
            "evidence": say.message(one.diagnosis),
            "cause": None,
            "basis": one.suggested_subtype,
        }
        for one in list_failures(db, agent=agent, unconfirmed=True, limit=_MOST_ROWS)
    ]


def _failure_row(db: Reader, trial_id: str) -> Cells:
    for found in db.select("store.diagnoses", item_id=trial_id).rows():
        return {"cause": found["confirmed_subtype"], "basis": found["suggested_subtype"]}
    raise FailtrailError("That failure is no longer stored.")


def _decide_failure(db: Writer, trial_id: str, changes: Mapping[str, str], **who: Any) -> None:
    cause = "_".join(changes["cause"].lower().split())
    if cause != _CONFIRM and cause not in BUCKET_OF:
        raise FailtrailError(f"The cause must be one of {_CONFIRM}, {', '.join(BUCKET_OF)}.")
    decide_failures(db, [trial_id], subtype=None if cause == _CONFIRM else cause, **who)


_SUBJECTS = {
    "candidate": _Subject(
        "page.candidates",
        (
            "status",
            "input",
            "expected",
            "bad_reply",
            "look_at",
            "assertions",
            "expected_source",
            "earlier_turns",
            "pattern",
            "behaviour",
            "method",
            "eval_set",
            "regression_class",
        ),
        ("status", *WORDED, "behaviour", "method", "eval_set", "regression_class"),
        CHOICES,
        _candidate_rows,
        lambda db, candidate_id: _candidate_row(find_candidate(db, candidate_id)),
        review_candidate,
    ),
    "pattern": _Subject(
        "page.pattern_list",
        (
            "title",
            "status",
            "owner",
            "place",
            "fixed_in",
            "conversations",
            "cases",
            "trend",
            "evidence",
            "next_step",
        ),
        ("title", "status", "owner", "place", "fixed_in"),
        {"status": ("open", "resolved", "ignored"), "place": tuple(Place)},
        _pattern_rows,
        _living_pattern,
        decide_pattern,
    ),
    "failure": _Subject(
        "page.triage",
        (
            "cause",
            "suggested",
            "evidence",
            "input",
            "expected",
            "actual",
            "confidence",
            "eval_set",
            "agent_version",
        ),
        ("cause",),
        {"cause": (_CONFIRM, *BUCKET_OF)},
        _failure_rows,
        _failure_row,
        _decide_failure,
    ),
}


def write_review_sheets(workspace: Workspace, agent: str | None, folder: Path) -> list[Path]:
    with reading(workspace) as db:
        agents = db.column("reviews/agents")
    if agent and workspace.settings.agent_name(agent) not in agents:
        raise FailtrailError(
            f"There is nothing to review for {agent}. The agents are: {', '.join(agents) or 'none'}."
        )
    return [write_review_sheet(workspace, name, folder) for name in ([agent] if agent else agents)]


def write_review_sheet(workspace: Workspace, agent: str, folder: Path) -> Path:
    agent = workspace.settings.agent_name(agent)
    say = _words(workspace)
    sheets = [
        Sheet(
            say("sheet.start"), [say("sheet.heading", agent=agent)], [[say(f"sheet.{line}")] for line in _HOW]
        )
    ]
    with reading(workspace) as db:
        edition = db.select(DECISIONS).max("decision_id") or 0
        for name, subject in _SUBJECTS.items():
            header = ["id", subject.columns[0], REVIEWER, *subject.columns[1:], REASON, SEAL]
            rows = []
            for row in subject.rows_of(db, agent):
                cells = {field: fingerprint(row[field]) for field in subject.editable}
                row[SEAL] = str(Seal(name, row["id"], edition, fingerprint(row["basis"]), cells))
                rows.append([row.get(column) for column in header])
            editable = (*subject.editable, REVIEWER, REASON)
            sheet = Sheet(say(subject.sheet), header, rows, editable, subject.choices, hidden=[SEAL])
            sheets.append(sheet if say.language == "en" else _translated(sheet, say))
    return write_atomically(folder / f"review-{file_stem(agent)}.xlsx", xlsx_bytes(sheets))


def _words(workspace: Workspace) -> Words:
    return Words(workspace.settings.language, is_report=False)


def _coded(say: Words, code: str, table: str) -> str:
    """In English a sheet shows the codes that the commands take."""
    return code if say.language == "en" else say.term(table, code)


def _translated(sheet: Sheet, say: Words) -> Sheet:
    def heading(name: str) -> str:
        words = say.term_in(name, "sheet_column", "field", "column")
        return glossed(name, words) if name in sheet.editable else words

    def cell(name: str, value: Any) -> Any:
        if value and name in sheet.choices:
            return glossed(value, say.term_in(value, *_TERMS))
        return say.term(_CODED[name], value) if name in _CODED else value

    return replace(
        sheet,
        header=list(map(heading, sheet.header)),
        rows=[list(map(cell, sheet.header, row)) for row in sheet.rows],
        editable=list(map(heading, sheet.editable)),
        choices={heading(name): [cell(name, one) for one in own] for name, own in sheet.choices.items()},
    )


def apply_reviews(workspace: Workspace, as_of: datetime | None = None) -> list[Cells]:
    """Take up each changed cell that has come back, once. Gives what became of each."""
    outcomes: list[Cells] = []
    with writing(workspace) as db:
        pending = db.rows("reviews/pending")
        for _, cells in groupby(pending, lambda cell: (cell["load_id"], cell["subject_id"], cell["actor"])):
            with db.step():
                handled = _apply(db, list(cells))
            db.insert(REVIEW_OUTCOMES, [cell | {"handled_at": datetime.now(UTC)} for cell in handled])
            outcomes += handled
    return outcomes


def _apply(db: Writer, cells: list[Cells]) -> list[Cells]:
    """One reviewer's changes to one row stand or fall together: an approval may rest on the edit beside it."""
    first = cells[0]
    subject = _SUBJECTS.get(first["subject"])
    try:
        if subject is None or any(cell["field"] not in subject.editable for cell in cells):
            raise FailtrailError("The row was not written by this release of failtrail. Use a new sheet.")
        standing = subject.row_of(db, first["subject_id"])
        changes = [
            cell for cell in cells if fingerprint(cell["value"]) != fingerprint(standing[cell["field"]])
        ]
        clashes = [clash for cell in changes if (clash := _clash(db, cell, standing))]
        if changes and not clashes:
            values = {cell["field"]: cell["value"] or "" for cell in changes}
            subject.decide(db, first["subject_id"], values, actor=first["actor"], reason=first["reason"])
    except FailtrailError as error:
        return [cell | {"result": "refused", "problem": str(error)} for cell in cells]
    fate = (
        {"result": "conflict", "problem": clashes[0]} if clashes else {"result": "applied", "problem": None}
    )
    return [cell | (fate if cell in changes else {"result": "unchanged", "problem": None}) for cell in cells]


def _clash(db: Reader, cell: Cells, standing: Cells) -> str | None:
    field, value = cell["field"], (cell["value"] or "").lower()
    was, basis, edition = cell["was"].split()
    scope = {"subject": cell["subject"], "subject_id": cell["subject_id"], "edition": int(edition)}
    moved = {field: [field]} if fingerprint(standing[field]) != was else {}
    if (
        field in ("status", "cause")
        and value.startswith(("approve", _CONFIRM))
        and fingerprint(standing["basis"]) != basis
    ):
        moved["wording" if field == "status" else "suggestion"] = list(WORDED)
    for what, fields in moved.items():
        since = db.rows("reviews/decided_since", fields=fields, **scope)
        others = [
            one["actor"] for one in since if not (one["is_from_this_sheet"] and one["actor"] == cell["actor"])
        ]
        if others:
            return f"{others[-1]} changed the {what} after the sheet went out."
        # A title that failtrail chose gives way to a person's.
        if not since and field != "title":
            return f"The {what} changed after the sheet went out."
    return None
