"""Bounding what any cluster gains, from a tree of boxes. cpp/checker/ walks the tree."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from . import threads
from .arrays import Ints, Reals, integers, require

_NONE = np.zeros(0)


class Terms(NamedTuple):
    """The terms l - w |y - c|^2 that a cluster with center c gains from its groups."""

    y: Reals  # (r, m)
    weights: Reals
    prices: Reals
    conflicts: Ints  # (C, 2)
    triples: Ints = _NONE.astype(np.int64)  # (T, 3)
    tolls: Reals = _NONE


class Limits(NamedTuple):
    """What a kind of cluster must meet, and the evidence that goes with its tree."""

    absent: Ints  # the groups that are left out
    loads: Reals  # (R, m)
    ranges: Reals  # (R, 2)
    splits: Reals
    shifts: Reals
    multipliers: Reals


def greatest_gain(
    terms: Terms,
    tree: Any,
    regions: Reals = _NONE,
    rents: Reals = _NONE,
    limits: Limits | None = None,
    follow: float = 1,
) -> float:
    """An upper bound on the gain of any cluster, from a tree of boxes in preorder.

    `regions` is (Q, r, 2): low and high faces, which may be infinite. A center that is above a region's low
    faces and not above its high ones gains that region's rent too. Without limits, a `follow` of at
    most 1/2 gives each leaf a second bound, from linear distances.
    """
    r = len(terms.y)
    codes = integers(tree, "boxes", -1, r + len(terms.conflicts) + regions.size)
    own = r, terms.y, terms.weights, terms.prices, terms.conflicts
    boxes = codes, _NONE if limits is None else limits.splits, regions, rents, follow
    operations = len(codes) * terms.y.size
    if limits is None:
        return threads.run(partial(_core.check_boxes, own, boxes, (terms.triples, terms.tolls)), operations)
    conditions = limits.absent, limits.loads, limits.ranges, limits.shifts, limits.multipliers
    return threads.run(partial(_core.check_limited_boxes, own, boxes, conditions), operations)


def second_children(codes: Ints) -> Ints:
    """A node's second child is the next node that starts with as many subtrees still unread."""
    unread = np.concatenate([[1], 1 + np.where(codes < 0, -1, 1).cumsum()])
    require(unread[-1] == 0 and (unread[:-1] > 0).all(), "boxes is not one complete tree")
    order = np.argsort(unread[:-1], kind="stable")
    second = np.zeros_like(codes)
    second[order[:-1]] = order[1:]
    return second
