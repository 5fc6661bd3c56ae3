"""What the core knows of a solve, in the caller's units."""

import math
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._breaks import find_breaks
from .._certificate import Certificate, Evidence, Part, Tree
from .._input.problem import UNDERFLOW, Problem
from .._result import HISTORY, Deferred, InfeasibleError, Progress, Result, Status, relative_gap
from .._storage.spill import EvidenceStore
from .margins import dense_margins, if_unchanged
from .options import Options
from .search import WatchedSearch
from .threads import with_threads

_EVIDENCE_SHARE = 8  # one part in this many of the memory limit; evidence beyond it goes to disk
_MOST_EVIDENCE = 2**28  # bytes, because a result keeps them after the solve
_BYTES_PER_ROW = 200  # of working memory, roughly
_QUICK_MARGINS = 3e9  # products, or about 0.2 s. A solve that is stopped leaves more for later
LEAST_COST = 1e-250  # of the scaled problem; near underflow, the core cannot tell clusterings apart
TOO_WIDE = (
    "the cost underflows beside the range of X or the largest sample_weight: "
    "they span too many orders of magnitude for double precision; remove the far outliers"
)


class State:
    def __init__(self, problem: Problem, options: Options, started: float) -> None:
        self.problem = problem
        self.starts: list[NDArray[np.int32]] = []
        self._options = options
        self.threads = options.threads
        self._started = started
        self._spent = self.runtime  # of the time limit, which does not count the checking of a checkpoint
        self._evidence_budget = min(options.memory_limit // _EVIDENCE_SHARE, _MOST_EVIDENCE)
        self.keep = EvidenceStore(self._evidence_budget).keep

    @property
    def runtime(self) -> float:
        return time.monotonic() - self._started

    def begin(self, saved: Certificate | None = None, carrier: Any = None) -> None:
        """Set the search up, from a certificate whose claims have been checked."""
        options, problem, present = self._options, self.problem, self.problem.present
        settings = vars(options) | {
            "time_limit": options.time_limit - self._spent,
            "memory_limit": options.memory_limit - self._evidence_budget,
        }
        proof = None if saved is None else _to_core(saved.tree, saved.parts)
        self._begun = self.runtime
        model = present.X, problem.scaled_weights, present.must_link, present.cannot_link, present.k
        try:
            self._search = WatchedSearch(
                (*model, settings, self.starts, proof, problem.conditions()),
                self.keep,
                carrier,
                problem.x_exponent,
            )
        except MemoryError:
            raise self._out_of_memory() from None
        self._core = self._search.core

    def run(self, keep_going: Callable[[], bool]) -> str:
        # On large input the hash would otherwise delay the end.
        reason = self._search.run(keep_going, meanwhile=lambda: self.problem_hash)
        if reason == "infeasible":
            raise self._infeasible()
        if reason == "memory_limit" and self._core.progress()[0] == math.inf:
            raise self._out_of_memory()
        return reason

    def _infeasible(self) -> InfeasibleError:
        given, rows = self.problem.given, self.problem.input_rows(self._core.conflict())
        if not given.limits:
            return InfeasibleError(f"the cannot-links need more than k={given.k} clusters", rows)
        asked = [f"the limits on {name}" for name in dict.fromkeys(given.limits.names)]
        counts = given.limits.outliers, len(given.must_link), len(given.cannot_link)
        asked += [
            f"{n} {name}{'s' * (n > 1)}"
            for n, name in zip(counts, ("outlier", "must-link", "cannot-link"), strict=True)
            if n
        ]
        return InfeasibleError(
            f"a full search found no way to put the {len(given.X)} rows into k={given.k} clusters "
            f"with {' and '.join(asked)}"
        )

    def _out_of_memory(self) -> MemoryError:
        X = self.problem.present.X
        needed = (X.nbytes + _BYTES_PER_ROW * len(X)) / 1e6
        return MemoryError(
            f"a first clustering needs about {needed:,.0f} MB beside X, and that much is not free"
        )

    def progress(self) -> Progress:
        objective, bound, nodes, open_nodes, method, _ = self._core.progress()
        if objective < LEAST_COST:
            self._refuse_unless_exact(TOO_WIDE)
        figures = self.problem.unscale([objective, bound]).tolist()
        return Progress(
            figures[0], figures[1], relative_gap(objective, bound), nodes, open_nodes, self.runtime, method
        )

    @cached_property
    def problem_hash(self) -> str:
        return self.problem.hash()

    def _clustering(self) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """The incumbent's labels and centers, for the input. Both are empty if there is none."""
        labels = self._core.labels()
        if not len(labels):
            return labels, np.empty(0)
        return self.problem.label_all_rows(labels, self._means(labels))

    def _means(self, labels: NDArray[np.int32]) -> NDArray[np.float64]:
        """Of the rows that are present, from the origin of their values."""
        present = self.problem.present
        evaluate = partial(_core.evaluate, present.X, present.weights, labels, present.k)
        return with_threads(evaluate, self.threads, present.X.size)[1]

    def _refuse_unless_exact(self, complaint: str) -> None:
        """A vanishing cost is right only if each cluster is one repeated point."""
        problem, labels = self.problem, self._core.labels()
        counted = (labels < problem.k) & (problem.given.weights > 0 if problem.kept is None else True)
        X, labels = problem.present.X[counted], labels[counted]
        member = np.zeros(problem.k, np.intp)
        member[labels] = np.arange(len(labels))
        if not np.array_equal(X, X[member[labels]]):
            raise ValueError(complaint)

    def _objective(self, objective: float) -> float:
        """That of `progress`, without the weights that stand in for zeros."""
        given = self.problem.given
        if objective == math.inf or not given.stand_in_cost:
            return objective
        labels = np.where(given.weights > 0, self._core.labels(), given.k)
        return _core.evaluate(given.X, given.weights, labels, given.k)[0]

    def certificate(self, labels: NDArray[np.int32] | None = None) -> Certificate:
        labels = self._clustering()[0] if labels is None else labels.copy()
        problem, proof = self.problem, from_core(self._core.proof())
        return Certificate(
            labels,
            problem.k,
            self.problem_hash,
            problem.x_exponent,
            problem.weight_exponent,
            *proof,
            problem.given.limits.needs,
            problem.given.hash(with_data=False),
            self._objective(self.progress().objective) if len(labels) else None,
        )

    def _history(self) -> NDArray[np.float64]:
        rows = self._core.history()
        rows[:, 0] += self._begun
        rows[:, 1:3] = self.problem.unscale(rows[:, 1:3])
        return rows

    def result(self, reason: str) -> Result | None:
        """None without a clustering."""
        now = self.progress()
        now = replace(now, objective=self._objective(now.objective))
        if now.objective == math.inf:
            return None
        if now.objective < sys.float_info.min:
            self._refuse_unless_exact(UNDERFLOW)
        labels, centers = self._clustering()
        if now.objective == 0 and not self.problem.given.limits.names:
            _warn_if_centers_coincide(centers)
        # A subnormal bound may have been rounded up.
        bound = now.lower_bound if now.lower_bound >= sys.float_info.min else 0.0
        bound = self.problem.safe_bound(bound, now.objective)
        gap = relative_gap(now.objective, bound)
        short = Status.STALLED if reason in ("finished", "gave_up") else Status(reason)
        status = Status.OPTIMAL if gap <= self._options.gap else short
        margins: Any = self._margins(labels.copy(), centers)
        hurried = reason in ("time_limit", "interrupted") and self._margin_work() > _QUICK_MARGINS
        margins = (
            Deferred(partial(if_unchanged, self.problem.given, self.problem_hash, margins))
            if hurried
            else margins()
        )
        certificate, runtime = self.certificate(labels), self.runtime
        rows = self._history()
        rows[:, 2] = rows[:, 2].clip(
            max=bound
        )  # what the input's rounding takes off the result holds here too
        history = np.array([*map(tuple, rows.tolist()), (runtime, now.objective, bound, now.nodes)], HISTORY)
        return Result(
            labels,
            centers,
            now.objective,
            bound,
            gap,
            status,
            now.nodes,
            runtime,
            now.method,
            history,
            certificate,
            self._options.seed,
            self.problem.given.conditions,
            self._breaks(labels, centers),
            self.problem.points.names,
            margins,
        )

    def _margin_work(self) -> float:
        n, d = self.problem.given.X.shape
        return n * (d + 2) * self.problem.k if d > 1 else 200 * n

    def _margins(
        self, labels: NDArray[np.int32], centers: NDArray[np.float64]
    ) -> Callable[[], NDArray[np.float64]]:
        problem = self.problem
        if problem.points.origin.any():  # `centers` have lost the digits that the rows kept
            own = labels if problem.kept is None else labels[problem.kept]
            centers = self._means(np.where(own < 0, problem.k, own))
        return partial(dense_margins, problem.given.X, labels, centers.copy(), self._options.threads)

    def _breaks(self, labels: NDArray[np.int32], centers: NDArray[np.float64]) -> NDArray[np.float64] | None:
        if centers.shape[1] > 1:
            return None
        problem = self.problem
        values = problem.present.X[:, 0]
        values = values + problem.points.origin if problem.points.origin.any() else values
        return find_breaks(values, labels if problem.kept is None else labels[problem.kept], centers[:, 0])


def from_core(proof: "_core.Proof") -> tuple[Tree, tuple[Part, ...]]:
    merges, branches, claims, parts, slabs = proof
    questions = branches[:, 3].copy() if branches[:, 3].any() else None
    evidence = {claim[0]: Evidence(*claim[1:]) for claim in claims}
    tree = Tree(merges, branches[:, :3].copy(), evidence, questions, np.array(slabs) if len(slabs) else None)
    return tree, tuple(
        Part(rows, from_core(own)[0], shares if len(shares) else None, price)
        for rows, shares, price, own in parts
    )


def _to_core(tree: Tree, parts: tuple[Part, ...] = ()) -> "_core.Proof":
    claims = [(node, each.bound, each.kind, each.arrays) for node, each in sorted(tree.evidence.items())]
    listed = [
        (part.rows, () if part.shares is None else part.shares, part.price, _to_core(part.tree))
        for part in parts
    ]
    questions = np.zeros(len(tree.branches), np.int32) if tree.questions is None else tree.questions
    slabs = [] if tree.slabs is None else list(tree.slabs)
    return tree.merges, np.column_stack([tree.branches, questions]), claims, listed, slabs


def _warn_if_centers_coincide(centers: NDArray[np.float64]) -> None:
    distinct = len(np.unique(centers, axis=0))
    if distinct < len(centers):
        message = (
            f"only {distinct} of the k={len(centers)} centers are distinct, because X has duplicate points"
        )
        warnings.warn(message, stacklevel=6)
