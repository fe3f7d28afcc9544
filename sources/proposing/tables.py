"""Proposes the mapping of feedback and tickets."""

import re
from collections.abc import Sequence

from failtrail.model.enums import Kind
from failtrail.model.settings.files import IGNORE
from failtrail.sources.mappings.columns import OTHERWISE
from failtrail.sources.proposing.draft import EXPECTED, EXPLANATION, SESSION, TEXT, Draft, Sought
from failtrail.sources.proposing.fields import (
    find_comment,
    find_exchange,
    find_id,
    find_time,
    put_circumstances,
    written_feedback,
)
from failtrail.sources.proposing.profiles import Profile
from failtrail.sources.proposing.speakers import Listed
from failtrail.sources.proposing.votes import DOWN, UP, find_votes
from failtrail.sources.reading.vocabulary import UNKNOWN, cell_meanings, names_a_vote

_NO_TICKET_TEXT = "id time measure category success priority resolution name email"
SUBJECT = Sought("subject", "subject", _NO_TICKET_TEXT, lambda column: column.is_text, asks=False)
DESCRIPTION = Sought(
    "description",
    "description, ticket text, user text, text, question, prompt, ticket, comment",
    f"{_NO_TICKET_TEXT} reply bot",
    lambda column: column.is_prose or (column.is_text and column.says("description")),
    asks=False,
)
_RESOLUTION = Sought(
    "resolution",
    "resolution, reply",
    "id time measure category success",
    lambda column: column.is_prose,
    asks=False,
)
# In a help desk an "agent" is a person, whose reply is the correction. A bot's is what went wrong.
_FAILED_REPLY = Sought(
    "reply",
    "bot reply, bot text, bot resolution, actual reply",
    "id time measure category success",
    lambda column: column.is_prose and not re.match(r"(?i)(human|support)?[\W_]?agent", column.name),
    asks=False,
)
_UPDATED = Sought(
    "updated",
    "later",
    f"resolution reply {UNKNOWN}",
    lambda column: column.is_time and any(word in column.name.lower() for word in ("updat", "modif", "更新")),
    asks=False,
)


def propose_feedback(draft: Draft, columns: Sequence[Profile]) -> None:
    vote, words = find_votes(draft, columns, "vote")
    named = _kind_by_name(draft)
    if named and not any(one.counts for one in vote):
        # A column that awaits votes does not say what the rows are today.
        vote = []
    question, reply = find_exchange(draft, columns)
    comments = find_comment(draft, columns, vote)
    comment = next(iter(comments), None)
    if not (comment or question or reply or "comment" in draft.answers):
        comment = draft.find(TEXT, columns)
    correction = draft.find(EXPECTED, columns) if question else None
    draft.put("columns", correction=correction)
    if vote:
        draft.translate("kind", words)
    elif named and "kind" not in draft.answers:
        draft.put_for_its_name(kind=named.value)
        comment = comment or draft.find(EXPLANATION, columns)
    elif correction and correction.is_full and "kind" not in draft.answers:
        draft.mapping["constants"] = {"kind": Kind.OVERRIDE.value}
    elif comment and (written_feedback([comment]) or draft.hints("vote")) and "kind" not in draft.answers:
        draft.mapping["constants"] = {"kind": Kind.COMMENT.value}
    elif not any(one.is_needed for one in draft.questions):
        kinds = [kind.value for kind in Kind]
        draft.mapping["constants"] = {"kind": draft.ask("kind", "kind", kinds)}
    prose = [column for column in draft.free(columns) if column.is_text and not column.is_label]
    if vote and len(prose) == 1 and not (comment or prose[0].is_usual or "comment" in draft.answers):
        # Every vote has its question and reply, but only some people add words of their own.
        comment = draft.take(prose[0]) if prose[0].says_only(UNKNOWN) else None
    # Unread prose may be the very words that a vote is about.
    found = {"question": question, "reply": reply, "comment": comment}
    for key in (key for key, column in found.items() if not column):
        prose = [column for column in draft.free(columns) if column.is_prose]
        found[key] = draft.pick(
            key, columns, prose, is_needed=not any(found.values()) or (key == "question" and bool(reply))
        )
    draft.put(
        "columns",
        kind=vote,
        user_message=found["question"],
        agent_response=found["reply"],
        comment=[found["comment"], *comments[1:]],
    )
    session = draft.find(SESSION, columns)
    draft.put(
        "columns", occurred_at=find_time(draft, columns), id=find_id(draft, columns), conversation_id=session
    )
    rated = [one for one in columns if one.says("id") and one.says_only("id", "text") and one.says("text")]
    draft.put("columns", message_id=draft.take(rated[0] if rated and session else None))
    put_circumstances(draft, columns)


