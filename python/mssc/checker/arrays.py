"""Reading the arrays of a certificate, which may hold anything."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .rounding import TINY

Reals = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Arrays = dict[str, Any]


def require(condition: Any, complaint: str) -> None:
    if not condition:
        raise ValueError(f"invalid certificate: {complaint}")


def integers(value: Any, name: str, low: int, high: int, *, size: int | None = None) -> Ints:
    """A flat array of integers in range(low, high)."""
    array = _flat(value, name, "iu", size)
    require(
        array.size == 0 or low <= array.min() <= array.max() < high,
        f"{name} must lie between {low} and {high - 1}",
    )
    return array.astype(np.int64)


def table(value: Any, name: str, high: int, width: int) -> Ints:
    """Rows of `width` integers in range(high)."""
    flat = integers(value, name, 0, high)
    require(flat.size % width == 0, f"{name} must have rows of {width}")
    return flat.reshape(-1, width)


def reals(value: Any, name: str, *, size: int | None = None, infinite: bool = False) -> Reals:
    """A flat array of finite numbers, or of numbers and +inf."""
    array = _flat(value, name, "f", size).astype(np.float64)
    require((array > -np.inf if infinite else np.isfinite(array)).all(), f"{name} must be finite")
    return array


def multipliers(value: Any, name: str, size: int) -> Reals:
    """Any non-negative multipliers give a bound, so those that risk underflow can become 0."""
    values = reals(value, name, size=size)
    require((values >= 0).all(), f"{name} must not be negative")
    return np.where(values < TINY, 0.0, values)


def _flat(value: Any, name: str, kinds: str, size: int | None) -> NDArray[Any]:
    require(value is not None, f"the array {name} is missing")
    array = np.asarray(value).ravel()
    require(array.dtype.kind in kinds, f"{name} cannot have type {array.dtype}")
    require(size in (None, array.size), f"{name} must have {size} entries, not {array.size}")
    return array
