"""The report's section on how far the clusters can be trusted."""

from typing import Any

from .. import plot
from .._result import Result
from .._stability import Stability
from .page import Page, list_names
from .verdict import trust_facts


def add_trust(page: Page, X: Any, result: Result, found: Stability, names: list[str]) -> None:
    page.heading("How far the clusters can be trusted")
    page.text(found.verdict)
    page.text(
        "Another clustering can fit the data almost as well and still be very different. A row moves if it "
        "changes cluster, once the clusters are paired so that as little as possible does. The radius is the "
        "most that any such clustering can move, and the rival is the most different one that was found."
    )
    facts = trust_facts(found)
    if not found.moved:
        page.facts(facts)
        return
    page.facts(facts | {"Rows that it moves": f"{list_names(found.moved_rows.tolist())} (from 0)"})
    figure = plot.Figure((9, 5.2 if len(names) > 1 else 3.2), layout="constrained")
    plot.doubtful(X, result, found, feature_names=names, ax=figure.subplots())
    page.picture(figure, "The rows that the rival moves are ringed")
