"""The talk on a Zendesk messaging ticket, whose own subject and description only name the customer."""

import re
from dataclasses import dataclass

from failtrail.sources.feedback.layout import text
from failtrail.sources.reading.records import Row, dig

_CHANNELS = re.compile("messaging|chat|whatsapp|messenger|sunshine|instagram|^line$|wechat", re.IGNORECASE)
_TITLE = re.compile(r"(?:Conversation|Chat) with (.{1,80})")
_ANONYMOUS = re.compile(r"(?:(?:Web|iOS|Android|Mobile App) User|Visitor) \w+")
# A line such as "(10:00:01) Ann: Hello", or "(10:00:01) *** Ann left the chat ***".
_STAMP = re.compile(r"^\((?:[\d/.-]+ )?\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?(?: UTC)?\) *", re.MULTILINE)
_LOG_ROLES = {"user": "user", "end-user": "user", "bot": "assistant", "business": "assistant"}


@dataclass(frozen=True)
class Talk:
    # The customer's messages and the bot's, without those of the staff.
    messages: list[Row]
    # The names under which the customer appears.
    customers: set[str]

    @property
    def people(self) -> list[str]:
        return [name for name in self.customers if not _ANONYMOUS.fullmatch(name)]

    def is_title(self, words: str | None) -> bool:
        """Whether this is what Zendesk writes in place of a subject, in the account's language."""
        rests = (words.replace(name, "") for name in self.customers if words and name in words)
        return bool(words and _TITLE.fullmatch(words)) or any(
            len(rest.split()) <= 3 and len(rest) <= 25 for rest in rests
        )


def is_messaging(ticket: Row) -> bool:
    via = ticket.get("via") or ticket.get("Via")
    channel = text(dig(via, "channel") if isinstance(via, dict) else via)
    return ticket.get("from_messaging_channel") is True or bool(_CHANNELS.search(channel or ""))


def is_transcript(comment: Row) -> bool:
    return dig(comment, "via", "channel") == "chat_transcript" or bool(_STAMP.match(_body(comment)))


def talk_of(ticket: Row, title: str) -> Talk:
    """From the conversation log if the ticket has it, else from the transcripts among its comments."""
    named = _TITLE.fullmatch(title)
    customers = set(filter(None, (named and named[1], text(dig(ticket, "requester", "name")))))
    events = [it for it in ticket.get("conversation_log") or () if dig(it, "content", "text")]
    if events:
        said = [
            (
                _LOG_ROLES.get(dig(it, "author", "type")),
                dig(it, "author", "display_name"),
                it["content"]["text"],
            )
            for it in sorted(events, key=lambda event: str(event.get("created_at")))
        ]
    else:
        comments = sorted(ticket.get("comments") or (), key=lambda comment: str(comment.get("created_at")))
        lines = (line for it in comments if is_transcript(it) for line in _STAMP.split(_body(it))[1:])
        turns = (line.partition(": ") for line in lines if not line.startswith("***"))
        said = [(_role(who, title, customers), who, words) for who, _, words in turns if words.strip()]
    customers.update(who for role, who, _ in said if role == "user" and who)
    return Talk([{"role": role, "content": words.strip()} for role, _, words in said if role], customers)


def _body(comment: Row) -> str:
    return text(comment.get("body") or comment.get("plain_body")) or ""


def _role(speaker: str, title: str, customers: set[str]) -> str | None:
    """A transcript gives names and no roles."""
    if speaker in customers or _ANONYMOUS.fullmatch(speaker) or title.endswith(f" {speaker}"):
        return "user"
    return "assistant" if re.search(r"(?i)bot\b|\bAI\b|assistant", speaker) else None
