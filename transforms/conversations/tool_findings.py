"""Findings in what the agent did with its tools, and in what it said of that."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from failtrail.model.findings import Sign
from failtrail.transforms.conversations.actions import Call, Fault, was_made_good
from failtrail.transforms.conversations.findings import (
    EVIDENCE_CHARACTERS,
    MAY_BE,
    VERY_SURE,
)
from failtrail.transforms.conversations.tool_errors import error_message
from failtrail.transforms.conversations.turns import Turn
from failtrail.transforms.ingest.redact import MARK
from failtrail.transforms.language import concerns, cues

_PASSING_TROUBLE = re.compile(
    "|".join(
        cue.removeprefix("(?i)")
        for cue in (cues.OUTAGES["timeout"], cues.OUTAGES["rate_limit"], cues.UNREACHABLE)
    ),
    re.IGNORECASE,
)
_FINDS_FAULT = re.compile(cues.TOOL_REJECTS).search
_REGRETS = (
    rf"{cues.APOLOGISES}|(?i:afraid|\b(?:but|however|seems|appears|no|nope|not|nein|nicht)\b|但|不|leider)"
)
_GIVES_ID = re.compile(rf"{MARK}|[0-9]{{4}}|[A-Z]-?[0-9]{{2}}")
_BY_FAULT = {"repeated_reply": Sign.LOOP, "repeated_call": Sign.LOOP, "asked_again": Sign.ASKED_AGAIN}


class Seen(NamedTuple):
    position: int
    sign: str
    evidence: str | None
    confidence: float
    detail: str | None = None


class Telling(NamedTuple):
    """Positions in one conversation of the replies that claim success, that own up to an error, and that
    simply carry on: with no bad news, apology or question.
    """

    done: Sequence[int] = ()
    errors: Sequence[int] = ()
    untroubled: Sequence[int] = ()


def tellings(replies: pl.DataFrame) -> dict[str, Telling]:
    reply, position = pl.col("reply"), pl.col("position")
    is_untroubled = (pl.max_horizontal("reply_fault", "reply_bad_news") < MAY_BE) & ~reply.str.contains(
        cues.ADMITS_FAILURE
    )
    carries_on = (
        pl.max_horizontal("reply_question", "reply_stalls", "reply_pleasantry") < 0.5
    ) & ~reply.str.contains(
        f"{_REGRETS}|{cues.HANDS_OFF}|(?i:{cues.PERSON}|team)|{cues.PROMISES}|{cues.DEFLECTS}"
    )
    rows = replies.group_by("item_id").agg(
        done=position.filter(
            is_untroubled, pl.col("reply_done") >= pl.when(carries_on).then(0.5).otherwise(VERY_SURE)
        ),
        errors=position.filter(pl.col("reply_error") >= 0.5),
        untroubled=position.filter(is_untroubled, carries_on),
    )
    return {item_id: Telling(*positions) for item_id, *positions in rows.iter_rows()}


def in_actions(messages: list[Turn], calls: list[Call], faults: list[Fault], told: Telling) -> Iterator[Seen]:
    """From one conversation's tools and its critical turns."""
    by_position = {message.position: message for message in messages}
    claims = [one for one in messages if one.claims_success or one.position in told.done]
    for number, call in enumerate(calls):
        if call.result is None:
            continue
        after = by_position.get(call.result.position + 1)
        reply_at = after.position if after and after.role == "assistant" else None
        # The agent read the result, so its word for an error counts, unless the result is a long one.
        is_admitted = reply_at in told.errors and len(call.result.text) <= EVIDENCE_CHARACTERS
        if not (call.failed or (is_admitted and not call.result.text.startswith(("{", "[")))):
            continue
        message = error_message(call.result.text) if call.result.role == "tool" else "error"
        claim = next((one for one in claims if one.position >= call.result.position), None)
        # To carry on as if a change had been made is to claim it.
        if after and call.writes and reply_at in told.untroubled and not after.calls:
            claim = after
        if claim and not was_made_good(call, claim, calls, messages):
            yield Seen(claim.position, Sign.FALSE_SUCCESS.code, claim.text, 0.9)
        elif not any(_gets_past(call, retry, messages) for retry in calls[number + 1 :]):
            yield Seen(call.result.position, Sign.TOOL_ERROR.code, f"{call.name}: {message}", 0.95, message)
    yield from _blind_retries(calls)
    for position, kind, said in faults:
        # A day or a number of guests may rightly be asked again, for a second booking.
        if said.code == "asked_again" and not _GIVES_ID.search(by_position[said.params["earlier"]].text):
            continue
        if sign := Sign.FALSE_SUCCESS if kind == "false_success" else _BY_FAULT.get(said.code):
            yield Seen(position, sign.code, by_position[position].text or said.params.get("tool"), 0.8)


def _blind_retries(calls: list[Call]) -> Iterator[Seen]:
    """A call that the tool had found fault with comes again as it was, and is refused again."""
    refused = set()
    for call in calls:
        if (
            call.result
            and call.failed
            and call.arguments
            and _FINDS_FAULT(said := call.result.text)
            and not _PASSING_TROUBLE.search(said)
        ):
            if (call.name, call.arguments) in refused:
                yield Seen(call.position, Sign.BLIND_RETRY.code, call.name, 0.9)
            refused.add((call.name, call.arguments))


def _gets_past(failed: Call, retry: Call, messages: list[Turn]) -> bool:
    """True if the failure was a hiccup, or a look-up that worked once the user had put a detail right."""
    if retry.failed or retry.name != failed.name or failed.result is None:
        return False
    user_spoke = any(
        one.role == "user" and failed.position < one.position < retry.position for one in messages
    )
    return (
        retry.arguments == failed.arguments
        or bool(_PASSING_TROUBLE.search(failed.result.text))
        or (user_spoke and not failed.writes)
    )


def hands_off(calls: list[Call], outcome: str) -> bool:
    return any(map(concerns.hands_off, [outcome, *(call.name for call in calls)]))
