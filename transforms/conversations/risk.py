"""How likely each reply is to have failed: by built-in weights, or by an agent's own votes."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import scipy.sparse as sparse
from numpy.typing import NDArray
from scipy.special import expit, logit

from failtrail.transforms.conversations.meanings import Meanings
from failtrail.transforms.language.kinds import Head, Numbers, fit

# Log odds for each sign. They are round numbers set by judgement, and were fitted to no data set.
WEIGHTS = {
    "fault": 4.0,
    "objects": 2.5,
    "thanks": -1.0,
    "unrelated": 3.0,
    "repeats": 1.0,
    "asked_again": 1.0,
    "unanswered": 1.5,
    "ends_chat": 0.25,
    "faults_nearby": 1.5,
    "objections_nearby": 1.5,
    "unrelated_nearby": 1.5,
    "position": 0.5,
}
_BASE = -4.6
# Of each kind of vote.
FEWEST_VOTES = 15
_FOLDS = 10
_LEAST_GAIN = 0.002
_PENALTY = 2.0


def signs_of(replies: pl.DataFrame, findings: pl.DataFrame) -> pl.DataFrame:
    """A row for each reply, in order, with a number of about 0 to 1 for each of WEIGHTS."""
    later = replies.select("item_id", "position", reply_at="position").sort("position")
    faults = (
        findings.filter(~pl.col("is_reaction"))
        .sort("position")
        .join_asof(later, on="position", by="item_id", strategy="forward", check_sortedness=False)
        .group_by("item_id", position="reply_at")
        .agg(fault=pl.max("confidence"))
    )
    rows = replies.join(faults, ["item_id", "position"], "left", maintain_order="left").with_columns(
        fault=pl.max_horizontal("fault", pl.col("reply_fault") / 2),
        objects=pl.col("reaction_fault"),
        thanks=pl.col("reaction_thanks"),
        # A greeting or a goodbye has no subject to keep to.
        unrelated=(0.7 - pl.col("relevance").fill_null(0.7)).clip(0, 0.7)
        * (
            1 - pl.min_horizontal("reply_pleasantry", pl.max_horizontal("question_thanks", "question_filler"))
        ),
        repeats=pl.col("repetition") ** 2,
        asked_again=((pl.col("sameness").fill_null(0) - 0.5) * 2).clip(0, 1),
        ends_chat=pl.col("reaction").is_null() & (pl.col("question_thanks") < 0.5),
        position=pl.col("turn").clip(0, 10).log1p(),
    )
    nearby = {"faults": "fault", "objections": "objects", "unrelated": "unrelated"}
    rows = rows.with_columns(
        *(pl.mean(sign).over("item_id").alias(f"{name}_nearby") for name, sign in nearby.items()),
        # To stray from a question is worse than to stray from a remark.
        unanswered=pl.col("unrelated") * pl.col("question").str.contains("[?？]").fill_null(False),
    )
    return rows.select(list(WEIGHTS)).cast(pl.Float32)


def built_in(signs: pl.DataFrame) -> Numbers:
    log_odds = _BASE + signs.to_numpy() @ np.array([WEIGHTS[name] for name in signs.columns])
    return np.asarray(expit(log_odds), dtype=np.float32)


def inputs_of(replies: pl.DataFrame, signs: pl.DataFrame, space: Meanings) -> Numbers:
    """What a fitted score reads: the signs, some plain facts, and the meanings of reply, reaction and chat."""
    facts = replies.select(
        pl.col("reply", "reaction").str.len_bytes().log1p().fill_null(0) / 4,
        pl.col("reply_pleasantry", "reply_question", "question_fault", "question_filler") / 2,
        pl.col("question").str.contains("[?？]").fill_null(False) / 2,
        length=pl.col("reply").str.len_bytes().log1p().mean().over("item_id") / 3,
    )
    weighted = signs.to_numpy() * np.array([max(abs(weight), 1) / 2 for weight in WEIGHTS.values()])
    reply, reaction = space.of(replies["reply_gist"]), space.of(replies["reaction_gist"])
    chats = replies["item_id"].rle_id().cast(pl.Int64).to_numpy()
    sizes = np.bincount(chats).astype(np.float32)
    whole_chat = (np.add.reduceat(reply, np.flatnonzero(np.diff(chats, prepend=-1))) / sizes[:, None])[chats]
    score = signs.to_numpy() @ np.array(list(WEIGHTS.values())) * 1.5
    parts = [score[:, None], weighted, facts.to_numpy(), reply, 0.7 * reaction, whole_chat]
    return np.hstack(parts, dtype=np.float32)


def fitted(head: Head, inputs: Numbers) -> Numbers:
    return head.chances(_no_words(inputs), inputs)[:, 1]


@dataclass(frozen=True)
class Refit:
    default_auc: float
    fitted_auc: float
    # Null unless it beats the built-in score.
    head: Head | None


def refit(inputs: Numbers, default: Numbers, is_bad: NDArray[np.bool_], chats: pl.Series) -> Refit | None:
    """Judged on conversations that it has not seen. None if there are too few votes to tell."""
    # Dealt out in order of their share of bad replies, so that each fold gets both kinds.
    dealt = pl.DataFrame({"chat": chats, "is_bad": is_bad}).select(
        pl.struct(pl.mean("is_bad").over("chat"), "chat").rank("dense")
    )
    folds = dealt.to_series().to_numpy() % _FOLDS
    if min(is_bad.sum(), (~is_bad).sum()) < FEWEST_VOTES or any(
        len(set(is_bad[folds != fold])) < 2 for fold in range(_FOLDS)
    ):
        return None

    def learn(rows: NDArray[np.bool_]) -> Head:
        return fit(_no_words(inputs[rows]), inputs[rows], is_bad[rows].astype(np.int64), _PENALTY)

    unseen = np.zeros(len(is_bad), dtype=np.float32)
    for held in (folds == fold for fold in range(_FOLDS)):
        # A fold with many bad replies leaves few to learn from, and that lower base rate must not count against it.
        unseen[held] = logit(fitted(learn(~held), inputs[held])) - logit(is_bad[~held].mean())
    before, after = auc(default, is_bad), auc(unseen, is_bad)
    return Refit(before, after, learn(folds >= 0) if after >= before + _LEAST_GAIN else None)


def auc(scores: Numbers, is_bad: NDArray[np.bool_]) -> float:
    """The chance that a bad reply scores above a good one."""
    ranks, bad = pl.Series(scores).rank().to_numpy(), int(is_bad.sum())
    return float((ranks[is_bad].sum() - bad * (bad + 1) / 2) / (bad * (len(is_bad) - bad)))


def _no_words(inputs: Numbers) -> sparse.csr_array:
    return sparse.csr_array((len(inputs), 1), dtype=np.float32)
