"""`mssc.solve_rows`: many exact clusterings in one dimension."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._input.arrays import as_array, check_block
from ._input.numbers import check_integer
from ._run.options import check_options

_BLOCK = 2**16  # values that are converted and solved at a time, or one row


@dataclass(frozen=True, eq=False)
class RowsResult:
    """The best clustering of each row.

    Attributes:
        centers: (rows, k), ascending. A row with fewer than k distinct values repeats its last center.
        labels: (rows, n) places in the row's centers.
        objectives: (rows,) costs.
    """

    centers: NDArray[np.float64] = field(repr=False)
    labels: NDArray[np.int32] = field(repr=False)
    objectives: NDArray[np.float64]


def solve_rows(
    W: ArrayLike, k: int, sample_weight: ArrayLike | None = None, *, n_threads: int | None = None
) -> RowsResult:
    """Cluster the numbers in each row of W exactly, as for quantising a network's weights.

    Args:
        W: (rows, n) finite numbers, of any real type. It is never copied whole.
        k: The number of clusters in each row, at most n.
        sample_weight: (n,) for all rows, or (rows, n). A value of weight zero joins its nearest center.
        n_threads: None: every core that this process may use.
    """
    values = as_array(W, "W")
    if values.ndim != 2 or not values.size:
        raise ValueError(f"W must be a matrix with at least one number, got shape {values.shape}")
    rows, n = values.shape
    if (k := check_integer(k, "k", 1)) > n:
        raise ValueError(f"k must be at most the length of a row, {n}, got {k}")
    weights = np.ones(n) if sample_weight is None else as_array(sample_weight, "sample_weight")
    if weights.shape not in ((n,), (rows, n)):
        raise ValueError(f"sample_weight must have shape ({n},) or ({rows}, {n}), got {weights.shape}")
    result = RowsResult(np.empty((rows, k)), np.empty((rows, n), np.int32), np.empty(rows))
    step = max(1, _BLOCK // n)

    def solve_block(first: int) -> None:
        block = slice(first, first + step)
        own = _check_weights(weights[block], first) if weights.ndim == 2 else _check_weights(weights[None], 0)
        outputs = result.centers[block], result.labels[block], result.objectives[block]
        _core.quantise(check_block(values[block], "W", first), own, *outputs)
        for row in first + np.flatnonzero(~np.isfinite(outputs[2])):
            raise ValueError(
                f"row {row} of W, or its weights, span too many orders of magnitude for double precision"
            )

    # An error or Ctrl-C ends the loop, which cancels the blocks that have not begun.
    with ThreadPoolExecutor(check_options(n_threads=n_threads).threads, "mssc-rows") as pool:
        for _ in pool.map(solve_block, range(0, rows, step)):
            pass
    return result


def _check_weights(block: Any, first: int) -> NDArray[np.float64]:
    weights = check_block(block, "sample_weight", first)
    for row in first + np.flatnonzero((weights.min(axis=1) < 0) | ~weights.any(axis=1)):
        raise ValueError(f"sample_weight must not be negative or all zero, as it is for row {row}")
    return weights
