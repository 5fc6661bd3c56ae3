"""How time and memory are measured. Memory is read from /proc, so this needs Linux."""

import ctypes
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from sklearn.cluster import KMeans

import mssc
from suites import Instance

T = TypeVar("T")
Record = dict[str, Any]

_REPEAT_FOR = 0.1  # seconds


def once(job: Callable[[], T]) -> tuple[T, float]:
    started = time.perf_counter()
    return job(), time.perf_counter() - started


def best_times(*jobs: Callable[[], object], seconds: float = 3, rounds: int = 3) -> list[float]:
    """The least time of each job, run in turns for at least so many seconds and rounds."""
    times: list[list[float]] = []
    while len(times) < rounds or np.sum(times) < seconds:
        times.append([once(job)[1] for job in jobs])
    return np.min(times, axis=0).tolist()


def _least(job: Callable[[], object], first: float) -> float:
    """A short job runs again, because its first time is mostly noise."""
    return first if first > 3 * _REPEAT_FOR else min(first, *best_times(job, seconds=_REPEAT_FOR, rounds=1))


def timed(job: Callable[[], T]) -> tuple[T, float]:
    answer, first = once(job)
    return answer, _least(job, first)


def _peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


def _reset_peak() -> float:
    ctypes.CDLL(None).malloc_trim(0)  # or a solve could hide in what an earlier one freed
    Path("/proc/self/clear_refs").write_text("5")
    return _peak_megabytes()


def with_peak(job: Callable[[], T]) -> tuple[T, float]:
    """Also the most megabytes that the process held meanwhile."""
    _reset_peak()
    return job(), _peak_megabytes()


def solver(instance: Instance, **options: Any) -> Callable[[], mssc.Result]:
    return partial(mssc.solve, instance.X, instance.k, **instance.constraints, verbose=False, **options)


def solve(instance: Instance, time_limit: float | None, **options: Any) -> Record:
    """`seconds` covers the whole call. `peak_mb` is the process's, and `added_mb` the solve's part of it."""
    job = solver(instance, time_limit=time_limit, **options)
    before = _reset_peak()
    result, first = once(job)
    peak = _peak_megabytes()
    close = result.history[result.history["lower_bound"] >= (1 - 1e-3) * result.history["objective"]]
    return {
        "name": instance.name,
        "n": len(instance.X),
        "d": instance.X.shape[1],
        "k": instance.k,
        "method": result.method,
        "status": str(result.status),
        "cost": result.objective,
        "best_known": instance.best_known,
        "bound": result.lower_bound,
        "gap": result.gap,
        "nodes": result.nodes,
        "time_limit": time_limit,
        "seconds": _least(job, first),
        "first_seconds": first,
        "seconds_to_1e-3": close["runtime"][0] if len(close) else None,
        "peak_mb": peak,
        "added_mb": peak - before,
    }


def beside_kmeans(instance: Instance, time_limit: float | None, **options: Any) -> Record:
    ours = solve(instance, time_limit, **options)
    fitted, seconds = timed(partial(KMeans(instance.k, n_init=10, random_state=0).fit, instance.X))
    return ours | {"kmeans_cost": fitted.inertia_, "kmeans_seconds": seconds}
