"""`mssc.read`: from a file to the matrix that is clustered."""

import codecs
import csv
import os
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._input.points import hold_points
from . import formats, roles
from .delimited import Dialect
from .roles import Column
from .table import Table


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


def read(
    path: str | os.PathLike[str],
    *,
    label: Column | None = None,
    drop: Column | Iterable[Column] = (),
    keep: Column | Iterable[Column] = (),
    features: Column | Iterable[Column] | None = None,
    weight: Column | None = None,
    missing: str = "rows",
    scale: str | None = None,
    header: bool | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
) -> Dataset:
    """Read a CSV, TSV, ARFF, .npy or `n d` text file.

    Class, id and text columns do not become features. Whatever is left out is listed in
    `Dataset.notes` and raises a `ReadWarning`. An ambiguous file raises a `ValueError` that
    names the option to set.

    Parameters
    ----------
    label, weight : name or position (from 0)
        The column of classes (by default found from its name or its text), and of row weights.
    drop, keep, features : names or positions
        Columns to leave out; to use whatever they look like; or the only ones to use.
    missing : "rows", "columns" or "error"
        What to drop when values are missing.
    scale : None, "standard" or "minmax"
        Give each feature mean 0 and variance 1, or the range 0 to 1.
    header, sep, decimal
        Whether the table has names, its separator (" " for any spaces) and its decimal mark.
        By default they are found from the file.
    encoding
        The file's text encoding.
    """
    _check_choice("missing", missing, ("rows", "columns", "error"))
    _check_choice("scale", scale, (None, "standard", "minmax"))
    _check_choice("decimal", decimal, (None, ".", ","))
    if sep is not None and len(sep) != 1:
        raise ValueError(f"`sep` must be one character, got {sep!r}")
    check_encoding(encoding)
    named = {"label": label, "weight": weight, "drop": drop, "keep": keep, "features": features}
    with naming(path):
        table = formats.load(Path(path), encoding, Dialect(header, sep, decimal))
        given = {option: roles.locate(table, columns, option) for option, columns in named.items()}
        dataset = _assemble(table, roles.assign(table, given), missing, scale)
    for note in dataset.notes:
        warnings.warn(f"{os.fspath(path)}: {note}", ReadWarning, stacklevel=2)
    return dataset


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Put the file's name before any complaint about its content."""
    try:
        yield
    except UnicodeError as error:
        cause = f"not text in the expected encoding ({error}); save it as UTF-8, or set `encoding`"
        raise ValueError(f"{os.fspath(path)}: {cause}") from None
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from None


def check_encoding(encoding: str) -> None:
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise ValueError(f"`encoding` must name a text encoding, such as cp1252, got {encoding!r}") from None


def _check_choice(option: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise ValueError(f"`{option}` must be one of {', '.join(map(repr, choices))}, got {value!r}")


def _assemble(table: Table, use: roles.Roles, missing: str, scale: str | None) -> Dataset:
    if not table.columns or not len(table.columns[0]):
        raise ValueError("the file has no rows")
    n_rows = len(table.columns[0])
    values = {j: table.numbers(j) for j in [*use.features, use.weight] if j is not None}
    features, complete = _drop_missing(table, values, use.features, missing)
    if not features:
        raise ValueError("; ".join(["no column of numbers is left to cluster", *table.notes[:5]]))
    if not complete.any():
        raise ValueError("every row has a missing value; `drop` the emptiest columns")
    rows = np.flatnonzero(complete)
    kept = slice(None) if len(rows) == n_rows else rows
    X = np.column_stack([table.unrounded(j, values[j])[kept] for j in features])
    labels = None if use.label is None else classes(table, use.label)[kept]
    return Dataset(
        X=X if scale is None else _scaled(hold_points(X).values, scale),
        labels=labels,
        feature_names=[table.name(j) for j in features],
        rows=rows,
        n_rows=n_rows,
        label_name=None if use.label is None else table.name(use.label),
        weights=None if use.weight is None else values[use.weight][kept],
        k=table.k,
        notes=tuple(table.notes),
    )


def _drop_missing(
    table: Table, values: dict[int, NDArray[np.float64]], features: list[int], missing: str
) -> tuple[list[int], NDArray[np.bool_]]:
    """The features that stay, and whether each row does."""
    holes = {j: hole for j, column in values.items() if (hole := np.isnan(column)).any()}
    if missing == "error" and holes:
        j = min(holes, key=lambda j: holes[j].argmax())
        raise ValueError(f"{table.place(int(holes[j].argmax()))}: {table.mention(j)} has no value")
    if missing == "columns":
        gone = [j for j in features if holes.pop(j, None) is not None]
        table.notes += [f"left out {table.mention(j)}: it has missing values" for j in gone]
        features = [j for j in features if j not in gone]
    if not holes:
        return features, np.ones(len(table.columns[0]), dtype=bool)
    lost = np.logical_or.reduce(list(holes.values()))
    table.notes.append(
        f"dropped {lost.sum()} of {len(lost)} rows for missing values in "
        f"{some([repr(table.name(j)) for j in holes])} (counted from 0: {some(np.flatnonzero(lost)[:11])})"
    )
    return features, ~lost


def some(items: Iterable[object]) -> str:
    texts = list(map(str, items))
    return ", ".join(texts[:10]) + (", ..." if len(texts) > 10 else "")


def classes(table: Table, j: int) -> NDArray[Any]:
    """A column as labels: integers if every cell is one, else text with "" where it is missing."""
    column = table.columns[j]
    if table.is_parsed(j) and (column == np.rint(column)).all() and np.abs(column).max() < 2**63:
        return column.astype(np.int64)
    spellings: dict[str, str] = {}
    if absent := pd.isna(column).sum():
        table.notes.append(f"{table.mention(j)} has no class in {absent} of {len(column)} rows")
    for word in table.distinct(j):
        other = spellings.setdefault(unicodedata.normalize("NFKC", word).casefold().rstrip("."), word)
        if len(word) > 1 and other != word:
            table.notes.append(f"{other!r} and {word!r} in {table.mention(j)} count as different classes")
    return table.words(j)


def _scaled(X: NDArray[np.float64], scale: str) -> NDArray[np.float64]:
    # Going through the range first keeps squares finite and constant columns exactly 0.
    X = X - X.min(axis=0)
    X /= np.where(X.any(axis=0), X.max(axis=0), 1)
    if scale == "standard":
        X = (X - X.mean(axis=0)) / np.where(X.any(axis=0), X.std(axis=0), 1)
    return X
