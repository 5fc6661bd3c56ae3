"""A run of `mssc.stability`: the search for a rival, then the SDP under one charge after another."""

import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist

from .. import _core
from .._certificate import StabilityClaim
from .._input.constraints import must_link_groups
from .._input.problem import UNDERFLOW, Problem
from .._input.sparse import clusters_are_points
from .._input.split import ScaledRows
from .._result import StabilityProgress
from ..checker.radius import Gauge, lost_overlap, tolerated_cost
from .charges import Charges
from .options import Options
from .search import Watched
from .state import LEAST_COST, TOO_WIDE

FINISHED, TOO_LARGE = "finished", "too_large"
_RIVAL_SHARE = 1 / 3  # of the time limit, if the SDP follows
_BUDGETED_POINTS = 3000  # on more, the default budget would not get the SDP far
_SAME_COST = 1e-9  # relative


@dataclass(frozen=True)
class Rival:
    cost: float  # scaled
    labels: NDArray[np.int32]  # of the rows that are present, with k for those left out
    match: NDArray[np.int32]  # for each label of the reference
    moved: float  # a share


class Trust:
    """With `sparse` rows, `problem` has the weights and one column of zeros. Labels are as the core's."""

    def __init__(
        self,
        problem: Problem,
        sparse: ScaledRows | None,
        labels: NDArray[np.int32],
        tolerance: float,
        options: Options,
        started: float,
    ) -> None:
        self._problem, self._sparse, self._tolerance = problem, sparse, tolerance
        self._options, self._started = options, started
        self.gauge = Gauge(problem.given, labels)
        present = labels if problem.kept is None else labels[problem.kept]
        self.reference = np.where(present < 0, problem.k, present).astype(np.int32)
        self._exponent = 2 * (sparse.exponent if sparse else problem.x_exponent) + problem.weight_exponent
        self._total_weight = float(problem.scaled_weights.sum())
        self.radius: float | None = None
        self.claim: StabilityClaim | None = None
        self._loss = math.inf
        self._running: tuple[_core.ChargedBound, float] | None = None  # with its charge
        self._groups = must_link_groups(problem.present.must_link, len(problem.present.X))[0]
        self._obstacle = self._find_obstacle()
        self._search: _core.RivalSearch | None = self._new_search([], 1 if self._obstacle else _RIVAL_SHARE)
        self.cost = self._search.reference_cost()
        vanishes = self.cost < LEAST_COST or self.unscale(self.cost) < sys.float_info.min
        if vanishes and not self._cost_is_zero(labels):
            raise ValueError(TOO_WIDE if self.cost < LEAST_COST else UNDERFLOW)
        self.rival = Rival(self.cost, self.reference, np.arange(problem.k + 1, dtype=np.int32), 0.0)
        self._tolerated = tolerated_cost(self.cost, tolerance, problem.points, problem.given, self._exponent)

    @property
    def runtime(self) -> float:
        return time.monotonic() - self._started

    def unscale(self, cost: float) -> float:
        return math.ldexp(cost, -self._exponent)

    def run(self, keep_going: Callable[[], bool]) -> str:
        """Returns why it ended."""
        present = self._problem.present
        if not present.limits.outliers and present.k in (1, self._groups):
            self.radius, self.claim = 0.0, StabilityClaim(self._tolerance, 0.0, {})
            return FINISHED
        searched, met = self._seek_rival(keep_going)
        if searched == "interrupted" or self._obstacle:
            return self._obstacle if searched == FINISHED and self._obstacle else searched
        proved, proposals = self._prove(
            Charges(met, self._tolerated, self._typical_cost(), self.gauge), keep_going
        )
        if proposals and proved not in ("interrupted", "time_limit"):
            self._search = self._new_search(proposals, 1)
            last = self._seek_rival(keep_going)[0]
            searched = searched if last == FINISHED else last
        return searched if proved == FINISHED or searched == "interrupted" else proved

    def progress(self) -> StabilityProgress:
        loss = min(self._loss, self._proven_loss(*self._running)) if self._running else self._loss
        found = self._search.moved() / self._total_weight if self._search else 0.0
        radius = self.gauge.radius(loss) if self._running else self.radius
        return StabilityProgress(radius, max(self.rival.moved, found), self.runtime)

    def _job(self, starts: list[Any], share: float = 1, **changes: Any) -> "_core.Job":
        problem, present = self._problem, self._problem.present
        seconds = share * max(0.0, self._options.time_limit - self.runtime)
        settings = vars(replace(self._options, time_limit=seconds, **changes))
        model = present.X, problem.scaled_weights, present.must_link, present.cannot_link, present.k
        return *model, settings, [self.reference, *starts], None, problem.conditions()

    def _find_obstacle(self) -> str | None:
        """Why the SDP cannot run."""
        over_budget = self._options.work_limit == 0 and self._groups > _BUDGETED_POINTS
        if self._sparse or over_budget or not _core.ChargedBound.suits(self._groups, self._problem.k):
            return TOO_LARGE
        probe = _core.ChargedBound(self._job([]), self._problem.x_exponent, 0.0, 0.0, None)
        self._work_left = probe.budget()
        return "memory_limit" if probe.bytes() > self._options.memory_limit else None

    def _new_search(self, starts: list[Any], share: float) -> _core.RivalSearch:
        problem, job = (
            self._problem,
            self._job(starts, share, heuristics=self._options.heuristics and not starts),
        )
        if self._sparse:
            n, d = self._sparse.X.shape
            if (needed := _core.sparse_memory(n, d, problem.k)) > self._options.memory_limit:
                raise MemoryError(
                    f"the search for a rival needs {needed / 1e6:,.1f} MB, more than memory_limit"
                )
            return _core.RivalSearch.sparse(
                self._sparse.X, job[1], problem.k, job[5], self.reference, self._tolerance
            )
        weightless = np.flatnonzero(problem.given.weights == 0).tolist() if problem.kept is None else []
        return _core.RivalSearch.dense(job, problem.x_exponent, weightless, self._tolerance)

    def _cost_is_zero(self, labels: NDArray[np.int32]) -> bool:
        if self._sparse:
            return clusters_are_points(self._sparse.present, self.reference)
        return self._problem.points.cost_is_zero(labels, self._problem.given.weights * (labels >= 0))

    def _seek_rival(self, keep_going: Callable[[], bool]) -> tuple[str, NDArray[np.float64]]:
        search = self._search
        assert search is not None
        try:
            return Watched(search).run(keep_going), search.met()
        finally:
            cost, labels, match = search.best()
            rows = self._problem.input_rows(np.flatnonzero(labels != match[self.reference]))
            if (moved := self.gauge.share(rows)) > self.rival.moved:
                self.rival = Rival(cost, labels, match, moved)
            self._search = None

    def _typical_cost(self) -> float:
        """Where each cluster is one repeated row, about the least cost of a move."""
        if self.cost:
            return self.cost
        problem = self._problem
        members = np.unique(self.reference, return_index=True)[1]
        squares = pdist(np.ldexp(problem.present.X[members], problem.x_exponent), "sqeuclidean")
        weights = problem.scaled_weights[
            self._problem.given.weights > 0 if problem.kept is None else slice(None)
        ]
        return max(LEAST_COST, float(squares[squares > 0].min(initial=1) * weights.min()))

    def _proven_loss(self, core: _core.ChargedBound, charge: float) -> float:
        return lost_overlap(self._problem.k, charge, core.bound(), core.for_groups(self._tolerated))

    def _prove(self, charges: Charges, keep_going: Callable[[], bool]) -> tuple[str, list[Any]]:
        """Also returns what the SDP's solutions suggest as rivals."""
        core = None
        proposals: list[Any] = []
        while self.radius != self.rival.moved and (charge := charges.next()) is not None:
            if not keep_going():
                return "interrupted", proposals
            if self._work_left <= 0:
                return "work_limit", proposals
            upper = charges.upper(charge)
            job = self._job([], gap=charges.gap(charge), work_limit=self._work_left)
            core = _core.ChargedBound(job, self._problem.x_exponent, charge, upper, core)
            self._running = core, charge
            try:
                reason = Watched(core).run(keep_going)
            finally:
                self._running = None
                self._keep(core, charge, upper)
            charges.record(charge, self._proven_loss(core, charge))
            self._work_left -= core.work
            proposals += [labels for labels in core.proposals if labels not in proposals]
            if reason not in (FINISHED, "gave_up"):
                return reason, proposals
        return FINISHED, proposals

    def _keep(self, core: _core.ChargedBound, charge: float, upper: float) -> None:
        if core.bound() > upper * (1 + _SAME_COST):
            raise RuntimeError(
                f"the bound {core.bound()} exceeds a known clustering's {upper}: a bug in mssc"
            )
        loss = self._proven_loss(core, charge)
        if core.bound() > 0 and loss < self._loss and (radius := self.gauge.radius(loss)) is not None:
            self._loss, self.radius = loss, radius
            self.claim = StabilityClaim(self._tolerance, charge, core.arrays())
