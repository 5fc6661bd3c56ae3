"""Files that give a label for each row of a data file."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .dataset import Dataset
from .features import classes
from .formats import load
from .names import is_class_name
from .source import naming
from .table import Dialect


def read_labels(path: Path, dataset: Dataset, encoding: str | None) -> NDArray[Any]:
    """The labels of `dataset.X`, from a file with one for each data row or for each row that was kept."""
    with naming(path):
        table = load(path, Dialect(encoding=encoding))
        counts = dataset.n_rows, len(dataset.X)
        if (
            len(table.names) == 1 and table.names[0] in table.words(0).categories
        ):  # the first word is a label too
            table = load(path, Dialect(header=False, encoding=encoding))
        named = [j for j, name in enumerate(table.names) if is_class_name(name)]
        others = [j for j, name in enumerate(table.names) if name not in ("", "row")]
        candidates = named or others or range(len(table.names))
        if len(candidates) != 1:
            raise ValueError("expected one column of labels, or one that is named 'cluster' or 'label'")
        j = candidates[0]
        if (count := len(table.columns[j])) not in counts:
            raise ValueError(f"there are {count} labels for {dataset.n_rows} rows")
        if "row" in table.names and (table.numbers(table.names.index("row")) != np.arange(count)).any():
            raise ValueError("its column 'row' must count up from 0")
        words = table.words(j)
        return classes(table, j, words[dataset.rows] if count == dataset.n_rows else words)
