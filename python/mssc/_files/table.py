"""A file's rows as typed columns, before anyone has decided which are features."""

import re
import unicodedata
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import cells

# Earlier versions are off by a unit in the last place unless asked, which would void certificates.
_EXACT: dict[str, Any] = (
    {} if tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1) else {"float_precision": "round_trip"}
)


@dataclass
class Layout:
    """How the rows of a text are written. Lines that hold no data have been made blank."""

    names: list[str]  # "" where the file gives none
    texts: set[int]  # the columns that hold words
    sep: str
    decimal: str = "."
    quote: str = '"'
    escape: str | None = None

    def rows(self, text: str) -> Iterator[tuple[int, list[str]]]:
        lines = (found[0] for found in re.finditer(r".*\n|.+", text))
        return cells.split(lines, self.sep, self.quote, self.escape)


@dataclass
class Table:
    names: list[str]
    columns: list[NDArray[Any]]
    source: tuple[str, Layout] | None = None  # to find the line of a bad value
    bare: bool = False  # the format holds nothing but features
    label: int | None = None  # the class column by the format's convention
    k: int | None = None
    notes: list[str] = field(default_factory=list)

    def name(self, j: int) -> str:
        return self.names[j] or f"column {j}"

    def mention(self, j: int) -> str:
        return f"column {self.names[j]!r}" if self.names[j] else f"column {j}"

    def place(self, row: int) -> str:
        if self.source is None:
            return f"row {row}"
        text, layout = self.source
        return next((f"line {line}" for line, _ in islice(layout.rows(text), row, None)), f"row {row}")

    def is_parsed(self, j: int) -> bool:
        return self.columns[j].dtype.kind in "iuf"

    def words(self, j: int) -> NDArray[np.object_]:
        """The column as text, with "" for missing values."""
        codes, values = pd.factorize(self.columns[j])
        texts = [f"{value:.15g}" if isinstance(value, float) else str(value).strip() for value in values]
        return np.array([*(unicodedata.normalize("NFC", text) for text in texts), ""], dtype=object)[codes]

    def numbers(self, j: int) -> NDArray[np.float64]:
        """The column as numbers, with NaN for missing values; anything else is an error."""
        values = self.columns[j].astype(np.float64, copy=False) if self.is_parsed(j) else self._convert(j)
        if (infinite := np.isinf(values)).any():
            raise ValueError(f"{self.place(int(infinite.argmax()))}: {self.mention(j)} is infinite")
        return values

    def _convert(self, j: int) -> NDArray[np.float64]:
        decimal = self.source[1].decimal if self.source else "."
        other = "," if decimal == "." else "."
        values = np.full(len(self.columns[j]), np.nan)
        for row, cell in enumerate(self.words(j)):
            if cells.is_number(cell) and other not in cell:
                values[row] = float(cell.replace(",", "."))
            elif cell not in cells.MISSING:
                hint = f" with {decimal!r} as its `decimal` mark" if other in cell else ""
                raise ValueError(
                    f"{self.place(row)}: {cell[:40]!r} in {self.mention(j)} is not a plain number{hint}; "
                    "correct it, or `drop` the column"
                )
        return values


def blank_lines(text: str, count: int) -> str:
    """`text` with its first `count` lines made blank, so that the others keep their numbers."""
    parts = text.split("\n", count)
    return "\n" * count + (parts[count] if len(parts) > count else "")


def parse(text: str, layout: Layout) -> Table:
    width = len(layout.names)
    line, first = next(layout.rows(text), (0, []))
    if len(first) > width:  # pandas would take the surplus for an index
        raise ValueError(f"line {line} has {len(first)} values, not {width}")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # Table.numbers names the bad cell
            frame = pd.read_csv(
                BytesIO(text.encode()),
                sep=r"\s+" if layout.sep == cells.SPACES else layout.sep,
                decimal=layout.decimal,
                quotechar=layout.quote,
                escapechar=layout.escape,
                names=range(width),
                dtype=dict.fromkeys(layout.texts, object),
                keep_default_na=False,
                na_values={j: ["", "?"] if j in layout.texts else cells.MISSING for j in range(width)},
                skipinitialspace=True,
                **_EXACT,
            )
    except pd.errors.ParserError as error:
        if found := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
            raise ValueError(f"line {found[2]} has {found[3]} values, not {found[1]}") from None
        raise ValueError("a quote is never closed" if "EOF inside" in str(error) else str(error)) from None
    return Table(layout.names, [column.to_numpy() for _, column in frame.items()], (text, layout))
