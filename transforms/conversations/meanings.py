"""Vectors for messages, and for more messages than are worth embedding.

The texts with the most unfamiliar words go to the encoder. A table of word vectors is fitted to what it
gives, and estimates the rest. No finding rests on an estimate: `sharpen` embeds the texts that one may rest on.
"""

import numpy as np
import polars as pl
import scipy.sparse as sparse
from numpy.typing import NDArray

from failtrail.transforms.language.kinds import Embed, Numbers
from failtrail.transforms.language.ridge import ridge
from failtrail.transforms.language.routing import is_english
from failtrail.transforms.language.wording import word_matrix

COMPARED_CHARACTERS = 200
# Distinct texts of one batch that go to the encoder.
MOST_EMBEDDED = 7000
_PENALTY = 0.2
_CHUNK = 5000


def meanings(embed: Embed, *columns: pl.Series, in_english: bool | None = None) -> list[Numbers]:
    """Vectors for each column, all in one space: unless told, the multilingual one if most texts need it."""
    texts = _compared(pl.concat([column.rename("text") for column in columns]))
    if in_english is None:
        in_english = texts.to_frame().select(is_english(pl.first()).mean() > 0.5).item()
    vectors = embed(texts.to_list(), bool(in_english))
    return np.split(vectors, np.cumsum([len(column) for column in columns])[:-1])


class Meanings:
    """A vector for each of these texts. An estimate is shorter than 1, as far as it is unsure."""

    def __init__(self, embed: Embed, texts: pl.Series, in_english: bool) -> None:
        self._embed, self._in_english = embed, in_english
        self._texts = _compared(texts).unique(maintain_order=True)
        self._is_estimate = np.ones(len(self._texts), dtype=bool)
        if len(self._texts) <= MOST_EMBEDDED:
            self._vectors = self._embedded(np.arange(len(self._texts)))
            return
        words = _weighted_words(self._texts)
        taught = np.sort(np.argsort(-_novelty(words), kind="stable")[:MOST_EMBEDDED])
        known = self._embedded(taught)
        centre = known.mean(axis=0)
        self._vectors = words @ ridge(words[taught], known - centre, _PENALTY)
        self._vectors += centre
        self._vectors[taught] = known

    def of(self, texts: pl.Series) -> Numbers:
        return self._vectors[self._rows(texts)]

    def cosines(self, these: pl.Series, those: pl.Series) -> Numbers:
        one, other = self._rows(these), self._rows(those)
        return np.concatenate(
            [
                np.einsum("ij,ij->i", *(self._vectors[rows[start : start + _CHUNK]] for rows in (one, other)))
                for start in range(0, len(one), _CHUNK)
            ]
        )

    def sharpen(self, texts: pl.Series) -> None:
        rows = np.unique(self._rows(texts))
        if len(rows := rows[self._is_estimate[rows]]):
            self._vectors[rows] = self._embedded(rows)

    def _embedded(self, rows: NDArray[np.int64]) -> Numbers:
        self._is_estimate[rows] = False
        return self._embed(self._texts.gather(rows).to_list(), self._in_english)

    def _rows(self, texts: pl.Series) -> NDArray[np.int64]:
        known = self._texts.to_frame("text").with_row_index()
        rows = _compared(texts).to_frame("text").join(known, "text", "left", maintain_order="left")
        return rows["index"].to_numpy().astype(np.int64)


def _compared(texts: pl.Series) -> pl.Series:
    return texts.fill_null("").str.head(COMPARED_CHARACTERS)


def _weighted_words(texts: pl.Series) -> sparse.csr_array:
    """Unit rows, with a column for each word that occurs. A rare word weighs more."""
    words = word_matrix(texts, pairs=False)
    _, columns, counts = np.unique(words.indices, return_inverse=True, return_counts=True)
    rarity = np.log(1 + len(texts) / counts[columns]).astype(np.float32)
    weighted = sparse.csr_array((rarity, columns, words.indptr), (len(texts), len(counts)))
    weighted.data = np.sqrt(rarity / np.repeat(weighted.sum(axis=1), np.diff(words.indptr)))
    return weighted


def _novelty(words: sparse.csr_array) -> Numbers:
    """How little the texts before each one, in a shuffled order, have shown of its words."""
    order = np.random.default_rng(0).permutation(words.shape[0])
    by_word = words[order].tocsc()
    times_seen = np.arange(by_word.nnz) - np.repeat(by_word.indptr[:-1], np.diff(by_word.indptr))
    by_word.data = by_word.data**2 / np.sqrt(1 + times_seen)
    return np.asarray(by_word.sum(axis=1), dtype=np.float32)[np.argsort(order)]
