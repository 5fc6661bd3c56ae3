"""`mssc.solve`: checks, search, result."""

import os
import time
from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from ._input.limits import asked_limits
from ._input.problem import Problem
from ._input.sparse import is_sparse
from ._result import Progress, Result, final_progress
from ._run.checkpoint import Checkpoint
from ._run.cluster import Carrier
from ._run.interrupts import early_result, interrupt_with
from ._run.options import check_hooks, check_options
from ._run.sparse import sparse_state
from ._run.state import State
from ._run.watch import watching


@early_result()
def solve(
    X: ArrayLike,
    k: int,
    *,
    sample_weight: ArrayLike | None = None,
    must_link: ArrayLike | None = None,
    cannot_link: ArrayLike | None = None,
    size_min: ArrayLike | None = None,
    size_max: ArrayLike | None = None,
    balanced: bool = False,
    demand: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    fairness: float | None = None,
    outliers: float = 0,
    init: ArrayLike | None = None,
    gap: float = 1e-4,
    time_limit: float | None = None,
    node_limit: int | None = None,
    memory_limit: float | None = None,
    method: str = "auto",
    n_threads: int | None = None,
    random_state: Any = 0,
    verbose: bool | None = None,
    callback: Callable[[Progress], object] | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    executor: Any = None,
) -> Result:
    """Find the best k-means clustering, and prove it.

    Args:
        X: (n, d) points, as an array, a DataFrame, a sparse matrix or nested lists. A flat sequence is one
            column.
        k: The number of clusters. None of them is left empty.
        sample_weight: (n,) weights. A row of weight zero counts as absent and joins its nearest center.
        must_link: Pairs of row numbers that must share a cluster.
        cannot_link: Pairs of row numbers that must not.
        size_min, size_max: Limits on each cluster's size: one number, or k. Then cluster j obeys the j-th.
        balanced: Whether the clusters' row counts may differ by one at most.
        demand: (n,) what each row adds to its cluster's size. None: 1, whatever its weight, even zero.
        groups, fairness: (n,) labels, and rho in (0, 1]. In every cluster, a group that has the share p of
            all rows has a share between rho p and p / rho.
        outliers: Rows to leave out: a count, or a share below 1. They get the label -1.
        init: (n,) labels to start from, with at most k distinct values.
        gap: The solve ends as "optimal" once (objective - lower_bound) / objective is at most this.
        time_limit: Seconds, or math.inf to go on until proven. None: a budget of work worth about 30 s on two
            cores, unless there is a node limit, a checkpoint or an executor.
        node_limit: Branch-and-bound nodes.
        memory_limit: Bytes of working memory. None: half of what is available.
        method: The bound: "sdp", "center", or "auto" to choose from the data.
        n_threads: None: every core that this process may use. The labels do not depend on it.
        random_state: The heuristic's seed: an integer, a numpy generator, or None for a fresh one.
        verbose: Whether to show progress. None: in a terminal or notebook, once a solve is slow.
        callback: Gets a `Progress` ten times a second and at the end. A true return value stops the solve.
        checkpoint: A file that is written at intervals and on any stop. The same call resumes from it.
        executor: A dask.distributed Client, whose workers take open subtrees and subset bounds.

    Returns:
        The best clustering found and a valid lower bound, whichever limit ended the solve.

    Raises:
        ValueError, TypeError: An argument is wrong, or the checkpoint is unsound or for another problem.
        InfeasibleError: The links and limits allow no k non-empty clusters.
        MemoryError: Not even a first clustering fits, or sparse X is too large for what needs it dense.
        TimeoutError: The solve was stopped before it found a clustering that meets the constraints.
        KeyboardInterrupt: On Ctrl-C. Its `result` holds the best so far, or None.
    """
    started = time.monotonic()
    options = check_options(gap, time_limit, node_limit, memory_limit, method, n_threads, random_state)
    check_hooks(callback, checkpoint, executor)
    if all(setting is None for setting in (time_limit, node_limit, checkpoint, executor)):
        options = replace(options, work_limit=0)
    limits = asked_limits(size_min, size_max, balanced, demand, groups, fairness, outliers)
    if is_sparse(X):
        state = sparse_state(X, k, sample_weight, must_link, cannot_link, limits, options, started)
    else:
        state = State(Problem(X, k, sample_weight, must_link, cannot_link, **limits), options, started)
    if init is not None:
        state.starts.append(state.problem.check_start(init))
    with nullcontext() if executor is None else closing(Carrier(executor)) as carrier:
        file = None if checkpoint is None else Checkpoint(checkpoint, state, carrier)
        if file is None:
            state.begin(None, carrier)
        return _watch(state, file, verbose, callback)


def _watch(
    state: State, file: Checkpoint | None, verbose: bool | None, callback: Callable[[Progress], object] | None
) -> Result:
    """Run the search, and serve Ctrl-C, the display, the callback and the checkpoint meanwhile."""

    def keep_going() -> bool:
        if watch.keep_going(state.progress) and file:
            file.write_if_due()
        return not watch.stopping

    with watching(verbose, callback) as watch:
        try:
            reason = state.run(keep_going)
        except KeyboardInterrupt:  # the second Ctrl-C
            watch.interrupt.caught, reason = True, "interrupted"
        finally:
            if file:
                file.write()
        if result := state.result(reason):
            watch.report(final_progress(result, state.progress().open_nodes))
    if watch.interrupt.caught:
        raise interrupt_with(result)
    if result is None:
        raise TimeoutError(
            f"the solve ended ({reason}) before it found a clustering that meets the constraints"
        )
    return result
