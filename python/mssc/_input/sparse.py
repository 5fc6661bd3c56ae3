"""Checks of sparse points, and their distances to centers. Nothing here makes them dense."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .points import WHOLE_LIMIT, Doubles

Csr = Any  # a scipy.sparse.csr_array of doubles, whose columns ascend in each row

_BATCH_DISTANCES = 2**22
_LARGEST_EXPONENT = 480  # of a center's coordinate, so that sums of squares stay finite


def is_sparse(X: Any) -> bool:
    """Whether X is a SciPy sparse matrix, or a DataFrame of numbers with some sparse column."""
    if hasattr(type(X), "tocsr"):
        return True
    dtypes = X.dtypes if hasattr(X, "iloc") and X.ndim == 2 else ()
    return any(map(_leaves_out_zeros, dtypes)) and all(dtype.kind in "biuf" for dtype in dtypes)


def _leaves_out_zeros(dtype: Any) -> bool:
    return np.isscalar(fill := getattr(dtype, "fill_value", None)) and bool(fill == 0)


def check_sparse(X: Any) -> Csr:
    """A copy in which no entry is repeated or zero. A flat array is one column."""
    from scipy.sparse import csr_array

    if X.ndim > 2:
        raise ValueError(f"X must have one row for each point, got shape {X.shape}")
    if 0 in X.shape:
        raise ValueError(f"X is empty: its shape is {X.shape}")
    source = _from_frame(X) if hasattr(X, "iloc") else X if X.ndim == 2 else X.reshape(-1, 1)
    matrix = csr_array(source, copy=True)
    try:
        matrix.check_format()
    except ValueError as error:
        raise ValueError(f"X is not a sound sparse matrix ({error})") from None
    matrix.sum_duplicates()
    matrix.data = _as_doubles(matrix.data)
    for entry in np.flatnonzero(~np.isfinite(matrix.data))[:1]:
        row, column = np.searchsorted(matrix.indptr, entry, "right") - 1, int(matrix.indices[entry])
        name = X.columns[column] if hasattr(X, "iloc") else column
        value = "NaN" if np.isnan(matrix.data[entry]) else "infinity"
        raise ValueError(f"X contains {value} at row {row}, column {name!r}")
    matrix.eliminate_zeros()
    return matrix


def _from_frame(frame: Any) -> Any:
    from scipy.sparse import csc_array

    rows, values = [], []
    for _, column in frame.items():
        stored = _leaves_out_zeros(column.dtype)
        rows.append(column.array.sp_index.indices if stored else np.arange(len(frame)))
        values.append(_as_doubles(column.array.sp_values if stored else np.asarray(column)))
    starts = np.cumsum([0, *map(len, rows)])
    return csc_array((np.concatenate(values), np.concatenate(rows), starts), frame.shape)


def _as_doubles(values: NDArray[Any]) -> Doubles:
    if values.dtype.kind not in "biuf":
        raise TypeError(f"X must hold real numbers, got values of type {values.dtype}")
    doubles = values.astype(np.float64, copy=False)
    if values.dtype.kind == "f":
        rounded = values.dtype.itemsize > 8 and (np.isfinite(values) & (doubles != values)).any()
    else:
        rounded = any(float(value) != value for value in values[np.abs(doubles) >= WHOLE_LIMIT].tolist())
    if rounded:
        raise ValueError(
            "sparse X has values that double precision cannot hold, such as timestamps; "
            "subtract an offset from them, round them with X.astype(float), or pass X dense"
        )
    return doubles


@dataclass(frozen=True, eq=False)
class Columns:
    """Sparse points without the columns that are zero throughout, on which no cost depends."""

    matrix: Csr
    used: NDArray[np.intp]  # the input's column for each of those in `matrix`
    width: int  # of the input

    @classmethod
    def in_use(cls, X: Csr) -> "Columns":
        used = np.flatnonzero(np.bincount(X.indices)) if X.nnz else np.zeros(1, np.intp)
        return cls(X if len(used) == X.shape[1] else X[:, used], used, X.shape[1])

    def widen(self, centers: Doubles) -> Doubles:
        if len(self.used) == self.width:
            return centers
        wide = np.zeros((len(centers), self.width))
        wide[:, self.used] = centers
        return wide


def without_offsets(X: Csr) -> tuple[Csr, Doubles]:
    """X less an origin, and that origin. Only numbers within a factor of two move: they do so exactly."""
    origin = np.zeros(X.shape[1])
    full = np.flatnonzero(np.bincount(X.indices, minlength=X.shape[1]) == X.shape[0])
    values = X[:, full].toarray()
    low, high = values.min(axis=0), values.max(axis=0)
    origin[full] = np.select([high / 2 <= low, high <= low / 2], [low, high])
    return with_values(X, X.data - origin[X.indices]), origin


def with_values(X: Csr, values: Doubles) -> Csr:
    return type(X)((values, X.indices, X.indptr), X.shape)


def clusters_are_points(X: Csr, labels: NDArray[Any]) -> bool:
    """Whether each cluster is one repeated row. A computed cost of 0 may have underflowed."""
    _, first, cluster = np.unique(labels, return_index=True, return_inverse=True)
    lengths = np.diff(X.indptr)
    return np.array_equal(lengths, lengths[first[cluster]]) and not (X[first[cluster]] != X).nnz


def squared_distances(X: Csr, centers: Doubles) -> Iterator[Doubles]:
    """(rows, k), for one batch of rows after the other."""
    from .. import _core

    shrink = max(0, math.frexp(max(centers.max(), -centers.min()))[1] - _LARGEST_EXPONENT)
    if shrink:
        X, centers = with_values(X, np.ldexp(X.data, -shrink)), np.ldexp(centers, -shrink)
    step = max(_BATCH_DISTANCES // len(centers), X.shape[1])  # each batch also reads all centers
    for start in range(0, X.shape[0], step):
        yield np.ldexp(_core.sparse_distances(X[start : start + step], centers).T, 2 * shrink)


def nearest_to_sparse(X: Csr, centers: Doubles) -> tuple[NDArray[np.int32], Doubles]:
    """Each row's nearest center and squared distance."""
    batches = [(squares.argmin(axis=1), squares.min(axis=1)) for squares in squared_distances(X, centers)]
    labels, least = map(np.concatenate, zip(*batches, strict=True))
    return labels.astype(np.int32), least
