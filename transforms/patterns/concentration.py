"""Whether a fault gathers on one subject, judged against all that the agent is asked."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import bdtrc

from failtrail.transforms.patterns.features import Vectors, unit

Mask = NDArray[np.bool_]

# Cosines: of two questions on one subject, and of a question with its subject's centre.
_NEIGHBOURS, _ON_SUBJECT = 0.5, 0.55
_MARGIN = 0.15
# Conversations on a subject from which its rate says something.
FEWEST_ASKED = 8
FEWEST_CONVERSATIONS = 3
_FEWEST_IF_ALL_FAIL = 5
_LIFT = 2.0
# Many subjects are tried, so one must stand out by much more than chance.
_BY_CHANCE = 0.0005
# One that is mostly served well must stand out further still, or it would split a fault that is everywhere.
_OFTEN, _BY_CHANCE_IF_SELDOM = 0.25, 0.000001


@dataclass(frozen=True)
class Rate:
    """Conversations on a subject and those of them that failed, beside the same for all subjects."""

    asked: int
    failed: int
    all_asked: int
    all_failed: int

    @property
    def own(self) -> float:
        return self.failed / max(self.asked, 1)

    @property
    def usual(self) -> float:
        return self.all_failed / max(self.all_asked, 1)

    @property
    def is_ordinary(self) -> bool:
        """The sample holds the subject, and does not show it to fail more than the rest."""
        if self.asked < 2 or self.failed == self.asked >= _FEWEST_IF_ALL_FAIL:
            return False
        return self.own < self.usual + 0.2 * min(self.usual, 1 - self.usual) or self.chance > 0.2

    @property
    def chance(self) -> float:
        """Of this many failures or more, if the subject failed only as often as the others."""
        elsewhere = (self.all_failed - self.failed + 0.5) / (self.all_asked - self.asked + 1)
        return float(bdtrc(self.failed - 1, self.asked, elsewhere)) if self.failed else 1.0


def rate_near(own: Vectors, asked: Vectors, units: pl.Series, has_failed: Mask) -> Rate:
    """`own` are questions on the subject. A narrow one reaches only a little beyond them."""
    centre = centre_of(own)
    near = asked @ centre >= max(_ON_SUBJECT, np.quantile(own @ centre, 0.1) - _MARGIN)
    return Rate(
        *(units.filter(rows).n_unique() for rows in (near, near & has_failed, near | ~near, has_failed))
    )


def centre_of(vectors: Vectors) -> Vectors:
    centre: Vectors = unit(vectors.mean(axis=0, keepdims=True))[0]
    return centre


def concentrations(
    faulty: Vectors, faulty_units: pl.Series, asked: Vectors, units: pl.Series
) -> Iterator[Mask]:
    """Each subject on which one kind of fault is far commoner than elsewhere, as rows of `faulty`."""
    has_failed = units.is_in(faulty_units.implode()).to_numpy()
    is_free, is_untried = np.ones((2, len(faulty)), dtype=bool)
    neighbours = faulty @ faulty.T >= _NEIGHBOURS
    free_neighbours = neighbours.sum(axis=1)
    while (company := free_neighbours * is_untried).max() >= FEWEST_CONVERSATIONS - 1:
        rows = neighbours[company.argmax()] & is_free
        is_untried &= ~rows
        for _ in range(3):
            # Wider than the test, so that a subject takes its outlying wordings along.
            rows = rows | (is_free & (faulty @ centre_of(faulty[rows]) >= _NEIGHBOURS))
        rate = rate_near(faulty[rows], asked, units, has_failed)
        is_large = faulty_units.filter(rows).n_unique() >= FEWEST_CONVERSATIONS
        by_chance = _BY_CHANCE if rate.own >= _OFTEN else _BY_CHANCE_IF_SELDOM
        if is_large and rate.own >= _LIFT * rate.usual and rate.chance <= by_chance:
            free_neighbours -= neighbours[:, rows].sum(axis=1)
            is_free &= ~rows
            is_untried &= ~rows
            yield rows
