"""`mssc.assess`: how far any clustering is from the best one."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._input.arrays import check_labels, check_pairs, check_weights, number_by_appearance
from ._input.breaches import check_left_out, check_links, check_loads
from ._input.clusters import LEFT_OUT
from ._input.limits import check_limits
from ._input.points import Points
from ._input.problem import UNDERFLOW
from ._input.rows import Rows, hold_rows, matrix_of
from ._input.sparse import Columns, clusters_are_points
from ._input.split import ScaledRows
from ._result import Result, relative_gap
from ._run.interrupts import early_result
from ._solve import solve

_COUNTING = ("size_min", "size_max", "groups")
_LIMITS = (*_COUNTING, "balanced", "demand", "fairness", "outliers")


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
    asked = {name: settings[name] for name in _LIMITS if name in settings}
    # A row of weight zero is absent, unless a limit counts it.
    limited = any(asked.get(name) is not None for name in _COUNTING) or bool(asked.get("balanced"))
    counted = (weights > 0) | limited
    start, names = _clusters(labels, counted, bool(asked.get("outliers")))
    k = len(names)
    limits = check_limits(weights, k, **asked)
    check_links(start, counted, must_link, cannot_link)
    check_left_out(int((start == LEFT_OUT).sum()), limits, linked=len(must_link) + len(cannot_link) > 0)
    check_loads(start, names, limits, asked)
    objective = _cost(points, np.where(start == LEFT_OUT, 0, weights), start)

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


def _clusters(
    labels: ArrayLike, counted: NDArray[np.bool_], outliers: bool
) -> tuple[NDArray[np.int32], list[Any]]:
    """Each row's position among the sorted labels of the clusters, or LEFT_OUT; and those labels."""
    check_labels(labels, len(counted), "labels")
    given = np.asarray(labels)
    left_out = ((given == LEFT_OUT) | (given == str(LEFT_OUT))) & outliers & counted
    inside = counted & ~left_out
    if not inside.any():
        raise ValueError("labels leave out every row")
    clusters = np.where(left_out, LEFT_OUT, 0).astype(np.int32)
    names, clusters[inside] = np.unique(given[inside], return_inverse=True)
    return clusters, names.tolist()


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
