"""From a table's columns to the matrix that is clustered: missing values, one-hot encoding and scaling."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._input.points import WHOLE_LIMIT
from .table import Table, is_large

Values = Mapping[int, list[str]]  # for each one-hot column, the values that have a feature

_MOST_VALUES = 1000
_MOST_NOTES = 5


def some(items: Iterable[object]) -> str:
    texts = list(map(str, items))
    return ", ".join(texts[:10]) + (", ..." if len(texts) > 10 else "")


class Cells:
    """The columns in use, each as numbers or as words, and the rows that are complete in them."""

    def __init__(self, table: Table, numeric: Iterable[int], textual: Iterable[int]) -> None:
        self.table = table
        self.words = {j: unified(table, j, table.notes) for j in textual}
        self.numbers = {j: table.numbers(j) for j in numeric}
        self.rows = np.arange(len(table))
        self._holes = {j: np.asarray(words.isna()) for j, words in self.words.items() if words.isna().any()}
        self._long = set()  # the columns that doubles may have rounded
        for j, column in self.numbers.items():
            if table.columns[j].dtype == np.longdouble:
                self._long.add(j)
            if float(np.einsum("i,i", column, column)) < float(WHOLE_LIMIT) ** 2:  # no NaN, and nothing large
                continue
            if (infinite := np.isinf(column)).any():
                raise ValueError(f"{table.place(int(infinite.argmax()))}: {table.mention(j)} is infinite")
            if (hole := np.isnan(column)).any():
                self._holes[j] = hole
            if is_large(column):
                self._long.add(j)

    def drop_missing(self, features: list[int], missing: str, needed: Iterable[int | None] = ()) -> list[int]:
        """Narrow `rows`, and return the features that stay. The `needed` columns have another job."""
        table, holes = self.table, dict(sorted(self._holes.items()))
        if missing == "error" and holes:
            j = min(holes, key=lambda j: holes[j].argmax())
            raise ValueError(f"{table.place(int(holes[j].argmax()))}: {table.mention(j)} has no value")
        if missing == "columns":
            table.notes += [
                f"left out {table.mention(j)}: it has missing values" for j in features if j in holes
            ]
            features = [j for j in features if j not in holes]
            holes = {j: holes[j] for j in needed if j in holes}
        if holes:
            lost = np.logical_or.reduce(list(holes.values()))
            names, first = some(repr(table.name(j)) for j in holes), some(np.flatnonzero(lost)[:11])
            table.notes.append(
                f"dropped {lost.sum()} of {len(lost)} rows for missing values in {names} "
                f"(counted from 0: {first})"
            )
            self.rows = np.flatnonzero(~lost)
        if not features:
            raise ValueError(
                "; ".join(["no column of numbers is left to cluster", *table.notes[:_MOST_NOTES]])
            )
        if not len(self.rows):
            raise ValueError("every row has a missing value; `drop` the emptiest columns")
        return features

    def kept(self, column: Any) -> Any:
        return column if len(self.rows) == len(column) else column[self.rows]

    def values(self, j: int) -> list[str]:
        """The different words of a column that is to be encoded, in order."""
        words = _in_use(self.kept(self.words[j]))
        if len(words.categories) > _MOST_VALUES:
            raise ValueError(
                f"{self.table.mention(j)} has {len(words.categories)} different values, "
                f"and `one_hot` takes at most {_MOST_VALUES}"
            )
        return words.categories.tolist()

    def matrix(self, features: list[int], values: Values) -> NDArray[Any]:
        """Doubles, unless those would round whole numbers or long doubles."""
        columns = []
        for j in features:
            if j in values:
                known = pd.Index(list(map(folded, values[j])))
                positions = known.get_indexer(list(map(folded, self.words[j].categories)))
                codes = positions[self.kept(self.words[j].codes)]
                columns += [codes == i for i in range(len(values[j]))]
            elif j in self._long:
                columns.append(self.kept(self.table.unrounded(j, self.numbers[j])))
            else:
                columns.append(self.kept(self.numbers[j]))
        kind = np.result_type(np.float64, *{column.dtype for column in columns})
        return np.stack(columns, axis=1, dtype=kind)


def feature_names(table: Table, features: list[int], values: Values) -> list[str]:
    return [
        table.name(j) + end
        for j in features
        for end in ([f"={v}" for v in values[j]] if j in values else [""])
    ]


def folded(word: str) -> str:
    """What "Yes", "YES" and "yes." share. In single letters and genotypes such as "Aa", the case counts."""
    key = unicodedata.normalize("NFKC", word).casefold().rstrip(".")
    return word if re.fullmatch(r".?|((.)\2)+", key) else key


def _spellings(words: pd.Categorical) -> list[list[str]]:
    """The spellings of each word that has several, the most common first."""
    found: dict[str, list[str]] = {}
    for word in words.value_counts().sort_values(ascending=False, kind="stable").index:
        found.setdefault(folded(word), []).append(word)
    return [spellings for spellings in found.values() if len(spellings) > 1]


def unified(table: Table, j: int, notes: list[str]) -> pd.Categorical:
    """A column's words, each in its most common spelling."""
    words = table.words(j)
    usual = {other: first for first, *others in _spellings(words) for other in others}
    notes += [f"read {other!r} in {table.mention(j)} as {first!r}" for other, first in usual.items()][
        :_MOST_NOTES
    ]
    return pd.Categorical([*(usual.get(word, word) for word in words.categories), None])[words.codes]


def _in_use(words: pd.Categorical) -> pd.Categorical:
    return words if words.value_counts().all() else words.remove_unused_categories()  # which sorts


def classes(table: Table, j: int, words: pd.Categorical) -> NDArray[Any]:
    """Some of a column's words as labels: integers if all are, else text with "" where one is missing."""
    words = _in_use(words)
    distinct = words.categories.tolist()
    if absent := words.isna().sum():
        table.notes.append(f"{table.mention(j)} has no class in {absent} of {len(words)} rows")
    elif all(len(word) < 19 and word.removeprefix("-").isdecimal() for word in distinct):
        numbers = np.array(list(map(int, distinct)), dtype=np.int64)
        if len(set(numbers)) == len(numbers):  # 7 and 07 are two classes
            return numbers[words.codes]
    for first, *others in _spellings(words):
        table.notes += [
            f"{first!r} and {other!r} in {table.mention(j)} count as different classes" for other in others
        ]
    return np.array([*distinct, ""], dtype=object)[words.codes]


def scaled(X: NDArray[np.float64], scale: str, fixed: NDArray[np.bool_]) -> tuple[Any, Any]:
    """The scaled matrix, and what each column was divided by. The `fixed` columns stay as they are."""
    # Going through the range first keeps squares finite and constant columns exactly 0.
    Z = X - X.min(axis=0)
    scales = np.where(Z.any(axis=0), Z.max(axis=0), 1)
    Z /= scales
    if scale == "standard":
        spread = np.where(Z.any(axis=0), Z.std(axis=0), 1)
        Z = (Z - Z.mean(axis=0)) / spread
        scales = scales * spread
    Z[:, fixed] = X[:, fixed]
    return Z, np.where(fixed, 1.0, scales)
