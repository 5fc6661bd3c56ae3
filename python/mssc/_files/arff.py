"""ARFF as Weka reads it. SciPy's reader and liac-arff lack row weights, and one or the other type."""

import io
import re
from typing import Any

import numpy as np
import pandas as pd

from . import cells
from .table import NewColumns, Table

_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[{}]|[^\s,{}%]+""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_NUMERIC = ("numeric", "real", "integer")


def is_arff(text: bytes) -> bool:
    return re.match(rb"(\xef\xbb\xbf)?\s*(%.*\s+)*+@(relation|attribute)\b", text, re.IGNORECASE) is not None


def _tokens(line: str) -> list[str]:
    found = _TOKEN.findall(line)
    return found[:-1] if found and found[-1].startswith("%") else found


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])


def _quoted(value: object) -> str:
    text = re.sub(r"(['\\])", r"\\\1", str(value)).replace("\n", r"\n").replace("\r", r"\r")
    return f"'{text}'"


class ArffTable(Table):
    def __init__(self, text: str, encoding: str) -> None:
        super().__init__([], [], decimal=".", decimal_is_given=True)
        self._encoding = encoding
        self._lines = io.StringIO(text, newline="").readlines()
        found = [(i, tokens) for i, line in enumerate(self._lines) if (tokens := _tokens(line))]
        start = next((i for i, (_, tokens) in enumerate(found) if tokens[0].lower() == "@data"), 0)
        attributes = [tokens[1:] for _, tokens in found[:start] if tokens[0].lower() == "@attribute"]
        if not attributes or min(map(len, attributes)) < 2:
            raise ValueError("an ARFF file needs @attribute lines with a name and a type, then a @data line")
        self._declare(attributes)
        self._data_line = found[start][0]
        self._numbers = [i for i, _ in found[start + 1 :]]
        rows = [self._row(i, tokens) for i, tokens in found[start + 1 :]]
        self._cells = list(np.array(rows, dtype=object).reshape(-1, len(self.names) + 1).T)
        if (self._cells[-1] != "1").any():
            self.weight = len(self.names)
            self.names.append("row weight")
        self.columns = [self._column(j) for j in range(len(self.names))]

    def _declare(self, attributes: list[list[str]]) -> None:
        for j, (name, kind, *values) in enumerate(attributes):
            if kind.lower() == "relational":
                raise ValueError("relational ARFF is not supported; save it as CSV")
            self.names.append(_unquoted(name))
            coded = kind == "{" and all(cells.is_number(_unquoted(value)) for value in values if value != "}")
            if not coded and kind.lower() not in _NUMERIC:
                self.texts.add(j)
        self.label = len(attributes) - 1 if attributes[-1][1] == "{" else None

    def _row(self, line: int, tokens: list[str]) -> list[str | None]:
        """The cells, and last the weight."""
        if tokens[0] == "{":
            raise ValueError("sparse ARFF is not supported; save it as dense ARFF or as CSV")
        values, weight = (tokens[:-3], tokens[-2]) if tokens[-3::2] == ["{", "}"] else (tokens, "1")
        if len(values) != len(self.names):
            raise ValueError(f"line {line + 1} has {len(values)} values, not {len(self.names)}")
        return [*(None if value == "?" else _unquoted(value) for value in values), weight]

    def _column(self, j: int) -> Any:
        try:
            return self._cells[j] if j in self.texts else self._cells[j].astype(np.float64)
        except ValueError:  # Table.numbers names the cell
            return self._cells[j]

    def place(self, row: int) -> str:
        return f"line {self._numbers[row] + 1}"

    def written(self, j: int) -> Any:
        return self._cells[j]

    def extended(self, new: NewColumns, suffix: str) -> bytes | None:
        if suffix != ".arff":
            return None
        lines = self._lines.copy()
        ending = "\r\n" if lines[0].endswith("\r\n") else "\n"
        for name, column in reversed(list(new.items())):
            values = ",".join(map(str, sorted(column.dropna().unique())))
            lines[self._data_line] = (
                f"@attribute {_quoted(name)} {{{values}}}{ending}{lines[self._data_line]}"
            )
        width = len(self.names) - (self.weight is not None)
        for number, *labels in zip(self._numbers, *new.values(), strict=True):
            end = list(_TOKEN.finditer(lines[number]))[width - 1].end()
            more = "".join(",?" if pd.isna(label) else f",{label}" for label in labels)
            lines[number] = lines[number][:end] + more + lines[number][end:]
        return "".join(lines).encode(self._encoding)


def arff_bytes(frame: pd.DataFrame) -> bytes:
    lines = ["@relation mssc"]
    columns = []
    for name, column in frame.items():
        is_numeric = column.dtype.kind in "iuf"
        spelled = column.astype(object).map(str if is_numeric else _quoted, na_action="ignore")
        kind = "numeric" if is_numeric else "{" + ",".join(spelled.dropna().unique()) + "}"
        lines.append(f"@attribute {_quoted(name)} {kind}")
        columns.append(spelled.where(column.notna(), "?"))
    return "\n".join([*lines, "@data", *map(",".join, zip(*columns, strict=True)), ""]).encode()
