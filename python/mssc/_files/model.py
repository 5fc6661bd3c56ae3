"""Centers in the file's own units, and the model file from which new rows are assigned to them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._input.points import hold_points, nearest_centers
from .._storage.whole import write_whole
from .dataset import Dataset, Reading, open_table, warn
from .features import Cells, feature_names, folded, some
from .roles import locate
from .source import naming
from .table import Table

_FORMAT = "mssc-model"
_VERSION = 1
_INHERITED = ("header", "decimal")  # what had to be said about one file is likely true of the next

Doubles = NDArray[np.float64]


def original_centers(data: Dataset, labels: NDArray[np.int32], k: int) -> tuple[Doubles, Doubles]:
    """The clusters' means before any scaling, as an origin and their offsets from it."""
    from scipy.sparse import csr_array

    points = hold_points(data.unscaled)
    rows = np.flatnonzero(labels >= 0)
    weights = np.ones(len(rows)) if data.weights is None else data.weights[rows]
    members = csr_array((weights, (labels[rows], rows)), shape=(k, len(labels)))
    return points.origin, members @ points.values / members.sum(axis=1)[:, None]


@dataclass(frozen=True, eq=False)
class Model:
    columns: list[str | int]  # the names of those that were clustered, or positions where no name tells
    values: list[list[str] | None]  # for each column, its values if it is one-hot encoded
    width: int  # of the whole table
    reading: dict[str, Any]
    scales: Doubles  # (d,)
    origin: Doubles  # (d,) zero, unless doubles would round the centers
    centers: Doubles  # (k, d) in the file's units, measured from the origin

    @classmethod
    def of(cls, found: Reading, options: Mapping[str, Any], labels: NDArray[np.int32], k: int) -> "Model":
        return cls(
            found.table.keys(found.roles.features),
            [found.values.get(j) for j in found.roles.features],
            len(found.table.names),
            {name: options[name] for name in _INHERITED if name in options},
            np.asarray(found.data.scales),
            *original_centers(found.data, labels, k),
        )

    def save(self, path: Path) -> None:
        content = {"format": _FORMAT, "version": _VERSION} | vars(self)
        write_whole(path, json.dumps(content, default=np.ndarray.tolist).encode() + b"\n")

    @classmethod
    def load(cls, path: Path) -> "Model":
        try:
            content = json.loads(path.read_bytes())
            if (content.pop("format"), content.pop("version")) != (_FORMAT, _VERSION):
                raise ValueError
            arrays = {name: np.array(content[name], dtype=float) for name in ("scales", "origin", "centers")}
            model = cls(**content | arrays | {"reading": dict(content["reading"])})
            d = sum(len(v) if v else 1 for _, v in zip(model.columns, model.values, strict=True))
            fits = model.scales.shape == model.origin.shape == model.centers.shape[1:] == (d,)
            if not fits or not all(np.isfinite(a).all() for a in arrays.values()) or not model.scales.all():
                raise ValueError
        except (ValueError, TypeError, LookupError, AttributeError):
            raise ValueError(
                f"{path} is not a model that this mssc reads; `model` makes solve write one"
            ) from None
        return model

    def predict(self, path: Path, options: Mapping[str, Any]) -> tuple[Table, Dataset, NDArray[np.int32]]:
        """A file's table, its features in their own units, and the nearest center for each of their rows."""
        table = open_table(path, self.reading | dict(options))
        with naming(path):
            features = self._find_columns(table)
            values = {j: known for j, known in zip(features, self.values, strict=True) if known}
            cells = Cells(table, (j for j in features if j not in values), values)
            cells.drop_missing(features, options.get("missing") or "rows")
            X = cells.matrix(features, values)
        for j, known in values.items():
            keys = set(map(folded, known))
            if unknown := [word for word in cells.words[j].categories if folded(word) not in keys]:
                table.notes.append(
                    f"{table.mention(j)} has values new to the model: {some(map(repr, unknown))}"
                )
        warn(path, table.notes)
        points = hold_points(X).measured_from(self.origin)
        labels, _ = nearest_centers(points / self.scales, self.centers / self.scales)
        names = feature_names(table, features, values)
        return table, Dataset(X, None, names, cells.rows, len(table), notes=tuple(table.notes)), labels

    def _find_columns(self, table: Table) -> list[int]:
        width = len(table.names)
        if width != self.width and any(isinstance(column, int) for column in self.columns):
            if width != len(self.columns):
                raise ValueError(f"it has {width} columns, and the model's file had {self.width}")
            return list(range(width))
        known = {name.casefold() for name in table.names}
        if absent := [c for c in self.columns if isinstance(c, str) and c.casefold() not in known]:
            raise ValueError(
                f"it lacks the model's column{'s' * (len(absent) > 1)} {some(map(repr, absent))}"
            )
        found = locate(table, {"features": self.columns})["features"]
        if len(found) != len(self.columns):
            raise ValueError("it has several columns with the name of one of the model's")
        return found
