"""The semidefinite bound: any multipliers of valid cuts leave an eigenvalue problem."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.linalg import norm
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform

from .arrays import Arrays, Ints, Reals, integers, multipliers, reals, require
from .node import Node
from .rounding import TINY, gamma
from .spectrum import least_eigenvalues


def sdp_bound(node: Node, arrays: Arrays, charges: Reals | None = None) -> float:
    """With Y = sqrt(w w') * Z, a clustering costs at least each block's <G, Y>, plus what is earned.

    With `charges`, a symmetric matrix that is not negative, the bound is for the cost plus <charges, Y>.
    """
    weights, k = node.groups.weights, node.k
    m, d = node.groups.points.shape
    if "prices" not in arrays:
        require(node.outliers is None, "it has evidence that does not allow for outliers")
    block_of = integers(arrays.get("blocks", np.zeros(k, int)), "blocks", 0, k, size=k)
    clusters = np.bincount(block_of).tolist()
    require(all(clusters), "a block has no cluster")
    whole = len(clusters) == 1 and node.outliers is None
    prices = _signed(arrays.get("prices", np.zeros(m)), "prices", m)
    terms = [*prices.tolist(), node.outliers.correction(prices) if node.outliers else 0.0]

    roots = np.sqrt(weights)
    ceilings, all_cuts = (
        _ceilings(arrays, len(clusters), m),
        _cuts(arrays, len(clusters), m, k if whole else None),
    )
    for block, count in enumerate(clusters):
        # Y >= 0, so lowering an entry is safe: each gives up its own rounding error, then is capped.
        scale = np.outer(roots, roots)
        G = squareform(pdist(node.groups.points, "sqeuclidean")) * ((0.5 - gamma(d + 12)) * scale)
        if charges is not None:
            G += charges
        cuts, clique_multipliers = next(all_cuts)
        cuts /= scale
        G += cuts
        del cuts, scale
        if "prices" in arrays:
            G += _dense_rows(node, arrays, prices, block_of, block)
            require(np.isfinite(G).all(), "its numbers are out of range")
        ceiling = next(ceilings)
        np.minimum(G, ceiling, out=G)
        a, b = node.links.T
        require(np.isfinite(ceiling[a, b]).all(), "the ceiling of a cannot-link must be finite")
        G[a, b] = G[b, a] = ceiling[a, b]
        del ceiling
        if whole:
            terms.append(clique_multipliers / _heaviest_cluster(node) * (1 - gamma(8)))
            q = roots / math.sqrt(math.fsum(weights.tolist()))
            terms.append(_spectral_minimum(G, q, k, _hint(arrays, k - 1, m, sum(terms) + q @ G @ q)))
        else:
            terms.append(least_eigenvalues(G, count, _hint(arrays, count, m, sum(terms))))
    require(np.isfinite(np.abs(terms).sum()), "its numbers are out of range")
    return math.fsum(terms)


def _hint(arrays: Arrays, rank: int, m: int, rest: float) -> tuple[Reals, float] | None:
    """The solver's V, and the t at which the eigenvalues make up what the rest lacks of its aim."""
    if "lift" not in arrays or not rank:
        return None
    V = reals(arrays["lift"], "lift", size=rank * m).reshape(rank, m).T
    return V, float(reals(arrays.get("aim"), "aim", size=1)[0] - rest + np.square(V).sum()) / rank


def _signed(value: object, name: str, size: int) -> Reals:
    """Any multipliers give a bound, so those that risk underflow can become 0."""
    values = reals(value, name, size=size)
    return np.where(np.abs(values) < TINY, 0.0, values)


def _heaviest_cluster(node: Node) -> float:
    """It leaves out the k - 1 lightest groups, and holds no more of a positive load than the limits allow."""
    weights, positive = node.groups.weights, (node.loads > 0).all(axis=0)
    density = (weights[:, None] / node.loads[:, positive]).max(axis=0) + TINY
    room = node.ranges[:, positive, 1].max(axis=0, initial=1)
    return float((room * density).min(initial=math.fsum(np.sort(weights)[node.k - 1 :].tolist())))


def _dense_rows(node: Node, arrays: Arrays, prices: Reals, block_of: Ints, block: int) -> Reals:
    """What the prices and a block's limits add to its matrix, rounded down."""
    m, count = node.loads.shape
    limits = _signed(arrays.get("limits"), "limits", (block_of.max() + 1) * count * m)
    own = limits[block * count * m :][: count * m].reshape(count, m).T
    ignored = np.zeros((m, 1), bool)
    ignored[integers(arrays.get("ignored"), "ignored", 0, m)] = True
    ranges, loose = node.ranges[block_of == block], node.loads * ignored
    low = ranges[..., 0].min(axis=0) - loose.clip(min=0).sum(axis=0)
    high = ranges[..., 1].max(axis=0) - loose.clip(max=0).sum(axis=0)

    weights = node.groups.weights[:, None]
    ends = own * np.select([own > 0, own < 0], [high, low]) / weights
    u = np.hstack([node.loads - loose, weights]) / np.sqrt(weights)
    v = np.hstack([own, -prices[:, None]]) / np.sqrt(weights)
    rounding = gamma(count + 16)
    half = (u @ v.T - rounding * (np.abs(u) @ np.abs(v).T)) / 2
    total: Reals = half + half.T
    total.flat[:: m + 1] -= (ends + rounding * np.abs(ends)).sum(axis=1)
    return total


def _ceilings(arrays: Arrays, blocks: int, m: int) -> Iterator[Reals]:
    unit = reals(arrays.get("unit"), "unit", size=1)[0]
    require(unit > 0, "unit must be positive")
    packed = unit * reals(arrays.get("ceiling"), "ceiling", size=blocks * m * (m + 1) // 2, infinite=True)
    return (_unpacked(triangle, m) for triangle in packed.reshape(blocks, -1))


def _unpacked(triangle: Reals, m: int) -> Reals:
    lower, matrix = np.tri(m, dtype=bool), np.empty((m, m))
    matrix[lower] = matrix.T[lower] = triangle
    return matrix


def _cuts(arrays: Arrays, blocks: int, m: int, k: int | None) -> Iterator[tuple[Reals, float]]:
    """For each block, its cuts' matrix and the sum of its cliques' multipliers. Without k, there are none."""
    apexes = integers(arrays.get("apexes"), "apexes", 0 if k is None else -1, m)
    sizes = integers(arrays.get("sizes"), "sizes", 1, m + 1, size=len(apexes))
    members = integers(arrays.get("points"), "points", 0, m, size=int(sizes.sum()))
    mu = multipliers(arrays.get("multipliers"), "multipliers", len(apexes))
    require(k is None or (sizes[apexes < 0] == k + 1).all(), "a clique cut must have k + 1 members")
    counts = integers(arrays.get("counts", [len(mu)]), "counts", 0, len(mu) + 1, size=blocks)
    require(counts.sum() == len(mu), "counts must add up to the number of cuts")
    block_of = np.repeat(np.arange(blocks), counts)
    for block in range(blocks):
        own = block_of == block
        cliques = math.fsum(mu[own & (apexes < 0)].tolist())
        yield _cut_matrix(apexes[own], sizes[own], members[np.repeat(own, sizes)], mu[own], m), cliques


def _cut_matrix(apexes: Ints, sizes: Ints, members: Ints, mu: Reals, m: int) -> Reals:
    """The cuts' matrices times their multipliers, rounded down.

    Let v be 1 on a cut's members and -1 on its apex. Off the diagonal, the cut's matrix is -vv'/2.
    """
    stars = np.flatnonzero(apexes >= 0)
    cut = np.concatenate([np.repeat(np.arange(len(sizes)), sizes), stars])
    point = np.concatenate([members, apexes[stars]])
    signs = np.repeat([1.0, -1.0], [len(members), len(stars)])
    v = csr_array((signs, (cut, point)), shape=(len(mu), m))
    require(v.nnz == len(signs), "a cut names a point twice")
    weighted = csr_array((signs * mu[cut], (point, cut)), shape=(m, len(mu)))
    rounding = gamma(np.bincount(point, minlength=m).max() + 12)
    product = -0.5 * (weighted @ v) - rounding * (abs(weighted) @ abs(v))
    total: Reals = product.minimum(product.T).toarray()
    np.fill_diagonal(total, -(1 + rounding) * np.bincount(apexes[stars], mu[stars], m))
    return total


def _spectral_minimum(G: Reals, q: Reals, k: int, hint: tuple[Reals, float] | None) -> float:
    """A lower bound on <G, Y> over the projections Y of rank k with Yq = q.

    For any a, <G, Y> = <G - qa' - aq', Y> + 2a'q. This a makes q the lowest eigenvector of that matrix.
    """
    size = float(norm(G.ravel(), check_finite=False))
    a = G @ q
    a += (size - q @ a) / 2 * q
    G -= np.column_stack([q, a]) @ np.vstack([a, q])
    if hint:
        V, t = hint
        hint = np.column_stack([V, q * math.sqrt(max(0.0, t + size * (1 + gamma(8 * len(q)))))]), t
    return least_eigenvalues(G, k, hint) + 2 * math.fsum((a * q).tolist()) - gamma(64 * (k + 1)) * size
