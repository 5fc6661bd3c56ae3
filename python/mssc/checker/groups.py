"""Replacing rows that share a cluster by one weighted point."""

import math
from dataclasses import dataclass

import numpy as np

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
    lowest = np.arange(n)
    while len(pairs):
        np.minimum.at(lowest, pairs.max(axis=1), pairs.min(axis=1))
        while (lowest != (lower := lowest[lowest])).any():
            lowest = lower
        pairs = lowest[pairs]
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    return (lowest == np.arange(n)).cumsum()[lowest] - 1


def pool(X: Reals, weights: Reals, group: Ints) -> Groups:
    """Pool the rows by group. It works from differences, so that equal rows pool exactly."""
    order = np.argsort(group, kind="stable")
    X, weights, group = X[order], weights[order], group[order]
    starts = np.flatnonzero(np.diff(group, prepend=-1))
    if len(starts) == len(X):
        return Groups(X, weights)
    totals = np.add.reduceat(weights, starts)
    shares = (weights / totals[group])[:, None]
    points = X[starts] + np.add.reduceat(shares * (X - X[starts][group]), starts)
    # A second pass measures what the rounded centroids miss.
    offsets = X - points[group]
    missed = np.add.reduceat(shares * offsets, starts)
    cost = scatter(offsets - missed[group], weights)
    rounding = gamma(2 * len(X) + X.shape[1] + 8)
    doubt = rounding * math.sqrt(scatter(offsets, weights))
    constant = after_moving(cost * (1 - rounding), doubt)
    return Groups(points, totals, cost, constant, math.sqrt(scatter(missed, totals)) + 2 * doubt)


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
    return float((weights[:, None] * offsets * offsets).sum(axis=1).sum())
