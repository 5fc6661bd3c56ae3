"""Which columns of sparse points are made dense, and the scaled problem of the sparse search.

A clustering's cost is a sum over the columns, so bounds on disjoint sets of columns add up.
"""

import math
import sys

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .points import Doubles
from .sparse import Columns, Csr, with_values, without_offsets

# Every column is made dense if that fits and one of these holds. The dense bounds are the stronger ones.
_FEW_COLUMNS = 128  # also the most that are made dense beside sparse ones
_FEW_VALUES = 2**22
_FILLED = 0.1  # the share of the values that are not zero
# Else the columns of largest variance are, if the next k - 1 after them have at most this share of the
# variance of the first k - 1. Text is too even for that; one-hot tables are not.
_DOMINATED = 0.05
_NEARLY_AS_GOOD = 2  # fewer columns will do if the next k - 1 have at most so many times more

_MEMORY_SHARE = 2  # dense columns take at most one part in this many of the memory limit


def dense_bytes(n: int, columns: int) -> int:
    """The least memory limit under which so many columns are made dense."""
    return _MEMORY_SHARE * 8 * n * columns


def is_better_dense(X: Csr) -> bool:
    n, d = X.shape
    return bool(d <= _FEW_COLUMNS or n * d <= max(_FEW_VALUES, X.nnz / _FILLED))


class ScaledRows:
    """The rows of positive weight, near the origin and scaled by a power of two to at most 1."""

    def __init__(self, columns: Columns, weights: Doubles) -> None:
        self.columns = columns
        self.kept = weights > 0
        self.present = columns.matrix if self.kept.all() else columns.matrix[self.kept]
        moved, self.origin = without_offsets(self.present)
        self.exponent = -math.frexp(np.abs(moved.data).max(initial=0.0))[1]
        self.X = with_values(moved, np.ldexp(moved.data, self.exponent))
        weights = weights[self.kept]
        self._heaviest = float(weights.max())
        self._shares = weights / self._heaviest
        self._squares = with_values(self.X, self.X.data**2).T @ self._shares
        if total := self._squares.sum():
            largest_cost = math.log2(total) + math.log2(self._heaviest) - 2 * self.exponent
            if largest_cost >= sys.float_info.max_exp - 1:
                raise ValueError("the cost would overflow double precision; scale down X or sample_weight")

    def cost(self, labels: NDArray[np.int32]) -> float:
        """In the input's units. The labels are those of the kept rows, and leave no number out."""
        scaled = _core.evaluate_sparse(self.X, self._shares, labels, int(labels.max()) + 1)[0]
        fraction, exponent = math.frexp(self._heaviest)
        return math.ldexp(scaled * fraction, exponent - 2 * self.exponent)

    def unscale(self, centers: Doubles) -> Doubles:
        """In place, since they can be far larger than the rows."""
        if self.exponent:
            np.ldexp(centers, -self.exponent, out=centers)
        moved = np.flatnonzero(self.origin)
        centers[:, moved] += self.origin[moved]
        return centers

    def dominant_columns(self, k: int, memory_limit: int) -> NDArray[np.intp]:
        """Those that are worth the dense bounds, ascending. The spectral bound forgives k - 1 directions."""
        variances = self._squares - (self.X.T @ self._shares) ** 2 / self._shares.sum()
        order = np.argsort(-variances, kind="stable")
        most = min(_FEW_COLUMNS, len(order) - 1, memory_limit // (2 * dense_bytes(len(self.kept), 1)))
        forgiven = np.array([variances[order[h : h + k - 1]].sum() for h in range(most + 1)]).clip(min=0)
        if forgiven[-1] >= _DOMINATED * forgiven[0]:
            return order[:0]
        return np.sort(order[: np.argmax(forgiven <= _NEARLY_AS_GOOD * forgiven[-1])])
