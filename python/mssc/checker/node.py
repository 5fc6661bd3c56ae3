"""A node's own problem: its groups, and what the limits and the outliers ask of them."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from .arrays import Ints, Mask, Reals
from .groups import Groups, pool, safe_costs
from .problem import Problem
from .regions import Count
from .rounding import gamma


@dataclass(frozen=True)
class Outliers:
    """Exactly `count` rows of the open groups are left out or, if `price` is positive, any at that price."""

    open: Mask
    out: Mask  # the others are kept
    rows: Reals  # in each group
    fees: Reals  # that an open group pays if it is kept
    count: int
    price: float

    def correction(self, values: Reals) -> float:
        """What a bound that sums `values` over the kept groups is at least, beyond their sum over all."""
        open_values, rows, fees = values[self.open], self.rows[self.open], self.fees[self.open]
        rate = self.price
        if self.count:  # any rate is valid, and this one is best
            rates = (open_values + fees) / rows
            order = np.argsort(-rates)
            rate = float(rates[order[np.searchsorted(rows[order].cumsum(), self.count)]])
        terms = np.concatenate(
            [np.minimum(fees, rate * rows - open_values), -values[self.out], [-rate * self.count]]
        )
        size = np.abs(terms).sum() + 2 * np.abs(values[self.open | self.out]).sum()
        return math.fsum(terms.tolist()) - gamma(len(values) + 8) * float(size)


@dataclass(frozen=True)
class Node:
    groups: Groups
    links: Ints  # cannot-links between groups
    k: int
    loads: Reals  # (m, R) whole numbers
    ranges: Reals  # (k, R, 2): the least and the most that each cluster's sum of a load may be
    outliers: Outliers | None
    constant: float  # at most the cost inside the kept groups, and the price of those left out
    counts: tuple[Count, ...] = ()  # the root's first. A bound may ignore them
    blur: float = 0.0  # with those; see `regions.blur`

    def is_empty(self) -> bool:
        """Whether links and counting leave no clustering."""
        m, outliers = len(self.groups.weights), self.outliers
        kept = np.ones(m, bool) if outliers is None else ~(outliers.open | outliers.out)
        candidates = m if outliers is None else m - int(outliers.out.sum())
        if candidates < self.k or (self.links[:, 0] == self.links[:, 1]).any():
            return True
        if outliers and not 0 <= outliers.count <= outliers.rows[outliers.open].sum():
            return True
        loads, low, high = self.loads[kept], self.ranges[..., 0], self.ranges[..., 1]
        if ((self.loads >= 0).all(axis=0) & (loads > high.max(axis=0))).any():
            return True
        if not (loads.size and candidates == len(loads) == self.k):
            return False
        fits = ((low <= loads[:, None]) & (loads[:, None] <= high)).all(axis=2)
        return bool((maximum_bipartite_matching(csr_array(fits)) < 0).any())


def make_node(problem: Problem, group: Ints, apart: Ints, kept: Ints, left_out: Ints) -> Node | None:
    """The last three are rows. None if one group is both kept and left out."""
    groups, links = (
        pool(problem.X, problem.weights, group),
        group[np.concatenate([problem.cannot_link, apart])],
    )
    m = len(groups.weights)
    loads = np.zeros((m, problem.loads.shape[1]))
    np.add.at(loads, group, problem.loads)
    if not (problem.outliers or problem.price):
        return Node(groups, links, problem.k, loads, problem.ranges, None, groups.constant)
    rows = np.bincount(group, problem.extent, m).astype(float)
    out, is_kept = np.zeros(m, bool), np.zeros(m, bool)
    out[group[left_out]] = out[links[links[:, 0] == links[:, 1], 0]] = is_kept[group[kept]] = True
    if (out & is_kept).any():
        return None
    count = 0 if problem.price else problem.outliers - int(rows[out].sum())
    is_open = ~(out | is_kept) & ((rows <= count) | bool(problem.price))
    costs = safe_costs(problem.X, problem.weights, group, groups)
    paid = np.concatenate([costs[~(is_open | out)], problem.price * rows[out]])
    return Node(
        groups,
        links[~out[links].any(axis=1)],
        problem.k,
        loads,
        problem.ranges,
        Outliers(is_open, out, rows, np.where(is_open, costs, 0.0), count, problem.price),
        math.fsum(paid.tolist()) * (1 - gamma(len(group) + 4)),
    )
