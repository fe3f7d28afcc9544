"""The phrases of one text that may be a person's name, with the words around them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import polars as pl

from failtrail.transforms.ingest.redact.words import LETTER, MISSPELT, WORD, Words
from failtrail.transforms.language import people
from failtrail.transforms.language.stopwords import ENGLISH

ARTICLES = ("the", "a", "an", "my", "your", "our")
LONGEST_PHRASE = 7
_TOKEN = re.compile(
    rf"(?P<other>\[[A-Z]+_[0-9a-f]+\]|https?://[^\s\"]+|\\[nrt]|[{LETTER}]*+[0-9_][{LETTER}0-9_]*"
    rf"|['’][a-z]{{1,2}}\b)|(?P<word>{WORD})|[^ ]"
)
# These two are held against the words before a phrase.
_NAMING = rf"(?:\b|\\n)(?:{people.NAMING}) *$"
_INTRODUCING = (
    rf"(?:\b|\\n)(?:(?:{people.INTRODUCING}) *|(?:{people.SIGN_OFF})[,!.]?(?:\s|\\n)+-*\s*|(?:name"
    r"|first|last)\\*[\"']: ?\\*[\"'])$"
    r"|(?:\n|[.?!] )[-–—~]+ ?$"
)
_SPEAKING = re.compile(rf"(?: {WORD})? here\b")
# As in a mail's header: Chen, Xiaoming <address>.
_SENDING = re.compile(rf"(?:,? {WORD}){{0,2}}\\?\"? <\[EMAIL_")
_HOUSE_NUMBER = re.compile(r" +[0-9]{1,3}[a-z]?\b(?![:.][0-9])")
_BREAKS = frozenset(["\n", "\\n", '"', "{", "}", "|", "\t", "\\"])
_CONTEXT_WORDS = 6

Tokens = list[re.Match[str]]
# A sentence's words, and those of them that the tagger is asked about.
Question = tuple[tuple[str, ...], range]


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
    found: Found | None = None

    @property
    def phrase(self) -> str:
        return self.quoted(self.start, self.end - 1)

    @property
    def words(self) -> list[str]:
        return [token[0] for token in self.tokens[self.start : self.end]]

    @property
    def is_numbered(self) -> bool:
        last = self.tokens[self.end - 1]
        return bool(_HOUSE_NUMBER.match(last.string, last.end()))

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

    def is_foreign(self, known: Words) -> bool:
        near = (*self.tokens[max(self.start - 12, 0) : self.start], *self.tokens[self.end : self.end + 12])
        words = [one[0] for one in near if one["word"] and one[0].islower() and not known.is_proper(one[0])]
        return len(words) > 1 and 2 * sum(map(known.is_ordinary, words)) <= len(words)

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
    starts = [
        (text, tokens, at)
        for text in texts
        for tokens in [list(_TOKEN.finditer(text))]
        for at, token in enumerate(tokens)
        if token["word"] and known.may_follow_cue(token[0])
    ]
    before = (
        pl.Series(
            [text[max(tokens[at].start() - 40, 0) : tokens[at].start()] for text, tokens, at in starts],
            dtype=pl.String,
        )
        .str.to_lowercase()
        .str.replace_all("’", "'", literal=True)
    )
    cues = zip(before.str.contains(_NAMING), before.str.contains(_INTRODUCING), strict=True)
    last: Mention | None = None
    for (text, tokens, at), (is_named, is_introduced) in zip(starts, cues, strict=True):
        if last and last.tokens is tokens and at < last.end:
            continue
        word, word_end = tokens[at][0], tokens[at].end()
        is_cued = is_introduced or bool(_SPEAKING.match(text, word_end))
        if not (is_named or is_cued or known.is_suspect(word) or known.is_strange(word)):
            continue
        mention = Mention(tokens, at, _phrase_end(tokens, at, known), is_cued)
        if is_named or (known.is_suspect(word) and _SENDING.match(text, word_end)):
            last = mention
            if mention.end > at + 1 or word not in ENGLISH:
                yield text, Found("NAME", mention.phrase, True)
        elif (is_cued and word not in ENGLISH) or (not introduced_only and _stands_out(mention, known)):
            last = mention
            if mention.end > at + 1 or not _is_plainly_a_thing(mention, known):
                yield text, mention


def _stands_out(mention: Mention, known: Words) -> bool:
    """One strange word in lower case is a slip of the hand; two together in English may be a name."""
    words = mention.words
    is_pair = len(words) > 1 and known.is_strange(words[0]) and known.is_strange(words[-1])
    return known.is_suspect(words[0]) or (is_pair and not mention.is_foreign(known))


def _phrase_end(tokens: Tokens, start: int, known: Words) -> int:
    is_lower, end = tokens[start][0].islower(), start + 1
    for at in range(start + 1, min(start + LONGEST_PHRASE, len(tokens))):
        word = tokens[at][0]
        is_initial = len(word) == 1 and word.isalpha() and (word.isupper() or word not in "ai")
        if is_initial or word in people.PARTICLES or (word == "." and len(tokens[at - 1][0]) == 1):
            continue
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
    if mention.start and mention.tokens[mention.start - 1][0].lower() in ARTICLES:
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
