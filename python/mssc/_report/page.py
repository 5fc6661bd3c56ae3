"""A list of blocks that becomes one self-contained HTML page, or a notebook's display of a value."""

from __future__ import annotations

import base64
import io
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib import metadata, resources
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_DPI = 130
_SHOWN_DPI = 100  # below _DPI, so that a picture stays sharp on a dense screen
_MOST_NAMES = 40


class Cell(NamedTuple):
    text: str
    style: str = ""  # classes of the template: number, marked, and tint-2 to tint2


class Card(NamedTuple):
    heading: str
    aside: str
    colour: str
    lines: list[str]


@cache
def _template() -> Any:
    import jinja2

    source = resources.files("mssc._report").joinpath("page.html").read_text("utf-8")
    return jinja2.Template(source, autoescape=True).module


def _show(value: object, column: str) -> str:
    if not isinstance(value, float):
        return "" if value is None else str(value)
    if column == "gap":
        return f"{value:.3%}"
    return f"{value:.7g}" if column in ("cost", "lower_bound") or abs(value) >= 1e7 else f"{value:.3f}"


def plain_rows(table: pd.DataFrame) -> list[list[Any]]:
    """Python values, with None for a missing one."""
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()


def list_names(names: Sequence[object]) -> str:
    more = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(map(str, names[:_MOST_NAMES])) + more


def describe_scaling(scale: str | None) -> str:
    known = {
        None: "none: the values were clustered as they were given",
        "standard": "standard: each feature has mean 0 and variance 1",
        "minmax": "minmax: each feature runs from 0 to 1",
    }
    return known.get(scale, str(scale))


def provenance(seed: object) -> dict[str, object]:
    """The facts that end every page."""
    return {"Seed": seed, "Version": f"mssc {metadata.version('mssc')}"}


class Page:
    """Every text is escaped when the page is rendered."""

    def __init__(self) -> None:
        self._blocks: list[dict[str, Any]] = []

    def _add(self, kind: str, **parts: Any) -> None:
        self._blocks.append({"kind": kind, **parts})

    def finding(self, text: str) -> None:
        self._add("finding", text=text)

    def heading(self, text: str, level: int = 2) -> None:
        self._add("heading", text=text, level=level)

    def text(self, text: str) -> None:
        self._add("text", text=text)

    def facts(self, facts: Mapping[str, object]) -> None:
        self._add("facts", facts=facts)

    def cards(self, cards: Iterable[Card]) -> None:
        self._add("cards", cards=list(cards))

    def cells(self, header: Sequence[Cell], rows: Iterable[Sequence[Cell]]) -> None:
        self._add("table", header=header, rows=list(rows))

    def table(self, table: pd.DataFrame, marked: Iterable[tuple[Any, str]] = ()) -> None:
        """Show `table`, with the cells at the `marked` (index, column) pairs highlighted."""
        marks = set(marked)
        styles = {column: "number" * (table[column].dtype.kind in "biuf") for column in table}
        rows = (
            [
                Cell(_show(value, column), styles[column] + " marked" * ((index, column) in marks))
                for column, value in zip(table, row, strict=True)
            ]
            for index, row in zip(table.index, plain_rows(table), strict=True)
        )
        self.cells([Cell(column.replace("_", " "), style) for column, style in styles.items()], rows)

    def picture(self, figure: Figure, description: str) -> bytes:
        """Show `figure`, and return it as a PNG."""
        file = io.BytesIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the page gives each name as text too
            figure.savefig(file, format="png", dpi=_DPI)
        png = base64.b64encode(file.getvalue()).decode()
        self._add("figure", png=png, alt=description, width=round(figure.get_figwidth() * _SHOWN_DPI))
        return file.getvalue()

    def document(self, title: str) -> str:
        return str(_template().document(title, self._blocks))

    def fragment(self) -> str:
        """For a notebook: its styles touch nothing else, and it takes the colours of the theme."""
        return str(_template().fragment(self._blocks))
