"""What a stretch of Bot Framework activities says: its messages, votes, hand-off and rating."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from failtrail.model.enums import Kind
from failtrail.sources.reading.exchanges import Message
from failtrail.sources.reading.parts import tool_call
from failtrail.sources.reading.records import as_text, dig, embedded
from failtrail.sources.reading.times import Clock

Activity = dict[str, Any]

# The test pane, and evaluation runs.
TEST_CHANNELS = ("pva-studio", "pva-maker-evaluation")
ESCALATED = ("handoff", "escalated")
DESIGNED = "agenttransferconfiguredbyauthor"

_UTC = Clock()
_ROLES = {0: "assistant", "0": "assistant", "bot": "assistant", 1: "user", "1": "user", "user": "user"}
_VOTES = {
    "like": Kind.THUMBS_UP,
    "thumbsup": Kind.THUMBS_UP,
    "dislike": Kind.THUMBS_DOWN,
    "thumbsdown": Kind.THUMBS_DOWN,
}
_NAME_VARIABLE = re.compile(
    r"(display|first|last|full|given|sur|user|customer|employee)_?name$", re.IGNORECASE
)
_NO_NAMES = {"user", "you", "guest", "anonymous", "customer", "visitor", "unknown"}


@dataclass
class Turn:
    """A user's message and all that the agent did about it."""

    question: Message | None = None
    replies: list[Message] = field(default_factory=list)
    calls: list[dict[str, Any]] = field(default_factory=list)
    failed_tools: set[str | None] = field(default_factory=set)
    error: str | None = None
    gap: str | None = None
    is_answered: bool = False

    def close(self) -> None:
        # No topic matching is the normal way into a generative answer, so an answer clears it.
        trace = self.error or ("tool_error" if self.failed_tools else None if self.is_answered else self.gap)
        if self.calls and self.replies:
            self.replies[-1]["tool_calls"] = [*(self.replies[-1]["tool_calls"] or ()), *self.calls]
        for message in self.replies or filter(None, [self.question]):
            message["trace"] = trace


@dataclass
class Moment:
    """When something happened, and how many messages came before."""

    at: datetime | None
    place: int


@dataclass
class Vote(Moment):
    kind: Kind
    message_id: str | None
    voter: str | None
    comment: str | None


