"""Telling formats apart, and those that describe themselves: ARFF, .npy, and `n d` text."""

import re
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from . import cells
from .delimited import Dialect, read_delimited, read_if_tidy
from .table import Layout, Table, blank_lines, parse

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_HEAD_LINES = 1000
_LARGE_BYTES = 1_000_000
_ARFF_DATA = re.compile(r"^[ \t]*@data\b.*", re.IGNORECASE | re.MULTILINE)
_ARFF_ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute\s+(?:'((?:\\.|[^'\\])*)'|"([^"]*)"|([^\s{]+))\s*(\{[^}]*|\w+)""",
    re.IGNORECASE | re.MULTILINE,
)
_ARFF_COMMENT = re.compile(r"""('(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*")|%.*""")
_SIZES = re.compile(r"\s*(\d+)(?: +|\t)(\d+)(?:(?: +|\t)(\d+))? *\n(?=\s*\S)")
_SMALLEST_SUSPECT_SIZE = 10  # a first row such as "3 2" is more likely a point than a wrong size


def load(path: Path, encoding: str, dialect: Dialect) -> Table:
    suffix = path.suffix.lower()
    if suffix in _WORKBOOKS:
        raise ValueError("workbooks are not read; save the sheet as CSV")
    if suffix == ".npy":
        return _read_npy(path)
    with path.open(encoding=encoding) as file:
        head = "".join(islice(file, _HEAD_LINES))
        if suffix == ".arff" or _is_arff(head):
            return _read_arff(head + file.read())
        if path.stat().st_size > _LARGE_BYTES and (
            table := _read_text(head, dialect, partial(read_if_tidy, path, encoding))
        ):
            return table
        return _read_text(head + file.read(), dialect, read_delimited)


def _read_text(text: str, dialect: Dialect, reader: Callable[[str, Dialect], Any]) -> Any:
    """Apply `reader`, below the first line if that is `n d` or `n d k`."""
    sizes = _SIZES.match(text) if dialect.header is None else None
    if sizes is None:
        return reader(text, dialect)
    n, d, k = int(sizes[1]), int(sizes[2]), int(sizes[3]) if sizes[3] else None
    table = reader(blank_lines(text, sizes[0].count("\n")), dialect._replace(header=False))
    if table is None or not _has_sizes(table, n, d, k):
        return table and reader(text, dialect)
    table.bare, table.k = True, k
    return table


def _read_npy(path: Path) -> Table:
    with path.open("rb") as file:
        array = np.lib.format.read_array(file, allow_pickle=False)
    if array.dtype.names and array.ndim == 1:
        return Table(list(array.dtype.names), [array[name] for name in array.dtype.names])
    if array.ndim not in (1, 2) or array.dtype.kind not in "biuf":
        raise ValueError(f"expected a matrix of real numbers, found {array.dtype} with shape {array.shape}")
    columns = np.atleast_2d(array.T if array.itemsize >= 8 else array.T.astype(np.float64))
    return Table([""] * len(columns), list(columns), bare=True)


def _is_arff(text: str) -> bool:
    return re.match(r"\s*(%.*\s+)*+@(relation|attribute)\b", text, re.IGNORECASE) is not None


def _read_arff(text: str) -> Table:
    data = _ARFF_DATA.search(text)
    attributes = _ARFF_ATTRIBUTE.findall(text, 0, data.start()) if data else []
    if not data or not attributes:
        raise ValueError("an ARFF file needs @attribute lines and then a @data line")
    names = ["".join(parts[:3]) for parts in attributes]
    kinds = [parts[3].lower() for parts in attributes]
    body = blank_lines(text, text.count("\n", 0, data.end()) + 1)
    body = _ARFF_COMMENT.sub(r"\1", body) if "%" in body else body
    if "relational" in kinds or re.search(r"\n[ \t]*\{", body):
        raise ValueError("sparse and relational ARFF is not supported; save it as dense ARFF or as CSV")
    texts = {j: "object" for j, kind in enumerate(kinds) if not _holds_numbers(kind)}
    quoted = re.search(r"""[\n,][ \t]*(['"])""", body)
    sep = "," if "," in body or len(names) == 1 else cells.SPACES
    table = parse(body, Layout(names, texts, sep, quote=quoted[1] if quoted else "'", escape="\\"))
    table.label = len(names) - 1 if kinds[-1].startswith("{") else None
    return table


def _holds_numbers(kind: str) -> bool:
    if kind.startswith("{"):
        return all(cells.is_number(value.strip(" \t\n'\"")) for value in kind[1:].split(","))
    return kind in ("numeric", "real", "integer")


def _has_sizes(table: Table, n: int, d: int, k: int | None) -> bool:
    """Whether the line above `table` gives its size; False if that line is just one more row."""
    shape = len(table.columns[0]), len(table.columns)
    if shape == (n, d):
        return True
    if shape[1] == (2 if k is None else 3) and (d != shape[1] or n < _SMALLEST_SUSPECT_SIZE):
        return False
    raise ValueError(
        f"the first line announces {n} rows of {d} values, but {shape[0]} rows of {shape[1]} follow; "
        "if it is a row of data, turn `header` off"
    )
