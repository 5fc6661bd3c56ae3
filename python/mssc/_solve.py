"""`mssc.solve`: checks, search, result."""

import os
import time
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from ._input.problem import Problem
from ._result import Progress, Result, final_progress
from ._run.display import progress_display
from ._run.interrupts import DeferredInterrupt, interrupt_with
from ._run.jobs import ClusterError, job_stopped
from ._run.options import check_hooks, check_options
from ._run.state import State
from ._run.subsets import bound_by_subsets
from ._run.subtrees import search_on_cluster

if TYPE_CHECKING:
    from ._run.checkpoint import Checkpoint


def solve(
    X: ArrayLike,
    k: int,
    *,
    sample_weight: ArrayLike | None = None,
    must_link: ArrayLike | None = None,
    cannot_link: ArrayLike | None = None,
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
        X: (n, d) points, as an array, a DataFrame or nested lists. A flat sequence is one column.
        k: The number of clusters. None of them is left empty.
        sample_weight: (n,) weights. A row of weight zero counts as absent and joins its nearest center.
        must_link: Pairs of row numbers that must share a cluster.
        cannot_link: Pairs of row numbers that must not.
        init: (n,) labels to start from, with at most k distinct values.
        gap: The solve ends as "optimal" once (objective - lower_bound) / objective is at most this.
        time_limit: Seconds.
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
        ValueError, TypeError: An argument is wrong, or the checkpoint is damaged or for another problem.
        InfeasibleError: The constraints allow no k non-empty clusters.
        TimeoutError: The solve was stopped before it found a clustering that meets the constraints.
        KeyboardInterrupt: On Ctrl-C. Its `result` holds the best so far, or None.
    """
    started = time.monotonic()
    options = check_options(gap, time_limit, node_limit, memory_limit, method, n_threads, random_state)
    check_hooks(callback, checkpoint, executor)
    state = State(Problem(X, k, sample_weight, must_link, cannot_link), options, started)
    if init is not None:
        state.starts.append(state.problem.check_start(init))
    file = None
    if checkpoint is not None:
        from ._run.checkpoint import Checkpoint

        file = Checkpoint(checkpoint, state)
    with DeferredInterrupt() as interrupt, progress_display(verbose) as show:
        watcher = _Watcher(interrupt, show, callback, file)
        reason = watcher.run(state, executor)
        result = state.result(reason) if len(state.labels) else None
        if result is not None:
            watcher.report(final_progress(result, state.open_nodes))
    if interrupt.caught:
        raise interrupt_with(result)
    if result is None:
        raise TimeoutError(
            f"the solve ended ({reason}) before it found a clustering that meets the constraints"
        )
    return result


def _prove(state: State, executor: Any) -> str:
    """Raise the bound as far as the limits allow, and return why that ended."""
    try:
        reason = state.search(state.remaining()) if executor is None else search_on_cluster(state, executor)
        no_room_for_root = reason == "too_large" or (reason == "memory_limit" and not state.tree.branches)
        if no_room_for_root and len(state.labels):
            reason = bound_by_subsets(state, executor)
    except ClusterError as error:
        warnings.warn(f"{error}; the solve goes on without it", RuntimeWarning, stacklevel=4)
        return _prove(state, None)
    return state.stop_reason if reason == "interrupted" and state.stop_reason else reason


class _Watcher:
    """Serves Ctrl-C, the display, the callback and the checkpoint while a solve runs."""

    def __init__(
        self,
        interrupt: DeferredInterrupt,
        show: Callable[[Progress], None],
        callback: Callable[[Progress], object] | None,
        checkpoint: "Checkpoint | None",
    ) -> None:
        self._interrupt = interrupt
        self._show = show
        self._callback = callback
        self._checkpoint = checkpoint

    def run(self, state: State, executor: Any) -> str:
        state.watch = self._wants_to_stop
        try:
            return _prove(state, executor)
        except KeyboardInterrupt:  # the second Ctrl-C
            self._interrupt.caught = True
            return "interrupted"
        finally:
            if self._checkpoint:
                self._checkpoint.write()

    def report(self, progress: Progress) -> bool:
        self._show(progress)
        try:
            return bool(self._callback and self._callback(progress))
        except KeyboardInterrupt:
            self._interrupt.caught = True
            return True

    def _wants_to_stop(self, state: State) -> bool:
        if self._interrupt.caught or job_stopped() or self.report(state.progress()):
            return True
        if self._checkpoint:
            self._checkpoint.write_if_due()
        return False
