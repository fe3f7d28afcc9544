"""The language around a word. A text may change language, and may be too short for a language model."""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Literal

from failtrail.transforms.ingest.redact import everyday
from failtrail.transforms.ingest.redact.words import Words, folded, is_everyday, is_telling
from failtrail.transforms.language.stopwords import ENGLISH

# German stands apart because each of its nouns has a capital. Mixed chat counts as "other".
Language = Literal["english", "german", "other"]

_NEAR = 12
# What a token shows, as one letter, so that those near a word are quick to count.
_GERMAN, _FOREIGN, _ENGLISH, _ORDINARY, _UNKNOWN, _CAPITAL, _NOTHING = "gfeouc."


def signs_of(tokens: Iterable[str], known: Words) -> str:
    return "".join(map(_remembered_signs(known), tokens))


def language_at(signs: str, at: int) -> Language:
    near = signs[max(at - _NEAR, 0) : at + _NEAR]
    german, foreign, english = near.count(_GERMAN), near.count(_FOREIGN), near.count(_ENGLISH)
    # Among English words, one that is everyday in another language may itself be a name.
    is_alone = english and german + foreign == 1 and signs[at] in (_GERMAN, _FOREIGN)
    if not is_alone and 2 * (german + foreign) >= max(english, 1):
        return "german" if german > foreign else "other"
    if english:
        return "english"
    # Unknown words in lower case may be the name itself, so it takes more of them where none has a capital.
    fewest = 2 if signs[at] == _CAPITAL else 3 if _CAPITAL in near else 5
    ordinary, unknown = near.count(_ORDINARY), near.count(_UNKNOWN)
    return "other" if unknown >= ordinary and unknown + ordinary >= fewest else "english"


@lru_cache(maxsize=1)
def _remembered_signs(known: Words) -> Callable[[str], str]:
    return lru_cache(maxsize=200_000)(partial(_sign, known))


def _sign(known: Words, token: str) -> str:
    if is_telling(token):
        return _GERMAN if folded(token) in everyday.GERMAN else _FOREIGN
    if token.lower() in ENGLISH and not is_everyday(token):
        return _ENGLISH
    if not token.isalpha() or (token.islower() and known.is_proper(token)):
        return _NOTHING
    if not token.islower():
        return _CAPITAL if token.istitle() else _NOTHING
    return _ORDINARY if known.is_ordinary(token) and not is_everyday(token) else _UNKNOWN
