"""Repeated min-cut bisection of a nearest-neighbour graph, after CLUTO's graph method."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import euclidean_distances
from sklearn.utils import gen_batches

from .directions import unit_rows

NEIGHBOURS = 40  # CLUTO's default
BLOCK_ROWS = 256  # similarities are computed in blocks, so that memory is linear in n
WEIGHT_STEPS = 1000  # METIS takes integer weights
SHARES = (0.5, 0.4, 0.3, 0.2, 0.1, 0.05)  # of the rows, asked of METIS for the smaller side
SLACK = 100  # thousandths by which a side may exceed its share
SIMILARITIES = ("correlation", "cosine", "euclidean", "jaccard")


def _closeness(similarity: str, X: np.ndarray) -> Callable[[slice], np.ndarray]:
    """A function from a block of rows to their similarity with all rows ("euclidean": minus the distance)."""
    if similarity == "euclidean":
        centred = X - X.mean(axis=0)
        return lambda rows: -euclidean_distances(centred[rows], centred)
    if similarity == "jaccard":
        squares = np.einsum("ij,ij->i", X, X)

        def jaccard(rows: slice) -> np.ndarray:
            dots = X[rows] @ X.T
            union = squares[rows, None] + squares - dots
            return np.divide(dots, union, out=np.ones_like(dots), where=union > 0)

        return jaccard
    U = unit_rows(X - X.mean(axis=1, keepdims=True) if similarity == "correlation" else X)
    return lambda rows: U[rows] @ U.T


def neighbour_graph(X: np.ndarray, similarity: str, neighbours: int, shared: bool) -> sparse.csr_array:
    """Join each row to its nearest ones. An edge weighs the similarity, or the neighbours `shared`."""
    n, closeness, least = len(X), _closeness(similarity, X), 0.0
    nearest, weights = np.empty((n, neighbours), dtype=int), np.empty((n, neighbours))
    for rows in gen_batches(n, BLOCK_ROWS):
        block = closeness(rows)
        least = min(least, block.min())
        np.fill_diagonal(block[:, rows], -np.inf)
        nearest[rows] = np.argpartition(block, -neighbours, axis=1)[:, -neighbours:]
        weights[rows] = np.take_along_axis(block, nearest[rows], axis=1)
    if similarity == "euclidean":
        weights = 1 + weights / (1 - least)
    weights = np.ones_like(weights) if shared else np.maximum(np.rint(weights * WEIGHT_STEPS), 1)
    arcs = sparse.csr_array((weights.ravel(), nearest.ravel(), np.arange(n + 1) * neighbours), shape=(n, n))
    edges = arcs.maximum(arcs.T)
    if shared:
        arcs = arcs + sparse.eye_array(n)  # a row is its own neighbour, so that no edge weighs 0
        edges = edges.multiply(arcs @ arcs.T)
    return sparse.csr_array(edges, dtype=np.int64)


class _Split(NamedTuple):
    ratio_cut: float
    side: np.ndarray


def _polish(graph: sparse.csr_array, side: np.ndarray) -> _Split:
    """Move single vertices while that lowers the ratio cut, which METIS does not look at."""
    n, sign = len(side), np.where(side, 1, -1)
    pull = graph @ sign  # moving vertex v adds sign[v] * pull[v] to the cut
    cut, size = (graph.sum() - sign @ pull) // 4, side.sum()
    while True:
        cuts, sizes = cut + sign * pull, size - sign
        pairs = sizes * (n - sizes)
        ratios = np.divide(cuts, pairs, out=np.full(n, np.inf), where=pairs > 0)
        v = ratios.argmin()
        if ratios[v] >= (ratio := cut / (size * (n - size))):
            return _Split(ratio, sign > 0)
        cut, size, sign[v] = cuts[v], sizes[v], -sign[v]
        edges = slice(*graph.indptr[v : v + 2])
        pull[graph.indices[edges]] += 2 * sign[v] * graph.data[edges]


def _bisect(graph: sparse.csr_array, seed: int) -> _Split:
    """The split of least cut / (|A| |B|) from METIS's minimum cuts into several proportions."""
    import pymetis  # an extra, which the other families do not need

    n = graph.shape[0]
    if n == 1:
        return _Split(np.inf, np.zeros(1, dtype=bool))
    count, component = connected_components(graph, directed=False)
    if count > 1:
        return _Split(0.0, component == np.bincount(component).argmax())
    sides = [np.arange(n) == graph.sum(axis=1).argmin()]  # METIS never cuts off a lone outlier
    adjacency = pymetis.CSRAdjacency(graph.indptr, graph.indices)
    for trial, share in enumerate(SHARES):
        options = pymetis.Options(seed=seed ^ trial, ufactor=SLACK, ncuts=2)
        parts = pymetis.part_graph(
            2, adjacency, eweights=graph.data, tpwgts=[share, 1 - share], options=options
        )
        sides.append(np.array(parts.vertex_part, dtype=bool))
    splits = [_polish(graph, side) for side in sides if 0 < side.sum() < n]
    return min(splits, key=lambda split: split.ratio_cut)


def cut_graph(graph: sparse.csr_array, k: int, seed: int) -> np.ndarray:
    """Labels from k - 1 bisections, each of the cluster that splits most cheaply."""
    labels = np.zeros(graph.shape[0], dtype=int)
    splits: dict[int, _Split] = {}
    for new in range(1, k):
        for cluster in sorted(set(range(new)) - set(splits)):
            rows = np.flatnonzero(labels == cluster)
            splits[cluster] = _bisect(graph[rows][:, rows], seed)
        cluster = min(splits, key=lambda c: splits[c].ratio_cut)
        labels[np.flatnonzero(labels == cluster)[splits.pop(cluster).side]] = new
    return labels


def partition(similarity: str, shared: bool, X: np.ndarray, k: int, seed: int) -> np.ndarray:
    # Ties between neighbours fall by position, and files are often sorted by class.
    order = np.random.default_rng(seed).permutation(len(X))
    neighbours = max(1, min(NEIGHBOURS, len(X) // k - 1))
    return cut_graph(neighbour_graph(X[order], similarity, neighbours, shared), k, seed)[np.argsort(order)]
