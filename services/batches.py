"""Texts of one length go to a model together: it then reads its weights once for all, and needs no padding."""

from collections import defaultdict
from collections.abc import Iterable

# The name of a graph in which no text's result depends on the others.
TAKES_BATCHES = "scaled_by_token"
# Enough to make up for reading the weights, and few enough to stay in the processor's cache.
TOKENS_A_CALL = 256


def batches_of(lengths: Iterable[int], most_tokens: int = TOKENS_A_CALL) -> list[list[int]]:
    """The places of the texts in each batch."""
    by_length: dict[int, list[int]] = defaultdict(list)
    for at, length in enumerate(lengths):
        by_length[length].append(at)
    return [
        alike[first : first + size]
        for length, alike in by_length.items()
        for size in [max(most_tokens // max(length, 1), 1)]
        for first in range(0, len(alike), size)
    ]
