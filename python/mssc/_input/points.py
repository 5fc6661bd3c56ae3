"""Points with more digits than a double holds, such as timestamps in nanoseconds.

No cost depends on the origin, so such a column is measured from one of its own values. What is rounded
even then is recorded, so that a bound can allow for it.
"""

import math
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import as_array, check_points

Doubles = NDArray[np.float64]

WHOLE_LIMIT = 2**53  # a double holds every whole number up to here
_BATCH_DISTANCES = 2**20


@dataclass(frozen=True, eq=False)
class Points:
    """Checked points: the caller's are `origin + values`. It can be passed on in their place."""

    values: Doubles  # (n, d)
    origin: Doubles  # (d,) zero in the columns that doubles hold as they are
    errors: Doubles | None = None  # (n,) how far rounding may have moved each row; None if it moved none
    merged: bool = False  # whether rounding made different numbers equal
    names: tuple[str, ...] | None = None  # of a table's columns

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Doubles:
        return np.array(self.measured_from(0.0), dtype) if copy else self.measured_from(0.0)

    def measured_from(self, origin: Doubles | float) -> Doubles:
        shift = self.origin - origin
        return self.values + shift if shift.any() else self.values

    def take(self, rows: NDArray[Any]) -> "Points":
        return replace(
            self, values=self.values[rows], errors=None if self.errors is None else self.errors[rows]
        )

    def displacement(self, weights: Doubles) -> float:
        """The most that rounding changed the root of any clustering's cost."""
        if self.errors is None:
            return 0.0
        return 1.01 * float(np.hypot.reduce(np.sqrt(weights) * self.errors))  # 1.01: this sum rounds too

    def cost_is_zero(self, labels: NDArray[Any], weights: Doubles) -> bool:
        """Whether each cluster is one repeated point. A computed cost of 0 may have underflowed."""
        values = self.values[weights > 0]
        _, first, cluster = np.unique(labels[weights > 0], return_index=True, return_inverse=True)
        return not self.merged and np.array_equal(values, values[first[cluster]])


def hold_points(X: Any, doubles: Doubles | None = None) -> Points:
    """Check X, and keep its digits. `doubles` is X as a matrix, if the caller has checked it already."""
    if isinstance(X, Points):
        return X
    array = as_array(X, "X")
    if doubles is None:
        doubles = check_points(array, getattr(X, "columns", None))
    values, origin, errors, merged = doubles, np.zeros(doubles.shape[1]), None, False
    for j, column in _long_columns(X, array, doubles).items():
        rest, doubt = _remainders(column, doubles[:, j])
        if not (rest.any() or doubt.any()):
            continue
        # The median, so that a stray value such as a timestamp of 0 does not spoil the others.
        middle = np.quantile(doubles[:, j], 0.5, method="lower")
        with np.errstate(over="ignore", invalid="ignore"):
            coarse, first_error = _add(doubles[:, j], -middle)
            moved, second_error = _add(coarse, rest)
        error = first_error + second_error
        if error.sum() < np.abs(rest).sum():
            values = doubles.copy() if values is doubles else values
            values[:, j], origin[j] = moved, middle
        else:
            error = np.abs(rest)
        if (error := error + doubt).any():
            errors = error if errors is None else errors + error
            merged = merged or len(np.unique(values[:, j])) < len(set(column.tolist()))
    names = tuple(map(str, X.columns)) if hasattr(X, "columns") and hasattr(X, "dtypes") else None
    return Points(values, origin, errors, merged, names)


def _long_columns(X: Any, array: NDArray[Any], doubles: Doubles) -> dict[int, NDArray[Any]]:
    """The columns that may have lost digits, as the caller gave them."""
    if isinstance(X, np.ndarray) and _always_fits(X.dtype):
        return {}
    if array.dtype.kind == "O" or array.dtype.itemsize > 8:
        suspects = list(range(doubles.shape[1]))
    elif max(doubles.max(), -doubles.min()) >= WHOLE_LIMIT:
        suspects = np.flatnonzero((np.abs(doubles) >= WHOLE_LIMIT).any(axis=0)).tolist()
    else:
        return {}
    # Where whole numbers stand beside fractions, `array` has rounded them already.
    if hasattr(X, "columns") and hasattr(X, "dtypes"):
        table = getattr(X, "iloc", X)
    else:
        mixed = array.dtype.kind == "f" and not hasattr(X, "dtype")
        table = (np.asarray(X, object) if mixed else np.asarray(array)).reshape(doubles.shape)
    columns = {j: np.asarray(table[:, j]) for j in suspects}
    return {j: column for j, column in columns.items() if not _always_fits(column.dtype)}


def _always_fits(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "biuf" and dtype.itemsize <= (8 if dtype.kind == "f" else 4)


def _remainders(column: NDArray[Any], rounded: Doubles) -> tuple[Doubles, Doubles]:
    """`column - rounded`, and a bound on the error of that."""
    if column.dtype.kind in "mM":  # the estimator takes dates, as scikit-learn does
        column = column.astype(np.int64)
    if column.dtype.kind in "iu":
        low = column % 2048  # what is left has at most 53 bits
        return (column - low).astype(float) - rounded + low, np.zeros(len(column))
    if column.dtype.kind == "f":
        rest = (column - rounded).astype(float)
        return rest, np.where(column - rounded == rest, 0.0, np.spacing(np.abs(rest)))
    if all(issubclass(kind, float | bool) for kind in set(map(type, column))):
        return np.zeros(len(column)), np.zeros(len(column))
    rest, doubt = np.array(list(map(_remainder, column, rounded.tolist()))).T
    return rest, doubt


def _remainder(value: Any, rounded: float) -> tuple[float, float]:
    value = int(value) if isinstance(value, Integral) else value
    if not hasattr(value, "as_integer_ratio"):
        return 0.0, 0.0
    (a, b), (c, d) = value.as_integer_ratio(), rounded.as_integer_ratio()
    top, bottom = a * d - c * b, b * d
    exact = top == 0 or (bottom == 1 and abs(top) <= WHOLE_LIMIT)
    return top / bottom, 0.0 if exact else math.ulp(top / bottom)


def _add(a: Doubles, b: Any) -> tuple[Doubles, Doubles]:
    """The rounded sum, and the exact size of its error (Knuth's two-sum)."""
    total = a + b
    part = total - a
    return total, np.abs((a - (total - part)) + (b - part))


def nearest_centers(X: Doubles, centers: Doubles) -> tuple[NDArray[np.int32], Doubles]:
    """Each row's nearest center and squared distance: from differences, which survive a large offset."""
    from scipy.spatial.distance import cdist

    labels, squares = np.empty(len(X), dtype=np.int32), np.empty(len(X))
    step = max(1, _BATCH_DISTANCES // len(centers))
    for batch in (slice(start, start + step) for start in range(0, len(X), step)):
        distances = cdist(X[batch], centers, "sqeuclidean")
        labels[batch], squares[batch] = distances.argmin(axis=1), distances.min(axis=1)
    return labels, squares
