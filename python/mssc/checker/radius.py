"""From a bound on the cost plus a charge for the overlap, to the most weight that can move.

docs/stability.md proves the inequalities. `mssc.stability` states its radius through this module too.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._input.points import Points
from .._input.problem import Instance
from .rounding import TINY, UNDERFLOW, gamma

WIDEST = 0.5  # a radius from here up says nothing: any two splits in two differ by no more


def tolerated_cost(cost: float, tolerance: float, points: Points, given: Instance, exponent: int) -> float:
    """The most that a clustering within the tolerance costs in the scaled problem, where the labels' computed
    cost is `cost`. Costs are scaled by 2**exponent.
    """
    rounding = 1 + gamma(8 * sum(given.X.shape) + 64)
    moved = math.ldexp(points.displacement(given.weights) * math.sqrt(1 + exponent % 2), exponent // 2)
    root = math.sqrt(1 + tolerance) * (math.sqrt(cost + UNDERFLOW) + moved) + moved
    return (root * root + math.ldexp(given.stand_in_cost, exponent) + UNDERFLOW) * rounding


def lost_overlap(k: int, charge: float, bound: float, tolerated: float) -> float:
    """If cost + charge * overlap >= bound and cost <= tolerated, then k - overlap is at most this."""
    return k + (tolerated - bound) / charge + gamma(8) * (k + (abs(bound) + tolerated) / charge)


class Gauge:
    """Measures shares of the weight, and how much of it can leave the clusters of these labels."""

    def __init__(self, given: Instance, labels: NDArray[Any]) -> None:
        rows, present = given.present()
        exponent = -math.frexp(given.weights.max())[1]
        weights = np.maximum(np.ldexp(present.weights, exponent), TINY)
        sums = np.bincount((labels if rows is None else labels[rows]) + 1, weights, given.k + 1)
        self._rounding = 1 + gamma(8 * len(labels) + 64)
        self._left_out, self._clusters = float(sums[0]), np.sort(sums[1:])[::-1].tolist()
        count = given.limits.outliers
        self._heaviest_out = float(np.partition(weights, -count)[-count:].sum()) if count else 0.0
        self._weights = np.ldexp(given.weights, exponent)
        self._least = float(self._weights[given.weights > 0].min())
        # If every weight is a multiple of the least, so is the weight that moves.
        self._whole = (
            self._weights.sum() < 2**52 * self._least and not np.fmod(self._weights, self._least).any()
        )
        self._unit = self._least if self._whole else 1.0
        self._total = float((self._weights / self._unit).sum())

    @property
    def least_loss(self) -> float:
        """About the least overlap that moving any one row loses."""
        return min(0.5, 2 * self._least / self._clusters[0])

    def share(self, rows: NDArray[Any]) -> float:
        return float((self._weights[rows] / self._unit).sum()) / self._total

    def radius(self, loss: float) -> float | None:
        """The most that a clustering with an overlap of k - loss can move. None if that says nothing."""
        if not loss < len(self._clusters):
            return None
        weight = self._most_moved(max(loss, 0.0)) * self._rounding
        if weight < self._least:
            return 0.0
        radius = (math.floor(weight / self._unit) if self._whole else weight) / self._total
        return radius if radius < WIDEST else None

    def _most_moved(self, loss: float) -> float:
        clusters, left_out = self._clusters, self._left_out
        if loss >= 1:
            lost = (loss + math.floor(loss) / 2) * self._rounding  # the clusters' worth that can go
            return left_out + math.fsum(p * min(1.0, max(0.0, lost - a)) for a, p in enumerate(clusters))
        # Weight that comes in, goes out or changes cluster loses overlap at least at these rates.
        largest, second = [*clusters, 0.0][:2]
        routes = [((1 - loss) / largest, left_out), (1 / largest, self._heaviest_out)]
        moved = 0.0
        for rate, most in [*routes, (1 / largest + (1 - loss) / second, math.inf)] if second else routes:
            taken = min(most, loss / rate)
            moved += taken
            loss = max(0.0, loss - rate * taken / self._rounding)
        return moved
