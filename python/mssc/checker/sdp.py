"""The semidefinite bound: any multipliers of valid cuts leave an eigenvalue problem."""

import math

import numpy as np
from scipy.linalg import norm
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform

from .arrays import Arrays, Ints, Reals, integers, multipliers, reals, require
from .groups import Groups
from .rounding import gamma
from .spectrum import least_eigenvalues


def sdp_bound(groups: Groups, links: Ints, k: int, arrays: Arrays) -> float:
    """With Y = sqrt(w w') * Z, every clustering costs at least <G, Y> plus what the clique cuts earn."""
    weights = groups.weights
    m, d = groups.points.shape
    ceiling = _ceiling(arrays, m)
    cuts, clique_multipliers = _cuts(arrays, m, k)
    roots = np.sqrt(weights)
    scale = np.outer(roots, roots)
    # Y is non-negative, so lowering an entry is safe: each gives up its own rounding error, then is capped.
    G = squareform(pdist(groups.points, "sqeuclidean")) * ((0.5 - gamma(d + 12)) * scale)
    G += cuts / scale
    np.minimum(G, ceiling, out=G)
    a, b = links.T
    require(np.isfinite(ceiling[a, b]).all(), "the ceiling of a cannot-link must be finite")
    G[a, b] = G[b, a] = ceiling[a, b]
    del ceiling, cuts, scale

    heaviest_cluster = math.fsum(np.sort(weights)[k - 1 :].tolist())
    earned = clique_multipliers / heaviest_cluster * (1 - gamma(8))
    return _spectral_minimum(G, roots / math.sqrt(math.fsum(weights.tolist())), k) + earned


def _ceiling(arrays: Arrays, m: int) -> Reals:
    unit = reals(arrays.get("unit"), "unit", size=1)[0]
    require(unit > 0, "unit must be positive")
    packed = unit * reals(arrays.get("ceiling"), "ceiling", size=m * (m + 1) // 2, infinite=True)
    lower, ceiling = np.tri(m, dtype=bool), np.empty((m, m))
    ceiling[lower] = ceiling.T[lower] = packed
    return ceiling


def _cuts(arrays: Arrays, m: int, k: int) -> tuple[Reals, float]:
    """The cuts' matrices times their multipliers, rounded down, and the sum of the cliques' multipliers.

    Let v be 1 on a cut's members and -1 on its apex. Off the diagonal, the cut's matrix is -vv'/2.
    """
    apexes = integers(arrays.get("apexes"), "apexes", -1, m)
    sizes = integers(arrays.get("sizes"), "sizes", 1, m + 1, size=len(apexes))
    members = integers(arrays.get("points"), "points", 0, m, size=int(sizes.sum()))
    mu = multipliers(arrays.get("multipliers"), "multipliers", len(apexes))
    stars = np.flatnonzero(apexes >= 0)
    require((sizes[apexes < 0] == k + 1).all(), "a clique cut must have k + 1 members")

    cut = np.concatenate([np.repeat(np.arange(len(sizes)), sizes), stars])
    point = np.concatenate([members, apexes[stars]])
    signs = np.repeat([1.0, -1.0], [len(members), len(stars)])
    v = csr_array((signs, (cut, point)), shape=(len(mu), m))
    require(v.nnz == len(signs), "a cut names a point twice")
    weighted = csr_array((signs * mu[cut], (point, cut)), shape=(m, len(mu)))
    rounding = gamma(np.bincount(point, minlength=m).max() + 12)
    total = (-0.5 * (weighted @ v) - rounding * (abs(weighted) @ abs(v))).toarray()
    np.fill_diagonal(total, -(1 + rounding) * np.bincount(apexes[stars], mu[stars], m))
    return np.minimum(total, total.T), math.fsum(mu[apexes < 0].tolist())


def _spectral_minimum(G: Reals, q: Reals, k: int) -> float:
    """A lower bound on <G, Y> over the projections Y of rank k with Yq = q.

    For any a, <G, Y> = <G - qa' - aq', Y> + 2a'q. This a makes q the lowest eigenvector of that matrix.
    """
    size = float(norm(G.ravel(), check_finite=False))
    a = G @ q
    a += (size - q @ a) / 2 * q
    turn = np.outer(q, a)
    G -= turn + turn.T
    return least_eigenvalues(G, k) + 2 * math.fsum((a * q).tolist()) - gamma(64 * (k + 1)) * size
