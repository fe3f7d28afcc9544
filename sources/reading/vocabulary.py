"""What a column's name, or a cell, is about."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files

from failtrail.sources.reading.values import keyword_key

UNKNOWN = "unknown"
# Scripts that put no spaces between words, or join particles to them.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_OPPOSITES = {"up": "down", "good": "bad", "pass": "fail", "down": "up", "bad": "good", "fail": "pass"}
_SCALE = re.compile(r"(?i)(/ ?|sur |of |[01][\W_]+(to )?)(5|10)\W*$")


def _plain(text: str) -> str:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.replace("ı", "i")))
    return unicodedata.normalize("NFC", unaccented).casefold()


@cache
def _words(section: str) -> dict[str, set[str]]:
    listed = tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8"))[section]
    found: dict[str, set[str]] = {}
    for meaning, words in listed.items():
        for word in map(_plain, words.split()) if section == "names" else map(keyword_key, words.split(", ")):
            found.setdefault(word, set()).add(meaning)
    return found


@cache
def _unspaced_words() -> re.Pattern[str]:
    return re.compile(
        f"({'|'.join(sorted(filter(_UNSPACED.search, _words('names')), key=len, reverse=True))})"
    )


@lru_cache(maxsize=4096)
def cell_meanings(cell: str) -> frozenset[str]:
    """A short one is also known by its thumb, by its words, or without a remark, as in "FAIL (wrong date)"."""
    known = _words("cells")
    if len(cell) <= 60 and (found := known.get(keyword_key(cell))):
        return frozenset(found)
    if len(cell) <= 30 and len(thumbs := set(cell) & {"👍", "👎"}) == 1:
        return frozenset(known[thumbs.pop()])
    said = known.get(keyword_key(opening(cell)), set()) & {"pass", "fail", "up", "down"}
    return frozenset(said or (_phrase(cell) if len(cell) <= 60 else ()))


def opening(cell: str) -> str:
    """What stands before a remark."""
    return re.split(r" ?\(|[:,.] | [-–—] |\n", cell[:60], maxsplit=1)[0]


def _phrase(cell: str) -> set[str]:
    """Such as "negative_feedback", "NON_RELEVANT" and "partly right"."""
    known = _words("cells")
    words = [word for word in re.findall(r"[^\W_]+", cell) if "aside" not in known.get(keyword_key(word), ())]
    first, rest = (known.get(keyword_key("".join(part)), set()) for part in (words[:1], words[1:]))
    if len(words) == 1:
        return first & _OPPOSITES.keys()
    if "partly" in first and rest & _OPPOSITES.keys():
        return {"neutral"}
    return {_OPPOSITES[meaning] for meaning in rest & {"up", "good", "pass"}} if "not" in first else set()


def name_meanings(name: str) -> list[set[str]]:
    """The meanings of each word in a name. What stands in brackets, such as a unit, is not held against it."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    spaced = " ".join(_unspaced_words().split(_plain(spaced)))
    main, *bracketed = (re.split(r"[\s_!-/:-@\[-`{-~¿？：]+", part) for part in spaced.split("(", 1))
    if _SCALE.search(name):
        # Beside its scale, a "note" is a mark, as in French and German.
        main = ["rating" if word == "note" else word for word in main if not word.isdigit()]
    found = [meanings for word in filter(None, main) for meanings in _compound(word) or [_inflected(word)]]
    return found + [meanings for part in bracketed for word in part for meanings in _compound(word) or []]


def meanings_of(name: str) -> frozenset[str]:
    """Those of all its words together."""
    return frozenset[str]().union(*name_meanings(name))


def _inflected(word: str) -> set[str]:
    """Long words that differ only in their last letters, as "relevante" and "relevant" do, mean the same."""
    known, stem = _words("names"), 6 if word.isascii() else 5
    stems = (
        word[:-cut] for cut in (1, 2) if len(word) - cut >= stem and not word.endswith(("ed", "er", "or"))
    )
    return next((known[found] for found in stems if found in known), {UNKNOWN})


def may_judge(name: str) -> bool:
    """Whether a column of this name may hold votes, grades or expected answers."""
    meanings = meanings_of(name)
    judging = {"vote", "rating", "good", "like", "bad", "verdict", "expected", "score", "metric"}
    return bool(meanings & judging) and not meanings & {"id", "measure", "time"}


def names_a_vote(name: str) -> bool:
    """Whether the name speaks of a user's vote, rating or feedback, and of nothing else."""
    words, voting = name_meanings(name), {"vote", "rating", "good", "like", "bad"}
    beside = {"user", "score", "text", "comment", "reply", "session", "category", "not", "filler"}
    return any(word & voting for word in words) and all(word & (voting | beside) for word in words)


def _compound(word: str, shortest: int = 1) -> list[set[str]] | None:
    """A word, or words run together as in userid and Antwortzeit."""
    known = _words("names")
    if len(word) >= shortest and (
        found := known.get(word) or (len(word) > 3 and known.get(word.removesuffix("s")))
    ):
        return [found]
    for cut in range(min(len(word) - 2, 20), 2, -1):
        if word[:cut] in known and len(word) < 40 and (rest := _compound(word[cut:], 2)):
            return [known[word[:cut]], *rest]
    return None
