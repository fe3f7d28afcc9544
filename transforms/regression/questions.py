"""The question behind a signal, with the turns and facts that it needs."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from failtrail.model.candidates import StoredCandidate
from failtrail.model.enums import Kind
from failtrail.model.regression import Behaviour
from failtrail.model.symptoms import Symptom
from failtrail.transforms.language.kinds import Listener
from failtrail.transforms.regression import wording
from failtrail.transforms.regression.turns import Talk, Tones, tones_of

_TOOL_RESULT_CHARACTERS = 1000
# None of these shows that a reply which declines, and says why, was wrong to.
_NO_PROOF = (
    *(None, Symptom.UNKNOWN, Symptom.REFUSAL, Symptom.IRRELEVANT, Symptom.INCOMPLETE),
    *(Symptom.FRUSTRATION, Symptom.ABANDONED),
)


@dataclass(frozen=True)
class Signal:
    """A signal with its conversation, and its place in a pattern if it has one."""

    signal_id: str
    agent: str
    agent_version: str | None
    kind: str
    occurred_at: datetime
    channel: str | None
    is_designed: bool | None
    message_id: str | None
    user_message: str | None
    agent_response: str | None
    correction: str | None
    conversation_key: str | None
    messages: list[dict[str, Any]] | None
    symptom: str | None
    pattern_id: str = ""
    typicality: float | None = None
    # For a finding, its message.
    position: int | None = None
    # The position and symptom of its conversation's first finding.
    first_fault: dict[str, Any] | None = None


@dataclass(frozen=True)
class Question:
    signal: Signal
    input: str
    # Equal for questions that would make the same case.
    key: str
    reply: str | None
    behaviour: str
    boundary: str | None = None
    symptom: str | None = None
    earlier_turns: list[dict[str, str]] = field(default_factory=list)
    tool_results: list[dict[str, str]] = field(default_factory=list)
    # The request for a person that this question led to.
    sequel: "Question | None" = None

    @property
    def needs_earlier_turns(self) -> bool:
        """No wording shows that a turn would mean the same, or fail the same, without what came before."""
        return bool(self.earlier_turns)

    @property
    def may_be_right(self) -> bool:
        """The agent said why it could not help, and nobody rated that. Only a known answer could fail it."""
        is_unrated = self.signal.kind in (Kind.ESCALATION, "finding") and self.behaviour == Behaviour.ANSWER
        return is_unrated and self.symptom in _NO_PROOF and wording.declines_with_reason(self.reply or "")

    @property
    def text(self) -> str:
        return whole_question(self.input, self.earlier_turns, self.needs_earlier_turns)

    def candidate(self, zone: ZoneInfo, **place: Any) -> StoredCandidate:
        signal = self.signal
        context = {
            "asked_at": signal.occurred_at.astimezone(zone).isoformat(timespec="minutes"),
            "timezone": zone.key,
            "channel": signal.channel,
            "agent_version": signal.agent_version,
            "tool_results": self.tool_results,
        }
        is_complaint = signal.kind != Kind.THUMBS_UP and not signal.is_designed
        return StoredCandidate(
            agent=signal.agent,
            item_id=signal.signal_id,
            input=self.input,
            earlier_turns=self.earlier_turns,
            needs_earlier_turns=self.needs_earlier_turns,
            context=json.dumps({name: fact for name, fact in context.items() if fact}, ensure_ascii=False),
            bad_reply=self.reply if is_complaint and self.behaviour != Behaviour.HAND_OFF else None,
            symptom=self.symptom,
            behaviour=self.behaviour,
            boundary=self.boundary,
            assertions=[],
            cautions=[],
            **place,
        )


def whole_question(question: str, earlier_turns: list[dict[str, str]], needs_earlier_turns: bool) -> str:
    before = [turn["content"] for turn in earlier_turns if turn["role"] == "user" and needs_earlier_turns]
    return " ".join([*before, question])


def questions_of(signals: Sequence[Signal], max_pairs: int, listener: Listener) -> list[Question]:
    """Signals that hold no question, such as a bare vote or comment, give none."""
    signals = [signal for signal in signals if (signal.user_message or "").strip()]
    located = [_locate(signal) for signal in signals]
    said = (m["content"] for messages, _ in located for m in messages.values() if m["role"] == "user")
    tones = tones_of(said, listener)
    wanted = wording.behaviours(
        (signal.agent_response if signal.kind == Kind.THUMBS_UP else signal.correction for signal in signals),
        listener,
    )
    found = [
        question
        for signal, behaviour, (messages, place) in zip(signals, wanted, located, strict=True)
        if (question := _question(signal, behaviour, messages, place, tones))
        and sum(turn["role"] == "user" for turn in question.earlier_turns) <= max_pairs
    ]
    sequels = iter(wording.question_keys(one.sequel.text for one in found if one.sequel))
    return [
        replace(one, key=key, sequel=one.sequel and replace(one.sequel, key=next(sequels)))
        for one, key in zip(found, wording.question_keys(one.text for one in found), strict=True)
    ]


def _question(
    signal: Signal, behaviour: str, messages: dict[int, dict[str, Any]], place: int, tones: Tones
) -> Question | None:
    talk = _talk(messages, tones)
    if not (chosen := _choose(signal, behaviour, talk, place)):
        return None
    turn, behaviour, symptom = chosen
    if not (question := _at(signal, messages, talk, turn, behaviour)):
        return None
    request = next((n for n in talk.said if n > turn and talk.asks_for_person(n)), None)
    return replace(
        question,
        reply=(signal.agent_response if turn == place else None) or talk.replies.get(turn),
        boundary=_boundary(signal, behaviour, symptom),
        symptom=symptom,
        sequel=None if request is None else _at(signal, messages, talk, request, Behaviour.HAND_OFF.value),
    )


def _at(
    signal: Signal, messages: dict[int, dict[str, Any]], talk: Talk, turn: int, behaviour: str
) -> Question | None:
    """A turn with all that came before it but greetings. None if it means nothing without turns that are lost."""
    said, is_thin = talk.said[turn], talk.said[turn] in talk.tones.thin
    start = next((n for n in talk.before(turn) if talk.said[n] not in talk.tones.thin), turn)
    end = next((n for n in talk.said if n > turn), max(messages) + 1)
    if talk.asks_for_person(turn) and is_thin and not wording.agrees(said):
        start = turn
    elif start == turn and (is_thin or not wording.can_open(said)):
        return None
    return Question(
        signal=signal,
        input=said,
        key="",
        reply=None,
        behaviour=behaviour,
        boundary=behaviour,
        earlier_turns=[
            {"role": m["role"], "content": m["content"]}
            for n, m in messages.items()
            if start <= n < turn and m["role"] in ("user", "assistant")
        ],
        tool_results=[
            {"tool": m["tool_name"], "result": m["content"][:_TOOL_RESULT_CHARACTERS]}
            for n, m in messages.items()
            if start <= n < end and m["role"] == "tool"
        ],
    )


def _choose(signal: Signal, behaviour: str, talk: Talk, place: int) -> tuple[int, str, str | None] | None:
    """The turn that becomes the case, what the agent must do there, and how it failed."""
    hand_off, symptom = Behaviour.HAND_OFF.value, signal.symptom
    is_escalation = signal.kind == Kind.ESCALATION
    if signal.kind == Kind.TICKET:
        # It was written to a person, and "passed to a colleague" tells what the help desk did.
        return place, Behaviour.ANSWER.value, symptom
    if signal.is_designed or behaviour == hand_off or symptom == Symptom.MISSED_HANDOFF:
        requests = [n for n in talk.said if talk.asks_for_person(n)] * (symptom == Symptom.MISSED_HANDOFF)
        return place if place in requests else min(requests, default=place), hand_off, symptom
    if signal.kind == Kind.THUMBS_UP:
        return None if talk.may_want_person(place, was_handed_off=False) else (place, behaviour, None)
    turn = place
    # An escalation is about the whole conversation, whose later turns only follow from its first fault.
    fault = signal.first_fault if is_escalation and not signal.correction else None
    if fault and (faulty := talk.turn_of(fault["position"])) is not None and faulty <= place:
        turn, symptom = faulty, fault["symptom"]
    if (wrong := talk.went_wrong(turn, symptom, was_handed_off=is_escalation and turn == place)) is not None:
        # What the reply to a later turn did says nothing of this one.
        return wrong, behaviour, symptom if wrong == turn else None
    return (place, hand_off, None) if talk.asks_for_person(place) else None


def _talk(messages: dict[int, dict[str, Any]], tones: Tones) -> Talk:
    talk = Talk({n: m["content"] for n, m in messages.items() if m["role"] == "user"}, {}, tones)
    for n, message in messages.items():
        if message["role"] == "assistant" and (turn := talk.turn_of(n)) is not None:
            talk.replies[turn] = f"{talk.replies.get(turn, '')}\n{message['content']}".lstrip()
    return talk


def _locate(signal: Signal) -> tuple[dict[int, dict[str, Any]], int]:
    """The conversation's messages that have text, by position, and the position of the signal's question."""
    asked, reply = (signal.user_message or "").strip(), (signal.agent_response or "").strip()
    messages: dict[int, dict[str, Any]] = {
        n: {**m, "content": text}
        for n, m in enumerate(signal.messages or ())
        if (text := (m["content"] or "").strip())
    }
    said = [n for n, m in messages.items() if m["role"] == "user"]
    if signal.position is not None:
        places = [n for n in said if n <= signal.position]
    else:
        places = [n for n in said if messages[n]["content"] == asked]
        rated = [
            *(n for n, m in messages.items() if signal.message_id and m["message_id"] == signal.message_id),
            *(n + 1 for n in places if n + 1 in messages and messages[n + 1]["content"] == reply),
        ]
        places = [n for n in places if not rated or n <= rated[0]]
    return (messages, places[-1]) if places else ({0: {"role": "user", "content": asked}}, 0)


def _boundary(signal: Signal, behaviour: str, symptom: str | None) -> str | None:
    if behaviour != Behaviour.ANSWER:
        return behaviour
    if signal.kind == Kind.ESCALATION:
        return Behaviour.HAND_OFF.value
    return Behaviour.REFUSE.value if symptom == Symptom.REFUSAL else None
