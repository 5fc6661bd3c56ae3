"""What a solve reports, while it runs and when it ends."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._certificate import Certificate

HISTORY = np.dtype([("runtime", "f8"), ("objective", "f8"), ("lower_bound", "f8"), ("nodes", "i8")])

_ROWS_SHOWN = 20


def relative_gap(objective: float, lower_bound: float) -> float:
    """(objective - lower_bound) / objective: 0 if the objective is 0, and 1 without a clustering."""
    if objective <= lower_bound:
        return 0.0
    return (objective - lower_bound) / objective if math.isfinite(objective) else 1.0


class Status(StrEnum):
    """Why a solve ended. Each member equals its string."""

    OPTIMAL = "optimal"  # proven to within the gap that was asked for
    TIME_LIMIT = "time_limit"
    WORK_LIMIT = "work_limit"  # the default budget ran out; more time would narrow the gap
    NODE_LIMIT = "node_limit"
    MEMORY_LIMIT = "memory_limit"
    INTERRUPTED = "interrupted"  # by Ctrl-C or the callback
    STALLED = "stalled"  # more time would not raise the bound


class InfeasibleError(ValueError):
    """The constraints allow no k non-empty clusters. `reason` says why; `rows` are those at fault."""

    def __init__(self, reason: str, rows: Iterable[int] = ()) -> None:
        self.reason = reason
        self.rows = [int(row) for row in rows]
        super().__init__(self.reason, self.rows)

    def __str__(self) -> str:
        if not self.rows:
            return self.reason
        shown = ", ".join(map(str, self.rows[:_ROWS_SHOWN]))
        more = f" and {len(self.rows) - _ROWS_SHOWN} more" if len(self.rows) > _ROWS_SHOWN else ""
        return f"{self.reason}: row{'s' * (len(self.rows) > 1)} {shown}{more}"


@dataclass(frozen=True)
class Progress:
    """A running solve, as `callback` sees it. `objective` is infinite until a clustering is known."""

    objective: float
    lower_bound: float
    gap: float
    nodes: int
    open_nodes: int
    runtime: float
    method: str


@dataclass(frozen=True)
class StabilityProgress:
    """A running `mssc.stability`, as `callback` sees it. `radius` is None until one is proven."""

    radius: float | None
    moved: float
    runtime: float


@dataclass(frozen=True)
class Deferred:
    """An array that is computed when it is first read, or pickled."""

    compute: Callable[[], NDArray[np.float64]]

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (self.compute(),)


@dataclass(frozen=True, eq=False)
class Result:
    """A clustering, and how far from optimal it can be.

    Attributes:
        labels: (n,) clusters, numbered in order of first appearance unless they have limits of their own.
            A row that is left out has -1.
        centers: (k, d) in the input's coordinates.
        objective: The cost of `labels`, recomputed from the input in double precision.
        lower_bound: No clustering costs less, whatever stopped the solve.
        gap: (objective - lower_bound) / objective, or 0 if the objective is 0.
        status: "optimal" if `gap` is within the one asked for, else why the solve ended.
        nodes: Branch-and-bound nodes solved by this call.
        runtime: Seconds.
        method: "sdp", "center", "dp", "spectral", "subsets" or, if no relaxation was needed, "direct".
        history: A structured array with the fields runtime, objective, lower_bound and nodes.
            It starts at the first clustering, and its last row is this result.
        certificate: The labels and the evidence for `lower_bound`, for `mssc.verify`.
        seed: The `random_state` that repeats this solve.
        conditions: Those of "links", "sizes", "demand", "fairness" and "outliers" that the clusterings had to
            meet. The bound holds only for such clusterings.
        breaks: For one column, the k - 1 thresholds between the classes, ascending. A value that equals one
            is in the class below it. None for more columns, or if links or limits make classes interleave.
        feature_names: Of the columns of `centers`, if X was a dense DataFrame. Else None.
        margins: (n,) each row's squared distance to the nearest other center, less that to its own. Small
            ones mark the doubtful rows. Links and limits can make one negative. It is NaN for a row that is
            left out, and infinite for k = 1.
    """

    labels: NDArray[np.int32] = field(repr=False)
    centers: NDArray[np.float64] = field(repr=False)
    objective: float
    lower_bound: float
    gap: float
    status: Status
    nodes: int
    runtime: float
    method: str
    history: NDArray[np.void] = field(repr=False)
    certificate: Certificate = field(repr=False)
    seed: int = field(default=0, repr=False)
    conditions: tuple[str, ...] = field(default=(), repr=False)
    breaks: NDArray[np.float64] | None = field(default=None, repr=False)
    feature_names: tuple[str, ...] | None = field(default=None, repr=False)
    margins: NDArray[np.float64] = field(default_factory=lambda: np.empty(0), repr=False)

    def __getattribute__(self, name: str) -> Any:
        value = object.__getattribute__(self, name)
        if isinstance(value, Deferred):
            value = vars(self)[name] = value.compute()
        return value

    @property
    def sizes(self) -> NDArray[np.intp]:
        """(k,) the rows in each cluster."""
        return np.bincount(self.labels + 1, minlength=len(self.centers) + 1)[1:]

    def _repr_html_(self) -> str:
        from ._report.summary import display_result

        return display_result(self)


def final_progress(result: Result, open_nodes: int = 0) -> Progress:
    figures = result.objective, result.lower_bound, result.gap, result.nodes
    return Progress(*figures, open_nodes, result.runtime, result.method)
