"""`mssc.read`: from a file to the matrix that is clustered."""

import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._input.points import hold_points
from . import formats, roles
from .features import Cells, Values, classes, feature_names, scaled, unified
from .roles import Column, Columns, Roles
from .source import check_encoding, name_of, naming
from .table import Dialect, Table, frame_of

_CHOICES = {
    "missing": (None, "rows", "columns", "error"),
    "scale": (None, "standard", "minmax"),
    "decimal": (None, ".", ","),
}


class ReadWarning(UserWarning):
    """Part of a file was left out, or a column may not be what it was taken for."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """The numbers in a file, and what else it says about its rows."""

    X: NDArray[Any] = field(repr=False)  # doubles, unless those would round whole numbers or long doubles
    labels: NDArray[Any] | None = field(repr=False)  # the class column: integers, or text ("" if missing)
    feature_names: list[str]
    rows: NDArray[np.intp] = field(repr=False)  # for each row of X, its data row in the file, from 0
    n_rows: int  # data rows in the file, dropped ones included
    label_name: str | None = None
    weights: NDArray[np.float64] | None = field(default=None, repr=False)
    k: int | None = None  # the number of clusters, if the file states one
    notes: tuple[str, ...] = ()
    demand: NDArray[np.float64] | None = field(default=None, repr=False)
    groups: NDArray[Any] | None = field(default=None, repr=False)
    unscaled: NDArray[Any] | None = field(default=None, repr=False)  # X in the file's units
    scales: NDArray[np.float64] | None = field(default=None, repr=False)  # what each feature was divided by


@dataclass(frozen=True, eq=False)
class Reading:
    """A Dataset with the table that it came from."""

    data: Dataset
    table: Table
    roles: Roles
    values: Values

    def described(self) -> pd.DataFrame:
        """The rows that are clustered, with the columns that can describe a cluster."""
        table, use = self.table, self.roles
        shown = [j for j in range(len(table.names)) if j not in use.ignored]
        named = {*use.one_hot, use.label, use.groups}

        def column(j: int) -> Any:
            if j not in named and not table.holds_words(j):
                with suppress(ValueError):  # a bad cell matters only in a feature
                    return table.numbers(j)
            return unified(table, j, []) if j in (*use.one_hot, use.groups) else table.words(j)

        return frame_of(map(table.name, shown), (column(j)[self.data.rows] for j in shown))


def read(
    path: str | os.PathLike[str],
    *,
    label: Column | None = None,
    drop: Columns = (),
    keep: Columns = (),
    features: Columns | None = None,
    one_hot: Columns | bool = (),
    weight: Column | None = None,
    demand: Column | None = None,
    groups: Column | None = None,
    missing: str = "rows",
    scale: str | None = None,
    sheet: str | int | None = None,
    header: bool | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Read a text table, a workbook, or a Parquet, ARFF or NumPy file. "-" is standard input.

    Class, id and text columns do not become features. Whatever is left out is listed in
    `Dataset.notes` and raises a `ReadWarning`. An ambiguous file raises a `ValueError` that
    names the option to set.

    Parameters
    ----------
    label, weight, demand, groups : name or position (from 0)
        The column of classes (by default found from its name or its text); and those of the row
        weights, the demands and the groups for `mssc.solve`.
    drop, keep, features : names or positions
        Columns to leave out; to use whatever they look like; or the only ones to use.
    one_hot : names or positions, or True
        Columns that become a feature of 0 and 1 for each value. True: all text columns with few values.
    missing : "rows", "columns" or "error"
        What to drop when values are missing.
    scale : None, "standard" or "minmax"
        Give each numeric feature mean 0 and variance 1, or the range 0 to 1.
    sheet : name or position
        A workbook's sheet, or the name of an array in a .npz file.
    header, sep, decimal, encoding
        Whether the table has names, its separator (" " for any spaces), its decimal mark and its
        text encoding. By default they are found from the file.
    """
    options = dict(locals())
    return open_file(options.pop("path"), options).data


def open_file(path: str | os.PathLike[str], options: Mapping[str, Any]) -> Reading:
    """`options` has any of the keywords of `read`."""
    table = open_table(path, options)
    with naming(path):
        reading = _assemble(table, roles.assign(table, options), options)
    warn(path, table.notes)
    return reading


def open_table(path: str | os.PathLike[str], options: Mapping[str, Any]) -> Table:
    for option, choices in _CHOICES.items():
        if options.get(option) not in choices:
            allowed = ", ".join(map(repr, choices[1:]))
            raise ValueError(f"`{option}` must be one of {allowed}, got {options[option]!r}")
    dialect = Dialect(*map(options.get, Dialect._fields))
    if dialect.sep is not None and len(dialect.sep) != 1:
        raise ValueError(f"`sep` must be one character, got {dialect.sep!r}")
    check_encoding(dialect.encoding)
    with naming(path):
        return formats.load(Path(path), dialect)


def warn(path: str | os.PathLike[str], notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(f"{name_of(path)}: {note}", ReadWarning, stacklevel=4)


def _assemble(table: Table, use: Roles, options: Mapping[str, Any]) -> Reading:
    numeric = [*(j for j in use.features if j not in use.one_hot), use.weight, use.demand]
    textual = [*sorted(use.one_hot), use.groups]
    cells = Cells(table, (j for j in numeric if j is not None), (j for j in textual if j is not None))
    missing = options.get("missing") or "rows"
    use.features = cells.drop_missing(use.features, missing, needed=(use.weight, use.demand, use.groups))
    values = {j: cells.values(j) for j in use.features if j in use.one_hot}
    X = unscaled = cells.matrix(use.features, values)
    scales = np.ones(X.shape[1])
    if options.get("scale"):
        widths = [len(values[j]) if j in values else 1 for j in use.features]
        encoded = np.repeat([j in values for j in use.features], widths)
        X, scales = scaled(hold_points(X).values, options["scale"], encoded)
    for j in (use.weight, use.demand):
        if j is not None and (negative := cells.numbers[j] < 0).any():
            raise ValueError(f"{table.place(int(negative.argmax()))}: {table.mention(j)} is negative")
    labels = None if use.label is None else classes(table, use.label, cells.kept(table.words(use.label)))
    data = Dataset(
        X=X,
        labels=labels,
        feature_names=feature_names(table, use.features, values),
        rows=cells.rows,
        n_rows=len(table),
        label_name=None if use.label is None else table.name(use.label),
        weights=None if use.weight is None else cells.kept(cells.numbers[use.weight]),
        k=table.k,
        notes=tuple(table.notes),
        demand=None if use.demand is None else cells.kept(cells.numbers[use.demand]),
        groups=None if use.groups is None else np.asarray(cells.kept(cells.words[use.groups]), dtype=object),
        unscaled=unscaled,
        scales=scales,
    )
    return Reading(data, table, use, values)
