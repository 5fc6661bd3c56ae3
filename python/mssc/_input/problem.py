"""The caller's problem, and its scaling for the core."""

import math
import sys
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import check_labels, check_pairs, check_weights, number_by_appearance, problem_hash
from .constraints import check_consistent, check_linked_loads
from .limits import Limits, check_limits
from .numbers import check_integer
from .points import hold_points, nearest_centers

UNDERFLOW = "the cost underflows double precision; multiply X or sample_weight by a large constant"
_TOO_MANY_DIGITS = (
    "X has more digits than double precision holds, and its clusters are so tight that they matter; "
    "round X, convert it to floats, or cluster its distant groups separately"
)
_STAND_IN = 2.0**-70  # of the least weight, for a row of weight zero that the limits count
_LONG_ROW = 1024  # values
_NEGLIGIBLE = 1e-6  # the share of the root of the cost by which rounding X may change it


@dataclass(frozen=True, eq=False)
class Instance:
    """Checked arguments."""

    X: NDArray[np.float64]
    weights: NDArray[np.float64]
    must_link: NDArray[np.int32]
    cannot_link: NDArray[np.int32]
    k: int
    limits: Limits

    @property
    def conditions(self) -> tuple[str, ...]:
        """As `Result.conditions`."""
        return ("links",) * bool(len(self.must_link) or len(self.cannot_link)) + self.limits.needs

    def hash(self, with_data: bool = True) -> str:
        X = self.X if with_data else self.X[:, :0]
        return problem_hash(X, self.weights, self.must_link, self.cannot_link, self.k, self.limits.digest())

    def present(self) -> tuple[NDArray[np.intp] | None, "Instance"]:
        """The rows that count (None for all), and their problem, in which every weight is positive."""
        if self.weights.all():
            return None, self
        if not self.limits.names:
            return (rows := np.flatnonzero(self.weights)), self.subset(rows)
        positive = self.weights > 0
        stand_in = max(_STAND_IN * self.weights[positive].min(), sys.float_info.min)
        return None, replace(self, weights=np.where(positive, self.weights, stand_in))

    @cached_property
    def stand_in_cost(self) -> float:
        """The most that the weights of `present` add to the cost of any clustering."""
        if self.weights.all() or not self.limits.names:
            return 0.0
        added = np.sqrt(self.present()[1].weights[self.weights == 0].sum())
        return 1.01 * float(np.square(added * np.ptp(self.X, axis=0)).sum())

    def subset(self, rows: NDArray[Any]) -> "Instance":
        """The given rows, which ascend, with the constraints that lie inside them."""

        def inside(pairs: NDArray[np.int32]) -> NDArray[np.int32]:
            places = np.searchsorted(rows, pairs).clip(max=len(rows) - 1)
            return places[(rows[places] == pairs).all(axis=1)].astype(np.int32)

        return Instance(
            self.X[rows],
            self.weights[rows],
            inside(self.must_link),
            inside(self.cannot_link),
            self.k,
            replace(self.limits, loads=self.limits.loads[rows]),
        )


