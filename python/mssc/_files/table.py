"""A file's rows as typed columns, before anyone has decided which are features."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._input.points import WHOLE_LIMIT
from . import cells
from .cells import Amount
from .names import is_class_name

NewColumns = Mapping[str, pd.arrays.IntegerArray]  # by name, with a value or NA for each data row

_SAMPLE_ROWS = 1000
_CODE = re.compile(r"\s*(0\d|\+\d+\s*$)")  # as a number, it would not be the same cell


class Dialect(NamedTuple):
    """What the user has said about a file. None: find it out."""

    header: bool | None = None
    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None


@dataclass(eq=False)
class Table:
    """Each format's subclass knows the places and the exact spelling of its cells, and how to add columns."""

    names: list[str]  # "" where the file gives none
    columns: list[Any]  # arrays, of numpy or pandas: numbers where the format's library found only those
    texts: set[int] = field(default_factory=set)  # the format says that these hold no numbers
    ids: set[int] = field(default_factory=set)  # and that these name the rows
    label: int | None = None  # the class column by the format's convention
    weight: int | None = None
    bare: bool = False  # the format holds nothing but features
    k: int | None = None
    decimal: str | None = None  # the mark of the file's numbers, if any has one
    decimal_is_given: bool = False
    notes: list[str] = field(default_factory=list)
    _verdicts: dict[int, bool] = field(default_factory=dict)  # of `holds_words`

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def name(self, j: int) -> str:
        return self.names[j] or f"column {j}"

    def mention(self, j: int) -> str:
        return f"column {self.names[j]!r}" if self.names[j] else f"column {j}"

    def keys(self, columns: Iterable[int]) -> list[str | int]:
        """What finds these columns again: a name that no other has, or else the position."""
        counts = Counter(self.names)
        return [self.names[j] if self.names[j] and counts[self.names[j]] == 1 else j for j in columns]

    def place(self, row: int) -> str:
        return f"row {row}"

    def written(self, j: int) -> Any:
        """The column with nothing rounded or merged."""
        return self.columns[j]

    def extended(self, new: NewColumns, suffix: str) -> bytes | None:
        """The file itself with more columns, or None if the format `suffix` is not its own."""
        return None

    def is_parsed(self, j: int) -> bool:
        return isinstance(self.columns[j], np.ndarray) and self.columns[j].dtype.kind in "iuf"

    @cached_property
    def fractional(self) -> set[int]:
        """The parsed columns with a fraction near the top. One pass, since there may be very many."""
        parsed = np.array([j for j in range(len(self.names)) if self.is_parsed(j)], dtype=int)
        top = np.array([self.columns[j][:100] for j in parsed], dtype=float, ndmin=2)
        return set(parsed[(top > np.floor(top)).any(axis=1)].tolist()) if len(parsed) else set()

    def holds_words(self, j: int) -> bool:
        if j in self.texts or self.is_parsed(j):
            return j in self.texts
        if j not in self._verdicts:
            present = np.flatnonzero(~pd.isna(self.columns[j]))[:_SAMPLE_ROWS]
            sample = map(as_text, self.columns[j][present].tolist())
            votes = [cells.is_quantity(cell) for cell in sample if cell not in cells.MISSING]
            self._verdicts[j] = 2 * sum(votes) < len(votes)
        return self._verdicts[j]

    def words(self, j: int) -> pd.Categorical:
        """The column as text. Different spellings stay apart, except for 1 and 1.0 among whole numbers."""
        codes, distinct = pd.factorize(self.written(j))
        words = list(map(as_text, distinct))
        present = [word for word in words if word not in cells.MISSING]
        absent = cells.MISSING if all(map(cells.is_number, present)) else ("", "?")
        if all(_whole(word) is not None for word in present):
            words = [word if word.isdecimal() or word in absent else str(_whole(word)) for word in words]
        merged = pd.Categorical([None if word in absent else word for word in words] + [None])
        return merged[codes]

    def numbers(self, j: int) -> NDArray[np.float64]:
        """The column as doubles, with NaN for missing values; anything else is an error."""
        column = self.columns[j] if self.is_parsed(j) else self._convert(j)
        return column.astype(np.float64, copy=False)

    def unrounded(self, j: int, numbers: NDArray[np.float64]) -> NDArray[Any]:
        """The column's `numbers`, in a wider type if doubles have rounded whole numbers or long doubles."""
        exact = self.columns[j]
        if exact.dtype != np.longdouble:
            exact = exact.astype(object) if exact.dtype.kind in "iu" else self._convert(j)
        return numbers if ((exact == numbers) | np.isnan(numbers)).all() else exact

    def may_hold_codes(self) -> bool:
        """Whether any cell could be one such as 007."""
        return True

    def typed(self, j: int) -> Any:
        """The column for another format: numbers where that changes no cell, and else as it is written."""
        if j in self.fractional and not is_class_name(self.names[j]):
            return self.columns[j]
        try:
            numbers = None if self.holds_words(j) else self.numbers(j)
        except ValueError:
            numbers = None
        if numbers is None or is_large(numbers):
            return self.columns[j] if self.columns[j].dtype.kind in "iu" else self.written(j)
        is_whole = not (numbers > np.floor(numbers)).any()
        if self.may_hold_codes() or not is_whole:
            spellings = pd.Series(self.written(j)).dropna().unique()
            if any(isinstance(cell, str) and _CODE.match(cell) for cell in spellings):
                return self.written(j)
            if is_class_name(self.names[j]) and len(self.words(j).categories) > pd.Series(numbers).nunique():
                return self.written(j)
        if self.columns[j].dtype.kind in "iu":
            return self.columns[j]
        return pd.array(numbers, dtype="Int64") if is_whole and np.isnan(numbers).any() else numbers

    def frame(self) -> pd.DataFrame:
        names = self.names if any(self.names) else list(map(self.name, range(len(self.names))))
        return frame_of(names, map(self.typed, range(len(names))))

    def _convert(self, j: int) -> NDArray[np.object_]:
        """The column as exact whole numbers and the nearest doubles."""
        codes, distinct = pd.factorize(self.written(j))
        values = [*distinct.tolist(), np.nan]
        amounts = {}
        for i, value in enumerate(values):
            if isinstance(value, bool) or not isinstance(value, int | float):
                text = as_text(value)
                values[i] = np.nan
                if text not in cells.MISSING:
                    amounts[i] = Amount.of(text)
        mark, fault, cause = self._choose_mark(j, amounts)
        if fault is not None:
            cell = f"{as_text(distinct[fault])[:40]!r} in {self.mention(j)}"
            raise ValueError(f"{self.place(int(np.argmax(codes == fault)))}: {cell} {cause}")
        for i, amount in amounts.items():
            values[i] = _nearest(amount.value(mark))
        return np.array(values, dtype=object)[codes]

    def _choose_mark(self, j: int, amounts: dict[int, Amount]) -> tuple[str, int | None, str]:
        """A column's decimal mark; and the key of a cell that cannot be read, with the reason."""
        first = self.decimal or "."
        marks = [first] if self.decimal_is_given else [first, cells.OTHER_MARK[first]]
        misfits = {mark: [i for i, amount in amounts.items() if not amount.fits(mark)] for mark in marks}
        mark = min(marks, key=lambda mark: len(misfits[mark]))
        for i in misfits[mark]:
            hint = f" with {mark!r} as its `decimal` mark" if amounts[i].fits(cells.OTHER_MARK[mark]) else ""
            return mark, i, f"is not a plain number{hint}; correct it, or `drop` the column"
        symbol = next((amount.symbol for amount in amounts.values() if amount.symbol), "")
        for i, amount in amounts.items():
            if amount.symbol != symbol and (amount.symbol or symbol == "%"):
                return mark, i, f"stands among amounts in {symbol}; correct it, or `drop` the column"
        # "1,234" is a grouped number only where other cells show it. Among fractions, it may be a slip.
        doubtful = [i for i, amount in amounts.items() if amount.has_two_readings()]
        grouped = [i for i in doubtful if mark not in amounts[i].digits]
        if self.decimal_is_given or not grouped or any(a.is_surely_grouped() for a in amounts.values()):
            return mark, None, ""
        if mark != self.decimal or any(mark in amount.digits for amount in amounts.values()):
            return mark, grouped[0], cells.TWO_READINGS
        example = amounts[grouped[0]]
        note = f"read {example.digits!r} in {self.mention(j)} as {example.value(mark)}"
        self.notes += [note] * (note not in self.notes)
        return mark, None, ""


def frame_of(names: Iterable[str], columns: Iterable[Any]) -> pd.DataFrame:
    """A DataFrame whose names may repeat."""
    return pd.DataFrame(dict(enumerate(columns)), copy=False).set_axis(list(names), axis=1)


def is_large(numbers: NDArray[Any]) -> bool:
    """Whether doubles may have rounded whole numbers among them."""
    return bool((np.abs(numbers) >= WHOLE_LIMIT).any())


def as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) <= WHOLE_LIMIT:
        return str(int(value))
    return unicodedata.normalize("NFC", " ".join(str(value).replace("\0", "").split()))


def _nearest(number: Decimal) -> int | float:
    """Whole numbers keep every digit, unless they are written with an exponent."""
    digits = number.as_tuple()
    is_whole = number.is_finite() and int(digits.exponent) <= 0 and number == number.to_integral_value()
    return int(number) if is_whole and len(digits.digits) < 300 else float(number)


def _whole(word: str) -> int | None:
    if not cells.is_number(word):
        return None
    number = Decimal(word.replace(",", "."))
    is_whole = number.is_finite() and number.adjusted() < 30 and number == number.to_integral_value()
    return int(number) if is_whole else None
