"""Exact optima of tiny problems, by enumeration in rational arithmetic."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Enumeration:
    """Every clustering of up to about 12 points of positive weight."""

    def __init__(self, X: ArrayLike, k: int, weights: ArrayLike | None = None) -> None:
        points = np.asarray(X, float)
        x, x_unit = _integers(points.reshape(len(points), -1))
        w, w_unit = _integers(np.ones(len(x)) if weights is None else np.asarray(weights, float))
        # Row s holds the weight and the moments of the points whose bits are set in s.
        sums = np.zeros((1, x.shape[1] + 2), object)
        for moments in np.column_stack([w, w * (x * x).sum(axis=1), w[:, None] * x]):
            sums = np.vstack([sums, sums + moments])
        sums[0, 0] = 1
        self._above = sums[:, 0] * sums[:, 1] - (sums[:, 2:] ** 2).sum(axis=1)
        self._below = sums[:, 0] * (w_unit * x_unit**2)
        self._labels, self._clusters = _partitions(len(x), k)
        self._rounded = (self._above / self._below).astype(float).take(self._clusters).sum(axis=0)

    def cost(self, labels: NDArray[Any]) -> Fraction:
        return self._least_total(np.array([[(1 << np.flatnonzero(labels == c)).sum()] for c in set(labels)]))

    def optimum(self, together: Iterable[Any] = (), apart: Iterable[Any] = ()) -> Fraction | float:
        """The least cost under constraints, or inf if they allow no clustering."""
        allowed = np.ones(len(self._rounded), bool)
        for pairs, same in ((together, True), (apart, False)):
            for a, b in pairs:
                allowed &= (self._labels[a] == self._labels[b]) == same
        least = self._rounded.min(where=allowed, initial=np.inf)
        if least in (0, np.inf):
            return float(least)
        # Each cluster's cost was rounded once, so the exact optimum is among these.
        return self._least_total(self._clusters[:, allowed & (self._rounded <= least * (1 + 1e-14))])

    def _least_total(self, clusterings: NDArray[Any]) -> Fraction:
        """Over one denominator, as thousands of clusterings may tie."""
        used, places = np.unique(clusterings.ravel(), return_inverse=True)
        unit = math.lcm(*self._below[used])
        costs = self._above[used] * (unit // self._below[used])
        return Fraction(costs[places.reshape(clusterings.shape)].sum(axis=0).min(), unit)


def _integers(values: NDArray[np.float64]) -> tuple[NDArray[Any], int]:
    """Floats as Python integers over one denominator."""
    ratios = [value.as_integer_ratio() for value in values.ravel().tolist()]
    unit = max(below for _, below in ratios)
    return np.array([above * (unit // below) for above, below in ratios], object).reshape(values.shape), unit


@cache
def _partitions(n: int, k: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """A column for each partition into k clusters: its n labels, and its k clusters as sets of bits."""
    labels = np.zeros((1, 1), np.int8)
    for _ in range(1, n):
        used = labels.max(axis=0) + 1
        grown = [np.pad(labels[:, used >= c], ((0, 1), (0, 0)), constant_values=c) for c in range(k)]
        labels = np.hstack(grown)
    labels = np.ascontiguousarray(labels[:, labels.max(axis=0) == k - 1])
    return labels, np.array([(1 << np.arange(n)) @ (labels == c) for c in range(k)])
