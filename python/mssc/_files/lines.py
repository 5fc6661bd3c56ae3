"""The lines of a text table: what separates their cells, which hold rows, and adding cells to them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from . import cells

SPACES = " "  # as a separator: any run of spaces and tabs
# A comment, a Markdown fence, or bare separators. A lone "" is how a single column writes a missing value.
EMPTY_LINE = r'(?:# .*|```.*|(?!""(?:[\r\n]|$))[ \t,;|"]*)'

_SEPARATORS = ("\t", ";", "|", ",", SPACES)  # the rarer inside a cell, the earlier
is_empty = re.compile(EMPTY_LINE + r"\r?\n?").fullmatch


def records(lines: Iterable[str], sep: str) -> Iterator[tuple[int, int, list[str]]]:
    """The first line, the last line and the cells of each row. A quoted cell may span any lines."""
    first = last = -1

    def feed() -> Iterator[str]:
        nonlocal first, last
        for last, line in enumerate(lines):
            if first < 0 and is_empty(line):
                continue
            first = last if first < 0 else first
            yield line.replace("\t", " ").strip() if sep == SPACES else line

    for row in csv.reader(feed(), delimiter=sep, skipinitialspace=True):
        yield first, last, row
        first = -1


def find_separator(lines: list[str], decimal: str | None) -> str:
    every = [line.strip("\n") for line in lines if not is_empty(line)]
    lines = [line for line in every if re.search(r"\d", line)] or every
    lines = lines[len(lines) // 2 :]
    if _are_amounts_below_a_name(every):
        return "\t"
    if all(map(_are_numbers, lines)):
        return "\t" if all(map(_is_tabbed, filter(_are_numbers, every))) else SPACES
    for sep in _SEPARATORS:
        if (sep == decimal and '"' not in lines[-1]) or not any(sep in line for line in lines):
            continue
        rows = [[cell.strip() for cell in row] for _, _, row in records(lines, sep)]
        if 2 * sum(len(row) > 1 and any(map(cells.is_quantity, row)) for row in rows) > len(rows):
            return sep
    # One column, or no numbers at all.
    return next((sep for sep in _SEPARATORS[:-1] if sep != decimal and all(sep in s for s in lines)), "\t")


def _are_numbers(line: str) -> bool:
    return len(words := line.split()) > 1 and all(map(cells.is_number, words))


def _is_tabbed(line: str) -> bool:
    """Whether tabs alone separate the numbers, which may have spaces between their thousands."""
    return "\t" in line.strip() and all(cells.is_amount(cell.strip()) for cell in line.split("\t") if cell)


def _are_amounts_below_a_name(lines: list[str]) -> bool:
    """Whether the lines are one column of amounts such as 1.200,5, which would split into numbers too."""
    body = [line.strip() for line in lines[1:] if line.strip() not in cells.MISSING]
    if not all(map(cells.is_amount, body)) or not any(cells.Amount.of(x).is_surely_grouped() for x in body):
        return False
    widths = {len(re.split("[ ,]", line)) for line in body}
    return len(widths) > 1 or len(re.split("[ ,]", lines[0].strip())) not in widths


class Lines:
    """A text that gets more cells, and otherwise stays as it is. `new_sep` goes before each of them."""

    def __init__(self, text: str, sep: str, new_sep: str) -> None:
        self._mark = "\ufeff" * text.startswith("\ufeff")
        self._lines = io.StringIO(text[len(self._mark) :], newline="").readlines()
        self._sep = sep
        self._new_sep = new_sep
        self._empty_cell = new_sep + "NA" * (sep == SPACES)

    def text(self) -> str:
        return self._mark + "".join(self._lines)

    def append(self, numbers: Iterable[int], texts: Iterable[str]) -> None:
        lines = self._lines
        for number, text in zip(numbers, texts, strict=True):
            body = lines[number].rstrip("\r\n")
            lines[number] = lines[number].replace(body, body + text, 1)

    def append_columns(self, numbers: list[int], columns: Iterable[Any]) -> None:
        parts = []
        for column in columns:
            codes, values = pd.factorize(column)
            texts = [*(f"{self._new_sep}{value}" for value in values), self._empty_cell]
            parts.append(np.array(texts, dtype=object)[codes])
        self.append(numbers, sum(parts[1:], parts[0]).tolist())

    def mend(self, first: int, last: int, width: int) -> None:
        """Keep a row's text from running as a formula, and fill it up, so that new cells get their column."""
        for _, _, row in records(self._lines[first : last + 1], self._sep):
            if any(map(cells.is_formula, row)):
                text = io.StringIO()
                csv.writer(text, delimiter=self._new_sep).writerow(map(cells.defused, row))
                ending = self._lines[last][len(self._lines[last].rstrip("\r\n")) :]
                self._lines[first : last + 1] = [*[""] * (last - first), text.getvalue()[:-2] + ending]
            self.append([last], [self._empty_cell * (width - len(row))])
