"""People's names in alphabetic scripts. Cheap tests pick out phrases that may be one, and a tagger decides.

The tagger is slow, so it gets many phrases at once, and none whose meaning is settled.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple, Protocol

import polars as pl

from failtrail.transforms.ingest.redact.mentions import Found, Mention, Question, mentions_in
from failtrail.transforms.ingest.redact.screen import clues_in
from failtrail.transforms.ingest.redact.words import (
    MISSPELT,
    Words,
    is_everyday,
    is_given_name,
    is_listed_name,
)

# For each word of a phrase, the chances that it names a person, and a place.
Chances = list[tuple[float, float]]

# A phrase that was so often no name, and never one, is not shown to the tagger again. Nor is a proven name.
# For a listed name, that holds only after the same word.
_SETTLED = 3
# "… said" invites the tagger to see a person. If it sees none even there, no sentence would change its mind.
_NEVER_A_PERSON = 0.01
# Texts are read in growing rounds, since each round settles phrases that later texts then need not be read for.
_FIRST_ROUND_BYTES, _LARGEST_ROUND_BYTES = 60_000, 1_500_000
_MID_SENTENCE = "and "
_REMEMBERED = 200_000


class Tagger(Protocol):
    @property
    def vocabulary(self) -> frozenset[str]:
        """The whole words that it knows, with their capitals."""

    def tag(self, phrases: Sequence[Question]) -> list[Chances]: ...


class _Usage(NamedTuple):
    """The mentions that share their verdicts."""

    phrase: str
    is_cued: bool
    may_be_street: bool

    @property
    def is_listed(self) -> bool:
        """Such as Jordan: however often it has been a place, it may be a person in other company."""
        return is_listed_name(self.phrase)


class Oracle:
    """A tagger with a memory. Its answer to a question never changes, so all finders may share it."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self._answers: dict[Question, Chances] = {}

    @cached_property
    def words(self) -> Words:
        return Words(self._tagger.vocabulary)

    def asked(self, questions: list[Question]) -> list[Chances]:
        if len(self._answers) > _REMEMBERED:
            self._answers = {}
        known = self._answers
        new = [question for question in dict.fromkeys(questions) if question not in known]
        known.update(zip(new, self._tagger.tag(new), strict=True))
        return [known[question] for question in questions]


