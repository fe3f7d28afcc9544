"""Proposes the mapping of a chat log."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from failtrail.model.errors import UnreadableFile
from failtrail.model.settings import Settings
from failtrail.model.settings.files import IGNORE, ROLES
from failtrail.sources.mappings.columns import OTHERWISE
from failtrail.sources.mappings.turns import FIRST, IN_TURN, turns_in
from failtrail.sources.proposing.draft import (
    EXPECTED,
    QUESTION,
    REPLY,
    SESSION,
    TEXT,
    Draft,
    Sought,
)
from failtrail.sources.proposing.fields import (
    find_comment,
    find_exchange,
    find_id,
    find_time,
    put_circumstances,
    written_feedback,
)
from failtrail.sources.proposing.grades import is_score, verdict_words
from failtrail.sources.proposing.profiles import Profile, is_of_tests, profiles
from failtrail.sources.proposing.votes import escalations, find_votes, is_boolean, truth
from failtrail.sources.reading.labelled import ANY_LABEL, SECTION, label_pattern
from failtrail.sources.reading.nested import ITEMS, KEY, PARENT, at_path
from failtrail.sources.reading.records import dig
from failtrail.sources.reading.reprs import structured
from failtrail.sources.reading.vocabulary import UNKNOWN, cell_meanings, name_meanings

_SAMPLED_TURNS = 50_000
_LABEL = label_pattern(ANY_LABEL)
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


@dataclass
class Listed:
    """A column whose cells each hold a conversation, and the profiles of its turns."""

    column: Profile
    turns: list[Profile]

    def said_by(self, side: str) -> Profile | None:
        """The user's first words or the agent's last, as a column, if they stand at one place in every list."""
        role = role_column(self.turns)
        exchange = dict(
            zip(("user", "assistant"), find_exchange(Draft(Settings(), {}), self.turns), strict=True)
        )
        text = next(iter(TEXT.best(self.turns)), None) if role else exchange[side]
        roles, lists = _roles(role) if role else {}, [structured(cell) for cell in self.column.raw]
        if not text:
            return None
        for place in (0, 1, 2) if side == "user" else (-1,):
            turns = [dig(items, place) for items in lists]
            if not role or all(roles.get(str(at_path(turn, role.name))) == side for turn in turns if turn):
                said = Profile(
                    f"{self.column.name}.{place}.{text.name}", [at_path(turn, text.name) for turn in turns]
                )
                return said if said.is_full else None
        return None


def role_of(cell: str) -> str | None:
    if found := cell_meanings(cell).intersection(ROLES):
        return min(found)
    meanings = set[str]().union(*name_meanings(cell)) if len(cell) <= 30 else set()
    # A human agent is no user.
    return "assistant" if "bot" in meanings else "user" if "user" in meanings else None


def _roles(column: Profile) -> dict[str, str]:
    """The roles that its values plainly name."""
    if is_boolean(column):
        is_user, is_bot = column.says("user") or "inbound" in column.name.lower(), column.says("bot")
        if is_user == is_bot or (
            not column.says_only("user", "bot", "role", "text", "reply")
            and "inbound" not in column.name.lower()
        ):
            return {}
        return {cell: "user" if truth(cell) == is_user else "assistant" for cell in column.counts}
    if not column.is_text or column.is_prose:
        return {}
    roles = {cell: role for cell, _ in column.counts.most_common(50) if (role := role_of(cell))}
    # Research corpora call the assistant "system".
    if "assistant" not in roles.values() and "user" in roles.values():
        systems = [cell for cell, role in roles.items() if role == "system"]
        users = sum(column.counts[cell] for cell, role in roles.items() if role == "user")
        if len(systems) == 1 and len(roles) == len(column.counts) and column.counts[systems[0]] >= users / 2:
            roles[systems[0]] = "assistant"
    return roles


def role_column(columns: Sequence[Profile]) -> Profile | None:
    """One whose values name both sides, or else one that is named for who speaks."""
    both = [one for one in columns if {"user", "assistant"} <= set(_roles(one).values())]
    both = [one for one in both if one.says("role") or one.has_few_values]
    named = [one for one in columns if one.says("role") and not one.is_prose and not one.is_time]
    named = [
        one
        for one in named
        if _roles(one) or (one.has_few_values and one.says_only("role", "category", "id", "name"))
    ]
    return max(
        both or named, key=lambda one: (one.says("role"), len(_roles(one)) / len(one.counts)), default=None
    )


def listed_turns(columns: Sequence[Profile]) -> list[Listed]:
    found = []
    for column in columns:
        cells = [cell for cell in column.raw if cell]
        speakers = _speakers(column)
        if not speakers and not any(
            isinstance(cell, list) or str(cell).startswith("[") for cell in cells[:20]
        ):
            continue
        items = []
        for cell in cells:
            items += turns_in(cell, speakers) or []
            if len(items) > _SAMPLED_TURNS:
                break
        *turns, in_turn = sorted(profiles(items), key=lambda one: one.name == IN_TURN) or [column]
        turns += [] if in_turn.name == IN_TURN else [in_turn]
        if items and _are_turns(column, turns):
            found.append(Listed(column, turns))
        elif column.says("session", "log") and in_turn.name == IN_TURN and _are_bare(turns):
            found.append(Listed(column, [*turns, in_turn]))
    # Beside a question and its reply, a list that lacks the question is only what came before.
    asked = QUESTION.best(columns) if REPLY.best(columns) else []
    return [one for one in found if not asked or _holds(one, asked[0])]


def _are_turns(column: Profile, turns: Sequence[Profile]) -> bool:
    is_named = column.says("session", "position", "log") or column.name.lower().endswith(
        ("messages", "utterances")
    )
    role = role_column(turns)
    if role and any(turn.is_text for turn in turns if turn is not role):
        return is_named or bool(_roles(role))
    is_exchange = all(find_exchange(Draft(Settings(), {}), turns)) or [one.name for one in turns] == [
        "0",
        "1",
    ]
    is_graded = EXPECTED.best(turns) or any(verdict_words(turn, has_expected=False) for turn in turns)
    if column.name == ITEMS and is_of_tests(column.setting):
        is_graded = is_graded or any(is_score(turn, has_expected=True) for turn in turns)
    return is_named and not is_graded and (is_exchange or sum(turn.is_prose for turn in turns) > 1)


def _are_bare(turns: Sequence[Profile]) -> bool:
    """Whether they have words, and nothing to say whose."""
    return [one for one in turns if one.is_text] == TEXT.best(turns) != []


def _holds(listed: Listed, question: Profile) -> bool:
    said = {cell for turn in listed.turns for cell in turn.counts}
    return sum(cell in said for cell in question.counts) > 0.8 * len(question.counts)


def _speakers(column: Profile) -> list[str]:
    """The labels in a transcript, such as `User:`, if they name both sides."""
    cells = (structured(cell) for cell in column.raw[:500] if cell)
    texts = [
        "\n".join(cell) if isinstance(cell, list) else cell
        for cell in cells
        if isinstance(cell, str) or (isinstance(cell, list) and all(isinstance(item, str) for item in cell))
    ]
    labels = Counter(found[1] or found[2] for text in texts for found in _LABEL.finditer(text))
    roles = {label: role for label in labels if len(label.split()) <= 2 and (role := role_of(label))}
    common = [label for label in roles if labels[label] >= len(texts) / 20]
    has_both = sum(labels[label] for label in common if roles[label] == "user") >= len(texts) / 2 and any(
        roles[label] in ("assistant", "system") for label in common
    )
    return common if texts and has_both else []


def propose_chats(draft: Draft, columns: Sequence[Profile], listed: Sequence[Listed]) -> None:
    if not listed:
        question, reply = find_exchange(draft.trial(), columns)
        is_paired = question and reply and any(map(all, zip(question.cells, reply.cells, strict=True)))
        _propose_rows(draft, columns, None if is_paired else role_column(columns))
        return
    offered = [one.column for one in listed]
    column = offered[0] if len(listed) == 1 else draft.pick("messages", offered, offered, may_lack=False)
    if column:
        _propose_listed(draft, columns, listed[offered.index(column)])


def _propose_listed(draft: Draft, columns: Sequence[Profile], listed: Listed) -> None:
    """A row is a conversation."""
    role = role_column(listed.turns) or next((one for one in listed.turns if one.name == IN_TURN), None)
    if role and any(one.name == role.name and _roles(one) for one in columns) and TEXT.best(columns):
        raise UnreadableFile(
            "Its messages hold their replies, as a tree does. Export it with a row for each message."
        )
    draft.put("columns", messages=draft.take(listed.column))
    has_votes = _propose_turns(draft, listed.turns, role)
    # A model's call is logged as the messages that it got, and the reply that it gave.
    replies = REPLY.best(draft.free(columns))
    if replies and replies[0].is_prose and not (listed.said_by("assistant") or _holds(listed, replies[0])):
        draft.put("columns", reply=draft.find(REPLY, columns))
    own = [one for one in columns if one is listed.column or not one.name.startswith(PARENT)]
    session = draft.find(SESSION, columns if len(listed.column.raw) == 1 else own)
    if session and not (session.is_full and _names_each(session, listed.column)):
        draft.used.discard(session)
        session = None
    own_id = session or find_id(draft, columns)
    if own_id and _is_personal(own_id):
        draft.put("columns", user_id=own_id)
        own_id = None
    draft.put("columns", id=own_id, occurred_at=find_time(draft, columns))
    # Beside the votes on its replies, one on the whole conversation would count its failure twice.
    rating, words = find_votes(draft, columns, "rating", only_offer=has_votes)
    if rating:
        draft.put("columns", kind=rating, comment=find_comment(draft, columns, rating))
        draft.translate("kind", words)
    _put_escalations(draft, columns)
    put_circumstances(draft, columns)


def _names_each(ids: Profile, chats: Profile) -> bool:
    """Rows with one id replace one another, which loses nothing only if they are saves of one growing chat."""
    saves = sorted(
        (name or "", str(chat).rstrip("]")) for name, chat in zip(ids.cells, chats.raw, strict=True)
    )
    return all(name != other or later.startswith(chat) for (name, chat), (other, later) in pairwise(saves))


def _put_escalations(draft: Draft, columns: Sequence[Profile]) -> None:
    if found := escalations(draft.free(columns)):
        draft.put("columns", outcome=draft.take(found[0]))
        draft.translate("outcome", found[1])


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
            one for one in draft.free(columns) if one.is_full and not one.is_prose and _is_personal(one)
        ]
        if role and not user and len(addresses) == 1 and not _are_of_one_side(addresses[0], role):
            keys += addresses
        session = draft.take(next(iter(keys), None))
    if not session and "labels" in draft.mapping:
        draft.mapping["group_by"] = SECTION
    elif session and _is_personal(session):
        draft.mapping["group_by"] = session.name
        draft.put("columns", user_id=user or session)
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
    roles = _roles(column)
    if texts and column.has_few_values:
        # Events that carry no words, such as a slot being set, are no messages.
        speaking = {who for one in texts for who, cell in zip(column.cells, one.cells, strict=True) if cell}
        roles |= {cell: IGNORE for cell in column.counts if cell not in speaking and cell not in roles}
    others = [cell for cell in column.counts if cell not in roles]
    sides = set(roles.values()) & {"user", "assistant"}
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


def names_a_side(column: Profile) -> bool:
    return "assistant" in _roles(column).values()
