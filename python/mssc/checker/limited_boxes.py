"""Bounding what a cluster gains under limits, from a tree of boxes whose leaves hold multipliers.

A cluster with its mean in a box costs no less than it would around a point p, if each squared distance is
lowered by the *boost*: the squared distance from p to the box's farthest corner. So it gains at most

    sum_r most(m_r) + sum_i max(0, l_i - m . a_i - w_i (|y_i - p|^2 - boost)).
"""

from typing import Any, NamedTuple

import numpy as np

from .arrays import Ints, Mask, Reals, require
from .boxes import packing, second_children
from .rounding import gamma

_SMALL, _LARGE = 2**16, 2**21  # numbers in a working array: too few to divide further, and the most
_FEW_LEAVES = 256
_ACCURATE = 16  # leaves are taken together while their numbers stay within so many times the prices


class Terms(NamedTuple):
    y: Reals  # (m, r)
    weights: Reals
    prices: Reals
    loads: Reals  # (m, R)

    def take(self, chosen: Any) -> "Terms":
        return Terms._make(field[chosen] for field in self)


class Leaves(NamedTuple):
    """In preorder, so that neighbours are alike."""

    centers: Reals  # (leaves, r)
    boosts: Reals
    multipliers: Reals  # (leaves, R)

    def take(self, chosen: slice) -> "Leaves":
        return Leaves._make(field[chosen] for field in self)


class Bars(NamedTuple):
    """The groups that splits on conflicts exclude, as chains that end at entry 0."""

    groups: Ints
    previous: Ints
    last: Ints  # for each leaf


class Case(NamedTuple):
    """The evidence for the clusterings with certain numbers of centers in some regions."""

    trees: list[Ints]  # one for each kind of cluster
    splits: list[Reals]  # for each tree
    shifts: list[Reals]
    multipliers: list[Reals]
    regions: Reals  # (regions, r, 2): their faces
    rents: Reals


def gains_by_kind(terms: Terms, present: Mask, conflicts: Ints, ranges: Reals, case: Case) -> Reals:
    """For each kind, given by its `ranges`, the most that a cluster of `present` groups gains after rent."""
    free = present.copy()
    free[conflicts] = False
    rounding = gamma(
        2 * (len(free) + len(conflicts) + case.regions.shape[1] + len(case.rents) + ranges.shape[1]) + 256
    )
    accurate = _ACCURATE * float(np.abs(terms.prices).sum())
    greatest = []
    for own_ranges, tree, splits, shifts, multipliers in zip(ranges, *case[:4], strict=True):
        low, high, bars = _corners(terms.y, tree, splits, conflicts, case.regions)
        centers = (low + high) / 2 + shifts
        reach = np.maximum(centers - low, high - centers)
        leaves = Leaves(centers, (reach * reach).sum(axis=1), multipliers)
        gains = most(multipliers, own_ranges, rounding)
        gains -= _least_rents(low, high, terms.y.min(axis=0), case, rounding)
        _add_terms(terms.take(free), leaves, gains, rounding, accurate)
        if len(conflicts):
            gains += _linked_gains(terms, conflicts, leaves, bars, rounding)
        greatest.append(gains.max())
    return np.array(greatest)


