"""How people and spreadsheets write a number in a cell."""

import re
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MISSING = frozenset(["", "?", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "NULL", "null", "None"])
OTHER_MARK = {".": ",", ",": "."}
TWO_READINGS = "has a mark that could be for decimals or thousands; set `decimal`"

_PLAIN_SIGNS = str.maketrans("\u2212\uff0d\uff0e\u00a0\u202f\u2009\u2019", "--.   '")
_NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf|infinity)", re.IGNORECASE)
_AMOUNT = re.compile(r"([-+]?)([$€£¥₹]?) ?(.*?) ?([$€£¥₹%]?)", re.DOTALL)
_GROUPED = {
    ".": re.compile(r"-?([1-9]\d{0,2}([,' ])\d{3}(\2\d{3})*|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"),
    ",": re.compile(r"-?[1-9]\d{0,2}([.' ])\d{3}(\1\d{3})*(,\d*)?"),
}
_ONE_GROUP = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
# Ordinals such as "2nd" and codes such as "4WD" are words.
_WITH_UNIT = re.compile(r"[(~<>]? ?(.*\d)(\)|-| [^\d\s]{1,5}|(?!(st|nd|rd|th|[A-Z]+|\+)$)[^\d\s]{1,5})?")
_FORMULA = re.compile(r"\s*(?![-+][\d\s.,()/%$€£¥₹-]*$)[-+=@].", re.DOTALL)


class Amount(NamedTuple):
    digits: str  # with the sign, and any marks between them
    symbol: str  # a currency, "%" or ""

    @classmethod
    def of(cls, cell: str) -> "Amount":
        if _NUMBER.fullmatch(cell):
            return cls(cell, "")
        sign, before, digits, after = _AMOUNT.fullmatch(cell.translate(_PLAIN_SIGNS)).groups()  # type: ignore[union-attr]
        return cls(sign + digits, before + after)

    def fits(self, mark: str) -> bool:
        """Whether it is a number if `mark` is the decimal mark."""
        plain = OTHER_MARK[mark] not in self.digits and _NUMBER.fullmatch(self.digits)
        return bool(plain or _GROUPED[mark].fullmatch(self.digits))

    def has_two_readings(self) -> bool:
        return _ONE_GROUP.fullmatch(self.digits) is not None

    def is_surely_grouped(self) -> bool:
        return not _NUMBER.fullmatch(self.digits) and any(map(self.fits, ".,"))

    def value(self, mark: str) -> Decimal:
        digits = self.digits.replace(OTHER_MARK[mark], "").replace("'", "").replace(" ", "")
        number = Decimal(digits.replace(mark, "."))
        return number.scaleb(-2) if self.symbol == "%" else number


def is_number(cell: str) -> bool:
    """Whether `cell` is a plain number, with either decimal mark."""
    return _NUMBER.fullmatch(cell) is not None


def is_amount(cell: str) -> bool:
    """Whether `cell` is a number, perhaps with a currency, a percent sign or grouped digits."""
    return is_number(cell) or any(map(Amount.of(cell).fits, ".,"))


def is_quantity(cell: str) -> bool:
    """Whether `cell` is meant as a number, even if a unit keeps it from being read."""
    if (plain := is_number(cell)) or cell[:1].isalpha():
        return plain
    return is_amount(cell) or ((found := _WITH_UNIT.fullmatch(cell)) is not None and is_amount(found[1]))


def is_formula(cell: object) -> bool:
    """Whether a spreadsheet would run this cell of a CSV file. Signed numbers and telephone numbers pass."""
    return isinstance(cell, str) and _FORMULA.match(cell) is not None and not is_number(cell.strip())


def formulas_in(column: Any) -> NDArray[np.bool_]:
    """Which of a column's cells are such."""
    if pd.api.types.is_numeric_dtype(column.dtype):
        return np.zeros(len(column), dtype=bool)
    codes, distinct = pd.factorize(column)
    return np.array([*map(is_formula, distinct.tolist()), False])[codes]


def defused(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text."""
    return f"'{cell}" if is_formula(cell) else cell
