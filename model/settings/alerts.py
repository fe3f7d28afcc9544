"""Alerts, priority and lifecycle: [alerts]."""

from pydantic import Field, NonNegativeFloat

from failtrail.model.settings.base import Section


class Weights(Section):
    """Priority points. A user counts once, by their strongest signal, and an eval case counts once."""

    # For a user who gave a thumbs-down.
    thumbs_down: NonNegativeFloat = 1.0
    # For a user who was handed to a person.
    escalation: NonNegativeFloat = 0.9
    # For a user whose answer a person corrected.
    override: NonNegativeFloat = 0.8
    # For a user who opened a ticket.
    ticket: NonNegativeFloat = 0.7
    # For a user who left a comment.
    comment: NonNegativeFloat = 0.5
    # For a user in whose chat the fault was detected, and not reported.
    finding: NonNegativeFloat = 0.3
    # For an eval case that fails now.
    failing_case: NonNegativeFloat = 2.0
    # Added for a case that failed in at least three runs, and in half of its runs.
    persistent_case: NonNegativeFloat = 2.0
    # For a case that failed lately and passes now.
    recovered_case: NonNegativeFloat = 1.0


class Factors(Section):
    """What a pattern's priority points are multiplied by."""

    # It fails a hard trust-and-safety set or a critical assertion.
    safety_gate: NonNegativeFloat = 4.0
    # It fails another hard set.
    hard_gate: NonNegativeFloat = 2.0
    # It is mostly false claims of success or unsafe replies.
    harmful: NonNegativeFloat = 5.0
    # It came back after a fix.
    regressed: NonNegativeFloat = 2.0
    # It is spiking.
    escalating: NonNegativeFloat = 2.0
    # Its rate rose from last week to this.
    rising: NonNegativeFloat = 1.5
    # Its rate fell from last week to this.
    falling: NonNegativeFloat = 0.75


class AlertSettings(Section):
    """When a pattern raises an alert, and when it is reopened."""

    # The share of an agent's quiet nights on which chance alone may raise a spike.
    false_alarm_share: float = Field(default=0.04, gt=0, le=0.5)
    # The spike test is tuned to catch a rise by this factor in one pattern or one kind of fault.
    pattern_rise: float = Field(default=3.0, ge=1.2)
    # The same for a rise in all negative feedback.
    general_rise: float = Field(default=2.0, ge=1.2)
    # It takes this many users to raise an alert, or to say from feedback whose fault a pattern is.
    min_people: int = Field(default=3, ge=1)
    # The spike test uses at most this many days of history.
    baseline_days: int = Field(default=56, ge=7)
    # The spike test needs at least this many days of history.
    min_history_days: int = Field(default=7, ge=3)
    # This many past days are tested again, in case data came late.
    late_days: int = Field(default=3, ge=0)
    # One run tests at most this many days.
    catch_up_days: int = Field(default=60, ge=1)
    # This many quiet days end a spike.
    episode_days: int = Field(default=3, ge=1)
    # A pattern is called new for this many days.
    new_days: int = Field(default=7, ge=1)
    # A first run announces at most this many new patterns.
    first_run_alerts: int = Field(default=5, ge=0)
    # This many days count for priority and for reopening.
    recent_days: int = Field(default=28, ge=1)
    # It takes this many users to reopen a resolved pattern.
    reopen_people: int = Field(default=2, ge=1)
    # It also takes this share of the users that the pattern had in its last week.
    reopen_share: float = Field(default=0.1, ge=0, le=1)
    # This many of the latest thumbs-up are matched to patterns.
    thumbs_up_sample: int = Field(default=1000, ge=0)
    weights: Weights = Field(default_factory=Weights)
    factors: Factors = Field(default_factory=Factors)
