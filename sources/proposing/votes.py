"""Which columns hold votes, and what their values mean. Nothing doubtful is taken for one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import polars as pl

from failtrail.model.enums import Kind
from failtrail.model.proposal import NONE
from failtrail.model.settings.files import IGNORE
from failtrail.sources.mappings.columns import OTHERWISE
from failtrail.sources.proposing.draft import Draft
from failtrail.sources.proposing.profiles import Profile, is_of_feedback
from failtrail.sources.reading.nested import KEY
from failtrail.sources.reading.values import KINDS, OUT_OF, keyword_key, keywords
from failtrail.sources.reading.vocabulary import UNKNOWN, cell_meanings

DOWN, UP = Kind.THUMBS_DOWN.value, Kind.THUMBS_UP.value
# A row with such a value has no vote, but keeps its comment.
NO_VOTE = ""
FIVE_STARS, HIGHER, LOWER = "one-to-five-stars", "higher-is-better", "lower-is-better"
ESCALATED = "escalated"
_ENDINGS = ("success", "verdict", "resolution", "session")
_FEEDBACK = ("vote", "rating", "good", "like", "bad")
NO_JUDGEMENT = ("id", "measure", "position", "context", "version")
_FIVE = re.compile(r"(?i)star|csat|1\D{1,4}5|(/ ?|of )5")
_HAPPENED = re.compile(r"(?i)[ _-]?(triggered|occurred|happened)$")

Words = dict[str, str]


def truth(cell: str) -> bool | None:
    meanings, key = cell_meanings(cell), keyword_key(cell)
    return True if "yes" in meanings or key == "1.0" else False if "no" in meanings or key == "0.0" else None


def is_boolean(column: Profile) -> bool:
    return column.has_few_values and all(truth(cell) is not None for cell in column.counts)


def both_truths(column: Profile, yes: str, no: str) -> Words:
    """With the value that this file happens to lack, where its spelling is plain."""
    words = {cell: yes if truth(cell) else no for cell in column.counts}
    seen = set(map(keyword_key, words))
    for pair in (("1", "0"), ("true", "false"), ("yes", "no")):
        if seen & set(map(keyword_key, pair)):
            words |= {
                cell: kind
                for cell, kind in zip(pair, (yes, no), strict=True)
                if keyword_key(cell) not in seen
            }
    return words


def _speaks_of_feedback(column: Profile) -> bool:
    is_named = column.says(*_FEEDBACK, "flag") or _stands_for_the_vote(column)
    return is_named and not column.says(*NO_JUDGEMENT) and not column.is_time


def _stands_for_the_vote(column: Profile) -> bool:
    """In a file that is named for feedback, a column called "value", "label" or "correct" is that feedback."""
    if column.name == KEY:
        return column.means("good", "bad")
    if not (is_of_feedback(column.setting) and column.has_few_values) or "sentiment" in column.name.lower():
        return False
    if column.means("good", "bad", "neutral") and column.says_only(UNKNOWN, "category", "text", "verdict"):
        return True
    is_bare = column.says_only("score", "user", "verdict", "text") or column.name.lower() == "label"
    is_bare |= bool(re.fullmatch(r"column_\d+", column.name))
    is_mark = column.share(r"-?\d+(\.0)?$") == 1 and set(column.numbers) <= set(range(-1, 11))
    return is_bare and (is_mark or is_boolean(column))


def _stars(cell: str) -> int | None:
    if re.fullmatch("[★⭐☆\ufe0f ]+", cell):
        return len(re.findall("[★⭐]", cell))
    found = re.fullmatch(r"(?i)([1-5]) ?(/ ?5|stars?|sterne?|étoiles?|estrell?as?|星|[★⭐]\W*)", cell)
    return int(found[1]) if found else None


def _on_five(stars: float, low: int) -> str:
    # Forms write 0 where nobody chose a star.
    return NO_VOTE if stars == 0 else DOWN if stars <= low else UP if stars >= 4 else NO_VOTE


def _scale(column: Profile, low: int) -> Words | None:
    """Whole numbers of which more is better, if they show where their scale ends."""
    numbers = set(column.numbers)
    if column.share(OUT_OF) == 1:
        return _out_of(column, low)
    if numbers <= {-1, 0, 1} and -1 in numbers:
        return {"-1": DOWN, "0": NO_VOTE, "1": UP}
    is_of_ten = bool(re.search(r"(?i)(?<!\d)10\b|nps", column.name))
    # Some widgets count their five stars from 0.
    shows_five = max(numbers) >= 4 and (0 not in numbers or 5 in numbers)
    if numbers <= {n / 2 for n in range(11)} and not is_of_ten and (shows_five or _FIVE.search(column.name)):
        return {f"{stars:g}": _on_five(stars, low) for stars in sorted(numbers.union(range(1, 6)))}
    if numbers <= set(range(11)) and (is_of_ten or max(numbers) >= 8):
        return {str(n): _on_ten(n, column) for n in range(11)}
    return None


def _on_ten(mark: float, column: Profile) -> str:
    most_down, least_up = (6, 9) if re.search("(?i)nps|recommend", column.name) else (4, 7)
    return DOWN if mark <= most_down else UP if mark >= least_up else NO_VOTE


def _out_of(column: Profile, low: int) -> Words:
    """Marks that state their scale, as 8/10 does, with the whole marks that this file happens to lack."""
    marks = {
        cell: (float(found[1].replace(",", ".")), int(found[2]))
        for cell in column.counts
        if (found := re.match(OUT_OF, cell))
    }
    marks |= {f"{n}/{most}": (n, most) for _, most in marks.values() if most <= 20 for n in range(most + 1)}
    return {
        cell: _on_five(mark, low) if most == 5 else _on_ten(10 * mark / most, column)
        for cell, (mark, most) in marks.items()
    }


def vote_words(column: Profile, low: int, *, is_on_replies: bool = False) -> Words | None:
    """What its values mean as votes. A value that is not understood is left out; None if none is."""
    # A vote may stand before its comment, as in "dislike | too slow" and "No, it did not".
    leading = {re.split("[,;|]", cell)[0].strip() for cell in column.sample}
    kinds = {"up": UP, "down": DOWN} | (
        {"yes": UP, "no": DOWN} if column.says_only("vote", "good", "user") else {}
    )
    if leading != set(column.sample) and len(said := _said(leading, **kinds)) == len(leading):
        return said
    if not column.has_few_values:
        return None
    is_a_grade = column.says("score", "metric") and not _speaks_of_feedback(column)
    if not is_a_grade and all(_stars(cell) is not None for cell in column.counts):
        return {cell: _on_five(_stars(cell) or 0, low) for cell in column.counts}
    if _speaks_of_feedback(column) and (marks := _worded_marks(column, low)):
        return marks
    is_named, neutral = _speaks_of_feedback(column), _said(column.counts, neutral=NO_VOTE)
    words = _said(column.counts, up=UP, down=DOWN) | (
        _said(column.counts, good=UP, bad=DOWN) if is_named else {}
    )
    if words and is_named:
        return _said(column.counts, yes=UP, no=DOWN) | words | neutral
    if words and len(words) >= len(column.counts) / 2:
        return words | neutral
    # Beside single replies of a chat, a bare score can only be of those replies.
    if not (is_named or (is_on_replies and column.says("score"))):
        return None
    rest = replace(column, raw=[None if cell in neutral else cell for cell in column.cells])
    found = _by_name(rest, low) if rest.counts else {}
    return None if found is None else found | neutral


def _worded_marks(column: Profile, low: int) -> Words | None:
    """Such as "5 - Excellent", if the words beside the marks show that more is better."""
    if column.share(r"[1-5] ?[-–:(=] ?\D") < 1:
        return None
    marks = {cell: _on_five(int(cell[0]), low) for cell in column.counts}
    agreements = [
        said == mark
        for cell, mark in marks.items()
        for said in _said([cell[1:].strip(" -–:()=")], good=UP, up=UP, bad=DOWN, down=DOWN).values()
        if mark
    ]
    return marks if agreements and all(agreements) else None


def _said(cells: Iterable[str], **kinds: str) -> Words:
    """The cells that have one of these meanings, each with its kind."""
    return {cell: kinds[meaning] for cell in cells for meaning in cell_meanings(cell) & kinds.keys()}


def _by_name(column: Profile, low: int) -> Words | None:
    """Yes, no and numbers say nothing by themselves: the column's name must tell which way is good."""
    is_plain = column.says_only(*_FEEDBACK, "user", "score", "text", "reply", "session", "category", "bot")
    is_plain |= _stands_for_the_vote(column)
    is_plain &= not column.says("bot") or column.says("reply") or bool(re.search("[?？]", column.name))
    if not (is_plain or column.says("good", "bad")) or (column.says("like") and column.says("bad")):
        return None
    # A log writes 0 or -1 in every row until somebody votes.
    if (
        column.numbers in ([0], [-1])
        and column.is_full
        and column.counts.total() > 2
        and not column.says("bad")
    ):
        return None
    # "Rated" tells only that there was a vote.
    if is_boolean(column) and re.search("(?i)rated", column.name) and not column.says("good", "like", "bad"):
        return None
    is_complaint = column.says("bad") != column.says("not")
    if not is_boolean(column) or (column.numbers and _FIVE.search(column.name)):
        is_scale = column.numbers and (column.says(*_FEEDBACK) or _stands_for_the_vote(column))
        return _scale(column, low) if is_scale and not is_complaint else None
    # A button that was not pressed is no vote the other way.
    if is_complaint:
        return both_truths(column, DOWN, NO_VOTE)
    is_every_row_a_vote = is_of_feedback(column.setting)
    if column.says("like") and column.is_full and not (is_every_row_a_vote or all(map(truth, column.counts))):
        return None
    # A rating that is always 1 may be of one star.
    is_unsure = len(column.numbers) == 1 and not column.says("vote", "good", "like")
    return None if is_unsure else both_truths(column, UP, DOWN)


