"""Vectors for texts, from the cache or the configured encoder."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from failtrail.flows.conversations.listening import encode, encoder_for, spread
from failtrail.model.errors import FailtrailError
from failtrail.model.tables.patterns import VECTORS
from failtrail.services.encoders import Encoder
from failtrail.transforms.language.routing import all_english
from failtrail.transforms.patterns.features import Vectors, unit
from failtrail.transforms.patterns.texts import MAX_CHARACTERS, wording_ids
from failtrail.warehouse import Writer


def vectors_for(db: Writer, texts: Sequence[str] | pl.Series) -> Vectors:
    """A unit vector a text, all in one space: the multilingual one if any text needs it."""
    lines = pl.Series("text", texts, pl.String).fill_null("").str.head(MAX_CHARACTERS)
    return embed(db, lines.to_list(), all_english(lines))


def keep_vectors_of(db: Writer, texts: pl.Series) -> None:
    """Empties the cache of all others."""
    cached = db.select(VECTORS).frame("text_id")
    db.delete(VECTORS, cached.join(wording_ids(texts).to_frame(), on="text_id", how="anti"))


def embed(db: Writer, texts: list[str], in_english: bool) -> Vectors:
    return spread(partial(_cached, db, encoder_for(db.workspace, in_english)), texts)


def _cached(db: Writer, encoder: Encoder, texts: list[str]) -> Vectors:
    lines = pl.Series("text", texts, pl.String)
    wanted = pl.DataFrame([lines, wording_ids(lines)])
    known = db.frame("patterns/cached_vectors", wanted=wanted.select("text_id"), model=encoder.name)
    missing = wanted.unique("text_id", keep="first", maintain_order=True).join(
        known, on="text_id", how="anti", maintain_order="left"
    )
    if not missing.is_empty():
        vectors = _as_bytes(encode(db.workspace, encoder, missing["text"].to_list()))
        packed = pl.Series([row.tobytes() for row in vectors], dtype=pl.Binary)
        made = missing.select("text_id", vector=packed)
        db.insert(VECTORS, made.with_columns(model=pl.lit(encoder.name)))
        known = pl.concat([known, made])
    stored = wanted.join(known, on="text_id", how="left", maintain_order="left")["vector"]
    if stored.bin.size().n_unique() > 1:
        raise FailtrailError(
            f'The embedding model "{encoder.name}" now gives vectors of another length than before. '
            "Give the new model a name or folder of its own under [patterns]."
        )
    return unit(np.frombuffer(b"".join(stored), dtype=np.int8).reshape(len(texts), -1).astype(np.float32))


def _as_bytes(vectors: Vectors) -> np.ndarray:
    largest = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
    return np.asarray(np.rint(127 * vectors / largest), dtype=np.int8)
