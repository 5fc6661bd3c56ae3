"""Allowances for rounding, in the standard model of double precision."""

import math

# Weights are raised to TINY and smaller multipliers dropped. UNDERFLOW comes off the final bound, and
# covers that and every underflow, since the scaled data's ranges and weights are at most LARGEST.
TINY = 2.0**-940
UNDERFLOW = 2.0**-870
LARGEST = 2.0**8


def gamma(roundings: float) -> float:
    """The most relative error that so many roundings in a row can cause."""
    return 1.01 * roundings * 2.0**-53


def after_moving(bound: float, distance: float) -> float:
    """What is left of a bound if the points move by `distance`, in the weighted Frobenius norm.

    The root of a clustering's cost is the norm of a projection of the points, so it moves no further.
    """
    root = math.sqrt(max(bound, 0.0)) * (1 - gamma(4)) - distance
    return max(root, 0.0) ** 2
