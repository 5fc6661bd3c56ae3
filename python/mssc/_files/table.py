"""A file's rows as typed columns, before anyone has decided which are features."""

import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._input.points import WHOLE_LIMIT
from . import cells

# Earlier versions are off by a unit in the last place unless asked, which would void certificates.
_EXACT: dict[str, Any] = (
    {} if tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1) else {"float_precision": "round_trip"}
)
_WHOLE = re.compile(r"\s*([-+]?\d+)([.,]0*)?\s*")


@dataclass
class Layout:
    """How the rows of a text are written. Lines that hold no data have been made blank."""

    names: list[str]  # "" where the file gives none
    texts: dict[int, str]  # the columns that hold words, and the pandas type for each
    sep: str
    decimal: str = "."
    quote: str = '"'
    escape: str | None = None

    def rows(self, text: str) -> Iterator[cells.Row]:
        lines = (found[0] for found in re.finditer(r".*\n|.+", text))
        return cells.split(lines, self.sep, self.quote, self.escape)

    def check_first_row(self, text: str) -> None:
        """pandas would take the surplus of a long first row for an index."""
        line, first = next(self.rows(text), (0, []))
        if len(first) > len(self.names):
            raise ValueError(f"line {line} has {len(first)} values, not {len(self.names)}")


@dataclass
class Table:
    names: list[str]
    columns: list[Any]  # arrays, of numpy or pandas
    layout: Layout | None = None
    text: Callable[[], str] = str  # to find the line of a bad value
    bare: bool = False  # the format holds nothing but features
    label: int | None = None  # the class column by the format's convention
    k: int | None = None
    notes: list[str] = field(default_factory=list)

    def name(self, j: int) -> str:
        return self.names[j] or f"column {j}"

    def mention(self, j: int) -> str:
        return f"column {self.names[j]!r}" if self.names[j] else f"column {j}"

    def place(self, row: int) -> str:
        if self.layout is None:
            return f"row {row}"
        rows = self.layout.rows(self.text())
        return next((f"line {line}" for line, _ in islice(rows, row, None)), f"row {row}")

    def is_parsed(self, j: int) -> bool:
        return self.columns[j].dtype.kind in "iuf"

    def distinct(self, j: int) -> list[str]:
        """The different cells of the column, as text."""
        return [_as_text(value) for value in pd.unique(self.columns[j]) if not pd.isna(value)]

    def words(self, j: int) -> NDArray[np.object_]:
        """The column as text, with "" for missing values."""
        column = pd.Categorical(self.columns[j])
        return np.array([*map(_as_text, column.categories), ""], dtype=object)[column.codes]

    def numbers(self, j: int) -> NDArray[np.float64]:
        """The column as numbers, with NaN for missing values; anything else is an error."""
        values = self.columns[j].astype(np.float64, copy=False) if self.is_parsed(j) else self._convert(j)
        if (infinite := np.isinf(values)).any():
            raise ValueError(f"{self.place(int(infinite.argmax()))}: {self.mention(j)} is infinite")
        return values

    def unrounded(self, j: int, numbers: NDArray[np.float64]) -> NDArray[Any]:
        """The column's `numbers`, in a wider type if doubles have rounded whole numbers or long doubles."""
        exact = self.columns[j]
        if exact.dtype != np.longdouble and not _is_large(numbers):
            return numbers
        if exact.dtype.kind in "iu":
            exact = exact.astype(object)
        elif self.layout:
            wholes = (_WHOLE.fullmatch(str(cell)) for cell in self._as_written[j])
            exact = np.array([int(w[1]) if w else x for w, x in zip(wholes, numbers, strict=True)], object)
        elif not self.is_parsed(j):
            return numbers
        return numbers if ((exact == numbers) | np.isnan(numbers)).all() else exact

    @cached_property
    def _as_written(self) -> list[Any]:
        """pandas rounds whole numbers that stand beside a fraction or a missing value."""
        assert self.layout is not None
        again = [j for j, column in enumerate(self.columns) if not self.is_parsed(j) or _is_large(column)]
        return parse(self.text(), replace(self.layout, texts=dict.fromkeys(again, "object"))).columns

    def _convert(self, j: int) -> NDArray[np.float64]:
        decimal = self.layout.decimal if self.layout else "."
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


def _is_large(numbers: NDArray[Any]) -> bool:
    return bool((np.abs(numbers) >= WHOLE_LIMIT).any())


def _as_text(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else unicodedata.normalize("NFC", str(value).strip())


def blank_lines(text: str, count: int) -> str:
    """`text` with its first `count` lines made blank, so that the others keep their numbers."""
    parts = text.split("\n", count)
    return "\n" * count + (parts[count] if len(parts) > count else "")


def parse(text: str, layout: Layout) -> Table:
    """The rows of a text whose other lines have been made blank."""
    layout.check_first_row(text)
    return Table(layout.names, read_columns(BytesIO(text.encode()), layout), layout, lambda: text)


def read_columns(source: Path | BytesIO, layout: Layout, **where: Any) -> list[Any]:
    width = len(layout.names)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # Table.numbers names the bad cell
            frame = pd.read_csv(
                source,
                sep=r"\s+" if layout.sep == cells.SPACES else layout.sep,
                decimal=layout.decimal,
                quotechar=layout.quote,
                escapechar=layout.escape,
                names=range(width),
                dtype=layout.texts,
                keep_default_na=False,
                na_values={j: ["", "?"] if j in layout.texts else cells.MISSING for j in range(width)},
                skipinitialspace=True,
                compression=None,
                **where,
                **_EXACT,
            )
    except pd.errors.ParserError as error:
        if found := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
            raise ValueError(f"line {found[2]} has {found[3]} values, not {found[1]}") from None
        raise ValueError("a quote is never closed" if "EOF inside" in str(error) else str(error)) from None
    return [column.values for _, column in frame.items()]
