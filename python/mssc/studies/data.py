"""The named data sets that a study runs on."""

import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._files.dataset import Dataset, read
from .._input.arrays import check_labels
from .._input.points import Points, hold_points


@dataclass(frozen=True, eq=False)
class Data:
    name: str
    points: Points = field(repr=False)
    classes: np.ndarray | None = field(repr=False)
    rows: np.ndarray = field(repr=False)  # in the file, from 0
    feature_names: list[str] | None = None
    notes: tuple[str, ...] = ()
    path: Path | None = None
    scale: str | None = None

    @cached_property
    def X(self) -> np.ndarray:
        return np.asarray(self.points)

    @property
    def truth(self) -> np.ndarray:
        """The classes as numbers."""
        return check_labels(self.classes, len(self.X), "labels")

    @property
    def n_classes(self) -> int:
        return 0 if self.classes is None else len(pd.unique(self.classes))


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _is_pair(source: object) -> bool:
    return isinstance(source, tuple) and len(source) == 2 and np.ndim(source[0]) > 0


def named(data: Any) -> dict[str, Any]:
    """The sources by name. A file is named by its stem, or by its path where stems clash."""
    if isinstance(data, Mapping):
        return {str(name): source for name, source in data.items()}
    if _is_path(data) or _is_pair(data) or hasattr(data, "shape") or not isinstance(data, Iterable):
        data = [data]
    sources = list(data)
    if sources and not any(
        _is_path(s) or _is_pair(s) or isinstance(s, Dataset) or np.ndim(s) > 1 for s in sources
    ):
        sources = [sources]  # the rows of one data set
    stems = Counter(Path(source).stem for source in set(filter(_is_path, sources)))

    def name(position: int, source: Any) -> str:
        if not _is_path(source):
            return f"data {position}"
        return Path(source).stem if stems[Path(source).stem] == 1 else os.fspath(source)

    return {name(position, source): source for position, source in enumerate(sources, 1)}


def _open(name: str, source: Any, reading: Mapping[str, Any]) -> Data:
    path = Path(source) if _is_path(source) else None
    scale = reading.get("scale") if path else None
    if path is not None:
        source = read(path, **reading)
    if isinstance(source, Dataset):
        if source.weights is not None:
            raise ValueError("the studies take no row weights")
        X, labels, rows = source.X, source.labels, source.rows
        features, notes = source.feature_names, source.notes
        if scale is None and source.scales is not None and (source.scales != 1).any():
            scale = "each feature was scaled when its file was read"
    else:
        X, labels = source if _is_pair(source) else (source, None)
        features, notes, rows = list(map(str, getattr(X, "columns", ()))), (), np.arange(len(X))
    points = hold_points(X)
    n = len(rows)
    if labels is not None:
        labels = np.asarray(labels, dtype=object)
        if labels.shape != (n,):
            raise ValueError(f"there must be one label for each of {n} rows, got shape {labels.shape}")
        known = ~pd.isna(labels)
        known[known] = labels[known] != ""
        if not known.any():
            labels = None
        elif not known.all():
            notes += (f"left out {(~known).sum()} of {n} rows: they have no class",)
            warnings.warn(f"{name}: {notes[-1]}", stacklevel=2)
            points, labels, rows = points.take(known), labels[known], rows[known]
    classes = None if labels is None else labels.astype(str)
    return Data(name, points, classes, rows, features or None, notes, path, scale)


def load(
    sources: Mapping[str, Any], reading: Mapping[str, Any], check: Callable[[Data], object]
) -> tuple[dict[str, Data], dict[str, str]]:
    """The data sets that can be read and pass `check`, and what is wrong with each of the others."""
    usable, skipped = {}, {}
    for name, source in sources.items():
        try:
            check(data := _open(name, source, reading))
            usable[name] = data
        except (OSError, ValueError, TypeError) as error:
            skipped[name] = str(error)
    faults = [
        fault if _names(fault, sources[name]) else f"{name}: {fault}" for name, fault in skipped.items()
    ]
    if skipped and not usable:
        raise ValueError("; ".join(faults))
    for fault in faults:
        warnings.warn(f"skipped {fault}", stacklevel=3)
    return usable, skipped


def _names(message: str, source: Any) -> bool:
    return _is_path(source) and os.fspath(source) in message


def setting_for(name: str, setting: Any) -> Any:
    """A setting is one value for all data sets, or a mapping from their names."""
    return setting.get(name) if isinstance(setting, Mapping) else setting


def check_names(names: Iterable[str], sources: Mapping[str, Any], argument: str) -> None:
    for name in names:
        if name not in sources:
            raise ValueError(f"{argument} names {name!r}, but the data sets are {', '.join(sources)}")


def describe(datasets: Iterable[Data]) -> pd.DataFrame:
    rows = [(data.name, *data.X.shape, data.n_classes or None, "; ".join(data.notes)) for data in datasets]
    table = pd.DataFrame(rows, columns=["dataset", "rows", "features", "classes", "notes"])
    return table.astype({"classes": "Int64"})


def labels_table(datasets: Iterable[Data], labels: Mapping[str, Mapping[str, np.ndarray]]) -> pd.DataFrame:
    """One line for each row of each data set: its class, and its cluster in each of the named `labels`."""
    tables = [
        pd.DataFrame({"dataset": data.name, "row": data.rows, "class": data.classes}).join(
            pd.DataFrame(labels[data.name], dtype="Int64")
        )
        for data in datasets
    ]
    return pd.concat(tables, ignore_index=True)
