"""Carries pattern ids over to tonight's clusters, changing as little as is needed."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass

import polars as pl

# A pattern lives in the cluster that holds most of it, if that is this much of either.
_HOME_SHARE = 0.34
_CORE_SHARE = 0.1
_MERGE_SHARE = 0.7
_SMALLEST_SPLIT = 5


@dataclass(frozen=True)
class Standing:
    """An agent's patterns before tonight."""

    # Every id ever issued, and the pattern that it stands for now.
    living: Mapping[str, str]
    sizes: Mapping[str, int]
    # A person has decided something about these.
    reviewed: Set[str]


@dataclass(frozen=True)
class Regrouping:
    # The texts, each with `pattern_id` and a new `anchor_id`; both are null for a one-off.
    texts: pl.DataFrame
    created: list[str]
    merged: dict[str, str]


def recurrence(texts: int) -> int:
    """How many conversations or cases make a pattern: among many texts, a few are alike by chance."""
    return min(2 + texts // 1000, 5)


def carry_ids(
    texts: pl.DataFrame,
    units: pl.DataFrame,
    standing: Standing,
    new_ids: Iterator[str],
    min_size: int,
    max_moved_share: float,
) -> Regrouping:
    """`texts` has what `find_subjects` gives, `placed` (how many members with the text have a pattern),
    `is_old` and `may_found` (a pattern). `units` pairs text_id with unit_id.
    """
    texts = _with_constraints(texts.with_columns(was=_resolved("anchor_id", standing.living)), standing)
    allowance = int(max_moved_share * sum(standing.sizes.values()))
    residents = _residents(texts)
    merged = _merges(texts, residents, standing, allowance)
    allowance -= sum(standing.sizes.get(pattern_id, 0) for pattern_id in merged)
    texts = _with_targets(texts, residents, standing, merged)
    texts = texts.with_columns(follows=pl.col("was").is_null() | _may_move(texts, standing, allowance))
    created = {cluster: next(new_ids) for cluster in _new_clusters(texts, units, min_size)}
    new_id = pl.col("cluster").replace_strict(created, default=None, return_dtype=pl.String)
    # A cluster that is part of a pattern, and too weak to leave it, brings its new texts into it.
    is_a_part = pl.col("is_held") | (2 * pl.col("was").count() >= pl.len()).over("cluster")
    parent = pl.when(is_a_part).then(pl.col("anchor_id").drop_nulls().mode().min().over("cluster"))
    anchor = pl.coalesce(pl.when("follows").then(pl.coalesce("target_anchor", new_id)), "anchor_id", parent)
    texts = texts.with_columns(anchor_id=anchor.replace(merged))
    return Regrouping(
        texts.with_columns(pattern_id=_resolved("anchor_id", standing.living)), list(created.values()), merged
    )


def _resolved(column: str, living: Mapping[str, str]) -> pl.Expr:
    return pl.col(column).replace(dict(living))


def _with_constraints(texts: pl.DataFrame, standing: Standing) -> pl.DataFrame:
    """`is_fixed`: the text keeps its pattern. `is_held`: so many in its cluster do that it cannot leave."""
    size = pl.col("was").replace_strict(dict(standing.sizes), default=0, return_dtype=pl.Int64)
    # Splitting the few stored members of a large pattern would leave all their likes behind.
    is_a_sample = 2 * pl.sum("placed").over("was") < size
    is_settled = pl.col("is_old") | pl.col("was").is_in(standing.reviewed) | is_a_sample
    texts = texts.with_columns(is_fixed=pl.col("was").is_not_null() & is_settled)
    fixed = pl.sum("is_fixed").over("cluster", "was")
    # A surge on a known subject falls into several clusters, each around some of the pattern's texts.
    texts = texts.with_columns(is_a_core=(fixed >= 3) & (fixed >= pl.len().over("was") * _CORE_SHARE))
    return texts.with_columns(
        is_held=(pl.col("is_a_core").any() | (pl.col("is_fixed").mean() >= 0.5)).over("cluster")
    )


def _residents(texts: pl.DataFrame) -> pl.DataFrame:
    """The patterns that live in each cluster, the strongest first. A pattern has a home in each language."""
    anchor = ("anchor_id", "side")
    return (
        texts.with_columns(cluster_size=pl.len().over("cluster"))
        .drop_nulls("anchor_id")
        .group_by("cluster", "cluster_size", "was", *anchor)
        .len("overlap")
        .sort("overlap", "cluster", *anchor, descending=[True, False, False, False])
        .filter(
            pl.struct(anchor).is_first_distinct(),
            pl.col("overlap")
            >= _HOME_SHARE * pl.min_horizontal(pl.sum("overlap").over(anchor), "cluster_size"),
        )
    )


def _merges(
    texts: pl.DataFrame, residents: pl.DataFrame, standing: Standing, allowance: int
) -> dict[str, str]:
    """Unreviewed patterns that now lie within another, the smallest first, as far as the allowance goes."""
    totals = dict(texts.drop_nulls("was").group_by("was").len().iter_rows())
    guests = (
        residents.with_columns(host=pl.first("was").over("cluster"))
        .group_by("was", "host")
        .agg(pl.sum("overlap"))
        .filter(pl.col("was") != pl.col("host"))
    )
    merged: dict[str, str] = {}
    for guest, host, overlap in sorted(guests.rows(), key=lambda row: (standing.sizes.get(row[0], 0), row)):
        size = standing.sizes.get(guest, 0)
        is_free = not ({guest, host} & standing.reviewed or host in merged or guest in merged.values())
        if is_free and overlap >= _MERGE_SHARE * totals[guest] and size <= allowance:
            merged[guest] = host
            allowance -= size
    return merged


def _with_targets(
    texts: pl.DataFrame, residents: pl.DataFrame, standing: Standing, merged: dict[str, str]
) -> pl.DataFrame:
    """Where each text would go if all could move; null in a cluster that no pattern lives in."""
    hosts = residents.group_by("cluster").agg(host=pl.first("anchor_id"))
    at_home = residents.select("cluster", "was", is_home=True).unique()
    return (
        texts.join(hosts, on="cluster", how="left", maintain_order="left")
        .join(at_home, on=["cluster", "was"], how="left", maintain_order="left")
        .with_columns(target_anchor=pl.coalesce("nearest_id", "host"))
        .with_columns(target=_resolved("target_anchor", standing.living).replace(merged))
        .with_columns(pl.col("was").replace(merged), pl.col("is_home").fill_null(False))
    )


def _may_move(texts: pl.DataFrame, standing: Standing, allowance: int) -> pl.Series:
    """Texts that leave together go first, as they make a subject; then the surest single ones."""
    together = pl.len().over("was", "cluster")
    is_worth_a_split = pl.len().over("cluster") >= _SMALLEST_SPLIT
    leaving = (
        texts.with_row_index()
        .filter(
            pl.col("was").is_not_null() & ~pl.col("is_fixed") & ~pl.col("is_home"),
            pl.col("target").ne_missing(pl.col("was"))
            & ~pl.col("target").is_in(standing.reviewed).fill_null(False),
            pl.col("target").is_not_null() | is_worth_a_split,
        )
        .sort(together, "cluster", "was", "typicality", "text_id", descending=True)
        .filter(pl.col("placed") <= allowance)
        .filter(pl.col("placed").cum_sum() <= allowance)
    )
    return pl.int_range(len(texts), dtype=pl.UInt32, eager=True).is_in(leaving["index"].implode())


def _new_clusters(texts: pl.DataFrame, units: pl.DataFrame, min_size: int) -> list[int]:
    """Clusters that no pattern lives in, that recur, and that are not mostly texts which must stay."""
    founders = texts.filter(pl.col("target").is_null(), "follows", "may_found", ~pl.col("is_held"))
    sizes = founders.join(units, on="text_id").group_by("cluster").agg(size=pl.n_unique("unit_id"))
    recurring = sizes.filter(pl.col("size") >= min_size).sort("size", "cluster", descending=[True, False])
    return recurring["cluster"].to_list()


def choose_exemplars(texts: pl.DataFrame, capacity: int) -> pl.DataFrame:
    """The texts to keep at hand: a sample of every pattern, the newest one-offs, then the newest of all."""
    per_pattern = max(3, capacity // 2 // max(texts["anchor_id"].n_unique(), 1))
    # Ids are hashes, so their order is a fair sample, and the same one each night.
    sampled = pl.col("text_id").rank("ordinal").over("anchor_id", "side") <= per_pattern
    is_alone = pl.col("anchor_id").is_null()
    ranked = texts.sort("night", "text_id", descending=[True, False]).with_columns(
        is_needed=pl.when(is_alone).then(is_alone.cum_sum() <= capacity // 4).otherwise(sampled)
    )
    room = capacity - int(ranked["is_needed"].sum())
    return ranked.filter(pl.col("is_needed") | ((~pl.col("is_needed")).cum_sum() <= room))
