"""Boxes whose number of centers a branch confines. Each charges a rent to the centers inside it."""

import math
from typing import NamedTuple

import numpy as np

from .arrays import Arrays, Reals, reals, require
from .rounding import gamma


class Count(NamedTuple):
    """A decision: the box holds the means of at most `most` clusters, or of `more`."""

    slabs: Reals  # each row is an axis, then a low and a high face
    most: int
    more: bool


def blur(X: Reals) -> float:
    """More than rounding can misplace a cluster's mean, measured from that of all rows along a unit axis.

    A centroid, the mean of all rows and a cluster's mean of the groups each add up at most n rounded shares
    of the rows, and a coordinate is a sum of d products.
    """
    n, d = X.shape
    return gamma(64 * (n + d + 8)) * float(np.abs(X).max()) * math.sqrt(d)


def rented(counts: tuple[Count, ...], margin: float, k: int, arrays: Arrays) -> tuple[Reals, Reals, float]:
    """The regions' faces, their rents, and the most that those come to.

    A box with at most so many means shrinks by `margin`, and one with more grows, so that the decision also
    holds for the means of the rounded coordinates.
    """
    if "rents" not in arrays:
        return np.zeros(0), np.zeros(0), 0.0
    rents, basis = reals(arrays["rents"], "rents", size=len(counts)), np.ravel(arrays["basis"])
    require(
        all(np.array_equal(count.slabs[:, :-2].T.ravel(), basis) for count in counts),
        "it charges rent in a box that has other axes than its basis",
    )
    faces = [slabs[:, -2:] + np.array([-margin, margin]) * (1 if more else -1) for slabs, _, more in counts]
    ranges = np.array([(most + 1, k) if more else (0, most) for _, most, more in counts], float)
    return np.array(faces), rents, most_rent(rents, ranges.reshape(-1, 2))


def most_rent(rents: Reals, ranges: Reals) -> float:
    """The most that the rents times numbers of centers within their ranges can be."""
    parts = rents * np.where(rents > 0, ranges[:, 1], ranges[:, 0])
    return float((parts + gamma(len(rents) + 4) * np.abs(parts)).sum())
