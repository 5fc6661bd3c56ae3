"""What OpenMP's environment variables mean for the threads of a solve."""

import ctypes
import math
import os
import sys
from contextlib import suppress
from functools import cache
from multiprocessing import parent_process

import psutil

from .libraries import loaded_libraries


def thread_limit() -> float:
    """The most threads that the user's variables allow."""
    names = ["OMP_THREAD_LIMIT"] if _dask_set_the_threads() else ["OMP_THREAD_LIMIT", "OMP_NUM_THREADS"]
    return min(_count_in(name) for name in names)


def _count_in(variable: str) -> float:
    """A list's further entries are for nested teams. As in OpenMP, a value that is no count is ignored."""
    try:
        count = int(os.environ.get(variable, "").split(",")[0])
    except ValueError:
        return math.inf
    return count if count > 0 else math.inf


def _dask_set_the_threads() -> bool:
    """Whether OMP_NUM_THREADS is only what a local Dask cluster left here for its workers to inherit.

    Dask adds MALLOC_TRIM_THRESHOLD_ first, and keeps a value that it finds. So the user's own
    OMP_NUM_THREADS comes earlier in `os.environ`, or was there when the process started.
    """
    if "distributed" not in sys.modules or os.environ.get("OMP_NUM_THREADS") != "1" or parent_process():
        return False
    names = list(os.environ)
    earlier = names[: names.index("OMP_NUM_THREADS")]
    return "MALLOC_TRIM_THRESHOLD_" in earlier and "OMP_NUM_THREADS" not in _variables_at_start()


@cache
def _variables_at_start() -> set[str]:
    return set(sys.modules["nt"].environ if os.name == "nt" else psutil.Process().environ())


@cache
def _bound_cores() -> frozenset[int]:
    """The cores of OpenMP's places, if it binds threads to them.

    The first OpenMP library to load then confines the loading thread to one place, and every later thread
    inherits that. Only that library still knows the other cores.
    """
    cores: set[int] = set()
    for library in loaded_libraries("openmp") if hasattr(os, "sched_setaffinity") else ():
        openmp = library.dynlib
        if hasattr(openmp, "omp_get_num_places") and openmp.omp_get_proc_bind():
            for place in range(openmp.omp_get_num_places()):
                members = (ctypes.c_int * openmp.omp_get_place_num_procs(place))()
                openmp.omp_get_place_proc_ids(place, members)
                cores.update(members)
    return frozenset(cores)


def usable_cores() -> frozenset[int]:
    """The process's affinity before OpenMP narrowed it. Only for systems that have `os.sched_getaffinity`."""
    return _bound_cores() | os.sched_getaffinity(0)


def unbind_thread() -> None:
    """Let a thread of mssc's own, and the team that it starts, run on every usable core."""
    if _bound_cores():
        with suppress(OSError):  # some sandboxes forbid it
            os.sched_setaffinity(0, usable_cores())
