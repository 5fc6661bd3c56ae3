"""`mssc.profile`: each cluster in the table's own units."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from ._input.arrays import check_weights
from ._input.clusters import LEFT_OUT, sort_clusters
from ._result import Result

Doubles = NDArray[np.float64]


def profile(
    table: Any, labels: ArrayLike | Result, *, sample_weight: ArrayLike | None = None
) -> pd.DataFrame:
    """Describe each cluster in the units of `table`, which may have columns that were not clustered.

    Args:
        table: A DataFrame, or an array or sparse matrix. Missing cells are skipped.
        labels: A Result, or one label of any type for each row, by position. A row whose label is
            missing is skipped.
        sample_weight: (n,) weights, for the shares and the means.

    Returns:
        A row for each cluster, by ascending label, and then the row -1 if rows were left out. The columns
        are "rows" and "share", and then the table's in their order. One of numbers, dates or booleans gives
        its mean. One of text gives its most common value and, as "NAME share", the share that has it.
        Text in which no value repeats, such as names or ids, describes no cluster and is left out.
    """
    found = summarise(table, labels, sample_weight)
    taken = {column.name for column in found.columns}

    def unused(name: str) -> str:
        return unused(name + "_") if name in taken else name

    parts: list[tuple[Any, Any]] = [(unused("rows"), found.rows), (unused("share"), found.shares)]
    for column in found.columns:
        if isinstance(column, Amounts):
            parts.append((column.name, column.restored(column.means)))
        else:
            values, shares = column.most_common()
            parts += [(column.name, values), (unused(f"{column.name} share"), shares)]
    frame = pd.DataFrame({position: values for position, (_, values) in enumerate(parts)})
    return frame.set_axis([name for name, _ in parts], axis="columns").set_axis(found.clusters)


@dataclass(frozen=True, eq=False)
class Amounts:
    """A column of numbers, dates or booleans. `overall` and `spread` are of the rows in clusters."""

    name: Any
    means: Doubles
    overall: float
    spread: float  # the standard deviation
    dtype: Any

    def restored(self, means: Doubles) -> Any:
        """Dates and durations are averaged as seconds."""
        if self.dtype.kind == "m":
            return pd.to_timedelta(means, unit="s")
        if self.dtype.kind == "M":
            return pd.to_datetime(means.round(), unit="s", utc=True).tz_convert(
                getattr(self.dtype, "tz", None)
            )
        return means


@dataclass(frozen=True, eq=False)
class Categories:
    """A column of text. Shares are of the rows that have a value."""

    name: Any
    values: NDArray[np.object_]
    shares: sparse.csr_array  # (clusters, values)
    overall: Doubles  # of the rows in clusters

    def most_common(self) -> tuple[NDArray[np.object_], Doubles]:
        shares = self.shares.max(axis=1).toarray().ravel()
        values = self.values[np.asarray(self.shares.argmax(axis=1)).ravel()]
        return np.where(shares > 0, values, np.array(None)), np.where(shares > 0, shares, np.nan)


@dataclass(frozen=True, eq=False)
class Summary:
    """Each array has an entry for each cluster, and a last one if rows were left out."""

    clusters: pd.Index
    rows: NDArray[np.intp]
    shares: Doubles  # of the weight
    columns: list[Amounts | Categories]


def summarise(
    table: Any, labels: ArrayLike | Result, sample_weight: ArrayLike | None, names: list[str] | None = None
) -> Summary:
    """`names` replace those of the table's columns."""
    table = table if sparse.issparse(table) else _as_frame(table)
    groups = _Groups(labels.labels if isinstance(labels, Result) else labels, table.shape[0], sample_weight)
    if sparse.issparse(table):
        columns: list[Any] = groups.sparse_amounts(sparse.csr_array(table, dtype=float))
    else:
        columns = [groups.describe(name, values) for name, values in table.items()]
    if names is not None:
        columns = [column and replace(column, name=name) for column, name in zip(columns, names, strict=True)]
    shares = _ratio(groups.totals, groups.totals.sum())
    return Summary(groups.index, groups.rows, shares, [column for column in columns if column is not None])


