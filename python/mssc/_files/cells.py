"""What a line and a cell of a text table can be."""

import csv
import re
from collections.abc import Iterable, Iterator

Row = tuple[int, list[str]]  # a line number and its cells

MISSING = frozenset(["", "?", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "NULL", "null", "None"])
SPACES = " "  # as a separator: any run of spaces and tabs

_NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf|infinity)", re.IGNORECASE)
_DRESSED_NUMBER = re.compile(r"[-+(~<>$€£¥\s]*[.,]?\d[\d.,'\s]*([-)%$€£¥]|[^\d\s]{1,5})?")
_DATE = re.compile(r"\d{1,2}\.\d{1,2}\.\d{2,4}")


def is_number(cell: str) -> bool:
    """Whether `cell` is a number, with either decimal mark."""
    return _NUMBER.fullmatch(cell) is not None


def is_quantity(cell: str) -> bool:
    """Whether `cell` is meant as a number, perhaps with a unit, a currency or grouped digits."""
    return is_number(cell) or (_DRESSED_NUMBER.fullmatch(cell) is not None and not _DATE.fullmatch(cell))


def split(lines: Iterable[str], sep: str, quote: str = '"', escape: str | None = None) -> Iterator[Row]:
    """The line number (from 1) and the cells of each row that is not blank."""
    if sep == SPACES:
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=sep, quotechar=quote, escapechar=escape, skipinitialspace=True)
    start = 1
    for row in reader:
        cells = [cell.strip() for cell in row]
        if any(cells):
            yield start, cells
        start = reader.line_num + 1
