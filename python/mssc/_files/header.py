"""Finding the header among the first rows of a table."""

from collections import Counter
from itertools import pairwise
from statistics import mode

from . import cells
from .cells import Row
from .roles import is_class_name


def _lower_half(rows: list[Row]) -> list[list[str]]:
    """Rows that lie below any title and header."""
    every = [row for _, row in rows]
    likely = [row for row in every if len(row) > 1 and any(map(cells.is_quantity, row))] or every
    return likely[len(likely) // 2 :]


class Shape:
    """The width and the numeric columns of a table's first rows, and from them its header."""

    def __init__(self, rows: list[Row], sep: str) -> None:
        self.rows, self.sep = rows, sep
        lower = _lower_half(rows)
        self.width = mode(map(len, lower))
        votes: Counter[int] = Counter()
        for row in lower:
            for j, cell in enumerate(row):
                if cell not in cells.MISSING:
                    votes[j] += 1 if cells.is_quantity(cell) else -1
        self.numeric = {j for j in range(self.width) if votes[j] >= 0}

    def find_header(self, header: bool | None) -> tuple[int, list[str] | None]:
        """The index of the first row of data, and the names above it."""
        start = next((i for i, (_, row) in enumerate(self.rows) if self._is_data(row)), len(self.rows))
        if not self.numeric:  # words alone: nothing tells a header from a row
            return (0, None) if header is False else (1, self.rows[0][1])
        above = [i for i in range(start) if self._could_be_names(self.rows[i][1])]
        if above and header is False:
            return above[0], None
        if above:
            # Of a header in several rows, the fullest has the names.
            at = max(above, key=lambda i: sum(map(bool, self.rows[i][1])))
            if self.width == 1 or self.sep == cells.SPACES:  # a title can have as many words
                at = above[-1]
            if header is None:
                self._refuse_mixed(*self.rows[at])
            return at + 1, self.rows[at][1]
        if start == len(self.rows):
            return 0, None
        if header or (header is None and self._is_numbered_header(start)):
            return start + 1, self.rows[start][1]
        return start, None

    def fit_names(self, names: list[str] | None, body: list[Row]) -> list[str]:
        """One name for each column."""
        if names is None:
            return [""] * self.width
        if len(names) == self.width - 1 and len({row[0] for _, row in body}) == len(body):
            names = ["", *names]  # R leaves out the name of its row names
        unnamed = range(len(names), self.width)
        if any(row[j] for _, row in body for j in unnamed if j < len(row)):
            raise ValueError(f"the header has {len(names)} names, but the rows have {self.width} values")
        return [" ".join(name.split()) for name in names] + [""] * len(unnamed)

    def refuse_split_decimals(self, start: int, names: list[str] | None) -> None:
        if names is None and start and self.sep == "," and self.width == 2:
            line, row = self.rows[start]
            if all(cell.lstrip("-").isdigit() for row in _lower_half(self.rows) for cell in row):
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
        if self.sep == cells.SPACES:
            return self.width - len(row) in (0, 1) and (len(row) > 1 or self.width == 1)
        return any(row[1:]) or self.width == 1

    def _refuse_mixed(self, line: int, row: list[str]) -> None:
        values = self._values(row)
        if 2 * sum(map(cells.is_number, values)) >= len(values) > 0 and not any(map(is_class_name, row)):
            word = next((cell for cell in values if cell and not cells.is_number(cell)), "")
            if len(values) < 4 or not _is_series(values[1:]):
                raise ValueError(
                    f"line {line} has {word!r} among numbers; correct it, or turn `header` on if it has names"
                )

    def _is_numbered_header(self, at: int) -> bool:
        """Whether a first row of numbers has names: pandas' 0, 1, 2, or years, or wavelengths."""
        line, row = self.rows[at]
        below = [row for _, row in self.rows[at + 1 :]]
        if any(is_class_name(cell) and all(cell not in other for other in below) for cell in row):
            return True
        values = [cell for cell in self._values(row) if cell]
        counts = values == [str(j) for j in range(len(values))]
        if counts and not row[0] and all(other[0] for other in below):
            return True
        whole = [cell.lstrip("-").isdigit() for other in below for cell in self._values(other) if cell]
        unlike = len(below) >= 4 and 3 * sum(whole) < len(whole)
        if counts and unlike and (len(values) > 2 or not any(whole)):
            return True
        if _is_series(values) and ((unlike and len(values) > 2) or _are_years(values)):
            raise ValueError(f"line {line} could be names or a row of data; turn `header` on or off")
        return False


def _is_series(values: list[str]) -> bool:
    """Whether the cells are whole numbers that rise in equal steps."""
    if len(values) < 2 or not all(map(str.isdecimal, values)):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(values)}
    return len(steps) == 1 and steps.pop() > 0


def _are_years(values: list[str]) -> bool:
    return int(values[0]) >= 1800 and int(values[-1]) <= 2200
