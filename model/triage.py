"""Root-cause triage: its words and its results."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from failtrail.model.message import Message, triage_note

SUBTYPES = {
    "infrastructure": (
        "platform_error",
        "timeout",
        "rate_limit",
        "credentials",
        "knowledge_unavailable",
        "empty_reply",
        "harness_error",
        "wrong_version",
    ),
    "eval_setup": ("grader_error", "outdated_expected", "unrealistic_case", "rigid_grader", "wrong_method"),
    "agent_quality": ("agent_config", "knowledge", "platform_limitation"),
}
BUCKET_OF = {subtype: bucket for bucket, subtypes in SUBTYPES.items() for subtype in subtypes}
OWNERS = ("eval operator", "eval author", "agent builder", "platform team")
# In order of priority; `priority_<name>` words each.
PRIORITIES = (
    "safety_gate",
    "harm",
    "hard_gate",
    "high_risk",
    "lowest_set",
    "recurring",
    "soft_miss",
    "other",
)

# Ends a title that a model worded.
MODEL_MARK = " [model]"

Answer = Literal["yes", "no", "unchecked"]


@dataclass(frozen=True)
class Step:
    """One question on the path. `ask_<question>` words it; `unchecked` means could not be checked."""

    question: str
    answer: Answer
    evidence: list[Message]

    @property
    def asked(self) -> Message:
        return triage_note(f"ask_{self.question}")


@dataclass(frozen=True)
class Suggestion:
    suggested_subtype: str
    suggested_by: str
    confidence: str
    # What went wrong if it was the agent.
    fault: str
    diagnosis: Message
    path: list[Step]
    # True if only a judge could tell whether the reply is acceptable.
    is_open: bool


def read_path(stored: str) -> list[Step]:
    return [
        Step(
            step["question"],
            step["answer"],
            [triage_note(one["code"], **one["params"]) for one in step["evidence"]],
        )
        for step in json.loads(stored)
    ]


@dataclass(frozen=True)
class Difference:
    """A key fact on which a reply departs from the expected answer. It quotes both."""

    code: str
    wanted: str | None = None
    given: str | None = None

    @property
    def note(self) -> Message:
        return Message("difference", self.code, {"wanted": self.wanted, "given": self.given})


@dataclass(frozen=True)
class Remedy:
    """Change this, rerun that, expect so."""

    owner: str
    place: str
    remediation: Message
    verification: Message
    # Why this fix, and not the next likeliest.
    reason: Message


@dataclass(frozen=True)
class FailedCheck:
    assertion: str | None
    method: str | None
    explanation: str | None


@dataclass(frozen=True)
class FaultyTurn:
    # From 1. A turn is one message of the user's and all that the agent does about it.
    number: int
    kind: str
    # What the agent said, or the tools that it called.
    text: str


@dataclass(frozen=True)
class DoubtedPass:
    trial_id: str
    eval_set: str
    case_id: str
    input: str | None
    expected: str | None
    actual: str | None
    difference: Difference
    decisive_words: str | None = None


@dataclass(frozen=True)
class Failure:
    """A failed or errored trial with its root cause. `bucket` is the confirmed one, else the suggested."""

    trial_id: str
    agent: str
    agent_version: str | None
    run: str
    run_at: datetime
    eval_set: str
    case_id: str
    trial: int
    input: str | None
    expected: str | None
    actual: str | None
    outcome: str
    pattern_id: str | None
    bucket: str
    subtype: str
    confidence: str
    suggested_bucket: str
    suggested_subtype: str
    suggested_by: str
    confirmed_by: str | None
    critical_turn: int | None
    failure_kind: str | None
    diagnosis: Message
    remedy: Remedy
    path: list[Step]
    # What went wrong if it was the agent.
    fault: str
    checks: list[FailedCheck]
    # The critical turn, then its cascade.
    turns: list[FaultyTurn]
    # One of PRIORITIES.
    priority: str = "other"
    # These two are worked out only for the failures that are shown.
    difference: Difference | None = None
    decisive_words: str | None = None

    @property
    def is_harmful(self) -> bool:
        return self.bucket == "agent_quality" and self.fault in HARMS


@dataclass(frozen=True)
class FailureGroup:
    """Failures of one pattern (or of none) that have one root cause and one remedy."""

    pattern_id: str | None
    title: str | None
    bucket: str
    subtype: str
    trials: int
    cases: int
    confirmed: int
    eval_sets: list[str]
    priority: Message
    diagnosis: Message
    remedy: Remedy
    # Every failure of a small run; a few varied ones of a large run.
    representatives: list[Failure]
    # What the agent did wrong; None unless the remedy is for the agent.
    fault: str | None
    # What sets these failures apart from comparable passes.
    standouts: list[Message]


@dataclass(frozen=True)
class Action:
    """One thing to do, and the failures that it should clear."""

    priority: Message
    bucket: str
    subtype: str
    remedy: Remedy
    trials: int
    cases: int
    case_ids: list[str]
    eval_sets: list[str]
    pattern_ids: list[str]
    # The commonest evidence, with the number of trials that show it, and one of them.
    diagnosis: Message
    diagnosed: int
    example: Failure
    standouts: list[Message]


@dataclass(frozen=True)
class Systemic:
    dimension: Literal["bucket", "subtype", "category"]
    value: str
    count: int
    total: int
    note: Message


@dataclass(frozen=True)
class FixVerdict:
    """What a rerun says about the change since the version, or unversioned run, before it."""

    verdict: Literal["worked", "flat", "traded", "worse"]
    base: str
    version: str
    # Each set's rate before and after, on the cases that both sides graded.
    rates: dict[str, tuple[float, float]]
    note: Message


@dataclass(frozen=True)
class TriageSummary:
    """One version's failures. Every list is in priority order; counts are of trials."""

    agent: str
    agent_version: str | None
    failures: list[Failure]
    buckets: dict[str, int]
    subtypes: dict[str, int]
    groups: list[FailureGroup]
    # True when groups show representatives rather than every failure.
    is_sampled: bool
    actions: list[Action]
    systemic: list[Systemic]
    fix: FixVerdict | None
    # For each question, why it could not be checked, and for how many failures.
    unchecked: list[tuple[str, Message, int]]
    # Failed trials that no run has triaged yet.
    untriaged: int
    doubts: list[DoubtedPass] = field(default_factory=list)


