"""Proposes the mapping of a chat log."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from failtrail.model.errors import UnreadableFile
from failtrail.model.settings.files import IGNORE, ROLES
from failtrail.sources.mappings.columns import OTHERWISE
from failtrail.sources.mappings.turns import FIRST, IN_TURN
from failtrail.sources.proposing.draft import REPLY, SESSION, TEXT, Draft, Sought
from failtrail.sources.proposing.fields import (
    find_comment,
    find_exchange,
    find_id,
    find_time,
    put_circumstances,
    written_feedback,
)
from failtrail.sources.proposing.profiles import Profile
from failtrail.sources.proposing.speakers import Listed, holds, role_column, role_of, roles_in
from failtrail.sources.proposing.votes import (
    ESCALATED,
    both_truths,
    escalation_words,
    escalations,
    find_votes,
    may_be_votes,
)
from failtrail.sources.reading.labelled import SECTION
from failtrail.sources.reading.nested import KEY, PARENT
from failtrail.sources.reading.vocabulary import UNKNOWN

_POSITION = Sought(
    "position",
    "position",
    f"session measure {UNKNOWN}",
    lambda column: column.numbers and column.is_full,
    asks=False,
)
_TURN_ID = Sought(
    "message_id", "text id", f"session user {UNKNOWN}", lambda column: column.is_unique, asks=False
)


def propose_chats(draft: Draft, columns: Sequence[Profile], listed: Sequence[Listed]) -> None:
    if not listed:
        question, reply = find_exchange(draft.trial(), columns)
        is_paired = question and reply and any(map(all, zip(question.cells, reply.cells, strict=True)))
        _propose_rows(draft, columns, None if is_paired else role_column(columns))
        return
    # Beside the chat with the agent, a record may list what the staff said afterwards.
    listed = [one for one in listed if one.has_user] or listed
    offered = [one.column for one in listed]
    column = offered[0] if len(listed) == 1 else draft.pick("messages", offered, offered, may_lack=False)
    if column:
        _propose_listed(draft, columns, listed[offered.index(column)])


def _propose_listed(draft: Draft, columns: Sequence[Profile], listed: Listed) -> None:
    """A row is a conversation."""
    role = role_column(listed.turns) or next((one for one in listed.turns if one.name == IN_TURN), None)
    if role and any(one.name == role.name and roles_in(one) for one in columns) and TEXT.best(columns):
        raise UnreadableFile(
            "Its messages hold their replies, as a tree does. Export it with a row for each message."
        )
    draft.put("columns", messages=draft.take(listed.column))
    has_votes = _propose_turns(draft, listed.turns, role)
    # A model's call is logged as the messages that it got, and the reply that it gave.
    replies = REPLY.best(draft.free(columns))
    if replies and replies[0].is_prose and not (listed.said_by("assistant") or holds(listed, replies[0])):
        draft.put("columns", reply=draft.find(REPLY, columns))
    own = [one for one in columns if one is listed.column or not one.name.startswith(PARENT)]
    session = draft.find(SESSION, columns if len(listed.column.raw) == 1 else own)
    if session and not (session.is_full and _names_each(session, listed.column)):
        draft.used.discard(session)
        session = None
    native = next((one for one in columns if draft.is_native and one.name.lower() == "id"), None)
    own_id = draft.take(native) or session or find_id(draft, columns)
    if own_id and not native and _is_personal(own_id):
        draft.put("columns", user_id=own_id)
        own_id = None
    draft.put("columns", id=own_id, occurred_at=find_time(draft, columns))
    # Beside the votes on its replies, one on the whole conversation would count its failure twice.
    rating, words = find_votes(draft, columns, "rating", only_offer=has_votes)
    if rating:
        draft.put("columns", kind=rating, comment=find_comment(draft, columns, rating))
        draft.translate("kind", words)
    _put_escalations(draft, columns, listed.turns)
    put_circumstances(draft, columns)


def _names_each(ids: Profile, chats: Profile) -> bool:
    """Rows with one id replace one another, which loses nothing only if they are saves of one growing chat."""
    saves = sorted(
        (name or "", str(chat).rstrip("]")) for name, chat in zip(ids.cells, chats.raw, strict=True)
    )
    return all(name != other or later.startswith(chat) for (name, chat), (other, later) in pairwise(saves))


def _put_escalations(draft: Draft, columns: Sequence[Profile], turns: Sequence[Profile] = ()) -> None:
    """`turns` are the keys of the messages, where a cell holds a conversation."""
    if is_answered := "escalation" in draft.answers:
        found = draft.pick("escalation", [*columns, *turns], [])
    else:
        found = draft.take(escalations(draft.free([*columns, *turns])))
    # A conversation's status may have moved on since one of its messages was flagged.
    flag = found if found in turns or is_answered else draft.take(escalations(draft.free(turns)))
    if flag in turns:
        draft.put("turns", escalation=flag)
    if found in turns:
        return
    if found:
        draft.put("columns", outcome=found)
        draft.translate("outcome", escalation_words(found) or both_truths(found, ESCALATED, ""))
    elif draft.hints("escalation") and not is_answered:
        draft.put_for_its_name(outcome=ESCALATED)


def _propose_rows(draft: Draft, columns: Sequence[Profile], role: Profile | None) -> None:
    """A row is a message, or without a role an exchange."""
    draft.take(role)
    draft.used.update(one for one in columns if one.name == SECTION and "labels" in draft.mapping)
    session = draft.find(SESSION, columns)
    _propose_turns(draft, columns, role)
    draft.put("turns", position=draft.find(_POSITION, columns))
    _put_escalations(draft, columns)
    user = put_circumstances(draft, columns)
    if not session and "session" not in draft.answers:
        keys = [one for one in draft.free(columns) if one.name in (KEY, f"{PARENT}id")]
        # A vote that comes as a row of its own names its exchange.
        keys += [] if role or "vote" not in draft.mapping["turns"] else _repeated_ids(draft, columns)
        # The one column of addresses that both sides' messages share.
        addresses = [
            one
            for one in draft.free(columns)
            if one.is_full and not (one.is_prose or one.is_nested) and _is_personal(one)
        ]
        if role and not user and len(addresses) == 1 and not _are_of_one_side(addresses[0], role):
            keys += addresses
        session = draft.take(next(iter(keys), None))
    if not session and "labels" in draft.mapping:
        draft.mapping["group_by"] = SECTION
    elif session and _is_personal(session):
        draft.mapping["group_by"] = session.name
        draft.put("columns", user_id=user or session)
    elif session and session.is_prose:
        # A title is people's text, and an id is stored as it is.
        draft.mapping["group_by"] = session.name
    elif session:
        draft.put("columns", id=session)
    elif role and "session" not in draft.answers:
        repeating = [
            one for one in draft.free(columns) if one.is_full and 1 < len(one.counts) <= len(one.raw) / 2
        ]
        repeating = [
            one for one in repeating if not (one.is_prose or one.is_time) and one.says("id", UNKNOWN)
        ]
        if user and user.is_full and not user.is_unique:
            draft.mapping["group_by"] = user.name
        elif len(ids := [one for one in repeating if one.says("id")]) == 1 and ids[0].says_only(
            "id", "ticket", "session", "text"
        ):
            draft.put("columns", id=draft.take(ids[0]))
        else:
            draft.pick("session", columns, repeating)
    # Every row of a conversation may repeat the rating of the whole.
    vote = next((one for one in columns if one.name == draft.mapping.get("turns", {}).get("vote")), None)
    if (
        vote
        and (session or role)
        and "group_by" not in draft.mapping
        and _is_of_the_whole(vote, session, role)
    ):
        for field, target in (("vote", "kind"), ("comment", "comment")):
            if name := draft.mapping["turns"].pop(field, None):
                draft.mapping.setdefault("columns", {})[target] = name
        draft.translate("kind", draft.mapping["values"].pop("vote"))


def _repeated_ids(draft: Draft, columns: Sequence[Profile]) -> list[Profile]:
    is_asked = all(one.is_full for one in columns if one.name == draft.mapping["turns"].get("question"))
    ids = [
        one for one in columns if one.says("id") and one.says_only("id", "text", "question", "reply", "log")
    ]
    return [] if is_asked else [one for one in ids if one.is_full and not one.is_unique]


def _are_of_one_side(addresses: Profile, role: Profile) -> bool:
    """A sender's address is not the conversation's: the agent's own would gather all of its replies."""
    return len(set(zip(addresses.cells, role.cells, strict=True))) == len(addresses.counts)


