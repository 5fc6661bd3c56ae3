"""Deciding which columns are features, which is the class, and which only name the rows."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import names
from .table import Table, as_text

Column = str | int  # a name, or a position counted from 0
Columns = Column | Iterable[Column]

_SINGLE = ("label", "weight", "demand", "groups")
_SEVERAL = ("drop", "keep", "features", "one_hot")
_CONVINCING_ROWS = 10  # in fewer rows, a pattern may be chance
_SAMPLE_ROWS = 1000
_MOST_CLASSES = 30
_MOST_VALUES = 50  # of a text column that is encoded without being named
_DAY_NUMBERS = (36526, 51136)  # the years 2000 to 2039, as a spreadsheet counts days
_REASONS = {
    "empty": "it is empty",
    "text": "it holds text",
    "categories": "it holds text (`one_hot` makes it a feature)",
    "date": "it holds dates (`keep` makes it a feature)",
    "class": "its name suggests a class (`keep` makes it a feature)",
    "id": "it identifies the rows (`keep` makes it a feature)",
}


@dataclass
class Roles:
    features: list[int]
    one_hot: set[int]  # those of the features that are encoded
    label: int | None
    weight: int | None
    demand: int | None
    groups: int | None
    ignored: set[int]  # ids, empty columns and those in `drop`: they do not describe a cluster either


def locate(table: Table, options: Mapping[str, Any]) -> dict[str, list[int]]:
    """The positions that each option names. An exact name wins, then one in another case, then a position."""
    width = len(table.names)
    exact: dict[str, list[int]] = {}
    folded: dict[str, list[int]] = {}
    for j in range(width):
        exact.setdefault(table.name(j), []).append(j)
        folded.setdefault(table.name(j).casefold(), []).append(j)

    def find(columns: Any, option: str) -> list[int]:
        if columns is None or isinstance(columns, bool):
            return []
        if not isinstance(columns, str | int | np.integer):
            return [j for column in columns for j in find(column, option)]
        if isinstance(columns, str):
            if found := exact.get(columns) or folded.get(as_text(columns).casefold()):
                return found
            if "," in columns and option in _SEVERAL:
                return find([part.strip() for part in columns.split(",") if part.strip()], option)
        if re.fullmatch(r"-?\d+", str(columns)) and -width <= int(columns) < width:
            return [int(columns) % width]
        known = ", ".join(repr(table.name(j)) for j in range(min(width, 12))) + ", ..." * (width > 12)
        raise ValueError(f"`{option}` names {columns!r}, but the columns are {known}")

    given = {option: find(options.get(option), option) for option in (*_SINGLE, *_SEVERAL)}
    for option in _SINGLE:
        if len(given[option]) > 1:
            raise ValueError(f"`{option}` matches {len(given[option])} columns; give its position instead")
    return given


def assign(table: Table, options: Mapping[str, Any]) -> Roles:
    """Complete the roles that the options of `mssc.read` give."""
    given = locate(table, options)
    label, weight, demand, groups = (next(iter(given[option]), None) for option in _SINGLE)
    weight = table.weight if weight is None else weight
    chosen = dict.fromkeys(given["features"] + given["keep"] + given["one_hot"])
    if both := set(chosen) & {label, weight, *given["drop"]}:
        raise ValueError(f"{table.mention(min(both))} is named both as a feature and as something else")
    taken = {*chosen, label, weight, demand, groups, table.weight, *given["drop"]}
    is_open = not given["features"]  # whether a column that was not named can become a feature
    kinds = {j: _kind(table, j, is_open) for j in range(len(table.names)) if j not in taken}
    one_hot = set(given["one_hot"])
    if options.get("one_hot") is True:
        one_hot = {j for j in chosen if table.holds_words(j)}
        texts = (
            j for j, kind in kinds.items() if is_open and kind in ("text", "categories") and j != table.label
        )
        one_hot |= {j for j in texts if 0 < _repeating_values(table.written(j)) <= _MOST_VALUES}
        chosen |= dict.fromkeys(sorted(one_hot))
        kinds = {j: kind for j, kind in kinds.items() if j not in one_hot}
    label = _find_label(table, kinds) if label is None else label
    kinds = {j: kind for j, kind in kinds.items() if j != label}
    ignored = {*given["drop"], *(j for j, kind in kinds.items() if kind in ("id", "empty", "date"))}
    if not is_open:
        return Roles(list(chosen), one_hot, label, weight, demand, groups, ignored)
    features = sorted([*chosen, *(j for j, kind in kinds.items() if kind == "feature")])
    if not table.bare and len(features) > 1 and len(table) >= _CONVINCING_ROWS:
        _question(table, [j for j in features if j not in chosen], features, label is not None)
    for j, kind in kinds.items():
        if kind != "feature" and (table.names[j] or kind != "empty"):
            table.notes.append(f"left out {table.mention(j)}: {_REASONS[kind]}")
    return Roles(features, one_hot, label, weight, demand, groups, ignored)


def _whole_numbers(table: Table, j: int) -> NDArray[Any] | None:
    """The column's values, if they are all whole numbers."""
    if j in table.fractional or table.holds_words(j):
        return None
    try:
        values = table.columns[j] if table.is_parsed(j) else table.numbers(j)
    except ValueError:
        return None
    if values.dtype.kind in "iu":
        return values
    return None if (values > np.floor(values)).any() else values[~np.isnan(values)]


def _are_distinct(values: NDArray[Any] | None) -> bool:
    return values is not None and pd.Index(values[:1000]).is_unique and pd.Index(values).is_unique


def _counts_rows(values: NDArray[Any] | None) -> bool:
    if values is None or len(values) < 2 or values[-1] != values[0].item() + len(values) - 1:
        return False
    return bool((np.diff(values) == 1).all())


