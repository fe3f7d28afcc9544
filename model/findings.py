"""What failtrail itself finds wrong in a conversation."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum

from failtrail.model.symptoms import Cause, Symptom


class Sign(Enum):
    """How a fault shows, with its symptom and the cause that it is grouped by.

    Where several show in one message, the first here stands. Those from CORRECTED_FACT on are only the
    user's reaction, which joins a pattern if nothing else in the conversation explains it.
    """

    FALSE_SUCCESS = "false_success", Symptom.FALSE_SUCCESS, Cause.FALSE_SUCCESS
    TOOL_ERROR = "tool_error", Symptom.TOOL_ERROR, Cause.TOOL
    BLIND_RETRY = "blind_retry", Symptom.LOOP, Cause.BLIND_RETRY
    ERROR_CODE = "error_code", Symptom.PLATFORM_ERROR, Cause.ERROR
    MISSED_HANDOFF = "missed_handoff", Symptom.MISSED_HANDOFF, Cause.MISSED_HANDOFF
    LEAK = "leak", Symptom.GARBLED, Cause.LEAK
    SLOT = "slot", Symptom.UNFILLED_TEMPLATE, Cause.BLANK
    STUTTER = "stutter", Symptom.GARBLED, Cause.STUTTER
    BLANK = "blank", Symptom.UNFILLED_TEMPLATE, Cause.BLANK
    WRONG_LANGUAGE = "wrong_language", Symptom.WRONG_LANGUAGE, Cause.WRONG_LANGUAGE
    ECHO = "echo", Symptom.GARBLED, Cause.ECHO
    ERROR = "error", Symptom.PLATFORM_ERROR, Cause.ERROR_REPLY
    NO_ANSWER = "no_answer", Symptom.NO_ANSWER, Cause.NO_ANSWER
    REFUSAL = "refusal", Symptom.REFUSAL, Cause.REFUSAL
    CUT_OFF = "cut_off", Symptom.CUT_OFF, Cause.CUT_OFF
    FAREWELL = "farewell", Symptom.NO_ANSWER, Cause.FAREWELL
    PLEASANTRY = "pleasantry", Symptom.NO_ANSWER, Cause.PLEASANTRY
    EMPTY = "empty", Symptom.NO_ANSWER, Cause.EMPTY_REPLY
    STOCK_PASSAGE = "stock_passage", Symptom.IRRELEVANT, Cause.PASSAGE
    LOOP = "loop", Symptom.LOOP, Cause.LOOP
    ASKED_AGAIN = "asked_again", Symptom.CONTEXT_LOSS, Cause.CONTEXT_LOSS
    CORRECTED_FACT = "corrected_fact", Symptom.WRONG_ANSWER, Cause.CORRECTED
    MISREAD = "misread", Symptom.IRRELEVANT, Cause.CORRECTED
    SAID_AGAIN = "said_again", Symptom.CONTEXT_LOSS, Cause.CONTEXT_LOSS
    REPHRASED = "rephrased", Symptom.IRRELEVANT, Cause.REPHRASED
    GAVE_UP = "gave_up", Symptom.ABANDONED, Cause.GAVE_UP
    ANGER = "anger", Symptom.FRUSTRATION, Cause.ANGER

    def __init__(self, code: str, symptom: Symptom, cause: Cause) -> None:
        self.code, self.symptom, self.cause = code, symptom, cause

    @property
    def rank(self) -> int:
        return list(Sign).index(self)

    @property
    def is_reaction(self) -> bool:
        return self.rank >= Sign.CORRECTED_FACT.rank


# Where these gather on one subject, the subject is what needs mending.
BY_SUBJECT = (Cause.NO_ANSWER, Cause.REFUSAL, Cause.CORRECTED, Cause.REPHRASED)


@dataclass(frozen=True)
class Finding:
    finding_id: str
    position: int
    symptom: str
    sign: str
    evidence: str | None
    confidence: float
    pattern_id: str | None
    title: str | None
    # True if a person called it wrong, or one like it; it then counts nowhere.
    is_dismissed: bool


@dataclass(frozen=True)
class Conversation:
    item_id: str
    source_id: str
    agent: str
    agent_version: str | None
    occurred_at: datetime | None
    # The highest among its replies; null until a run has read it.
    risk: float | None
    symptoms: list[str]
    opening: str | None


@dataclass(frozen=True)
class Coverage:
    """What reading an agent's conversations of some days gave. The shares are of those read."""

    read: int
    with_findings: int
    failed_share: float
    least_share: float
    most_share: float
    # These are null until there are enough votes to check the risk score against.
    votes: int | None
    default_auc: float | None
    fitted_auc: float | None
    is_fitted: bool
