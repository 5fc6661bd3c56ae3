"""Independent jobs, on local threads or on a Dask cluster."""

import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self, TypeVar

from ._machine import default_memory_limit, default_threads

T = TypeVar("T")

TICK = 0.1  # seconds between two looks at the limits, the callback and the display


@dataclass(frozen=True)
class Job:
    """What a solve inside a job learns from the workers that run it."""

    abandoned: Callable[[], bool]
    memory_limit: int


current_job: ContextVar[Job | None] = ContextVar("current_job", default=None)


def _run(job: Job, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    token = current_job.set(job)
    try:
        return function(*arguments)
    finally:
        current_job.reset(token)


def _run_on_worker(event_name: str, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    from distributed import Event, get_worker

    worker = get_worker()
    memory = default_memory_limit()
    if worker.memory_manager.memory_limit:
        memory = min(memory, worker.memory_manager.memory_limit // 2)
    return _run(Job(Event(event_name).is_set, memory // worker.state.nthreads), function, arguments)


class Workers:
    """Runs jobs. Leaving the `with` block stops the solves inside those that are still running."""

    def __init__(self, executor: Any, n_threads: int | None) -> None:
        self._client = executor
        self._threads = n_threads or default_threads()
        self.running: dict[Future[Any], Any] = {}  # the key of each job
        if executor is None:
            self._pool: Any = ThreadPoolExecutor(self._threads, "mssc-job")
            self._abandoned: Any = threading.Event()
        else:
            from distributed import Event

            self._pool = executor.get_executor(pure=False)
            self._abandoned = Event(f"mssc-{uuid.uuid4().hex}", executor)

    def slots(self) -> int:
        """How many jobs can run at once. A cluster's workers come and go."""
        return self._threads if self._client is None else max(1, sum(self._client.nthreads().values()))

    def submit(self, key: Any, function: Callable[..., Any], *arguments: Any) -> None:
        if self._client is None:
            job = Job(self._abandoned.is_set, default_memory_limit() // self._threads)
            future = self._pool.submit(_run, job, function, arguments)
        else:
            future = self._pool.submit(_run_on_worker, self._abandoned.name, function, arguments)
        self.running[future] = key

    def finished(self) -> list[tuple[Any, Future[Any]]]:
        """The keys and futures of the jobs that have ended, after waiting at most a tick for one."""
        done, _ = wait(self.running, TICK, FIRST_COMPLETED)
        return [(self.running.pop(future), future) for future in done]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self.running and (self._client is None or self._client.status == "running"):
            self._abandoned.set()
        self._pool.shutdown(wait=False)


def run_jobs(
    function: Callable[..., T],
    jobs: Iterable[tuple[Any, ...]],
    *,
    executor: Any = None,
    n_threads: int | None = None,
    keep_going: Callable[[], bool] = lambda: True,
) -> Iterator[tuple[int, Future[T]]]:
    """Call `function(*job)` for each job, and yield (position in `jobs`, finished future) as they end.

    The jobs run on `executor`, a dask.distributed Client, or else on `n_threads` local threads. Each is
    taken from `jobs` only when a thread is free, and should itself use one thread. `future.result()`
    raises what the job raised. `keep_going` is asked at least once a tick. When it says no, or the
    iterator is closed (as by Ctrl-C), the solves inside running jobs stop and the rest never start.
    """
    waiting = enumerate(jobs)
    with Workers(executor, n_threads) as workers:
        while keep_going():
            for position, job in islice(waiting, max(0, workers.slots() - len(workers.running))):
                workers.submit(position, function, *job)
            if not workers.running:
                return
            yield from workers.finished()