class Problem:
    """Checks the input. Scaling is by powers of two, so that it changes no digit."""

    def __init__(
        self,
        X: Any,
        k: Any,
        sample_weight: Any = None,
        must_link: Any = None,
        cannot_link: Any = None,
        **limits: Any,
    ):
        self.points = hold_points(X)
        self.given = check_instance(self.points.values, k, sample_weight, must_link, cannot_link, limits)
        self.k = self.given.k
        self.kept, self.present = self.given.present()
        present = self.present
        self.weight_exponent = _exponent_to_one(present.weights.max())
        weights = np.ldexp(present.weights, self.weight_exponent) if self.weight_exponent else present.weights
        if weights.min() < sys.float_info.min:
            row = self.input_rows(weights.argmin())
            raise ValueError(
                f"sample_weight at row {row} underflows beside the largest weight; set it to zero"
            )
        self.x_exponent = self._choose_x_exponent(float(weights.sum()))
        self.scaled_weights = weights

    def _choose_x_exponent(self, total_weight: float) -> int:
        X = self.present.X
        low, high = _column_extremes(X)
        half_range = float((high / 2 - low / 2).max())  # the range itself may overflow
        if (low == high).all():
            return 0
        if not half_range:
            raise ValueError(UNDERFLOW)
        exponent = _exponent_to_one(half_range) - 1
        # In the scaled problem no clustering costs more than a quarter of the weight in each column.
        largest_cost = math.log2(total_weight * X.shape[1] / 4) - 2 * exponent - self.weight_exponent
        largest_value = math.log2(max(-low.min(), high.max()))
        if max(largest_cost, largest_value + exponent) >= sys.float_info.max_exp - 1:
            row, column = np.unravel_index(np.abs(X).argmax(), X.shape)
            raise ValueError(
                f"the cost would overflow double precision: X is {X[row, column]:g} "
                f"at row {self.input_rows(row)}, column {column}; center or scale down X or sample_weight"
            )
        return exponent

    def input_rows(self, rows: Any) -> Any:
        return rows if self.kept is None else self.kept[rows]

    def unscale(self, cost: Any) -> Any:
        return np.ldexp(cost, -2 * self.x_exponent - self.weight_exponent)

    def safe_bound(self, bound: float, objective: float) -> float:
        """What holds of `bound` for the caller's own digits. Both arguments are in the input's units."""
        bound = min(max(0.0, bound - self.given.stand_in_cost), objective)
        if self.points.errors is None or (objective == 0 and not self.points.merged):
            return bound
        moved = self.points.displacement(self.given.weights)
        if moved >= _NEGLIGIBLE * math.sqrt(objective):
            raise ValueError(_TOO_MANY_DIGITS)
        # Once for the bound and once for the objective, so that the gap is safe too.
        return max(0.0, math.sqrt(bound) * (1 - 2.0**-50) - 2 * moved) ** 2

    def check_start(self, init: Any) -> NDArray[np.int32]:
        """Labels for all input rows, as labels of the scaled problem."""
        array = np.asarray(init)
        labels = check_labels(array, len(self.given.X), "init")
        numbered = self.given.limits.outliers and array.dtype.kind in "if"
        out = array == -1 if numbered else np.zeros(len(labels), bool)
        if self.kept is not None:
            labels, out = labels[self.kept], out[self.kept]
        labels[~out] = number_by_appearance(labels[~out])
        if (count := labels[~out].max(initial=0) + 1) > self.k:
            raise ValueError(f"init has {count} clusters, more than k={self.k}")
        labels[out] = self.k
        return labels

    def label_all_rows(
        self, labels: NDArray[np.int32], centers: NDArray[np.float64]
    ) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """The labels of all input rows, and the centers in the input's coordinates.

        Rows left out get -1. Absent rows join their nearest center, which can change the order of first
        appearance.
        """
        placed = centers + self.points.origin
        labels[labels == self.k] = -1
        if self.kept is None:
            return labels, placed
        absent = self.given.weights == 0
        full = np.empty(len(absent), np.int32)
        full[self.kept] = labels
        with np.errstate(over="ignore"):
            scaled = np.ldexp(self.given.X[absent], self.x_exponent), np.ldexp(centers, self.x_exponent)
        full[absent] = nearest_centers(*scaled)[0]
        return renumber_clusters(full, placed)

    def hash(self) -> str:
        return self.given.hash()

    def conditions(self) -> tuple[Any, ...]:
        """The limits and outliers, as `_core.Conditions`."""
        limits = self.present.limits
        return len(limits.names), limits.loads, limits.ranges, limits.outliers, 0.0, ()


def renumber_clusters(
    labels: NDArray[np.int32], centers: NDArray[np.float64]
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """In order of first appearance. The labels change in place, and -1 stays."""
    inside = labels >= 0
    renumbered = number_by_appearance(labels[inside])
    old_number = np.empty(len(centers), np.int32)
    old_number[renumbered] = labels[inside]
    labels[inside] = renumbered
    return labels, centers[old_number]


def check_instance(
    X: Any, k: Any, sample_weight: Any, must_link: Any, cannot_link: Any, conditions: dict[str, Any]
) -> Instance:
    k = check_integer(k, "k", 1)
    weights = check_weights(sample_weight, len(X))
    limits = check_limits(weights, k, **conditions)
    must_link = check_pairs(must_link, len(X), "must_link")
    cannot_link = check_pairs(cannot_link, len(X), "cannot_link")
    if len(must_link) or len(cannot_link):
        check_consistent(must_link, cannot_link, np.ones(len(X)) if limits.names else weights, k)
        must_link = must_link[must_link[:, 0] != must_link[:, 1]]
        check_linked_loads(must_link, limits)
    return Instance(X, weights, must_link, cannot_link, k, limits)


def _exponent_to_one(value: float) -> int:
    """The power of two that takes a positive value into (1/2, 1]."""
    fraction, exponent = math.frexp(value)
    return (fraction == 0.5) - exponent


def _column_extremes(X: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    # numpy reduces across short rows many times slower than across long ones, so rows are laid side by side.
    (n, d), side_by_side = X.shape, _LONG_ROW // X.shape[1]
    if not 1 < side_by_side < n // 4:
        return X.min(axis=0), X.max(axis=0)
    long, rest = X[: n - n % side_by_side].reshape(-1, side_by_side * d), X[-side_by_side:]
    short = np.concatenate([long.min(axis=0).reshape(-1, d), long.max(axis=0).reshape(-1, d), rest])
    return short.min(axis=0), short.max(axis=0)
