"""The limits that a container or a batch job sets through Linux's control groups."""

import math
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

_MEMBERSHIP = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")


class _MemoryFiles(NamedTuple):
    limits: tuple[str, ...]
    usage: str
    reclaimable: tuple[str, ...]  # the lines of memory.stat for caches, which the kernel gives up on demand


# By controller. Version 2 of control groups has the one controller "".
_CPU_FILES = {"": ("cpu.max",), "cpu": ("cpu.cfs_quota_us", "cpu.cfs_period_us")}
_MEMORY_FILES = {
    "": _MemoryFiles(
        ("memory.max", "memory.high"), "memory.current", ("active_file", "inactive_file", "slab_reclaimable")
    ),
    "memory": _MemoryFiles(
        ("memory.limit_in_bytes",), "memory.usage_in_bytes", ("total_active_file", "total_inactive_file")
    ),
}


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8", "surrogateescape").splitlines()
    except OSError:  # a group shows only the files of the controllers that it uses
        return []


def _numbers(folder: Path, *names: str) -> list[int]:
    """Leaves out "max" and -1, which stand for no limit."""
    words = (word for name in names for line in _lines(folder / name) for word in line.split())
    return [int(word) for word in words if word.isdecimal()]


def _groups(controller: str) -> Iterator[Path]:
    """This process's group and those above it.

    Batch systems set limits on an inner group, and containers on the outermost one that is visible.
    """
    for line in _lines(_MEMBERSHIP):
        _, controllers, path = line.split(":", 2)
        if controller in controllers.split(","):
            group = Path(path.lstrip("/"))
            yield from (_CGROUPS / controller / level for level in (group, *group.parents))


@cache
def cpu_quota() -> float:
    """Cores, rounded up."""
    cores = math.inf
    for controller, names in _CPU_FILES.items():
        for group in _groups(controller):
            match _numbers(group, *names):
                case [quota, period] if quota > 0:
                    cores = min(cores, math.ceil(quota / period))
    return cores


def free_memory(own_usage: int) -> float:
    """The bytes left in the tightest group. `own_usage` stands in where a group does not tell its usage."""
    free = math.inf
    for controller, files in _MEMORY_FILES.items():
        for group in _groups(controller):
            if limits := _numbers(group, *files.limits):
                free = min(free, min(limits) - _usage(group, files, own_usage))
    return free


def _usage(group: Path, files: _MemoryFiles, own_usage: int) -> int:
    statistics = (line.partition(" ") for line in _lines(group / "memory.stat"))
    caches = sum(int(value) for name, _, value in statistics if name in files.reclaimable)
    return next((max(0, usage - caches) for usage in _numbers(group, files.usage)), own_usage)
