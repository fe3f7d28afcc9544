"""The phrases of one text that may be a person's name, with the words around them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from failtrail.transforms.ingest.redact import everyday
from failtrail.transforms.ingest.redact.languages import Language, language_at, signs_of
from failtrail.transforms.ingest.redact.words import (
    LETTER,
    MISSPELT,
    WORD,
    Words,
    folded,
    is_everyday,
    is_given_name,
    is_listed_name,
    is_telling,
)
from failtrail.transforms.language import people
from failtrail.transforms.language.stopwords import ENGLISH

ARTICLES = ("the", "a", "an", "my", "your", "our")
_LONGEST_PHRASE = 7
_TOKEN = re.compile(
    rf"(?P<other>\[[A-Z]+_[0-9a-f]+\]|https?://[^\s\"]+|\\[nrt]|[{LETTER}]*+[0-9_][{LETTER}0-9_]*"
    rf"|['’][a-z]{{1,2}}\b)|(?P<word>{WORD})|[^ ]"
)
# These are held against the words before a phrase.
_NAMING = rf"(?:\b|\\n)(?:{people.NAMING}) *$"
_INTRODUCING = (
    rf"(?:\b|\\n)(?:(?:{people.INTRODUCING}) *|(?:{people.SIGN_OFF})[,!.]?(?:\s|\\n)+-*\s*|(?:name"
    r"|first|last)\\*[\"']: ?\\*[\"'])$"
    r"|(?:\n|[.?!] )[-–—~]+ ?$"
)
_ADDRESSING = rf"(?:\b|\\n)(?:(?:{people.ADDRESSING}) *|(?:{people.SIGN_OFF})[,!]?(?:\s|\\n)+)$"
_TITLE = rf"(?:\b|\\n)(?:{people.TITLES}|m\.) +$"
_SURNAME_TITLE = rf"(?:\b|\\n)(?:{people.SURNAME_TITLES}) +$"
_SPEAKER = rf"(?:\b|\\n)(?:{people.SPEAKER}) +$"
_BEFORE_A_PERSON = rf"(?:\b|\\n)(?:{people.BEFORE_A_PERSON}) +$"
_AFTER_A_PERSON = re.compile(rf" (?:{people.AFTER_A_PERSON})\b")
_SPEAKING = re.compile(rf"(?: {WORD})? here\b")
# As in a mail's header: Chen, Xiaoming <address>.
_SENDING = re.compile(rf"(?:,? {WORD}){{0,2}}\\?\"? <\[EMAIL_")
_HOUSE_NUMBER = re.compile(r" +[0-9]{1,3}[a-z]?\b(?![:.][0-9])")
_BREAKS = frozenset(["\n", "\\n", '"', "{", "}", "|", "\t", "\\"])
_CONTEXT_WORDS = 6
# A name that is spoken to, or that introduces its bearer, ends before one of these or a punctuation mark.
_AFTER_A_NAME = everyday.CONJUNCTIONS | {"and", "from", "here", "again", "i", "bye"}

Tokens = list[re.Match[str]]
# A sentence's words, and those of them that the tagger is asked about.
Question = tuple[tuple[str, ...], range]


class _Cues(NamedTuple):
    """What the words before a phrase say of it."""

    is_named: bool
    is_introduced: bool
    is_addressed: bool
    has_title: bool
    has_surname_title: bool
    is_speaker: bool
    is_hinted: bool


@dataclass(frozen=True)
class Found:
    label: str
    value: str
    # The words before it said that a name follows, so it is someone's own, however well known.
    is_introduced: bool = False


@dataclass(eq=False, slots=True)
class Mention:
    """A phrase for the tagger to decide on: the text's tokens from `start` up to `end`."""

    tokens: Tokens
    start: int
    end: int
    is_cued: bool
    is_hinted: bool
    language: Language
    found: Found | None = None

    @property
    def phrase(self) -> str:
        return self.quoted(self.start, self.end - 1)

    @property
    def words(self) -> list[str]:
        return [token[0] for token in self.tokens[self.start : self.end]]

    @property
    def preceding(self) -> str:
        return self.tokens[self.start - 1][0].lower() if self.start else ""

    @property
    def is_numbered(self) -> bool:
        last = self.tokens[self.end - 1]
        return bool(_HOUSE_NUMBER.match(last.string, last.end()))

    @property
    def fills_line(self) -> bool:
        return self.start > 0 and self.tokens[self.start - 1][0] in ("\n", "\\n") and not self.following

    @property
    def acts(self) -> bool:
        """As in "Anjali said"."""
        last = self.tokens[self.end - 1]
        return bool(_AFTER_A_PERSON.match(last.string, last.end()))

    def quoted(self, first: int, last: int) -> str:
        return self.tokens[first].string[self.tokens[first].start() : self.tokens[last].end()]

    def by_itself(self, *following: str) -> Question:
        return (*(_as_edited(word, True) for word in self.words), *following), range(self.end - self.start)

    def in_context(self) -> Question:
        tokens, first, last = self.tokens, self.start, self.end
        while first > max(self.start - _CONTEXT_WORDS, 0) and tokens[first - 1][0] not in _BREAKS:
            first -= 1
        while last < min(self.end + _CONTEXT_WORDS, len(tokens)) and tokens[last][0] not in _BREAKS:
            last += 1
        words = (_as_edited(tokens[at][0], self.start <= at < self.end) for at in range(first, last))
        return tuple(words), range(self.start - first, self.end - first)

    @property
    def following(self) -> str:
        """The next word, or "" if the phrase ends its clause."""
        token = self.tokens[self.end][0] if self.end < len(self.tokens) else ""
        return folded(token) if token.lstrip("'’")[:1].isalpha() else ""

    @property
    def is_closed(self) -> bool:
        return not self.following or self.following in _AFTER_A_NAME

    def opens_sentence(self) -> bool:
        """As in "Will it arrive?" and "Mark as read", where a capital says nothing."""
        tokens, at = self.tokens, self.start
        is_first = at == 0 or tokens[at - 1][0] in _BREAKS or tokens[at - 1][0] in ".?!:"
        following = tokens[at + 1][0].lower() if at + 1 < len(tokens) else ""
        has_initial = at > 1 and re.fullmatch(r"[A-Z]\.", self.quoted(at - 2, at - 1))
        is_person = has_initial or re.fullmatch(r"\w+ed|said|told|from|here|was", following)
        return is_first and (tokens[at][0] in ("Will", "May") or not is_person)