def _as_frame(table: Any) -> pd.DataFrame:
    if not hasattr(table, "columns") and not np.iterable(table):
        raise TypeError(f"table must be a DataFrame or an array, got {table!r}")
    if isinstance(table, pd.DataFrame):
        return table.infer_objects()
    if hasattr(table, "to_pandas"):  # Polars or Arrow
        return _as_frame(table.to_pandas())
    frame = pd.DataFrame(table).infer_objects()
    return frame.add_prefix("feature ") if isinstance(frame.columns, pd.RangeIndex) else frame


def _ratio(top: Any, bottom: Any) -> Any:
    """NaN where there is nothing to average."""
    return top / np.where(bottom > 0, bottom, np.nan)


class _Groups:
    """Sums over the rows of each cluster."""

    def __init__(self, labels: Any, n: int, sample_weight: ArrayLike | None) -> None:
        if np.shape(labels) != (n,):
            raise ValueError(f"labels must have one label for each of {n} rows, got shape {np.shape(labels)}")
        given = pd.Series(labels)
        rows = np.flatnonzero(given.notna())
        if not len(rows):
            raise ValueError("labels has no label for any row")
        known = given.iloc[rows].convert_dtypes()  # a missing label turns whole numbers into floats
        codes, names = sort_clusters(known.to_numpy(), len(rows))
        weights = check_weights(sample_weight, n)[rows]
        self.index = pd.Index([*names.tolist(), *[LEFT_OUT] * bool(codes.min() < 0)], name="cluster")
        self.clustered = slice(len(names))
        self.inside = np.zeros(n)
        self.inside[rows] = weights * (codes != LEFT_OUT)
        codes = codes % len(self.index)
        self.rows = np.bincount(codes)
        self.totals = np.bincount(codes, weights)
        self.members = sparse.csr_array((weights, (codes, rows)), shape=(len(self.index), n))

    def describe(self, name: Any, column: pd.Series) -> Amounts | Categories | None:
        dtype = column.dtype
        if dtype.kind == "M":
            column = column - pd.Timestamp(0, tz=column.dt.tz)
        if dtype.kind in "mM":
            column = column.dt.total_seconds()
        elif pd.api.types.infer_dtype(column) in ("decimal", "mixed-integer-float"):
            column = column.astype(float)
        if column.dtype.kind in "biuf":
            return self._amounts(name, column.to_numpy(float, na_value=np.nan), dtype)
        return self._categories(name, column)

    def _amounts(self, name: Any, values: Doubles, dtype: Any) -> Amounts:
        known = np.isfinite(values)
        values, weights = np.where(known, values, 0), self.inside * known
        overall = _ratio(weights @ values, weights.sum())
        with np.errstate(over="ignore", invalid="ignore"):
            spread = np.sqrt(_ratio(weights @ (values - overall) ** 2, weights.sum()))
        means = _ratio(self.members @ values, self.members @ known.astype(float))
        return Amounts(name, means, float(overall), float(spread), dtype)

    def sparse_amounts(self, X: sparse.csr_array) -> list[Amounts]:
        means = _ratio((self.members @ X).toarray().T, self.totals)
        overall = _ratio(self.inside @ X, self.inside.sum())
        spread = np.sqrt(np.maximum(_ratio(self.inside @ X.power(2), self.inside.sum()) - overall**2, 0))
        return [Amounts(f"feature {j}", means[j], overall[j], spread[j], X.dtype) for j in range(X.shape[1])]

    def _categories(self, name: Any, column: pd.Series) -> Categories | None:
        try:
            codes, values = pd.factorize(column)
        except TypeError:  # cells such as lists
            codes, values = pd.factorize(column.map(str, na_action="ignore"))
        rows = np.flatnonzero(codes >= 0)
        if len(values) == len(rows):
            return None
        has = sparse.csr_array((np.ones(len(rows)), (rows, codes[rows])), shape=(len(codes), len(values)))
        shares = (self.members @ has).sorted_indices()  # so that a tie goes to the value that comes first
        overall = shares[self.clustered].sum(axis=0)
        shares.data = _ratio(shares.data, np.repeat(shares.sum(axis=1), np.diff(shares.indptr)))
        return Categories(name, np.asarray(values, object), shares, _ratio(overall, overall.sum()))
