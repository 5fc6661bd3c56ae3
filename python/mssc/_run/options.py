"""The settings of a search, as a checked value that can travel to a worker."""

import math
import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._input.numbers import check_amount, check_gap, check_integer
from .jobs import check_executor, current_job
from .machine import default_memory_limit, default_threads

METHODS = ("auto", "sdp", "center")
UNLIMITED = 2**62

_MAX_THREADS = max(64, os.cpu_count() or 1)  # OpenMP ends the process if it cannot start a thread


@dataclass(frozen=True)
class Work:
    """A `time_limit` in operations, with which the result does not depend on the machine's speed."""

    operations: float


@dataclass(frozen=True)
class Options:
    """The settings of `_core.Search`."""

    gap: float
    time_limit: float
    node_limit: int
    memory_limit: int
    method: str
    threads: int
    seed: int
    heuristics: bool = True
    scope: str = "whole"
    work_limit: float = math.inf  # operations; 0 for the default budget


def check_hooks(callback: Any, checkpoint: Any, executor: Any) -> None:
    """The settings that stay in the calling process, and so are not among the `Options`."""
    if callback is not None and not callable(callback):
        raise TypeError(f"callback must be callable, got {callback!r}")
    if checkpoint is not None and not isinstance(checkpoint, str | os.PathLike):
        raise TypeError(f"checkpoint must be a path, got {checkpoint!r}")
    check_executor(executor)


def _check_limit(value: Any, name: str, least: int) -> int:
    """Floats pass, because large limits are written like 2e9."""
    return int(min(check_amount(value, name, least), UNLIMITED))


def _check_seed(random_state: Any) -> int:
    if random_state is None:
        random_state = np.random.default_rng()
    if hasattr(random_state, "bytes"):  # a Generator or a RandomState
        return int.from_bytes(random_state.bytes(8))
    return check_integer(random_state, "random_state", 0) % 2**64


def check_options(
    gap: Any = 1e-4,
    time_limit: Any = None,
    node_limit: Any = None,
    memory_limit: Any = None,
    method: Any = "auto",
    n_threads: Any = None,
    random_state: Any = 0,
) -> Options:
    if not isinstance(method, str) or method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(map(repr, METHODS))}, got {method!r}")
    if memory_limit is None:
        job = current_job.get()
        memory_limit = job.memory_limit if job else default_memory_limit()
    threads = default_threads() if n_threads is None else check_integer(n_threads, "n_threads", 1)
    work_limit = math.inf
    if isinstance(time_limit, Work):
        time_limit, work_limit = None, time_limit.operations
    return Options(
        gap=check_gap(gap),
        time_limit=math.inf if time_limit is None else check_amount(time_limit, "time_limit", 0),
        node_limit=UNLIMITED if node_limit is None else _check_limit(node_limit, "node_limit", 0),
        memory_limit=_check_limit(memory_limit, "memory_limit", 1),
        method=method,
        threads=min(threads, _MAX_THREADS),
        seed=_check_seed(random_state),
        work_limit=work_limit,
    )
