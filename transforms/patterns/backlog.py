"""Places more texts than can be clustered, or even embedded.

A linear model of words learns the groups from the texts that were embedded, and places the easy
rest. The texts that it doubts most go to the encoder, in rounds, and teach it more. Words that it
has not met make it doubt, so a rare new subject comes early.
"""

from collections.abc import Callable

import numpy as np
import polars as pl
import scipy.sparse as sparse
from numpy.typing import NDArray

from failtrail.transforms.language.ridge import ridge
from failtrail.transforms.patterns.clustering import cluster
from failtrail.transforms.patterns.features import Labels, Vectors, side_by_side, sums_by_label, unit

_BUCKETS = 1 << 20
_VOCABULARY = 30_000
_CHUNK = 20_000
_CLASSES_A_BLOCK = 32
_PENALTY = 0.3
_ROUNDS = 4
_LESSONS = 40_000
# The word model's lead over its second choice, from which the encoder is not asked.
_SURE = 0.15
# Its score below which a text that was never embedded stays unassigned.
_PLAUSIBLE = 0.15
# A cosine with a group's centre from which a text belongs to it.
_NEAR = 0.45
_SMALLEST_NEW_GROUP = 5


def place_backlog(
    texts: pl.Series,
    sample: Vectors,
    sample_labels: Labels,
    embed: Callable[[Labels], Vectors],
    max_embedded: int,
    max_clustered: int,
) -> tuple[Labels, Vectors, NDArray[np.bool_]]:
    """For all `texts`, of which the first are the clustered sample: the label (-1 for none), the
    typicality, and whether it was embedded.

    Labels above the sample's are subjects that it lacked.
    """
    labels, typicality = np.full(len(texts), -1), np.zeros(len(texts), dtype=np.float32)
    labels[: len(sample)] = sample_labels
    groups = _Groups(sample, sample_labels)
    is_waiting = np.arange(len(texts)) >= len(sample)
    words = _word_matrix(texts)
    strays, stray_vectors = np.empty(0, dtype=np.int64), sample[:0]
    waiting = np.flatnonzero(is_waiting)
    for rounds_left in range(_ROUNDS, -1, -1):
        if not len(waiting):
            break
        taught = np.flatnonzero(~is_waiting)
        guess, score, lead = _guess(words, taught, groups.classes(labels[taught]), waiting)
        labels[waiting] = np.where(score >= _PLAUSIBLE, guess, -1)
        # Texts that the encoder has read make the better examples.
        typicality[waiting] = _NEAR * np.clip(score, 0, 1)
        # Words cannot be sure that a text fits nowhere, since it may be the first of a new subject.
        is_doubtful = (lead < _SURE) | (guess < 0)
        doubtful = np.flatnonzero(is_doubtful)
        if not (rounds_left and len(doubtful) and max_embedded):
            break
        count = min(max_embedded // rounds_left, max(len(doubtful) // 2, 1000)) or max_embedded
        asked = waiting[doubtful[np.argsort((score + lead)[doubtful], kind="stable")[:count]]]
        is_waiting[asked], max_embedded = False, max_embedded - len(asked)
        waiting = waiting[is_doubtful & is_waiting[waiting]]
        for start in range(0, len(asked), max_clustered):
            rows = asked[start : start + max_clustered]
            rows, vectors = np.concatenate([strays, rows]), np.vstack([stray_vectors, embed(rows)])
            labels[rows], typicality[rows] = groups.place(vectors)
            kept = np.flatnonzero(labels[rows] < 0)[-max_clustered // 4 :]
            strays, stray_vectors = rows[kept], vectors[kept]
    return labels, typicality, ~is_waiting


class _Groups:
    def __init__(self, vectors: Vectors, labels: Labels) -> None:
        self.centres = unit(sums_by_label(vectors, labels, labels.max() + 1))
        self.is_open = np.bincount(labels) > 2

    def classes(self, labels: Labels) -> Labels:
        return np.where(self.is_open[labels], labels, -1)

    def place(self, vectors: Vectors) -> tuple[Labels, Vectors]:
        """The nearest group of each; those near to none may form groups of their own."""
        labels, similarity = self._nearest(vectors)
        far = vectors[labels < 0]
        if len(far) >= _SMALLEST_NEW_GROUP:
            found = cluster(far)
            totals, sizes = sums_by_label(far, found, found.max() + 1), np.bincount(found)
            cohesion = ((totals**2).sum(axis=1) - sizes) / np.maximum(sizes * (sizes - 1), 1)
            new = unit(totals[(sizes >= _SMALLEST_NEW_GROUP) & (cohesion >= _NEAR**2)])
            self.centres = np.vstack([self.centres, new])
            self.is_open = np.concatenate([self.is_open, np.ones(len(new), dtype=bool)])
            labels, similarity = self._nearest(vectors)
        return labels, similarity

    def _nearest(self, vectors: Vectors) -> tuple[Labels, Vectors]:
        if not len(open_labels := np.flatnonzero(self.is_open)):
            return np.full(len(vectors), -1), np.zeros(len(vectors), dtype=np.float32)
        similarity = vectors @ self.centres[open_labels].T
        best = similarity.max(axis=1)
        return np.where(best >= _NEAR, open_labels[similarity.argmax(axis=1)], -1), best


def _word_matrix(texts: pl.Series) -> sparse.csr_array:
    """TF-IDF of words (or Chinese characters) and of adjacent pairs."""
    parts = []
    for start in range(0, len(texts), 5 * _CHUNK):
        chunk = texts.slice(start, 5 * _CHUNK)
        words = chunk.str.to_lowercase().str.extract_all(r"\p{Han}|[\p{L}--\p{Han}]+").list.head(40)
        rows = np.repeat(np.arange(len(chunk)), words.list.len().to_numpy())
        hashes = words.explode().drop_nulls().hash(0).to_numpy()
        adjacent = np.flatnonzero(rows[1:] == rows[:-1])
        pairs = hashes[adjacent] * np.uint64(1_000_003) + hashes[adjacent + 1]
        weights = np.repeat(np.array([1, 0.5], np.float32), [len(hashes), len(pairs)])
        buckets = (np.concatenate([hashes, pairs]) % _BUCKETS).astype(np.int32)
        places = (np.concatenate([rows, rows[adjacent]]).astype(np.int32), buckets)
        parts.append(sparse.csr_array((weights, places), shape=(len(chunk), _BUCKETS)))
    matrix = sparse.vstack(parts, format="csr")
    counts = np.bincount(matrix.indices, minlength=_BUCKETS)
    # A word that one text has is a name or a slip: it says nothing of a group.
    rarity = np.where(counts > 1, np.log(1 + len(texts) / np.maximum(counts, 1)), 0).astype(np.float32)
    matrix.data *= rarity[matrix.indices]
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    matrix.data /= np.repeat(np.maximum(lengths, 1e-9), np.diff(matrix.indptr))
    return matrix


def _guess(
    words: sparse.csr_array, taught: Labels, labels: Labels, rows: Labels
) -> tuple[Labels, Vectors, Vectors]:
    """For `rows`: the likeliest label, its score, and its lead over the next."""
    lessons = np.random.default_rng(0).permutation(len(taught))[:_LESSONS]
    classes, targets = np.unique(labels[lessons], return_inverse=True)
    examples = words[taught[lessons]]
    counts = np.bincount(examples.indices, minlength=_BUCKETS)
    vocabulary = np.sort(np.argsort(-counts, kind="stable")[: min(_VOCABULARY, (counts > 0).sum())])
    weights = _weights(examples[:, vocabulary], targets, len(classes))
    guess, score, lead = np.full(len(rows), -1), *np.zeros((2, len(rows)), dtype=np.float32)
    for start in range(0, len(rows), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        scores = words[rows[chunk]][:, vocabulary] @ weights
        best = (np.arange(len(scores)), scores.argmax(axis=1))
        guess[chunk], score[chunk] = classes[best[1]], scores[best]
        scores[best] = 0
        lead[chunk] = score[chunk] - scores.max(axis=1)
    return guess, score, lead


def _weights(examples: sparse.csr_array, targets: Labels, count: int) -> Vectors:
    """A column of word weights a class."""
    wanted = sparse.eye_array(count, dtype=np.float32, format="csr")[targets]
    blocks = np.array_split(np.arange(count), -(-count // _CLASSES_A_BLOCK))
    return np.hstack(side_by_side(lambda block: ridge(examples, wanted[:, block], _PENALTY), blocks))
