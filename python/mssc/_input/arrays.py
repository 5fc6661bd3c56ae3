"""Checks of the caller's arrays. Each returns a clean array or raises an error that names the cause."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_array(values: Any, name: str) -> NDArray[Any]:
    if hasattr(values, "toarray"):
        raise TypeError(f"{name} is a sparse matrix; pass {name}.toarray()")
    try:
        array = values if np.ma.isMaskedArray(values) else np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} must have rows of equal length ({error})") from None
    if array.ndim == 0:
        raise TypeError(f"{name} must be an array, got {values!r}")
    return array


def _as_floats(values: Any, name: str, columns: Any = None) -> NDArray[np.float64]:
    array = np.asarray(as_array(values, name))
    if array.dtype.kind not in "biufO":
        raise TypeError(f"{name} must hold real numbers, got values of type {array.dtype}")
    if array.dtype.kind == "O":
        _check_objects(array, name, columns)
    if np.ma.isMaskedArray(values):
        array = np.ma.filled(values.astype(float), np.nan)  # missing, whatever lies under the mask
    try:
        return np.ascontiguousarray(array, np.float64)
    except (OverflowError, TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold real numbers in the range of a double ({error})") from None


def _check_objects(array: NDArray[np.object_], name: str, columns: Any) -> None:
    """Text is refused even if it spells a number: such a column is usually a class or an id."""
    kinds = {
        kind for kind in set(map(type, array.flat)) if issubclass(kind, str) or not hasattr(kind, "__float__")
    }
    if kinds:
        place, value = next(item for item in np.ndenumerate(array) if type(item[1]) in kinds)
        raise ValueError(f"{name} must hold numbers, got {value!r} at {_describe(place, columns)}")


def _describe(place: tuple[int, ...], columns: Any) -> str:
    if len(place) == 1:
        return f"row {place[0]}"
    return f"row {place[0]}, column {place[1] if columns is None else repr(list(columns)[place[1]])}"


def _check_finite(array: NDArray[np.float64], name: str, columns: Any = None, first_row: int = 0) -> None:
    finite = np.isfinite(array)
    if not finite.all():
        place = tuple(np.argwhere(~finite)[0].tolist())
        value = "NaN" if np.isnan(array[place]) else "infinity"
        raise ValueError(
            f"{name} contains {value} at {_describe((first_row + place[0], *place[1:]), columns)}"
        )


def check_points(X: Any, columns: Any = None) -> NDArray[np.float64]:
    """(n, d) finite doubles, copied only if need be. A flat sequence is one column."""
    columns = getattr(X, "columns", columns)
    points = _as_floats(X, "X", columns)
    if points.ndim > 2:
        raise ValueError(f"X must have one row for each point, got shape {points.shape}")
    if points.size == 0:
        raise ValueError(f"X is empty: its shape is {points.shape}")
    _check_finite(points, "X", columns)
    return points.reshape(len(points), -1)


def check_block(block: Any, name: str, first_row: int) -> NDArray[np.float64]:
    """Some rows of a matrix as finite doubles."""
    floats = _as_floats(block, name)
    _check_finite(floats, name, first_row=first_row)
    return floats


def check_amounts(values: Any, n: int, name: str) -> NDArray[np.float64]:
    """(n,) finite numbers, none negative."""
    amounts = _as_floats(values, name)
    if amounts.shape != (n,):
        raise ValueError(f"{name} must have one value for each of {n} rows, got shape {amounts.shape}")
    _check_finite(amounts, name)
    row = int(amounts.argmin())
    if amounts[row] < 0:
        raise ValueError(f"{name} must not be negative, got {amounts[row]} at row {row}")
    return amounts


def check_weights(sample_weight: Any, n: int) -> NDArray[np.float64]:
    """(n,) weights, none negative and not all zero; ones for None."""
    if sample_weight is None:
        return np.ones(n)
    weights = check_amounts(sample_weight, n, "sample_weight")
    if not weights.any():
        raise ValueError("sample_weight is zero for every row")
    return weights


def number_by_appearance(labels: NDArray[Any]) -> NDArray[np.int32]:
    _, first, codes = np.unique(labels, return_index=True, return_inverse=True)
    return first.argsort().argsort().astype(np.int32)[codes]


def check_labels(labels: Any, n: int, name: str) -> NDArray[np.int32]:
    """Labels of any one type as 0, 1, ... in order of first appearance."""
    array = np.asarray(labels)
    if array.shape != (n,):
        raise ValueError(f"{name} must have one label for each of {n} rows, got shape {array.shape}")
    if array.dtype.kind == "f":
        _check_finite(array, name)
    try:
        return number_by_appearance(array)
    except TypeError as error:
        raise ValueError(f"{name} has missing labels or labels of mixed types ({error})") from None


def check_pairs(pairs: Any, n: int, name: str) -> NDArray[np.int32]:
    """(m, 2) row numbers: each pair ascending, the pairs sorted and distinct."""
    if pairs is None:
        return np.empty((0, 2), np.int32)
    listed = hasattr(pairs, "shape") or not np.iterable(pairs)
    array = _as_floats(pairs if listed else list(pairs), name)
    if array.size and (array.ndim != 2 or array.shape[1] != 2):
        raise ValueError(f"{name} must be a list of pairs of row numbers, got shape {array.shape}")
    wrong = array[(array < 0) | (array >= n) | (array != np.floor(array))]
    if wrong.size:
        raise ValueError(f"{name} names row {wrong[0]:.15g}, but the rows are the integers 0 to {n - 1}")
    return np.unique(np.sort(array.reshape(-1, 2).astype(np.int32)), axis=0)


def problem_hash(X: Any, weights: Any, must_link: Any, cannot_link: Any, k: int, limits: bytes = b"") -> str:
    """Tells a certificate for another problem, as docs/certificates.md defines. No bound depends on it."""
    weights = weights[:0] if (weights == 1).all() else weights
    sizes = [*X.shape, k, len(weights), len(must_link), len(cannot_link)]
    digest = hashlib.sha256(np.array(sizes, "<i8").data)
    for array, dtype in ((X, "<f8"), (weights, "<f8"), (must_link, "<i8"), (cannot_link, "<i8")):
        digest.update(np.ascontiguousarray(array, dtype).data)
    digest.update(limits)
    return digest.hexdigest()
