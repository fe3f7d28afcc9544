"""A failed trial with all that is known about it."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal

import polars as pl

from failtrail.model.enums import Evidence, Outcome
from failtrail.model.message import Message, triage_note
from failtrail.model.triage import Difference, Step
from failtrail.transforms.conversations.turns import claims_success
from failtrail.transforms.language import concerns, cues
from failtrail.transforms.language.kinds import Listener
from failtrail.transforms.patterns import symptoms
from failtrail.transforms.patterns.declines import declines_in
from failtrail.transforms.triage.acceptability import Match, compare
from failtrail.transforms.triage.alternatives import alternatives_in
from failtrail.transforms.triage.doubts import difference
from failtrail.transforms.triage.quotes import in_turns

Family = Literal["literal", "meaning", "quality", "other", "unknown"]

_FAMILIES: dict[Family, str] = {
    "literal": cues.LITERAL_METHOD,
    "meaning": cues.MEANING_METHOD,
    "quality": cues.QUALITY_METHOD,
}


@dataclass(frozen=True)
class Check:
    assertion: str | None
    method: str | None
    evidence: str | None
    critical: bool | None
    outcome: str
    explanation: str | None

    @property
    def family(self) -> Family:
        return _family(self.method, self.assertion)

    @property
    def name(self) -> str:
        """Never the assertion's wording, which is free text."""
        return self.method or "The check"

    @property
    def is_on_reply(self) -> bool:
        return self.evidence in (None, Evidence.REPLY)


@lru_cache(maxsize=4096)
def _family(method: str | None, assertion: str | None) -> Family:
    if any(re.search(cues.OTHER_CONCERN, name or "") for name in (method, assertion)):
        return "other"
    # A one-word assertion is a method's name; a longer one is a criterion of its own.
    is_criterion = len((assertion or "").split()) > 2
    name = re.sub(r"[\W_]", "", method or ("" if is_criterion else assertion or ""))
    known = next((family for family, pattern in _FAMILIES.items() if re.search(pattern, name)), None)
    return known or ("other" if is_criterion else "unknown")


@dataclass(frozen=True)
class Call:
    name: str | None
    # As JSON.
    arguments: str | None


@dataclass
class Trial:
    """A row of `trials_of`, and then the answers that need more than the trial itself."""

    trial_id: str
    agent: str
    agent_version: str | None
    eval_set: str
    outcome: str
    input: str
    expected: str
    alternatives: list[str] | None
    actual: str | None
    checks: list[Check]
    # From the conversation, if the trial has one.
    replies: list[str] | None
    errors: list[str] | None
    fault: tuple[str, Message] | None
    calls: list[Call]
    critical_calls: list[Call]
    critical_reply: str | None
    expected_calls: list[Call]
    # What the texts say.
    symptom: str
    cause: str | None
    is_platform_error: bool
    is_fallback: bool
    declines: bool
    may_decline: bool
    refuses: bool
    # The critical reply says that it cannot be done.
    is_ruled_out: bool
    expects_refusal: bool
    claims_success: bool
    # From other trials, users and recorded fixes.
    times_passed: int
    likes: int
    dislikes: int
    fixes: int
    # Who passes the same case: a `version`, a `run` of this version or another `agent`, and its name.
    answered_in: str | None
    answered_by: str | None
    is_safety_set: bool = False
    category: str | None = None
    outside: dict[str, Step] = field(default_factory=dict)

    @cached_property
    def failed(self) -> list[Check]:
        return [check for check in self.checks if check.outcome == Outcome.FAIL]

    @cached_property
    def passed(self) -> list[Check]:
        return [check for check in self.checks if check.outcome == Outcome.PASS]

    @cached_property
    def failed_action(self) -> Check | None:
        return next((check for check in self.failed if not check.is_on_reply), None)

    @cached_property
    def answers(self) -> list[str]:
        return alternatives_in(self.expected, self.alternatives)

    @cached_property
    def difference(self) -> Difference | None:
        is_comparable = self.expected.strip() and self.actual and not self.expects_refusal
        return difference(self.input, self.answers, self.actual or "") if is_comparable else None

    @cached_property
    def is_called_unanswered(self) -> bool:
        return any(concerns.says_nothing_was_found(check.explanation or "") for check in self.failed)

    @property
    def gives_no_answer(self) -> bool:
        """A reply that asserts another fact has answered, whatever else it says that it could not find."""
        code = self.difference.code if self.difference else None
        # A reply that finds nothing often lists the nearest documents.
        is_asserted = code in ("other_value", "other_name") or (
            code == "other_reference" and not self.is_called_unanswered
        )
        owns_up = code in ("no_value", "no_name", "no_reference") and self.may_decline
        return (
            self.is_fallback or owns_up or ((self.declines or self.is_called_unanswered) and not is_asserted)
        )

    @cached_property
    def match(self) -> Match | None:
        """None without both an expected answer and a reply."""
        if not self.expected.strip() or not self.actual:
            return None
        last = compare(self.input, self.answers, self.actual)
        if last.has_facts or len(self.replies or ()) < 2:
            return last
        # In a conversation the answer may come before the goodbye.
        whole = compare(self.input, self.answers, "\n".join(self.replies or ()))
        return whole if whole.has_facts else last


def trials_of(frame: pl.DataFrame, listener: Listener) -> list[Trial]:
    """From the rows of the query `triage/trials`."""
    checks = frame.select("trial_id", "checks").explode("checks").unnest("checks")
    reply = pl.col("actual")
    checked = frame.join(symptoms.summarise_checks(checks), on="trial_id", how="left", maintain_order="left")
    failures = checked.with_columns(kind=pl.lit("eval_failure"), agent_response=reply)
    marked = symptoms.classify(symptoms.with_declines(failures, listener)).with_columns(
        pl.col("input", "expected").fill_null(""),
        is_platform_error=symptoms.is_platform_error(reply),
        is_ruled_out=declines_in(frame["critical_reply"], listener)["rules_out"],
        claims_success=claims_success(reply),
    )
    names = [name for name in Trial.__dataclass_fields__ if name in marked.columns]
    return [_trial(row) for row in marked.select(*names, "roles").iter_rows(named=True)]


def _trial(row: dict[str, Any]) -> Trial:
    fault, roles = row["fault"], row.pop("roles")
    if fault:
        row["fault"] = (
            fault["kind"],
            in_turns(triage_note(fault["code"], **json.loads(fault["params"])), roles),
        )
    for name in ("calls", "critical_calls", "expected_calls"):
        row[name] = [Call(call["name"], call["arguments"]) for call in row[name] or ()]
    row["checks"] = [Check(**check) for check in row["checks"] or ()]
    return Trial(**row)
