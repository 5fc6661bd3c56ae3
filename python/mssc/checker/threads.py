"""The threads that a check may use."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from functools import partial

import numpy as np

from .. import _core
from .._run.machine import one_blas_thread
from .._run.openmp import unbind_thread
from .._run.threads import on_own_thread

_BRIEF = 5e7  # operations: too few for threads, or to keep Ctrl-C waiting

allowed = ContextVar("allowed", default=1)


def run(call: Callable[[int, _core.Control], float], operations: float) -> float:
    """Run a call of cpp/checker/, which takes the number of threads, and what stops it."""
    control = _core.Control()
    if operations < _BRIEF:
        return call(1, control)
    return on_own_thread(partial(call, allowed.get(), control), control.stop)


def each(job: Callable[[int], None], indices: range) -> None:
    """Run independent jobs, which should spend their time in calls that release the GIL."""
    errors = np.geterr()

    def as_here(index: int) -> None:
        with one_blas_thread, np.errstate(**errors):
            job(index)

    if min(allowed.get(), len(indices)) < 2:
        for index in indices:
            job(index)
    else:
        with ThreadPoolExecutor(allowed.get(), "mssc-verify", unbind_thread) as pool:
            list(pool.map(as_here, indices))
