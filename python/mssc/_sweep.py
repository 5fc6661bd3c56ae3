"""`mssc.sweep`: the best clustering for each k of a range, and a choice among them."""

import math
import os
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._choice import Choice, Measures, measure
from ._input.arrays import check_pairs, check_weights
from ._input.numbers import check_integer
from ._input.rows import Rows, hold_rows, matrix_of
from ._result import InfeasibleError, Progress, Result, Status, final_progress
from ._run.display import progress_display
from ._run.interrupts import DeferredInterrupt, early_result, interrupt_with
from ._run.jobs import ClusterError, Workers
from ._run.machine import one_blas_thread
from ._run.options import Options, Work, check_hooks, check_options
from ._run.relay import Relay, RemoteCheckpoint
from ._solve import solve

# What a sweep asks of each k by default.
_ENOUGH_GAP = 0.01  # it fixes the explained variance to within a point
_BUDGET = Work(2.5e10)  # about 5 s on one core
_FULL_PROOF_ROWS = 5000  # up to here, a full proof is often as quick as a loose one
_FULL_PROOF_BUDGET = Work(5e9)

_GRACE = 10.0  # seconds that a stopped sweep waits for a cluster's results


class Sweep(Choice):
    """A dict from k to `Result`, by ascending k, that helps to choose among them.

    Attributes:
        table: A DataFrame by k: explained, silhouette, smallest, cost, lower_bound, gap and status.
        suggested: The k to look at first, or None if no k has a silhouette.
        reason: Why, in a few plain sentences.
    """

    def _repr_html_(self) -> str:
        from ._report.choice import display_sweep

        return display_sweep(self)


@early_result(lambda: Sweep({}, {}))
def sweep(
    X: ArrayLike,
    ks: Iterable[int],
    *,
    gap: float | None = None,
    n_threads: int | None = None,
    memory_limit: float | None = None,
    random_state: Any = 0,
    verbose: bool | None = None,
    callback: Callable[[Progress], object] | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    executor: Any = None,
    **settings: Any,
) -> Sweep:
    """Solve for each k in `ks`, side by side, and suggest one.

    By default it proves only what choosing k needs: a gap of 1% counts as optimal, and each k gets about
    5 s of one core. A small table still gets its full proofs where they are quick. With any of `gap`,
    `time_limit`, `node_limit`, `checkpoint` or `executor`, each k is solved just as `mssc.solve` would.

    The arguments are those of `mssc.solve`. The time and node limits apply to each k, the threads
    and memory are shared, and `checkpoint` gets a suffix such as ".k3" for each k. `callback` sees
    every solve, and can stop the sweep. A k that the constraints or limits do not allow is left out with a
    warning. On Ctrl-C, the KeyboardInterrupt's `.result` holds the results so far.
    """
    points = hold_rows(X)
    n = matrix_of(points).shape[0]
    todo = _check_counts(ks, n)
    _check_lists(settings, todo)
    shared = check_options(memory_limit=memory_limit, n_threads=n_threads, random_state=random_state)
    check_hooks(callback, checkpoint, executor)
    settings |= {"random_state": shared.seed, "verbose": False, "memory_limit": memory_limit}
    for name in ("must_link", "cannot_link"):  # as arrays, because the first solve would use up an iterator
        settings[name] = check_pairs(settings.get(name), n, name)
    if executor is not None and settings.get("time_limit") is None:  # as in a solve that is given one
        settings["time_limit"] = math.inf
    if gap is not None:
        settings["gap"] = gap
    asked = gap, settings.get("time_limit"), settings.get("node_limit"), checkpoint
    task = _Task(points, settings, quick=all(setting is None for setting in asked))
    with DeferredInterrupt() as interrupt, progress_display(verbose) as show:
        run = _Run(task, checkpoint, show, callback, interrupt)
        try:
            if executor is not None:
                run.on_cluster(todo, executor)
            run.on_threads([k for k in todo if k not in run.found and k not in run.failures], shared)
        except KeyboardInterrupt:  # the second Ctrl-C, or the callback's own
            interrupt.caught = True
    results = Sweep(dict(sorted(run.found.items())), dict(sorted(run.measures.items())))
    if interrupt.caught:
        raise interrupt_with(results)
    for k, failure in sorted(run.failures.items()):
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


def _check_lists(settings: dict[str, Any], ks: list[int]) -> None:
    for name in ("size_min", "size_max"):
        shape = np.shape(settings.get(name))  # type: ignore[arg-type]
        if shape and ks != [shape[0]]:
            raise ValueError(
                f"{name} has a number for each cluster, so it fits only k={shape[0]}; "
                "a sweep over other k needs one number for all clusters"
            )