def mentions_in(
    texts: Iterable[str], known: Words, *, introduced_only: bool
) -> Iterator[tuple[str, Found | Mention]]:
    """With their texts, the names that need no tagger, and the phrases that do."""
    starts = [start for text in texts for start in _starts_in(text, known)]
    before = (
        pl.Series(
            [text[max(tokens[at].start() - 40, 0) : tokens[at].start()] for text, tokens, at, _ in starts],
            dtype=pl.String,
        )
        .str.to_lowercase()
        .str.replace_all("’", "'", literal=True)
    )
    patterns = (_NAMING, _INTRODUCING, _ADDRESSING, _TITLE, _SURNAME_TITLE, _SPEAKER, _BEFORE_A_PERSON)
    all_cues = map(_Cues, *(before.str.contains(pattern).to_list() for pattern in patterns))
    last: Mention | None = None
    for (text, tokens, at, language), cues in zip(starts, all_cues, strict=True):
        if last and last.tokens is tokens and at < last.end:
            continue
        word, word_end = tokens[at][0], tokens[at].end()
        is_cued = cues.is_introduced or bool(_SPEAKING.match(text, word_end))
        end = _phrase_end(tokens, at, known, language)
        is_odd = known.is_suspect(word) or known.is_only_a_given_name(word)
        if not (
            cues.is_named or is_cued or cues.has_title or is_odd or (end > at + 1 and known.is_strange(word))
        ):
            continue
        mention = Mention(tokens, at, end, is_cued, cues.is_hinted, language)
        if _is_everyday_word(mention, cues, known):
            continue
        if language != "english" and not cues.is_named:
            _drop_unlisted_end(mention)
        if cues.is_named or (known.is_suspect(word) and _SENDING.match(text, word_end)):
            last = mention
            if mention.end > at + 1 or word not in ENGLISH:
                yield text, Found("NAME", mention.phrase, True)
        elif introduced_only and not is_cued:
            continue
        elif _is_surely_a_name(mention, cues, known):
            last = mention
            yield text, Found("NAME", mention.phrase, is_cued)
            if language == "english" and not is_cued and known.is_suspect(word):
                # The tagger's verdict here also counts where nothing hints at the name.
                yield text, mention
        elif language != "english" and not _may_be_a_name_outside_english(mention, cues):
            continue
        elif (is_cued and word not in ENGLISH) or (not introduced_only and _stands_out(mention, known)):
            last = mention
            if mention.end > at + 1 or not _is_plainly_a_thing(mention, known):
                yield text, mention


def _starts_in(text: str, known: Words) -> list[tuple[str, Tokens, int, Language]]:
    """The words that could begin a name."""
    tokens = list(_TOKEN.finditer(text))
    words = [token["word"] or "" for token in tokens]
    signs = signs_of(words, known)
    return [
        (text, tokens, at, language_at(signs, at))
        for at, word in enumerate(words)
        if known.may_follow_cue(word)
    ]


def _is_everyday_word(mention: Mention, cues: _Cues, known: Words) -> bool:
    word = mention.words[0]
    if mention.language == "english":
        is_announced = cues.is_named or (mention.is_cued and mention.is_closed)
        return is_telling(word) and len(mention.words) == 1 and not (is_announced or known.is_proper(word))
    if word.islower():
        return is_everyday(word) and not (cues.is_named and mention.is_closed)
    if is_telling(word):
        return not cues.is_named
    return is_everyday(word) and not (cues.is_named or mention.is_cued) and mention.opens_sentence()


