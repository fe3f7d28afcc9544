"""Words a pattern's subject, from the phrases that its members share and other patterns lack."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from statistics import mode

import polars as pl

from failtrail.transforms.language.chat import BORROWED, FILLER
from failtrail.transforms.language.routing import languages
from failtrail.transforms.language.stopwords import (
    CHINESE,
    ENGLISH,
    FOREIGN,
    FOREIGN_NEGATIONS,
    LINKING,
    NEGATIONS,
    PARTICLES,
)

_READ_TEXTS = 60
_LONG_ENOUGH = 28
_HAN = "\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_HAN}]|[^\W_{_HAN}]+(?:['’/.-][^\W_{_HAN}]+)*|[^\w\s]")
_IS_HAN = re.compile(f"[{_HAN}]")
_NO_SUBJECT = ENGLISH | FOREIGN | FILLER | BORROWED
_INSIDE = LINKING | FOREIGN
_CHINESE_STOPS = re.compile("|".join(sorted(CHINESE, key=len, reverse=True)))

Phrase = tuple[str, ...]


def language_of(texts: list[str]) -> str:
    return "zh" if 2 * sum(bool(_IS_HAN.search(text)) for text in texts) > len(texts) else "en"


def word_subjects(
    texts_by_pattern: Mapping[str, list[str]], wanted: Iterable[str], taken: Iterable[str] = ()
) -> dict[str, str | None]:
    """A subject for each wanted pattern, unlike those `taken`. Each list has its most typical text first."""
    shares = {pattern: _shares(texts[:_READ_TEXTS]) for pattern, texts in texts_by_pattern.items()}
    overall: dict[str, float] = defaultdict(float)
    for share in shares.values():
        for stem, part in share.items():
            overall[stem] += part
    read = {pattern: texts_by_pattern.get(pattern, [])[:_READ_TEXTS] for pattern in wanted}
    spoken = _spoken([text for texts in read.values() for text in texts])
    used, subjects = {subject.casefold() for subject in taken}, {}
    for pattern, texts in read.items():
        language = mode(map(spoken.get, texts)) if texts else None
        weights = _weights(shares.get(pattern, {}), overall)
        options = _wordings([text for text in texts if spoken[text] == language], weights)
        subject = next((option for option in options if option.casefold() not in used), None)
        subjects[pattern] = subject = subject or next(iter(options), None)
        used.add((subject or "").casefold())
    return subjects


def _spoken(texts: list[str]) -> dict[str, str]:
    """The language of each text, so that a title does not mix two."""
    others = pl.Series([text for text in texts if not _IS_HAN.search(text)], dtype=pl.String)
    return dict.fromkeys(texts, "zh") | dict(zip(others, languages(others), strict=True))


def is_drawn_from(subject: str, texts: list[str]) -> bool:
    """True if these texts alone hold every word of the subject."""
    if subject.startswith("“"):
        return subject in map(_quoted, texts)
    used = {_stem(token) for text in texts for token in _tokens(text)}
    return all(_stem(token) in used for token in _tokens(subject) if _stem(token))


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_CHINESE_STOPS.sub("，", text[:200].replace("’", "'")))


@cache
def _stem(token: str) -> str:
    """Empty for a word that carries no subject."""
    word = token.lower()
    if word in NEGATIONS or word in FOREIGN_NEGATIONS:
        return "not"
    if word in _NO_SUBJECT or not word[0].isalnum() or (len(word) == 1 and word.isascii()):
        return ""
    return re.sub(r"(?<=\w{3})(ing|ings|ed|als?|ies|ied|y|es|s|e|'s)$", "", word)


def _shares(texts: list[str]) -> dict[str, float]:
    counts = Counter(stem for text in texts for stem in set(map(_stem, _tokens(text))) if stem)
    return {stem: count / len(texts) for stem, count in counts.items() if count > 1 or len(texts) == 1}


def _weights(shares: Mapping[str, float], overall: Mapping[str, float]) -> dict[str, float]:
    """A word weighs more the more members use it, and the fewer other patterns do."""
    rarest = min(0.2, max(shares.values(), default=0) / 2)
    return {
        stem: share * min(1, 2 * share) ** 0.5 * (share / overall[stem]) ** 0.5
        for stem, share in shares.items()
        if share >= rarest
    }


def _phrases(text: str) -> set[Phrase]:
    """Runs of words that could stand alone: they start and end with a word that means something."""
    tokens, found = _tokens(text), set()
    for start, first in enumerate(tokens):
        if not _stem(first) or first.lower() in PARTICLES:
            continue
        for end in range(start, min(start + (8 if _IS_HAN.match(first) else 6), len(tokens))):
            stem = _stem(tokens[end])
            if not stem and tokens[end].lower() not in _INSIDE:
                break
            if stem and stem != "not" and not (end == start and _IS_HAN.match(first)):
                found.add(tuple(tokens[start : end + 1]))
    return found


def _wordings(texts: list[str], weights: Mapping[str, float]) -> list[str]:
    """Wordings from the best on: the phrase that covers most of what is shared, and what it leaves out."""
    spellings: dict[Phrase, Counter[Phrase]] = {}
    for text in texts:
        for phrase in sorted(_phrases(text)):
            stems = tuple(filter(None, map(_stem, phrase)))
            # One plain word may round off a shared one. A name or number that one member used may not.
            is_plain_pair = len(phrase) == 2 and all(word.islower() and word.isalpha() for word in phrase)
            if sum(stem not in weights for stem in stems) <= (is_plain_pair and len(texts) < 6):
                spellings.setdefault(stems, Counter())[phrase] += 1
    if len(texts) == 1 or not spellings:
        return [_quoted(text) for text in texts[:3]]
    top = max(weights.get(stem, 0) for stems in spellings for stem in stems)

    def merit(stems: Phrase) -> float:
        gain = sum(weights.get(stem, 0) for stem in set(stems)) - 0.15 * top * len(stems)
        is_chinese = bool(_IS_HAN.match(stems[0]))
        # A lone word rarely names a subject, in English.
        gain *= 0.65 if len(stems) == 1 else 1
        return float(gain * (spellings[stems].total() / len(texts)) ** (0.6 if is_chinese else 0.22))

    def spelt(stems: Phrase) -> str:
        phrase = min(spellings[stems].items(), key=lambda item: (-item[1], len(item[0])))[0]
        words = " ".join(word for word in phrase if word.lower() not in ("my", "our", "your"))
        return re.sub(rf"(?<=[{_HAN}]) | (?=[{_HAN}])", "", words)

    best = max(spellings, key=merit)
    lead = spelt(best)
    lead = lead[0].upper() + lead[1:] if lead.split()[0].islower() else lead
    others = sorted((stems for stems in spellings if not set(stems) & set(best)), key=merit, reverse=True)
    longer = [f"{lead}{'、' if _IS_HAN.search(lead) else ', '}{spelt(stems)}" for stems in others[:3]]
    needs_more = others and merit(others[0]) >= (0.3 if len(best) == 1 else 0.5) * merit(best)
    needs_more = needs_more and len(lead) < _LONG_ENOUGH
    return [*longer, lead] if needs_more else [lead, *longer]


def _quoted(text: str) -> str:
    line = text if len(text) <= 70 else text[:70].rsplit(" ", 1)[0] + "…"
    return f"“{line}”"
