"""A study's output folder: CSV tables, figures, and one HTML page that needs none of them."""

import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from .._files.output import write_csv
from .._report.page import Page, describe_scaling, list_names, plain_rows, provenance
from .._storage.whole import write_whole
from ..plot import Figure, name_features
from .data import Data


class Report(Page):
    """Every file's name starts with `name`, so that both studies can share a folder."""

    def __init__(self, folder: str | os.PathLike[str], name: str, datasets: Iterable[Data]) -> None:
        """Fails now, and not after the work, if the folder cannot be written or holds an input to lose."""
        super().__init__()
        self.folder, self.name = Path(folder), name
        self._datasets = list(datasets)
        self.folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=self.folder).close()
        for path in (data.path for data in self._datasets if data.path and data.path.exists()):
            if any(path.samefile(old) for old in self.folder.glob(f"{name}-*.csv") if old.exists()):
                raise ValueError(f"the output could overwrite the input {path}; choose another folder")

    def csv(self, name: str, table: pd.DataFrame) -> None:
        write_csv(self.folder / f"{self.name}-{name}.csv", map(str, table.columns), plain_rows(table))

    def figure(self, name: str, figure: Figure, description: str) -> None:
        safe_name = re.sub(r"[^\w-]+", "_", name)[:60]
        write_whole(self.folder / f"{self.name}-{safe_name}.png", self.picture(figure, description))

    def method(self, seed: int) -> None:
        self.heading("How this was made")
        lines = [
            (
                data.name,
                list_names(name_features(data.X, data.feature_names, data.X.shape[1])),
                describe_scaling(data.scale),
            )
            for data in self._datasets
        ]
        if lines:
            self.table(pd.DataFrame(lines, columns=["dataset", "features", "scaling"]))
        self.facts(provenance(seed))

    def write(self, title: str) -> Path:
        path = self.folder / f"{self.name}.html"
        write_whole(path, self.document(title).encode())
        return path
