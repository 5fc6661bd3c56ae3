"""Tables saved as text. pandas parses the rows, once we know how they are written and where they start."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import cells
from .cells import formulas_in
from .header import SAMPLE_ROWS, TOTAL, Shape
from .lines import EMPTY_LINE, SPACES, Lines, find_separator, is_empty, records
from .table import Dialect, NewColumns, Table, is_large

_SAMPLE_CHARACTERS = 100_000
_FEWEST_LONG_LINES = 6
_WIDE = 1000  # columns; with few rows, what pandas spends on each column then outweighs the parsing
_SMALLEST_SUSPECT_SIZE = 10  # a first row such as "3 2" is more likely a point than a wrong size
_SIZES = re.compile(r"\s*(\d+)(?: +|\t)(\d+)(?:(?: +|\t)(\d+))? *\n(?=\s*\S)")
_ODD_START = re.compile(rb'\n[ \t,;|"#`]')  # much faster than the next
_EMPTY_ROW = re.compile(rf"\n(?=.){EMPTY_LINE}(?=\n|$)")
_PADDED_NUMBER = re.compile(rb"0(?<![\w.:/-]0)\d")
# Earlier versions are off by a unit in the last place unless asked, which would void certificates.
_EXACT: dict[str, Any] = (
    {} if tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1) else {"float_precision": "round_trip"}
)


def read_delimited(content: bytes, dialect: Dialect, suffix: str, path: Path | None) -> Table:
    """`content` is UTF-8. `path` is given if it holds just that: pandas reads a file on several threads."""
    lines = _first_lines(content)
    sizes = _SIZES.match("".join(lines)) if dialect.header is None else None
    if sizes:
        count = sizes[0].count("\n")
        table = TextTable(content, ["\n"] * count + lines[count:], dialect._replace(header=False), None, path)
        if _has_sizes(table, sizes):
            table.bare = True
            table.k = int(sizes[3]) if sizes[3] else None
            return table
    return TextTable(content, lines, dialect, suffix, path)


def _has_sizes(table: Table, sizes: re.Match[str]) -> bool:
    """Whether a first line `n d` or `n d k` gives the table's size; False if it is just one more row."""
    n, d, width = int(sizes[1]), int(sizes[2]), len(table.names)
    if (len(table), width) == (n, d):
        return True
    if width == len(sizes[0].split()) and (d != width or n < _SMALLEST_SUSPECT_SIZE):
        return False
    raise ValueError(
        f"the first line announces {n} rows of {d} values, but {len(table)} rows of {width} follow; "
        "if it is a row of data, turn `header` off"
    )


