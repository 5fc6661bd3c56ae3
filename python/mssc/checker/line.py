"""The bound in one dimension, where some best clustering consists of runs of the sorted points."""

import math
from typing import NamedTuple

import numpy as np

from .arrays import Arrays, Ints, Reals, integers, reals, require
from .groups import Groups, scatter
from .rounding import after_moving, gamma


def line_bound(groups: Groups, links: Ints, k: int, arrays: Arrays) -> float:
    """If no run i..j-1 costs less than f[j] - f[i] - p, then k runs cost at least f[m] - f[0] - k p."""
    m, d = groups.points.shape
    require(d == 1, "evidence of the kind 'dp' needs one dimension")
    f = reals(arrays.get("potentials"), "potentials", size=m + 1)
    f = f - f[0]
    order = integers(arrays.get("order", np.argsort(groups.points[:, 0], kind="stable")), "order", 0, m)
    require((np.bincount(order, minlength=m) == 1).all(), "order must name each group once")
    given, w = groups.points[order, 0], groups.weights[order]
    # Rounding may order near ties differently here. Moving such points into order costs next to nothing.
    x = np.maximum.accumulate(given)
    moved = 2 * math.sqrt(scatter((x - given)[:, None], w))

    size, levels = float(np.abs(f).max()), (m - 1).bit_length()
    p = max(0.0, np.diff(f).max(), *(_excess_across(x, w, f, 2**level, size) for level in range(levels)))
    # An entry that can win a row is off by at most 300 roundings of `size`, and each round may lose two.
    p += gamma(600 * (levels + 1)) * size
    return after_moving(f[m] - k * p, moved)


class _Runs(NamedTuple):
    """Runs that start at a split and grow away from it."""

    cost: Reals
    mean: Reals  # its distance from the split
    lightness: Reals  # 1 / weight


def _excess_across(x: Reals, w: Reals, f: Reals, half: int, size: float) -> float:
    """The greatest f[j] - f[i] - cost over runs that cross the middle of a block of 2 * half points."""
    m = len(x)
    index = np.arange(-(-m // (2 * half)) * 2 * half).reshape(-1, 2, half)
    first, last = index[:, 0, ::-1], index[:, 1]
    split = x.take(last[:, :1], mode="clip")
    left, right = (_runs(x.take(i, mode="clip"), w.take(i, mode="clip"), split) for i in (first, last))
    # A run that costs more than f can rise has no excess, and its rounding could mislead the search.
    joining = (left.mean[:, :1] + right.mean) ** 2 / (left.lightness[:, :1] + right.lightness)
    useful = np.count_nonzero((right.cost + joining <= 2.01 * size) & (last < m), axis=1)
    starts = _Runs(left.cost + f.take(first, mode="clip"), *left[1:])
    ends = _Runs(right.cost - f.take(last + 1, mode="clip"), *right[1:])
    base = half * np.flatnonzero(useful)
    return -_least_join(starts, ends, np.array([base, base + useful[useful > 0], base, base + half]))


def _runs(x: Reals, w: Reals, split: Reals) -> _Runs:
    """Only non-negative terms are added, so that every result has a small relative error."""
    total = _running_sums(w)
    pull = _running_sums(total[:, :-1] * np.abs(np.diff(x)))
    cost = np.zeros_like(x)
    cost[:, 1:] = _running_sums(pull / total[:, :-1] * pull * (w[:, 1:] / total[:, 1:]))
    return _Runs(cost, _running_sums(w * np.abs(x - split)) / total, 1 / total)


def _running_sums(terms: Reals) -> Reals:
    """Compensated, so that the error does not grow with the length."""
    sums = terms.cumsum(axis=1)
    sums[:, 1:] += (terms[:, 1:] - np.diff(sums)).cumsum(axis=1)
    return sums


def _least_join(starts: _Runs, ends: _Runs, windows: Ints) -> float:
    """The least cost of joining an end to a start. Each window is a range of ends and a range of starts.

    Costs are Monge: a farther end has a nearer best start. So the middle end's best start splits a window.
    """
    least = math.inf
    while windows.size:
        end_from, end_to, start_from, start_to = windows
        middle, counts = (end_from + end_to) // 2, start_to - start_from
        edges = counts.cumsum() - counts
        tried = np.arange(counts.sum()) + np.repeat(start_from - edges, counts)
        distance = starts.mean.take(tried) + ends.mean.take(middle).repeat(counts)
        lightness = starts.lightness.take(tried) + ends.lightness.take(middle).repeat(counts)
        costs = starts.cost.take(tried) + distance * distance / lightness
        lowest = np.minimum.reduceat(costs, edges)
        least = min(least, (lowest + ends.cost.take(middle)).min())
        winners = np.flatnonzero(costs == lowest.repeat(counts))
        best = tried[winners[winners.searchsorted(edges)]]
        windows = np.hstack([[end_from, middle, best, start_to], [middle + 1, end_to, start_from, best + 1]])
        windows = windows[:, windows[0] < windows[1]]
    return least
