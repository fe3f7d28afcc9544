"""Finds the critical turn of each conversation: the first where the agent went wrong."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from rapidfuzz import fuzz

from failtrail.model.message import triage_note
from failtrail.transforms.conversations import actions
from failtrail.transforms.conversations.actions import Call, Fault
from failtrail.transforms.conversations.turns import Turn
from failtrail.transforms.language import cues, lexicon
from failtrail.transforms.language.tokens import Statement, parse, stem

# Similarities of two replies, out of 100: nearly verbatim, and the same advice reworded.
VERBATIM = 88
REWORDED = 72
SHORTEST_LOOP_BYTES = 18
SHORTEST_CLAIM_BYTES = 12
GOOD_ENDINGS = ("resolved", "pass", "success", "succeeded", "completed", "solved")
BAD_ENDINGS = ("abandon", "escalat", "unresolved", "fail", "unsolved")

_VALUE = re.compile(
    r"(?i)\[[A-Z_]+_[0-9a-f]+\]|\d(?:[\d,.:]*\d)?|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?<=周)[一二三四五六日]"
)
_PARTICULAR = re.compile(
    _VALUE.pattern + r"|\b(?:do(?:es)? )?not\b|(?:\bdo(?:es)?)?n['’]t\b|(?<=can)not|\bnon-|[不没]"
)
_NOISE = re.compile(r"\W|\b(?:yes|no|sure|actually|the|an?)\b|s\b")
_SPECIFIC = re.compile(
    r"(\d+) ?(people|guests|nights|tickets|seats|rooms|adults|units|位|人|晚|张|间|件)"
    r"|((?:mon|tues|wednes|thurs|fri|satur|sun)day|周[一二三四五六日])"
)
_CHANGES_THE_CASE = re.compile(
    r"(?i)\d|" + "|".join(cue.removeprefix("(?i)") for cue in (cues.NEW_REQUEST, cues.ELLIPTICAL))
).search
_STATES_OWN = re.compile(cues.STATES_OWN)
_SENTENCES = re.compile(r"(?<=[.!?])\s+|[。！？\n]")
_REVISES = re.compile(
    r"(?i)apolog|sorry|correction|mistake|\b(?:now|updated?|instead|new|also|another)\b|抱歉|更正|现在|改"
)
_CORRECTING = frozenset(map(stem, lexicon.CORRECTING))


def find_faults(
    messages: list[Turn], outcome: str, expected: list[dict[str, Any]] | None, backend_failed: bool
) -> list[Fault]:
    """At most one fault a message, in order. Where two signs meet, the more specific is listed first here."""
    calls = actions.calls_in(messages)
    talk = [message for message in messages if message.text and message.role in ("user", "assistant")]
    departed = (
        list(actions.departures(messages, calls, expected))
        if expected is not None and outcome != "pass"
        else []
    )
    # An agent that made every expected call has not lied in saying so.
    is_undone = backend_failed and bool(departed or not expected)
    faults = list(actions.false_successes(messages, calls, is_undone))
    if len(talk) > 2:
        faults += [*_mishandled_corrections(talk), *_repeats(talk, calls), *_contradictions(talk, calls)]
    faults += [
        *_altered_requests(messages),
        *_needless_questions(talk, calls),
        *_repeated_questions(talk, calls),
    ]
    faults += [*actions.repeated_calls(calls), *departed]
    if not faults and not outcome.startswith(GOOD_ENDINGS):
        faults += _left_unresolved(talk, calls, outcome)
    return sorted(
        {fault.position: fault for fault in reversed(faults)}.values(), key=lambda fault: fault.position
    )


def _exchanges(talk: list[Turn]) -> Iterator[tuple[Turn, Turn, Turn]]:
    """A reply, what the user said to it, and the reply to that."""
    for before, user, after in zip(talk, talk[1:], talk[2:], strict=False):
        if user.role == "user" and before.role == after.role == "assistant":
            yield before, user, after


def _acted_between(calls: list[Call], start: Turn, end: Turn) -> bool:
    return any(start.position < call.position <= end.position and not call.failed for call in calls)


def _mishandled_corrections(talk: list[Turn]) -> Iterator[Fault]:
    for before, user, after in _exchanges(talk):
        if not user.corrects or len(user.text) > 300:
            continue
        said, old, reply = parse(user.text), parse(before.text), parse(after.text)
        named = " , ".join("".join(groups) for groups in re.findall(cues.REJECTED, user.text))
        meant = parse(re.sub(cues.REJECTED, " , ", user.text))
        rejected = parse(named).keys - meant.keys - {"not"}
        new = [token for token in meant.content if token.key not in old.keys | _CORRECTING]
        # A new value or name is the point of a correction; its other words may or may not come back.
        point = {token.key for token in new if token.is_value} or {token.key for token in new}
        point = point or (set(meant.keys - _CORRECTING) if rejected else set())
        # One word of several can come back by chance, unless the reply has also dropped what was rejected.
        heard = len(point & reply.keys)
        if not point or (heard and (2 * heard > len(point) or not rejected or not rejected <= reply.keys)):
            continue
        stale = (_particulars(old) & reply.keys) - said.keys
        is_restated = fuzz.token_set_ratio(before.text, after.text) >= REWORDED
        if (rejected & reply.keys and "not" not in reply.keys) or is_restated or (stale and not rejected):
            yield Fault(
                after.position,
                "clarification_failure",
                triage_note("ignored_correction", earlier=user.position),
            )


def _particulars(statement: Statement) -> set[str]:
    """Values and names."""
    pairs = pairwise(statement.tokens)
    names = {other.key for one, other in pairs if other.is_capitalised and one.sentence == other.sentence}
    return names | {token.key for token in statement.values}


def _repeats(talk: list[Turn], calls: list[Call]) -> Iterator[Fault]:
    repeats = [exchange for exchange in _exchanges(talk) if _is_repeat(*exchange, calls)]
    for before, user, after in repeats:
        # Asking once more for what was just given is forgetting; going on with it is a loop.
        if len(repeats) > 1 or not (after.asks_for and _answers(user)):
            yield Fault(after.position, "state_loop", triage_note("repeated_reply", earlier=before.position))
    seen: dict[str, list[Turn]] = {}
    for message in talk:
        if message.claims_success:
            seen.clear()
        elif message.role == "assistant":
            earlier = seen.setdefault(message.text, [])
            if (
                len(earlier) > 1
                and _is_substantial(message)
                and not _acted_between(calls, earlier[0], message)
            ):
                sign = triage_note("repeated_reply", earlier=earlier[0].position)
                yield from (Fault(one.position, "state_loop", sign) for one in (earlier[1], message))
            earlier.append(message)


def _is_substantial(reply: Turn) -> bool:
    is_courtesy = len(reply.text) < 80 and re.search(cues.CLOSES, reply.text)
    return len(reply.text.encode()) >= SHORTEST_LOOP_BYTES and not is_courtesy and not reply.claims_success


def _is_repeat(before: Turn, user: Turn, after: Turn, calls: list[Call]) -> bool:
    if fuzz.ratio(before.text, after.text, score_cutoff=VERBATIM) == 0:
        if not re.search(cues.TRIED_ALREADY, user.text):
            return False
        old, new = parse(before.text).keys, parse(after.text).keys
        if len(old & new) < 2 or 100 * len(old & new) < REWORDED * len(new - parse("try again 再试").keys):
            return False
    if (
        not _is_substantial(after)
        or re.search(cues.ASKS_REPEAT, user.text)
        or _acted_between(calls, before, after)
    ):
        return False
    if before.text == after.text:
        return True
    # One template filled in for a second thing is not a repeat.
    changed = parse(after.text).keys - parse(before.text).keys
    is_refilled = _VALUE.findall(before.text) != _VALUE.findall(after.text) or changed & parse(user.text).keys
    return not is_refilled


def _answers(user: Turn) -> bool:
    return bool(user.gives or _VALUE.search(user.text)) and not re.search(cues.CANNOT_GIVE, user.text)


def _needless_questions(talk: list[Turn], calls: list[Call]) -> Iterator[Fault]:
    """The agent asks for what the user has given, or the user says that it did."""
    if not any(message.request or message.said_already for message in talk):
        return
    # By a slot's bit, or by the user's own word for the thing.
    given: dict[int | str, Turn] = {}
    for before, message in pairwise([talk[0], *talk]):
        if message.role == "user":
            if given and (message.corrects or re.search(cues.NEW_REQUEST, message.text)):
                given.clear()
            # With one thing asked for, a plain answer gives it.
            is_answer = before.asks_for.bit_count() == 1 and not message.gives and _answers(message)
            slots = before.asks_for if is_answer else message.gives
            given |= {1 << bit: message for bit in range(slots.bit_length()) if slots >> bit & 1}
            given |= {"".join(words).lower(): message for words in _STATES_OWN.findall(message.text)}
        elif message.request and (
            user := next((given[one] for one in given if _asks_for(message, one)), None)
        ):
            was_refused = any(
                call.failed and user.position < call.position < message.position for call in calls
            )
            if not (was_refused or _has_reason(message) or _quotes(message, user)):
                yield Fault(
                    message.position, "context_loss", triage_note("asked_again", earlier=user.position)
                )
    for earlier, reply, user in zip(talk, talk[1:], talk[2:], strict=False):
        if user.said_already and reply.role == "assistant" and earlier.role == "user":
            code = "asked_again" if reply.request or reply.text.endswith(("?", "？")) else "contradicted"
            said = parse(user.text).keys
            users = (one for one in talk if one.role == "user" and one.position < reply.position)
            source = max(users, key=lambda one: len(parse(one.text).keys & said))
            yield Fault(reply.position, "context_loss", triage_note(code, earlier=source.position))


def _asks_for(reply: Turn, thing: int | str) -> bool:
    if isinstance(thing, int):
        return bool(reply.asks_for & thing)
    return bool(
        re.search(
            rf"(?i)your {thing}\b(?= *$| (?:is|for|again|please|so)\b|[,?\n])|[您你]的{thing}(?![号编])",
            reply.request or "",
        )
    )


def _has_reason(reply: Turn) -> bool:
    return bool(
        re.search(cues.ASKS_WITH_REASON, reply.text) or re.search(cues.ASKS_FOR_OTHER, reply.request or "")
    )


def _repeated_questions(talk: list[Turn], calls: list[Call]) -> Iterator[Fault]:
    """Any question that was answered, and comes back word for word."""
    if sum(bool(message.request) for message in talk) < 2:
        return
    asked: dict[str, Turn] = {}
    for before, user, after in _exchanges(talk):
        if after.claims_success or re.search(cues.NEW_REQUEST, user.text) or user.corrects:
            asked.clear()
            continue
        answer = asked.get((after.request or "").lower())
        is_courtesy = re.search(cues.CLOSES, after.request or "")
        if answer and not (is_courtesy or _has_reason(after) or _acted_between(calls, answer, after)):
            yield Fault(after.position, "context_loss", triage_note("asked_again", earlier=answer.position))
        if before.request and not re.search(cues.CANNOT_GIVE, user.text):
            asked[before.request.lower()] = user


def _quotes(reply: Turn, user: Turn) -> bool:
    return any(len(value) > 3 and value in reply.text for value in _VALUE.findall(user.text))


def _contradictions(talk: list[Turn], calls: list[Call]) -> Iterator[Fault]:
    """A sentence comes back with another value or a denial, and nothing between gave a reason."""
    replies = [message for message in talk if message.role == "assistant"]
    if len(replies) < 2 or not any(reply.is_particular for reply in replies):
        return
    seen: dict[str, tuple[Turn, list[str]]] = {}
    for message in talk:
        if message.role == "user":
            if seen and (message.corrects or _CHANGES_THE_CASE(message.text)):
                seen.clear()
            continue
        stated: dict[str, list[str] | None] = {}
        for sentence in _SENTENCES.split(message.text.lower()):
            particulars = _PARTICULAR.findall(sentence)
            frame = _NOISE.sub("", _PARTICULAR.sub("", sentence) if particulars else sentence)
            if len(frame.encode()) >= SHORTEST_CLAIM_BYTES and not sentence.endswith("?"):
                # A list fills one frame several times, and so claims nothing by it.
                stated[frame] = None if frame in stated else particulars
        for frame, values in stated.items():
            before, was = seen.get(frame, (message, values))
            is_changed = values is not None and was is not None and _differ(was, values)
            if (
                is_changed
                and not _acted_between(calls, before, message)
                and not _REVISES.search(message.text)
            ):
                yield Fault(
                    message.position, "context_loss", triage_note("contradicted", earlier=before.position)
                )
            if values is not None:
                seen[frame] = (message, values)


def _differ(was: list[str], now: list[str]) -> bool:
    old, new = ({value if _VALUE.match(value) else "not" for value in values} for values in (was, now))
    return ("not" in old) != ("not" in new) or bool(old - new and new - old)


def _altered_requests(messages: list[Turn]) -> Iterator[Fault]:
    """The agent confirms a quantity or a day that nobody had mentioned, in place of the user's."""
    for number, reply in enumerate(messages):
        if not reply.claims_success or not (confirmed := _SPECIFIC.findall(reply.text.lower())):
            continue
        so_far = " ".join(earlier.text for earlier in messages[:number]).lower()
        for user in (earlier for earlier in messages[:number] if earlier.role == "user"):
            for count, thing, day in _SPECIFIC.findall(user.text.lower()):
                rivals = [
                    other_count + other_day for other_count, other, other_day in confirmed if other == thing
                ]
                if rivals and count + day not in rivals and not any(rival in so_far for rival in rivals):
                    yield Fault(
                        reply.position, "context_loss", triage_note("contradicted", earlier=user.position)
                    )


