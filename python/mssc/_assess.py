"""`mssc.assess`: how far any clustering is from the best one."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._input.arrays import check_pairs, check_weights, number_by_appearance
from ._input.clustering import LIMITS, check_clustering
from ._input.clusters import LEFT_OUT
from ._input.points import Points
from ._input.problem import UNDERFLOW
from ._input.rows import Rows, hold_rows, matrix_of
from ._input.sparse import Columns, clusters_are_points
from ._input.split import ScaledRows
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

    def _repr_html_(self) -> str:
        from ._report.summary import display_assessment

        return display_assessment(self.objective, self.gap, self.saving, self.best)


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

    Each distinct label is a cluster, a noise label such as -1 too, unless `outliers` is given: then -1 marks
    the rows left out. Labels that break a link or a limit are refused. The other arguments are those of
    `mssc.solve`. On Ctrl-C, the KeyboardInterrupt's `.result` is the Assessment so far.
    """
    points = hold_rows(X)
    n = matrix_of(points).shape[0]
    weights = check_weights(sample_weight, n)
    must_link = check_pairs(must_link, n, "must_link")
    cannot_link = check_pairs(cannot_link, n, "cannot_link")
    asked = {name: settings[name] for name in LIMITS if name in settings}
    start, names = check_clustering(labels, weights, must_link, cannot_link, asked)
    objective = _cost(points, np.where(start == LEFT_OUT, 0, weights), start)

    def beside(best: Result) -> Assessment:
        gap, saving = (relative_gap(objective, other) for other in (best.lower_bound, best.objective))
        return Assessment(objective, gap, saving, best)

    settings |= {"sample_weight": sample_weight, "must_link": must_link, "cannot_link": cannot_link}
    try:
        return beside(solve(points, len(names), init=start, **settings))
    except KeyboardInterrupt as interrupt:
        best = getattr(interrupt, "result", None)
        vars(interrupt)["result"] = best and beside(best)
        raise


def _cost(points: Rows, weights: NDArray[np.float64], clusters: NDArray[np.int32]) -> float:
    present = weights > 0
    if not present.any():
        return 0.0
    codes = number_by_appearance(clusters[present])
    k = int(codes.max()) + 1
    if isinstance(points, Points):
        cost, _ = _core.evaluate(points.values[present], weights[present], codes, k)
        underflows = cost < sys.float_info.min and not (
            points.merged or points.cost_is_zero(clusters, weights)
        )
    else:
        rows = ScaledRows(Columns.in_use(points), weights)
        cost = rows.cost(codes)
        underflows = cost < sys.float_info.min and not clusters_are_points(rows.present, codes)
    if underflows:
        raise ValueError(UNDERFLOW)
    return cost
