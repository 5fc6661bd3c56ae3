"""The problem as the caller states it, and the scaled form that evidence speaks of."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._input.problem import Instance
from .arrays import Ints, Reals, integers, require
from .groups import pool
from .rounding import LARGEST, TINY

_STACKED = 64  # rows


@dataclass(frozen=True)
class Problem:
    X: Reals  # (n, d)
    weights: Reals
    must_link: Ints  # (pairs, 2)
    cannot_link: Ints
    k: int
    loads: Reals  # (n, R)
    ranges: Reals  # (k, R, 2)
    outliers: int = 0
    price: float = 0.0  # in a part, instead: of leaving out a whole row,
    extent: Reals | None = None  # and how many whole rows each one is

    def restricted(self, rows: Ints) -> "Problem":
        """The problem on some ascending rows, with the links that lie inside them and no other condition."""

        def inside(pairs: Ints) -> Ints:
            positions = np.searchsorted(rows, pairs)
            return positions[(rows.take(positions, mode="clip") == pairs).all(axis=1)]

        links = inside(self.must_link), inside(self.cannot_link)
        return Problem(
            self.X[rows], self.weights[rows], *links, self.k, self.loads[rows, :0], self.ranges[:, :0]
        )


def cost_of(given: Instance, labels: Any) -> float:
    """The cost of labels, which must be a clustering of this problem."""
    require(np.size(labels), "it holds no clustering")
    labels = integers(labels, "labels", -bool(given.limits.outliers), given.k, size=len(given.X))
    (a, b), (c, d) = labels[given.must_link.T], labels[given.cannot_link.T]
    for broken in (given.must_link[a != b], given.cannot_link[(c == d) & (c >= 0)]):
        require(not len(broken), f"its labels break the constraint on rows {broken[:1].ravel().tolist()}")
    rows, present = given.present()
    own = labels if rows is None else labels[rows]
    require(np.count_nonzero(np.bincount(own + 1)[1:]) == given.k, "its labels leave a cluster empty")
    breach = present.limits.breach(own)
    require(breach is None, f"its labels {breach}")
    return pool(given.X, given.weights, labels).cost


def scaled(given: Instance, x_exponent: int, weight_exponent: int) -> Problem:
    """Without absent rows, near the origin, and scaled by powers of two."""
    a, b = integers([x_exponent, weight_exponent], "the exponents", -4096, 4096).tolist()
    present = given.present()[1]
    low, high = _extremes(present.X)
    # Numbers within a factor of two subtract exactly. Other columns are near the origin already.
    origin = np.select([high / 2 <= low, high <= low / 2], [low, high])
    X, weights = present.X - origin, np.ldexp(present.weights, b)
    np.ldexp(X, a, out=X)
    require(max(-X.min(), X.max(), weights.max()) <= LARGEST, "its exponents do not suit the data")
    links, limits = (present.must_link.astype(np.int64), present.cannot_link.astype(np.int64)), present.limits
    return Problem(
        X, np.maximum(weights, TINY), *links, given.k, limits.loads, limits.ranges, limits.outliers
    )


def _extremes(X: Reals) -> tuple[Reals, Reals]:
    """Of each column. numpy is slow on short rows, so it gets several side by side."""
    d, even = X.shape[1], len(X) // _STACKED * _STACKED
    if even > 4 * _STACKED:
        stacked = X[:even].reshape(-1, _STACKED * d)
        X = np.vstack([stacked.min(axis=0).reshape(-1, d), stacked.max(axis=0).reshape(-1, d), X[even:]])
    return X.min(axis=0), X.max(axis=0)
