"""`mssc.assess`: how far any clustering is from the best one."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._input.arrays import check_labels, check_pairs, check_weights
from ._input.points import hold_points
from ._input.problem import UNDERFLOW
from ._result import Result, relative_gap
from ._run.interrupts import early_result
from ._solve import solve


@dataclass(frozen=True, eq=False)
class Assessment:
    """A clustering's cost beside the optimum for as many clusters.

    Attributes:
        objective: The cost of the labels that were given.
        gap: The most that any clustering could save, as a share of `objective`.
        saving: The share that `best` does save.
        best: The solve that started from those labels.
    """

    objective: float
    gap: float
    saving: float
    best: Result


@early_result()
def assess(
    X: ArrayLike,
    labels: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    must_link: ArrayLike | None = None,
    cannot_link: ArrayLike | None = None,
    **settings: Any,
) -> Assessment:
    """Compare `labels`, of any type, with the best clustering into as many clusters.

    Each distinct label is a cluster, a noise label such as -1 too. The other arguments are those of
    `mssc.solve`. On Ctrl-C, the KeyboardInterrupt's `.result` is the Assessment so far.
    """
    points = hold_points(X)
    n = len(points.values)
    weights = check_weights(sample_weight, n)
    codes = check_labels(labels, n, "labels")
    must_link = _obeyed_pairs(codes, must_link, "must_link", together=True)
    cannot_link = _obeyed_pairs(codes, cannot_link, "cannot_link", together=False)
    # A label that only rows of weight zero carry is no cluster.
    present = weights > 0
    start = np.zeros(n, dtype=np.int32)
    start[present] = check_labels(codes[present], int(present.sum()), "labels")
    k = int(start.max()) + 1
    objective, _ = _core.evaluate(points.values[present], weights[present], start[present], k)
    if objective < sys.float_info.min and not (points.merged or points.cost_is_zero(codes, weights)):
        raise ValueError(UNDERFLOW)

    def beside(best: Result) -> Assessment:
        gap, saving = (relative_gap(objective, other) for other in (best.lower_bound, best.objective))
        return Assessment(objective, gap, saving, best)

    settings |= {"sample_weight": sample_weight, "must_link": must_link, "cannot_link": cannot_link}
    try:
        return beside(solve(points, k, init=start, **settings))
    except KeyboardInterrupt as interrupt:
        best = getattr(interrupt, "result", None)
        vars(interrupt)["result"] = best and beside(best)
        raise


def _obeyed_pairs(labels: NDArray[np.int32], pairs: Any, name: str, *, together: bool) -> NDArray[np.int32]:
    """The pairs as an array. `labels` must meet them, because the bound holds only for those that do."""
    rows = check_pairs(pairs, len(labels), name)
    broken = rows[(labels[rows[:, 0]] == labels[rows[:, 1]]) != together]
    if len(broken):
        raise ValueError(f"labels break {name} for rows {broken[0, 0]} and {broken[0, 1]}")
    return rows
