"""Groups vectors, at the granularity that the data itself shows.

Each vector is redrawn from its nearest neighbours, average linkage makes a tree of the result,
and the tree is cut where the groups stand apart best.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy.sparse as sparse
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from failtrail.transforms.patterns.features import Labels, Vectors, side_by_side, sums_by_label, unit

_NEIGHBOURS = 30
# Below this cosine two texts are unrelated, and above the next one they are the same words.
_UNRELATED = 0.2
_SAME_WORDS = 0.9
_RANK_DECAY = 14
# An edge between two known patterns counts for less, so that they hold still.
_ACROSS_PATTERNS = 0.5
_WALK_DIMENSIONS = 256
_COMPRESSED_FROM, _COMPRESSED_DIMENSIONS = 4000, 384
_CUTS = np.arange(0.88, 0.06, -0.04)
_JUDGED_ROWS = 1500
_DOMINANT_SHARE = 0.15
# Pieces that are looser than this share only their agent's field, not a question.
_REWORDINGS = 0.4
_SMALLEST_NEWCOMER = 5
_BLOCK_CELLS, _BLOCK_ROWS = 2_000_000, 1000


@dataclass(frozen=True)
class Tree:
    """Each join names a row on either side, and the two sides' mean similarity."""

    size: int
    left: Labels
    right: Labels
    similarity: NDArray[np.float32]

    def cut(self, similarity: float) -> Labels:
        joined = self.similarity >= similarity
        return components(self.size, self.left[joined], self.right[joined])


def cluster(
    vectors: Vectors, known: Labels | None = None, detail: float = 1.0, recurring: float = 0
) -> Labels:
    """A label from 0 for each row; a one-off has a label to itself. `known` is its pattern so far, or -1.

    The further the mean cosine with a row's three nearest falls short of `recurring`, the broader the groups.
    """
    if len(vectors) < 2:
        return np.zeros(len(vectors), dtype=np.int64)
    known = np.full(len(vectors), -1) if known is None else known
    points = centred(vectors)
    neighbours, similarities = _nearest(points, np.arange(len(points)), _NEIGHBOURS)
    # Copies of a template would be each other's only neighbours, and hide the subject around them.
    rows, ranks = np.nonzero(similarities >= _SAME_WORDS)
    copies = components(len(points), rows, neighbours[rows, ranks])
    if copies.max() + 1 < 0.85 * len(points):
        firsts = np.unique(copies, return_index=True)[1]
        return cluster(unit(sums_by_label(vectors, copies, len(firsts))), known[firsts], detail, recurring)[
            copies
        ]
    tree = _average_linkage(_redrawn(points, _graph(neighbours, similarities, known)))
    looseness = max(recurring - float(similarities[:, :3].mean()), 0)
    labels = _rejoined(vectors, tree.cut(_best_cut(points, tree, looseness, detail)))
    labels = _newcomers_apart(vectors, labels, known)
    # The tree gives even a one-off a place; it keeps it only beside a text that is really like it.
    # The more texts there are, the closer that must be.
    enough = 0.24 + 0.13 * len(labels) / (len(labels) + 500)
    company = np.where(labels[neighbours] == labels[:, None], similarities, 0).max(axis=1)
    labels = np.where(company < enough, -1 - np.arange(len(labels)), labels)
    return np.unique(labels, return_inverse=True)[1]


def halves(vectors: Vectors) -> NDArray[np.bool_]:
    """True for the smaller side of the widest division among the rows."""
    spread = vectors - vectors.mean(axis=0)
    side = spread @ np.linalg.svd(spread, full_matrices=False)[2][0] > 0
    for _ in range(10):
        side = (vectors @ unit(sums_by_label(vectors, side.astype(np.int64), 2)).T).argmax(axis=1) == 1
    return np.asarray(side if 2 * side.sum() <= len(side) else ~side)


def centred(vectors: Vectors) -> Vectors:
    """Takes away part of what all texts share; of a handful, that may be their very subject."""
    return unit(vectors - np.float32(0.7 * len(vectors) / (len(vectors) + 100)) * vectors.mean(axis=0))


