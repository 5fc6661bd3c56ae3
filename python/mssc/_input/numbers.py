"""Checks of the caller's single numbers."""

from numbers import Integral, Real
from typing import Any


def check_integer(value: Any, name: str, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, got {value!r}")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, got {value}")
    return int(value)


def check_amount(value: Any, name: str, least: int) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, got {value!r}")
    if not float(value) >= least:
        raise ValueError(f"{name} must be at least {least}, got {value}")
    return float(value)


def check_gap(gap: Any) -> float:
    if check_amount(gap, "gap", 0) >= 1:
        raise ValueError(f"gap must be a fraction below 1 (0.01 is one percent), got {gap}")
    return float(gap)
