"""Finds the columns that files of every kind have: times, ids, the question and the reply."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

import polars as pl

from failtrail.model.enums import Kind
from failtrail.model.errors import UnreadableFile
from failtrail.sources.proposing.draft import (
    ANSWERER,
    ASKER,
    CHANNEL,
    COMMENT,
    EXPECTED,
    QUESTION,
    REPLY,
    RESULT,
    TEXT,
    USER,
    USER_NAME,
    VERSION,
    Draft,
    Sought,
)
from failtrail.sources.proposing.profiles import Profile
from failtrail.sources.reading.times import Clock
from failtrail.sources.reading.vocabulary import UNKNOWN

_TIME = Sought(
    "time", "created, time", f"later resolution reply {UNKNOWN}", lambda column: column.is_time, asks=False
)
_BEGINNING = Sought("time", "created", "later resolution reply user", lambda column: column.is_time)
_ANY_ID = f"user session bot context category version measure role reply {UNKNOWN}"
_ID = Sought(
    "id",
    "ticket id, vote id, test id, id",
    _ANY_ID,
    lambda column: column.is_unique and not column.is_prose,
    asks=False,
)


def find_time(draft: Draft, columns: Sequence[Profile], *, is_strict: bool = False) -> list[Profile]:
    """The column of times, or those of the date and the time of day. `is_strict`: other dates are to be expected."""
    times = [column for column in draft.free(columns) if column.is_time]
    found = draft.find(_TIME, columns) or draft.find(_BEGINNING, columns)
    if not found and "time" not in draft.answers and times:
        is_plain = len(times) == 1 and not (is_strict and times[0].says("time"))
        found = (
            draft.take(times[0]) if is_plain else draft.pick("time", columns, times, is_needed=not is_strict)
        )
    if not found:
        return []
    if not draft.settings.files.date_order:
        try:
            Clock().times(pl.Series(list(found.counts)))
        except UnreadableFile:
            order = draft.ask("date_order", "date_order", ["day-first", "month-first"], column=found.name)
            draft.mapping["date_order"] = order
    hours = [
        column for column in draft.free(columns) if column.share(r"(?i)\d?\d:\d\d(:\d\d)? ?([ap]m)?$") == 1
    ]
    if (
        found.share(".*:") == 0
        and not found.numbers
        and len(hours) == 1
        and not hours[0].says("measure", "reply")
    ):
        draft.take(hours[0])
        return [found, hours[0]]
    return [found]


def find_id(draft: Draft, columns: Sequence[Profile], *, may_count_rows: bool = False) -> Profile | None:
    """Row numbers begin again in the next file, where they would replace this one's records."""
    found = draft.find(_ID, columns)
    counts_rows = (
        found and found.numbers[:1] in ([0], [1]) and all(b - a == 1 for a, b in pairwise(found.numbers))
    )
    is_unfit = (counts_rows and not may_count_rows) or (found and _names_a_person(found, columns))
    return None if is_unfit and "id" not in draft.answers else found


def _names_a_person(ids: Profile, columns: Sequence[Profile]) -> bool:
    """An id is stored as it is, and a script may have made it from a phone number or address."""
    return any(
        own and cell and len(cell) > 6 and cell in own
        for column in columns
        if column is not ids and column.says("phone", "email") and not column.says("id")
        for own, cell in zip(ids.cells, column.cells, strict=False)
    )


def find_comment(draft: Draft, columns: Sequence[Profile], votes: Sequence[Profile]) -> list[Profile]:
    """A "note", "reason" or "details" may be anybody's, unless it is only ever written beside a vote."""
    found = draft.find(COMMENT, columns)
    if not votes or "comment" in draft.answers:
        return [found] if found else []
    meanings = ("note", "explanation", "description")
    notes = [
        one
        for one in draft.free(columns)
        if one.is_text and one.says(*meanings) and one.says_only(*meanings) and _is_beside(one, votes)
    ]
    if found and found.says("comment", "text"):
        # Beside a comment, a reason that every row has is the program's. One that people picked is often missing.
        notes = [one for one in notes if one.says("explanation") and not one.is_full]
    return list(filter(None, (found, draft.take(notes[0] if notes else None))))


def _is_beside(note: Profile, votes: Sequence[Profile]) -> bool:
    return all(any(voted) for cell, *voted in zip_longest(note.cells, *(one.cells for one in votes)) if cell)


def has_expected(columns: Sequence[Profile]) -> bool:
    return bool(EXPECTED.best(columns)) or any(
        re.search("(?i)expect|truth|true_", one.name) for one in columns
    )


def written_feedback(columns: Sequence[Profile]) -> list[Profile]:
    """Columns that are named for users' feedback, and hold it in words."""
    return [one for one in COMMENT.best(columns) if one.says("vote") or one.says("user")]


