"""Tells what kind of sentence a text is, by small linear models that learn from the files in examples/.

A model of words reads every sentence. Only those that it is not sure of go to the encoder, and to a
second model that has both the words and the meaning.
"""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import cycle
from typing import Literal

import numpy as np
import polars as pl
import scipy.sparse as sparse
from numpy.typing import NDArray

from failtrail.transforms.language.routing import is_english
from failtrail.transforms.language.wording import word_matrix

Numbers = NDArray[np.float32]
Speaker = Literal["replies", "users", "remarks", "non_answers", "expectations"]
# Unit vectors for texts; the flag says whether the English model will do.
Embed = Callable[[list[str], bool], Numbers]

PLAIN = "plain"
_HARMLESS = {
    "replies": (PLAIN, "bad_news", "done", "question", "greeting", "courtesy", "farewell"),
    "users": (PLAIN, "thanks", "filler"),
    "remarks": (PLAIN,),
    "non_answers": (PLAIN,),
    "expectations": (PLAIN,),
}
# The model of words needs a second opinion if it gives the other kinds this chance, or is less sure than this.
_HINT_OF_TROUBLE, _SURE = 0.12, 0.55
_PENALTY = 0.025
# A vector mostly tells a sentence's subject, which says nothing of its kind, so it weighs less than the words.
_MEANING = np.float32(0.6)
_FILLED = 4
_SENTENCE_CHARACTERS = 240


@dataclass(frozen=True)
class Head:
    """Logistic regression. `weights` has a row for each of `columns`, each dense input, and the constant."""

    columns: NDArray[np.int64]
    weights: Numbers

    def chances(self, words: sparse.csr_array, dense: Numbers | None = None) -> Numbers:
        scores = words[:, self.columns] @ self.weights[: len(self.columns)] + self.weights[-1]
        return _softmax(scores if dense is None else scores + dense @ self.weights[len(self.columns) : -1])


def fit(
    words: sparse.csr_array, dense: Numbers | None, labels: NDArray[np.int64], penalty: float = _PENALTY
) -> Head:
    from scipy.optimize import minimize

    columns = np.unique(words.indices).astype(np.int64)
    seen, ones = words[:, columns], np.ones((len(labels), 1), np.float32)
    rest = ones if dense is None else np.hstack([dense, ones])
    targets = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    shape = (len(columns) + rest.shape[1], targets.shape[1])

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = flat.reshape(shape).astype(np.float32)
        chances = _softmax(seen @ weights[: len(columns)] + rest @ weights[len(columns) :])
        errors, shrunk = chances - targets, penalty * weights
        shrunk[-1] = 0
        slope = np.vstack([seen.T @ errors, rest.T @ errors]) + shrunk
        cost = -np.log(chances[targets > 0] + 1e-12).sum() + (shrunk * weights).sum() / 2
        return float(cost), slope.ravel().astype(np.float64)

    found = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 80})
    return Head(columns, found.x.reshape(shape).astype(np.float32))


def _softmax(scores: Numbers) -> Numbers:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=1, keepdims=True), dtype=np.float32)


@cache
def examples(speaker: Speaker) -> dict[str, list[str]]:
    fillings = {name: cycle(lines) for name, lines in _lines("fillings").items()}

    def filled(line: str) -> list[str]:
        name = next((name for name in fillings if f"{{{name}}}" in line), None)
        return [line.format_map({name: next(fillings[name])}) for _ in range(_FILLED)] if name else [line]

    return {
        kind: [text for line in lines for text in filled(line)] for kind, lines in _lines(speaker).items()
    }


def _lines(name: str) -> dict[str, list[str]]:
    text = (files(__package__) / "examples" / f"{name}.toml").read_text(encoding="utf-8")
    return {kind: lines.strip().splitlines() for kind, lines in tomllib.loads(text).items()}


def train(speaker: Speaker, embed: Embed, in_english: bool | None) -> Head:
    """The head for one of the two encoders; with None, the model of words alone."""
    rows = [(text, label) for label, texts in enumerate(examples(speaker).values()) for text in texts]
    taught = pl.DataFrame(rows, ["text", "label"], orient="row")
    if in_english is not None:
        # The multilingual model learns from English too, but is slow, so it gets a part of that.
        is_lent = pl.int_range(pl.len()) % 2 == 0
        is_own = is_english(pl.col("text"))
        taught = taught.filter(is_own if in_english else ~is_own | is_lent)
    meanings = None if in_english is None else _MEANING * embed(taught["text"].to_list(), in_english)
    return fit(word_matrix(taught["text"]), meanings, taught["label"].to_numpy())


@dataclass(frozen=True)
class Listener:
    embed: Embed
    # What `train` gives, from wherever it is kept.
    head: Callable[[Speaker, bool | None], Head]
    # Of the sentences in one call, how many may go to the encoder: the most doubted first.
    most_embedded: int = 50_000

    def kinds(self, speaker: Speaker, texts: pl.Series) -> pl.DataFrame:
        """For each text, in order, the chance of each kind."""
        return self.look_closer(speaker, texts, self.glance(speaker, texts))

    def glance(self, speaker: Speaker, texts: pl.Series) -> pl.DataFrame:
        """The same by words alone."""
        if texts.is_empty():
            return pl.DataFrame(schema=dict.fromkeys(examples(speaker), pl.Float32))
        distinct, rows = _distinct(texts)
        chances = self.head(speaker, None).chances(word_matrix(distinct))
        return pl.DataFrame(chances[rows], list(examples(speaker)), orient="row")

    def look_closer(
        self, speaker: Speaker, texts: pl.Series, glanced: pl.DataFrame, wanted: pl.Series | bool = True
    ) -> pl.DataFrame:
        """`glanced`, with a second opinion on those of the `wanted` texts that may tell of trouble."""
        trouble = 1 - pl.sum_horizontal(_HARMLESS[speaker])
        is_open = (trouble >= _HINT_OF_TROUBLE) | (pl.max_horizontal(pl.all()) < _SURE)
        doubts = glanced.select(doubt=pl.when(is_open & wanted).then(trouble)).with_columns(text=texts)
        asked = doubts.with_row_index().drop_nulls()
        most_doubted = asked.unique("text").sort("doubt", "text", descending=True).head(self.most_embedded)
        chances = glanced.to_numpy(writable=True)
        asked = asked.join(most_doubted, "text", "semi", maintain_order="left")
        for (in_english,), own in asked.group_by(is_english(pl.col("text"))):
            distinct, rows = _distinct(own["text"])
            meanings = _MEANING * self.embed(distinct.to_list(), in_english)
            closer = self.head(speaker, in_english).chances(word_matrix(distinct), meanings)
            chances[own["index"].to_numpy()] = closer[rows]
        return pl.DataFrame(chances, glanced.schema, orient="row")


def _distinct(texts: pl.Series) -> tuple[pl.Series, NDArray[np.int64]]:
    """The distinct openings, and each text's place among them."""
    openings = texts.str.head(_SENTENCE_CHARACTERS)
    return openings.unique().sort(), openings.rank("dense").to_numpy().astype(np.int64) - 1
