"""All that one solve knows, whichever search found it."""

import math
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._certificate import Certificate
from .._input.problem import UNDERFLOW, Problem
from .._result import HISTORY, InfeasibleError, Progress, Result, Status, relative_gap
from .._storage.spill import EvidenceStore
from .jobs import TICK
from .options import Options
from .parts import Parts
from .search import WatchedSearch
from .tree import GrowingTree

_EVIDENCE_SHARE = 8  # one part in this many of the memory limit; evidence beyond it goes to disk
_MOST_EVIDENCE = 2**28  # bytes, because a result keeps them after the solve
_LEAST_COST = 1e-250  # of the scaled problem; near underflow, the core cannot tell clusterings apart
_TOO_WIDE = (
    "the cost underflows beside the range of X or the largest sample_weight: "
    "they span too many orders of magnitude for double precision; remove the far outliers"
)
_GRACE = 3 * TICK  # for jobs that meet the time limit by themselves to hand in their work


class State:
    """Labels, objectives and bounds are those of the scaled problem until `progress` and `result`."""

    def __init__(self, problem: Problem, options: Options, started: float) -> None:
        self.problem = problem
        self.options = options
        self._evidence_budget = min(options.memory_limit // _EVIDENCE_SHARE, _MOST_EVIDENCE)
        self.store = EvidenceStore(self._evidence_budget)
        self.tree = GrowingTree(self.store)
        self.parts = Parts(self.store)
        self.starts: list[NDArray[np.int32]] = []
        self.labels: NDArray[np.int32] = np.empty(0, np.int32)
        self.objective = math.inf
        self.nodes = self.open_nodes = 0
        self.method = "direct"
        self.stop_reason: str | None = None
        self.watch: Callable[[State], bool] = lambda state: False  # runs every tick; true interrupts
        self._started = self._watched = started
        self._history: list[tuple[float, float, float, float]] = []

    @property
    def runtime(self) -> float:
        return time.monotonic() - self._started

    @property
    def lower_bound(self) -> float:
        return min(self.objective, max(self.tree.lower_bound, self.parts.lower_bound))

    @property
    def gap(self) -> float:
        return relative_gap(self.objective, self.lower_bound)

    def remaining(self) -> Options:
        """The options, less what has been spent."""
        options = self.options
        return replace(
            options,
            time_limit=max(0.0, options.time_limit - self.runtime),
            node_limit=max(0, options.node_limit - self.nodes),
            memory_limit=options.memory_limit - self._evidence_budget,
        )

    def keep_going(self) -> bool:
        """To be asked at least once a tick."""
        if self.stop_reason is None and time.monotonic() >= self._watched + TICK / 2:
            self._watched = time.monotonic()
            if self.watch(self):
                self.stop_reason = "interrupted"
            elif self.runtime > self.options.time_limit + _GRACE:
                self.stop_reason = "time_limit"
        return self.stop_reason is None

    def note_progress(self) -> None:
        row = (self.runtime, self.objective, self.lower_bound, self.nodes)
        if not self._history or row[1:3] != self._history[-1][1:3]:
            self._history.append(row)

    def adopt(self, objective: float, labels: NDArray[np.int32]) -> None:
        self.objective, self.labels = objective, labels
        if objective < _LEAST_COST:
            self._refuse_unless_exact(_TOO_WIDE)

    def search(self, options: Options) -> str:
        """Search the tree on this machine, and return why that ended."""
        starts = [self.labels] if len(self.labels) else self.starts
        search = WatchedSearch(self.problem.scaled, options, self.tree, starts)
        nodes_before = self.nodes

        def update() -> None:
            objective, _, nodes, self.open_nodes, method = search.core.progress()
            self.nodes = nodes_before + nodes
            if method != "direct":
                self.method = method
            if objective < self.objective:
                self.adopt(objective, search.core.labels())

        def tick() -> bool:
            update()
            return self.keep_going()

        try:
            reason = search.run(tick)
        finally:
            update()
        if reason == "infeasible":
            rows = self.problem.input_rows(search.core.conflict())
            raise InfeasibleError(f"the cannot-links need more than k={self.problem.k} clusters", rows)
        offset = (search.started - self._started, 0, 0, nodes_before)
        self._history += map(tuple, (search.core.history() + offset).tolist())
        return reason

    def progress(self) -> Progress:
        objective, bound = self.problem.unscale([self.objective, self.lower_bound]).tolist()
        method = "subsets" if self.parts.lower_bound > self.tree.lower_bound else self.method
        return Progress(objective, bound, self.gap, self.nodes, self.open_nodes, self.runtime, method)

    @cached_property
    def problem_hash(self) -> str:
        return self.problem.hash()

    def clustering(self) -> tuple[float, NDArray[np.int32], NDArray[np.float64]]:
        """The incumbent's cost, labels and centers, for the input."""
        present = self.problem.present
        objective, centers = _core.evaluate(present.X, present.weights, self.labels, present.k)
        if objective < sys.float_info.min:
            self._refuse_unless_exact(UNDERFLOW)
        return objective, *self.problem.label_all_rows(self.labels, centers)

    def _refuse_unless_exact(self, complaint: str) -> None:
        """A vanishing cost is right only if each cluster is one repeated point."""
        X = self.problem.present.X
        _, first_rows = np.unique(self.labels, return_index=True)
        if not np.array_equal(X, X[first_rows[self.labels]]):
            raise ValueError(complaint)

    def certificate(self, labels: NDArray[np.int32]) -> Certificate:
        problem = self.problem
        parts = tuple(self.parts)
        exponents = problem.x_exponent, problem.weight_exponent
        return Certificate(
            labels.copy(), problem.k, self.problem_hash, *exponents, self.tree.snapshot(), parts
        )

    def result(self, reason: str) -> Result:
        objective, labels, centers = self.clustering()
        if objective == 0:
            _warn_if_centers_coincide(centers)
        progress = self.progress()
        # A subnormal bound may have been rounded up.
        bound = min(progress.lower_bound, objective) if progress.lower_bound >= sys.float_info.min else 0.0
        bound = self.problem.safe_bound(bound, objective)
        gap = relative_gap(objective, bound)
        if gap <= self.options.gap:
            status = Status.OPTIMAL
        else:
            status = Status.STALLED if reason in ("finished", "too_large") else Status(reason)
        certificate = self.certificate(labels)
        runtime = self.runtime
        history = self._history_up_to((runtime, objective, bound, self.nodes))
        return Result(
            labels,
            centers,
            objective,
            bound,
            gap,
            status,
            self.nodes,
            runtime,
            progress.method,
            history,
            certificate,
        )

    def _history_up_to(self, last: tuple[float, float, float, int]) -> NDArray[np.void]:
        """Made monotone, because each search reports from its own start and with its own rounding."""
        history = np.array([*(row for row in self._history if row[1] < math.inf), last], HISTORY)
        objectives, bounds = history["objective"][:-1], history["lower_bound"][:-1]
        objectives[:] = np.maximum(np.minimum.accumulate(self.problem.unscale(objectives)), last[1])
        bounds[:] = np.minimum(np.maximum.accumulate(self.problem.unscale(bounds)), last[2])
        return history


def _warn_if_centers_coincide(centers: NDArray[np.float64]) -> None:
    distinct = len(np.unique(centers, axis=0))
    if distinct < len(centers):
        message = (
            f"only {distinct} of the k={len(centers)} centers are distinct, because X has duplicate points"
        )
        warnings.warn(message, stacklevel=4)
