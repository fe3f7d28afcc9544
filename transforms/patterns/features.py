"""What texts are compared by: the encoder's meaning, and the spelling that it blurs."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import scipy.sparse as sparse
from numpy.typing import NDArray

from failtrail.transforms.language.routing import Side

Vectors = NDArray[np.float32]
Labels = NDArray[np.int64]
Block = TypeVar("Block")
Result = TypeVar("Result")

# The lengths of the n-grams, and their share of the cosine. More would keep Spanish apart from German.
_SPELLING = {"english": ((3, 4, 5), 0.27), "latin": ((3, 4, 5), 0.2), "other": ((1, 2), 0.55)}
_SPELLING_DIMENSIONS = 512
_BUCKET_BITS = 20
# Each holds a block in memory.
_MOST_THREADS = 8
_MIX = np.uint64(0x9E3779B97F4A7C15)


def unit(vectors: Vectors) -> Vectors:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.asarray(vectors / np.maximum(lengths, 1e-9)[:, None], dtype=np.float32)


def side_by_side(function: Callable[[Block], Result], blocks: Sequence[Block]) -> list[Result]:
    """NumPy and SciPy let go of the interpreter, so blocks of a large sum can take a core each."""
    if len(blocks) == 1:
        return [function(blocks[0])]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return list(pool.map(function, blocks))


def sums_by_label(vectors: Vectors, labels: Labels, count: int) -> Vectors:
    """A row a label, adding up its vectors; negative labels are left out."""
    rows = np.flatnonzero(labels >= 0)
    ones = np.ones(len(rows), dtype=np.float32)
    return np.asarray(sparse.csr_array((ones, (labels[rows], rows)), shape=(count, len(labels))) @ vectors)


def features(texts: list[str], meanings: Vectors, side: Side) -> Vectors:
    """Unit vectors whose cosine blends meaning with character n-grams."""
    lengths, share = _SPELLING[side]
    parts = [meanings * np.float32((1 - share) ** 0.5), _spelling(texts, lengths) * np.float32(share**0.5)]
    return unit(np.hstack(parts))


def _spelling(texts: list[str], lengths: tuple[int, ...]) -> Vectors:
    """TF-IDF of character n-grams within words, folded by signed hashing."""
    padded = [f" {text.lower()} " for text in texts]
    points = np.frombuffer("".join(padded).encode("utf-32-le"), dtype=np.uint32).astype(np.uint64)
    owners = np.repeat(np.arange(len(texts)), [len(text) for text in padded])
    spaces = np.cumsum(points == ord(" "))
    hashes, rows, buckets = np.zeros(len(points) + 1, dtype=np.uint64), [], []
    for length in range(1, min(max(lengths), len(points)) + 1):
        hashes = (hashes[:-1] ^ points[length - 1 :]) * _MIX
        if length in lengths:
            starts = np.arange(len(hashes))
            is_kept = owners[starts] == owners[starts + length - 1]
            is_kept &= spaces[starts + length - 2] == spaces[starts] if length > 1 else points != ord(" ")
            rows.append(owners[starts[is_kept]])
            buckets.append((hashes[is_kept] >> np.uint64(64 - _BUCKET_BITS)).astype(np.int32))
    row, bucket = np.concatenate(rows), np.concatenate(buckets)
    counts = sparse.csr_array((np.ones(len(row), np.float32), (row, bucket)), (len(texts), 1 << _BUCKET_BITS))
    rarity = 1 + np.log((1 + len(texts)) / (1 + np.bincount(counts.indices)[counts.indices]))
    weights = (1 + np.log(counts.data)) * rarity * np.where(counts.indices >> (_BUCKET_BITS - 1), 1, -1)
    folded = (weights.astype(np.float32), counts.indices % _SPELLING_DIMENSIONS, counts.indptr)
    return unit(sparse.csr_array(folded, (len(texts), _SPELLING_DIMENSIONS)).toarray())
