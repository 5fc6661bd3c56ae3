"""Holds evidence in memory up to a budget, and the rest in a temporary file."""

import tempfile
import weakref
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._certificate import Evidence, Tree

_LEAST_FILE = 2**26  # bytes


class _SpillFile:
    """Append-only and nameless, so it is gone with its last user, even if the process is killed."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(prefix="mssc-")  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def write(self, array: NDArray[Any]) -> int:
        offset = self._file.seek(0, 2)
        self._file.write(array.data)
        self._file.flush()
        return offset

    def read(self, offset: int, dtype: np.dtype[Any], size: int) -> NDArray[Any]:
        # A mapping does not depend on the file position, which threads and forked children share.
        return np.array(np.memmap(self._file, dtype, "r", offset, size)) if size else np.empty(0, dtype)


class _SpilledArrays(Mapping[str, NDArray[Any]]):
    def __init__(self, file: _SpillFile, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._file = file
        self._places = {name: (file.write(array), array.dtype, array.size) for name, array in arrays.items()}

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._file.read(*self._places[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def _bytes_in_memory(evidence: Evidence) -> int:
    if isinstance(evidence.arrays, _SpilledArrays):
        return 0
    return sum(array.nbytes for array in evidence.arrays.values())


class EvidenceStore:
    def __init__(self, budget: int) -> None:
        self._room = budget
        self._file: _SpillFile | None = None
        self._written = self._next_file_at = 0

    def keep(self, evidence: Evidence) -> Evidence:
        """The evidence itself while the budget lasts, else a copy that reads its arrays from disk."""
        size = _bytes_in_memory(evidence)
        if size <= self._room:
            self._room -= size
            return evidence
        if self._file is None or self._written > self._next_file_at:
            # Starting new files lets old ones vanish once all their evidence has been replaced.
            self._file, self._next_file_at = _SpillFile(), self._written * 9 // 8 + _LEAST_FILE
        self._written += size
        return Evidence(evidence.bound, evidence.kind, _SpilledArrays(self._file, evidence.arrays))

    def release(self, evidence: Evidence) -> None:
        """Give back the room of what `keep` returned."""
        self._room += _bytes_in_memory(evidence)

    def release_tree(self, tree: Tree) -> None:
        for evidence in tree.evidence.values():
            self.release(evidence)
