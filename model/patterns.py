"""Patterns and their alerts."""

import json
from dataclasses import dataclass
from datetime import date, datetime

from failtrail.model import batch
from failtrail.model.message import Message, pattern_note
from failtrail.model.schema import column


@dataclass(kw_only=True)
class _Standing:
    pattern_id: str = column("The pattern.")
    agent: str = column(batch.AGENT)
    status: str = column("The pattern's place in its lifecycle.", "new")
    priority: float = column("Higher is more urgent; 0 when resolved or ignored.", 0)
    priority_reason: str | None = column("How the priority comes about.", None)
    hypothesis: str | None = column(
        "Whose fault it likely is: agent_quality, coverage_gap, possible_regression or eval_setup.",
        None,
    )
    evidence: str | None = column("The evidence for whose fault it is.", None)
    next_step: str | None = column("What to do about it.", None)
    suggested_place: str | None = column("Where the evidence says that the fix belongs.", None)
    fixed_in: str | None = column("The version that holds the fix.", None)
    fixed_at: datetime | None = column("When it was fixed, or marked as resolved.", None)
    first_seen: datetime = column("When its earliest member happened.")
    last_seen: datetime = column("When its latest member happened.")
    conversations: int = column("How many distinct conversations.", 0)
    users: int = column("Distinct users; a conversation with no known user counts as one.", 0)
    cases: int = column("Distinct eval cases that failed.", 0)
    thumbs_down: int = column("Conversations with a thumbs-down.", 0)
    escalation: int = column("Conversations that were escalated.", 0)
    override: int = column("Conversations in which a person overrode the agent.", 0)
    ticket: int = column("Conversations, or lone tickets, that reached the help desk.", 0)
    comment: int = column("Conversations with a comment.", 0)
    failing_cases: int = column("Eval cases on its subject whose newest graded run failed.", 0)
    passing_cases: int = column("Eval cases on its subject whose newest graded run passed.", 0)
    thumbs_up: int = column("Users who liked an answer on its subject, of a recent sample.", 0)
    this_week: int = column("Conversations in the 7 days up to the last run.", 0)
    last_week: int = column("Conversations in the 7 days before those.", 0)
    trend: str | None = column(
        "rising, steady or falling, allowing for traffic; null if it cannot be told.", None
    )
    detected: int = column("Further conversations, in which failtrail found it and nobody reported it.", 0)
    detected_this_week: int = column("Those of them in the 7 days up to the last run.", 0)
    cause: str | None = None


@dataclass(kw_only=True)
class Assessment(_Standing):
    priority_notes: str | None = column("The same as codes with parameters, in JSON.", None)
    hypothesis_notes: str | None = column(
        "The evidence and then the next step, as codes with parameters.", None
    )
    designed: int = column("Conversations with a hand-off that the agent's maker built in.", 0)
    recent_users: int = column("Users in the days that count for priority.", 0)
    user_points: float = column("Their priority points.", 0)
    recent_detected: int = column("Detected conversations in the days that count for priority.", 0)
    detected_points: float = column("Their priority points.", 0)
    is_harmful: bool = column("True if most of it misleads or endangers users.", False)
    open_cases: int = column("Its own eval cases that still fail.", 0)
    persistent_cases: int = column("Those of them that failed this way in most runs, and 3 or more.", 0)
    recovered_cases: int = column("Its own eval cases that failed lately and pass now.", 0)
    gate: str | None = column("safety_gate or hard_gate, if one of its cases fails in such a set.", None)
    set_type: str | None = column("The type of the set in which it fails most, from the manifest.", None)
    set_category: str | None = column("That set's category.", None)
    # Where triage puts most of its trials.
    bucket: str | None = None


@dataclass(kw_only=True)
class Pattern(_Standing):
    """A row of the view `patterns`."""

    title: str
    owner: str | None
    place: str | None
    eval_failure: int
    symptom: str | None
    basis: str
    subject: str | None
    failure_rate: float | None
    usual_rate: float | None
    merged_into: str | None
    is_active: bool
    created_at: datetime


@dataclass(kw_only=True)
class Alert:
    agent: str = column(batch.AGENT)
    pattern_id: str | None = column("The pattern.", None)
    alert_id: str = column("The alert.")
    scope: str = column("pattern, symptom (across subjects) or agent (all negative feedback).", "pattern")
    symptom: str | None = column("What went wrong, if that is the scope.", None)
    kind: str = column("new, spike or regressed.")
    day: date = column("The day on which it happened, whenever it was noticed.")
    last_day: date = column("The last day on which the spike was still high.")
    observed: int = column("Users counted, each once a day; with eval cases unless it is a spike.", 0)
    expected: float | None = column("For a spike, how many would have been usual.", None)
    code: str = column("Which message it is.")
    params: str = column("The message's parameters, as JSON.")
    message: str = column("What happened, in words.")
    raised_at: datetime = column("The moment of the run that raised it.")

    @property
    def said(self) -> Message:
        return pattern_note(self.code, **json.loads(self.params))