def _is_of_the_whole(vote: Profile, session: Profile | None, role: Profile | None) -> bool:
    sessions = session.cells if session else [None] * len(vote.cells)
    sizes = Counter(sessions)
    if len(set(zip(sessions, vote.cells, strict=True))) > len(sizes) or len(sizes) == len(sessions):
        return False
    # A few people may well have given each of their replies the same vote.
    is_no_chance = sum(size > 2 for size in sizes.values()) >= 10 and len(vote.counts) > 1
    return bool(role) or vote.says("session") or vote.name.startswith(PARENT) or is_no_chance


def _is_personal(column: Profile) -> bool:
    """Messengers name a conversation by a phone number or address, and a conversation's id is stored as it is."""
    return column.share(r".*(\w@\w|\+\d{7})") > 0


def _propose_turns(draft: Draft, turns: Sequence[Profile], role: Profile | None) -> bool:
    """Gives whether the turns hold votes."""
    if "role" in draft.answers:
        role = draft.pick("role", turns, [])
    is_on_replies = False
    replies: list[bool] = []
    if draft.take(role) and role:
        texts = _find_texts(draft, turns, role)
        roles = _propose_roles(draft, role, texts)
        draft.put("turns", role=role, text=texts)
        replies = [roles.get(cell or "") == "assistant" for cell in role.cells]
        worded = [
            is_reply and any(said)
            for is_reply, *said in zip(replies, *(one.cells for one in texts), strict=True)
        ]
        for turn in filter(may_be_votes, turns):
            turn.places = sum(worded)
        scored = [turn for turn in draft.free(turns) if turn.says("score")]
        is_on_replies = all(
            is_reply or not cell
            for turn in scored
            for cell, is_reply in zip(turn.cells, replies, strict=True)
        )
    else:
        question, reply = find_exchange(draft, turns)
        if [turn.name for turn in turns] == ["0", "1"]:
            question, reply = draft.take(turns[0]), draft.take(turns[1])
        question = question or (None if reply or draft.is_open("question") else draft.find(TEXT, turns))
        offered = [turn for turn in draft.free(turns) if turn.is_text] or turns
        question = question or draft.pick("question", turns, offered, may_lack=False)
        draft.put(
            "turns",
            question=_with_other_labels(draft, turns, question),
            reply=_with_other_labels(draft, turns, reply),
        )
    time = find_time(draft, turns)
    draft.put("turns", time=time, id=draft.find(_TURN_ID, turns))
    vote, words = find_votes(draft, turns, "vote", is_on_replies=is_on_replies)
    if (
        vote
        and replies
        and vote[0].counts
        and not any(cell and is_reply for cell, is_reply in zip(vote[0].cells, replies, strict=True))
    ):
        # On a user's message, it may be about the reply before it, the one after, or neither.
        vote = vote if draft.pick("vote", turns, vote) else []
    if vote:
        draft.put("turns", vote=vote, comment=find_comment(draft, turns, vote))
        draft.translate("vote", words)
    elif written := written_feedback(draft.free(turns)):
        draft.put("turns", comment=draft.take(written[0]))
    return bool(vote)


