"""Regression candidates."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from failtrail.model import batch
from failtrail.model.regression import EDITABLE
from failtrail.model.schema import TEXT, Column, column

_TURNS = Column("earlier_turns", batch.MESSAGE_COLUMNS[:2], "What was said before the question.")
_ASSERTIONS = Column(
    "assertions",
    (
        Column("assertion", TEXT, "One check, true or false.", personal=True),
        Column("evidence", TEXT, "What the check looks at: reply, tool_call or backend."),
        Column("method", TEXT, "How the check is graded."),
        Column("value", TEXT, "For keyword_match, the words to look for.", personal=True),
    ),
    "The checks on the case.",
)


@dataclass(kw_only=True)
class Candidate:
    candidate_id: str = column("The candidate; also its case id in every export.")
    pattern_id: str = column("The pattern.")
    agent: str = column(batch.AGENT)
    input: str = column(batch.INPUT)
    earlier_turns: list[dict[str, str]] = column(_TURNS)
    expected: str | None = column(batch.EXPECTED, None)
    assertions: list[dict[str, Any]] = column(_ASSERTIONS)
    eval_set: str = column(batch.EVAL_SET, "")
    status: str = column("draft, approved or rejected.", "draft")
    needs_earlier_turns: bool = column("True if the question cannot be asked on its own.")
    context: str | None = column("Date, zone, channel and tool results, as JSON.", None, personal=True)
    bad_reply: str | None = column(
        "The reply that was complained about. Never exported.", None, personal=True
    )
    behaviour: str = column("What the agent must do: answer, hand_off or refuse.")
    boundary: str | None = column("hand_off or refuse, for a case on either side of that decision.", None)
    neighbour_of: str | None = column(
        "The candidate on the other side of a hand-off or refusal boundary.", None
    )
    expected_source: str | None = column("correction, ticket_resolution, liked_answer or reviewer.", None)
    method: str = column("How the check is graded.", "rubric")
    regression_class: str = column("regression, gate-only or exploratory.", "exploratory")
    external_id: str | None = column("The case's id in a tool that gives cases ids of its own.", None)
    cautions: list[str] = column("What a reviewer should look at, as codes.")
    drafted_at: datetime = column("The moment of the run that drafted it.")
    edited_at: datetime | None = column(
        "When its wording last changed; results loaded earlier no longer count.", None
    )
    reviewed_by: str | None = column("Who last decided on it.", None)
    reviewed_at: datetime | None = column("When it was last decided on.", None)

    @property
    def editable(self) -> dict[str, str]:
        """What a reviewer may change, as they read and type it."""
        lines = (
            f"[{one['evidence']}] " * (one["evidence"] != "reply") + one["assertion"]
            for one in self.assertions
        )
        return {name: getattr(self, name) or "" for name in ("status", *EDITABLE)} | {
            "assertions": "\n".join(lines)
        }


@dataclass(kw_only=True)
class StoredCandidate(Candidate):
    item_id: str = column("The signal.")
    symptom: str | None = column("What went wrong.")


@dataclass(kw_only=True)
class ListedCandidate(Candidate):
    """A row of the view `candidates`, with its pattern's title."""

    pattern: str
    needs_expected: bool
    signal_id: str
    expected_signal_id: str | None
