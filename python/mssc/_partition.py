"""Splits the rows into subsets that each resemble the whole (after Croella, Piccialli and Sudoso).

Under the incumbent's labels the subsets' costs add up to the whole cost, less the scatter of each cluster's
subset means around its center. So each subset gets its share of each cluster, with a mean near the center.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._constraints import must_link_groups
from ._problem import Instance

_BATCH = 64  # subsets balanced against each other; more would cost time and gain little


def balanced_subsets(
    instance: Instance, labels: NDArray[np.int32], size: int, seed: int
) -> Iterator[NDArray[np.int32]]:
    """Ascending rows of two or more subsets, with whole must-link groups and about `size` of them each."""
    count, groups = must_link_groups(instance.must_link, len(labels))
    subsets = min(count // (instance.k + 1), max(2, count // size))
    if subsets < 2:
        return
    _, centers = _core.evaluate(instance.X, instance.weights, labels, instance.k)
    cluster = np.empty(count, np.int32)
    cluster[groups] = labels
    # Dealt in turn from this order, every subset gets its share of every cluster, and of the total.
    order = np.random.default_rng(seed).permutation(count)
    order = order[cluster[order].argsort(kind="stable")]
    dealt = np.empty(count, np.intp)
    dealt[order] = np.arange(count) % subsets
    batch = (dealt // _BATCH)[groups]
    by_batch = batch.argsort(kind="stable").astype(np.int32)
    for rows in np.split(by_batch, np.bincount(batch).cumsum()[:-1]):
        members, member_of_row = np.unique(groups[rows], return_inverse=True)
        pulls = np.zeros((len(members), instance.X.shape[1]))
        np.add.at(
            pulls, member_of_row, instance.weights[rows, None] * (instance.X[rows] - centers[labels[rows]])
        )
        subset = dealt[members]
        for label in range(instance.k):
            mine = cluster[members] == label
            subset[mine] = _balance(pulls[mine], subset[mine])
        yield from (rows[subset[member_of_row] == number] for number in np.unique(subset))


def _balance(pulls: NDArray[np.float64], dealt: NDArray[np.intp]) -> NDArray[np.intp]:
    """Deal again, as many to each subset, so that the pulls on the center nearly cancel in each.

    Each round gives every subset one more, by the assignment that keeps the sums shortest. The strongest
    pulls go first, which leaves the weak ones to correct them and spreads the outliers.
    """
    from scipy.optimize import linear_sum_assignment

    subsets, quotas = np.unique(dealt, return_counts=True)
    sums = np.zeros((len(subsets), pulls.shape[1]))
    waiting = (-np.square(pulls).sum(axis=1)).argsort(kind="stable")
    balanced = np.empty_like(dealt)
    for turn in range(quotas.max(initial=0)):
        takers = np.flatnonzero(quotas > turn)
        given, waiting = waiting[: len(takers)], waiting[len(takers) :]
        given = given[linear_sum_assignment(sums[takers] @ pulls[given].T)[1]]
        sums[takers] += pulls[given]
        balanced[given] = subsets[takers]
    return balanced
