"""The spectral bound on blocks of sparse rows, from Cholesky factorizations of their Gram matrices."""

import math

import numpy as np
from scipy.sparse import diags_array

from .._input.sparse import Csr
from . import threads
from .arrays import Arrays, Reals, integers, reals, require
from .cholesky import factorizes
from .rounding import after_moving, gamma

_VALUES_AT_ONCE = 2**21  # of a Gram matrix, while it is formed
_ATTEMPTS = 3  # at a factorization: the solver's rounding is not ours


def gram_bound(X: Csr, weights: Reals, k: int, arrays: Arrays) -> float:
    """For fixed centers the cost is linear in the weights, so the bounds of the blocks add up."""
    ceilings = reals(arrays.get("ceilings"), "ceilings", infinite=True)
    vectors = reals(arrays.get("vectors"), "vectors")
    blocks = integers(arrays.get("blocks"), "blocks", -1, len(ceilings))
    require((ceilings >= 0).all(), "ceilings must not be negative")
    if not len(ceilings):
        return 0.0
    if not len(blocks):
        require(len(ceilings) == 1, "the columns have one ceiling")
        return _block_bound(X, weights, k, ceilings[0], _rows_of(vectors, X.shape[1]), on_columns=True)

    require(len(blocks) == len(weights), f"blocks must have {len(weights)} entries, not {len(blocks)}")
    sizes = np.bincount(blocks + 1, minlength=len(ceilings) + 1)
    shared, *owned = np.split(np.argsort(blocks, kind="stable"), np.cumsum(sizes)[:-1])
    sides = sizes[1:] + len(shared)
    require(sides.all(), "a block is empty")
    shares = np.where(blocks < 0, weights / len(ceilings), weights)
    lifts = np.split(_rows_of(vectors, sides.sum()), np.cumsum(sides)[:-1])
    bounds = []
    for own, ceiling, V in zip(owned, ceilings, lifts, strict=True):
        rows = np.union1d(own, shared)
        bounds.append(_block_bound(X[rows], shares[rows], k, ceiling, V, on_columns=False))
    return math.fsum(bounds) * (1 - gamma(4))


def _rows_of(vectors: Reals, count: int) -> Reals:
    require(count > 0 and len(vectors) % count == 0, f"vectors must have {count} rows")
    return vectors.reshape(count, len(vectors) // count)


def _block_bound(X: Csr, weights: Reals, k: int, ceiling: float, V: Reals, on_columns: bool) -> float:
    """The scatter, less (k - 1) ceiling + |V|^2, which is at least the k - 1 largest eigenvalues.

    A has the rows times the roots of their weights. Centering it subtracts qs', where q is the unit vector
    along those roots and s = A'q. So its Gram matrices are A'A - ss', and AA' - qv' - vq' with v as below.
    """
    if ceiling == math.inf or not X.nnz:
        return 0.0
    roots = np.sqrt(weights)
    A = (diags_array(roots) @ X).tocsr()
    q = roots / math.sqrt(math.fsum(weights.tolist()))
    s = A.T @ q
    mass, pull = float(np.square(A.data).sum()), float(s @ s)
    lift = float(np.square(V).sum()) * (1 + gamma(V.size + 2))
    # Every sum is as short as a row or a column, or pairwise, and a few of them feed each number.
    longest = X.shape[0] + np.count_nonzero(np.bincount(X.indices)) + V.shape[1] + 64
    doubt = 16 * gamma(longest) * (mass + lift + ceiling)
    saved = 0.0
    if k > 1:
        M, u, v = (A.T.tocsr(), s, s / 2) if on_columns else (A, q, A @ s - pull / 2 * q)
        saved = lift + (k - 1) * (_proven_ceiling(M, u, v, V, ceiling, doubt) + doubt)
    return after_moving(mass - pull - doubt - saved * (1 + gamma(4)), gamma(4) * math.sqrt(mass))


def _proven_ceiling(M: Csr, u: Reals, v: Reals, V: Reals, ceiling: float, doubt: float) -> float:
    """A t near `ceiling` such that tI + VV' + uv' + vu' - MM', as computed, is semidefinite; or infinity."""
    side = M.shape[0]
    step = max(1, _VALUES_AT_ONCE // side)
    matrix = np.zeros((side, side))
    left, right = np.column_stack([V, u, v]), np.column_stack([V, v, u])

    def form(start: int) -> None:
        """Some rows, as far as the diagonal."""
        stop = start + step
        matrix[start:stop, :stop] = left[start:stop] @ right[:stop].T
        matrix[start:stop, :stop] -= (M[start:stop] @ M[:stop].T).toarray()

    for attempt in range(_ATTEMPTS):
        threads.each(form, range(0, side, step))
        t = ceiling + 4 * attempt**4 * doubt
        matrix[np.diag_indices(side)] += t
        factoring = gamma(side + 2) * float(np.trace(matrix))
        if factorizes(matrix):
            return t + factoring
    return math.inf
