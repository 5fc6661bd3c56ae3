"""Exact optima of tiny problems, by enumeration in rational arithmetic."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Enumeration:
    """Every clustering of up to about 12 points. Rows that are left out have the label -1."""

    def __init__(self, X: ArrayLike, k: int, weights: ArrayLike | None = None, **limits: Any) -> None:
        points = np.asarray(X, float)
        x, x_unit = _integers(points.reshape(len(points), -1))
        w, w_unit = _integers(np.ones(len(x)) if weights is None else np.asarray(weights, float))
        # Row s holds the weight and the moments of the points whose bits are set in s.
        sums = _subset_sums(np.column_stack([w, w * (x * x).sum(axis=1), w[:, None] * x]))
        sums[sums[:, 0] == 0, 0] = 1
        self._above = sums[:, 0] * sums[:, 1] - (sums[:, 2:] ** 2).sum(axis=1)
        self._below = sums[:, 0] * (w_unit * x_unit**2)
        self._outliers = limits.pop("outliers", 0)
        self._labels, self._clusters = _clusterings(len(x), k, self._outliers)
        self._fits = _fitting_subsets(len(x), k, self._outliers, **limits)
        if not self._fits.all():
            orders = permutations(range(k)) if (self._fits != self._fits[0]).any() else [range(k)]
            fits = [np.take_along_axis(self._fits[list(o)], self._clusters, 1).all(axis=0) for o in orders]
            self._labels, self._clusters = (
                a[:, np.any(fits, axis=0)] for a in (self._labels, self._clusters)
            )
        self._rounded = (self._above / self._below).astype(float).take(self._clusters).sum(axis=0)

    def _subsets(self, labels: NDArray[Any]) -> NDArray[Any]:
        count = max(len(self._fits), labels.max() + 1)
        return np.array([(1 << np.flatnonzero(labels == c)).sum() for c in range(count)])

    def cost(self, labels: NDArray[Any]) -> Fraction:
        return self._least_total(self._subsets(labels)[:, None])

    def allows(self, labels: NDArray[Any], together: Iterable[Any] = (), apart: Iterable[Any] = ()) -> bool:
        subsets = self._subsets(labels)
        fits = len(subsets) == len(self._fits) and subsets.all()
        fits = fits and self._fits[np.arange(len(subsets)), subsets].all()
        return bool(
            fits and (labels < 0).sum() == self._outliers and _obey(labels[:, None], together, apart)[0]
        )

    def optimum(
        self,
        together: Iterable[Any] = (),
        apart: Iterable[Any] = (),
        kept: Iterable[int] = (),
        out: Iterable[int] = (),
    ) -> Fraction | float:
        """The least cost under constraints, or inf if they allow no clustering."""
        allowed = _obey(self._labels, together, apart)
        allowed &= (self._labels[list(kept)] >= 0).all(axis=0) & (self._labels[list(out)] < 0).all(axis=0)
        least = self._rounded.min(where=allowed, initial=np.inf)
        if least in (0, np.inf):
            return float(least)
        # Each cluster's cost was rounded once, so the exact optimum is among these.
        return self._least_total(self._clusters[:, allowed & (self._rounded <= least * (1 + 1e-14))])

    def ranked(self, together: Iterable[Any] = (), apart: Iterable[Any] = ()) -> NDArray[Any]:
        """A column of labels for each clustering that obeys the constraints, the cheapest first."""
        order = np.argsort(self._rounded, kind="stable")
        return self._labels[:, order[_obey(self._labels, together, apart)[order]]].astype(int)

    def within(self, most: Fraction, together: Iterable[Any] = (), apart: Iterable[Any] = ()) -> NDArray[Any]:
        """The same for those that cost at most so much, in no order."""
        allowed = _obey(self._labels, together, apart) & (self._rounded <= float(most) * (1 + 1e-14))
        near = np.flatnonzero(allowed & (self._rounded >= float(most) * (1 - 1e-14)))
        if len(near):
            totals, unit = self._totals(self._clusters[:, near])
            allowed[near] = totals * most.denominator <= most.numerator * unit
        return self._labels[:, allowed]

    def arranged(self, labels: NDArray[Any]) -> NDArray[Any]:
        """Renumbered so that each cluster meets its own limits."""
        orders = permutations(range(len(self._fits)))
        return next(filter(self.allows, (np.array([*order, -1])[labels] for order in orders)))

    def _least_total(self, clusterings: NDArray[Any]) -> Fraction:
        totals, unit = self._totals(clusterings)
        return Fraction(totals.min(), unit)

    def _totals(self, clusterings: NDArray[Any]) -> tuple[NDArray[Any], int]:
        """Over one denominator, as thousands of clusterings may tie."""
        used, places = np.unique(clusterings.ravel(), return_inverse=True)
        unit = math.lcm(*self._below[used])
        costs = self._above[used] * (unit // self._below[used])
        return costs[places.reshape(clusterings.shape)].sum(axis=0), unit


def _obey(labels: NDArray[Any], together: Iterable[Any], apart: Iterable[Any]) -> NDArray[np.bool_]:
    allowed = np.ones(labels.shape[1], bool)
    for a, b in together:
        allowed &= labels[a] == labels[b]
    for a, b in apart:
        allowed &= (labels[a] != labels[b]) | (labels[a] < 0)
    return allowed


def _subset_sums(values: NDArray[Any]) -> NDArray[Any]:
    sums = np.zeros((1, *values.shape[1:]), values.dtype)
    for value in values:
        sums = np.concatenate([sums, sums + value])
    return sums


def _fitting_subsets(
    n: int,
    k: int,
    outliers: int,
    size_min: Any = None,
    size_max: Any = None,
    balanced: bool = False,
    demand: Any = None,
    groups: Any = None,
    fairness: Any = None,
) -> NDArray[np.bool_]:
    """(k, 2^n): whether a set of rows may be cluster j. A tie counts as within the limit."""
    tie = 1 + 1e-12
    rows = _subset_sums(np.ones(n))
    size = rows if demand is None else _subset_sums(np.asarray(demand, float))
    fits = np.ones((k, 2**n), bool)
    if size_min is not None:
        fits &= size * tie >= np.reshape(size_min, (-1, 1))
    if size_max is not None:
        fits &= size <= np.reshape(size_max, (-1, 1)) * tie
    if balanced:
        fits &= np.abs(rows - (n - outliers) / k) < 1
    for group in set(() if groups is None else groups):
        member = np.array([own == group for own in groups], float)
        held, due = _subset_sums(member), rows * member.mean()
        fits &= (held * tie >= fairness * due) & (held <= due / fairness * tie)
    return fits


def _integers(values: NDArray[np.float64]) -> tuple[NDArray[Any], int]:
    """Floats as Python integers over one denominator."""
    ratios = [value.as_integer_ratio() for value in values.ravel().tolist()]
    unit = max(below for _, below in ratios)
    return np.array([above * (unit // below) for above, below in ratios], object).reshape(values.shape), unit


@cache
def _clusterings(n: int, k: int, outliers: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """A column for each clustering: its n labels, and its k clusters as sets of bits."""
    if n - outliers < k:
        return np.zeros((n, 0), np.int8), np.zeros((k, 0), int)
    inner, blocks = _partitions(n - outliers, k), []
    for kept in combinations(range(n), n - outliers):
        blocks.append(np.full((n, inner.shape[1]), -1, np.int8))
        blocks[-1][list(kept)] = inner
    labels = np.hstack(blocks)
    return labels, np.array([(1 << np.arange(n)) @ (labels == c) for c in range(k)])


def _partitions(n: int, k: int) -> NDArray[Any]:
    labels = np.zeros((1, 1), np.int8)
    for _ in range(1, n):
        used = labels.max(axis=0) + 1
        grown = [np.pad(labels[:, used >= c], ((0, 1), (0, 0)), constant_values=c) for c in range(k)]
        labels = np.hstack(grown)
    return labels[:, labels.max(axis=0) == k - 1]
