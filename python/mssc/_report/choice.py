"""How a sweep is shown, in its report and in a notebook."""

import math
from contextlib import suppress

from .._choice import Choice
from .._wording import percent, share
from .page import Cell, Page


def suggestion(results: Choice) -> str:
    k = results.suggested
    opening = "No k is suggested" if k is None else f"The suggested number of clusters is {k}"
    return f"{opening}. {results.reason}"


def add_choice_table(page: Page, results: Choice) -> None:
    rows = []
    for line in results.table.itertuples():
        figures = [
            str(line.Index),
            share(line.explained),
            "" if math.isnan(line.silhouette) else f"{line.silhouette:z.3f}",
            f"{line.smallest:,}",
            f"{line.cost:.7g}",
            f"{line.lower_bound:.7g}",
            percent(line.gap),
        ]
        marked = " marked" * (line.Index == results.suggested)
        rows.append([*(Cell(text, "number" + marked) for text in figures), Cell(line.status, marked)])
    names = ["k", "explained variance", "silhouette", "smallest cluster", "cost", "lower bound", "gap"]
    page.cells([*(Cell(name, "number") for name in names), Cell("status")], rows)


def add_choice_figure(page: Page, results: Choice) -> None:
    from .. import plot

    figure = plot.choice(results, figure=plot.Figure(plot.CHOICE_SIZE, layout="constrained"))
    page.picture(figure, "Explained variance, silhouette and smallest cluster for each k")


def display_sweep(results: Choice) -> str:
    page = Page()
    page.finding(suggestion(results))
    add_choice_table(page, results)
    if len(results) > 1:
        with suppress(ImportError):  # matplotlib is an extra
            add_choice_figure(page, results)
    return page.fragment()