def may_be_votes(column: Profile) -> bool:
    if not column.says(*_FEEDBACK) and not any(map(truth, column.counts)):
        return False
    return _speaks_of_feedback(column) and (
        bool(column.numbers)
        or (
            column.has_few_values
            and (column.is_label or not column.is_prose or column.says("rating"))
            and not column.says("comment", "text", "explanation")
        )
    )


def has_votes(draft: Draft, columns: Sequence[Profile]) -> bool:
    low = draft.settings.files.low_csat
    return any(vote_words(column, low) or may_be_votes(column) for column in draft.free(columns))


def _buttons(columns: Sequence[Profile]) -> list[Profile]:
    """A column for each thumb, the one for down first."""
    flags = [one for one in columns if _speaks_of_feedback(one) and (is_boolean(one) or not one.counts)]
    downs = [one for one in flags if one.says("bad") != one.says("not")]
    ups = [one for one in flags if one.says("like", "good") and not one.says("bad", "not")]
    return [*downs, *ups] if len(downs) == len(ups) == 1 else []


def escalation_words(column: Profile) -> Words | None:
    """Its values as a conversation's outcomes, if its name or one of them speaks of a person taking over."""
    if not column.has_few_values:
        return None
    if column.says("escalation") and is_boolean(column):
        return None if column.says("expected", "not") else both_truths(column, ESCALATED, "")
    kinds = keywords(pl.Series(column.sample), KINDS)
    said = [cell for cell, kind in zip(column.sample, kinds, strict=True) if kind == Kind.ESCALATION]
    return dict.fromkeys(said, ESCALATED) | {OTHERWISE: ""} if said else None