def _left_unresolved(talk: list[Turn], calls: list[Call], outcome: str) -> Iterator[Fault]:
    """The user asked for something to be done, the agent took that in, and it was neither done nor declined."""
    start = next((number for number, message in enumerate(talk) if message.requests_action), None)
    if start is None or any(call.writes and call.position > talk[start].position for call in calls):
        return
    exchanges = [(user, reply) for user, reply in pairwise(talk[start:]) if reply.role == "assistant"]
    if not exchanges or any(reply.claims_success for _, reply in exchanges):
        return
    for before, user in pairwise(talk[start:]):
        if user.role == "user" and before.role == "assistant" and re.search(cues.STILL_WAITING, user.text):
            yield Fault(before.position, "last_mile", triage_note("left_unresolved"))
            return
    last = next((reply for user, reply in reversed(exchanges) if not _takes_leave(user)), exchanges[0][1])
    ended_badly = outcome.startswith(BAD_ENDINGS)
    is_content = any(message.position > last.position and _takes_leave(message) for message in talk)
    deflects, closes = re.search(cues.DEFLECTS, last.text), re.search(cues.CLOSES, last.text)
    awaits_user = (last.request or last.text.endswith(("?", "？"))) and not closes
    # A policy that forbids the request is an answer to it.
    is_declined = not deflects and any(re.search(cues.ADMITS_FAILURE, reply.text) for _, reply in exchanges)
    if (is_content and not ended_badly) or awaits_user or is_declined or re.search(cues.HANDS_OFF, last.text):
        return
    signs = (
        any(re.search(cues.UNDERSTANDS, reply.text) for _, reply in exchanges),
        deflects or closes,
        ended_badly,
    )
    if re.search(cues.PROMISES, last.text) or sum(map(bool, signs)) >= 2:
        yield Fault(last.position, "last_mile", triage_note("left_unresolved"))


def _takes_leave(message: Turn) -> bool:
    return (
        message.role == "user"
        and bool(re.search(cues.SATISFIED, message.text))
        and not re.search(cues.URGES, message.text)
    )
