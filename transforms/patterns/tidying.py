"""Takes the filler out of an agent's English texts and mends their slips, before they are embedded.

The encoder gives most weight to words that it does not know, so "bhai" or "refnud" would outweigh the subject.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from string import ascii_lowercase

import numpy as np
import scipy.sparse as sparse

from failtrail.transforms.language.chat import BORROWED, FILLER, SHORTHAND
from failtrail.transforms.language.stopwords import ENGLISH, LINKING, NEGATIONS, PARTICLES

# "U.S" and "top-up" are one word each.
_WORD = re.compile(r"(?<![\w'’-])[^\W\d_]+(?:['’.-][^\W\d_]+)*(?![\w'’-])")
_SMALL_WORDS = ENGLISH | NEGATIONS | PARTICLES
_LISTED = FILLER | BORROWED
_ENDINGS = (
    ("s", ""),
    ("ies", "y"),
    ("ed", ""),
    ("ed", "e"),
    ("ing", ""),
    ("ing", "e"),
    ("er", ""),
    ("ly", ""),
)
# Where fewer texts than this have a slip, a short odd word is more likely a rare one, such as "chore".
_CARELESS_SHARE = 0.15
_SHORTEST_SLIP, _SHORTEST_SLIP_AMONG_CAREFUL = 3, 8
_LONGEST_SLIP = 20
_FEWEST_USES = 4
_AT_AN_END = 0.85
# How like all other texts those with a word must be, beside how like each other, for it to be filler.
_INDEPENDENT = 0.6

Line = list[str]


@dataclass(frozen=True)
class Tidier:
    # What to write for a word; nothing for filler.
    replacements: Mapping[str, str]

    def __call__(self, text: str) -> str:
        """A text with nothing to change comes back as it is, and so keeps its cached vector."""
        words = _WORD.findall(text.lower())
        # One such word by itself may be English, as in "iphone se".
        is_mixed = sum(map(_LISTED.__contains__, words)) > 1
        if not is_mixed and self.replacements.keys().isdisjoint(words):
            return text

        def tidied(found: re.Match[str]) -> str:
            word = found[0].lower()
            is_acronym = len(word) > 1 and found[0].isupper() and not text.isupper()
            if is_acronym and word not in FILLER:
                return found[0]
            return "" if is_mixed and word in BORROWED else self.replacements.get(word, found[0])

        changed = _WORD.sub(tidied, text)
        if changed == text or not _WORD.search(changed):
            return text
        return re.sub(r"^\W+|(?<=\s)[\s,.!?]+", "", changed).strip()


def learn_tidier(texts: list[str], vocabulary: Set[str]) -> Tidier:
    """`vocabulary` has the words that the encoder knows whole. Without it, only listed words are changed."""
    replacements = dict.fromkeys(FILLER, "") | SHORTHAND
    if vocabulary:
        lines = _replaced(
            [_WORD.findall(text.lower()) for text in texts], replacements | dict.fromkeys(BORROWED, "")
        )
        slips = _slips(lines, vocabulary)
        filler = _own_filler(_replaced(lines, slips), vocabulary)
        replacements |= slips | dict.fromkeys(filler, "")
    return Tidier(replacements)


def _replaced(lines: list[Line], replacements: Mapping[str, str]) -> list[Line]:
    return [[new for word in line if (new := replacements.get(word, word))] for line in lines]


def _uses(lines: list[Line]) -> Counter[str]:
    return Counter(word for line in lines for word in dict.fromkeys(line))


def _is_known(word: str, vocabulary: Set[str]) -> bool:
    stems = (word.removesuffix(ending) + rest for ending, rest in _ENDINGS if word.endswith(ending))
    return (
        word in vocabulary
        or word in _SMALL_WORDS
        or not word.isalpha()
        or any(len(stem) > 2 and stem in vocabulary for stem in stems)
    )


def _slips(lines: list[Line], vocabulary: Set[str]) -> dict[str, str]:
    """A word that the encoder lacks is a slip for one that is a keystroke away, and that these texts use more."""
    uses, slips = _uses(lines), {}
    for word, count in uses.items():
        if _SHORTEST_SLIP <= len(word) <= _LONGEST_SLIP and not _is_known(word, vocabulary):
            meant = [
                (uses[other], other)
                for other in uses.keys() & _one_keystroke_from(word)
                if uses[other] > 2 * count or (count <= min(uses[other], 2) and _is_known(other, vocabulary))
            ]
            if meant:
                slips[word] = max(meant)[1]
    if sum(not slips.keys().isdisjoint(line) for line in lines) >= _CARELESS_SHARE * len(lines):
        return slips
    return {word: meant for word, meant in slips.items() if len(word) >= _SHORTEST_SLIP_AMONG_CAREFUL}


def _one_keystroke_from(word: str) -> Iterator[str]:
    """People seldom miss the first letter, and "deactivate" is no slip for "reactivate"."""
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]


def _own_filler(lines: list[Line], vocabulary: Set[str]) -> set[str]:
    """Odd words that open or close texts on any subject, and the words that only come with them."""
    uses = _uses(lines)
    at_an_end = _uses([_ends(line) for line in lines if len(line) > 2])
    outer = {
        word
        for word, count in uses.items()
        if at_an_end[word] >= max(_FEWEST_USES, _AT_AN_END * count) and word not in _SMALL_WORDS
    }
    odd = {word for word in outer if len(word) < 3 or not _is_known(word, vocabulary)}
    pairs = Counter(tuple(pair) for line in lines if len(line) > 2 for pair in (line[:2], line[-2:]))
    companions = {
        word: other
        for pair, count in pairs.items()
        for word, other in (pair, pair[::-1])
        if other in odd and word in outer and count >= _AT_AN_END * uses[word]
    }
    telling = [word for word, count in uses.items() if count > 1 and word not in _SMALL_WORDS]
    filler = _independent(
        odd, lines, [word for word in telling if word not in odd and word not in companions]
    )
    return filler | {word for word, other in companions.items() if other in filler}


def _ends(line: Line) -> Line:
    """The two words at either end, unless the sentence leads up to them, as in "my vpn" or "in sharepoint"."""
    places = {0, 1, len(line) - 2, len(line) - 1}
    return [line[at] for at in places if not at or line[at - 1] not in LINKING]


def _independent(suspects: Set[str], lines: list[Line], telling: list[str]) -> set[str]:
    """Those whose texts have a subject without them, and share no more words than any texts do."""
    if not suspects:
        return set()
    columns = {word: column for column, word in enumerate(telling)}
    cells = [(row, columns[word]) for row, line in enumerate(lines) for word in set(line) & columns.keys()]
    places = np.array(cells, dtype=np.int64).reshape(-1, 2).T
    lengths = np.bincount(places[0], minlength=len(lines))
    rest = sparse.csr_array((lengths[places[0]] ** -0.5, places), (len(lines), len(columns)))
    holders: dict[str, list[int]] = {word: [] for word in suspects}
    for row, line in enumerate(lines):
        for word in suspects & set(line):
            holders[word].append(row)

    total, found = rest.sum(axis=0), set()
    for word, rows in holders.items():
        size, others = len(rows), len(lines) - len(rows)
        if others < size or lengths[rows].mean() < 1.5:
            continue
        own, worded = rest[rows].sum(axis=0), np.count_nonzero(lengths[rows])
        within = (own @ own - worded) / (size * (size - 1))
        across = own @ (total - own) / (size * others)
        usual = ((total - own) @ (total - own) - np.count_nonzero(lengths) + worded) / (others * (others - 1))
        if across > _INDEPENDENT * max(within, usual):
            found.add(word)
    return found
