"""One search on many machines: workers take open leaves, and what they find is grafted onto the tree."""

import heapq
import math
import time
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._result import relative_gap
from .jobs import Workers
from .search import GAP_MARGIN, Outcome, search_job
from .state import State
from .tree import GrowingTree

_FEW_NODES = 7  # solved here before any job, and the least budget of a job
_SHORTEST_JOB = 0.5  # seconds; easy leaves go out together, or messages would take longer than they do
_LONGEST_JOB = 60.0  # because only a job that has ended shares its incumbent and reaches the checkpoint


def search_on_cluster(state: State, executor: Any) -> str:
    """Search until the end, and return why that came."""
    options = state.remaining()
    reason = state.search(replace(options, node_limit=min(options.node_limit, _FEW_NODES)))
    if reason != "node_limit" or not state.remaining().node_limit:
        return reason
    if len(state.labels):  # without a clustering no leaf can be pruned, and the question is feasibility
        with Workers(executor, None) as workers:
            return _Dispatcher(state, workers).run()
    return state.search(state.remaining())


@dataclass(frozen=True, eq=False)
class _Assignment:
    """Some leaves, with the paths to them as a tree of its own."""

    leaves: list[int]
    nodes: list[int]  # the whole tree's number for each node of the small one
    branches: NDArray[np.int32]
    bounds: NDArray[np.float64]  # infinite off the paths, so that the search skips those nodes
    node_limit: int
    sent: float = field(default_factory=time.monotonic)


def _assign(tree: GrowingTree, leaves: list[int], node_limit: int) -> _Assignment:
    on_paths = {node for leaf in leaves for node in tree.path(leaf)}
    nodes, branches = [0], []
    number = {0: 0}
    for t in sorted({(node - 1) // 2 for node in on_paths if node}):
        parent, a, b = tree.branches[t]
        branches.append((number[parent], a, b))
        for child in (2 * t + 1, 2 * t + 2):
            number[child] = len(nodes)
            nodes.append(child)
    bounds = np.array([0.0 if node in on_paths else math.inf for node in nodes])
    bounds[[number[leaf] for leaf in leaves]] = [tree.bound(leaf) for leaf in leaves]
    return _Assignment(leaves, nodes, np.array(branches, np.int32).reshape(-1, 3), bounds, node_limit)


def _graft(tree: GrowingTree, assignment: _Assignment, outcome: Outcome) -> list[int]:
    """Return the leaves that now stand for the assigned ones."""
    nodes = list(assignment.nodes)
    for node, a, b in outcome.tree.branches[len(assignment.branches) :].tolist():
        nodes += tree.split(nodes[node], a, b)
    for node, evidence in outcome.tree.evidence.items():
        tree.prove(nodes[node], evidence)
    return [node for node in assignment.leaves + nodes[len(assignment.nodes) :] if tree.is_leaf(node)]


class _Dispatcher:
    def __init__(self, state: State, workers: Workers) -> None:
        self._state = state
        self._workers = workers
        self._open: list[tuple[float, int]] = []  # a heap of (bound, leaf)
        self._nodes_per_second = state.nodes / state.runtime  # moving averages over the jobs
        self._nodes_per_leaf = float(_FEW_NODES)
        self._reason = "finished"
        self._push([node for node in range(len(state.tree)) if state.tree.is_leaf(node)])

    def run(self) -> str:
        state, workers = self._state, self._workers
        while state.keep_going():
            self._fill_slots()
            if not workers.running:
                if not self._open:
                    return self._reason
                return "time_limit" if state.remaining().node_limit else "node_limit"
            for assignment, future in workers.finished():
                self._collect(assignment, workers.result(future))
        return "interrupted"

    def _is_open(self, bound: float) -> bool:
        """Halfway between the core's gap and the caller's, so that rounding reopens nothing."""
        return relative_gap(self._state.objective, bound) > (1 + GAP_MARGIN) / 2 * self._state.options.gap

    def _push(self, leaves: list[int]) -> None:
        for leaf in leaves:
            if self._is_open(bound := self._state.tree.bound(leaf)):
                heapq.heappush(self._open, (bound, leaf))

    def _fill_slots(self) -> None:
        state, workers = self._state, self._workers
        slots = workers.slots()
        while self._open and len(workers.running) < slots:
            options = state.remaining()
            unassigned = options.node_limit - sum(job.node_limit for job in workers.running.values())
            if not (unassigned and options.time_limit):
                break
            count, budget = self._job_size(slots, options.time_limit)
            budget = min(budget, math.ceil(unassigned / (slots - len(workers.running))))
            job = _assign(state.tree, [heapq.heappop(self._open)[1] for _ in range(count)], budget)
            # Once "auto" has settled on the SDP, no job needs to try the other bound again.
            options = replace(
                options, node_limit=budget, method="sdp" if state.method == "sdp" else options.method
            )
            workers.submit(
                job, search_job, state.problem.scaled, options, state.labels, job.branches, job.bounds
            )
        if not self._open and 0 < len(workers.running) < slots:
            oldest, job = next(iter(workers.running.items()))
            if time.monotonic() - job.sent > self._recall_age():
                workers.stop(oldest)  # so that it hands back its open leaves, for the idle workers
        state.open_nodes = len(self._open) + sum(len(job.leaves) for job in workers.running.values())

    def _recall_age(self) -> float:
        """The seconds that a job needs to make some leaves."""
        return max(4 * _SHORTEST_JOB, 2 * _FEW_NODES / self._nodes_per_second)

    def _job_size(self, slots: int, time_left: float) -> tuple[int, int]:
        """The leaves and the node budget of the next job.

        Each leaf that a job hands back must start cold, so budgets are as large as balance allows: one
        slot's share of the work in sight, in a time that gives each leaf a turn before the limit. They
        count nodes, so that no job ends in the middle of one with nothing to show.
        """
        share = len(self._open) / slots
        count = max(1, int(min(_SHORTEST_JOB * self._nodes_per_second / self._nodes_per_leaf, share / 2)))
        seconds = min(_LONGEST_JOB, time_left * count / (share + 1))
        budget = min(share * self._nodes_per_leaf, seconds * self._nodes_per_second) if share > 1 else 0
        return count, max(int(budget), _FEW_NODES * count)

    def _collect(self, assignment: _Assignment, outcome: Outcome) -> None:
        state = self._state
        leaves = _graft(state.tree, assignment, outcome)
        state.nodes += outcome.nodes
        if outcome.objective < state.objective:
            state.adopt(outcome.objective, outcome.labels)
            self._open = sorted(entry for entry in self._open if self._is_open(entry[0]))
        if outcome.reason in ("node_limit", "time_limit", "interrupted"):
            self._push(leaves)
        elif outcome.reason in ("memory_limit", "too_large"):
            self._reason = "memory_limit"
        self._nodes_per_second = (self._nodes_per_second + outcome.nodes / outcome.seconds) / 2
        self._nodes_per_leaf = max(1, (self._nodes_per_leaf + outcome.nodes / len(assignment.leaves)) / 2)
        state.note_progress()
