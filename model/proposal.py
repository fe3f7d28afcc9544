"""What `failtrail map` makes of a file."""

from dataclasses import dataclass, field
from typing import Any

from failtrail.model.message import Message

NONE = "none"
# The answer that overrules a doubt.
AS_PROPOSED = "as-proposed"


@dataclass(frozen=True)
class Question:
    # Its answer is given under this key.
    key: str
    text: Message
    # Empty if the answer is a number.
    choices: list[str]
    # Without an answer to one that is not needed, its column is left out.
    is_needed: bool = True


@dataclass
class Proposal:
    # The mapping's name or, if the file needs none, the format that reads it.
    name: str
    # What the file is taken for; None while that is open.
    kind: Message | None = None
    # As under [mappings.NAME]; None if the file needs none, or while an answer is needed.
    mapping: dict[str, Any] | None = None
    # True if it adds values to the mapping of this name.
    is_extension: bool = False
    # For [gate.thresholds].
    thresholds: dict[str, float] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    unused_columns: list[str] = field(default_factory=list)
    # How many cases passed by the file's own summaries, and the columns that could say which.
    stated_passes: list[int] = field(default_factory=list)
    verdict_columns: list[str] = field(default_factory=list)

    @property
    def has_news(self) -> bool:
        """Whether there is anything to save."""
        return bool(self.mapping or self.thresholds)

    @property
    def needed(self) -> list[Question]:
        return [question for question in self.questions if question.is_needed]


@dataclass
class Preview:
    """What a file would store in an empty workspace."""

    # Conversations, messages, cases, and each kind of signal and outcome of a trial.
    counts: dict[str, int] = field(default_factory=dict)
    # The first few of each sort of record, redacted.
    rows: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    # The least and the greatest score of each grader that lacks a threshold.
    ungraded: dict[str, tuple[float, float]] = field(default_factory=dict)
    ignored: int = 0
    quarantined: int = 0
    # The line and reason of the first few that are quarantined.
    refusals: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    has_unread_signals: bool = False

    @property
    def is_sound(self) -> bool:
        """Whether records would load, and more than would be quarantined."""
        loaded = sum(count for name, count in self.counts.items() if name != "messages")
        return self.quarantined < loaded or not (self.quarantined or self.ignored)
