"""CLUTO's seven criterion functions (Zhao and Karypis), by single-point moves or by merging.

With rows of unit length, cluster i has n_i rows that sum to D_i, and D sums all rows. Every criterion
is made of sums over clusters of terms in n_i, S_i = D_i.D_i and R_i = D_i.D, so the effect of every
possible move or merge comes from one matrix product.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.metrics import pairwise_distances_argmin

from .directions import unit_rows

STARTS = 10  # CLUTO's default number of trials
PIECES_PER_CLUSTER = 10
TINY = 1e-12  # opposite rows can cancel to S_i = 0
MIN_GAIN = 1e-13  # relative; a smaller gain is rounding, and following it could cycle

Term = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Function:
    """A loss to minimise: the sum of `term` over the clusters, divided by that of `divisor` if given."""

    term: Term
    divisor: Term | None = None
    external: bool = True  # whether R_i takes part

    def terms(self, n: np.ndarray, S: np.ndarray, R: np.ndarray) -> np.ndarray:
        S = np.maximum(S, TINY)
        return np.stack([f(n, S, R) for f in (self.term, self.divisor) if f])

    def loss(self, sums: np.ndarray) -> np.ndarray:
        return sums[0] / sums[1] if self.divisor else sums[0]


_I1 = Function(lambda n, S, R: -S / n, external=False)
_I2 = Function(lambda n, S, R: -np.sqrt(S), external=False)
_E1 = Function(lambda n, S, R: n * R / np.sqrt(S))
FUNCTIONS = {
    "E1": _E1,
    "G1": Function(lambda n, S, R: R / S),
    "G1'": Function(lambda n, S, R: n * n * R / S),
    "H1": Function(_I1.term, _E1.term),
    "H2": Function(_I2.term, _E1.term),
    "I1": _I1,
    "I2": _I2,
}


class _Clusters:
    """One partition of the unit rows U, with the sums that price its moves and merges."""

    def __init__(self, function: Function, U: np.ndarray, labels: np.ndarray) -> None:
        self.function, self.U, self.labels = function, U, labels
        self.n = np.bincount(labels).astype(float)
        self.D = np.equal.outer(np.arange(len(self.n)), labels) @ U
        self.S = np.einsum("ij,ij->i", self.D, self.D)
        self.R = self.D @ self.D.sum(axis=0)
        self.terms = function.terms(self.n, self.S, self.R)
        self.sums = self.terms.sum(axis=1)
        self.loss = float(function.loss(self.sums))

    def move_losses(self) -> np.ndarray:
        """The loss after moving row j alone to cluster i, as a k x n matrix."""
        own, rows = self.labels, np.arange(len(self.U))
        dots = self.D @ self.U.T
        r = dots.sum(axis=0)
        n, S, R = self.n[:, None], self.S[:, None], self.R[:, None]
        joined = self.function.terms(n + 1, S + 2 * dots + 1, R + r) - self.terms[:, :, None]
        rest = np.maximum(self.n[own] - 1, 1)
        left = self.function.terms(rest, self.S[own] - 2 * dots[own, rows] + 1, self.R[own] - r)
        losses = self.function.loss((self.sums[:, None] + left - self.terms[:, own])[:, None] + joined)
        losses[own, rows] = losses[:, self.n[own] == 1] = np.inf
        return losses

    def merge_losses(self) -> np.ndarray:
        """The loss after merging clusters i and j, as a k x k matrix."""
        n, S, R = (np.add.outer(v, v) for v in (self.n, self.S, self.R))
        merged = self.function.terms(n, S + 2 * self.D @ self.D.T, R)
        others = self.sums[:, None, None] - self.terms[:, :, None] - self.terms[:, None]
        losses = self.function.loss(others + merged)
        np.fill_diagonal(losses, np.inf)
        return losses

    def improved(self) -> "_Clusters | None":
        """A better partition, or None when no single move helps.

        All improving moves are tried at once. If together they do harm, the better half is tried,
        and so on down to the best move alone.
        """
        losses = self.move_losses()
        best, target = losses.min(axis=0), self.loss - MIN_GAIN * abs(self.loss)
        movers = np.flatnonzero(best < target)
        movers = movers[np.argsort(best[movers], kind="stable")]
        while len(movers):
            labels = self.labels.copy()
            labels[movers] = losses[:, movers].argmin(axis=0)
            if np.bincount(labels, minlength=len(self.n)).all():
                moved = _Clusters(self.function, self.U, labels)
                if moved.loss < target:
                    return moved
            movers = movers[: len(movers) // 2]
        return None


def _directions(function: Function, X: np.ndarray) -> np.ndarray:
    U = unit_rows(X)
    if function.external and (U @ U.sum(axis=0)).min() <= 0:
        # Ratios of R_i need it positive. One more coordinate turns each cosine c into (1 + c) / 2.
        return unit_rows(np.column_stack([U, np.ones(len(U))]))
    return U


def refine(name: str, X: np.ndarray, k: int, seed: int) -> np.ndarray:
    """The best of several local optima of the function `name` under single-point moves."""
    function, rng = FUNCTIONS[name], np.random.RandomState(seed)
    U = _directions(function, X)

    def descend() -> _Clusters:
        centers, rows = kmeans_plusplus(U, k, random_state=rng, n_local_trials=1)
        labels = pairwise_distances_argmin(U, centers)
        if len(np.unique(labels)) < k:  # fewer than k directions
            rows = rng.choice(len(U), k, replace=False)
        labels[rows] = np.arange(k)
        clusters = _Clusters(function, U, labels)
        while better := clusters.improved():
            clusters = better
        return clusters

    return min((descend() for _ in range(STARTS)), key=lambda clusters: clusters.loss).labels


def merge(name: str, X: np.ndarray, pieces: np.ndarray, k: int) -> np.ndarray:
    """Join the `pieces` (labels) into k clusters, each time by the merge that leaves `name` best."""
    function = FUNCTIONS[name]
    U = _directions(function, X)
    labels = np.unique(pieces, return_inverse=True)[1]
    while labels.max() >= k:
        losses = _Clusters(function, U, labels).merge_losses()
        low, high = sorted(np.unravel_index(losses.argmin(), losses.shape))
        labels = np.where(labels == high, low, labels - (labels > high))
    return labels


def chameleon(name: str, X: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Chameleon's two phases: many small k-means clusters, then merging under the function `name`."""
    m = min(PIECES_PER_CLUSTER * k, len(np.unique(X, axis=0)))
    return merge(name, X, KMeans(m, n_init=1, random_state=seed).fit_predict(X), k)
