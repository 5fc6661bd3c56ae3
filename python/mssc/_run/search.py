"""One run of the core's search, watched from the calling thread."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._certificate import Evidence, Tree
from .._input.problem import Instance
from .._storage.spill import EvidenceStore
from .jobs import TICK, job_stopped
from .lp import solve_lp
from .machine import one_blas_thread
from .options import UNLIMITED, Options
from .tree import GrowingTree

GAP_MARGIN = 0.999  # the status rests on a recomputed objective, which rounds differently from the core's


class WatchedSearch:
    """A search that records its branches and evidence in `tree`, and goes on from what that holds."""

    def __init__(
        self,
        instance: Instance,
        options: Options,
        tree: GrowingTree,
        starts: list[NDArray[np.int32]],
        bounds: NDArray[np.float64] | None = None,
    ) -> None:
        settings = _core.Settings()
        for name, value in vars(options).items():
            setattr(settings, name, value)
        settings.gap *= GAP_MARGIN
        self.started = time.monotonic()
        self._stopped = stopped = threading.Event()
        deadline = self.started + options.time_limit
        # The core holds this function, so a reference to `self` would be a cycle that is never collected.
        lp = partial(solve_lp, lambda: stopped.is_set() or time.monotonic() > deadline)
        self.core = _core.Search(
            instance.X, instance.weights, instance.must_link, instance.cannot_link, instance.k, settings, lp
        )
        self._tree = tree
        if bounds is None and (tree.branches or tree.evidence):
            bounds = tree.bounds()
        if bounds is not None:
            self.core.restore(tree.branch_array(), bounds)
        for labels in starts:
            self.core.offer(labels)

    def run(self, keep_going: Callable[[], bool]) -> str:
        """Search until the end or until `keep_going`, which is asked every tick, says no.

        The search has a thread of its own. Its OpenMP team ends with it, so a later fork cannot hang.
        """
        ended = threading.Lock()
        outcome: Future[str] = Future()

        def work() -> None:
            try:
                with one_blas_thread:
                    reason = self.core.run()
                outcome.set_result(reason)
            except BaseException as error:
                outcome.set_exception(error)
            ended.release()

        thread = threading.Thread(target=work, name="mssc-search")
        ended.acquire()
        thread.start()
        try:
            while not ended.acquire(timeout=TICK):
                self._drain()
                if not keep_going():
                    self._stop()
        finally:
            self._stop()
            thread.join()
        self._drain()
        return outcome.result()

    def _stop(self) -> None:
        self._stopped.set()
        self.core.stop()

    def _drain(self) -> None:
        branches, evidence = self.core.drain()
        self._tree.extend(branches, ((row[0], Evidence(*row[1:])) for row in evidence))
        if (len(branches) or evidence) and not len(self._tree.merges):
            self._tree.merges = self.core.merges()


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a search inside a job sends back."""

    reason: str
    tree: Tree
    labels: NDArray[np.int32]
    objective: float
    nodes: int
    seconds: float


def search_job(
    instance: Instance,
    options: Options,
    labels: NDArray[np.int32],
    branches: NDArray[np.int32] | None = None,
    bounds: NDArray[np.float64] | None = None,
) -> Outcome:
    """A search from the given labels and, if they are given, from a tree's branches and bounds."""
    tree = GrowingTree(EvidenceStore(UNLIMITED))
    if branches is not None:
        tree.extend(branches, ())
    search = WatchedSearch(instance, options.within_job(), tree, [labels], bounds)
    reason = search.run(lambda: not job_stopped())
    objective, _, nodes, _, _ = search.core.progress()
    return Outcome(
        reason, tree.snapshot(), search.core.labels(), objective, nodes, time.monotonic() - search.started
    )
