"""A solve of sparse points: all columns dense where that is better, else the sparse search.

Beside the sparse search, a few dominant columns can have a dense solve of their own, whose bound is added.
"""

import math
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._certificate import NO_TREE, Certificate, Evidence, Remainder
from .._input.arrays import number_by_appearance
from .._input.points import Doubles
from .._input.problem import Instance, Problem, check_instance, renumber_clusters
from .._input.sparse import Columns, check_sparse, clusters_are_points, nearest_to_sparse
from .._input.split import ScaledRows, dense_bytes, is_better_dense
from .._result import Progress, relative_gap
from .._storage.spill import Arrays
from .machine import default_memory_limit
from .margins import sparse_margins
from .options import Options
from .search import Watched
from .state import LEAST_COST, TOO_WIDE, State

_BYTES_PER_ENTRY = 48  # of the scaled rows and the bounded columns, each here and in the core
_PRODUCTS_PER_ENTRY = 40  # dense ones, that take as long as one entry's part in a distance
_FIRST_SHARE = 0.4  # of the time, for the sparse search if a dense solve follows
_DENSE_SHARE = 0.95  # of the time then left; the rest is for a descent from its clustering
_DENSE_LOSS = 0.1  # the dense solve may add this share to what the sparse columns' bound falls short
_WIDEST_GAP = 0.05  # that the dense solve is asked for
_SAME_COST = 1e-9  # relative
_NO_RUNG: Arrays = {"blocks": np.empty(0, np.int32), "ceilings": np.empty(0), "vectors": np.empty(0)}


def sparse_state(
    X: Any,
    k: Any,
    sample_weight: Any,
    must_link: Any,
    cannot_link: Any,
    limits: dict[str, Any],
    options: Options,
    started: float,
) -> State:
    columns = Columns.in_use(check_sparse(X))
    given = check_instance(
        np.zeros((columns.matrix.shape[0], 1)), k, sample_weight, must_link, cannot_link, limits
    )
    if (size := 8 * given.k * columns.width) > max(options.memory_limit, 2 * default_memory_limit()):
        raise MemoryError(f"{given.k:,} centers of {columns.width:,} columns need {_in_words(size)}")
    if stays_sparse(columns, given, options):
        rows = ScaledRows(columns, given.weights)
        return _SplitState(rows, given.k, given.weights, options, started)
    dense = columns.matrix.toarray()
    problem = Problem(dense, k, given.weights, given.must_link, given.cannot_link, **limits)
    state = _DenseState(problem, replace(options, memory_limit=options.memory_limit - dense.nbytes), started)
    state.columns = columns
    return state


def stays_sparse(columns: Columns, given: Instance, options: Options) -> bool:
    """Raises MemoryError if the conditions need the columns dense, and they would not fit."""
    n, used = columns.matrix.shape
    asked = {"must_link": len(given.must_link), "cannot_link": len(given.cannot_link)}
    dense_only = [name for name, pairs in asked.items() if pairs] + [*given.limits.needs]
    dense_only += [f"method={options.method!r}"] * (options.method != "auto")
    fits = dense_bytes(n, used) <= options.memory_limit
    if dense_only and not fits:
        raise MemoryError(
            f"with {' and '.join(dense_only)}, sparse X must be made dense, and its {n:,} rows and {used:,} "
            f"columns in use then need {_in_words(dense_bytes(n, used))}, but memory_limit is "
            f"{_in_words(options.memory_limit)}; raise it, or reduce the columns, as TruncatedSVD does"
        )
    return not (fits and (dense_only or is_better_dense(columns.matrix)))


def _in_words(size: float) -> str:
    return f"{math.ceil(size / 1e6):,} MB" if size >= 1e6 else f"{math.ceil(size):,} bytes"


class _DenseState(State):
    """A dense solve of the columns in use."""

    columns: Columns

    def _clustering(self) -> tuple[NDArray[np.int32], Doubles]:
        labels, centers = super()._clustering()
        return labels, self.columns.widen(centers) if len(labels) else centers

    def _margins(self, labels: NDArray[np.int32], centers: Doubles) -> Callable[[], Doubles]:
        return super()._margins(labels, centers[:, self.columns.used])

    def certificate(self, labels: NDArray[np.int32] | None = None) -> Certificate:
        certificate, used = super().certificate(labels), self.columns.used
        if len(used) == self.columns.width:
            return certificate
        return replace(certificate, remainder=Remainder(used.astype(np.int32)))


