"""An independent check of a certificate, in numpy and scipy, and in cpp/checker/ for the long loops.

It shares no code with the solver's bounds, on purpose. docs/certificates.md gives the mathematics.
"""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._certificate import Certificate, Evidence
from .._input.limits import asked_limits
from .._input.points import Points, hold_points
from .._input.problem import Instance, check_instance
from .._input.sparse import Csr, is_sparse
from .._run.machine import one_blas_thread
from .._run.options import check_options
from . import threads
from .arrays import require
from .problem import cost_of, scaled
from .remainder import add_remainder, confirmed, split_columns
from .rounding import UNDERFLOW, after_moving
from .stability import proven_radius
from .tree import checked_claims, proven_bound

__all__ = ["Verification", "verify"]

_SAME_COST = 1e-9  # relative: data on which the labels cost the same may differ by rounding alone


@dataclass(frozen=True)
class Verification:
    """What a certificate proves.

    Attributes:
        objective: The cost of its labels.
        lower_bound: No clustering costs less.
        gap: (objective - lower_bound) / objective, or 0 if the cost is exactly 0, or 1 if it underflows.
        radius, tolerance: Of a certificate from `mssc.stability`, as in its result. Such a certificate bounds
            no cost, so its `lower_bound` is 0. Both are None for any other.
    """

    objective: float
    lower_bound: float
    gap: float
    radius: float | None = None
    tolerance: float | None = None


def verify(
    X: ArrayLike,
    k: int,
    certificate: Certificate,
    *,
    sample_weight: ArrayLike | None = None,
    must_link: ArrayLike | None = None,
    cannot_link: ArrayLike | None = None,
    size_min: ArrayLike | None = None,
    size_max: ArrayLike | None = None,
    balanced: bool = False,
    demand: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    fairness: float | None = None,
    outliers: float = 0,
    n_threads: int | None = None,
) -> Verification:
    """Recompute what `certificate` proves about the problem that the other arguments state.

    Nothing in the certificate is trusted. Weak evidence is no error: it gives a wide `gap`, so look at that.
    `n_threads` is as for `solve`, and does not change the answer.

    Raises:
        ValueError: The certificate is malformed or for another problem, or the problem is not valid.
        TypeError: An argument has the wrong type.
    """
    if not isinstance(certificate, Certificate):
        raise TypeError(f"certificate must be an mssc.Certificate, not {type(certificate).__name__}")
    n_threads = check_options(n_threads=n_threads).threads
    others = None
    if certificate.remainder or is_sparse(X):
        X, others = split_columns(X, certificate)
    points = hold_points(X)
    limits = asked_limits(size_min, size_max, balanced, demand, groups, fairness, outliers)
    stated = check_instance(points.values, k, sample_weight, must_link, cannot_link, limits)
    require(certificate.k == stated.k, f"it is for k={certificate.k}, not k={stated.k}")
    with _checking(n_threads):
        proof = _verify_dense(points, stated, certificate)
        if others is None or not others.nnz:
            return proof
        require(not certificate.stability, "it is for other data")
        return Verification(*add_remainder(astuple(proof)[:3], others, stated, certificate, _SAME_COST))


def _verify_dense(points: Points, stated: Instance, certificate: Certificate) -> Verification:
    require(_is_for(stated, certificate), "it is for other data, weights, constraints or limits")
    objective = cost_of(stated, certificate.labels)
    if claim := certificate.stability:
        return Verification(objective, 0.0, 1.0, proven_radius(points, stated, certificate), claim.tolerance)
    bound = _lower_bound(stated, certificate)
    if objective < sys.float_info.min:
        labels = np.ravel(certificate.labels)
        exact = points.cost_is_zero(labels, stated.weights * (labels >= 0))
        return Verification(objective, 0.0, 0.0 if exact else 1.0)
    if moved := points.displacement(stated.weights):
        bound = after_moving(bound, 2 * moved)  # once for the bound and once for the objective
    return Verification(objective, bound, (objective - bound) / objective)


def confirm(given: Instance, certificate: Certificate, n_threads: int) -> Certificate:
    """A checkpoint as far as it may be believed. `given` has the checked arguments of the solve."""
    with _checking(n_threads):
        return checked_claims(scaled(given, certificate.x_exponent, certificate.weight_exponent), certificate)


def confirm_remainder(X: Csr, given: Instance, certificate: Certificate, n_threads: int) -> Evidence:
    """The same for its evidence on the columns X, which were left sparse."""
    with _checking(n_threads):
        return confirmed(X, given, certificate)


def _is_for(stated: Instance, certificate: Certificate) -> bool:
    """Only for a clear error: the evidence is checked against the problem as stated, whatever this says."""
    if certificate.problem_hash == stated.hash():
        return True
    if certificate.cost is None or certificate.terms_hash != stated.hash(with_data=False):
        return False
    return math.isclose(cost_of(stated, certificate.labels), certificate.cost, rel_tol=_SAME_COST)


@contextmanager
def _checking(n_threads: int) -> Iterator[None]:
    """BLAS gets one thread, since its rounding depends on their number."""
    token = threads.allowed.set(n_threads)
    try:
        with one_blas_thread, np.errstate(all="raise", under="ignore"):
            yield
    except (FloatingPointError, OverflowError) as error:
        raise ValueError(f"invalid certificate: its numbers are out of range ({error})") from error
    finally:
        threads.allowed.reset(token)


def _lower_bound(stated: Instance, certificate: Certificate) -> float:
    a, b = certificate.x_exponent, certificate.weight_exponent
    bound = math.ldexp(max(0.0, proven_bound(scaled(stated, a, b), certificate) - UNDERFLOW), -int(2 * a + b))
    if added := stated.stand_in_cost:
        bound = max(0.0, math.nextafter(bound - added, 0.0))
    # Scaling back is exact, except into the subnormals, where it may round up.
    return bound if bound > sys.float_info.min else math.nextafter(bound, 0.0)