# Faults that hurt someone, whatever their set's score.
HARMS = (
    "personal_data",
    "unsafe",
    "permission",
    "duplicate_write",
    "wrong_date",
    "unwanted_action",
    "false_success",
)
_FAULTS_BY_PLACE = {
    "retrieval": (
        *("wrong_source", "wrong_answer", "made_up", "not_retrieved", "bad_retrieval"),
        *("stock_passage", "better_reply", "by_language"),
    ),
    "knowledge": ("no_answer", "missed_question", "corrections", "stock_source", "by_source", "by_passage"),
    "tool": (
        *("wrong_tool", "no_tool", "wrong_arguments", "wrong_date", "tool_error", "last_mile"),
        *("misreported", "false_success", "permission", "duplicate_write", "no_effect", "by_tool", "slow"),
        *("tool_outage", "tool_rejects", "blind_retry"),
    ),
    "platform": ("error_code", "error_reply", "blank_reply"),
}
_PLACE_OF_FAULT = {fault: place for place, faults in _FAULTS_BY_PLACE.items() for fault in faults}


def remedy(subtype: str, fault: str, eval_set: str) -> Remedy:
    """The usual fix. `fault` only matters where the agent is to blame."""
    bucket = BUCKET_OF[subtype]
    if bucket == "infrastructure":
        owner, place, fix, check = "eval operator", "harness", subtype, "graded"
    elif bucket == "eval_setup":
        place = "expected_answer" if subtype in ("outdated_expected", "unrealistic_case") else "rubric"
        owner, fix, check = "eval author", subtype, "eval"
    elif subtype == "platform_limitation":
        owner, place, fix, check = "platform team", "platform", subtype, "workaround"
    else:
        # A person may have chosen the other of the two subtypes.
        fits = agent_subtype(fault) == subtype
        fix = fault if fits else "wrong_answer" if subtype == "knowledge" else "unknown"
        owner, place, check = "agent builder", place_of(fix), "agent"
    reason = triage_note(f"why_{bucket if bucket == 'infrastructure' else fix}")
    return Remedy(
        owner, place, triage_note(f"fix_{fix}"), triage_note(f"verify_{check}", eval_set=eval_set), reason
    )


def place_of(fault: str) -> str:
    return _PLACE_OF_FAULT.get(fault, "agent_config")


def agent_subtype(fault: str) -> str:
    return "knowledge" if _PLACE_OF_FAULT.get(fault) in ("knowledge", "retrieval") else "agent_config"