class TextTable(Table):
    """`lines` are the first of `content`. Lines count from 0, and in messages from 1."""

    def __init__(
        self, content: bytes, lines: list[str], dialect: Dialect, suffix: str | None, path: Path | None
    ) -> None:
        super().__init__([], [], decimal_is_given=dialect.decimal is not None)
        self.content = content
        self.encoding = dialect.encoding or "utf-8"
        self.suffix = suffix
        self._as_written: dict[int, Any] = {}
        self._find_layout(lines, dialect)
        self._is_wide = len(self.names) > _WIDE and content.count(b"\n") < SAMPLE_ROWS
        # Categories are faster for words that repeat, and much slower for names.
        texts = {} if self._is_wide else self._shape.text_columns()
        self._types = {j: "category" if 2 * len(set(c)) < len(c) else "object" for j, c in texts.items()}
        # pandas would skip other lines below an open quote.
        self._is_tidy = all(line.count('"') % 2 == 0 for line in lines[: self._skip])
        self._drop_total()
        self._read_columns(path)

    def _find_layout(self, lines: list[str], dialect: Dialect) -> None:
        if hint := re.match(r'"?sep=(.)"?\n', lines[0]):  # Excel's way to name the separator
            lines[0] = "\n"
            dialect = dialect._replace(sep=dialect.sep or hint[1])
        self.sep = dialect.sep or find_separator(lines, dialect.decimal)
        found = list(records(lines, self.sep))
        rows = [(first + 1, [cell.strip() for cell in row]) for first, _, row in found]
        self._shape = shape = Shape(rows, "line", self.sep, dialect, self.notes)
        self.names = shape.names
        self.decimal = dialect.decimal or shape.find_decimal(shape.body)
        self._skip = found[shape.start][0]
        self.header = None if shape.header is None else found[shape.header][:2]  # its first and last line
        if self.header is None and self._skip and dialect.header is not False:
            self._take_commented_names(lines[self._skip - 1])
        self._check_width(self._skip, found[shape.start][2])  # pandas would make an index of the surplus

    def _take_commented_names(self, line: str) -> None:
        """numpy.savetxt writes its header as a comment."""
        for _, _, names in records([line[2:]] if line.startswith("# ") else [], self.sep):
            if len(names) == len(self.names) and not any(map(cells.is_number, names)):
                self.names = [name.strip() for name in names]
                self.header = self._skip - 1, self._skip - 1

    @cached_property
    def _rows(self) -> str:
        """The text with all lines but the data rows blank, so that each keeps its number."""
        return "\n" * self._skip + _plain(self.content).split("\n", self._skip)[-1]

    def _drop_total(self) -> None:
        tail = _plain(self.content[-_SAMPLE_CHARACTERS:]).split("\n")[1:]
        last_line = next((line for line in reversed(tail) if not is_empty(line)), "")
        if total := TOTAL.match(last_line):
            others = self._rows.rpartition(last_line)[0]
            # A class may be called "average" too, but not in one row alone.
            if others.strip() and not re.search(rf"(?m)^[^\w\n]*{total[1]}\b", others):
                self.notes.append(f"skipped the last row, which is headed {total[1]!r}")
                self._rows = others
                self._is_tidy = False

    def _read_columns(self, path: Path | None) -> None:
        """Most files have no comments or empty rows, and numbers all down the first column prove it."""
        with suppress(ValueError):
            self.columns = self._parse(self._types, list(cells.MISSING), path and path.absolute())
            if self.is_parsed(0) and not np.isnan(self.columns[0]).any():
                return
        is_suspect = (
            _ODD_START.search(self.content) or b"\n" not in self.content
        )  # old Macs end lines with \r
        if is_suspect and _EMPTY_ROW.search(self._rows):
            lines = self._rows.split("\n")
            kept = [""] * len(lines)
            for first, last, _ in self._records():
                kept[first : last + 1] = lines[first : last + 1]
            self._rows = "\n".join(kept)
        elif self.columns:
            return
        self._is_tidy = False
        self.columns = self._parse(self._types, list(cells.MISSING))

    def _parse(self, types: dict[int, str], missing: Any, path: Path | None = None) -> list[Any]:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # such a column is read again
                frame = pd.read_csv(
                    (path or io.BytesIO(self.content)) if self._is_tidy else io.BytesIO(self._rows.encode()),
                    skiprows=self._skip if self._is_tidy else 0,
                    sep=r"\s+" if self.sep == SPACES else self.sep,
                    decimal=self.decimal or self._shape.usual_decimal,
                    names=range(len(self.names)),
                    dtype=types or None,
                    na_values=missing,
                    keep_default_na=False,
                    skipinitialspace=True,
                    compression=None,
                    low_memory=not self._is_wide,
                    **_EXACT,
                )
        except pd.errors.ParserError as error:
            if "EOF inside" in str(error):
                raise ValueError("a quote is never closed") from None
            for line, _, row in self._records():
                self._check_width(line, row)
            raise
        if not self._is_wide:
            return [column.values for _, column in frame.items()]
        grid, kinds = frame.to_numpy(object).T, frame.dtypes.tolist()
        return [
            column.astype(kind) if kind.kind in "iuf" else column
            for column, kind in zip(grid, kinds, strict=True)
        ]

    def _check_width(self, line: int, row: list[str]) -> None:
        if len(row) > len(self.names):
            raise ValueError(f"line {line + 1} has {len(row)} values, not {len(self.names)}")

    def _records(self) -> Iterator[tuple[int, int, list[str]]]:
        return records(io.StringIO(self._rows), self.sep)

    @cached_property
    def spans(self) -> NDArray[np.intp]:
        """The first and the last line of each data row."""
        if self._rows.count("\n") + (self._rows[-1] != "\n") == self._skip + len(self):
            return np.repeat(np.arange(self._skip, self._skip + len(self))[:, None], 2, axis=1)
        return np.array([record[:2] for record in self._records()])

    def place(self, row: int) -> str:
        return f"line {self.spans[row, 0] + 1}"

    @cached_property
    def _has_codes(self) -> bool:
        return b"+" in self.content or _PADDED_NUMBER.search(self.content) is not None

    def may_hold_codes(self) -> bool:
        return self._has_codes

    def _is_exact(self, j: int) -> bool:
        if j in self._types or pd.api.types.infer_dtype(self.columns[j]) == "string":
            return not pd.isna(self.columns[j]).any()  # "NA" may be a word
        return self.columns[j].dtype.kind in "iu" and not self._has_codes

    def written(self, j: int) -> Any:
        if j not in self._as_written:
            if self._is_exact(j):
                return self.columns[j]
            # One more pass serves all the columns that are likely to be asked for with this one.
            alike = (i for i in range(len(self.names)) if self.is_parsed(i) == self.is_parsed(j))
            likely = (i for i in alike if i not in self.fractional or is_large(self.columns[i]))
            again = {j, *(i for i in likely if not self._is_exact(i))} - set(self._as_written)
            # Without NA as a missing value, pandas would make Python strings of other columns too.
            missing = {i: [""] if i in again else cells.MISSING for i in range(len(self.names))}
            columns = self._parse(dict.fromkeys(again, "object") | self._types, missing)
            self._as_written |= {i: columns[i] for i in again}
        return self._as_written[j]

    def extended(self, new: NewColumns, suffix: str) -> bytes | None:
        fitting = {".csv": ",;", ".tsv": "\t"}.get(suffix, "")
        if self.suffix is None or (suffix not in (self.suffix, "") and self.sep not in fitting):
            return None
        sep = self.sep
        if len(self.names) == 1 and sep == "\t" and suffix in (".csv", ""):  # one column shows no separator
            sep = ";" if "," in self._rows else ","
        lines = Lines(self.content.decode(), self.sep, sep)
        if self.header:
            lines.mend(*self.header, len(self.names) - self._shape.unnamed_index)
            lines.append([self.header[1]], [sep + sep.join(new)])
        odd = np.asarray(pd.isna(self.columns[-1]))  # as it is in a short row
        for j in range(len(self.names)):
            odd = odd | formulas_in(self.columns[j])
        for first, last in self.spans[odd].tolist():
            lines.mend(first, last, len(self.names))
        lines.append_columns(self.spans[:, 1].tolist(), new.values())
        return lines.text().encode(self.encoding)


def _plain(content: bytes) -> str:
    """The text, or a piece of it, with plain line ends."""
    return content.decode("utf-8-sig", "ignore").replace("\r\n", "\n").replace("\r", "\n")


def _first_lines(content: bytes) -> list[str]:
    end, long_lines = 0, 0
    for found in islice(re.finditer(rb"[^\r\n]+", content), SAMPLE_ROWS):
        end = found.end()
        long_lines += end > _SAMPLE_CHARACTERS
        if long_lines == _FEWEST_LONG_LINES:
            break
    return [line + "\n" for line in _plain(content[:end]).split("\n")]
