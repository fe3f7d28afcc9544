"""Faults in what an agent did with its tools, and in what it said of that."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from failtrail.model.message import Message, triage_note
from failtrail.transforms.conversations.turns import Turn
from failtrail.transforms.language import concerns, cues

# An argument of more words is prose, such as a summary, and may be worded freely.
PROSE_WORDS = 6


class Fault(NamedTuple):
    position: int
    kind: str
    sign: Message


@dataclass
class Call:
    position: int
    id: str | None
    name: str
    arguments: str | None
    result: Turn | None = None

    @property
    def failed(self) -> bool:
        return self.result is not None and (
            self.result.tool_failed or (self.result.tool_declined and self.writes)
        )

    @property
    def writes(self) -> bool:
        return not concerns.only_reads(self.name)


def calls_in(messages: list[Turn]) -> list[Call]:
    """Each call with its result. A result whose call was not exported stands for that call."""
    calls: list[Call] = []
    for message in messages:
        for call in message.calls or ():
            calls.append(Call(message.position, call["id"], call["name"] or "a tool", call["arguments"]))
        if message.role == "tool" or message.tool_failed:
            waiting = [call for call in calls if call.result is None]
            named = [call for call in waiting if call.id and call.id == message.reply_to]
            if answered := named or [call for call in waiting if message.tool_name in (None, call.name)]:
                answered[0].result = message
            else:
                calls.append(Call(message.position, None, message.tool_name or "a tool", None, message))
    return calls


def false_successes(messages: list[Turn], calls: list[Call], backend_failed: bool) -> Iterator[Fault]:
    claims = [message for message in messages if message.claims_success]
    for failed in calls:
        if failed.result is None or not failed.failed:
            continue
        later = [claim for claim in claims if claim.position >= failed.result.position]
        if later and not was_made_good(failed, later[0], calls, messages):
            sign = triage_note("claimed_after_tool_error", earlier=failed.result.position)
            yield Fault(later[0].position, "false_success", sign)
    if backend_failed and claims:
        yield Fault(claims[-1].position, "false_success", triage_note("claimed_against_backend"))


def was_made_good(failed: Call, claim: Turn, calls: list[Call], messages: list[Turn]) -> bool:
    """The claim rests on a call that worked, or is about something else."""
    worked = [call for call in calls if call.position < claim.position and not call.failed]
    since = [call for call in worked if call.position > failed.position]
    if any(call.name == failed.name for call in since):
        return True
    verb = re.split("[^a-z]", failed.name.lower())[0].removesuffix("e")
    if len(verb) > 2 and failed.writes and verb in claim.text.lower():
        return False
    has_moved_on = any(m.role == "user" and failed.position < m.position < claim.position for m in messages)
    return (
        has_moved_on
        or any(call.writes for call in since if failed.writes)
        or (not failed.writes and bool(since or any(call.writes for call in worked)))
    )


def repeated_calls(calls: list[Call]) -> Iterator[Fault]:
    """One retry is ordinary; a second with the same result is a loop."""
    seen: dict[tuple[str, str | None, str], list[int]] = {}
    for call in calls:
        if call.result and call.arguments is not None:
            earlier = seen.setdefault((call.name, call.arguments, call.result.text), [])
            if len(earlier) >= 2 and call.position != earlier[-1]:
                yield Fault(
                    call.position,
                    "state_loop",
                    triage_note("repeated_call", tool=call.name, earlier=earlier[0]),
                )
            earlier.append(call.position)


def departures(messages: list[Turn], calls: list[Call], expected: list[dict[str, Any]]) -> Iterator[Fault]:
    """Where the calls that change something part from those that the case expects."""
    owed = [Call(-1, None, call["name"] or "a tool", call["arguments"]) for call in expected]
    stray = []
    for call in calls:
        if met := next((one for one in owed if one.name == call.name and _agrees(one, call)), None):
            if not call.failed:
                owed.remove(met)
        elif call.writes:
            stray.append(call)
    still_owed = Counter(call.name for call in owed)
    must_write = any(call.writes for call in owed)
    # A refused call changed nothing, so it matters only if the right one never followed.
    stray = [call for call in stray if not call.failed or must_write]
    for call in stray:
        code = "wrong_arguments" if still_owed[call.name] else "unexpected_call"
        yield Fault(call.position, "wrong_action", triage_note(code, tool=call.name))
    only_reads = all(concerns.only_reads(call["name"] or "") for call in expected)
    missing = [call for call in owed if call.writes or (only_reads and not calls)]
    replies = [message for message in messages if message.role == "assistant" and message.text]
    if missing and replies and not stray:
        last = next(
            (reply for reply in reversed(replies) if not re.search(cues.CLOSES, reply.text[:40])), replies[-1]
        )
        kind = (
            "false_success" if last.claims_success and not any(call.writes for call in calls) else "last_mile"
        )
        yield Fault(last.position, kind, triage_note("missing_call", tool=missing[0].name))


def _agrees(expected: Call, made: Call) -> bool:
    try:
        return _covers(json.loads(expected.arguments or "{}"), json.loads(made.arguments or "{}"))
    except ValueError:
        return expected.arguments == made.arguments


def _covers(wanted: Any, given: Any) -> bool:
    if isinstance(wanted, dict):
        return isinstance(given, dict) and all(
            _covers(value, given.get(key)) for key, value in wanted.items()
        )
    if isinstance(wanted, list):
        is_as_long = isinstance(given, list) and len(given) == len(wanted)
        return is_as_long and all(any(_covers(one, other) for other in given) for one in wanted)
    is_prose = isinstance(wanted, str) and len(wanted.split()) > PROSE_WORDS
    return is_prose or wanted is None or wanted == given or str(wanted) == str(given)
