"""A study's output folder: CSV tables, figures, and one HTML page that needs none of them."""

import base64
import io
import os
import re
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from importlib import resources
from pathlib import Path
from typing import Any

import pandas as pd

from .._files.output import write_csv
from .data import Data

try:
    import jinja2
    from matplotlib.figure import Figure
except ImportError as error:
    raise ImportError("reports need the extra 'study': pip install matplotlib jinja2") from error


def _show(value: object, column: str) -> str:
    if not isinstance(value, float):
        return "" if value is None else str(value)
    if column == "gap":
        return f"{value:.3%}"
    return f"{value:.7g}" if column in ("cost", "lower_bound") or abs(value) >= 1e7 else f"{value:.3f}"


def _rows(table: pd.DataFrame) -> list[list[Any]]:
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()


class Report:
    """Every file's name starts with `name`, so that both studies can share a folder."""

    def __init__(self, folder: str | os.PathLike[str], name: str, datasets: Iterable[Data]) -> None:
        """Fails now, and not after the work, if the folder cannot be written or holds an input to lose."""
        self.folder, self.name = Path(folder), name
        self._blocks: list[dict[str, Any]] = []
        self.folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=self.folder).close()
        for path in (data.path for data in datasets if data.path and data.path.exists()):
            if any(path.samefile(old) for old in self.folder.glob(f"{name}-*.csv") if old.exists()):
                raise ValueError(f"the output could overwrite the input {path}; choose another folder")

    def heading(self, text: str, level: int = 2) -> None:
        self._blocks.append({"heading": text, "level": level})

    def text(self, text: str) -> None:
        self._blocks.append({"text": text})

    def csv(self, name: str, table: pd.DataFrame) -> None:
        write_csv(self.folder / f"{self.name}-{name}.csv", map(str, table.columns), _rows(table))

    def table(self, table: pd.DataFrame, marked: Iterable[tuple[Any, str]] = ()) -> None:
        """Show `table`, with the cells at the `marked` (index, column) pairs highlighted."""
        marks = set(marked)
        numeric = {column: pd.api.types.is_numeric_dtype(table[column]) for column in table}
        rows = [
            [(_show(value, c), numeric[c], (index, c) in marks) for c, value in zip(table, row, strict=True)]
            for index, row in zip(table.index, _rows(table), strict=True)
        ]
        self._blocks.append({"columns": numeric, "rows": rows})

    def figure(self, name: str, figure: Figure, description: str) -> None:
        picture = io.BytesIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the page gives each name as text too
            figure.savefig(picture, format="png", dpi=110)
        safe_name = re.sub(r"[^\w-]+", "_", name)[:60]
        (self.folder / f"{self.name}-{safe_name}.png").write_bytes(picture.getvalue())
        self._blocks.append({"png": base64.b64encode(picture.getvalue()).decode(), "alt": description})

    def troubles(self, skipped: Mapping[str, str], problems: pd.DataFrame) -> None:
        if skipped:
            self.heading("Data sets that were skipped")
            self.table(pd.DataFrame(skipped.items(), columns=["dataset", "reason"]))
        if len(problems):
            self.heading("Jobs that failed or are unproven")
            self.text("An unproven solve takes part with the best clustering that it found.")
            self.table(problems.dropna(axis="columns", how="all"))

    def write(self, title: str) -> Path:
        template = resources.files("mssc.studies").joinpath("report.html").read_text("utf-8")
        page = jinja2.Template(template, autoescape=True).render(title=title, blocks=self._blocks)
        path = self.folder / f"{self.name}.html"
        path.write_text(page, "utf-8")
        return path
