"""The problem as the caller states it, and the scaled form that evidence speaks of."""

import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._input.arrays import check_pairs, check_weights, problem_hash
from .arrays import Ints, Reals, integers, require
from .groups import pool
from .rounding import LARGEST, TINY


@dataclass(frozen=True)
class Problem:
    X: Reals  # (n, d)
    weights: Reals
    must_link: Ints  # (pairs, 2)
    cannot_link: Ints
    k: int

    def restricted(self, rows: Ints) -> "Problem":
        """The problem on some ascending rows, with the constraints that lie inside them."""

        def inside(pairs: Ints) -> Ints:
            positions = np.searchsorted(rows, pairs)
            return positions[(rows.take(positions, mode="clip") == pairs).all(axis=1)]

        links = inside(self.must_link), inside(self.cannot_link)
        return Problem(self.X[rows], self.weights[rows], *links, self.k)


class Statement(Problem):
    """The caller's problem, in its own units and with its rows of weight zero."""

    @classmethod
    def parse(
        cls, points: Reals, k: int, sample_weight: Any, must_link: Any, cannot_link: Any
    ) -> "Statement":
        weights = check_weights(sample_weight, len(points))
        together = check_pairs(must_link, len(points), "must_link").astype(np.int64)
        apart = check_pairs(cannot_link, len(points), "cannot_link").astype(np.int64)
        if not (weights[together].all() and weights[apart].all()):
            raise ValueError("must_link or cannot_link names a row of weight zero")
        return cls(points, weights, together[together[:, 0] != together[:, 1]], apart, operator.index(k))

    def digest(self) -> str:
        return problem_hash(**vars(self))

    def cost(self, labels: Any) -> float:
        """The cost of labels, which must be a clustering of this problem."""
        require(np.size(labels), "it holds no clustering")
        labels = integers(labels, "labels", 0, self.k, size=len(self.X))
        for pairs, together in ((self.must_link, True), (self.cannot_link, False)):
            broken = pairs[(labels[pairs[:, 0]] == labels[pairs[:, 1]]) != together]
            require(not len(broken), f"its labels break the constraint on rows {broken[:1].ravel().tolist()}")
        present = self.weights > 0
        require(len(np.unique(labels[present])) == self.k, "its labels leave a cluster empty")
        return pool(self.X[present], self.weights[present], labels[present]).cost

    def scaled(self, x_exponent: int, weight_exponent: int) -> Problem:
        """Without rows of weight zero, near the origin, and scaled by powers of two."""
        a, b = integers([x_exponent, weight_exponent], "the exponents", -4096, 4096).tolist()
        present = self.restricted(np.flatnonzero(self.weights))
        low, high = present.X.min(axis=0), present.X.max(axis=0)
        # Numbers within a factor of two subtract exactly. Other columns are near the origin already.
        origin = np.select([high / 2 <= low, high <= low / 2], [low, high])
        X, weights = np.ldexp(present.X - origin, a), np.ldexp(present.weights, b)
        require(max(np.abs(X).max(), weights.max()) <= LARGEST, "its exponents do not suit the data")
        return Problem(X, np.maximum(weights, TINY), present.must_link, present.cannot_link, self.k)