class Stretch:
    """Reads the parts of a stretch in order. Times are not monotonic, so order is by position alone."""

    def __init__(self, parts: list[list[Activity]]) -> None:
        self.messages: list[Message] = []
        self.part_ends: list[int] = []
        self.votes: list[Vote] = []
        self.handoff: Moment | None = None
        self.handoff_reasons: list[str] = []
        self.ratings: list[tuple[float, Moment]] = []
        self.outcome: str | None = None
        self.is_test = False
        self.names: set[str] = set()
        # Each sender's id, with the directory id that is the same person in every conversation.
        self.people: dict[str | None, str | None] = {}
        self.bot_name: str | None = None
        self._turns = [Turn()]
        self._turn_of: dict[str | None, Turn] = {}
        self._tools: dict[str | None, dict[str, Any]] = {}
        self._seen: set[tuple[str | None, str | None]] = set()
        self._surveys: list[tuple[float, Moment]] = []
        self._user_senders: dict[str | None, bool] = {}

        for part in parts:
            for activity in part:
                self._take(activity)
            self.part_ends.append(len(self.messages))
        for turn in self._turns:
            turn.close()
        self.ratings = self.ratings or self._surveys
        activities = [activity for part in parts for activity in part]
        self.started_at = next(filter(None, map(_time, activities)), None)
        self.channel = as_text(next(filter(None, (a.get("channelId") for a in activities)), None))
        self.conversation_id = as_text(
            next(filter(None, (dig(a, "conversation", "id") for a in activities)), None)
        )
        self.is_test = self.is_test or self.channel in TEST_CHANNELS

    @property
    def is_between_agents(self) -> bool:
        """A child agent's row marks both sides as the user, and only one has a directory id."""
        has_bot = any(message["role"] == "assistant" for message in self.messages)
        return not has_bot and len(set(self._user_senders.values())) == 2

    def _take(self, activity: Activity) -> None:
        form = activity.get("type")
        if form == "message":
            self._message(activity)
        elif form == "handoff":
            self._hand_off(activity)
        elif form == "messageReaction":
            reaction = dig(activity, "value", "reaction") or dig(activity, "reactionsAdded", 0, "type")
            self._vote(activity, activity.get("replyToId"), reaction, dig(activity, "value", "comment"))
        elif form == "invoke" and dig(value := embedded(activity.get("value")), "actionName") == "feedback":
            action = embedded(value.get("actionValue"))
            self._vote(activity, activity.get("replyToId"), dig(action, "reaction"), dig(action, "feedback"))
        else:
            # Some events fill only one of the two.
            for name in (activity.get("valueType"), activity.get("name")):
                if isinstance(name, str) and self._event(name, activity):
                    break

    def _message(self, activity: Activity) -> None:
        stated = dig(activity, "from", "role")
        role = _ROLES.get(stated.lower() if isinstance(stated, str) else stated)
        if stated is None and isinstance(activity.get("from"), dict):
            role = "assistant" if activity.get("replyToId") else "user"
        text = (as_text(activity.get("text")) or "").strip() or None
        if text is None and role == "assistant":
            text = "\n".join(_card_texts(activity.get("attachments"))) or None
        message_id = as_text(activity.get("id"))
        if role is None or (message_id and (message_id, text) in self._seen):
            return
        self._seen.add((message_id, text))
        message = {
            "role": role,
            "content": text,
            "message_id": message_id,
            "reply_to": as_text(activity.get("replyToId")),
            "sent_at": _time(activity),
            "tool_calls": None,
        }
        self.messages.append(message)
        if role == "user":
            sender = self._person(activity["from"])
            self._user_senders[sender] = self._user_senders.get(sender) or "aadObjectId" in activity["from"]
            if text:
                self._turns.append(Turn(message))
            turn = self._turns[-1]
        else:
            turn = self._turn(activity)
            self._reply(activity, message, turn)
        if message_id:
            self._turn_of[message_id] = turn

    def _reply(self, activity: Activity, message: Message, turn: Turn) -> None:
        self.bot_name = self.bot_name or as_text(activity["from"].get("name"))
        self._name(dig(activity, "recipient", "name"))
        for call in activity.get("toolCalls") or ():
            turn.calls.append(tool_call(call))
            self._finish(turn, turn.calls[-1]["name"], call.get("status") == "failed")
        message["tool_calls"], turn.calls = turn.calls or None, []
        turn.replies.append(message)
        if isinstance(loop := dig(activity, "channelData", "feedbackLoop"), dict) and "value" in loop:
            self._vote({**activity, "from": None}, message["message_id"], loop["value"], loop)

    def _event(self, name: str, activity: Activity) -> bool:
        """Whether the name is one that matters."""
        value = activity.get("value")
        facts = value if isinstance(value, dict) else {}
        if name == "VariableAssignment":
            if _NAME_VARIABLE.search(str(facts.get("name") or facts.get("id"))):
                self._name(facts.get("newValue"))
        elif name == "ConversationInfo":
            self.is_test |= str(facts.get("isDesignMode")).lower() == "true"
        elif name == "SessionInfo":
            self._session(activity, facts)
        elif name == "CSATSurveyResponse":
            score = next((facts[key] for key in ("csatScore", "score", "rating") if key in facts), value)
            self._rate(self._surveys, score, activity)
        elif name in ("EscalationRequested", "handoff.initiate") or name.lower().endswith("handoff"):
            if activity.get("type") != "event" or _ROLES.get(dig(activity, "from", "role")) != "user":
                self._hand_off(activity)
        elif name == "UnknownIntent":
            self._turn(activity).gap = self._turn(activity).gap or "fallback"
        elif name in ("GPTAnswer", "KnowledgeTraceData"):
            state = str(facts.get("gptAnswerState") or facts.get("completionState")).lower().replace(" ", "")
            self._turn(activity).is_answered |= state == "answered"
            if "notfound" in state:
                self._turn(activity).gap = "no_knowledge"
        elif name == "ErrorTraceData":
            code = re.sub(r"[^\w.-]", "", str(facts.get("errorCode") or "Unknown"))[:80]
            self._turn(activity).error = self._turn(activity).error or f"error:{code}"
        elif name.startswith(("DynamicPlanStep", "ToolCallTrace:")):
            self._tool_event(name, facts, self._turn(activity))
        else:
            return False
        return True

    def _tool_event(self, name: str, facts: dict[str, Any], turn: Turn) -> None:
        call_id = as_text(facts.get("stepId") or facts.get("toolCallId"))
        tool = as_text(facts.get("taskDialogId") or facts.get("toolName"))
        if name.endswith(("Triggered", "Started")):
            self._tools[call_id] = {
                "id": call_id,
                "name": tool,
                "arguments": as_text(facts.get("filledParameters")),
            }
            turn.calls.append(self._tools[call_id])
        elif name.endswith("BindUpdate") and call_id in self._tools:
            self._tools[call_id]["arguments"] = as_text(facts.get("arguments"))
        elif name.endswith(("Finished", "Completed", "Failed")):
            has_failed = name.endswith("Failed") or str(facts.get("state")).lower() == "failed"
            self._finish(turn, tool or dig(self._tools.get(call_id), "name"), has_failed)

    @staticmethod
    def _finish(turn: Turn, tool: str | None, has_failed: bool) -> None:
        """A retry that works makes up for a failure."""
        (turn.failed_tools.add if has_failed else turn.failed_tools.discard)(tool)

    def _session(self, activity: Activity, facts: dict[str, Any]) -> None:
        outcome = str(facts.get("outcome")).lower()
        if outcome != "none":
            self.outcome = outcome
        reason = as_text(facts.get("outcomeReason")) or ""
        if outcome in ESCALATED:
            self._hand_off(activity)
        if outcome in ESCALATED or reason.lower().startswith("agenttransfer"):
            self.handoff_reasons.append(reason)
        self._rate(self.ratings, facts.get("csatScore"), activity)

    def _rate(self, ratings: list[tuple[float, Moment]], score: Any, activity: Activity) -> None:
        if re.fullmatch(r"[1-5](\.\d+)?", str(score)):
            ratings.append((float(score), self._now(activity)))

    def _hand_off(self, activity: Activity) -> None:
        self.handoff = self.handoff or self._now(activity)

    def _vote(self, activity: Activity, rated: Any, reaction: Any, feedback: Any) -> None:
        if kind := _VOTES.get(str(reaction).lower().replace("_", "")):
            # Teams wraps the comment's object in a string, sometimes twice.
            while (inner := embedded(feedback, strings_too=True)) is not feedback:
                feedback = inner
            comment = as_text(feedback.get("feedbackText") if isinstance(feedback, dict) else feedback)
            voter = self._person(activity["from"]) if isinstance(activity.get("from"), dict) else None
            now = self._now(activity)
            self.votes.append(
                Vote(now.at, now.place, kind, as_text(rated), voter, (comment or "").strip() or None)
            )

    def _person(self, sender: dict[str, Any]) -> str | None:
        self._name(sender.get("name"))
        own_id = as_text(sender.get("id") or sender.get("aadObjectId")) or None
        self.people[own_id] = as_text(sender.get("aadObjectId")) or self.people.get(own_id) or own_id
        return own_id

    def _name(self, name: Any) -> None:
        if isinstance(name, str) and name.strip() and name.strip().lower() not in _NO_NAMES:
            self.names.add(name.strip())

    def _turn(self, activity: Activity) -> Turn:
        return self._turn_of.get(as_text(activity.get("replyToId")), self._turns[-1])

    def _now(self, activity: Activity) -> Moment:
        return Moment(_time(activity) or dig(self.messages, -1, "sent_at"), len(self.messages))


def _time(activity: Activity) -> datetime | None:
    return _UTC.time(activity.get("timestampMs") or activity.get("timestamp"))


def _card_texts(card: Any) -> Iterator[str]:
    """The words that a card shows, for a reply that has no others."""
    if isinstance(card, dict):
        if isinstance(card.get("text"), str):
            yield card["text"]
        card = list(card.values())
    for inner in card if isinstance(card, list) else ():
        yield from _card_texts(inner)
