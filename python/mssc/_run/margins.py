"""`Result.margins`, in one pass over the rows."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._input.points import Doubles
from .._input.problem import Instance
from .._input.sparse import Csr, squared_distances
from .threads import with_threads

_CENTERS_PER_PASS = 16  # take about as long as reading the rows


def dense_margins(X: Doubles, labels: NDArray[np.int32], centers: Doubles, threads: int) -> Doubles:
    values = X.size * (1 + len(centers) // _CENTERS_PER_PASS)
    return with_threads(partial(_core.margins, X, labels, centers), threads, values)


def if_unchanged(given: Instance, problem_hash: str, margins: Callable[[], Doubles]) -> Doubles:
    """For margins that were left for later, from rows that are still the caller's own."""
    if given.hash() != problem_hash:
        raise ValueError("the input has changed since the solve was stopped; read margins before changing it")
    return margins()


def sparse_margins(X: Csr, labels: NDArray[np.int32], centers: Doubles) -> Doubles:
    margins, start = np.empty(len(labels)), 0
    for squares in squared_distances(X, centers):
        batch = slice(start, start + len(squares))
        own = np.arange(len(squares)), labels[batch]
        to_own = squares[own]
        squares[own] = np.inf
        margins[batch] = squares.min(axis=1) - to_own
        start = batch.stop
    return margins
