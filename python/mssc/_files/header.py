"""Finding the header and the decimal mark among the first rows of a text or a sheet."""

import re
from itertools import islice, pairwise
from statistics import mode

from . import cells
from .lines import SPACES
from .names import is_class_name
from .table import Dialect, as_text

Row = tuple[int, list[str]]  # its number in the file, from 1, and its cells

SAMPLE_ROWS = 200
TOTAL = re.compile(r"[\W_]*((?:grand )?totals?|sum|mean|average)[:\"']*(?=[\t,;|]| +[-\d])", re.IGNORECASE)

_SAMPLE_CELLS = 2000
_LONGEST_UNIT = 12
_SMALL = 10  # among whole numbers up to here, a row 0, 1, 2 does not stand out


def _lower_half(rows: list[Row]) -> list[list[str]]:
    """Rows that lie below any title and header."""
    every = [row for _, row in rows]
    likely = [row for row in every if len(row) > 1 and any(map(cells.is_quantity, row))] or every
    return likely[len(likely) // 2 :]


class Shape:
    """What the first rows show of a table. `unit` is the word for a row in messages."""

    def __init__(self, rows: list[Row], unit: str, sep: str, dialect: Dialect, notes: list[str]) -> None:
        if not rows:
            raise ValueError("the file has no rows")
        self.rows = rows
        self.unit = unit
        self.sep = sep
        lower = _lower_half(rows)
        self.width = mode(map(len, lower))
        self._is_single = not any(any(row[1:]) for row in lower)  # one column, but for empty ones
        votes = [0] * self.width
        for row in lower:
            for j, cell in enumerate(row[: self.width]):
                if cell not in cells.MISSING:
                    votes[j] += 1 if cells.is_quantity(cell) else -1
        self.numeric = {j for j in range(self.width) if votes[j] >= 0}
        self.header, self.start = self._find_header(dialect.header)  # indices; `start` is of the data
        names = None if self.header is None else rows[self.header][1]
        self.body = rows[self.start :]
        if not self.body:
            raise ValueError("the file has a header but no rows")
        if names is None and self.start and dialect[:3] == (None, None, None):
            self._refuse_split_decimals()
        if titles := rows[: self.start if self.header is None else self.header]:
            notes.append(f"skipped the text above the table, up to {unit} {titles[-1][0]}")
        if self.header is not None and self.start > self.header + 1:
            notes.append(f"skipped {unit} {rows[self.start - 1][0]}, which seems to give the units")
        # R leaves out the name of its row names.
        is_short = names is not None and len(names) == self.width - 1
        self.unnamed_index = is_short and len({row[0] for _, row in self.body}) == len(self.body)
        self.names = self._fit_names([""] * self.unnamed_index + names) if names else [""] * self.width
        self.usual_decimal = "," if sep == ";" else "."

    def text_columns(self) -> dict[int, list[str]]:
        others = sorted(set(range(self.width)) - self.numeric)
        return {j: [row[j] for _, row in self.body if j < len(row)] for j in others}

    def find_decimal(self, body: list[Row]) -> str | None:
        """The decimal mark in some rows of data, or None if they show none."""
        found = (
            (cell, number) for number, row in body for cell in self._values(row) if "." in cell or "," in cell
        )
        marked = dict(reversed(list(islice(found, _SAMPLE_CELLS))))  # each with its first row
        amounts = {cell: cells.Amount.of(cell) for cell in marked}
        doubtful = [cell for cell, amount in amounts.items() if amount.has_two_readings()]
        votes = {mark: sum(amount.fits(mark) for amount in amounts.values()) for mark in ".,"}
        if max(votes.values()) > len(doubtful):
            return max(votes, key=votes.__getitem__)
        for cell in sorted(doubtful, key=marked.__getitem__):
            if self.usual_decimal not in cell or (self.sep != "," and self._looks_grouped(cell, body)):
                raise ValueError(f"{self.unit} {marked[cell]}: {cell!r} {cells.TWO_READINGS}")
        return self.usual_decimal if doubtful else None

    def _looks_grouped(self, cell: str, body: list[Row]) -> bool:
        """Whoever writes the fraction 1.200 does not write 950 in the same column."""
        if not cell.endswith("0"):
            return False
        j = next(row.index(cell) for _, row in body if cell in row)
        return any(row[j].isdecimal() and row[j] != "0" for _, row in body if j < len(row))

    def _find_header(self, header: bool | None) -> tuple[int | None, int]:
        start = next((i for i, (_, row) in enumerate(self.rows) if self._is_data(row)), len(self.rows))
        if not self.numeric:  # words alone: nothing tells a header from a row
            return (None, 0) if header is False else (0, 1)
        above = [i for i in range(start) if self._could_be_names(self.rows[i][1])]
        if above and header is False:
            return None, above[0]
        if above:
            # Of a header in several rows, the one with the most different cells has the names.
            at = max(above, key=lambda i: len(set(self.rows[i][1]) - {""}))
            if self._is_single or self.sep == SPACES:  # a title can have as many words
                at = above[-1]
            if header is None:
                self._refuse_mixed(*self.rows[at])
            return at, at + 1 + (start == at + 2 and self._are_units(self.rows[at + 1][1]))
        if start == len(self.rows):
            return None, 0
        if header or (header is None and self._is_numbered_header(start)):
            return start, start + 1
        return None, start

    def _are_units(self, row: list[str]) -> bool:
        values = [cell for cell in self._values(row) if cell not in cells.MISSING]
        is_short = all(len(cell) <= _LONGEST_UNIT and not cell.startswith("#") for cell in values)
        return len(set(values)) > 1 and is_short and not any(map(cells.is_quantity, values))

    def _fit_names(self, names: list[str]) -> list[str]:
        """One name for each column."""
        unnamed = range(len(names), self.width)
        if any(row[j] for _, row in self.body for j in unnamed if j < len(row)):
            raise ValueError(f"the header has {len(names)} names, but the rows have {self.width} values")
        return [*map(as_text, names), *[""] * len(unnamed)]

    def _refuse_split_decimals(self) -> None:
        line, row = self.body[0]
        whole = (cell.lstrip("-").isdigit() for row in _lower_half(self.rows) for cell in row)
        if self.sep == "," and self.width == 2 and all(whole):
            raise ValueError(
                f"line {line}: {','.join(row)!r} could be one number or two; set `decimal` or `sep`"
            )

    def _values(self, row: list[str]) -> list[str]:
        return [cell for j, cell in enumerate(row) if j in self.numeric]

    def _is_data(self, row: list[str]) -> bool:
        values = self._values(row)
        known = all(cell in cells.MISSING or cells.is_quantity(cell) for cell in values)
        return known and any(values) and (len(row) > 1 or self.width == 1)

    def _could_be_names(self, row: list[str]) -> bool:
        if self.sep == SPACES:
            return self.width - len(row) in (0, 1) and (len(row) > 1 or self.width == 1)
        return any(row[1:]) or (self._is_single and any(row))

    def _refuse_mixed(self, line: int, row: list[str]) -> None:
        values = self._values(row)
        if 2 * sum(map(cells.is_number, values)) >= len(values) > 0 and not any(map(is_class_name, row)):
            word = next((cell for cell in values if cell and not cells.is_number(cell)), "")
            if len(values) < 4 or not _is_series(values[1:]):
                raise ValueError(
                    f"{self.unit} {line} has {word!r} among numbers; "
                    "correct it, or turn `header` on if it has names"
                )

    def _is_numbered_header(self, at: int) -> bool:
        """Whether a first row of numbers has names: pandas' 0, 1, 2, or years, or wavelengths."""
        line, row = self.rows[at]
        below = [row for _, row in self.rows[at + 1 :]]
        if any(is_class_name(cell) and all(cell not in other for other in below) for cell in row):
            return True
        values = [cell for cell in self._values(row) if cell]
        others = [cell for other in below for cell in self._values(other) if cell]
        whole = [int(cell) for cell in others if len(cell) < 30 and cell.removeprefix("-").isdecimal()]
        unlike = len(below) >= 4 and 3 * len(whole) < len(others)
        if values != [str(j) for j in range(len(values))]:
            verdict = (
                None if _is_series(values) and ((unlike and len(values) > 2) or _are_years(values)) else False
            )
        elif (not row[0] and all(other[0] for other in below)) or (unlike and not whole):
            verdict = True
        else:
            verdict = _counts_columns(len(values), whole, len(others))
        if verdict is None:
            raise ValueError(f"{self.unit} {line} could be names or a row of data; turn `header` on or off")
        return verdict


def _counts_columns(width: int, whole: list[int], n_cells: int) -> bool | None:
    """Whether a first row 0, 1, ... has pandas' names, from the whole numbers below it. None: unclear."""
    small = sum(abs(value) <= _SMALL for value in whole)
    if width > 2:
        return True if 3 * small < n_cells or max(whole, default=width) < width - 2 else None
    if width == 2:
        return None if 2 * small < n_cells else False
    return None if n_cells >= _SMALL and not small and whole != sorted(whole) else False


def _is_series(values: list[str]) -> bool:
    """Whether the cells are whole numbers that rise in equal steps."""
    if len(values) < 2 or not all(map(str.isdecimal, values)):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(values)}
    return len(steps) == 1 and steps.pop() > 0


def _are_years(values: list[str]) -> bool:
    return int(values[0]) >= 1800 and int(values[-1]) <= 2200
