"""Who speaks in a chat log, and which cells hold whole conversations."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from failtrail.model.settings import Settings
from failtrail.model.settings.files import ROLES
from failtrail.sources.mappings.turns import IN_TURN, turns_in
from failtrail.sources.proposing.draft import EXPECTED, QUESTION, REPLY, TEXT, Draft
from failtrail.sources.proposing.fields import find_exchange
from failtrail.sources.proposing.grades import is_score, verdict_words
from failtrail.sources.proposing.profiles import Profile, is_of_tests, profiles
from failtrail.sources.proposing.votes import is_boolean, truth
from failtrail.sources.reading.labelled import ANY_LABEL, label_pattern
from failtrail.sources.reading.nested import ITEMS, at_path
from failtrail.sources.reading.records import dig, structured
from failtrail.sources.reading.vocabulary import cell_meanings, meanings_of

_SAMPLED_TURNS = 50_000
_LABEL = label_pattern(ANY_LABEL)


@dataclass
class Listed:
    """A column whose cells each hold a conversation, and the profiles of its turns."""

    column: Profile
    turns: list[Profile]

    @property
    def has_user(self) -> bool:
        role = role_column(self.turns)
        return not role or "user" in roles_in(role).values()

    def said_by(self, side: str) -> Profile | None:
        """The user's first words or the agent's last, as a column, if they stand at one place in every list."""
        role = role_column(self.turns)
        exchange = dict(
            zip(("user", "assistant"), find_exchange(Draft(Settings(), {}), self.turns), strict=True)
        )
        text = next(iter(TEXT.best(self.turns)), None) if role else exchange[side]
        roles, lists = roles_in(role) if role else {}, [structured(cell) for cell in self.column.raw]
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
    meanings = meanings_of(cell) if len(cell) <= 30 else frozenset()
    # A human agent is no user.
    return "assistant" if "bot" in meanings else "user" if "user" in meanings else None


def roles_in(column: Profile) -> dict[str, str]:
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
    both = [one for one in columns if {"user", "assistant"} <= set(roles_in(one).values())]
    both = [one for one in both if one.says("role") or one.has_few_values]
    named = [one for one in columns if one.says("role") and not one.is_prose and not one.is_time]
    named = [
        one
        for one in named
        if roles_in(one) or (one.has_few_values and one.says_only("role", "category", "id", "name"))
    ]
    return max(
        both or named, key=lambda one: (one.says("role"), len(roles_in(one)) / len(one.counts)), default=None
    )


def listed_turns(columns: Sequence[Profile], *, may_be_graded: bool = False) -> list[Listed]:
    """A list of graded exchanges is one of cases, unless the record around it is known to be the case."""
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
        if items and _are_turns(column, turns, may_be_graded=may_be_graded):
            found.append(Listed(column, turns))
        elif column.says("session", "log") and in_turn.name == IN_TURN and _are_bare(turns):
            found.append(Listed(column, [*turns, in_turn]))
    # Beside a question and its reply, a list that lacks the question is only what came before.
    asked = QUESTION.best(columns) if REPLY.best(columns) else []
    return [one for one in found if not asked or holds(one, asked[0])]


def _are_turns(column: Profile, turns: Sequence[Profile], *, may_be_graded: bool) -> bool:
    is_named = column.says("session", "position", "log") or column.name.lower().endswith(
        ("messages", "utterances")
    )
    role = role_column(turns)
    if role and any(turn.is_text for turn in turns if turn is not role):
        return is_named or bool(roles_in(role))
    is_exchange = all(find_exchange(Draft(Settings(), {}), turns)) or [one.name for one in turns] == [
        "0",
        "1",
    ]
    is_graded = EXPECTED.best(turns) or any(verdict_words(turn, has_expected=False) for turn in turns)
    if column.name == ITEMS and is_of_tests(column.setting):
        is_graded = is_graded or any(is_score(turn, has_expected=True) for turn in turns)
    return (
        is_named
        and (may_be_graded or not is_graded)
        and (is_exchange or sum(turn.is_prose for turn in turns) > 1)
    )


def _are_bare(turns: Sequence[Profile]) -> bool:
    """Whether they have words, and nothing to say whose."""
    return [one for one in turns if one.is_text] == TEXT.best(turns) != []


def holds(listed: Listed, question: Profile) -> bool:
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


def names_a_side(column: Profile) -> bool:
    return "assistant" in roles_in(column).values()
