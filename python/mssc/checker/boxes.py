"""Walking a tree of boxes to bound what any cluster gains, many boxes to a numpy call.

Arrays have one column for each box, or for each pair of a box and a term that is still open in it.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .arrays import Ints, Mask, Reals, integers, require
from .rounding import gamma
from .triples import linear_bound

_BATCH = 2**17  # numbers in each working array, so that they stay in the cache


class Terms:
    """The terms l - w |y - c|^2. Each is positive on a ball of centers c."""

    def __init__(
        self, y: Reals, weights: Reals, prices: Reals, conflicts: Ints, triples: Ints, tolls: Reals
    ) -> None:
        self.y, self.weights, self.conflicts = y, weights, conflicts
        self.reach = prices / weights  # the squared radius of the ball
        self.free = np.ones(len(weights), bool)
        self.free[conflicts] = False
        self.triples = triples
        self.tied, self.tolls = np.zeros(len(weights), bool), np.zeros(len(weights))
        self.tied[triples], self.tolls[triples] = True, tolls[:, None]


class Boxes(NamedTuple):
    nodes: Ints  # positions in the preorder
    low: Reals  # (r, boxes)
    high: Reals
    sure: Reals  # sums over the terms that the best cluster surely holds; see `_sums`
    counts: Ints  # of open terms
    open: Ints  # the open terms, box by box; those of a triple stay side by side

    def center(self) -> Reals:
        return (self.low + self.high) / 2

    def where(self, chosen: Mask) -> "Boxes":
        return Boxes._make([*(a.compress(chosen, -1) for a in self[:-1]), self.open[self.spread(chosen)]])

    def spread(self, values: Any) -> Any:
        """Each box's value for each of its open terms."""
        return values.repeat(self.counts, axis=-1)

    def tally(self, chosen: Ints) -> Ints:
        """How many of the chosen open terms, given as ascending positions, each box has."""
        return np.diff(chosen.searchsorted(self.counts.cumsum()), prepend=0)


def greatest_gain(terms: Terms, tree: Any) -> float:
    """An upper bound on the gain of any cluster, from a tree of boxes in preorder."""
    r, m = terms.y.shape
    codes = integers(tree, "boxes", -1, r + len(terms.conflicts))
    greatest = 0.0
    for leaves, depth in _leaves(terms, codes):
        # Whatever is added for a term is at most a few times its price, so errors are relative to prices.
        rounding = gamma(10 * (m + len(terms.conflicts) + (depth + 2) * (r + 8)))
        gains = _gains(terms, leaves, rounding)
        rising = gains > greatest
        if rising.any() and not len(terms.triples):
            rising[rising] = _may_hold_mean(terms, leaves.where(rising), rounding)
        greatest = float(gains[rising].max(initial=greatest))
    return greatest


def _leaves(terms: Terms, codes: Ints) -> Iterator[tuple[Boxes, int]]:
    """Batches of leaves, each with a bound on its depth. Going depth first keeps few batches in memory."""
    r, second = len(terms.y), second_children(codes)
    priced = np.concatenate([terms.triples.ravel(), np.flatnonzero(terms.reach * ~terms.tied)])
    low, high = terms.y.min(axis=1, keepdims=True), terms.y.max(axis=1, keepdims=True)
    stack = [(Boxes(np.array([0]), low, high, np.zeros((r + 3, 1)), np.array([len(priced)]), priced), 0)]
    waiting: list[Boxes] = []
    deepest = 0
    while stack:
        boxes, depth = stack.pop()
        deepest = max(deepest, depth)
        if len(boxes.nodes) > 1 and _size(terms, [boxes]) > 2 * _BATCH:
            early = np.arange(len(boxes.nodes)) < len(boxes.nodes) // 2
            stack += [(boxes.where(early), depth), (boxes.where(~early), depth)]
            continue
        leaf = codes[boxes.nodes] < 0
        if leaf.any():
            waiting.append(boxes.where(leaf))
            boxes = boxes.where(~leaf)
        if len(boxes.nodes):
            stack.append((_children(terms, _settle(terms, boxes), codes, second), depth + 1))
        if waiting and (not stack or _size(terms, waiting) > _BATCH / 2):
            yield _joined(waiting), deepest
            waiting = []


def _size(terms: Terms, batches: list[Boxes]) -> int:
    r = len(terms.y)
    return sum(len(b.open) * (r + 2) + len(b.nodes) * (r + 3 + len(terms.conflicts)) for b in batches)