@dataclass(frozen=True)
class _Task:
    """What the jobs of all k have in common."""

    X: Rows
    settings: dict[str, Any]
    quick: bool

    def attempt(self, k: int, own: dict[str, Any]) -> tuple[Result, Measures] | Exception:
        """The solve's own errors come back as values, so that any other is the cluster's."""
        solver = partial(solve, self.X, k, **self.settings | own)
        try:
            if isinstance(own["checkpoint"], RemoteCheckpoint):
                result = own["checkpoint"].run(solver)
            else:
                result = self._solve_quickly(solver) if self.quick else solver()
        except (ValueError, TypeError, TimeoutError) as error:
            return error
        weights = check_weights(self.settings.get("sample_weight"), len(result.labels))
        with one_blas_thread:
            return result, measure(matrix_of(self.X), result, weights)

    def _solve_quickly(self, solver: Callable[..., Result]) -> Result:
        loosely = partial(solver, gap=_ENOUGH_GAP, time_limit=_BUDGET)
        if matrix_of(self.X).shape[0] > _FULL_PROOF_ROWS:
            return loosely()
        first = solver(time_limit=_FULL_PROOF_BUDGET)
        if first.gap <= _ENOUGH_GAP:
            return replace(first, status=Status.OPTIMAL)
        if first.status != Status.WORK_LIMIT:
            return first
        second = loosely()
        return second if second.gap <= first.gap else replace(first, status=second.status)


@dataclass
class _Run:
    """Runs the solves, and serves the display and the callback in the caller's thread."""

    task: _Task
    checkpoint: str | os.PathLike[str] | None
    show: Callable[..., None]
    callback: Callable[[Progress], object] | None
    interrupt: DeferredInterrupt
    found: dict[int, Result] = field(default_factory=dict)
    measures: dict[int, Measures] = field(default_factory=dict)
    failures: dict[int, Exception] = field(default_factory=dict)
    running: dict[int, Progress] = field(default_factory=dict)
    started: float = field(default_factory=time.monotonic)
    asked_to_stop: bool = False

    def on_cluster(self, ks: list[int], executor: Any) -> None:
        if path := self._path(ks[0]):
            tempfile.TemporaryFile(dir=path.parent).close()  # a bad folder fails now, not after hours
        try:
            with Workers(executor, None) as workers:
                self._run_remotely(workers, Relay(workers), ks)
        except ClusterError as error:
            warnings.warn(f"{error}; the sweep goes on without it", RuntimeWarning, stacklevel=4)

    def _run_remotely(self, workers: Workers, relay: Relay, ks: list[int]) -> None:
        deadline = math.inf

        def keep_going() -> bool:
            """A stopped job sends its best and its checkpoint, but one that has no worker never ends."""
            nonlocal deadline
            relay.collect()
            if self._stopped():
                deadline = min(deadline, time.monotonic() + _GRACE)
                for future in workers.running:
                    workers.stop(future)
            return time.monotonic() < deadline

        self._run(
            workers, ks, lambda k: {"n_threads": 1, "checkpoint": relay.lend(self._path(k))}, keep_going
        )

    def on_threads(self, ks: list[int], shared: Options) -> None:
        lanes = max(1, min(shared.threads, len(ks)))
        share = {"n_threads": shared.threads // lanes, "memory_limit": max(1, shared.memory_limit // lanes)}

        def own(k: int) -> dict[str, Any]:
            return share | {"callback": partial(self._listen, k), "checkpoint": self._path(k)}

        with Workers(None, lanes) as workers:
            self._run(workers, ks, own, self._tick)

    def _run(
        self,
        workers: Workers,
        ks: list[int],
        own: Callable[[int], dict[str, Any]],
        keep_going: Callable[[], bool],
    ) -> None:
        # Half of the workers start on the largest k, which take longest. The others go up from the
        # smallest, so that a sweep that is cut short has those.
        cut = max(0, len(ks) - workers.slots() // 2)
        ks = ks[cut:] + ks[:cut]
        task = workers.share(self.task)
        jobs = ((task, k, own(k)) for k in ks if not self._stopped())
        for i, future in workers.map(_Task.attempt, jobs, keep_going):
            self._finish(ks[i], workers.result(future))

    def _path(self, k: int) -> Path | None:
        return None if self.checkpoint is None else Path(f"{os.fspath(self.checkpoint)}.k{k}").absolute()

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

    def _finish(self, k: int, outcome: tuple[Result, Measures] | Exception) -> None:
        self.running.pop(k, None)
        if isinstance(outcome, InfeasibleError | TimeoutError):
            self.failures[k] = outcome
        elif isinstance(outcome, Exception):
            raise outcome
        else:
            self.found[k], self.measures[k] = outcome
            self._report(k, final_progress(self.found[k]))

    def _report(self, k: int, progress: Progress) -> None:
        self.show(replace(progress, runtime=time.monotonic() - self.started), f"k={k} ")
        if self.callback is not None and self.callback(progress):
            self.asked_to_stop = True
