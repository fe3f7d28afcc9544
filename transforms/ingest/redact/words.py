"""What a word's spelling says about whether it is a name, by the tagger's vocabulary and lists of names."""

import re
import unicodedata
from functools import cache, lru_cache
from importlib import import_module

from failtrail.transforms.ingest.redact import everyday
from failtrail.transforms.language import people
from failtrail.transforms.language.stopwords import ENGLISH

LETTER = "A-Za-zÀ-ÖØ-öø-ɏͰ-ӿḀ-ỿ"
WORD = rf"[{LETTER}]+(?:['’-][{LETTER}]{{3,}}){{0,3}}"
# Endings and drawn-out letters that show an unknown word to be a slip of the hand.
MISSPELT = re.compile(r"...(?:(?<![emh])ed|(?<![mlpjqxy])ing|ous|ful|ble|[elt]ly|tion|ive)$|(.)\1\1")
_ENDINGS = re.compile("(?:s|es|ed|d|ing|ly|ment|able)$")
_REMEMBERED = 200_000
_LOCALES = (
    "en_US en_GB en_IE en_IN en_PK en_NG en_KE es_ES es_MX es_CO de_DE fr_FR pt_BR pt_PT id_ID it_IT nl_NL"
)


def folded(word: str) -> str:
    """In lower case and without accents, as chat is often typed."""
    if word.isascii():
        return word.lower()
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word.casefold())).replace("’", "'")


@cache
def _listed(kind: str) -> frozenset[str]:
    """Faker's `first_names` or `last_names`."""
    providers = (import_module(f"faker.providers.person.{locale}").Provider for locale in _LOCALES.split())
    names = folded(" ".join(name for provider in providers for name in getattr(provider, kind)))
    return frozenset(name for name in names.split() if len(name) > 2) - people.PARTICLES - everyday.TELLING


def is_telling(word: str) -> bool:
    """Whether it is an everyday word of another language, and nothing in English."""
    return folded(word) in everyday.TELLING


def is_everyday(word: str) -> bool:
    return is_telling(word) or folded(word) in everyday.SHARED


def is_given_name(word: str) -> bool:
    first = folded(word).partition("-")[0]
    return first in _listed("first_names") or first in people.MORE_GIVEN_NAMES


def is_listed_name(word: str) -> bool:
    return is_given_name(word) or folded(word) in _listed("last_names")


class Words:
    def __init__(self, vocabulary: frozenset[str]) -> None:
        self._ordinary = frozenset(filter(str.islower, vocabulary)) | ENGLISH | people.NO_NAMES
        # Words that edited English writes only with a capital, in lower case.
        self._proper = frozenset(map(str.lower, filter(str.istitle, vocabulary))) - self._ordinary
        self.is_ordinary = lru_cache(_REMEMBERED)(self._is_ordinary)
        self.may_follow_cue = lru_cache(_REMEMBERED)(self._may_follow_cue)
        self.is_suspect = lru_cache(_REMEMBERED)(self._is_suspect)
        self.is_only_a_given_name = lru_cache(_REMEMBERED)(self._is_only_a_given_name)

    def is_proper(self, word: str) -> bool:
        return word.lower() in self._proper

    def is_strange(self, word: str) -> bool:
        return word.islower() and len(word) > 3 and self.may_follow_cue(word) and not self.is_ordinary(word)

    def _is_only_a_given_name(self, word: str) -> bool:
        return is_given_name(word) and self.may_follow_cue(word) and not self.is_ordinary(word)

    def _is_ordinary(self, word: str) -> bool:
        lower = word.lower()
        if lower in self._ordinary or ("-" in lower and all(map(self._is_ordinary, lower.split("-")))):
            return True
        stem = _ENDINGS.sub("", lower)
        return len(stem) > 3 and lower not in self._proper and bool({stem, stem + "e"} & self._ordinary)

    def _may_follow_cue(self, word: str) -> bool:
        """Whether the word could be a name, if the words before it announce one."""
        lower = word.lower()
        if len(word) < 2 or lower in people.NO_NAMES or (word.islower() and is_telling(word)):
            return False
        if lower in people.ALSO_NAMES or (word.istitle() and lower not in ENGLISH):
            return True
        return not self.is_ordinary(word) and (
            lower in self._proper or not MISSPELT.search(lower) or is_given_name(word)
        )

    def _is_suspect(self, word: str) -> bool:
        """Whether the word could be a name with nothing to announce it."""
        if not self.may_follow_cue(word) or (
            self.is_ordinary(word) and word.lower() not in people.ALSO_NAMES
        ):
            return False
        if word.islower() or word.isupper():
            return len(word) > 2 and self.is_proper(word)
        return word[0].isupper() and word.lower() not in people.PRODUCTS