def _drop_unlisted_end(mention: Mention) -> None:
    """Outside English nearly every word is unknown, so that is no reason to take it for a surname."""
    is_whole = len(mention.words) == 2 and (mention.is_closed or is_everyday(mention.following))
    if mention.words[0].islower() and not is_whole:
        unlisted = (
            at
            for at, word in enumerate(mention.words[1:], mention.start + 1)
            if not (is_listed_name(word) or word in people.PARTICLES)
        )
        mention.end = next(unlisted, mention.end)
        while len(mention.words) > 1 and mention.words[-1] in people.PARTICLES:
            mention.end -= 1


def _is_surely_a_name(mention: Mention, cues: _Cues, known: Words) -> bool:
    """The tagger is at its worst in lower case and outside English, where the lists of names step in."""
    words, is_foreign = mention.words, mention.language != "english"
    first = words[0]
    if cues.has_title and _is_titles_name(mention, cues, known):
        return True
    if is_foreign and cues.is_addressed and mention.fills_line and first.istitle() and known.is_proper(first):
        return True
    if not is_given_name(first) or not (is_foreign or first.islower() or mention.acts):
        return False
    if is_foreign and len(words) > 1 and is_listed_name(words[-1]):
        return True
    if known.is_ordinary(first) or first.lower() in people.ALSO_NAMES:
        return cues.is_addressed and mention.is_closed
    if cues.is_hinted or mention.acts:
        return True
    if known.is_proper(first):
        # It may be a town or a nation, which the tagger knows.
        return is_foreign and cues.is_addressed
    return mention.is_cued or (first.istitle() and not mention.opens_sentence())


def _is_titles_name(mention: Mention, cues: _Cues, known: Words) -> bool:
    first, is_foreign = mention.words[0], mention.language != "english"
    if is_foreign and is_listed_name(first):
        return True
    if known.is_ordinary(first):
        return False
    if is_foreign and first.istitle():
        return True
    # With "meine" or "die" before it, "Frau" is a wife or a woman.
    return (cues.has_surname_title or (is_foreign and mention.is_closed)) and not _follows_determiner(
        mention, 2
    )


def _may_be_a_name_outside_english(mention: Mention, cues: _Cues) -> bool:
    """It needs a capital that only a name would have, a listed name, or a cue and a place where names end."""
    words, is_german = mention.words, mention.language == "german"
    if mention.is_cued and mention.is_closed:
        return True
    if is_everyday(mention.following) and (
        cues.has_title or cues.is_speaker or (is_german and mention.is_cued and words[0].istitle())
    ):
        return True
    if words[0].islower():
        return len(words) > 1 and is_given_name(words[0])
    if is_given_name(words[0]) or mention.is_numbered:
        return True
    if is_german and _follows_determiner(mention, 1):
        return False
    is_marked = not (is_german or mention.opens_sentence())
    return is_marked or len(words) > 1 or mention.acts or (cues.is_hinted and is_listed_name(words[0]))


def _follows_determiner(mention: Mention, distance: int) -> bool:
    at = mention.start - distance
    return at >= 0 and folded(mention.tokens[at][0]) in everyday.GERMAN_DETERMINERS


def _stands_out(mention: Mention, known: Words) -> bool:
    """One strange word in lower case is a slip of the hand; two together may be a name."""
    words = mention.words
    is_pair = len(words) > 1 and known.is_strange(words[0]) and known.is_strange(words[-1])
    return known.is_suspect(words[0]) or is_pair


def _phrase_end(tokens: Tokens, start: int, known: Words, language: Language) -> int:
    is_lower, end = tokens[start][0].islower(), start + 1
    for at in range(start + 1, min(start + _LONGEST_PHRASE, len(tokens))):
        word = tokens[at][0]
        short_words = "ai" if language == "english" else "aeioyàé"
        is_initial = len(word) == 1 and word.isalpha() and word not in short_words
        if is_initial or word in people.PARTICLES or (word == "." and len(tokens[at - 1][0]) == 1):
            continue
        if language != "english" and (is_everyday(word) if word.islower() else is_telling(word)):
            break
        is_titled = word[0].isupper() and word.lower() not in ENGLISH and word.lower() not in people.NO_NAMES
        if not tokens[at]["word"] or not (
            is_titled or (is_lower and word not in ENGLISH and known.may_follow_cue(word))
        ):
            break
        end = at + 1
    return end


def _is_plainly_a_thing(mention: Mention, known: Words) -> bool:
    [word] = mention.words
    is_slip = word.isupper() or MISSPELT.search(word) or (word.islower() and len(word) < 4)
    if is_slip and not known.is_proper(word):
        return True
    if mention.preceding in ARTICLES:
        return True
    return not mention.is_cued and word.lower() in people.ALSO_NAMES and mention.opens_sentence()


def _as_edited(word: str, is_in_phrase: bool) -> str:
    """The tagger learnt from edited prose, so it is shown each word as an editor would write it."""
    if len(word) > 1 and word.startswith(("[", "http")):
        return "it"
    if len(word) > 4 and not word.isalpha() and re.search("[0-9]", word):
        # It would read a reference digit by digit, and learn nothing by it.
        return "100"
    is_plain = (word.islower() or word.isupper()) and word not in people.PARTICLES
    if word.lower() == "im":
        return "I'm"
    return word.title() if word == "i" or (is_in_phrase and is_plain) else word
