"""Triples: at most one cluster holds two or more of three points, so a cluster that does can pay a toll.

Arrays have a row for each of the three points, and a column for each pair of a box and a triple.
"""

import numpy as np

from .arrays import Mask, Reals
from .rounding import TINY

_OUT_OF_REACH = -1e12


def linear_bound(most: Reals, ranges: Reals, tolls: Reals) -> tuple[Reals, Reals, Mask]:
    """Slopes x and a constant g, such that a triple gains at most g + x . (t - least) from its terms t.

    That holds for any slopes in [0, 1]. None exceeds its own chord's, which keeps errors relative to prices.
    The mask tells where the slopes are as good as 0 or 1, so that smaller boxes would gain nothing.
    """
    live = most > 0
    most, ranges = most * live, ranges * live
    tolls = np.minimum(tolls, most.sum(axis=0))
    width = np.maximum(ranges, 1e-9 * most).max(axis=0) + TINY
    slopes = _soft_choice(np.where(live, (most - ranges / 2) / width, _OUT_OF_REACH), tolls / width)
    slopes = np.minimum(slopes, most / np.maximum(ranges, most + ~live))
    corner = np.maximum(most - slopes * ranges, 0.0)
    decided = (slopes * (1 - slopes) * ranges).sum(axis=0) <= 1e-12 * most.max(axis=0)
    return slopes, np.maximum(corner.max(axis=0), corner.sum(axis=0) - tolls), decided


def _soft_choice(terms: Reals, tolls: Reals) -> Reals:
    """The x in [0, 1]^3 that maximises t . x - |x - 1/2|^2 / 2 - toll * (the least chance of paying)."""
    low, high = np.minimum(terms[0], terms[1]), np.maximum(terms[0], terms[1])
    first, second, third = np.maximum(high, terms[2]), terms[2].clip(low, high), np.minimum(low, terms[2])
    rest = tolls - third
    unpaid = _threshold(first, first + second, first + second + third)
    charged = -_threshold(
        -np.minimum(second, rest), -second - np.minimum(first, rest), -first - second - rest
    )
    shift = np.where(unpaid < tolls / 2, np.maximum(unpaid, 0.0), charged.clip(tolls / 2, tolls))
    last = terms.argmin(axis=0) == np.arange(3)[:, None]
    return (terms + 0.5 - np.where(last, np.minimum(shift, tolls - shift), shift)).clip(0.0, 1.0)


def _threshold(one: Reals, two: Reals, three: Reals) -> Reals:
    """The shift after which three choices add up to 1, from the sums of the greatest terms."""
    return np.maximum(np.maximum(one - 0.5, two / 2), (three + 0.5) / 3)
