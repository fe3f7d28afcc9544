"""One stock passage, given in answer to questions that are not alike."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from failtrail.model.findings import Sign
from failtrail.model.hashing import keyed_hash
from failtrail.model.symptoms import Cause
from failtrail.transforms.conversations.findings import REPLY_SURE, SEEN
from failtrail.transforms.conversations.meanings import meanings
from failtrail.transforms.ingest.redact import MARK
from failtrail.transforms.language.kinds import Embed, Numbers
from failtrail.transforms.language.routing import is_english

# A reply this near to its question is about it, however often it is given.
_RELEVANT, _SURELY_RELEVANT = 0.3, 0.45
# Questions this alike are on one subject. One that draws this share of a passage's uses is what it is for.
_ALIKE, _HOME_SHARE = 0.4, 0.35
# So is one wording that keeps drawing it.
_SAME, _USUAL_USES, _USUAL_SHARE = 0.75, 5, 0.12
# An answer that mostly fits is stock only if it is misplaced this often.
_MISPLACED_USES = 15
_SHORTEST_BYTES = 30
_ONLY_ASKS = r"(?i)^[^.!。]*[?？]$|^(?:please|kindly) (?:confirm|provide|enter|give|tell|state)\b[^.!]*.$"
FEWEST_QUESTIONS = 4
# The mean cosine below which questions are not wordings of one; and the same once users have complained.
_UNLIKE, _UNLIKE_IF_REPORTED = 0.3, 0.55
_FEWEST_IF_REPORTED = 3
_COMPARED = 60


def passage_ids(replies: pl.DataFrame) -> pl.Series:
    """For each reply that could be a stock passage, a hash of its words; else null."""
    reply = pl.col("reply")
    # Asking for details, confirming, handing off and taking leave are meant to be the same for all.
    routine = pl.max_horizontal(
        "reply_question", "reply_handoff", "reply_stalls", "reply_done", "reply_pleasantry"
    )
    is_routine = (routine >= 0.5) | pl.col("reply_gist").str.contains(_ONLY_ASKS)
    could_be = ~is_routine & (pl.col("reply_fault") < REPLY_SURE) & pl.col("is_request")
    # A passage is the same with a pleasantry before or after it.
    passage = pl.col("reply_gist")
    words = (
        passage.str.replace_all(rf"(?:{MARK}|[\W0-9])+", " ")
        .str.strip_chars()
        .str.to_lowercase()
        .str.head(300)
    )
    texts = replies.select(pl.when(could_be, reply.str.len_bytes() >= _SHORTEST_BYTES).then(words))
    return keyed_hash(texts.to_series(), "").alias("passage_id")


def suspects(replies: pl.DataFrame) -> pl.DataFrame:
    """item_id and passage_id of the uses of those passages that have just been given off their subject."""
    is_suspect = (pl.col("relevance") < _SURELY_RELEVANT).any().over("passage_id")
    return replies.drop_nulls("passage_id").filter(is_suspect).select("item_id", "passage_id")


def stock_passages(uses: pl.DataFrame, embed: Embed) -> pl.DataFrame:
    """Signs, from rows of item_id, position, passage_id, question and reply. Uses that fit are left out."""
    stock = [uses.clear()]
    for own, asked, passage in _embedded(_recurring(uses, FEWEST_QUESTIONS), embed):
        relevance = asked @ passage
        is_misplaced = ~_fit(asked, relevance)
        is_mostly_misplaced = is_misplaced.mean() >= 0.5 or _are_scattered(_sample(asked))
        if is_mostly_misplaced:
            is_misplaced = relevance < np.where(is_misplaced, _SURELY_RELEVANT, _RELEVANT)
        # Only those that are plainly off the subject count as proof.
        is_proof = is_misplaced & (relevance < _RELEVANT)
        is_distinct = own["question"].is_first_distinct().to_numpy()
        if (
            own["item_id"].filter(is_proof & is_distinct).n_unique() >= FEWEST_QUESTIONS
            and (is_mostly_misplaced or is_proof.sum() >= _MISPLACED_USES)
            and _likeness(_sample(asked[is_proof & is_distinct])) < _UNLIKE
        ):
            stock.append(own.filter(is_misplaced))
    return _signs(pl.concat(stock))


def _embedded(uses: pl.DataFrame, embed: Embed) -> Iterator[tuple[pl.DataFrame, Numbers, Numbers]]:
    """For each passage: its uses, their questions' vectors, and its own. One call embeds a whole language."""
    is_mostly_english = is_english(pl.col("question")).mean().over("passage_id") > 0.5
    for (in_english,), alike in uses.group_by(is_mostly_english, maintain_order=True):
        firsts = (
            alike.with_row_index("rows")
            .group_by("passage_id", maintain_order=True)
            .agg("rows", pl.first("reply"))
        )
        asked, passages = meanings(embed, alike["question"], firsts["reply"], in_english=in_english)
        for rows, passage in zip(firsts["rows"], passages, strict=True):
            yield alike[rows], asked[rows.to_numpy()], passage


