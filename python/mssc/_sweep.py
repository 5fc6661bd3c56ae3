"""`mssc.sweep`: the best clustering for each k of a range."""

import os
import time
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._checks import check_points
from ._display import progress_display
from ._interrupts import DeferredInterrupt
from ._jobs import run_jobs
from ._options import check_integer, check_options
from ._result import InfeasibleError, Progress, Result
from ._solve import solve


def sweep(
    X: ArrayLike,
    ks: Iterable[int],
    *,
    n_threads: int | None = None,
    memory_limit: float | None = None,
    random_state: Any = 0,
    verbose: bool | None = None,
    callback: Callable[[Progress], object] | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    executor: Any = None,
    **settings: Any,
) -> dict[int, Result]:
    """Solve for each k in `ks`, side by side, and return the results by ascending k.

    The arguments are those of `mssc.solve`. The time and node limits apply to each k, the threads
    and memory are shared, and `checkpoint` gets a suffix such as ".k3" for each k. `callback` sees
    every solve, and can stop the sweep. A k that the constraints do not allow is left out with a
    warning. On Ctrl-C, the KeyboardInterrupt's `.result` holds the results so far.
    """
    points = check_points(X)
    todo = _check_counts(ks, len(points))
    shared = check_options(memory_limit=memory_limit, n_threads=n_threads, random_state=random_state)
    lanes = min(shared.threads, len(todo))
    settings |= {"random_state": shared.seed, "verbose": False}
    if executor is None:
        settings |= {
            "n_threads": shared.threads // lanes,
            "memory_limit": max(1, shared.memory_limit // lanes),
        }
    else:
        settings |= {"n_threads": 1, "memory_limit": memory_limit}
    results: dict[int, Result] = {}
    failures: dict[int, Exception] = {}
    with DeferredInterrupt() as interrupt, progress_display(verbose) as show:
        watch = _Watch(show, callback, interrupt, local=executor is None)
        jobs = (
            (
                points,
                k,
                settings | {"callback": watch.listener(k), "checkpoint": checkpoint and f"{checkpoint}.k{k}"},
            )
            for k in todo
            if not watch.stopped()
        )
        for i, future in run_jobs(_solve, jobs, executor=executor, n_threads=lanes, keep_going=watch.tick):
            try:
                results[todo[i]] = future.result()
            except (InfeasibleError, TimeoutError) as error:
                failures[todo[i]] = error
            watch.finish(todo[i], results.get(todo[i]))
    results = dict(sorted(results.items()))
    if interrupt.caught:
        interruption = KeyboardInterrupt()
        vars(interruption)["result"] = results
        raise interruption
    for k, failure in sorted(failures.items()):
        if not results:
            raise failure
        warnings.warn(f"no result for k={k}: {failure}", RuntimeWarning, stacklevel=2)
    return results


def _check_counts(ks: Iterable[int], n: int) -> list[int]:
    """Descending, because the larger take longer and the last to start should be short."""
    if not isinstance(ks, Iterable):
        raise TypeError(f"ks must be several numbers of clusters, such as range(2, 9), got {ks!r}")
    counts = set()
    for k in ks:
        if check_integer(k, "each of ks", 1) > n:
            raise ValueError(f"each of ks must be at most the number of rows, {n}, got {k}")
        counts.add(int(k))
    if not counts:
        raise ValueError(f"ks is empty: {ks!r}")
    return sorted(counts, reverse=True)


def _solve(X: NDArray[np.float64], k: int, settings: dict[str, Any]) -> Result:
    return solve(X, k, **settings)


class _Watch:
    """Collects the progress of the solves, and serves the display and the callback in the caller's thread."""

    def __init__(
        self,
        show: Callable[..., None],
        callback: Callable[[Progress], object] | None,
        interrupt: DeferredInterrupt,
        local: bool,
    ) -> None:
        self._show, self._callback, self._interrupt, self._local = show, callback, interrupt, local
        self._started = time.monotonic()
        self._running: dict[int, Progress] = {}
        self._asked_to_stop = False

    def stopped(self) -> bool:
        return self._interrupt.caught or self._asked_to_stop

    def listener(self, k: int) -> Callable[[Progress], bool] | None:
        def listen(progress: Progress) -> bool:
            self._running[k] = progress
            return self.stopped()

        return listen if self._local else None

    def tick(self) -> bool:
        """Whether to go on waiting. Local solves stop by themselves, and so keep their best."""
        if running := self._running.copy():
            self._report(max(running), running[max(running)])
        return self._local or not self.stopped()

    def finish(self, k: int, result: Result | None) -> None:
        self._running.pop(k, None)
        if result is not None:
            figures = result.objective, result.lower_bound, result.gap, result.nodes
            self._report(k, Progress(*figures, 0, result.runtime, result.method))

    def _report(self, k: int, progress: Progress) -> None:
        self._show(replace(progress, runtime=time.monotonic() - self._started), f"k={k} ")
        if self._callback is not None and self._callback(progress):
            self._asked_to_stop = True
