"""What sets each cluster apart: a card in words for each, and one table that compares them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._input.clusters import LEFT_OUT
from .._profile import Amounts, Categories, Summary
from .._wording import count, share
from .page import Card, Cell, Page

_MOST_CLUSTERS = 24
_MOST_LINES = 40  # of the table
_MOST_VALUES = 8  # of one text column in the table, beside those that are typical of a cluster
_MOST_TRAITS = 5
_MOST_LETTERS = 60
_NOTABLE, _STRIKING = 0.3, 1.0  # distances from the overall mean, in standard deviations
_TYPICAL = 0.2  # the least share of a cluster that a value must have to describe it
_CHANCE = 3.0  # standard errors by which it must exceed the overall share


@dataclass(frozen=True, eq=False)
class _Line:
    """A column of numbers, or one value of a column of text, across the clusters that are shown."""

    column: Amounts | Categories
    value: str | None
    means: NDArray[np.float64]
    overall: float
    spread: float

    @property
    def name(self) -> str:
        return _short(self.column.name) + ("" if self.value is None else f": {self.value}")

    @property
    def varies(self) -> bool:
        """A constant column has only rounding for a spread."""
        return self.spread > 1e-13 * abs(self.overall)

    def distances(self) -> NDArray[np.float64]:
        return np.nan_to_num((self.means - self.overall) / (self.spread if self.varies else np.inf))

    def show(self, mean: float) -> str:
        if math.isnan(mean):
            return ""
        if isinstance(self.column, Categories) or self.column.dtype.kind == "b":
            return share(mean)
        if self.column.dtype.kind in "mM":
            moment = self.column.restored(np.array([mean]))[0]
            if isinstance(moment, pd.Timestamp) and self.spread > pd.Timedelta(days=10).total_seconds():
                return str(moment.date())
            return str(moment.round("s") if isinstance(moment, pd.Timedelta) and self.spread > 10 else moment)
        if not self.varies:
            return f"{mean:,.10g}"
        # Two digits of the spread, or of the usual mean where a heavy tail inflates the spread.
        usual = float(np.nanmedian(np.abs(self.means)))
        scale = float(np.clip(usual, self.spread / 1000, self.spread))
        if not 1e-6 < scale < 1e12 or abs(mean) > 1e15:
            return f"{mean:.4g}"
        return f"{mean:z,.{max(0, 1 - math.floor(math.log10(scale)))}f}"

    def describes(self, position: int, rows: int) -> bool:
        """A value of text says little about a cluster if it is rare there, or common only by chance."""
        mean = self.means[position]
        if self.value is None:
            return True
        return (
            rows > 1 and mean >= _TYPICAL and (mean - self.overall) * math.sqrt(rows) > _CHANCE * self.spread
        )

    def describe(self, position: int) -> str:
        figures = f"{self.show(self.means[position])} (overall {self.show(self.overall)})"
        if isinstance(self.column, Categories):
            return f"{_short(self.column.name)} is often {self.value}: {figures}"
        distance = self.distances()[position]
        words = ("earlier", "later") if self.column.dtype.kind == "M" else ("lower", "higher")
        return f"{'much ' * bool(abs(distance) > _STRIKING)}{words[int(distance > 0)]} {self.name}: {figures}"


def _short(text: object) -> str:
    whole = str(text)
    return whole if len(whole) <= _MOST_LETTERS else whole[: _MOST_LETTERS - 1] + "…"


class Comparison:
    """The largest clusters, and the rows left out, against all the rows in clusters."""

    def __init__(self, summary: Summary) -> None:
        self._summary = summary
        inside = np.flatnonzero(summary.clusters != LEFT_OUT)
        largest = np.sort(inside[np.argsort(-summary.shares[inside], kind="stable")[:_MOST_CLUSTERS]])
        self._hidden = len(inside) - len(largest)
        self._shown = np.append(largest, np.flatnonzero(summary.clusters == LEFT_OUT))
        columns = sorted(summary.columns, key=lambda column: isinstance(column, Categories))
        self._lines = [line for column in columns for line in self._lines_of(column)]
        distances = [line.distances() for line in self._lines]
        self._distances = np.reshape(distances, (len(self._lines), len(self._shown)))
        # The share of a line's variance that lies between the clusters.
        self._separation = self._distances[:, : len(largest)] ** 2 @ summary.shares[largest]

    def _lines_of(self, column: Amounts | Categories) -> Iterator[_Line]:
        if isinstance(column, Amounts):
            yield _Line(column, None, column.means[self._shown], column.overall, column.spread)
            return
        shares = column.shares[self._shown]
        common = np.argsort(-column.overall, kind="stable")[:_MOST_VALUES]
        typical = np.setdiff1d(shares.indices[shares.data >= _TYPICAL], common)
        for j in [*common, *typical]:
            overall = float(column.overall[j])
            means = shares[:, [j]].toarray().ravel()
            yield _Line(column, _short(column.values[j]), means, overall, math.sqrt(overall * (1 - overall)))

    def _ranked(self, merits: NDArray[np.float64], least: float, most: int) -> list[_Line]:
        """The lines of the highest merit, and only one of each column."""
        best: dict[object, _Line] = {}
        for i in np.argsort(-merits, kind="stable"):
            if merits[i] < least or len(best) == most:
                break
            best.setdefault(self._lines[i].column, self._lines[i])
        return list(best.values())

    def main_differences(self) -> list[str]:
        """The names of the columns in which the clusters differ most."""
        return [_short(line.column.name) for line in self._ranked(self._separation, _NOTABLE**2, 3)]

    def add_cards(self, page: Page, colours: list[str]) -> None:
        if self._hidden:
            page.text(f"These are the {_MOST_CLUSTERS} largest clusters. There are {self._hidden:,} more.")
        page.cards(self._card(position, colours) for position in range(len(self._shown)))

    def _card(self, position: int, colours: list[str]) -> Card:
        summary, place, distances = self._summary, self._shown[position], self._distances[:, position]
        telling = [line.describes(position, summary.rows[place]) for line in self._lines]
        traits = self._ranked(np.abs(distances) * telling, _NOTABLE, _MOST_TRAITS)
        lines = [line.describe(position) for line in traits] or [
            "close to the overall average in every column"
        ]
        size = f"{count(summary.rows[place], 'row')}, {share(summary.shares[place])}"
        if (label := summary.clusters[place]) == LEFT_OUT:
            return Card("Left out", size, "#888", lines)
        return Card(f"Cluster {label}", size, colours[label], lines)

    def add_table(self, page: Page) -> None:
        summary, shown = self._summary, self._shown
        kept = np.sort(np.argsort(-self._separation, kind="stable")[:_MOST_LINES])
        page.text(
            "Each cluster's mean, or the share of its rows that have a value. "
            "Orange is above the overall figure, and blue is below it."
            + f" These are the {len(kept)} lines in which the clusters differ most."
            * (len(kept) < len(self._lines))
        )
        names = ["Left out" if label == LEFT_OUT else f"Cluster {label}" for label in summary.clusters[shown]]
        sizes = [*summary.rows[shown], summary.rows[summary.clusters != LEFT_OUT].sum()]
        rows = [[Cell("rows"), *(Cell(f"{size:,}", "number") for size in sizes)]]
        for i in kept:
            line, distances = self._lines[i], self._distances[i]
            tints = np.sign(distances) * np.digitize(np.abs(distances), [_NOTABLE, _STRIKING])
            cells = (
                Cell(line.show(m), f"number tint{int(t)}") for m, t in zip(line.means, tints, strict=True)
            )
            rows.append([Cell(line.name), *cells, Cell(line.show(line.overall), "number")])
        page.cells([Cell(""), *(Cell(name, "number") for name in [*names, "Overall"])], rows)