def _fit(asked: Numbers, relevance: Numbers) -> NDArray[np.bool_]:
    """The questions that a passage is for. A right answer may share few words with its question, so their
    likeness to each other counts too.
    """
    is_alike = asked @ _sample(asked).T >= _ALIKE
    is_same = asked @ _sample(asked).T >= _SAME
    is_usual = (is_same.sum(axis=1) >= _USUAL_USES) & (is_same.mean(axis=1) >= _USUAL_SHARE)
    fits = (relevance >= _SURELY_RELEVANT) | (is_alike.mean(axis=1) >= _HOME_SHARE) | is_usual
    return np.asarray(fits | (is_alike & _sample(fits)).any(axis=1))


def _are_scattered(asked: Numbers) -> bool:
    """Unlike on the whole, and not because a few unlike wordings of one question keep coming."""
    recurs = (asked @ asked.T >= _SAME).sum(axis=1) >= FEWEST_QUESTIONS
    return _likeness(asked) < _UNLIKE and recurs.mean() < _HOME_SHARE


def _sample(rows: NDArray[Any]) -> NDArray[Any]:
    return rows[:: len(rows) // _COMPARED + 1]


def reported_passages(uses: pl.DataFrame, embed: Embed, causes: list[str | None]) -> pl.DataFrame:
    """The same for replies that users objected to, none of which fits. One of `causes` is known to be stock."""
    stock = [cause.removeprefix(f"{Cause.PASSAGE}:") for cause in causes if cause]
    for (passage_id,), own in _recurring(uses, _FEWEST_IF_REPORTED).group_by("passage_id"):
        (asked,) = meanings(embed, own["question"].unique(maintain_order=True).head(_COMPARED))
        nearest = (asked @ asked.T - np.eye(len(asked))).max(axis=1)
        # The reply behind most complaints, on subjects that recur, is a fallback: the subjects say what is lacking.
        is_fallback = 2 * len(own) > len(uses) and np.median(nearest) >= _UNLIKE_IF_REPORTED
        if _likeness(asked) < _UNLIKE_IF_REPORTED and not is_fallback:
            stock.append(passage_id)
    return _signs(uses.drop_nulls("question").filter(pl.col("passage_id").is_in(stock)))


def _recurring(uses: pl.DataFrame, fewest: int) -> pl.DataFrame:
    chats = pl.col("item_id").filter(pl.col("question").is_first_distinct()).n_unique()
    known = uses.drop_nulls(["passage_id", "question"]).sort("item_id", "position")
    return known.filter(chats.over("passage_id") >= fewest)


def _likeness(vectors: Numbers) -> float:
    return float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())


def _signs(uses: pl.DataFrame) -> pl.DataFrame:
    return uses.select(
        "item_id",
        "position",
        sign=pl.lit(Sign.STOCK_PASSAGE.code),
        evidence="reply",
        confidence=0.75,
        detail="passage_id",
    ).cast(SEEN)
