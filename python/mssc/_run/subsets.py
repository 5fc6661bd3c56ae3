"""The bound for data too large for either relaxation: the bounds of disjoint subsets add up.

Two things keep the sum below the optimum: subsets are solved only to some gap, and their own optima add up
to less than the whole's. Each round works on the larger loss, by a finer gap or by merging neighbours.
"""

import bisect
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .jobs import Workers
from .machine import one_blas_thread
from .partition import balanced_subsets
from .search import search_job
from .state import State

_ROWS_PER_CLUSTER = 40  # at the start
_MOST_ROWS = 2048
_FIRST_GAP = 0.03  # a root reaches this at once, even on noise, so every row has a bound early
_TIGHTEN = 4
_NEGLIGIBLE = 0.05  # a merge that closes less of the gap than this is the last

_Rows = NDArray[np.int32]


def _bytes_for(rows: int) -> int:
    """A little more than the core's SDP asks for."""
    return rows * (64 * rows + 12_000)


def bound_by_subsets(state: State, executor: Any) -> str:
    """Raise the bound until the limits or the gains end, and return why it ended."""
    k, largest = state.problem.k, max(_MOST_ROWS, 4 * state.problem.k)
    most = bisect.bisect(range(1, largest + 1), state.remaining().memory_limit, key=_bytes_for)
    exhausted = "memory_limit" if most < largest else "finished"
    if most <= 2 * k:
        return exhausted
    subsets = _first_subsets(state, min(_ROWS_PER_CLUSTER * k, max(most // 4, 2 * k)))
    finest = state.options.gap / 2
    gap, merged = min(_FIRST_GAP, state.gap / _TIGHTEN), False
    while subsets and state.gap > state.options.gap and _stop_reason(state) is None:
        before = state.parts.lower_bound
        optima = _solve_round(state, executor, subsets, max(gap, finest))
        bound = state.parts.lower_bound
        if merged and bound - before < _NEGLIGIBLE * (state.objective - before):
            return _stop_reason(state) or "finished"
        loss = 1 - optima / state.objective
        can_tighten = gap > max(finest, 1e-9) and bound >= optima * (1 - gap)
        larger = _merge_neighbours(subsets, most)
        merged = len(larger) < len(subsets) and not (can_tighten and gap > loss)
        if merged:
            subsets, gap = larger, min(gap, max(loss / 2, gap / _TIGHTEN))
        elif can_tighten and gap > _NEGLIGIBLE * loss:
            gap /= _TIGHTEN
        else:
            break
    return _stop_reason(state) or exhausted


def _stop_reason(state: State) -> str | None:
    return state.stop_reason or (None if state.remaining().time_limit else "time_limit")


def _first_subsets(state: State, size: int) -> list[_Rows]:
    """The parts of a checkpoint, and a partition of the rows that they leave out."""
    instance = state.problem.scaled
    subsets = [part.rows for part in state.parts]
    rest = np.arange(len(instance.X), dtype=np.int32)
    if subsets:
        rest = np.delete(rest, np.concatenate(subsets))
        instance = instance.subset(rest)
    with one_blas_thread:
        fresh = balanced_subsets(instance, state.labels[rest], size, state.options.seed, state.keep_going)
    return subsets + [rest[rows] for rows in fresh]


def _merge_neighbours(subsets: list[_Rows], most: int) -> list[_Rows]:
    merged: list[_Rows] = []
    single = False  # whether the last one is still without a partner
    for rows in subsets:
        if single and len(merged[-1]) + len(rows) <= most:
            merged[-1], single = np.sort(np.concatenate([merged[-1], rows])), False
        else:
            merged.append(rows)
            single = True
    return merged


def _solve_round(state: State, executor: Any, subsets: list[_Rows], gap: float) -> float:
    """Solve the roots of the subsets that are not within `gap`. Return the sum of their best known costs."""
    whole, labels = state.problem.scaled, state.labels
    costs = np.array([_core.evaluate(whole.X[r], whole.weights[r], labels[r], whole.k)[0] for r in subsets])
    losses = costs - [state.parts.bound_within(rows) for rows in subsets]
    # The worst go first, in case time runs out.
    order = [index for index in (-losses).argsort(kind="stable") if losses[index] > gap * costs[index]]
    memory = state.remaining().memory_limit
    threads = max(1, min(state.options.threads, memory // _bytes_for(max(map(len, subsets)))))
    if executor is None:
        memory //= threads

    def jobs() -> Iterator[tuple[Any, ...]]:
        for index in order:
            if _stop_reason(state) or state.gap <= state.options.gap:
                return
            options = replace(state.remaining(), gap=gap, method="auto", node_limit=1, memory_limit=memory)
            yield whole.subset(subsets[index]), options, labels[subsets[index]]

    with Workers(executor, threads) as workers:
        for position, future in workers.map(search_job, jobs(), state.keep_going):
            index, outcome = order[position], workers.result(future)
            costs[index] = min(costs[index], outcome.objective)
            state.parts.offer(subsets[index], outcome.tree)
            state.note_progress()
    return float(costs.sum())
