"""Deciding which columns are features, which is the class, and which only name the rows."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import cells
from .table import Table

Column = str | int  # a name, or a position counted from 0

# From the surest to the least sure.
_CLASS_WORDS = [
    "class",
    "label",
    "target",
    "truth",
    "species",
    "cluster",
    "category",
    "variety",
    "cultivar",
    "diagnosis",
    "outcome",
    "group",
    "type",
    "classes",
    "labels",
    "targets",
    "clusters",
]
_SURE_CLASS_WORDS = _CLASS_WORDS[:4]
_ID = re.compile(r"(.* )?(id|ids|uuid|idnumber|identifier)( .*)?|unnamed 0( \d+)?")
# These name rows only if the column holds distinct whole numbers: "index" can be a measure too.
_LIKELY_ID = re.compile(
    r".*id|(.* )?(index|idx|key|code|no|nr|num|number)|"
    r"|row|rownames|sample|subject|patient|case|record|obs|observation|item|customer|serial"
)
_CONVINCING_ROWS = 10  # in fewer rows, a pattern may be chance
_MOST_CLASSES = 30


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _class_word(name: str) -> str | None:
    words = _words(name)
    if len(words) > 1 and words[-1] in ("id", "name", "no", "number", "code", "index"):
        words.pop()
    return words[-1] if words and words[-1] in _CLASS_WORDS else None


def is_class_name(name: str) -> bool:
    return _class_word(name) is not None


@dataclass
class Roles:
    features: list[int]
    label: int | None
    weight: int | None


def locate(table: Table, columns: Column | Iterable[Column] | None, option: str) -> list[int]:
    """The positions of the named columns. An exact name wins, then one in another case, then a position."""
    if columns is None:
        return []
    if not isinstance(columns, str | int | np.integer):
        return [j for column in columns for j in locate(table, column, option)]
    width = len(table.names)
    if isinstance(columns, str):
        for fold in (str, lambda name: name.strip().casefold()):
            if found := [j for j in range(width) if fold(table.name(j)) == fold(columns)]:
                return found
    if re.fullmatch(r"-?\d+", str(columns)) and -width <= int(columns) < width:
        return [int(columns) % width]
    names = ", ".join(repr(table.name(j)) for j in range(min(width, 12))) + (", ..." if width > 12 else "")
    raise ValueError(f"`{option}` names {columns!r}, but the columns are {names}")


def assign(table: Table, given: dict[str, list[int]]) -> Roles:
    """Complete the roles in `given`: the positions named by label, weight, drop, keep and features."""
    for option in ("label", "weight"):
        if len(given[option]) > 1:
            raise ValueError(f"`{option}` matches {len(given[option])} columns; give its position instead")
    chosen = {*given["keep"], *given["features"]}
    taken = {*given["label"], *given["weight"], *given["drop"]}
    if both := chosen & taken:
        raise ValueError(f"{table.mention(min(both))} is named both as a feature and as something else")
    free = [j for j in range(len(table.names)) if j not in chosen | taken]
    kinds = {j: "feature" if table.bare else _kind(table, j) for j in free}
    label = next(iter(given["label"]), None)
    if label is None:
        label = _find_label(table, kinds)
    weight = next(iter(given["weight"]), None)
    if given["features"]:
        return Roles(list(dict.fromkeys(given["features"] + given["keep"])), label, weight)
    kinds = {j: kind for j, kind in kinds.items() if j != label}
    features = sorted([*chosen, *(j for j, kind in kinds.items() if kind == "feature")])
    if not table.bare and len(features) > 1 and len(table.columns[0]) >= _CONVINCING_ROWS:
        _question(table, [j for j in features if j not in chosen], features, label is not None)
    for j, kind in kinds.items():
        if kind != "feature" and (table.names[j] or kind != "empty"):
            table.notes.append(f"left out {table.mention(j)}: {_REASONS[kind]}")
    return Roles(features, label, weight)


_REASONS = {
    "empty": "it is empty",
    "text": "it holds text",
    "class": "its name suggests a class (`keep` makes it a feature)",
    "id": "it identifies the rows (`keep` makes it a feature)",
}


def _whole_numbers(table: Table, j: int) -> NDArray[np.float64] | None:
    """The column's values, if they are all whole numbers."""
    if not table.is_parsed(j):
        return None
    values = table.columns[j]
    for part in (values[:100], values):  # most measurements fail at once
        if (part > np.floor(part)).any():
            return None
    return values[~np.isnan(values)]


