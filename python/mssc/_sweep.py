"""`mssc.sweep`: the best clustering for each k of a range."""

import math
import os
import time
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from ._input.arrays import check_pairs
from ._input.numbers import check_integer
from ._input.points import Points, hold_points
from ._result import InfeasibleError, Progress, Result, final_progress
from ._run.display import progress_display
from ._run.interrupts import DeferredInterrupt, early_result, interrupt_with
from ._run.jobs import ClusterError, Workers
from ._run.options import Options, check_hooks, check_options
from ._solve import solve


@early_result(dict)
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
    points = hold_points(X)
    n = len(points.values)
    todo = _check_counts(ks, n)
    shared = check_options(memory_limit=memory_limit, n_threads=n_threads, random_state=random_state)
    check_hooks(callback, checkpoint, executor)
    settings |= {"random_state": shared.seed, "verbose": False, "memory_limit": memory_limit}
    for name in ("must_link", "cannot_link"):  # as arrays, because the first solve would use up an iterator
        settings[name] = check_pairs(settings.get(name), n, name)
    if executor is not None and settings.get("time_limit") is None:  # as in a solve that is given one
        settings["time_limit"] = math.inf
    with DeferredInterrupt() as interrupt, progress_display(verbose) as show:
        run = _Sweep(points, settings, checkpoint, show, callback, interrupt)
        try:
            if executor is not None:
                run.on_cluster(todo, executor)
            run.on_threads([k for k in todo if k not in run.outcomes], shared)
        except KeyboardInterrupt:  # the second Ctrl-C, or the callback's own
            interrupt.caught = True
    results = {k: found for k, found in sorted(run.outcomes.items()) if isinstance(found, Result)}
    if interrupt.caught:
        raise interrupt_with(results)
    for k, failure in sorted(run.outcomes.items()):
        if isinstance(failure, Exception):
            if not results:
                raise failure
            warnings.warn(f"no result for k={k}: {failure}", RuntimeWarning, stacklevel=3)
    return results


def _check_counts(ks: Iterable[int], n: int) -> list[int]:
    if not isinstance(ks, Iterable):
        raise TypeError(f"ks must be several numbers of clusters, such as range(2, 9), got {ks!r}")
    counts = set()
    for k in ks:
        if check_integer(k, "each of ks", 1) > n:
            raise ValueError(f"each of ks must be at most the number of rows, {n}, got {k}")
        counts.add(int(k))
    if not counts:
        raise ValueError(f"ks is empty: {ks!r}")
    return sorted(counts)


def _attempt(X: Points, k: int, settings: dict[str, Any]) -> Result | Exception:
    """The solve's own errors come back as values, so that any other is the cluster's."""
    try:
        return solve(X, k, **settings)
    except (ValueError, TypeError, TimeoutError) as error:
        return error


@dataclass
class _Sweep:
    """Runs the solves, and serves the display and the callback in the caller's thread."""

    X: Points
    settings: dict[str, Any]
    checkpoint: str | os.PathLike[str] | None
    show: Callable[..., None]
    callback: Callable[[Progress], object] | None
    interrupt: DeferredInterrupt
    outcomes: dict[int, Result | Exception] = field(default_factory=dict)
    running: dict[int, Progress] = field(default_factory=dict)
    started: float = field(default_factory=time.monotonic)
    asked_to_stop: bool = False

    def on_cluster(self, ks: list[int], executor: Any) -> None:
        try:
            with Workers(executor, None) as workers:
                self._run(workers, ks, lambda k: {"n_threads": 1}, keep_going=lambda: not self._stopped())
        except ClusterError as error:
            warnings.warn(f"{error}; the sweep goes on without it", RuntimeWarning, stacklevel=4)

    def on_threads(self, ks: list[int], shared: Options) -> None:
        lanes = max(1, min(shared.threads, len(ks)))
        share = {"n_threads": shared.threads // lanes, "memory_limit": max(1, shared.memory_limit // lanes)}
        with Workers(None, lanes) as workers:
            self._run(workers, ks, lambda k: share | {"callback": partial(self._listen, k)}, self._tick)

    def _run(
        self,
        workers: Workers,
        ks: list[int],
        extra: Callable[[int], dict[str, Any]],
        keep_going: Callable[[], bool],
    ) -> None:
        # Half of the workers start on the largest k, which take longest. The others go up from the
        # smallest, so that a sweep that is cut short has those.
        cut = max(0, len(ks) - workers.slots() // 2)
        ks = ks[cut:] + ks[:cut]
        jobs = ((self.X, k, self._settings_for(k) | extra(k)) for k in ks if not self._stopped())
        for i, future in workers.map(_attempt, jobs, keep_going):
            self._finish(ks[i], workers.result(future))

    def _settings_for(self, k: int) -> dict[str, Any]:
        return self.settings | {"checkpoint": self.checkpoint and f"{os.fspath(self.checkpoint)}.k{k}"}

    def _stopped(self) -> bool:
        return self.interrupt.caught or self.asked_to_stop

    def _listen(self, k: int, progress: Progress) -> bool:
        self.running[k] = progress
        return self._stopped()

    def _tick(self) -> bool:
        """Always wait on: local solves stop by themselves, and so keep their best."""
        if running := self.running.copy():
            self._report(*min(running.items()))
        return True

    def _finish(self, k: int, outcome: Result | Exception) -> None:
        self.running.pop(k, None)
        self.outcomes[k] = outcome
        if isinstance(outcome, Result):
            self._report(k, final_progress(outcome))
        elif not isinstance(outcome, InfeasibleError | TimeoutError):
            raise outcome

    def _report(self, k: int, progress: Progress) -> None:
        self.show(replace(progress, runtime=time.monotonic() - self.started), f"k={k} ")
        if self.callback is not None and self.callback(progress):
            self.asked_to_stop = True
