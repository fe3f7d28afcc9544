"""Keyed hashes. They are stored, so a change here needs a migration."""

import polars as pl
import pyarrow as pa
from polars_hash import CryptographicHashingNameSpace


def keyed_hash(values: pl.Series, secret: str) -> pl.Series:
    """The first sixteen hex digits of each value's SHA-256; null stays null."""
    digest = CryptographicHashingNameSpace(secret + pl.first()).sha2_256()
    return values.cast(pl.String).to_frame().select(digest.str.head(16)).to_series().rename(values.name)


def combined(hashes: pl.Series, others: pl.Series) -> pl.Series:
    """The XOR of two keyed hashes tells pairs apart as well as a third hash would, at a tenth of the cost."""
    one, other = (part.str.decode("hex").bin.reinterpret(dtype=pl.UInt64) for part in (hashes, others))
    # pa.array would import pandas, which takes longer than a small load.
    packed = pa.Array.from_buffers(pa.binary(8), len(one), [None, pa.py_buffer((one ^ other).to_numpy())])
    return pl.Series(packed).bin.encode("hex")


def normalised(text: pl.Expr) -> pl.Expr:
    """Text without the differences that retyping and saving make."""
    # Normalising is slow, and leaves ASCII as it is.
    is_ascii = text.str.len_bytes() == text.str.len_chars()
    text = pl.coalesce(pl.when(~is_ascii).then(text).str.normalize("NFKC"), text)
    return text.str.to_lowercase().str.replace_all(r"\s\s+|[^\S ]", " ").str.strip_chars()


def question_hash(questions: pl.Series, secret: str) -> pl.Series:
    return keyed_hash(questions.cast(pl.String).to_frame().select(normalised(pl.first())).to_series(), secret)
