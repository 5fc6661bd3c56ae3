"""Splits the rows into subsets that each resemble the whole (after Croella, Piccialli and Sudoso).

Under the incumbent's labels the subsets' costs add up to the whole cost, less the scatter of each cluster's
subset means around its center. So each subset gets its share of each cluster, with a mean near the center.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._input.constraints import must_link_groups
from .._input.problem import Instance

_CHOICE = 64  # subsets in one assignment problem; more would cost time and gain little


def balanced_subsets(
    instance: Instance, labels: NDArray[np.int32], size: int, seed: int, keep_going: Callable[[], bool]
) -> list[NDArray[np.intp]]:
    """Ascending rows of subsets of about `size` must-link groups; none if `keep_going` says no."""
    count, groups = must_link_groups(instance.must_link, len(labels))
    subsets = max(1, count // size)
    # A cannot-link counts only inside a subset, so its rows stay together too, unless they form a large web.
    linked = must_link_groups(np.r_[instance.must_link, instance.cannot_link], len(labels))
    if np.bincount(linked[1]).max(initial=0) <= size // 4 and linked[0] > subsets * (instance.k + 1):
        count, groups = linked
    subsets = min(subsets, count // (instance.k + 1))
    if not subsets:
        return []
    _, centers = _core.evaluate(instance.X, instance.weights, labels, instance.k)
    rng = np.random.default_rng(seed)
    subset_of = np.empty(count, np.intp)
    dealt = 0
    home = np.empty(count, np.int32)  # the cluster with which each group is dealt
    home[groups] = labels
    for label, center in enumerate(centers):
        rows = np.flatnonzero((labels == label) & (home[groups] == label))
        members, pulls = _pulls(instance, groups, rows, center)
        # Each cluster starts where the last one ended, so that the subsets' sizes differ by one at most.
        turns = (dealt + np.arange(len(members))) % subsets
        for given, takers in _deal(pulls, turns, subsets, rng):
            if not keep_going():
                return []
            subset_of[members[given]] = takers
        dealt += len(members)
    subset_of = subset_of[groups]
    return np.split(subset_of.argsort(kind="stable"), np.bincount(subset_of).cumsum()[:-1])


def _pulls(
    instance: Instance, groups: NDArray[np.int32], rows: NDArray[np.intp], center: NDArray[np.float64]
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """The groups of a cluster's rows, and the weighted sum of each one's offsets from the center."""
    rows = rows[groups[rows].argsort()]
    members, starts = np.unique(groups[rows], return_index=True)
    offsets = instance.X[rows]
    offsets -= center
    offsets *= instance.weights[rows, None]
    return members, offsets if len(members) == len(rows) else np.add.reduceat(offsets, starts)


def _deal(
    pulls: NDArray[np.float64], turns: NDArray[np.intp], subsets: int, rng: np.random.Generator
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Yield (positions in `pulls`, their subsets), so that the pulls nearly cancel in each subset.

    Each round gives every subset one more, by the assignment that keeps the sums shortest. The strongest
    pulls go first, which leaves the weak ones to correct them and spreads the outliers.
    """
    from scipy.optimize import linear_sum_assignment

    sums = np.zeros((subsets, pulls.shape[1]))
    strongest_first = (-np.einsum("ij,ij->i", pulls, pulls)).argsort(kind="stable")
    for start in range(0, len(pulls), subsets):
        hand, players = (
            strongest_first[start : start + subsets],
            rng.permutation(turns[start : start + subsets]),
        )
        for first in range(0, len(hand), _CHOICE):
            given, takers = hand[first : first + _CHOICE], players[first : first + _CHOICE]
            given = given[linear_sum_assignment(sums[takers] @ pulls[given].T)[1]]
            sums[takers] += pulls[given]
            yield given, takers
