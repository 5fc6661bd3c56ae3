"""Reading a workbook's sheet, through calamine."""

import io
from typing import Any

import numpy as np
import pandas as pd

from . import cells
from .header import SAMPLE_ROWS, TOTAL, Shape
from .source import need, opening
from .table import Dialect, NewColumns, Table, as_text, is_large
from .xlsx import add_to_sheet

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


class SheetTable(Table):
    """Rows are numbered as in the sheet, from 1."""

    def __init__(self, content: bytes, suffix: str, dialect: Dialect) -> None:
        super().__init__([], [], decimal_is_given=dialect.decimal is not None)
        self._content = content
        self._suffix = suffix
        self._sheet, grid = _choose_sheet(content, dialect.sheet, self.notes)
        rows = [(number, row) for number, row in enumerate(grid, 1) if any(map(as_text, row))]
        sample = [(number, list(map(as_text, row))) for number, row in rows[:SAMPLE_ROWS]]
        shape = Shape(sample, "row", "", dialect, self.notes)
        self._header = None if shape.header is None else rows[shape.header][0]
        rows = self._without_total(rows[shape.start :])
        # Only numbers that are stored as text have a decimal mark.
        typed = [(i, [x.strip() if isinstance(x, str) else "" for x in row]) for i, row in rows[:SAMPLE_ROWS]]
        self.decimal = dialect.decimal or shape.find_decimal(typed)
        self._numbers = [number for number, _ in rows]
        self.columns = list(map(_column, zip(*(row for _, row in rows), strict=True)))
        self.names = shape.names
        while len(self.names) > 1 and not self.names[0] and pd.isna(self.columns[0]).all():  # a margin
            del self.names[0], self.columns[0]
        if any(name and pd.isna(column).all() for name, column in zip(self.names, self.columns, strict=True)):
            self.notes.append(
                "a column of formulas is empty until a spreadsheet program has saved its values"
            )

    def _without_total(self, rows: list[tuple[int, list[Any]]]) -> list[tuple[int, list[Any]]]:
        j, word = next((j, cell) for j, cell in enumerate(rows[-1][1]) if as_text(cell))
        total = TOTAL.match(f"{word},")
        if not total or len(rows) == 1 or any(row[j] == word for _, row in rows[:-1]):
            return rows
        self.notes.append(f"skipped the last row, which is headed {total[1]!r}")
        return rows[:-1]

    def place(self, row: int) -> str:
        return f"row {self._numbers[row]} of the sheet"

    def extended(self, new: NewColumns, suffix: str) -> bytes | None:
        if suffix != self._suffix or suffix not in (".xlsx", ".xlsm") or not self._content.startswith(b"PK"):
            return None
        rows: dict[int, Any] = dict(zip(self._numbers, zip(*new.values(), strict=True), strict=True))
        if self._header:
            rows[self._header] = list(new)
        return add_to_sheet(self._content, self._sheet, rows)


def _choose_sheet(content: bytes, choice: str | int | None, notes: list[str]) -> tuple[str, list[list[Any]]]:
    """The name and the cells of the sheet that was asked for, or else of the one with the table."""
    calamine = need("python_calamine", "excel")
    with opening("a workbook"):
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))

    def grid(name: str) -> list[list[Any]]:
        with opening("a workbook"):
            return book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if choice is not None:
        found = [name for name in names if name.strip().casefold() == str(choice).strip().casefold()]
        found = found if isinstance(choice, str) else []
        found += [name for position, name in enumerate(names) if str(position) == str(choice)]
        if not found:
            raise ValueError(f"`sheet` names {choice!r}, but the sheets are {', '.join(map(repr, names))}")
        return found[0], grid(found[0])
    grids = {s.name: grid(s.name) for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible}
    sizes = {name: size for name, rows in grids.items() if (size := _rows_with_numbers(rows)) > 1}
    first, *others = sizes or sorted(grids, key=lambda name: not grids[name])[:1] or [""]
    if others and sizes[first] < max(sizes.values()):
        raise ValueError(f"several sheets hold tables; choose a `sheet`: {', '.join(map(repr, sizes))}")
    if others:
        notes.append(f"read the sheet {first!r}; `sheet` chooses another: {', '.join(map(repr, others))}")
    return first, grids.get(first, [])


def _rows_with_numbers(rows: list[list[Any]]) -> int:
    return sum(any(cell != "" and cells.is_quantity(as_text(cell)) for cell in row) for row in rows)


def _column(values: tuple[Any, ...]) -> Any:
    column = np.array([None if value == "" else value for value in values], dtype=object)
    if not set(map(type, column)) <= {float, int, type(None)}:
        return column
    numbers = column.astype(np.float64)
    is_whole = (numbers == np.floor(numbers)).all() and not is_large(numbers)
    return numbers.astype(np.int64) if is_whole else numbers
