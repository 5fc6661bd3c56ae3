"""The columns that a solve left sparse. The cost is a sum over the columns, so their bound is added."""

import math
import sys
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._certificate import Certificate, Evidence, Remainder
from .._input.points import hold_points
from .._input.problem import Instance
from .._input.sparse import Csr, check_sparse, clusters_are_points, is_sparse, with_values, without_offsets
from .arrays import Reals, integers, require
from .gram import gram_bound
from .groups import pool
from .rounding import LARGEST, TINY, UNDERFLOW, gamma
from .tree import OVERSTATED

_VALUES_AT_ONCE = 2**21
_OTHER_DATA = "it is for other data, weights, constraints or limits"


def split_columns(X: Any, certificate: Certificate) -> tuple[Reals, Csr]:
    """The columns that the trees speak of, dense, and the others that are in use."""
    matrix = check_sparse(X if is_sparse(X) else _as_sparse(X))
    n, d = matrix.shape
    require(np.size(certificate.labels) in (0, n), _OTHER_DATA)
    remainder = certificate.remainder
    dense = np.arange(d) if remainder is None else integers(remainder.columns, "columns", 0, 2**31)
    require((np.diff(dense) > 0).all(), "its columns must ascend")
    require((dense < d).all(), _OTHER_DATA)
    others = np.setdiff1d(np.flatnonzero(np.bincount(matrix.indices)), dense)
    return matrix[:, dense].toarray() if len(dense) else np.zeros((n, 1)), matrix[:, others]


def _as_sparse(X: Any) -> Any:
    from scipy.sparse import csr_array

    points = hold_points(X)
    require(not points.origin.any() and points.errors is None, _OTHER_DATA)  # sparse input is exact
    return csr_array(points.values)


def add_remainder(
    figures: tuple[float, float, float], X: Csr, given: Instance, certificate: Certificate, same_cost: float
) -> tuple[float, float, float]:
    """From the objective, bound and gap of the dense columns to those of all. X has the others."""
    objective, bound, gap = figures
    remainder = certificate.remainder
    assert remainder is not None
    require(not given.limits and remainder.evidence is not None, _OTHER_DATA)
    kept = given.weights > 0
    X, weights, labels = X[kept], given.weights[kept], np.ravel(certificate.labels)[kept]
    objective += _cost(X, weights, labels)
    require(
        math.isclose(objective, remainder.cost, rel_tol=same_cost, abs_tol=sys.float_info.min), _OTHER_DATA
    )
    if objective < sys.float_info.min:
        return objective, 0.0, 0.0 if gap == 0 and clusters_are_points(X, labels) else 1.0
    scaled = _scaled_bound(X, weights, certificate, remainder)
    added = math.ldexp(scaled, -int(2 * remainder.x_exponent + certificate.weight_exponent))
    # Scaling back is exact, except into the subnormals, where it may round up.
    bound = (bound + (added if added > sys.float_info.min else 0.0)) * (1 - gamma(2))
    return objective, bound, (objective - bound) / objective


def confirmed(X: Csr, given: Instance, certificate: Certificate) -> Evidence:
    """A checkpoint's evidence for the columns X, with no claim above what it proves."""
    remainder = certificate.remainder
    assert remainder is not None and remainder.evidence is not None
    kept = given.weights > 0
    bound = _scaled_bound(X[kept], given.weights[kept], certificate, remainder)
    claim = remainder.evidence.bound
    require(claim <= OVERSTATED * bound + UNDERFLOW, "it claims more than its evidence proves")
    return replace(remainder.evidence, bound=min(claim, bound))


def _scaled_bound(X: Csr, weights: Reals, certificate: Certificate, remainder: Remainder) -> float:
    assert remainder.evidence is not None
    require(
        remainder.evidence.kind == "gram", f"it has evidence of the unknown kind {remainder.evidence.kind!r}"
    )
    exponents = [remainder.x_exponent, certificate.weight_exponent]
    a, b = integers(exponents, "the exponents", -4096, 4096).tolist()
    X = without_offsets(X)[0]
    X, weights = with_values(X, np.ldexp(X.data, a)), np.ldexp(weights, b)
    largest = max(np.abs(X.data).max(initial=0.0), weights.max())
    require(largest <= LARGEST, "its exponents do not suit the data")
    bound = gram_bound(X, np.maximum(weights, TINY), certificate.k, dict(remainder.evidence.arrays))
    require(not math.isnan(bound), "its numbers are out of range")
    return max(0.0, bound - UNDERFLOW)


def _cost(X: Csr, weights: Reals, labels: NDArray[Any]) -> float:
    order = np.argsort(labels, kind="stable")
    clusters = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    return math.fsum(_cluster_cost(X[rows], weights[rows]) for rows in clusters)


def _cluster_cost(X: Csr, weights: Reals) -> float:
    """The weight of a column's zeros is a difference, so a column with few zeros is pooled densely."""
    entry_weights = np.repeat(weights, np.diff(X.indptr))
    used, column = np.unique(X.indices, return_inverse=True)
    total = weights.sum()
    zeros = total - np.bincount(column, entry_weights)
    thin = zeros > total / 2
    means = np.bincount(column, entry_weights / total * X.data)
    entries = thin[column]
    offsets = X.data[entries] - means[column[entries]]
    costs = [(entry_weights[entries] * offsets * offsets).sum(), (zeros * thin * means * means).sum()]
    thick, step = X[:, used[~thin]].tocsc(), max(1, _VALUES_AT_ONCE // len(weights))
    for start in range(0, thick.shape[1], step):
        costs.append(
            pool(thick[:, start : start + step].toarray(), weights, np.zeros(len(weights), np.int64)).cost
        )
    return math.fsum(costs)
