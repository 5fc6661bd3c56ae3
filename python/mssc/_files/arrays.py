"""NumPy's .npy and .npz files."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .source import opening
from .table import Table

_POINTS = ("X", "data")
_CLASSES = ("y", "Y", "labels", "target")


def read_arrays(content: bytes, choice: str | int | None) -> Table:
    if not content.startswith((np.lib.format.MAGIC_PREFIX, b"PK")):
        raise ValueError("it is not a NumPy file")
    with opening("a NumPy file"):
        loaded = np.load(io.BytesIO(content), allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return _table(loaded)
    names = loaded.files
    if {"format", "shape", "data"} <= set(names):
        raise ValueError("it holds a sparse matrix; give the result of scipy.sparse.load_npz to mssc.solve")
    if choice is None:
        choice = next((name for name in _POINTS if name in names), names[0] if len(names) == 1 else None)
    if choice not in names:
        raise ValueError(f"choose one of its arrays with `sheet`: {', '.join(map(repr, names))}")
    label = next((name for name in _CLASSES if name in names and name != choice), None)
    with opening("a NumPy file"):
        points = np.asarray(loaded[choice])
        classes = None if label is None else np.asarray(loaded[label])
    table = _table(points)
    if label and classes is not None and classes.shape == (len(table),) and choice in _POINTS:
        table.label = len(table.names)
        table.names.append(label)
        table.columns.append(_column(classes))
        names.remove(label)
    if others := [name for name in names if name != choice]:
        table.notes.append(f"read the array {choice!r}, and left out {', '.join(map(repr, others))}")
    return table


def _table(array: NDArray[Any]) -> Table:
    if array.dtype.names and array.ndim == 1:
        table = Table([], [])
        for name in array.dtype.names:
            field = array[name]
            for index in np.ndindex(field.shape[1:]):
                table.names.append(name + (str(list(index)) if index else ""))
                table.columns.append(_column(field[:, *index]))
        table.texts = {j for j in range(len(table.names)) if not table.is_parsed(j)}
        return table
    if array.ndim not in (1, 2) or array.dtype.kind not in "biuf":
        raise ValueError(f"expected a matrix of real numbers, found {array.dtype} with shape {array.shape}")
    columns = np.atleast_2d(_column(array.astype(np.int8) if array.dtype.kind == "b" else array).T)
    return Table([""] * len(columns), list(columns), bare=True)


def _column(values: NDArray[Any]) -> NDArray[Any]:
    """The values in a type that pandas takes."""
    kind = values.dtype.kind
    if kind in "iuf":
        return values.astype(f"{kind}{max(8, values.itemsize)}", copy=False)
    if kind == "S":
        return np.char.decode(values, "utf-8", "backslashreplace").astype(object)
    return values.astype(str).astype(object)