def _are_days(values: NDArray[Any] | None) -> bool:
    if values is None or not len(values) or values[0] < _DAY_NUMBERS[0]:
        return False
    return bool(_DAY_NUMBERS[0] <= values.min() < values.max() < _DAY_NUMBERS[1])


def _repeating_values(column: Any) -> int:
    """The number of different values, or 0 unless there are several and some repeat."""
    codes, distinct = pd.factorize(column)
    return len(distinct) if 1 < len(distinct) < (codes >= 0).sum() else 0


def _sample(table: Table, j: int) -> Any:
    return table.columns[j][:: 1 + len(table) // _SAMPLE_ROWS]


def _is_empty(table: Table, j: int) -> bool:
    column = table.columns[j]
    if j in table.fractional or (table.is_parsed(j) and not math.isnan(column[0])):
        return False
    return bool(pd.isna(column[:_SAMPLE_ROWS]).all() and pd.isna(column).all())


def _kind(table: Table, j: int, may_ask: bool) -> str:
    if table.bare:
        return "class" if j == table.label else "feature"
    column, name = table.columns[j], names.plain(table.names[j])
    if _is_empty(table, j):
        return "empty"
    if names.is_class_name(table.names[j]) and _holds_classes(table, j, may_ask):
        return "class"
    if j in table.ids or names.ID.fullmatch(name):
        return "id"
    if table.holds_words(j):
        return "categories" if 0 < _repeating_values(_sample(table, j)) <= _MOST_VALUES else "text"
    if names.DATE.fullmatch(name) and _are_days(_whole_numbers(table, j)):
        return "date"
    if len(table.names) == 1 or not names.LIKELY_ID.fullmatch(name) or (not table.names[j] and j > 0):
        return "feature"
    values = _whole_numbers(table, j)
    if table.names[j]:
        return "id" if _are_distinct(values) else "feature"
    if any(table.names):  # the unnamed index of pandas and R, whatever it holds
        return "id"
    is_index = len(column) >= _CONVINCING_ROWS and _counts_rows(values) and column[0] in (0, 1)
    return "id" if is_index else "feature"


def _holds_classes(table: Table, j: int, may_ask: bool) -> bool:
    """Whether a column that is named like a class is one. "Sales target" and "outcome" can be amounts."""
    if table.holds_words(j):
        return True
    name, whole = table.names[j], _whole_numbers(table, j)
    qualified = names.is_qualified(name)
    if whole is None and (qualified or names.class_word(name) not in names.SURE_CLASS_WORDS):
        return False
    distinct = pd.unique(table.columns[j] if whole is None else whole)
    repeats = 2 * len(distinct) <= len(table)
    if qualified:
        if (
            len(distinct)
            and abs(distinct.min()) <= 1
            and distinct.max() <= min(2 * len(distinct), _MOST_VALUES)
        ):
            return True
        if not repeats:
            return False
    elif repeats or len(table) < _CONVINCING_ROWS:
        return True
    if may_ask:
        raise ValueError(
            f"{table.mention(j)} could hold classes or amounts: name it as the `label`, `drop` it, "
            "or `keep` it as a feature"
        )
    return False


def _find_label(table: Table, kinds: dict[int, str]) -> int | None:
    if named := [j for j, kind in kinds.items() if kind == "class" and not table.bare]:
        return min(named, key=lambda j: names.CLASS_WORDS.index(str(names.class_word(table.names[j]))))
    if table.label in kinds:
        return table.label
    texts = (j for j, kind in kinds.items() if kind in ("text", "categories"))
    found = (j for j in texts if _repeating_values(_sample(table, j)) or _repeating_values(table.written(j)))
    repeating = list(islice(found, 2))
    return repeating[0] if len(repeating) == 1 else None


def _looks_coded(values: NDArray[Any] | None) -> bool:
    """Whether the values are a few small whole numbers that repeat, as class codes do."""
    if values is None or len(values) < _CONVINCING_ROWS or abs(float(values[0])) > _MOST_CLASSES:
        return False
    return np.abs(values).max() <= _MOST_CLASSES and 1 < len(pd.unique(values)) <= len(values) / 3


def _question(table: Table, unsure: list[int], features: list[int], has_label: bool) -> None:
    """Stop at a feature that may as well be an id or a class, and point out one that merely could be."""

    def doubt(j: int, suspicion: str, stop: bool) -> None:
        if stop:
            raise ValueError(f"{table.mention(j)} {suspicion}, or `keep` it as a feature")
        table.notes.append(f"{table.mention(j)} is a feature, but {suspicion}, or `keep` it")

    whole = {j: _whole_numbers(table, j) for j in features}
    coded = list(islice((j for j in features if _looks_coded(whole[j])), 2))  # one, or more
    has_x = any(name.lower() == "x" for name in table.names)
    for j in unsure:
        if _counts_rows(whole[j]):
            doubt(j, "counts the rows: `drop` it", stop=True)
        if _are_days(whole[j]):
            doubt(j, "could hold a spreadsheet's dates: `drop` it", stop=False)
        if j == features[0] and _are_distinct(whole[j]):
            stands_out = whole[features[1]] is None
            if stands_out or pd.Index(whole[j]).is_monotonic_increasing:
                doubt(j, "could be an id: `drop` it", stop=stands_out and not table.names[j])
        if j in (features[0], features[-1]) and not has_label and _looks_coded(whole[j]):
            vague = not table.names[j] or (table.names[j].lower() == "y" and not has_x)
            if len(coded) == 1 or (vague and j == features[-1]):
                doubt(j, "could hold classes: name it as the `label`, `drop` it", vague and len(coded) == 1)
