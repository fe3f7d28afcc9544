"""Which question and reply of a conversation a signal is about."""

import re
from typing import Any

from failtrail.sources.reading.messages import last_said

Message = dict[str, Any]

_PERSON = (
    r"human|person|someone|somebody|agent|representative|rep|operator|advis[eo]r|manager|supervisor|support"
)
_FILLER = (
    r"i|i'?d|i'?m|want|wanna|need|would|like|can|could|may|you|please|pls|just|let|me|to|talk|speak|chat|with|a|an|the"
    r"|real|live|actual|get|give|connect|transfer|put|through|now|being|customer|service|team|escalate|this|that|it"
    r"|yes|yeah|no|nope|not|ok|okay|sure|thanks?|hi|hello|hey|bye|goodbye|all|that's|is|help|didn'?t|did|helpful"
)
# A message made only of these words says nothing about its subject.
_NO_SUBJECT = re.compile(
    rf"(?:(?:{_PERSON}|{_FILLER}|[0-5])\b|请|帮?我|要|转接?|找|人工|客服|服务|是的?|好的?|不|谢谢|你好|\W)*+",
    re.IGNORECASE,
)


def exchange_at(messages: list[Message], place: int) -> dict[str, Any]:
    """The reply at this place, with the question that it answers."""
    reply = messages[place]
    asked = [m for m in reversed(messages[:place]) if m["role"] == "user" and m["content"]]
    question = next(
        (m for m in asked if reply.get("reply_to") and m.get("message_id") == reply["reply_to"]), None
    )
    question = question or next(iter(asked), {})
    return {
        "user_message": question.get("content"),
        "agent_response": reply["content"],
        "trace": reply.get("trace"),
    }


def last_exchange(messages: list[Message]) -> dict[str, Any]:
    """The last question, and the reply if the conversation ends with one."""
    reply = messages[-1]["content"] if messages and messages[-1]["role"] == "assistant" else None
    return {"user_message": last_said(messages, "user"), "agent_response": reply}


def troubled_exchange(messages: list[Message]) -> dict[str, Any]:
    """The last exchange with a subject: "get me a human" is how a conversation ends, not what it is about."""
    asked = [place for place, m in enumerate(messages) if m["role"] == "user" and m["content"]]
    if not asked:
        return {}
    place = next((p for p in reversed(asked) if not _NO_SUBJECT.fullmatch(messages[p]["content"])), asked[-1])
    turn = messages[place + 1 : next((p for p in asked if p > place), None)]
    replies = [m["content"] for m in turn if m["role"] == "assistant" and m["content"]]
    return {
        "user_message": messages[place]["content"],
        "agent_response": "\n".join(replies) or None,
        "trace": next((m["trace"] for m in (*turn, messages[place]) if m.get("trace")), None),
    }
