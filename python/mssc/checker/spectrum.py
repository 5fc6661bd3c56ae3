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


def least_eigenvalues(H: Reals, count: int) -> float:
    """A lower bound on the sum of the `count` least eigenvalues of a symmetric matrix.

    If H + VV' - tI is positive semidefinite, the sum is at least count * t - |V|^2. The eigensolver only
    suggests V and t. The proof is a Cholesky factorization, whose backward error is known.
    """
    m, largest = len(H), float(np.abs(H).max())
    require(math.isfinite(largest), "its numbers are out of range")
    if largest == 0:
        return 0.0
    exponent = math.frexp(largest)[1]
    H = np.ldexp(H, -exponent)
    values, vectors = eigh(H, subset_by_index=(0, count - 1), check_finite=False)
    V = vectors * np.sqrt(values[-1] - values)
    lift, norm = math.fsum((V * V).ravel().tolist()), float(np.linalg.norm(H))
    slack = gamma(m + 8) * norm
    while True:
        t = float(values[-1]) - slack
        M = H + V @ V.T
        M.flat[:: m + 1] -= t
        factoring = gamma(m + 2) * float(np.trace(M))
        if factorizes(M):
            forming = gamma(count + 8) * (norm + lift + abs(t))
            return math.ldexp(count * (t - factoring - forming) - lift, exponent)
        slack *= 8
        require(slack < 64 * norm, "its eigenvalues could not be computed")
