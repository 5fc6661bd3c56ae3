"""Replacing rows that share a cluster by one weighted point."""

import math
from dataclasses import dataclass

import numpy as np

from .. import _core
from .arrays import Ints, Reals
from .rounding import after_moving, gamma


@dataclass(frozen=True)
class Groups:
    points: Reals  # (m, d) centroids, rounded
    weights: Reals
    cost: float = 0.0  # of the rows about their centroids, rounded
    constant: float = 0.0  # a lower bound on that cost
    drift: float = 0.0  # how far the points may lie from the true centroids, in the weighted Frobenius norm


def components(n: int, pairs: Ints) -> Ints:
    """The group of each of n rows when pairs are joined. Groups are numbered by their lowest row."""
    return _core.find_groups(n, pairs)


def pool(X: Reals, weights: Reals, group: Ints) -> Groups:
    """Pool the rows by group. Those of group -1 do not count."""
    m = int(group.max()) + 1
    if m == len(X) and (group == np.arange(m)).all():
        return Groups(X, weights)
    points, totals, about_points, cost, missed = _core.pool(X, weights, group, m)
    if not np.isfinite([about_points, cost, missed, totals.max()]).all():
        raise OverflowError("overflow in a cost")
    rounding = gamma(2 * len(X) + X.shape[1] + 8)
    doubt = rounding * math.sqrt(about_points)
    constant = after_moving(cost * (1 - rounding), doubt)
    return Groups(points, totals, cost, constant, math.sqrt(missed) + 2 * doubt)


def safe_costs(X: Reals, weights: Reals, group: Ints, groups: Groups) -> Reals:
    """For each group, a lower bound on the cost of its rows about their true centroid."""
    offsets = X - groups.points[group]
    squares = np.bincount(group, weights * (offsets * offsets).sum(axis=1))
    missed = np.zeros_like(groups.points)
    np.add.at(missed, group, (weights / groups.weights[group])[:, None] * offsets)
    costs = squares - groups.weights * (missed * missed).sum(axis=1)
    return np.maximum(costs - gamma(8 * len(X) + 2 * X.shape[1] + 32) * squares, 0.0)


def scatter(offsets: Reals, weights: Reals) -> float:
    """The weighted sum of squares of the rows of `offsets`."""
    return float((weights[:, None] * offsets * offsets).sum())
