"""A pattern's trend, priority and hypothesis, from its counts."""

import numpy as np

from failtrail.model.advice import Advice
from failtrail.model.message import Message, pattern_note
from failtrail.model.patterns import Assessment
from failtrail.model.settings.alerts import AlertSettings
from failtrail.model.symptoms import Cause
from failtrail.transforms.patterns.advice import next_step
from failtrail.transforms.patterns.spikes import Numbers

# Standard errors by which a rate must move, and the over-dispersion allowed for.
CLEAR_CHANGE, DISPERSION = 3.0, 0.04


def changes(
    counts: Numbers, traffic: Numbers, before: slice, after: slice, ratio: float
) -> tuple[Numbers, Numbers]:
    """For each row: 1, 0 or -1 as its rate rose, held or fell, and its count at the old rate."""
    then, now = counts[:, before].sum(axis=1), counts[:, after].sum(axis=1)
    days_then, days_now = len(traffic[before]), len(traffic[after])
    # Without traffic, a change must show both a day and as a share of all feedback.
    others_then, others_now = then.sum() - then, now.sum() - now
    scales = [np.full(len(counts), days_now / days_then)]
    if (traffic[before] > 0).all() and (traffic[after] > 0).all():
        scales = [np.full(len(counts), traffic[after].sum() / traffic[before].sum())]
    else:
        scales.append(np.where(others_then >= days_then, (others_now + 1) / (others_then + 1), scales[0]))

    def score(scale: Numbers) -> Numbers:
        due = (then + now) * scale / (1 + scale)
        variance = due / (1 + scale) * (1 + DISPERSION * (then + now) / (days_then + days_now))
        scores: Numbers = (now - due) / np.sqrt(variance + 1e-9)
        return scores

    most, least = np.max(scales, axis=0), np.min(scales, axis=0)
    rose = (score(most) >= CLEAR_CHANGE) & (now >= ratio * then * most)
    fell = (score(least) <= -CLEAR_CHANGE) & (now * ratio <= then * least)
    return rose.astype(float) - fell, then * most


def prioritise(pattern: Assessment, settings: AlertSettings) -> tuple[float, list[Message]]:
    """Points for people and cases, times a factor for the gate or the harm, and one for the trend."""
    if pattern.status in ("resolved", "ignored"):
        return 0.0, [
            pattern_note(
                "designed" if pattern.status == "ignored" and is_designed(pattern) else pattern.status
            )
        ]
    failing = pattern.open_cases * settings.weights.failing_case
    persistent = pattern.persistent_cases * settings.weights.persistent_case
    recovered = pattern.recovered_cases * settings.weights.recovered_case
    parts = (
        pattern_note(
            "people", people=pattern.recent_users, days=settings.recent_days, points=pattern.user_points
        ),
        pattern_note(
            "detected",
            conversations=pattern.recent_detected,
            days=settings.recent_days,
            points=pattern.detected_points,
        ),
        pattern_note("failing_cases", cases=pattern.open_cases, points=failing),
        pattern_note("persistent_cases", cases=pattern.persistent_cases, points=persistent),
        pattern_note("recovered_cases", cases=pattern.recovered_cases, points=recovered),
    )
    notes = [part for part in parts if part.params["points"]]
    if not notes:
        return 0.0, [pattern_note("dormant", days=settings.recent_days)]
    priority = pattern.user_points + pattern.detected_points + failing + persistent + recovered
    factors = dict(settings.factors)
    stakes = filter(None, [pattern.gate, "harmful" if pattern.is_harmful else None])
    harm = max(stakes, key=factors.__getitem__, default=None)
    for code in (harm, pattern.status if pattern.status in factors else pattern.trend):
        if code in factors:
            priority *= factors[code]
            notes.append(pattern_note(code, factor=factors[code]))
    return round(priority, 1), notes


def is_designed(pattern: Assessment) -> bool:
    return bool(pattern.designed and pattern.designed >= 0.8 * (pattern.conversations + pattern.cases))


def hypothesise(
    pattern: Assessment,
    after_release: Message | None,
    advice: Advice,
    settings: AlertSettings,
    *,
    has_evals: bool,
) -> tuple[str | None, list[Message], str | None]:
    """The likeliest explanation, its evidence and then the next step, and the place to fix."""
    hypothesis, evidence = _explain(pattern, after_release, settings.min_people, has_evals)
    is_platform = (pattern.cause or "").startswith(Cause.ERROR) or pattern.bucket == "infrastructure"
    step = hypothesis or ("infrastructure" if is_platform else "watch")
    if after_release and max(pattern.failing_cases, pattern.open_cases):
        step = "confirmed_regression"
    note, place = next_step(step, advice)
    return hypothesis, [*filter(None, [evidence]), *advice.evidence, note], place


def _explain(
    pattern: Assessment, after_release: Message | None, enough: int, has_evals: bool
) -> tuple[str | None, Message | None]:
    people, cause = pattern.users, pattern.cause or ""
    failing = max(pattern.failing_cases, pattern.open_cases)
    handed_over = max(pattern.escalation - pattern.designed, 0) + pattern.override
    if after_release:
        return "possible_regression", after_release
    if cause == Cause.REFUSAL_FAILED:
        return "eval_setup", pattern_note("refusal_failed", cases=pattern.cases)
    if cause.startswith(Cause.ERROR) or is_designed(pattern):
        return None, None
    if failing and pattern.thumbs_up >= max(enough, 2 * pattern.recent_users):
        return "eval_setup", pattern_note("liked_but_failing", people=pattern.thumbs_up, cases=failing)
    if cause and people:
        return "agent_quality", pattern_note("own_fault", conversations=pattern.conversations)
    if handed_over and handed_over >= max(pattern.thumbs_down, pattern.ticket, pattern.comment):
        return "agent_quality", pattern_note(
            "handed_over", conversations=min(handed_over, pattern.conversations)
        )
    if people and failing:
        return "agent_quality", pattern_note("cases_agree", people=people, cases=failing)
    if people >= enough and pattern.passing_cases:
        return "coverage_gap", pattern_note("cases_pass", people=people, cases=pattern.passing_cases)
    if people >= enough and not has_evals:
        return "agent_quality", pattern_note("complained", people=people)
    if people >= enough:
        return "coverage_gap", pattern_note("no_cases", people=people)
    if pattern.detected:
        return "agent_quality", pattern_note("found_fault", conversations=pattern.detected)
    if pattern.bucket in ("agent_quality", "eval_setup") and not people:
        return pattern.bucket, pattern_note("triaged", cases=pattern.cases)
    return None, None