def _joined(batches: list[Boxes]) -> Boxes:
    return Boxes._make(np.concatenate(field, axis=-1) for field in zip(*batches, strict=True))


def second_children(codes: Ints) -> Ints:
    """A node's second child is the next node that starts with as many subtrees still unread."""
    unread = np.concatenate([[1], 1 + np.where(codes < 0, -1, 1).cumsum()])
    require(unread[-1] == 0 and (unread[:-1] > 0).all(), "boxes is not one complete tree")
    order = np.argsort(unread[:-1], kind="stable")
    second = np.zeros_like(codes)
    second[order[:-1]] = order[1:]
    return second


def _children(terms: Terms, boxes: Boxes, codes: Ints, second: Ints) -> Boxes:
    """All first children, then all second ones."""
    r, code, center = len(terms.y), codes[boxes.nodes], boxes.center()
    halved = np.arange(r)[:, None] == code
    sides = [
        boxes._replace(nodes=boxes.nodes + 1, high=np.where(halved, center, boxes.high)),
        boxes._replace(nodes=second[boxes.nodes], low=np.where(halved, center, boxes.low)),
    ]
    if code.max() >= r:
        excluded = np.concatenate([np.full((r, 2), -1), terms.conflicts])[code]
        kept = [np.flatnonzero(boxes.open != boxes.spread(group)) for group in excluded.T]
        sides = [_keeping(side, chosen) for side, chosen in zip(sides, kept, strict=True)]
    children = _joined(sides)
    step = children.center() - np.hstack([center, center])
    children.sure[2] = _value(children.sure, step)
    children.sure[3:] -= children.sure[0] * step
    return children


def _keeping(boxes: Boxes, chosen: Ints) -> Boxes:
    return boxes._replace(counts=boxes.tally(chosen), open=boxes.open[chosen])


def _settle(terms: Terms, boxes: Boxes) -> Boxes:
    """Sum the terms that a cluster takes anywhere in their box, and drop those that it takes nowhere."""
    y, reach = terms.y.take(boxes.open, axis=1), terms.reach.take(boxes.open)
    near, far = _distances(y, boxes)
    inside = (far < reach) & terms.free.take(boxes.open)
    undecided = (near < reach) & ~inside
    if len(terms.triples):
        at, slopes, constants, decided = _triples(terms, boxes, near, far)
        inside[at], undecided[at] = False, ~decided
        boxes = _with_triples(terms, boxes, far, at[:, decided], slopes[:, decided], constants[decided])
    chosen = np.flatnonzero(inside)
    sure = _keeping(boxes, chosen)
    weights, tops = terms.weights.take(sure.open), reach[chosen]
    sums = _sums(y.take(chosen, axis=1), weights, weights * tops, tops, sure)
    return _keeping(boxes, np.flatnonzero(undecided))._replace(sure=boxes.sure + sums)


def _triples(terms: Terms, boxes: Boxes, near: Reals, far: Reals) -> tuple[Ints, Reals, Reals, Mask]:
    """Where the open triples' terms stand, as (3, triples), and each triple's linear bound in its box."""
    at = np.flatnonzero(terms.tied.take(boxes.open)).reshape(-1, 3).T.copy()
    groups = boxes.open[at]
    weights = terms.weights[groups]
    most, ranges = weights * (terms.reach[groups] - near[at]), weights * (far[at] - near[at])
    return at, *linear_bound(most, ranges, terms.tolls[groups[0]])


