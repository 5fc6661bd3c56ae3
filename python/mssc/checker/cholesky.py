"""Whether a matrix is positive definite, by a Cholesky factorization whose backward error is known."""

from functools import partial

import numpy as np
from scipy.linalg.blas import dtrsm
from scipy.linalg.lapack import dpotrf

from . import threads
from .arrays import Reals

_TILE = 256  # fixed, so that the threads do not change the rounding


def factorizes(A: Reals) -> bool:
    """It reads the lower triangle, and overwrites A."""
    for start in range(0, len(A), _TILE):
        stop = start + _TILE
        if start:
            threads.each(partial(_update, A, start), range(start, len(A), _TILE))
        upper, failed = dpotrf(A[start:stop, start:stop].T)
        if failed or not np.isfinite(upper.diagonal()).all():  # some LAPACKs let a NaN pass
            return False
        if stop < len(A):
            A[stop:, start:stop] = dtrsm(1.0, upper, A[stop:, start:stop].T, trans_a=True).T
    return True


def _update(A: Reals, column: int, row: int) -> None:
    """Take the finished columns off a tile. A factor that overflows fails at a later pivot."""
    rows, columns = slice(row, row + _TILE), slice(column, column + _TILE)
    with np.errstate(all="ignore"):
        A[rows, columns] -= A[rows, :column] @ A[columns, :column].T
