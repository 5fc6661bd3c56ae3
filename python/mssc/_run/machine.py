"""What this process may use of the machine: cores, memory and BLAS threads."""

import os
import threading
import time
from functools import lru_cache

import psutil

from . import cgroups, openmp
from .libraries import loaded_libraries

_LEAST_FREE = 2**25  # bytes; the system can nearly always find that much, and small solves need no more


def default_threads() -> int:
    """The cores that affinity, a container and OpenMP's variables (which joblib sets in workers) allow."""
    cores = len(openmp.usable_cores()) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(min(cores, cgroups.cpu_quota(), openmp.thread_limit()))


def default_memory_limit() -> int:
    """Half of the bytes that this process can still take."""
    return _free_memory(int(time.monotonic())) // 2


@lru_cache(maxsize=1)
def _free_memory(second: int) -> int:
    """Cached for each second, because asking takes as long as a small solve."""
    process = psutil.Process()
    used = process.memory_info()
    free = min(psutil.virtual_memory().available, cgroups.free_memory(used.rss))
    if hasattr(process, "rlimit") and (space := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free = min(free, space - used.vms)
    return max(int(free), _LEAST_FREE)


def _set_blas_threads(counts: list[int]) -> None:
    for library, count in zip(loaded_libraries("blas"), counts, strict=True):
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
            self._original = self._original or [library.num_threads for library in loaded_libraries("blas")]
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
