"""One run of the core's search, watched from the calling thread."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from .. import _core
from .._storage.spill import Keep
from .jobs import TICK
from .lp import solve_lp
from .machine import one_blas_thread
from .openmp import unbind_thread


class Watched:
    def __init__(self, core: "_core.Search | _core.SparseSearch") -> None:
        self.core = core

    def run(self, keep_going: Callable[[], bool]) -> str:
        """Search until the end or until `keep_going`, which is asked every tick, says no.

        The search has a thread of its own. Its OpenMP team ends with it, so a later fork cannot hang.
        """
        ended = threading.Lock()
        outcome: Future[str] = Future()

        def work() -> None:
            try:
                unbind_thread()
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
                self._tick()
                if not keep_going():
                    self._stop()
        finally:
            self._stop()
            thread.join()
        return outcome.result()

    def _tick(self) -> None:
        pass

    def _stop(self) -> None:
        self.core.stop()


class WatchedSearch(Watched):
    core: _core.Search

    def __init__(self, job: "_core.Job", keep: Keep, carrier: Any = None, exponent: int = 0) -> None:
        self._stopped = stopped = threading.Event()
        deadline = time.monotonic() + job[5]["time_limit"]
        # The core holds this function, so a reference to `self` would be a cycle that is never collected.
        lp = partial(solve_lp, lambda: stopped.is_set() or time.monotonic() > deadline)
        super().__init__(_core.Search(job, keep, lp, carrier, exponent))

    def _tick(self) -> None:
        self.core.drain()

    def _stop(self) -> None:
        self._stopped.set()
        super()._stop()
