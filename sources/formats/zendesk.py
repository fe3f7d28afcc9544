"""Zendesk tickets: API replies, and the JSON and CSV exports."""

from collections.abc import Iterator
from typing import Any

from failtrail.model.batch import Batch
from failtrail.model.settings import Settings
from failtrail.sources.feedback.layout import Entry, Feed, Layout, Skip, text
from failtrail.sources.feedback.messaging import is_messaging, is_transcript, talk_of
from failtrail.sources.feedback.tickets import Desk
from failtrail.sources.format import Format
from failtrail.sources.reading.document import Document
from failtrail.sources.reading.exchanges import troubled_exchange
from failtrail.sources.reading.records import Row, dig
from failtrail.sources.reading.tables import header_key

SOLVED = ("solved", "closed")
_OWN = ("via", "requester", "requester_id", "requester email", "satisfaction score", "generated_timestamp")
TICKETS = Layout(
    {
        "id": ("id", "ticket id"),
        "occurred_at": ("created_at", "requested"),
        # Changes made by the system, deletion among them, move only the first.
        "updated": ("generated_timestamp", "updated_at", "updated"),
        "subject": "subject",
        "description": "description",
        "resolution": "_closing_reply",
        "requester": ("requester_id", "requester.id", "requester email", "requester"),
        "aliases": (
            "requester.email",
            "requester email",
            "requester external id",
            "requester.external_id",
            "via.source.from.address",
            "via.source.from.phone",
        ),
        "people": ("requester", "submitter", "assignee", "collaborator", "via.source.from.name", "_people"),
        **{name: f"_exchange.{name}" for name in ("user_message", "agent_response")},
        "channel": ("via.channel", "via"),
        "tags": "tags",
        "deleted": "_is_deleted",
    },
    marks=(
        (("id", "ticket id"), "subject", ("created_at", "requested"), _OWN),
        ("id", "subject", "description", "status", "tags", "created_at", "updated_at"),
    ),
    lists=("tickets", "ticket", "results"),
    envelope=("end_of_stream", "after_cursor", "end_time", "next_page"),
    watched=("subject", "description", "tags"),
)
# Without its ticket, none of this can be linked.
HISTORY = Layout(
    {},
    marks=(("ticket_id", "child_events"), ("ticket_id", "events", "author_id"), ("plain_body", "author_id")),
    lists=("ticket_events", "audits", "comments"),
)


def with_people(tickets: list[Any], users: Any) -> list[Any]:
    """Tickets with the names and addresses of the users that were side-loaded beside them."""
    by_id = {text(dig(user, "id")): user for user in users} if isinstance(users, list) else {}
    for ticket in tickets:
        for role in ("requester", "submitter", "assignee"):
            if (user := text(dig(ticket, f"{role}_id"))) and user in by_id:
                known = {
                    key: value for key in ("name", "email", "external_id") if (value := dig(by_id[user], key))
                }
                ticket.setdefault(role, known)
    return tickets


def _prepare(ticket: Row) -> Row:
    keys = {header_key(key): key for key in ticket}
    status = header_key(text(ticket.get(keys.get("status", ""))) or "")
    added: Row = {"_is_deleted": status == "deleted"}
    if isinstance(tags := ticket.get(keys.get("tags", "")), str):
        added[keys["tags"]] = tags.replace(",", " ").split()
    if isinstance(custom := ticket.get("custom_fields") or ticket.get("fields"), list):
        added["custom"] = {str(field["id"]): field.get("value") for field in custom}
    if isinstance(rating := ticket.get("satisfaction_rating"), dict):
        added["satisfaction_score"] = rating.get("score")
    if isinstance(comments := ticket.get("comments"), list) and status in SOLVED:
        requester = ticket.get("requester_id") or dig(ticket, "requester", "id")
        in_order = sorted(comments, key=lambda comment: str(comment.get("created_at")))
        replies = [it for it in in_order if it.get("public") and it.get("author_id") not in (requester, -1)]
        replies = [it for it in replies if not is_transcript(it)]
        if replies and replies[-1].get("body") != ticket.get("description"):
            added["_closing_reply"] = replies[-1].get("plain_body") or replies[-1].get("body")
    if is_messaging(ticket):
        added |= _from_talk(ticket, keys.get("subject", "subject"), keys.get("description", "description"))
    return ticket | added


def _from_talk(ticket: Row, subject: str, description: str) -> Row:
    """What the customer said, in place of a subject and description that only name them."""
    talk = talk_of(ticket, text(ticket.get(description) or ticket.get(subject)) or "")
    own = {
        key: None if talk.is_title(text(ticket.get(key))) else ticket.get(key)
        for key in (subject, description)
    }
    if asked := [message["content"] for message in talk.messages if message["role"] == "user"]:
        own[description] = "\n".join(dict.fromkeys(asked))
    return own | {"_exchange": troubled_exchange(talk.messages), "_people": talk.people}


DESK = Desk(
    "zendesk",
    TICKETS,
    kept=(
        *("status", "type", "priority", "group", "group_id", "brand_id", "ticket_form_id", "external_id"),
        *("support_type", "satisfaction_score"),
    ),
    prepare=_prepare,
)


def _read(document: Document, settings: Settings) -> Iterator[Batch]:
    if isinstance(tickets := dig(document.json, "tickets"), list):
        with_people(tickets, document.json.get("users"))
    return DESK.read(document, settings)


def _leave_out(_: Entry) -> list[Row]:
    raise Skip("a ticket's event or comment; load the tickets themselves")


def _read_history(document: Document, _: Settings) -> Iterator[Batch]:
    return Feed("zendesk", HISTORY, _leave_out, document.clock).read(document)


FORMATS = [
    Format("zendesk", TICKETS.recognise, _read, 40),
    Format("zendesk_history", HISTORY.recognise, _read_history, 41),
]
