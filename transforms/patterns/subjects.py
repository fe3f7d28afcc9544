"""Tonight's groups of texts: each language by itself, then joined where they say the same."""

from collections.abc import Callable, Set
from itertools import combinations

import numpy as np
import polars as pl
from numpy.typing import NDArray

from failtrail.model.settings.patterns import PatternSettings
from failtrail.transforms.patterns.backlog import place_backlog
from failtrail.transforms.patterns.clustering import cluster, components
from failtrail.transforms.patterns.features import Labels, Vectors, features, sums_by_label, unit
from failtrail.transforms.patterns.tidying import learn_tidier

# Unit vectors for texts; the flag says whether the English model will do.
Embed = Callable[[list[str], bool], Vectors]

# How near a text is to its neighbours where questions recur. It is less where spelling counts for more.
_RECURRING = {"english": 0.45, "latin": 0.45, "other": 0.33}
_FIELD_SUBJECTS = 8
_SPOKESMEN = 4
_SAME_ACROSS_LANGUAGES = 0.7


def find_subjects(
    texts: pl.DataFrame, embed: Embed, vocabulary: Set[str], settings: PatternSettings
) -> pl.DataFrame:
    """To distinct texts (text_id, text, side, is_stored, anchor_id), add `cluster`, `tidied`,
    `typicality`, `is_embedded` and `nearest_id`: which of the patterns known in its cluster the text is most like.
    """
    ordered = texts.sort(~pl.col("is_stored"), "text_id")
    parts: list[pl.DataFrame] = []
    for _, part in sorted(ordered.partition_by("side", as_dict=True).items()):
        taken = parts[-1].select(pl.max("cluster") + 1).item() if parts else 0
        parts.append(_one_side(part, embed, vocabulary, settings).with_columns(pl.col("cluster") + taken))
    return _linked(parts, embed) if len(parts) > 1 else parts[0]


