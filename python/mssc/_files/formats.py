"""The formats that describe themselves: ARFF, NumPy's .npy, and text that starts with `n d`."""

import re
from pathlib import Path

import numpy as np

from . import cells
from .table import Layout, Table, blank_lines, parse

_ARFF_DATA = re.compile(r"^[ \t]*@data\b.*", re.IGNORECASE | re.MULTILINE)
_ARFF_ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute\s+(?:'((?:\\.|[^'\\])*)'|"([^"]*)"|([^\s{]+))\s*(\{[^}]*|\w+)""",
    re.IGNORECASE | re.MULTILINE,
)
_ARFF_COMMENT = re.compile(r"""('(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*")|%.*""")
_SIZES = re.compile(r"\s*(\d+)[ \t]+(\d+)(?:[ \t]+(\d+))?[ \t]*\n")
_SMALLEST_SUSPECT_SIZE = 10  # a first row such as "3 2" is more likely a point than a wrong size


def read_npy(path: Path) -> Table:
    with path.open("rb") as file:
        array = np.lib.format.read_array(file, allow_pickle=False)
    if array.dtype.names and array.ndim == 1:
        return Table(list(array.dtype.names), [array[name] for name in array.dtype.names])
    if array.ndim not in (1, 2) or array.dtype.kind not in "biuf":
        raise ValueError(f"expected a matrix of real numbers, found {array.dtype} with shape {array.shape}")
    columns = np.atleast_2d(array.T.astype(np.float64, copy=False))
    return Table([""] * len(columns), list(columns), bare=True)


def is_arff(text: str) -> bool:
    return re.match(r"\s*(%.*\s+)*+@(relation|attribute)\b", text, re.IGNORECASE) is not None


def read_arff(text: str) -> Table:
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
    texts = {j for j, kind in enumerate(kinds) if not _holds_numbers(kind)}
    quoted = re.search(r"""[\n,][ \t]*(['"])""", body)
    sep = "," if "," in body or len(names) == 1 else cells.SPACES
    table = parse(body, Layout(names, texts, sep, quote=quoted[1] if quoted else "'", escape="\\"))
    table.label = len(names) - 1 if kinds[-1].startswith("{") else None
    return table


def _holds_numbers(kind: str) -> bool:
    if kind.startswith("{"):
        return all(cells.is_number(value.strip(" \t\n'\"")) for value in kind[1:].split(","))
    return kind in ("numeric", "real", "integer")


def stated_sizes(text: str) -> tuple[int, int, int | None, str] | None:
    """If the first line could be `n d` or `n d k`: those numbers, and the text without it."""
    if (sizes := _SIZES.match(text)) is None:
        return None
    k = int(sizes[3]) if sizes[3] else None
    return int(sizes[1]), int(sizes[2]), k, blank_lines(text, sizes[0].count("\n"))


def has_sizes(table: Table, n: int, d: int, k: int | None) -> bool:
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