def _kind_by_name(draft: Draft) -> Kind | None:
    """As in `escalations.csv` and `negative_feedback.csv`."""
    if draft.hints("escalation"):
        return Kind.ESCALATION
    is_down, is_up = draft.hints("bad"), draft.hints("good", "like")
    if not draft.hints("vote") or is_down == is_up or draft.hints("not"):
        return None
    return Kind.THUMBS_DOWN if is_down else Kind.THUMBS_UP


def numbers_tickets(column: Profile) -> bool:
    return column.says("ticket") and column.says("id") and column.says_only("ticket", "id")


def propose_tickets(draft: Draft, columns: Sequence[Profile], listed: Sequence[Listed]) -> None:
    draft.mapping["constants"] = {"kind": Kind.TICKET.value}
    subject, description = draft.find(SUBJECT, columns), draft.find(DESCRIPTION, columns)
    prose = [
        one for one in draft.free(columns) if one.is_prose and one.says_only(UNKNOWN) and not one.is_label
    ]
    description = description or draft.take(prose[0] if len(prose) == 1 else None)
    words = [subject, description or (listed[0].said_by("user") if listed else None)]
    if not any(words):
        # A help desk's report may have nothing of a ticket but its category.
        sorts = [
            one
            for one in draft.free(columns)
            if one.is_text and one.says_only("category", "ticket", "explanation")
        ]
        offered = [one for one in columns if one.is_text] or columns
        words = (
            [*sorts] if sorts and not prose else [draft.pick("description", columns, offered, may_lack=False)]
        )
        draft.used.update(filter(None, words))
    draft.put("columns", id=find_id(draft, columns, may_count_rows=True), comment=words)
    draft.put(
        "columns",
        occurred_at=find_time(draft, columns, is_strict=True),
        updated_at=draft.find(_UPDATED, columns),
    )
    draft.put("columns", agent_response=draft.find(_FAILED_REPLY, columns))
    draft.put(
        "columns", correction=draft.find(_RESOLUTION, columns), conversation_id=draft.find(SESSION, columns)
    )
    put_circumstances(draft, columns)
    _tell_feedback_apart(draft, columns)


def _tell_feedback_apart(draft: Draft, columns: Sequence[Profile]) -> None:
    """A script may write its users' feedback into its log of tickets. Only they can say what such rows mean."""
    for column in draft.free(columns):
        if not (others := _feedback_sorts(column, columns)):
            continue
        choices = [Kind.TICKET.value, Kind.COMMENT.value, DOWN, UP, IGNORE]
        words = {
            cell: draft.ask(f"kind.{cell}", "not_a_ticket", choices, column=column.name, value=cell) or IGNORE
            for cell in others
        }
        draft.put("columns", kind=draft.take(column))
        draft.translate("kind", words | {OTHERWISE: Kind.TICKET.value})
        return


def _feedback_sorts(column: Profile, columns: Sequence[Profile]) -> list[str]:
    """The values that mark rows as feedback. "Feedback" may also be a sort of ticket, with all that a ticket has."""
    if column.says("vote", "rating") or not column.is_text or (column.is_prose and not column.has_few_values):
        return []
    named = [cell for cell in column.sample if names_a_vote(cell) or cell_meanings(cell) & {"up", "down"}]
    tickets = [place for place, cell in enumerate(column.cells) if cell not in named]
    if not (named and tickets):
        return []
    if any(cell.lower() == Kind.TICKET for cell in column.sample):
        return named
    usual = [one for one in columns if sum(bool(one.cells[at]) for at in tickets) >= 0.9 * len(tickets)]
    return [
        cell
        for cell in named
        if any(
            not any(own for own, sort in zip(one.cells, column.cells, strict=True) if sort == cell)
            for one in usual
        )
    ]
