"""A result in the terms of the file that it is for."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._breaks import find_breaks
from .._certificate import Certificate
from .._files.dataset import Dataset
from .._files.model import Model
from .._files.output import distinct
from .._files.table import frame_of
from .._result import Result
from .problem import Problem


def in_file_order(data: Dataset, labels: NDArray[np.int32]) -> pd.arrays.IntegerArray:
    """One label for each data row of the file, with NA for the dropped ones."""
    placed, dropped = np.zeros(data.n_rows, dtype=np.int64), np.ones(data.n_rows, dtype=bool)
    placed[data.rows] = labels
    dropped[data.rows] = False
    return pd.arrays.IntegerArray(placed, dropped)


@dataclass(frozen=True, eq=False)
class Clusters:
    problem: Problem
    result: Result

    @property
    def k(self) -> int:
        return len(self.result.centers)

    @property
    def certificate(self) -> Certificate:
        return replace(self.result.certificate, source=self.problem.record())

    @cached_property
    def model(self) -> Model:
        return Model.of(self.problem.reading, self.problem.options, self.result.labels, self.k)

    @property
    def centers(self) -> NDArray[np.float64]:
        """In the file's units."""
        return (
            self.model.origin + self.model.centers if "scale" in self.problem.options else self.result.centers
        )

    def centers_table(self) -> pd.DataFrame:
        names = self.problem.data.feature_names
        columns = [np.arange(self.k), self.result.sizes, *self.centers.T]
        return frame_of([*distinct(["cluster", "rows"], taken=names), *names], columns)

    def _one_column(self) -> tuple[NDArray[Any], NDArray[np.int32]]:
        """The values and the labels of the rows that count."""
        data, labels = self.problem.data, self.result.labels
        counts = (labels >= 0) & (True if data.weights is None else data.weights > 0)
        return np.asarray(data.unscaled)[counts, 0], labels[counts]

    @property
    def breaks(self) -> NDArray[np.float64] | None:
        """In the file's units."""
        if self.result.breaks is None or "scale" not in self.problem.options:
            return self.result.breaks
        values, labels = self._one_column()
        return find_breaks(values.astype(float), labels, self.centers[:, 0])

    @property
    def ranges(self) -> list[dict[str, Any]] | None:
        """For one feature, each cluster's least and greatest value, in ascending order."""
        if self.problem.data.X.shape[1] > 1:
            return None
        values, labels = self._one_column()
        values = pd.Series(values if values.dtype == object else values.astype(float))
        found = values.groupby(labels).agg(["min", "max"]).sort_values(["min", "max"])
        return found.rename_axis("cluster").reset_index().to_dict("records")