def find_exchange(draft: Draft, columns: Sequence[Profile]) -> tuple[Profile | None, Profile | None]:
    """The question and the reply: by their names, or else by how their cells read."""
    question, reply = draft.find(QUESTION, columns), draft.find(REPLY, columns)

    def lacks(key: str, found: Profile | None) -> bool:
        return not (found or key in draft.answers or draft.is_open(key))

    if lacks("reply", reply):
        reply = draft.find(ANSWERER, columns) or (draft.find(RESULT, columns) if question else None)
    if lacks("question", question):
        is_predicted = any(one.says("actual") for one in columns)
        # With so little to show for its name, it must at least be there for most replies.
        usual = [one for one in columns if one.accompanies(reply)]
        question = draft.find(ASKER, columns) or (draft.find(TEXT, usual) if reply or is_predicted else None)
    if lacks("reply", reply):
        reply = draft.take(_of_the_agent(draft.free(columns)))
    if lacks("reply", reply) and question:
        reply = draft.take(_answering(draft.free(columns), question))
    if lacks("question", question) and (reply or lacks("reply", reply)):
        free = draft.free(columns)
        found = _by_sides(free, reply) or _by_wording(free, reply) or _before(columns, free, reply)
        question, reply = map(draft.take, found or (None, reply))
    return question, reply


def _by_sides(columns: Sequence[Profile], reply: Profile | None) -> tuple[Profile, Profile] | None:
    """In a short log "user" and "bot" may hold no more than greetings. Beside other text they are names."""
    texts = [one for one in columns if one.is_text]
    users, bots = (
        [one for one in texts if one.says_only(side) and one.says(side)] for side in ("user", "bot")
    )
    is_all = not any(one.is_prose or one.says("text") for one in texts if one not in (*users, *bots))
    reply = reply or next(iter(bots), None)
    return (users[0], reply) if len(users) == 1 and is_all and reply and reply.says_only("bot") else None


def _by_wording(columns: Sequence[Profile], reply: Profile | None) -> tuple[Profile, Profile | None] | None:
    """People ask, write less than the agent that answers them, and come first in a log."""
    named = (UNKNOWN, "ticket", "test", "description") if reply else (UNKNOWN,)
    prose = [one for one in columns if one.is_prose and one.says_only(*named)]
    if not reply and len(prose) > 1:
        second, longest = sorted(prose, key=lambda one: one.usual_length)[-2:]
        is_pair = len(prose) == 2 and prose[0].setting & {"session", "log", "vote"}
        if longest.usual_length > (1.2 if is_pair else 2) * second.usual_length and (
            before := prose[: prose.index(longest)]
        ):
            asking = list(filter(_asks, before)) or before
            return (asking[0], longest) if len(asking) == 1 else None
    asking = list(filter(_asks, prose))
    if len(asking) != 1 or (not reply and asking[0] is not prose[0]):
        return None
    others = [one for one in prose if one is not asking[0] and one.is_full]
    return asking[0], reply or (others[0] if len(others) == 1 else None)


def _of_the_agent(columns: Sequence[Profile]) -> Profile | None:
    """The text of messages that are all the agent's."""
    roles = [one for one in columns if one.says("role") and one.counts.keys() <= {"assistant", "bot", "ai"}]
    return next(iter(TEXT.best(columns)), None) if roles else None


def _answering(columns: Sequence[Profile], question: Profile) -> Profile | None:
    """The only prose under a strange name, such as the agent's own, if it is longer than the questions."""
    prose = [one for one in columns if one.is_prose and one.says_only(UNKNOWN, "text", "bot")]
    prose = [one for one in prose if not one.restates(question)]
    is_plain = len(prose) == 1 and (
        prose[0].says("bot") or prose[0].usual_length > 1.5 * question.usual_length
    )
    return prose[0] if is_plain else None


def _before(
    columns: Sequence[Profile], free: Sequence[Profile], reply: Profile | None
) -> tuple[Profile, Profile] | None:
    """The only prose that stands before the reply, if it is shorter."""
    if not reply or reply not in columns:
        return None
    prose = [
        one
        for one in columns[: columns.index(reply)]
        if one in free and one.is_prose and one.says_only(UNKNOWN, "context", "ticket", "test", "description")
    ]
    return (prose[0], reply) if len(prose) == 1 and prose[0].usual_length < reply.usual_length else None


def _asks(column: Profile) -> bool:
    return column.share(r"(?s).*[?？؟]\s*$") >= 0.5


def put_circumstances(draft: Draft, columns: Sequence[Profile]) -> Profile | None:
    """Maps who it was, on which channel and with which version. Gives the user's column."""
    names, user = USER_NAME.best(draft.free(columns)), draft.find(USER, columns)
    draft.put("columns", user_id=user, user_name=draft.take(names[0] if names else None))
    draft.put("columns", channel=draft.find(CHANNEL, columns))
    # A ticket's model or version is that of a product.
    if draft.mapping.get("constants", {}).get("kind") != Kind.TICKET:
        draft.put("columns", agent_version=draft.find(VERSION, columns))
    return user
