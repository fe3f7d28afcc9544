"""Which questions become cases, and which answers they may expect."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from failtrail.model.enums import Kind
from failtrail.model.hashing import normalised
from failtrail.model.regression import PORTAL, Behaviour, portal_length
from failtrail.transforms.ingest.redact import MARK
from failtrail.transforms.language.kinds import Listener
from failtrail.transforms.patterns.declines import declines_in
from failtrail.transforms.patterns.features import Vectors
from failtrail.transforms.patterns.symptoms import is_platform_error
from failtrail.transforms.regression import wording
from failtrail.transforms.regression.questions import Question

_VARIETY = 0.5
# The cosine from which an agent cannot be asked to treat two questions in opposite ways.
NEAR_COPY = 0.85
# A help desk's "Fixed" or "Closed as duplicate" answers nothing.
_SHORTEST_RESOLUTION = 4


def merit(question: Question, has_answer: bool) -> float:
    """Typical first; then ready to run: with an answer, on its own, within the portal's limit, one intent.
    A ticket was written to a person, not to the agent, and nobody vouches for a finding."""
    return float(
        (question.signal.typicality or 0)
        + 0.3 * has_answer
        - 0.2 * (question.signal.kind == Kind.TICKET)
        - 0.3 * (question.signal.kind == "finding")
        - 0.3 * question.needs_earlier_turns
        - 0.02 * len(question.earlier_turns)
        # An export puts a made-up value in its place, which the agent's sources will not know.
        - 0.4 * bool(re.search(MARK, question.input))
        - 0.5 * (portal_length(question.input) > PORTAL.characters)
        - 0.3 * wording.has_several_intents(question.input)
    )


def choose(
    merits: Sequence[float], vectors: Vectors, held: Vectors, avoided: Vectors, count: int, duplicate: float
) -> list[int]:
    """Positions of up to `count` vectors that are good, and unlike each other and those `held`.
    None is a duplicate of another, or of one to be `avoided`."""
    nearest = (vectors @ held.T).max(axis=1, initial=0.0)
    is_free = (vectors @ avoided.T).max(axis=1, initial=0.0) < duplicate
    chosen: list[int] = []
    while len(chosen) < count and (is_free := is_free & (nearest < duplicate)).any():
        best = int(np.argmax(np.where(is_free, np.asarray(merits) - _VARIETY * nearest, -np.inf)))
        chosen.append(best)
        is_free[best] = False
        nearest = np.maximum(nearest, vectors @ vectors[best])
    return chosen


def usable_answers(offers: pl.DataFrame, listener: Listener) -> pl.DataFrame:
    """Answers that people gave or liked, best first, with their `source` and `behaviour`."""
    kind, answer = pl.col("kind"), pl.col("answer")
    source = (
        pl.when(kind == Kind.THUMBS_UP)
        .then(pl.lit("liked_answer"))
        .when(kind == Kind.TICKET)
        .then(pl.lit("ticket_resolution"))
        .otherwise(pl.lit("correction"))
    )
    words = answer.str.count_matches(r"\p{Han}{1,2}|[^\s\p{Han}]+")
    is_thin = (kind == Kind.TICKET) & (words < _SHORTEST_RESOLUTION) & ~answer.str.contains("[0-9]")
    is_fallback = pl.lit(declines_in(offers["answer"], listener)["is_fallback"])
    usable = offers.filter(words > 0, ~is_thin, ~is_fallback, ~is_platform_error(answer))
    return (
        usable.with_columns(
            source=source,
            behaviour=pl.Series(wording.behaviours(usable["answer"], listener), dtype=pl.String),
            plain=normalised(answer),
        )
        .with_columns(votes=pl.len().over("key", "plain"))
        .sort(
            pl.col("source").replace_strict({"correction": 0, "ticket_resolution": 1, "liked_answer": 2}),
            "votes",
            "occurred_at",
            "signal_id",
            descending=[False, True, True, False],
        )
    )


def fits(source: str, shown: str, wanted: str) -> bool:
    """A liked refusal does not suit a case that must be answered; a person's own words are trusted."""
    return shown == wanted or (source != "liked_answer" and wanted == Behaviour.ANSWER)


def most_alike(key: str, keys: Sequence[str], count: int) -> list[int]:
    """A shortlist by spelling, so that few texts need embedding."""
    from rapidfuzz import fuzz, process

    return [
        position for _, _, position in process.extract(key, keys, scorer=fuzz.token_set_ratio, limit=count)
    ]
