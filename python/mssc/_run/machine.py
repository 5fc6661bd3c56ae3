"""What this process may use of the machine: cores, memory and BLAS threads."""

import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import psutil
from threadpoolctl import ThreadpoolController

_MEMBERSHIP = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")


def _cgroup_values(controller: str, *names: str) -> Iterator[list[int]]:
    """The numbers in the named files, for each control group above this process that sets them.

    Version 2 of control groups has the one controller "". Batch systems set limits on an inner group,
    and containers on the outermost one that is visible.
    """
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controllers, path = line.split(":", 2)
        if controller in controllers.split(","):
            group = Path(path.lstrip("/"))
            for level in (group, *group.parents):
                folder = _CGROUPS / controller / level
                with suppress(OSError, ValueError):  # no such file, or "max"
                    yield [int(word) for name in names for word in (folder / name).read_text().split()]


@cache
def _cpu_quota() -> float:
    quotas = [*_cgroup_values("", "cpu.max"), *_cgroup_values("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min((math.ceil(quota / period) for quota, period in quotas if quota > 0), default=math.inf)


@cache
def _memory_quota() -> float:
    quotas = [*_cgroup_values("", "memory.max"), *_cgroup_values("memory", "memory.limit_in_bytes")]
    return min((quota for (quota,) in quotas), default=math.inf)


def default_threads() -> int:
    """The cores that affinity, a container and OMP_NUM_THREADS (which joblib sets in workers) allow."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(min(cores, _cpu_quota(), int(asked) if asked.isdecimal() else cores)))


def default_memory_limit() -> int:
    """Half of the bytes that this process can still take."""
    return _free_memory(int(time.monotonic())) // 2


@lru_cache(maxsize=1)
def _free_memory(second: int) -> int:
    """Cached for each second, because asking takes as long as a small solve."""
    process = psutil.Process()
    used = process.memory_info()
    free = min(psutil.virtual_memory().available, _memory_quota() - used.rss)
    if hasattr(process, "rlimit") and (space := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free = min(free, space - used.vms)
    return max(int(free), 2**25)


@cache
def _blas_libraries() -> list[Any]:
    import scipy.linalg  # noqa: F401  (so that SciPy's BLAS is loaded, and found)

    return ThreadpoolController().select(user_api="blas").lib_controllers


def _set_blas_threads(counts: list[int]) -> None:
    for library, count in zip(_blas_libraries(), counts, strict=True):
        # Newer threadpoolctl ignores every thread but the one that last set OpenBLAS, until that lets go.
        let_go = getattr(library, "clear_controlling_thread", lambda force: None)
        let_go(force=True)
        library.set_num_threads(count)
        let_go(force=True)


class _OneBlasThread:
    """Holds BLAS to one thread. The setting is process-wide, so the last user to leave restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users: list[int] = []  # thread identifiers
        self._original: list[int] = []

    def __enter__(self) -> None:
        with self._lock:
            self._original = self._original or [library.num_threads for library in _blas_libraries()]
            _set_blas_threads([1] * len(self._original))  # for each user, because MKL sets it by thread
            self._users.append(threading.get_ident())

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users.remove(threading.get_ident())
            self._restore_if_unused()

    def _restore_if_unused(self) -> None:
        if self._original and not self._users:
            _set_blas_threads(self._original)
            self._original = []

    def forget_other_threads(self) -> None:
        """After a fork they are gone, and one of them may have held the lock."""
        self._lock = threading.Lock()
        self._users = [user for user in self._users if user == threading.get_ident()]
        self._restore_if_unused()


one_blas_thread = _OneBlasThread()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=one_blas_thread.forget_other_threads)
