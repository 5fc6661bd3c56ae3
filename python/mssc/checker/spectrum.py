"""Safe sums of eigenvalues, and the bound that needs nothing else."""

import math

import numpy as np
from scipy.linalg import eigh

from .arrays import Arrays, Ints, Reals, require
from .cholesky import factorizes
from .groups import Groups, pool
from .rounding import after_moving, gamma


def spectral_bound(groups: Groups, links: Ints, k: int, arrays: Arrays) -> float:
    """The k centers span k - 1 directions, so the scatter in all others remains."""
    m, d = groups.points.shape
    if k > min(m - 1, d):
        return 0.0
    mean = pool(groups.points, groups.weights, np.zeros(m, np.int64))
    A = groups.points - mean.points
    A *= np.sqrt(groups.weights)[:, None]
    gram = A.T @ A if d <= m else A @ A.T
    total = float(np.trace(gram))
    rest = total - gamma(m + d + 4) * (1 + math.sqrt(k)) * total
    if k > 1:
        rest += least_eigenvalues(-gram, k - 1)
    return after_moving(rest, mean.drift + gamma(4) * math.sqrt(total))


def least_eigenvalues(H: Reals, count: int, hint: tuple[Reals, float] | None = None) -> float:
    """A lower bound on the sum of the `count` least eigenvalues of a symmetric matrix.

    If H + VV' - tI is positive semidefinite, the sum is at least count * t - |V|^2. The hint, or else the
    eigensolver, only suggests V and t. The proof is a Cholesky factorization, whose backward error is known.
    """
    m, largest = len(H), float(np.abs(H).max())
    require(math.isfinite(largest), "its numbers are out of range")
    if largest == 0:
        return 0.0
    exponent = math.frexp(largest)[1]
    H = np.ldexp(H, -exponent)
    norm = float(np.linalg.norm(H))

    def proven(V: Reals, t: float) -> float | None:
        M = V @ V.T
        M += H
        M.flat[:: m + 1] -= t
        factoring = gamma(m + 2) * float(np.trace(M))
        if not factorizes(M):
            return None
        lift = math.fsum((V * V).ravel().tolist())
        forming = gamma(V.shape[1] + 8) * (norm + lift + abs(t))
        return math.ldexp(count * (t - factoring - forming) - lift, exponent)

    if hint and (bound := proven(hint[0] * 2 ** (-exponent / 2), math.ldexp(hint[1], -exponent))) is not None:
        return bound
    values, vectors = eigh(H, subset_by_index=(0, count - 1), check_finite=False)
    slack = gamma(m + 8) * norm
    while (bound := proven(vectors * np.sqrt(values[-1] - values), float(values[-1]) - slack)) is None:
        slack *= 8
        require(slack < 64 * norm, "its eigenvalues could not be computed")
    return bound
