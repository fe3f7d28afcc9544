"""Texts as sentences, and as the words and pairs of words that they hold."""

from zlib import crc32

import numpy as np
import polars as pl
import scipy.sparse as sparse
from numpy.typing import NDArray

BUCKETS = 1 << 18
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}"
_WORD = rf"[{_UNSPACED}]|[\p{{L}}--[{_UNSPACED}]]+|[0-9]+|[?？]"
_READ_WORDS, _OPENING_WORDS = 60, 7
# Enough of a word to stand for its other forms.
_STEM_LETTERS = 6
_DENIALS = [*"not no never unable nothin nicht kein keine ne não non 不 没 无 未".split()]


def sentences(text: pl.Expr) -> pl.Expr:
    ended = text.str.replace_all(r"([.!?])[\"”’)*]*\s+|([。！？])", "${1}${2}\n")
    return ended.str.extract_all(r"[^\n]*\p{L}[^\n]*").list.eval(pl.element().str.strip_chars(" \t\r*#>_"))


def word_matrix(texts: pl.Series, *, pairs: bool = True) -> sparse.csr_array:
    """A row a text, with a column for each word and pair. The columns are the same in every process."""
    spelt = (
        texts.fill_null("")
        .str.to_lowercase()
        .str.replace_all(r"\bcan(?:not|['’]?t)\b", "can not")
        .str.replace_all(r"n['’]t\b", " not")
        .str.replace_all(r"\b(do|does|did|is|was|could)nt\b", "$1 not")
        .str.replace_all("[0-9]*[1-9][0-9]*", "1")
    )
    words = spelt.str.extract_all(_WORD).list.head(_READ_WORDS)
    rows = np.repeat(np.arange(len(texts)), words.list.len().to_numpy())
    stems = words.explode().drop_nulls().str.head(_STEM_LETTERS)
    codes = {stem: crc32(stem.encode()) for stem in stems.unique()}
    columns = stems.replace_strict(codes, return_dtype=pl.Int64).to_numpy() if codes else rows
    if pairs:
        # "I can help" and "I can not help" must not share their "help".
        denials = np.cumsum(stems.is_in(_DENIALS).to_numpy())
        is_denied = denials > np.concatenate([[0], denials])[np.searchsorted(rows, rows)]
        alone = columns + is_denied
        before = np.where(np.diff(rows, prepend=-1) == 0, np.roll(columns, 1), 1)
        is_early = np.tile(np.arange(len(rows)) - np.searchsorted(rows, rows) < _OPENING_WORDS, 2)
        rows, columns = np.tile(rows, 2), np.concatenate([alone, before * 1_000_003 + columns])
        # How a sentence opens must not be drowned by all that it goes on to say.
        return _unit_rows(rows, columns, len(texts)) + _unit_rows(
            rows[is_early], columns[is_early] * 31, len(texts)
        )
    return _unit_rows(rows, columns, len(texts))


def _unit_rows(rows: NDArray[np.int64], columns: NDArray[np.int64], height: int) -> sparse.csr_array:
    matrix = sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns % BUCKETS)), (height, BUCKETS))
    counts = np.diff(matrix.indptr)
    matrix.data = np.repeat(np.maximum(counts, 1) ** -0.5, counts).astype(np.float32)
    return matrix
