"""The rough bound from each point's neighbours."""

import math

import numpy as np
from scipy.spatial.distance import cdist

from . import threads
from .arrays import Arrays, Ints, integers, multipliers
from .groups import Groups
from .rounding import gamma

_PAIRS_AT_ONCE = 2**16  # so that their distances stay in the cache
_PAIRS_IN_JOB = 2**23


def neighbour_bound(groups: Groups, links: Ints, k: int, arrays: Arrays) -> float:
    """In each block, k clusters cost at least the sum of w y, less k times the greatest gain of a point."""
    m, d = groups.points.shape
    prices = multipliers(arrays.get("prices"), "prices", m)
    numbers = integers(arrays.get("blocks"), "blocks", 0, m, size=m)
    sizes = np.bincount(numbers)
    blocks = np.split(np.argsort(numbers, kind="stable"), sizes.cumsum()[:-1])
    step = max(1, _PAIRS_IN_JOB // int(sizes.max()) ** 2)
    bounds = np.zeros(len(blocks))

    def check(first: int) -> None:
        for b, members in enumerate(blocks[first : first + step], first):
            x, w, y = groups.points[members], groups.weights[members], prices[members]
            # Raising the price covers the rounding of the distances that are below it.
            limits = 2 * y[:, None] * (1 + gamma(d + 8))
            at_once, greatest = 1 + _PAIRS_AT_ONCE // (len(x) + 1), 0.0
            for start in range(0, len(x), at_once):
                surplus = cdist(x[start : start + at_once], x, "sqeuclidean")
                np.subtract(limits[start : start + at_once], surplus, out=surplus)
                greatest = max(greatest, float((np.maximum(surplus, 0, out=surplus) @ w).max()) / 2)
            error = gamma(len(x) + 8)
            bounds[b] = max(0.0, float((w * y).sum()) * (1 - error) - k * greatest * (1 + error))

    threads.each(check, range(0, len(blocks), step))
    return math.fsum(bounds.tolist()) * (1 - gamma(2))
