"""Independent jobs, on local threads or on a Dask cluster."""

import threading
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Self, TypeVar

from .machine import default_memory_limit, default_threads
from .openmp import unbind_thread

T = TypeVar("T")

TICK = 0.1  # seconds between two looks at the limits, the callback and the display


@dataclass(frozen=True)
class Job:
    """What a solve inside a job learns from the workers that run it."""

    stopped: Callable[[], bool]
    memory_limit: int


current_job: ContextVar[Job | None] = ContextVar("current_job", default=None)


def job_stopped() -> bool:
    """Whether this code runs in a job that has been told to stop."""
    job = current_job.get()
    return job is not None and job.stopped()


def check_executor(executor: Any) -> None:
    if executor is not None and not hasattr(executor, "get_executor"):
        raise TypeError(f"executor must be a dask.distributed Client, got {executor!r}")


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


def _same(value: T) -> T:
    return value


class ClusterError(RuntimeError):
    """The scheduler is gone, or gave up on a job. It runs the jobs of a lost worker again by itself."""


class Workers:
    """Runs jobs on `executor`, a dask.distributed Client, or else on `n_threads` local threads.

    Leaving the `with` block stops the solves inside the jobs that are still running.
    """

    def __init__(self, executor: Any, n_threads: int | None) -> None:
        check_executor(executor)
        self.client = executor
        self._threads = n_threads or default_threads()
        self.running: dict[Future[Any], Any] = {}  # the key of each job, oldest first
        self._stop_events: dict[Future[Any], Any] = {}
        with self.blaming_cluster():
            self._pool: Any = (
                ThreadPoolExecutor(self._threads, "mssc-job", unbind_thread)
                if executor is None
                else executor.get_executor(pure=False)
            )

    @contextmanager
    def blaming_cluster(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self.client is None:
                raise
            raise ClusterError(f"the executor failed ({error!r})") from error

    def slots(self) -> int:
        """How many jobs can run at once. A cluster's workers come and go."""
        with self.blaming_cluster():
            return self._threads if self.client is None else max(1, sum(self.client.nthreads().values()))

    def share(self, value: Any) -> Any:
        """What to pass to many jobs in place of `value`, so that it goes to a cluster only once."""
        if self.client is None:
            return value
        # Unlike scattered data, a task's result needs no worker yet, and outlives the one that holds it.
        with self.blaming_cluster(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(partial(_same, value), pure=False)

    def submit(self, key: Any, function: Callable[..., Any], *arguments: Any) -> None:
        event: Any
        if self.client is None:
            event = threading.Event()
            job = Job(event.is_set, default_memory_limit() // self._threads)
            future = self._pool.submit(_run, job, function, arguments)
        else:
            from distributed import Event

            with self.blaming_cluster():
                event = Event(f"mssc-{uuid.uuid4().hex}", self.client)
                future = self._pool.submit(_run_on_worker, event.name, function, arguments)
        self.running[future], self._stop_events[future] = key, event

    def stop(self, future: Future[Any]) -> None:
        """Make the solves inside a job end as "interrupted"."""
        if future in self._stop_events:
            with self.blaming_cluster():
                self._stop_events.pop(future).set()

    def result(self, future: Future[T]) -> T:
        with self.blaming_cluster():
            return future.result()

    def finished(self) -> list[tuple[Any, Future[Any]]]:
        """The keys and futures of the jobs that have ended, after waiting at most a tick for one."""
        done, _ = wait(self.running, TICK, FIRST_COMPLETED)
        for future in done:
            self._stop_events.pop(future, None)
        return [(self.running.pop(future), future) for future in done]

    def map(
        self, function: Callable[..., T], jobs: Iterable[tuple[Any, ...]], keep_going: Callable[[], bool]
    ) -> Iterator[tuple[int, Future[T]]]:
        """Call `function(*job)` for each job, and yield (position in `jobs`, finished future) as they end.

        A job is taken from `jobs` only when a slot is free. `keep_going` is asked at least once a tick,
        and once it says no, the rest never start.
        """
        waiting = enumerate(jobs)
        while keep_going():
            for position, job in islice(waiting, max(0, self.slots() - len(self.running))):
                self.submit(position, function, *job)
            if not self.running:
                return
            yield from self.finished()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with suppress(ClusterError), self.blaming_cluster():
            for future in self.running:
                self.stop(future)
            self._pool.shutdown(wait=False)