class NameFinder:
    """It learns from the texts that it reads, so each file gets its own: no other may change the result."""

    def __init__(self, oracle: Oracle) -> None:
        self._oracle, self._asked = oracle, oracle.asked
        # How often the tagger found each name in a phrase; "" counts the times that it found none.
        self._verdicts: dict[_Usage, Counter[str]] = defaultdict(Counter)
        # How often a phrase was no name after each word.
        self._harmless: Counter[tuple[_Usage, str]] = Counter()
        self._parts_of_names: set[str] = set()
        self._in_use = threading.Lock()
        self._turn, self._closed = threading.Event(), threading.Event()
        self._turn.set()

    def following(self) -> "NameFinder":
        """For the file's next batch. It learns on once this one is closed, so timing changes no result."""
        later = copy(self)
        later._turn, later._closed = self._closed, threading.Event()
        return later

    def close(self) -> None:
        self._turn.wait()
        self._closed.set()

    @property
    def words(self) -> Words:
        return self._oracle.words

    def find(self, texts: pl.Series, *, introduced_only: bool) -> dict[str, list[Found]]:
        """The names in each text that has any, and the streets that only the tagger can tell."""
        clues, size = clues_in(texts, self.words, introduced_only=introduced_only), _FIRST_ROUND_BYTES
        found: dict[str, list[Found]] = defaultdict(list)
        if clues.is_empty():
            return found
        usages = self._usages_in(clues["clue"].drop_nulls().unique())
        self._turn.wait()
        with self._in_use:
            while (clues := self._still_open(clues, usages)).height:
                rows = clues["row"].unique(maintain_order=True)
                lengths = texts.gather(rows).str.len_bytes().cast(pl.Int64)
                rows = rows.filter(lengths.cum_sum() - lengths < size)
                mentions = list(mentions_in(texts.gather(rows), self.words, introduced_only=introduced_only))
                self._judge([one for _, one in mentions if isinstance(one, Mention)])
                for text, one in mentions:
                    if name := one.found if isinstance(one, Mention) else one:
                        found[text].append(name)
                clues, size = clues.filter(pl.col("row") > rows[-1]), min(2 * size, _LARGEST_ROUND_BYTES)
        return found

    def _usages_in(self, clues: pl.Series) -> dict[str, list[_Usage | None]]:
        """What each clue would be in the middle of a sentence, where a capital counts for most. None is a name."""
        usages: dict[str, list[_Usage | None]] = defaultdict(list)
        for text, one in mentions_in(_MID_SENTENCE + clues, self.words, introduced_only=False):
            usages[text.removeprefix(_MID_SENTENCE)].append(
                self._usage(one) if isinstance(one, Mention) else None
            )
        return usages

    def _still_open(self, clues: pl.DataFrame, usages: dict[str, list[_Usage | None]]) -> pl.DataFrame:
        telling = [
            clue
            for clue in clues["clue"].drop_nulls().unique()
            if not all(usage and self._settled(usage) == "" for usage in usages[clue])
        ]
        return clues.filter(pl.col("clue").is_in(telling).fill_null(True))

    def _usage(self, mention: Mention) -> _Usage:
        """A street may be a word that the tagger has never heard of, with a house number: Dalmatinova 68."""
        may_be_street = mention.is_numbered and not self.words.is_proper(mention.words[0])
        return _Usage(mention.phrase, mention.is_cued, may_be_street)

    def _settled(self, usage: _Usage) -> str | None:
        """The name in the phrase; "" if there is none, and None if that is still open."""
        if not (verdicts := self._verdicts.get(usage)):
            return None
        named = verdicts.total() - verdicts[""]
        if named >= max(verdicts[""] / 2, 1 if usage.is_cued or " " in usage.phrase else 2):
            return max(verdicts, key=len)
        return "" if not (named or usage.is_listed) and verdicts[""] >= _SETTLED else None

    def _judge(self, mentions: list[Mention]) -> None:
        groups: dict[_Usage, list[Mention]] = defaultdict(list)
        for mention in mentions:
            groups[self._usage(mention)].append(mention)
        self._settle_at_sight([some[0] for usage, some in groups.items() if usage not in self._verdicts])
        judged = self._judge_until_settled(groups)
        for usage, some in groups.items():
            if name := self._settled(usage):
                # A familiar name, once proven, also goes where the tagger had doubted it. A rare word may be a firm.
                is_familiar = self.words.is_proper(name)
                for mention in some:
                    if not mention.found and (is_familiar or mention not in judged):
                        mention.found = Found("NAME", name, usage.is_cued)

    def _judge_until_settled(self, waiting: dict[_Usage, list[Mention]]) -> set[Mention]:
        """Gives the mentions that the tagger saw."""
        judged: set[Mention] = set()
        waiting = {usage: self._in_new_company(usage, some) for usage, some in waiting.items()}
        while unsettled := [
            usage for usage, some in waiting.items() if some and self._settled(usage) is None
        ]:
            # A phrase that stays open, being a name only now and then, is asked about ever more at once.
            counts = {usage: max(self._verdicts[usage].total() // 2, 1) for usage in unsettled}
            asked = [one for usage, count in counts.items() for one in waiting[usage][:count]]
            self._judge_in_context(asked)
            judged.update(asked)
            waiting = {
                usage: self._in_new_company(usage, waiting[usage][count:]) for usage, count in counts.items()
            }
        return judged

    def _in_new_company(self, usage: _Usage, mentions: list[Mention]) -> list[Mention]:
        """Without those that follow a word after which the phrase has often been harmless, and never a name."""
        verdicts = self._verdicts.get(usage)
        if not (verdicts and usage.is_listed) or verdicts.total() > verdicts[""]:
            return mentions
        return [one for one in mentions if one.acts or self._harmless[usage, one.preceding] < _SETTLED]

    def _settle_at_sight(self, new: list[Mention]) -> None:
        """Most phrases are plainly a name or plainly none, which far fewer words than a sentence can show."""
        unclear = []
        for mention in new:
            usage = self._usage(mention)
            is_announced = usage.is_cued or len(mention.words) > 1
            if is_announced and self._parts_of_names.issuperset(mention.words):
                self._note(mention, usage.phrase, _SETTLED)
            elif not usage.may_be_street:
                unclear.append(mention)
        plain = self._plain_names([one for one in unclear if one.is_cued or len(one.words) > 1])
        unclear = [one for one in unclear if not (one.is_cued or one in plain or self._is_unheard_of(one))]
        inviting = []
        answers = self._asked([one.by_itself("said") for one in unclear])
        for mention, chances in zip(unclear, answers, strict=True):
            if max(chances)[0] < _NEVER_A_PERSON:
                self._note(mention, "", _SETTLED)
            else:
                inviting.append(mention)
        for mention in plain | self._plain_names(inviting):
            self._note(mention, mention.phrase, _SETTLED)

    def _plain_names(self, mentions: list[Mention]) -> set[Mention]:
        """Names in any sentence: after "to" or at the start of a line, the tagger would take them for places."""
        likely = list(filter(self._looks_like_name, mentions))
        answers = self._asked([one.by_itself() for one in likely])
        return {one for one, chances in zip(likely, answers, strict=True) if min(chances)[0] > 0.9}

    def _names_in_english(self, mentions: list[Mention]) -> set[Mention]:
        """A sentence in another language tells the tagger little, so it gets a second look in an English one."""
        foreign = [
            one
            for one in mentions
            if one.language != "english" and one.words[0].istitle()
            # There it takes any unknown word for a person, so something else must point to one.
            if (len(one.words) > 1 or one.is_hinted or one.acts) and not is_everyday(one.words[0])
        ]
        answers = self._asked([one.by_itself("said") for one in foreign])
        return {one for one, chances in zip(foreign, answers, strict=True) if max(chances)[0] > 0.9}

    def _judge_in_context(self, mentions: list[Mention]) -> None:
        names = {}
        for mention, chances in zip(
            mentions, self._asked([one.in_context() for one in mentions]), strict=True
        ):
            if chances[0][1] > 0.5 and self._usage(mention).may_be_street:
                is_led = mention.start > 0 and mention.tokens[mention.start - 1][0].isdigit()
                mention.found = Found("ADDRESS", mention.quoted(mention.start - is_led, mention.end))
            else:
                names[mention] = self._name_among(mention, chances)
        doubted = [mention for mention, name in names.items() if not name]
        plain = self._plain_names(doubted) | self._names_in_english(doubted)
        for mention, name in (names | {one: one.phrase for one in plain}).items():
            self._note(mention, name, 1)
            self._harmless[self._usage(mention), mention.preceding] += not name
            mention.found = Found("NAME", name, mention.is_cued) if name else None

    def _note(self, mention: Mention, name: str, times: int) -> None:
        self._verdicts[self._usage(mention)][name] += times
        if " " in name:
            self._parts_of_names.update(part for part in name.split() if not self.words.is_ordinary(part))

    def _name_among(self, mention: Mention, chances: Chances) -> str:
        if max(chances)[0] < self._chance_needed(mention):
            return ""
        known, words = self.words, dict(enumerate(mention.words, mention.start))
        named = [
            at
            for (at, word), (person, _) in zip(words.items(), chances, strict=True)
            if person > 0.3 or known.is_suspect(word) or known.is_strange(word)
        ]
        if all(MISSPELT.search(words[at]) and not known.is_proper(words[at]) for at in named):
            return ""
        return mention.quoted(named[0], named[-1])

    def _chance_needed(self, mention: Mention) -> float:
        known, words = self.words, mention.words
        first, is_single = words[0], len(words) == 1
        is_rare = is_single and not known.is_proper(first)
        if mention.is_cued:
            if is_single and known.is_ordinary(first):
                return 0.95
            if is_rare and first.islower():
                return 0.85 if mention.is_closed else 0.95
            return 0.3
        if mention.language != "english" and is_given_name(first):
            return 0.3
        return 0.9 if first.islower() or is_rare else 0.5

    def _is_unheard_of(self, mention: Mention) -> bool:
        """Several words that are no ordinary ones, nor all familiar: the tagger would seldom rule such a name out."""
        known, words = self.words, mention.words
        return (
            len(words) > 1 and not any(map(known.is_ordinary, words)) and not all(map(known.is_proper, words))
        )

    def _looks_like_name(self, mention: Mention) -> bool:
        known, words = self.words, mention.words
        is_likely = mention.is_cued + any(map(known.is_proper, words)) + words[0].istitle() > 1
        return is_likely and not any(known.is_ordinary(word) for word in words if len(word) > 1)