def _corners(
    y: Reals, codes: Ints, splits: Reals, conflicts: Ints, regions: Reals
) -> tuple[Reals, Reals, Bars]:
    """Each leaf's box, level by level."""
    r, second, number = y.shape[1], second_children(codes), (codes < 0).cumsum() - 1
    require(codes.max() < r + len(conflicts) + regions.size, "a box is cut at an unknown region")
    sides = np.concatenate([np.arange(r), np.full(len(conflicts), -1), np.arange(regions.size) // 2 % r])
    faces = np.concatenate([np.zeros(r + len(conflicts)), regions.ravel()])
    ends = np.concatenate([np.full((r, 2), -1), conflicts, np.full((regions.size, 2), -1)])
    shares = np.zeros(len(codes))
    shares[(codes >= 0) & (codes < r)] = splits
    lows, highs = np.empty((2, number[-1] + 1, r))
    bars = Bars(np.full(len(codes), -1), np.zeros_like(codes), np.zeros(len(lows), np.int64))
    nodes, last = np.zeros((2, 1), np.int64)
    low, high = y.min(axis=0, keepdims=True), y.max(axis=0, keepdims=True)
    while len(nodes):
        leaf = codes[nodes] < 0
        at = number[nodes[leaf]]
        lows[at], highs[at], bars.last[at] = low[leaf], high[leaf], last[leaf]
        nodes, low, high, last = nodes[~leaf], low[~leaf], high[~leaf], np.tile(last[~leaf], 2)
        code = codes[nodes, None]
        share = shares[nodes, None]
        cuts = np.where(code < r, (1 - share) * low + share * high, faces[code]).clip(low, high)
        is_cut = sides[code] == np.arange(r)
        low = np.concatenate([low, np.where(is_cut, cuts, low)])
        high = np.concatenate([np.where(is_cut, cuts, high), high])
        nodes = np.concatenate([nodes + 1, second[nodes]])
        bars.groups[nodes], bars.previous[nodes] = ends[code[:, 0]].T.ravel(), last
        last = np.where(bars.groups[nodes] < 0, last, nodes)
    return lows, highs, bars


def _least_rents(low: Reals, high: Reals, floor: Reals, case: Case, rounding: float) -> Reals:
    """A mean on a cut belongs to the lower box, so a box lacks its low faces, but for those of the root."""
    least = np.full(len(low), -rounding * np.abs(case.rents).sum())
    for (bottom, top), rent in zip(case.regions.transpose(0, 2, 1), case.rents, strict=True):
        if rent > 0:
            above = (low > bottom) | ((low == bottom) & (low > floor))
            least += rent * (above & (high <= top)).all(axis=1)
        elif rent < 0:
            above = (low > top) | ((low == top) & (low > floor))
            least += rent * ~(above | (high <= bottom)).any(axis=1)
    return least


def most(multipliers: Reals, ranges: Reals, rounding: float) -> Reals:
    """For each row of multipliers, the most that they times sums within the ranges can be."""
    parts = multipliers * np.select([multipliers > 0, multipliers < 0], [ranges[:, 1], ranges[:, 0]])
    return (parts + rounding * np.abs(parts)).sum(axis=1)


def _add_terms(terms: Terms, leaves: Leaves, gains: Reals, rounding: float, accurate: float) -> None:
    """Add the positive terms to each leaf's gain.

    Around a common origin they are linear in what the leaves hold. So a term that keeps its sign over a run
    of leaves is dealt with once, and the rest are a matrix product.
    """
    stack = [(terms, 0, len(gains))]
    while stack:
        terms, begin, end = stack.pop()
        run = leaves.take(slice(begin, end))
        origin = run.centers[len(run.centers) // 2]
        steps, offsets = run.centers - origin, terms.y - origin
        travelled, distances = (steps * steps).sum(axis=1), (offsets * offsets).sum(axis=1)
        held = np.column_stack([2 * steps, run.boosts - travelled, -run.multipliers, np.ones(end - begin)])
        sizes = np.abs(terms.prices) + np.abs(terms.loads) @ np.abs(run.multipliers).max(axis=0)
        sizes += terms.weights * (2 * distances + (2 * travelled + run.boosts).max())
        constants = terms.prices - terms.weights * distances + rounding * sizes
        factors = np.column_stack([offsets * terms.weights[:, None], terms.weights, terms.loads, constants])
        low, high = held.min(axis=0), held.max(axis=0)
        middle, spread = factors @ ((low + high) / 2), np.abs(factors) @ ((high - low) / 2)
        undecided = middle + spread > 0
        if end - begin == 1 or sizes[undecided].sum() <= accurate:
            # Raised by their errors, these are positive, and so no less than the terms' positive parts.
            inside = middle - spread > rounding * sizes
            gains[begin:end] += held @ factors[inside].sum(axis=0)
            undecided &= ~inside
            entries = (end - begin) * np.count_nonzero(undecided)
            if end - begin == 1 or entries <= (_LARGE if end - begin <= _FEW_LEAVES else _SMALL):
                values = held @ factors[undecided].T
                gains[begin:end] += np.maximum(values, 0.0, out=values).sum(axis=1)
                continue
        terms, half = terms.take(undecided), (begin + end) // 2
        stack += [(terms, begin, half), (terms, half, end)]


def _linked_gains(terms: Terms, conflicts: Ints, leaves: Leaves, bars: Bars, rounding: float) -> Reals:
    """What each leaf gains from the groups with conflicts."""
    named, pairs = np.unique(conflicts.ravel(), return_inverse=True)
    y, weights, prices, loads = terms.take(named)
    gains, step = np.empty(len(leaves.boosts)), max(1, _LARGE // y.size)
    for begin in range(0, len(gains), step):
        chosen = slice(begin, begin + step)
        run = leaves.take(chosen)
        distances = ((y[:, None] - run.centers) ** 2).sum(axis=2)
        values = prices[:, None] - weights[:, None] * (distances - run.boosts) - loads @ run.multipliers.T
        sizes = np.abs(prices)[:, None] + weights[:, None] * (distances + run.boosts)
        values = (values + rounding * (sizes + np.abs(loads) @ np.abs(run.multipliers.T))).clip(min=0.0)
        last = bars.last[chosen]
        while (barred := np.flatnonzero(last)).size:
            values[named.searchsorted(bars.groups[last[barred]]), barred] = 0
            last = bars.previous[last]
        gains[chosen] = values.sum(axis=0) * (1 + rounding)
        gains[chosen] -= packing(values, pairs.reshape(-1, 2))
    return gains
