"""Carries the core's jobs to a Dask cluster, and their reports back."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .. import _core
from .jobs import ClusterError, Workers, current_job, job_stopped
from .search import WatchedSearch


def run_job(job: "_core.Job") -> tuple[Any, ...]:
    """With one thread, and no more than this job's share of its worker's memory."""
    settings, share = job[5], current_job.get()
    settings.update(
        threads=1, memory_limit=min(settings["memory_limit"], share.memory_limit if share else 2**62)
    )
    search = WatchedSearch(job, lambda arrays: arrays)
    return (
        search.run(lambda: not job_stopped()),
        search.core.progress(),
        search.core.labels(),
        search.core.proof(),
    )


class Carrier:
    """The search calls it from its own thread. After a failure it has no slots, so the search works alone."""

    def __init__(self, executor: Any) -> None:
        self._workers: Workers | None = None
        with self._surviving():
            self._workers = Workers(executor, None)

    @contextmanager
    def _surviving(self) -> Iterator[Any]:
        try:
            yield self._workers
        except ClusterError as error:
            self.close()
            warnings.warn(f"{error}; the solve goes on without it", RuntimeWarning, stacklevel=1)

    def slots(self) -> int:
        with self._surviving() as workers:
            return workers.slots() if workers else 0
        return 0

    def submit(self, ticket: int, job: "_core.Job") -> None:
        with self._surviving() as workers:
            if workers:
                workers.submit(ticket, run_job, job)

    def recall(self, ticket: int) -> None:
        with self._surviving() as workers:
            for future, key in workers.running.items() if workers else ():
                if key == ticket:
                    workers.stop(future)

    def finished(self) -> list[tuple[Any, ...]]:
        with self._surviving() as workers:
            return [(key, *workers.result(future)) for key, future in workers.finished()] if workers else []
        return []

    def close(self) -> None:
        if self._workers:
            self._workers.__exit__()
        self._workers = None
