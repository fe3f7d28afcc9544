"""A finding that a person calls wrong is an example of what not to find."""

import polars as pl

from failtrail.transforms.conversations.meanings import meanings
from failtrail.transforms.language.kinds import Embed

# The cosine from which two pieces of evidence say the same.
_ALIKE = 0.85


def are_excused(findings: pl.DataFrame, embed: Embed) -> pl.Series:
    """For findings of one sign (evidence, cause and `is_wrong`): is each like one that is wrong?"""
    worded = findings.filter(pl.col("evidence") != "")
    excused: set[tuple[str, str]] = set()
    for (cause,), own in worded.group_by("cause"):
        wrong, texts = own.filter("is_wrong")["evidence"].unique(), own["evidence"].unique()
        if not wrong.is_empty():
            lessons, vectors = meanings(embed, wrong, texts)
            excused |= {(cause, text) for text in texts.filter((vectors @ lessons.T).max(axis=1) >= _ALIKE)}
    return pl.Series(
        [row in excused for row in findings.select("cause", "evidence").rows()], dtype=pl.Boolean
    )
