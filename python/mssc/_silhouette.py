"""The mean silhouette: exact for few rows, and estimated in bounded time for many."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._input.points import Doubles
from ._input.sparse import is_sparse, without_offsets

_LEAST_DRAWN = 50  # rows of each cluster, while the sample has room for that
_BATCH_DISTANCES = 2**21


def silhouette(X: Any, clusters: NDArray[Any], weights: Doubles, most_rows: int) -> float:
    """NaN for 1 or n clusters. Rows with a negative label or no weight are absent.

    A weight acts like that many copies. Above `most_rows` rows, it looks at a fixed sample of about
    that size, which has some rows of every cluster.
    """
    from scipy import sparse
    from sklearn.metrics import euclidean_distances

    rows = np.flatnonzero((clusters >= 0) & (weights > 0))
    _, clusters, sizes = np.unique(clusters[rows], return_inverse=True, return_counts=True)
    weights = weights[rows]
    if len(sizes) < 2 or (len(sizes) == len(rows) and weights.max() <= 1):
        return math.nan
    least = np.clip(most_rows // len(sizes), 2, _LEAST_DRAWN)
    quotas = np.maximum(np.ceil(sizes * most_rows / len(rows)), least).astype(int)
    drawn, masses = _draw(weights, clusters, quotas, seed=0)
    points, clusters, weights = normalised(X[rows[drawn]]), clusters[drawn], weights[drawn]
    members = sparse.csr_array((masses, (clusters, np.arange(len(drawn)))))
    totals = np.bincount(clusters, masses)
    # A row is no neighbour of itself, but its copies are. The other rows that it stands for lie elsewhere.
    neighbours = (totals[clusters] - masses) + np.maximum(weights - 1, 0)

    # With very many clusters, even two rows of each are too many to compare with each other.
    judged, votes = _draw(masses, np.zeros_like(clusters), np.array([2 * most_rows]), seed=1)
    widths = []
    for batch in np.array_split(judged, math.ceil(len(judged) * len(drawn) / _BATCH_DISTANCES)):
        places = np.arange(len(batch))
        distances = euclidean_distances(points, points[batch])
        distances[batch, places] = 0
        sums = members @ distances
        own = sums[clusters[batch], places] / np.where(neighbours[batch] > 0, neighbours[batch], 1)
        sums[clusters[batch], places] = np.inf
        other = (sums / totals[:, None]).min(axis=0)
        larger = np.maximum(own, other)
        defined = (neighbours[batch] > 0) & (larger > 0)
        widths.append(np.divide(other - own, larger, out=np.zeros(len(batch)), where=defined))
    return float(np.average(np.concatenate(widths), weights=votes))


def normalised(X: Any) -> Any:
    """The measures ignore shift and scale, but scikit-learn's expanded squares and tolerances do not."""
    if is_sparse(X):  # a shift of every column would make it dense
        X, _ = without_offsets(X)
        return X / (abs(X).max() or 1)
    X = X - np.median(X, axis=0)
    X /= np.median(np.abs(X).max(axis=1)) or np.abs(X).max() or 1
    return X


def _draw(
    weights: Doubles, groups: NDArray[Any], quotas: NDArray[Any], seed: int
) -> tuple[NDArray[np.intp], Doubles]:
    """At most its quota of each group's rows, and the weight that each stands for.

    This is priority sampling (Duffield, Lund and Thorup), which keeps the heavy rows. Every clustering
    of the same rows gets the same random numbers, so that their errors largely cancel in a comparison.
    """
    priorities = weights / (1 - np.random.default_rng(seed).random(len(weights)))
    by_group = np.split(np.argsort(groups, kind="stable"), np.bincount(groups).cumsum()[:-1])
    drawn, masses = [], []
    for rows, quota in zip(by_group, quotas, strict=True):
        total, threshold = weights[rows].sum(), 0.0
        if len(rows) > quota:
            ranked = rows[np.argpartition(-priorities[rows], quota)]
            rows, threshold = ranked[:quota], priorities[ranked[quota]]
        mass = np.maximum(weights[rows], threshold)
        drawn.append(rows)
        masses.append(mass * (total / mass.sum()))
    return np.concatenate(drawn), np.concatenate(masses)