def _with_other_labels(draft: Draft, turns: Sequence[Profile], said: Profile | None) -> list[Profile | None]:
    """One side may have been called "You" at first, and "User" later."""
    others = [
        one
        for one in draft.free(turns)
        if said
        and one.is_text
        and role_of(one.name) == role_of(said.name) is not None
        and not any(map(all, zip(one.cells, said.cells, strict=True)))
    ]
    draft.used.update(others)
    return [said, *others]


def _find_texts(draft: Draft, turns: Sequence[Profile], role: Profile) -> list[Profile]:
    """The column of what was said, and a second if one side's words stand under another name."""
    free = [one for one in draft.free(turns) if one.is_text and not one.says("vote", "rating", "comment")]
    prose = [turn for turn in free if turn.is_prose] or free
    if "text" not in draft.answers and len(prose) > 1 and _are_by_side(prose, role):
        draft.used.update(prose)
        return prose
    text = draft.find(TEXT, turns)
    if not text and not draft.is_open("text"):
        text = (
            draft.take(prose[0])
            if len(prose) == 1
            else draft.pick("text", turns, prose or turns, may_lack=False)
        )
    others = [
        one
        for one in free
        if text
        and one is not text
        and one.says("text", "reply", "question", "prompt")
        and _are_by_side([text, one], role)
    ]
    draft.used.update(others[:1])
    return [text, *others[:1]] if text else []


def _are_by_side(texts: Sequence[Profile], role: Profile) -> bool:
    """Whether each is filled for speakers of its own."""
    speakers = [{who for who, cell in zip(role.cells, one.cells, strict=True) if cell} for one in texts]
    return sum(map(len, speakers)) == len(set[str | None]().union(*speakers))


def _propose_roles(draft: Draft, column: Profile, texts: Sequence[Profile]) -> dict[str, str]:
    roles = roles_in(column)
    if texts and column.has_few_values:
        # Events that carry no words, such as a slot being set, are no messages.
        speaking = {who for one in texts for who, cell in zip(column.cells, one.cells, strict=True) if cell}
        roles |= {cell: IGNORE for cell in column.counts if cell not in speaking and cell not in roles}
    others = [cell for cell in column.counts if cell not in roles]
    sides = set(roles.values()) & {"user", "assistant"}
    if len(sides) == 1 and not others and len(alike := [one for one in roles if roles[one] in sides]) > 1:
        # To a help desk's software, the "user" may be the one who answers the "client".
        others, sides = alike, {"user", "assistant"}
    if sides == {"assistant"} and others:
        # People go by their names, which do not belong in the settings.
        roles[OTHERWISE] = "user"
    elif sides == {"user"} and len(others) == 1:
        roles[others[0]] = "assistant"
    elif not sides and texts and (user := _the_one_who_asks(column, texts[0])):
        (agent,) = set(others) - {user}
        roles |= {agent: "assistant", user if user == FIRST else OTHERWISE: "user"}
    else:
        for cell in others[:20]:
            answer = draft.ask(f"role.{cell}", "role", [*ROLES, IGNORE], column=column.name, value=cell)
            roles[cell] = answer or IGNORE
    draft.translate("role", roles)
    return roles


def _the_one_who_asks(speakers: Profile, text: Profile) -> str | None:
    """Of two, the user is the one who both speaks first and says much less."""
    if len(speakers.counts) != 2 or speakers.counts.total() < 4:
        return None
    said = {
        who: median(
            len(cell or "") for one, cell in zip(speakers.cells, text.cells, strict=True) if one == who
        )
        for who in speakers.counts
    }
    first, second = said
    return first if 1.5 * said[first] < said[second] else None