def _are_distinct(values: NDArray[np.float64] | None) -> bool:
    return values is not None and pd.Index(values[:1000]).is_unique and pd.Index(values).is_unique


def _counts_rows(values: NDArray[np.float64] | None) -> bool:
    return values is not None and len(values) > 1 and bool((np.diff(values) == 1).all())


def _present(table: Table, j: int) -> Any:
    column = table.columns[j]
    return column[~absent] if (absent := pd.isna(column)).any() else column


def _holds_words(table: Table, j: int) -> bool:
    if table.is_parsed(j):
        return False
    sample = (str(cell).strip() for cell in _present(table, j)[:1000])
    votes = [cells.is_quantity(cell) for cell in sample if cell not in cells.MISSING]
    return 2 * sum(votes) < len(votes)


def _kind(table: Table, j: int) -> str:
    column, name = table.columns[j], " ".join(_words(table.names[j]))
    if pd.isna(column[:100]).all() and pd.isna(column).all():
        return "empty"
    word = _class_word(table.names[j])
    if word and (not table.is_parsed(j) or word in _SURE_CLASS_WORDS or _whole_numbers(table, j) is not None):
        return "class"
    if _ID.fullmatch(name):
        return "id"
    if _holds_words(table, j):
        return "text"
    if len(table.names) == 1 or not _LIKELY_ID.fullmatch(name) or (not table.names[j] and j > 0):
        return "feature"
    values = _whole_numbers(table, j)
    if table.names[j]:
        return "id" if _are_distinct(values) else "feature"
    if any(table.names):  # the unnamed index of pandas and R, whatever it holds
        return "id"
    is_index = len(column) >= _CONVINCING_ROWS and _counts_rows(values) and column[0] in (0, 1)
    return "id" if is_index else "feature"


def _find_label(table: Table, kinds: dict[int, str]) -> int | None:
    if named := [j for j, kind in kinds.items() if kind == "class"]:
        return min(named, key=lambda j: _CLASS_WORDS.index(str(_class_word(table.names[j]))))
    if table.label in kinds:
        return table.label
    texts = {j: _present(table, j) for j, kind in kinds.items() if kind == "text"}
    repeating = [j for j, words in texts.items() if 1 < len(pd.unique(words)) < len(words)]
    return repeating[0] if len(repeating) == 1 else None


def _looks_coded(values: NDArray[np.float64] | None) -> bool:
    """Whether the values are a few small whole numbers that repeat, as class codes do."""
    if values is None or len(values) < _CONVINCING_ROWS or np.abs(values).max() > _MOST_CLASSES:
        return False
    return 1 < len(pd.unique(values)) <= len(values) / 3


def _question(table: Table, unsure: list[int], features: list[int], has_label: bool) -> None:
    """Stop at a feature that may as well be an id or a class, and point out one that merely could be."""

    def doubt(j: int, suspicion: str, stop: bool) -> None:
        if stop:
            raise ValueError(f"{table.mention(j)} {suspicion}, or `keep` it as a feature")
        table.notes.append(f"{table.mention(j)} is a feature, but {suspicion}, or `keep` it")

    whole = {j: _whole_numbers(table, j) for j in features}
    coded = {j for j in features if _looks_coded(whole[j])}
    names = [name.lower() for name in table.names]
    for j in unsure:
        if _counts_rows(whole[j]):
            doubt(j, "counts the rows: `drop` it", stop=True)
        if j == features[0] and _are_distinct(whole[j]):
            stands_out = whole[features[1]] is None
            if stands_out or pd.Index(whole[j]).is_monotonic_increasing:
                doubt(j, "could be an id: `drop` it", stop=stands_out and not names[j])
        if j in coded and j in (features[0], features[-1]) and not has_label:
            vague = not names[j] or (names[j] == "y" and "x" not in names)
            if len(coded) == 1 or (vague and j == features[-1]):
                doubt(j, "could hold classes: name it as the `label`, `drop` it", vague and len(coded) == 1)
