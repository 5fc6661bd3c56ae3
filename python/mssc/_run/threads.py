"""Running the core on a thread of its own, while the calling one stays awake for Ctrl-C."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

from .jobs import TICK
from .machine import one_blas_thread
from .openmp import unbind_thread

T = TypeVar("T")

_SHARED_VALUES = 200_000  # a pass over fewer does not pay for starting threads


def with_threads(call: Callable[[int], T], threads: int, values: int) -> T:
    """For a brief call that reads so many values, and takes the number of threads that it may use."""
    if threads == 1 or values < _SHARED_VALUES:
        return call(1)
    return on_own_thread(partial(call, threads), lambda: None)


def on_own_thread(
    job: Callable[[], T],
    stop: Callable[[], None],
    tick: Callable[[], None] = lambda: None,
    meanwhile: Callable[[], object] = lambda: None,
) -> T:
    """Calls `meanwhile` once, and then `tick` while it waits.

    `stop` must end the job, and is called however the wait ends. The job's OpenMP team ends with its
    thread, so a later fork cannot hang.
    """
    ended = threading.Lock()
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            unbind_thread()
            with one_blas_thread:
                answer = job()
            outcome.set_result(answer)
        except BaseException as error:
            outcome.set_exception(error)
        ended.release()

    thread = threading.Thread(target=work, name="mssc-search")
    ended.acquire()
    try:
        thread.start()
        meanwhile()
        while not ended.acquire(timeout=TICK):
            tick()
    finally:
        stop()
        if thread.is_alive():  # a Ctrl-C may have come while it was starting
            thread.join()
    return outcome.result()
