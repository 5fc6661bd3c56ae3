"""Finding the separator, the decimal mark and the header of a table saved as text."""

import re
from bisect import bisect
from collections import Counter
from itertools import islice, pairwise
from statistics import mode

from . import cells
from .roles import is_class_name
from .table import Layout, Table, blank_lines, parse

Row = tuple[int, list[str]]  # a line number and its cells

_SAMPLE_LINES, _SAMPLE_CHARACTERS, _FEWEST_LINES = 200, 100_000, 20
_SEPARATORS = ("\t", ";", "|", ",", cells.SPACES)  # the rarer inside a cell, the earlier
_EMPTY_LINE = re.compile(r'\n[ \t,;|"#`](?:(?<=#) .*|(?<=`)``.*|(?<![#`])[ \t,;|"]*)(?=\n|$)')
_TOTAL = re.compile(r"[\W_]*((?:grand )?totals?|sum|mean|average)[:\"']*(?=[\t,;|]| +[-\d])", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def read_delimited(text: str, header: bool | None, sep: str | None, decimal: str | None) -> Table:
    if hint := re.match(r'"?sep=(.)"?\n', text):  # Excel's way to name the separator
        sep, text = sep or hint[1], blank_lines(text, 1)
    notes: list[str] = []
    text = _without_total(_without_empty_rows(text.replace("\u2212", "-")), notes)
    lines = _first_lines(text)
    if not any(line.strip() for line in lines):
        raise ValueError("the file has no rows")
    guessed = sep is None
    sep = sep or _separator([line for line in lines if line.strip()], decimal)
    rows = list(cells.split(lines, sep))
    shape = _Shape(rows, sep)
    start, names = shape.find_header(header)
    if guessed and header is None and decimal is None:
        shape.refuse_split_decimals(start, names)
    titles = [line for line, _ in rows[: start - (names is not None)]]
    if titles:
        notes.append(f"skipped the text above the table, up to line {titles[-1]}")
    if start >= len(rows):
        raise ValueError("the file has a header but no rows")
    body = rows[start:]
    names = shape.fit_names(names, body)
    texts = set(range(shape.width)) - shape.numeric
    layout = Layout(names, texts, sep, decimal or _decimal_mark(body, shape.numeric, sep))
    table = parse(blank_lines(text, body[0][0] - 1), layout)
    table.notes += notes
    return table


def _without_empty_rows(text: str) -> str:
    """Blank out rows of bare separators, `# ` comments and Markdown fences."""
    return _EMPTY_LINE.sub("\n", "\n" + text)[1:]


def _without_total(text: str, notes: list[str]) -> str:
    start = text.rfind("\n", 0, len(text.rstrip())) + 1
    total = _TOTAL.match(text, start)
    # A class may be called "average" too, but not in one row alone.
    if total is None or re.search(rf"\n\W*{total[1]}\b", text[:start]):
        return text
    notes.append(f"skipped the last row, which is headed {total[1]!r}")
    return text[:start]


def _first_lines(text: str) -> list[str]:
    ends = [found.end() for found in islice(re.finditer(r".+", text), _SAMPLE_LINES)]
    ends = ends[: max(_FEWEST_LINES, bisect(ends, _SAMPLE_CHARACTERS))]
    return [line + "\n" for line in text[: ends[-1] if ends else 0].split("\n")]


def _lower_half(rows: list[Row]) -> list[list[str]]:
    """Rows that lie below any title and header."""
    return [row for _, row in rows[len(rows) // 2 :]]


def _separator(lines: list[str], decimal: str | None) -> str:
    lines = lines[len(lines) // 2 :]
    if all(len(line.split()) > 1 and all(map(cells.is_number, line.split())) for line in lines):
        return "\t" if any("\t" in line.strip() and " " not in line for line in lines[-1:]) else cells.SPACES
    for sep in _SEPARATORS:
        if (sep == decimal and '"' not in lines[-1]) or not any(sep in line for line in lines):
            continue
        rows = [row for _, row in cells.split(lines, sep)]
        if 2 * sum(len(row) > 1 and any(map(cells.is_quantity, row)) for row in rows) > len(rows):
            return sep
    # One column, or no numbers at all.
    return next((sep for sep in _SEPARATORS[:-1] if sep != decimal and all(sep in s for s in lines)), "\t")


def _decimal_mark(body: list[Row], numeric: set[int], sep: str) -> str:
    found = [(line, cell) for line, row in body for j, cell in enumerate(row) if j in numeric]
    commas = [(line, cell) for line, cell in found if "," in cell and cells.is_number(cell)]
    if len(commas) <= sum("." in cell for _, cell in found):
        return "."
    if sep != ";" and all(_GROUPED.fullmatch(cell) for _, cell in commas):
        raise ValueError(
            f"line {commas[0][0]}: the comma in {commas[0][1]!r} could mark decimals or thousands; "
            "set `decimal`, or save the numbers without grouped digits"
        )
    return ","


class _Shape:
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
            at = above[-1] if self.width == 1 else max(above, key=lambda i: sum(map(bool, self.rows[i][1])))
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
        return [" ".join(name.lstrip("#").split()) or name for name in names] + [""] * len(unnamed)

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
