"""`Result.margins`, in one pass over the rows."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._input.points import Doubles
from .._input.problem import Instance
from .._input.sparse import Csr, squared_distances

_BATCH_PRODUCTS = 2**25  # rows times the centers' coordinates, for one thread at a time


def dense_margins(X: Doubles, labels: NDArray[np.int32], centers: Doubles, threads: int) -> Doubles:
    step = max(256, _BATCH_PRODUCTS // (centers.size if X.shape[1] > 1 else 64))
    if step >= len(X):
        return _core.margins(X, labels, centers)
    margins = np.empty(len(X))

    def fill(start: int) -> None:
        batch = slice(start, start + step)
        margins[batch] = _core.margins(X[batch], labels[batch], centers)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(fill, range(0, len(X), step)))
    return margins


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
