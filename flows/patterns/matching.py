"""Finds the pattern that a text is nearest to by subject."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from failtrail.flows.patterns.vectors import embed
from failtrail.transforms.language.routing import is_english
from failtrail.transforms.patterns.features import sums_by_label, unit
from failtrail.transforms.patterns.texts import subject_words
from failtrail.warehouse import Writer

_MATCH = 0.55
_ACROSS_LANGUAGES_EXEMPLARS = 4


def nearest_patterns(db: Writer, agent: str, texts: Sequence[str] | pl.Series) -> pl.DataFrame:
    """For each text, in order: the agent's nearest pattern by subject, the cosine, and `is_match`."""
    asked = pl.Series("text", texts, pl.String).to_frame().with_row_index()
    asked = asked.with_columns(text=subject_words(pl.col("text"))).with_columns(
        in_english=is_english(pl.col("text"))
    )
    exemplars = db.frame("patterns/exemplars", agent=agent).drop_nulls("anchor_id").drop_nulls("pattern_id")
    exemplars = exemplars.with_columns(in_english=is_english(pl.col("text")))
    found = [pl.DataFrame(schema={"index": pl.UInt32, "pattern_id": pl.String, "similarity": pl.Float32})]
    for (in_english,), part in asked.drop_nulls().group_by("in_english", maintain_order=True):
        alike = exemplars.filter(in_english=in_english)
        foreign = exemplars.join(alike, on="pattern_id", how="anti", maintain_order="left")
        foreign = foreign.group_by("anchor_id", maintain_order=True).head(_ACROSS_LANGUAGES_EXEMPLARS)
        for known, one_space in ((alike, in_english), (foreign, False)):
            if not known.is_empty():
                found.append(_nearest_in(db, known, part, bool(one_space)))
    best = pl.concat(found).sort("similarity", descending=True).unique("index", keep="first")
    return asked.join(best, on="index", how="left", maintain_order="left").select(
        "pattern_id",
        similarity=pl.col("similarity").cast(pl.Float64).fill_null(0),
        is_match=(pl.col("similarity") >= _MATCH).fill_null(False),
    )


def _nearest_in(db: Writer, exemplars: pl.DataFrame, asked: pl.DataFrame, in_english: bool) -> pl.DataFrame:
    _, firsts, labels = np.unique(exemplars["anchor_id"].to_numpy(), return_index=True, return_inverse=True)
    centres = unit(sums_by_label(embed(db, exemplars["text"].to_list(), in_english), labels, len(firsts)))
    similarity = embed(db, asked["text"].to_list(), in_english) @ centres.T
    nearest = exemplars["pattern_id"].gather(firsts[similarity.argmax(axis=1)])
    return asked.select("index", pattern_id=nearest, similarity=pl.Series(similarity.max(axis=1)))
