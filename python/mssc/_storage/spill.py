"""Holds evidence in memory up to a budget, and the rest in a temporary file."""

import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]
Keep = Callable[[Arrays], Arrays]  # gives what is held in place of some evidence's arrays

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


class _SpilledArrays(Arrays):
    def __init__(self, file: _SpillFile, arrays: Arrays) -> None:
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


class _HeldArrays(dict[str, NDArray[Any]]):
    """Gives its room back when the last reference to it goes."""

    def __init__(self, arrays: Arrays, store: "EvidenceStore", size: int) -> None:
        super().__init__(arrays)
        self._store, self._size = store, size
        store.room -= size

    def __del__(self) -> None:
        self._store.room += self._size

    __reduce__ = _SpilledArrays.__reduce__  # type: ignore[assignment]


class EvidenceStore:
    def __init__(self, budget: int) -> None:
        self.room = budget
        self._file: _SpillFile | None = None
        self._written = self._next_file_at = 0

    def keep(self, arrays: Arrays) -> Arrays:
        """The arrays themselves while the budget lasts, else a copy that reads them from disk."""
        if isinstance(arrays, _HeldArrays | _SpilledArrays):
            return arrays
        size = sum(array.nbytes for array in arrays.values())
        if size <= self.room:
            return _HeldArrays(arrays, self, size)
        if self._file is None or self._written > self._next_file_at:
            # Starting new files lets old ones vanish once all their evidence has been replaced.
            self._file, self._next_file_at = _SpillFile(), self._written * 9 // 8 + _LEAST_FILE
        self._written += size
        return _SpilledArrays(self._file, arrays)