def escalations(columns: Sequence[Profile]) -> Profile | None:
    """The column whose name leaves no doubt that it says whether a person took over."""
    for column in columns:
        names = ("escalation", "user", "bot") if is_boolean(column) else _ENDINGS
        plain = replace(column, name=_HAPPENED.sub("", column.name))
        if plain.says_only(*names) and escalation_words(column):
            return column
    return None


def find_votes(
    draft: Draft,
    columns: Sequence[Profile],
    key: str,
    *,
    is_on_replies: bool = False,
    only_offer: bool = False,
) -> tuple[list[Profile], Words]:
    """The column of votes, or one for each thumb, and their meaning. What cannot be told is asked."""
    low, free = draft.settings.files.low_csat, draft.free(columns)
    if key not in draft.answers and not only_offer and (buttons := _buttons(free)):
        draft.used.update(buttons)
        return buttons, {buttons[0].name: DOWN, buttons[1].name: UP}
    read = {
        column: words for column in free if (words := vote_words(column, low, is_on_replies=is_on_replies))
    }
    # A column that is named for votes outranks one that only stands in a file of them.
    plain = [column for column in read if not _stands_for_the_vote(column)]
    if not plain and len(read) > 1 and key not in draft.answers:
        draft.pick(key, columns, list(read), is_needed=not only_offer)
        return [], {}
    plain = plain or list(read)
    # A thumb says more plainly than a scale what its giver meant.
    plain = [column for column in plain if not column.numbers or len(read[column]) <= 3] or plain
    plain = [one for one in plain if re.search("(?i)overall", one.name)] or plain
    fullest = max(plain, key=lambda one: one.counts.total(), default=None)
    plain = [one for one in plain if one is fullest or not (fullest and _repeats(one, fullest, read))]
    named = [column for column in free if may_be_votes(column)]
    scores = [
        column
        for column in free
        if column.says("score") and column.numbers and not column.says(*NO_JUDGEMENT)
    ]
    # Tomorrow's file may have votes where this one has none.
    empty = [
        one
        for one in free
        if not one.counts and one.says("vote", "rating", "good") and one.says_only(*_FEEDBACK, "user")
    ]
    if empty and not (plain or named or only_offer or key in draft.answers):
        draft.take(empty[0])
        return empty[:1], {"up": UP, "down": DOWN}
    column: Profile | None
    if key in draft.answers or only_offer or not (plain or named):
        column = draft.pick(key, columns, plain or named or scores, is_needed=False)
    elif len(found := plain or named) > 1:
        column = draft.pick(key, columns, found)
    else:
        column = draft.take(found[0])
    if column is None:
        return [], {}
    words = read.get(column) or {}
    if not words and column.numbers and not is_boolean(column) and column.numbers != [-1]:
        words = _asked_scale(draft, column, key)
    elif not words or (column.has_few_values and not column.numbers and words.keys() & column.counts.keys()):
        for cell in sorted(column.counts.keys() - words.keys())[:20]:
            answer = draft.ask(f"{key}.{cell}", "value", [DOWN, UP, IGNORE], column=column.name, value=cell)
            words[cell] = answer if answer in (DOWN, UP) else NO_VOTE
    return ([column], words) if words else ([], {})


def _repeats(column: Profile, other: Profile, words: dict[Profile, Words]) -> bool:
    """Whether it gives no vote but those that the other gives."""
    own, others = (
        map(
            {keyword_key(cell): kind for cell, kind in words[one].items()}.get,
            (keyword_key(cell or "") for cell in one.cells),
        )
        for one in (column, other)
    )
    return all(not vote or vote == same for vote, same in zip(own, others, strict=False))


def _asked_scale(draft: Draft, column: Profile, key: str) -> Words:
    least, most = column.numbers[0], column.numbers[-1]
    way = draft.ask(
        f"{key}.scale",
        "scale",
        [*([FIVE_STARS] if set(column.numbers) <= set(range(6)) else []), HIGHER, LOWER, NONE],
        column=column.name,
        least=f"{least:g}",
        most=f"{most:g}",
    )
    if way == FIVE_STARS:
        return {str(stars): _on_five(stars, draft.settings.files.low_csat) for stars in range(6)}
    if way not in (HIGHER, LOWER):
        return {}
    low, high = (DOWN, UP) if way == HIGHER else (UP, DOWN)
    third = (most - least) / 3
    return {
        f"{n:g}": low if n < least + third else high if n > most - third else NO_VOTE for n in column.numbers
    }
