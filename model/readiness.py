"""What the gate finds. Rates and targets run from 0 to 1."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Literal

from failtrail.model.message import Message


class Verdict(StrEnum):
    """From worst to best."""

    BLOCK = "BLOCK"
    ITERATE = "ITERATE"
    INCONCLUSIVE = "INCONCLUSIVE"
    KNOWN_GAPS = "SHIP WITH KNOWN GAPS"
    SHIP = "SHIP"

    @property
    def rank(self) -> int:
        return list(Verdict).index(self)

    @property
    def exit_code(self) -> int:
        return {"ITERATE": 3, "BLOCK": 4, "INCONCLUSIVE": 5}.get(self, 0)


Status = Literal["met", "missed", "undecided", "not_run"]
ChangeKind = Literal["gone", "reworded", "check_removed", "more_lenient", "error_reply"]


@dataclass(frozen=True)
class Waiver:
    eval_set: str
    # None waives the target for every version.
    agent_version: str | None
    until: datetime
    actor: str
    reason: str


@dataclass(frozen=True)
class Run:
    run_id: str
    run: str
    run_at: datetime
    eval_set: str
    status: str
    cases: int
    declared_cases: int | None
    # Quarantined rows that name no case.
    damaged_rows: int
    # By all methods.
    rate: float | None
    is_paired: bool = False


@dataclass(frozen=True)
class UngradedCase:
    case_id: str
    input: str | None
    # error, no_evidence, skipped, missing or edited.
    why: str


@dataclass(frozen=True)
class CriticalFailure:
    eval_set: str
    case_id: str
    run: str
    input: str | None
    assertion: str | None
    explanation: str | None


@dataclass(frozen=True)
class SetScore:
    name: str
    # The mean over graded cases of each one's share of passing trials; None if no case is graded.
    rate: float | None = None
    # The same over planned cases, with every ungraded trial failing, or passing.
    worst: float = 0.0
    best: float = 1.0
    # On each case's newest trial alone.
    newest_rate: float | None = None
    newest_worst: float = 0.0
    newest_best: float = 1.0
    # By all methods, whichever the manifest counts.
    raw_rate: float | None = None
    # The 95% Wilson interval, over graded cases.
    low: float | None = None
    high: float | None = None
    cases_planned: int = 0
    cases_graded: int = 0
    trials_passed: int = 0
    trials_failed: int = 0
    trials_ungraded: int = 0
    # pass^1, pass^2...: the chance that k trials of a case all pass.
    pass_k: list[float] = field(default_factory=list)
    ungraded: list[UngradedCase] = field(default_factory=list)
    # Case ids.
    flaky: list[str] = field(default_factory=list)
    critical_failed: list[str] = field(default_factory=list)
    critical_ungraded: list[str] = field(default_factory=list)
    critical_removed: list[str] = field(default_factory=list)
    # Cases that a run of an edited set no longer has; and those that are out of the plan.
    gone: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    cases_edited: int = 0
    superseded_failures: int = 0
    cases_carried_over: int = 0
    cases_retired: int = 0
    cases_retired_failing: int = 0
    cases_unregistered: int = 0
    # Methods that the manifest counts and that graded nothing; failing ones that it leaves out.
    methods_missing: list[str] = field(default_factory=list)
    methods_left_out: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class SetResult(SetScore):
    """A set's score, held against its entry in the manifest."""

    # capability, trust_safety or unknown.
    type: str
    category: str | None
    gate: Literal["hard", "soft"]
    target: float
    # The target is missed below this. It is lower than the target only for a set of unknown type.
    floor: float
    provisional: bool
    listed: bool
    regression_class: str
    deployment_critical: bool
    human_review: bool
    owner: str | None
    methods: list[str]
    status: Status
    waiver: Waiver | None
    # True if the comparison of its arms decides, in place of the target.
    is_paired: bool = False

    @property
    def holds_release(self) -> bool:
        return self.gate == "hard" and self.status != "met" and not self.waiver


@dataclass(frozen=True, kw_only=True)
class Reason(Message):
    # The verdict that it calls for.
    verdict: Verdict


@dataclass(frozen=True)
class ChangedCase:
    """A case whose pass, or absence, a person has to accept."""

    set_key: str
    case_id: str
    kind: ChangeKind
    # Stands for the case as it is now tested.
    test_hash: str
    # Its last failure before the change, if it had one; the methods that failed, and the rate of that run.
    failed_at: datetime | None = None
    methods: list[str] = field(default_factory=list)
    is_critical: bool = False
    rate_then: float | None = None
    input: str | None = None


@dataclass(frozen=True)
class PendingChanges:
    """What one decision would accept."""

    eval_set: str
    code: str
    cases: list[ChangedCase]
    # False if the verdict would be the same had the cases failed.
    holds_gate: bool


@dataclass(frozen=True)
class Acceptance:
    """A row of `accepted_changes`."""

    agent: str
    agent_version: str | None
    eval_set: str
    case_id: str
    change: ChangeKind
    test_hash: str
    failed_at: datetime | None
    code: str
    actor: str
    reason: str | None
    decided_at: datetime


@dataclass(frozen=True)
class Readiness:
    agent: str
    agent_version: str | None
    verdict: Verdict
    risk_tier: str
    sets: list[SetResult]
    # Worst first: the first one decides the verdict. Empty for SHIP.
    reasons: list[Reason]
    notes: list[Message]
    # The version's runs, oldest first.
    runs: list[Run]
    critical_failures: list[CriticalFailure] = field(default_factory=list)
    pending_changes: list[PendingChanges] = field(default_factory=list)