def _one_side(
    texts: pl.DataFrame, embed: Embed, vocabulary: Set[str], settings: PatternSettings
) -> pl.DataFrame:
    side, stored = texts["side"][0], int(texts["is_stored"].sum())
    is_english = side == "english"
    sample = texts.head(max(settings.sample_size, stored + settings.sample_size // 2))
    tidy = learn_tidier(sample["text"].to_list(), vocabulary) if is_english else str
    words = [tidy(text) for text in sample["text"]]
    meanings = embed(words, is_english)
    vectors = features(words, meanings, side)
    anchors = sample["anchor_id"].drop_nulls().unique().sort()
    known = (sample["anchor_id"].rank("dense").cast(pl.Int64).fill_null(0) - 1).to_numpy()
    clusters = cluster(vectors, known, settings.detail, _RECURRING[side])
    if (has_name := _field_name(sample["text"], clusters)) is not None:
        direction = unit((vectors[has_name].mean(axis=0) - vectors[~has_name].mean(axis=0))[None])
        vectors = unit(vectors - vectors @ direction.T * direction)
        clusters = cluster(vectors, known, settings.detail, _RECURRING[side])
    # A part is a cluster's share for one of the patterns in it.
    parts, labels = np.unique(
        [clusters, _nearest_known(vectors, clusters, known)], axis=1, return_inverse=True
    )
    typicality = np.einsum("ij,ij->i", meanings, unit(sums_by_label(meanings, labels, len(parts.T)))[labels])
    is_embedded = np.ones(len(texts), dtype=bool)
    if len(texts) > len(sample):
        labels, rest, is_embedded = place_backlog(
            texts["text"],
            meanings,
            labels,
            lambda rows: embed([tidy(text) for text in texts["text"].gather(rows)], is_english),
            settings.max_embedded,
            settings.sample_size,
        )
        typicality = np.concatenate([typicality, rest[len(sample) :]])
        alone = labels < 0
        labels[alone] = max(labels.max() + 1, len(parts.T)) + np.arange(alone.sum())
        further = np.arange(len(parts.T), labels.max() + 1)
        parts = np.hstack([parts, [further, np.full(len(further), -1)]])
    nearest = pl.Series(parts[1][labels]).replace(-1, None)
    return texts.with_columns(
        cluster=parts[0][labels],
        nearest_id=anchors.gather(nearest),
        tidied=pl.concat([pl.Series(words), texts["text"].slice(len(words))]),
        typicality=typicality,
        is_embedded=is_embedded,
    )


def _field_name(texts: pl.Series, clusters: Labels) -> NDArray[np.bool_] | None:
    """Which texts hold a name that runs through many subjects, such as the product's. Left alone, it
    would gather all the general questions that mention it.
    """
    names = texts.str.extract_all(r" \p{Lu}[\w-]+").list.unique().explode().drop_nulls()
    if names.is_empty():
        return None
    name = names.mode().min()
    has_name = texts.str.contains(rf"(?i)\b{str(name).strip()}\b").to_numpy()
    sizes = np.bincount(clusters)
    subjects = (sizes > 2) & (2 * np.bincount(clusters, has_name) >= sizes)
    return has_name if 1 / 3 <= has_name.mean() <= 0.95 and subjects.sum() >= _FIELD_SUBJECTS else None


def _nearest_known(vectors: Vectors, clusters: Labels, known: Labels) -> Labels:
    """Of the patterns that lie mainly in a row's cluster, the one nearest to it; -1 if there is none."""
    nearest, rows = np.full(len(clusters), -1), np.flatnonzero(known >= 0)
    if not len(rows):
        return nearest
    (homes, patterns), counts = np.unique([clusters[rows], known[rows]], axis=1, return_counts=True)
    is_main = 2 * counts > np.bincount(known[rows])[patterns]
    centres = unit(sums_by_label(vectors, known, known.max() + 1))
    for home in np.unique(homes[is_main]):
        members, choices = np.flatnonzero(clusters == home), patterns[is_main & (homes == home)]
        nearest[members] = choices[(vectors[members] @ centres[choices].T).argmax(axis=1)]
    return nearest


def _linked(parts: list[pl.DataFrame], embed: Embed) -> pl.DataFrame:
    """Two clusters are one if each is the other's nearest. A stray text or two need only be near."""
    joins = []
    for (ids, sizes, centres), (other_ids, other_sizes, other_centres) in combinations(
        [_centres(part, embed) for part in parts], 2
    ):
        similarity = centres @ other_centres.T
        for row, column in zip(*np.nonzero(similarity >= _SAME_ACROSS_LANGUAGES), strict=True):
            is_chosen, chooses = similarity[:, column].argmax() == row, similarity[row].argmax() == column
            if (is_chosen and (chooses or other_sizes[column] < 3 <= sizes[row])) or (
                chooses and sizes[row] < 3 <= other_sizes[column]
            ):
                joins.append((ids[row], other_ids[column]))
    texts = pl.concat(parts)
    clusters, (left, right) = texts["cluster"].to_numpy(), np.array(joins, np.int64).reshape(-1, 2).T
    return texts.with_columns(cluster=components(clusters.max() + 1, left, right)[clusters])


def _centres(texts: pl.DataFrame, embed: Embed) -> tuple[Labels, Labels, Vectors]:
    """The largest clusters' ids and sizes, and their typical texts' centres in the multilingual space."""
    clusters = (
        texts.sort("typicality", "text_id", descending=True)
        .group_by("cluster")
        .agg(pl.col("text").head(_SPOKESMEN), size=pl.len())
        .sort("size", "cluster", descending=True)
        .head(500)
    )
    owners = np.repeat(np.arange(len(clusters)), clusters["text"].list.len().to_numpy())
    centres = unit(sums_by_label(embed(clusters["text"].explode().to_list(), False), owners, len(clusters)))
    return clusters["cluster"].to_numpy(), clusters["size"].to_numpy(), centres