def _with_triples(terms: Terms, boxes: Boxes, far: Reals, at: Ints, slopes: Reals, constants: Reals) -> Boxes:
    """Add some triples' linear bounds to the sure sums."""
    chosen = at.T.ravel()
    kept = _keeping(boxes, chosen)
    weights, reach = terms.weights.take(kept.open), terms.reach.take(kept.open)
    sums = _sums(
        terms.y.take(kept.open, axis=1), slopes.T.ravel() * weights, weights * reach, far[chosen], kept
    )
    sums[2] += _per_box(constants[None], kept.counts // 3)[0]
    return boxes._replace(sure=boxes.sure + sums)


def _distances(y: Reals, boxes: Boxes) -> tuple[Reals, Reals]:
    """Bounds on each open point's squared distances to its box. From the faces, nothing cancels."""
    below, above = boxes.spread(boxes.low), boxes.spread(boxes.high)
    below -= y
    np.subtract(y, above, out=above)
    far = np.minimum(below, above)
    near = np.maximum(below, above, out=below).clip(min=0.0, out=below)
    rounding = gamma(len(y) + 12)
    return _dots(near, near) * (1 - rounding), _dots(far, far) * (1 + rounding)


def _sums(y: Reals, weights: Reals, prices: Reals, tops: Reals, boxes: Boxes) -> Reals:
    """Add up the quadratics weight * (top - |y - c|^2) in each box.

    The rows are the weight, the price, the value at the center, and half the gradient there.
    """
    offsets = y - boxes.spread(boxes.center())
    rows = np.empty((len(y) + 3, len(weights)))
    rows[0], rows[1], rows[2] = weights, prices, weights * (tops - _dots(offsets, offsets))
    np.multiply(offsets, weights, out=rows[3:])
    return _per_box(rows, boxes.counts)


def _value(sums: Reals, step: Reals) -> Reals:
    """The summed quadratic at a step from the center."""
    return sums[2] + _dots(2 * sums[3:] - sums[0] * step, step)


def _gains(terms: Terms, boxes: Boxes, rounding: float) -> Reals:
    """The most that a cluster with its center in each box gains. Chords stand in for the max(0, term)."""
    y = terms.y.take(boxes.open, axis=1)
    near, far = _distances(y, boxes)
    reach, weights = terms.reach.take(boxes.open), terms.weights.take(boxes.open)
    tops, height = np.maximum(far, reach), np.maximum(reach - near, 0.0)
    slopes = height / (height + (tops - reach))
    if len(terms.triples):
        slopes[terms.tied.take(boxes.open)] = 0
        boxes = _with_triples(terms, boxes, far, *_triples(terms, boxes, near, far)[:3])
    sums = boxes.sure + _sums(y, slopes * weights, weights * reach, tops, boxes)
    peak, center = sums[3:] / np.where(sums[0] > 0, sums[0], 1.0), boxes.center()
    gains = _value(sums, peak.clip(boxes.low - center, boxes.high - center)) + rounding * sums[1]
    if len(terms.conflicts):
        gains -= _forgone(terms, boxes, weights * (tops - far))
    return gains


def _forgone(terms: Terms, boxes: Boxes, least: Reals) -> Reals:
    """A cluster lacks one group of each conflict, and so at least a packing of the terms' least values."""
    named, pairs = np.unique(terms.conflicts.ravel(), return_inverse=True)
    pairs, chosen = pairs.reshape(-1, 2), ~terms.free.take(boxes.open)
    left = np.zeros((len(named), len(boxes.nodes)))
    box = boxes.spread(np.arange(len(boxes.nodes)))
    left[named.searchsorted(boxes.open[chosen]), box[chosen]] = least[chosen]
    return packing(left, pairs)


def packing(left: Reals, pairs: Ints) -> Reals:
    """For each column, what the pairs of rows in turn can take from both of theirs. It uses `left` up."""
    packed = np.zeros(left.shape[1])
    for a, b in pairs[np.any(left[pairs].min(axis=1), axis=1)].tolist():
        amount = np.minimum(left[a], left[b])
        left[a] -= amount
        left[b] -= amount
        packed += amount
    return packed


def _may_hold_mean(terms: Terms, boxes: Boxes, rounding: float) -> Mask:
    """The best cluster's center is its mean. Can the open terms pull the sure ones' mean into the box?"""
    boxes = _settle(terms, boxes)
    weight, price, moment = boxes.sure[0], boxes.sure[1], boxes.sure[3:]
    # In each coordinate, only the face on the sure mean's side can fail.
    face, inward = np.where(moment < 0, boxes.low, boxes.high), np.where(moment < 0, 1.0, -1.0)
    depth = (terms.y.take(boxes.open, axis=1) - boxes.spread(face)) * boxes.spread(inward)
    pull = _per_box(depth.clip(min=0.0) * terms.weights.take(boxes.open), boxes.counts)
    pull += (moment + weight * (boxes.center() - face)) * inward
    return (pull >= -rounding * np.sqrt(weight) * np.sqrt(price)).all(axis=0)


def _per_box(rows: Reals, counts: Ints) -> Reals:
    sums, filled = np.zeros((len(rows), len(counts))), counts > 0
    sums[:, filled] = np.add.reduceat(rows, (counts.cumsum() - counts)[filled], axis=1)
    return sums


def _dots(a: Reals, b: Reals) -> Reals:
    return np.einsum("ij,ij->j", a, b)
