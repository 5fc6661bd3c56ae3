"""The bound for data too large for either relaxation: the bounds of disjoint subsets add up.

Small subsets give a bound early. Then neighbours are merged, round by round, while that pays.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._jobs import Workers
from ._machine import one_blas_thread
from ._partition import balanced_subsets
from ._search import search_job
from ._state import State

_ROWS_PER_CLUSTER = 40  # in the first round
_MOST_ROWS = 2048
_BYTES_PER_ENTRY = 100  # of a subset's n x n matrices
_NEGLIGIBLE = 0.05  # a round that closes less of the gap than this is the last
_ACCURACY = 0.1  # subsets are solved to this share of the gap that is left
_FIRST_GAP = 0.01

_Rows = NDArray[np.int32]


def bound_by_subsets(state: State, executor: Any) -> str | None:
    """Return why it ended, or None if there was no room for any subset."""
    k, memory = state.problem.k, state.remaining().memory_limit
    most = min(max(_MOST_ROWS, 4 * k), math.isqrt(memory // _BYTES_PER_ENTRY))
    if most <= 2 * k:
        return "memory_limit"
    size = min(_ROWS_PER_CLUSTER * k, max(most // 4, 2 * k))
    with one_blas_thread:
        subsets = _first_subsets(state, size)
    if not subsets:
        return None
    gap, first = state.gap, True
    while state.gap > state.options.gap:
        before = state.parts.lower_bound
        _solve_round(state, executor, subsets, min(_FIRST_GAP, _ACCURACY * gap), first)
        if state.stop_reason or not state.remaining().time_limit:
            return state.stop_reason or "time_limit"
        gap = max(0.0, 1 - state.parts.lower_bound / state.objective)
        if not first and state.parts.lower_bound - before < _NEGLIGIBLE * (state.objective - before):
            break
        merged = _merge_neighbours(subsets, most)
        if len(merged) == len(subsets):
            return "memory_limit" if most < _MOST_ROWS else "finished"
        subsets, first = merged, False
    return "finished"


def _first_subsets(state: State, size: int) -> list[_Rows]:
    """The parts of a checkpoint, and a partition of the rows that they leave out."""
    instance = state.problem.scaled
    subsets = [part.rows for part in state.parts]
    rest = np.arange(len(instance.X), dtype=np.int32)
    if subsets:
        rest = np.delete(rest, np.concatenate(subsets))
        instance = instance.subset(rest)
    for rows in balanced_subsets(instance, state.labels[rest], size, state.options.seed):
        subsets.append(rest[rows])
        if not state.keep_going():
            break
    return subsets


def _merge_neighbours(subsets: list[_Rows], most: int) -> list[_Rows]:
    merged: list[_Rows] = []
    single = False  # whether the last one is still without a partner
    for rows in subsets:
        if single and len(merged[-1]) + len(rows) <= most:
            merged[-1], single = np.union1d(merged[-1], rows), False
        else:
            merged.append(rows)
            single = True
    return merged


def _solve_round(state: State, executor: Any, subsets: list[_Rows], gap: float, first: bool) -> None:
    """Solve the root of each subset that is not yet a part."""
    subsets = [rows for rows in subsets if not state.parts.has(rows)]
    if not subsets:
        return
    memory = state.remaining().memory_limit
    threads = max(1, min(state.options.threads, memory // (_BYTES_PER_ENTRY * max(map(len, subsets)) ** 2)))
    gap = max(gap, state.options.gap / 2)

    def jobs(slots: int) -> Iterator[tuple[Any, ...]]:
        for position, rows in enumerate(subsets):
            options = state.remaining()
            if not options.time_limit or state.gap <= options.gap:
                return
            # The first round shares out the time, because a subset without a bound loses its whole cost.
            share = min(1.0, slots / (len(subsets) - position)) if first else 1.0
            limits = replace(options, gap=gap, node_limit=1, time_limit=options.time_limit * share)
            if executor is None:
                limits = replace(limits, memory_limit=memory // threads)
            yield state.problem.scaled.subset(rows), limits, state.labels[rows]

    with Workers(executor, threads) as workers:
        for position, future in workers.map(search_job, jobs(workers.slots()), state.keep_going):
            state.parts.offer(subsets[position], workers.result(future).tree)
            state.note_progress()
