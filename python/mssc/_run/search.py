"""One run of the core's search, watched from the calling thread."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from .. import _core
from .._storage.spill import Keep
from .lp import solve_lp
from .threads import on_own_thread, with_threads


class Watched:
    def __init__(
        self, core: "_core.Search | _core.SparseSearch | _core.RivalSearch | _core.ChargedBound"
    ) -> None:
        self.core = core

    def run(self, keep_going: Callable[[], bool], meanwhile: Callable[[], object] = lambda: None) -> str:
        """Search until the end or until `keep_going`, which is asked every tick, says no."""

        def tick() -> None:
            self._tick()
            if not keep_going():
                self._stop()

        return on_own_thread(self.core.run, self._stop, tick, meanwhile)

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
        make = partial(_core.Search, job, keep, lp, carrier, exponent)
        super().__init__(with_threads(make, job[5]["threads"], job[0].size))

    def _tick(self) -> None:
        self.core.drain()

    def _stop(self) -> None:
        self._stopped.set()
        super()._stop()