class _SplitState(State):
    """Its `problem` has the dense columns, or one column of zeros. Its own figures are scaled as the rows."""

    def __init__(self, rows: ScaledRows, k: int, weights: Doubles, options: Options, started: float) -> None:
        self._rows = rows
        self._dense_columns = chosen = rows.dominant_columns(k, options.memory_limit)
        self._others = np.setdiff1d(np.arange(rows.X.shape[1]), chosen)
        dense = rows.columns.matrix[:, chosen].toarray() if len(chosen) else np.zeros((len(weights), 1))
        super().__init__(Problem(dense, k, weights), options, started)
        self._held = dense.nbytes + _BYTES_PER_ENTRY * rows.X.nnz
        self._dense: State | None = None
        self._sparse: _core.SparseSearch | None = None  # while it runs
        self._cost, self._labels = math.inf, np.empty(0, np.int32)
        self._evidence = Evidence(0.0, "gram", _NO_RUNG)
        self._milestones: list[tuple[float, float, float, int]] = []

    def begin(self, saved: Certificate | None = None, carrier: Any = None) -> None:
        self._saved, self._carrier = saved, carrier
        if saved is not None:
            self._resume(saved)
        self._deadline = self.runtime + self._options.time_limit - self._spent

    def _resume(self, saved: Certificate) -> None:
        """The checkpoint has confirmed the dense columns' evidence, and put its labels first in `starts`."""
        from ..checker import confirm_remainder

        theirs, rows = saved.remainder, self._rows
        if theirs is None or theirs.evidence is None:
            raise ValueError("it is from a dense solve, which needs a higher memory_limit")
        if len(saved.labels):
            if self.starts[0].max() + 1 != self.problem.k:
                raise ValueError("its labels leave a cluster empty")
            self._labels = self.starts[0]
            self._cost = self._evaluate()[0]
        cost = self._unscale(self._cost) if len(saved.labels) else 0.0
        if not math.isclose(cost, theirs.cost, rel_tol=_SAME_COST) or theirs.x_exponent != rows.exponent:
            raise ValueError("it is for other data, k, weights or constraints")
        self._evidence = confirm_remainder(
            rows.columns.matrix[:, self._others], self.problem.given, saved, self.threads
        )

    def run(self, keep_going: Callable[[], bool]) -> str:
        if not len(self._dense_columns):
            return self._search_sparse(keep_going, self._time_left())
        first = self._search_sparse(keep_going, _FIRST_SHARE * self._time_left())
        if first == "interrupted" or self.progress().gap <= self._options.gap:
            return first
        second = self._solve_dense(keep_going)
        if first == "time_limit" and second not in ("interrupted", "time_limit"):  # time is left over
            return self._search_sparse(keep_going, self._time_left())
        seconds = 0.0 if second == "interrupted" else self._time_left()
        if self._search_sparse(keep_going, seconds, only_descend=True) == "interrupted":
            return "interrupted"
        return first if second in ("finished", "gave_up") else second

    def _time_left(self) -> float:
        return max(0.0, self._deadline - self.runtime)

    def _search_sparse(
        self, keep_going: Callable[[], bool], seconds: float, only_descend: bool = False
    ) -> str:
        problem, X = self.problem, self._rows.X
        bounded = X[:, :0] if only_descend else X[:, self._others] if len(self._dense_columns) else X
        memory = self._options.memory_limit - self._evidence_budget - self._held
        settings = vars(self._options) | {"time_limit": seconds, "memory_limit": memory}
        settings["heuristics"] = self._options.heuristics and not only_descend
        try:
            self._sparse = _core.SparseSearch(
                X, bounded, problem.scaled_weights, problem.k, settings, self.starts
            )
            return Watched(self._sparse).run(keep_going)
        except MemoryError:
            raise self._out_of_memory() from None
        finally:
            self._collect()
            self._sparse = None

    def _out_of_memory(self) -> MemoryError:
        n, d = self._rows.X.shape
        needed = self._held + _core.sparse_memory(n, d, self.problem.k)
        return MemoryError(
            f"a first clustering of sparse X needs about {_in_words(1.15 * needed)} beside X; "
            f"memory_limit is {_in_words(self._options.memory_limit)}"
        )

    def _solve_dense(self, keep_going: Callable[[], bool]) -> str:
        """Adds its clustering to the starts."""
        present, options = self.problem.present, self._options
        objective = self._unscale(self._cost)
        own = _core.evaluate(present.X, present.weights, self._labels, present.k)[0]
        short = objective - own - self._unscale(self._evidence.bound)
        allowance = max(_DENSE_LOSS * short, (1 - _DENSE_LOSS) * (options.gap * objective - short))
        options = replace(
            options,
            gap=allowance / own if 0 <= allowance < _WIDEST_GAP * own else _WIDEST_GAP,
            time_limit=self.runtime + _DENSE_SHARE * self._time_left(),
            memory_limit=max(1, options.memory_limit - self._evidence_budget - self._held),
        )
        dense = State(self.problem, options, self._started)
        dense.starts.append(self._labels)
        dense.begin(self._saved, self._carrier)
        self._dense = dense
        reason = dense.run(keep_going)
        self.starts = [self._labels]
        if len(found := dense.certificate().labels):
            self.starts.append(self.problem.check_start(found))
        return reason

    def _collect(self) -> None:
        """Takes over what the sparse search has found that is better."""
        if self._sparse is None:
            return
        cost, bound = self._sparse.progress()
        if cost < self._cost:
            self._cost, labels = self._sparse.clustering()
            self._labels = number_by_appearance(labels)
        if bound > self._evidence.bound:
            bound, arrays = self._sparse.evidence()
            self._evidence = Evidence(bound, "gram", self.keep(arrays))

    def _unscale(self, cost: float) -> float:
        return math.ldexp(cost, -2 * self._rows.exponent - self.problem.weight_exponent)

    def progress(self) -> Progress:
        self._collect()
        if self._cost < LEAST_COST:
            self._refuse_unless_exact(TOO_WIDE)
        dense = (
            Progress(math.inf, 0.0, 1.0, 0, 1, 0.0, "spectral")
            if self._dense is None
            else self._dense.progress()
        )
        objective, bounds = (
            self._unscale(self._cost),
            (self._unscale(self._evidence.bound), dense.lower_bound),
        )
        # A subnormal bound may have been rounded up, and so may the sum.
        bound = sum(part for part in bounds if part >= sys.float_info.min) * (1 - 2.0**-51)
        if bound > objective * (1 + _SAME_COST):
            raise RuntimeError(
                f"the bound {bound} exceeds the cost {objective} of a clustering: a bug in mssc"
            )
        bound, nodes = min(bound, objective), max(dense.nodes, int(bound > 0))
        if objective < math.inf and not any(
            last[1:3] == (objective, bound) for last in self._milestones[-1:]
        ):
            self._milestones.append((self.runtime, objective, bound, nodes))
        gap, method = relative_gap(objective, bound), dense.method if dense.lower_bound else "spectral"
        return Progress(objective, bound, gap, nodes, dense.open_nodes, self.runtime, method)

    def _history(self) -> Doubles:
        return np.array(self._milestones)

    def _refuse_unless_exact(self, complaint: str) -> None:
        if not clusters_are_points(self._rows.present, self._labels):
            raise ValueError(complaint)

    def _evaluate(self) -> tuple[float, Doubles]:
        return _core.evaluate_sparse(self._rows.X, self.problem.scaled_weights, self._labels, self.problem.k)

    def _clustering(self) -> tuple[NDArray[np.int32], Doubles]:
        """Rows of weight zero join their nearest center, which can change the order of first appearance."""
        rows = self._rows
        if not len(self._labels):
            return self._labels, np.empty(0)
        centers = rows.unscale(self._evaluate()[1])
        if rows.kept.all():
            return self._labels.copy(), rows.columns.widen(centers)
        labels = np.empty(len(rows.kept), np.int32)
        labels[rows.kept] = self._labels
        labels[~rows.kept] = nearest_to_sparse(rows.columns.matrix[~rows.kept], centers)[0]
        labels, centers = renumber_clusters(labels, centers)
        return labels, rows.columns.widen(centers)

    def _margin_work(self) -> float:
        return float(_PRODUCTS_PER_ENTRY * (self._rows.X.nnz + sum(self._rows.X.shape)) * self.problem.k)

    def _margins(self, labels: NDArray[np.int32], centers: Doubles) -> Callable[[], Doubles]:
        columns = self._rows.columns
        used = centers if len(columns.used) == columns.width else centers[:, columns.used]
        return partial(sparse_margins, columns.matrix, labels, used)

    def certificate(self, labels: NDArray[np.int32] | None = None) -> Certificate:
        labels = self._clustering()[0] if labels is None else labels.copy()
        problem, rows = self.problem, self._rows
        dense = self._saved if self._dense is None else self._dense.certificate()
        columns = rows.columns.used[self._dense_columns].astype(np.int32)
        cost = self._unscale(self._cost) if len(labels) else 0.0
        return Certificate(
            labels,
            problem.k,
            self.problem_hash,
            problem.x_exponent,
            problem.weight_exponent,
            NO_TREE if dense is None else dense.tree,
            () if dense is None else dense.parts,
            remainder=Remainder(columns, self._evidence, rows.exponent, cost),
        )