def _nearest(points: Vectors, rows: Labels, count: int) -> tuple[Labels, Vectors]:
    """For each of `rows`, the most similar other points, nearest first."""
    count = min(count, len(points) - 1)

    def search(block: Labels) -> tuple[Labels, Vectors]:
        similarity = points[block] @ points.T
        similarity[np.arange(len(block)), block] = -np.inf
        if count == 1:
            best = similarity.argmax(axis=1)[:, None]
        else:
            best = np.argpartition(similarity, -count, axis=1)[:, -count:]
            best = np.take_along_axis(best, np.argsort(-np.take_along_axis(similarity, best, 1)), 1)
        return best, np.take_along_axis(similarity, best, 1)

    blocks = np.array_split(rows, min(len(rows) * len(points) // _BLOCK_CELLS + 1, len(rows)))
    found, scores = zip(*side_by_side(search, blocks), strict=True)
    return np.vstack(found), np.vstack(scores)


def components(size: int, left: Labels, right: Labels) -> Labels:
    edges = sparse.coo_array((np.ones(len(left), dtype=bool), (left, right)), shape=(size, size))
    return np.asarray(connected_components(edges, directed=False)[1], dtype=np.int64)


def _graph(neighbours: Labels, similarities: Vectors, known: Labels) -> sparse.csr_array:
    size, count = neighbours.shape
    weights = np.maximum(similarities - _UNRELATED, 0) / (1 - _UNRELATED)
    weights *= np.exp(-np.arange(count) / _RANK_DECAY)
    own, other = known[:, None], known[neighbours]
    weights[(own >= 0) & (other >= 0) & (own != other)] *= _ACROSS_PATTERNS
    rows = np.repeat(np.arange(size), count)
    return sparse.csr_array((weights.ravel(), (rows, neighbours.ravel())), shape=(size, size))


def _redrawn(points: Vectors, graph: sparse.csr_array) -> Vectors:
    """Two views of a text, side by side: its neighbours' mean, and where two steps from it lead."""
    size = len(points)
    links = graph.minimum(graph.T) + 0.2 * graph + 0.3 * sparse.eye_array(size, dtype=np.float32)
    step = sparse.diags_array(1 / links.sum(axis=1)) @ links
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), (size, _WALK_DIMENSIONS))

    def viewed(rows: Labels) -> Vectors:
        walk = (step[rows] @ step).sqrt()
        reach = walk @ signs if size > _WALK_DIMENSIONS else walk.toarray()
        return unit(np.hstack([unit(points[rows] + graph[rows] @ points), unit(reach)]))

    blocks = side_by_side(viewed, np.array_split(np.arange(size), -(-size // _BLOCK_ROWS)))
    return _compressed(blocks) if size > _COMPRESSED_FROM else np.vstack(blocks)


def _compressed(blocks: list[Vectors]) -> Vectors:
    """Keeps the main directions. Redrawn vectors vary in few, and the tree's cost grows with their length."""
    views = np.vstack(blocks)
    directions = views[np.linspace(0, len(views) - 1, _COMPRESSED_DIMENSIONS).astype(np.int64)].T
    overlaps = sum(side_by_side(lambda block: block.T @ block, blocks))
    for _ in range(2):
        directions = np.linalg.qr(overlaps @ directions)[0]
    return np.vstack(side_by_side(lambda block: unit(block @ directions), blocks))


def _average_linkage(points: Vectors) -> Tree:
    """Mean similarity is the dot product of mean vectors, so mutual nearest groups join in rounds,
    with no matrix of all pairs.
    """
    means, names, sizes = points, np.arange(len(points)), np.ones(len(points), dtype=np.float32)
    nearest, best = np.zeros(len(points), dtype=np.int64), np.zeros(len(points), dtype=np.float32)
    is_stale = np.ones(len(points), dtype=bool)
    joins = [(names[:0], names[:0], best[:0])]
    while len(means) > 1:
        rows = np.arange(len(means))
        if is_stale.any():
            found, scores = _nearest(means, rows[is_stale], 1)
            nearest[is_stale], best[is_stale] = found[:, 0], scores[:, 0]
        left = rows[(nearest[nearest] == rows) & (rows < nearest)]
        # Ties can leave no pair mutual.
        left = left if len(left) else rows[[best.argmax()]]
        right = nearest[left]
        if best[left].max() < _CUTS[-1]:
            break
        joins.append((names[left], names[right], best[left]))
        share = (sizes[right] / (sizes[left] + sizes[right]))[:, None]
        means[left] += share * (means[right] - means[left])
        sizes[left] += sizes[right]
        is_changed, is_kept = np.isin(rows, [left, right]), ~np.isin(rows, right)
        is_stale = (is_changed | is_changed[nearest])[is_kept]
        nearest = (np.cumsum(is_kept) - 1)[nearest[is_kept]]
        means, names, sizes, best = means[is_kept], names[is_kept], sizes[is_kept], best[is_kept]
    left, right, similarity = (np.concatenate(parts) for parts in zip(*joins, strict=True))
    return Tree(len(points), left, right, similarity)


def _best_cut(points: Vectors, tree: Tree, looseness: float, detail: float) -> float:
    merits = np.array(side_by_side(partial(_merit, points), [tree.cut(cut) for cut in _CUTS]))
    # Where hardly a question is asked twice, narrow groups are twos and threes, and the broad subject tells more.
    merits -= 110 * looseness * _CUTS
    # A weighted mean, not the top one: two near-equal cuts must not take turns from night to night.
    weights = np.exp(merits - merits.max())
    return float((weights @ _CUTS / weights.sum()) ** (1 / detail))


def _merit(points: Vectors, labels: Labels) -> float:
    """Groups should stand apart, and each further group must earn its place."""
    shares = np.bincount(labels) / len(labels)
    entropy = -shares @ np.log(shares)
    return float(53 * _silhouette(points, labels) - 0.27 * (entropy - 1) ** 2)


def _silhouette(points: Vectors, labels: Labels) -> float:
    sizes = np.bincount(labels)
    is_group = sizes > 1
    if is_group.sum() < 2:
        return 0.0
    groups, sizes = np.where(is_group, np.cumsum(is_group) - 1, -1)[labels], sizes[is_group]
    judged = np.arange(0, len(points), -(-len(points) // _JUDGED_ROWS))
    rows = judged[groups[judged] >= 0]
    totals = points[rows] @ sums_by_label(points, groups, len(sizes)).T
    own = (np.arange(len(rows)), groups[rows])
    within = (totals[own] - 1) / (sizes[groups[rows]] - 1)
    totals[own] = -np.inf
    beside = (totals / sizes).max(axis=1)
    return float(((within - beside) / np.maximum(1 - np.minimum(within, beside), 1e-6)).sum() / len(judged))


def _rejoined(vectors: Vectors, labels: Labels) -> Labels:
    """One cut suits the many small subjects, and shatters one that dominates. Its pieces are joined
    where the whole stands out from all else, or from unrelated talk, better than they do.
    """
    groups = np.flatnonzero(np.bincount(labels) > 1)
    sizes = np.bincount(labels)[groups]
    totals = sums_by_label(vectors, labels, labels.max() + 1)[groups]
    pairs = totals @ totals.T - np.diag(sizes)
    cohesion = pairs.diagonal() / (sizes * (sizes - 1))

    def standing_out(pieces: list[int]) -> float:
        own = sizes[pieces]
        within = pairs[np.ix_(pieces, pieces)].sum(axis=1) / own / (own.sum() - 1)
        across = pairs[pieces] / np.outer(own, sizes)
        across[:, pieces] = _UNRELATED
        beside = np.minimum(across.max(axis=1), 0.99)
        return float(own @ ((within - beside) / (1 - beside)))

    names = np.arange(labels.max() + 1)
    branches = {piece: ([piece], standing_out([piece])) for piece in range(len(groups))}
    tree = _average_linkage((totals / sizes[:, None]).astype(np.float32))
    for left, right in zip(tree.left, tree.right, strict=True):
        (pieces, merit), (others, other_merit) = branches[left], branches.pop(right)
        pieces, merit = pieces + others, merit + other_merit
        is_dominant = sizes[pieces].sum() >= _DOMINANT_SHARE * len(labels)
        is_reworded = np.average(cohesion[pieces], weights=sizes[pieces]) >= _REWORDINGS
        if is_dominant and is_reworded and (whole := standing_out(pieces)) > merit:
            names[groups[pieces]], merit = groups[left], whole
        branches[left] = (pieces, merit)
    return names[labels]


def _newcomers_apart(vectors: Vectors, labels: Labels, known: Labels) -> Labels:
    """A new subject must not vanish into the known one beside it, whatever tonight's cut."""
    labels = labels.copy()
    for label in np.flatnonzero(np.bincount(labels, known < 0) >= _SMALLEST_NEWCOMER):
        new, old = np.flatnonzero((labels == label) & (known < 0)), vectors[(labels == label) & (known >= 0)]
        if len(old) < 3:
            continue
        to_new = _nearest(vectors[new], np.arange(len(new)), 3)[1].mean(axis=1)
        to_old = np.sort(vectors[new] @ old.T, axis=1)[:, -3:].mean(axis=1)
        strangers = new[to_new - to_old >= 0.15]
        if len(strangers) >= _SMALLEST_NEWCOMER:
            across = vectors[strangers].mean(axis=0) @ old.mean(axis=0)
            if across < 0.65 * np.sqrt(max(_cohesion(vectors[strangers]) * _cohesion(old), 0)):
                labels[strangers] = labels.max() + 1
    return labels


def _cohesion(vectors: Vectors) -> float:
    total = vectors.sum(axis=0)
    return float((total @ total - len(vectors)) / (len(vectors) * (len(vectors) - 1)))
