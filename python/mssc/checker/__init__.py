"""An independent check of a certificate, in numpy and scipy.

It shares no code with the solver's bounds, on purpose. docs/certificates.md gives the mathematics.
"""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._certificate import Certificate
from .._input.points import hold_points
from .arrays import require
from .problem import Statement
from .rounding import UNDERFLOW, after_moving
from .tree import checked_claims, proven_bound

__all__ = ["Verification", "verify"]


@dataclass(frozen=True)
class Verification:
    """What a certificate proves.

    Attributes:
        objective: The cost of its labels.
        lower_bound: No clustering costs less.
        gap: (objective - lower_bound) / objective, or 0 if the cost is exactly 0, or 1 if it underflows.
    """

    objective: float
    lower_bound: float
    gap: float


def verify(
    X: ArrayLike,
    k: int,
    certificate: Certificate,
    *,
    sample_weight: ArrayLike | None = None,
    must_link: ArrayLike | None = None,
    cannot_link: ArrayLike | None = None,
) -> Verification:
    """Recompute what `certificate` proves about the problem that the other arguments state.

    Nothing in the certificate is trusted. Weak evidence is no error: it gives a wide `gap`, so look at that.

    Raises:
        ValueError: The certificate is malformed or for another problem, or the problem is not valid.
        TypeError: An argument has the wrong type.
    """
    if not isinstance(certificate, Certificate):
        raise TypeError(f"certificate must be an mssc.Certificate, not {type(certificate).__name__}")
    points = hold_points(X)
    stated = Statement.parse(points.values, k, sample_weight, must_link, cannot_link)
    require(certificate.k == stated.k, f"it is for k={certificate.k}, not k={stated.k}")
    require(certificate.problem_hash == stated.digest(), "it is for other data, weights or constraints")
    with _in_range():
        objective = stated.cost(certificate.labels)
        bound = _lower_bound(stated, certificate)
    if objective < sys.float_info.min:
        exact = points.cost_is_zero(np.ravel(certificate.labels), stated.weights)
        return Verification(objective, 0.0, 0.0 if exact else 1.0)
    if moved := points.displacement(stated.weights):
        bound = after_moving(bound, 2 * moved)  # once for the bound and once for the objective
    return Verification(objective, bound, (objective - bound) / objective)


def confirm(given: Any, certificate: Certificate) -> Certificate:
    """A checkpoint as far as it may be believed. `given` has the checked arguments of the solve."""
    stated = Statement.parse(given.X, given.k, given.weights, given.must_link, given.cannot_link)
    with _in_range():
        return checked_claims(stated.scaled(certificate.x_exponent, certificate.weight_exponent), certificate)


@contextmanager
def _in_range() -> Iterator[None]:
    try:
        with np.errstate(all="raise", under="ignore"):
            yield
    except (FloatingPointError, OverflowError) as error:
        raise ValueError(f"invalid certificate: its numbers are out of range ({error})") from error


def _lower_bound(stated: Statement, certificate: Certificate) -> float:
    a, b = certificate.x_exponent, certificate.weight_exponent
    problem = stated.scaled(a, b)
    scaled = proven_bound(problem, certificate)
    bound = math.ldexp(max(0.0, scaled - UNDERFLOW), -int(2 * a + b))
    # Scaling back is exact, except into the subnormals, where it may round up.
    return bound if bound > sys.float_info.min else math.nextafter(bound, 0.0)
