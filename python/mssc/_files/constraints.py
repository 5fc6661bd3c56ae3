"""Files of `ML i j` and `CL i j` lines."""

import os
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .dataset import Dataset
from .source import as_utf8, check_encoding, naming


def read_constraints(
    path: str | os.PathLike[str], dataset: Dataset | None = None, *, encoding: str | None = None
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Read the must-link (`ML i j`) and cannot-link (`CL i j`) pairs, each with shape (m, 2).

    The file counts data rows from 0, before any are dropped. Given the `dataset`, the pairs
    are returned as rows of `dataset.X`.
    """
    check_encoding(encoding)
    pairs: dict[str, list[list[int]]] = {"ML": [], "CL": []}
    with naming(path):
        content, _ = as_utf8(Path(path).read_bytes(), encoding)
        for number, line in enumerate(content.decode("utf-8-sig").splitlines(), 1):
            words = re.findall(r'[^\s,;"]+', line.partition("#")[0].upper())
            if not words:
                continue
            if len(words) != 3 or words[0] not in pairs or not all(map(_is_row, words[1:])):
                raise ValueError(f"line {number}: expected 'ML i j' or 'CL i j', found {line[:40]!r}")
            pairs[words[0]].append([_position(int(word), dataset, number) for word in words[1:]])
    must, cannot = (np.array(found, dtype=np.intp).reshape(-1, 2) for found in pairs.values())
    return must, cannot


def _is_row(word: str) -> bool:
    return word.isdecimal() and len(word) < 19


def _position(row: int, dataset: Dataset | None, line: int) -> int:
    if dataset is None:
        return row
    if row >= dataset.n_rows:
        raise ValueError(f"line {line}: there is no row {row}; rows count from 0 to {dataset.n_rows - 1}")
    position = int(np.searchsorted(dataset.rows, row))
    if position == len(dataset.rows) or dataset.rows[position] != row:
        raise ValueError(f"line {line}: row {row} was dropped for a missing value")
    return position
