"""The landscape's maps, dendrogram and paths."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import dendrogram
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from ...plot import Figure, literal
from .distances import TITLES
from .result import LandscapeTables
from .selection import OPTIMUM, TRUTH

# The colour and marker of each family.
STYLES = {
    "mixture": ("#1f77b4", "o"),
    "linkage": ("#d62728", "s"),
    "chameleon": ("#2ca02c", "^"),
    "cure": ("#8c564b", "v"),
    "cluto": ("#ff7f0e", "D"),
    "graph": ("#d45fb5", "p"),
    "k-means": ("#0fa3b1", "P"),
    "spectral": ("#7b52ab", "h"),
    OPTIMUM: ("#000000", "*"),
    "added": ("#8f9000", "d"),
    TRUTH: ("#555555", "X"),
}
SLOTS = 25  # marks along a map's side


def _title(result: LandscapeTables, name: str) -> str:
    return f"{result.numbers[name]}  {literal(name[:40])}"


def _free_slots(points: np.ndarray) -> np.ndarray:
    """A place on a grid near each point, clear of all points and of the other places."""
    step = (np.ptp(points, axis=0).max() or 1) / SLOTS
    line = np.arange(-3, max(SLOTS, np.sqrt(2 * len(points))) + 4) * step
    grid = points.min(axis=0) + np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2)
    grid = grid[cdist(grid, points).min(axis=1) > 0.7 * step]
    return grid[linear_sum_assignment(cdist(points, grid, "sqeuclidean"))[1]]


def map_figure(result: LandscapeTables, method: str) -> Figure:
    figure = Figure((11, 7.5), layout="constrained")
    ax = figure.add_subplot(xticks=[], yticks=[])
    points = result.maps[[f"{method}_x", f"{method}_y"]].to_numpy()
    slots, dots = _free_slots(points), []
    for name, point, slot in zip(result.names, points, slots, strict=True):
        colour, marker = STYLES[result.families[name]]
        size = 12 if name in (OPTIMUM, TRUTH) else 7
        dots += ax.plot(*point, marker, color=colour, markersize=size, mec="white", mew=0.5, zorder=3)
        line = {"arrowstyle": "-", "color": colour, "alpha": 0.4, "linewidth": 0.6, "shrinkA": 0}
        style: dict[str, Any] = {"color": colour, "ha": "center", "va": "center", "arrowprops": line}
        ax.annotate(result.numbers[name], tuple(point), tuple(slot), **style)
    ax.update_datalim(slots)
    ax.set_aspect("equal", adjustable="datalim")
    titles = [_title(result, name) for name in result.names]
    columns = -(-len(dots) // 44)
    figure.legend(dots, titles, loc="outside right upper", frameon=False, fontsize=8, ncols=columns)
    return figure


def dendrogram_figure(result: LandscapeTables) -> Figure:
    names, tree = list(result.between_criteria.index), result.tree
    figure = Figure((9, 1.2 + 0.2 * len(names)), layout="constrained")
    ax = figure.add_subplot(xlabel=TITLES[result.distance])
    heights = np.r_[0, tree[:, 2], tree[-1, 2] * 1.04]
    cut = heights[len(names) - len(result.groups) :][:2].mean()  # between the last merge made and the next
    drawn = dendrogram(tree, no_plot=True, color_threshold=cut, above_threshold_color="#777777")
    for along, height, colour in zip(drawn["icoord"], drawn["dcoord"], drawn["color_list"], strict=True):
        ax.plot(height, along, color=colour)
    ax.axvline(cut, color="#777777", linestyle=":")
    leaves = [names[leaf] for leaf in drawn["leaves"]]
    ax.set_yticks(5 + 10 * np.arange(len(names)), [_title(result, name) for name in leaves], fontsize=9)
    for label, name in zip(ax.get_yticklabels(), leaves, strict=True):
        label.set_fontweight("bold" if name in result.groups else "normal")
    ax.set(xlim=(0, None), ylim=(0, 10 * len(names)))
    ax.spines[["top", "right", "left"]].set_visible(False)
    return figure


def paths_figure(result: LandscapeTables, steps: pd.DataFrame) -> Figure:
    """The same map once for each family, with that family's paths in front."""
    paths = {name: path[["x", "y"]].to_numpy() for name, path in steps.groupby("criterion", sort=False)}
    panels: dict[str, list[str]] = {}
    for name in paths:
        family = result.families[name]
        panels.setdefault("k-means" if family == OPTIMUM else family, []).append(name)
    rows = -(-len(panels) // 3)
    figure = Figure((11, 3.5 * rows), layout="constrained")
    for position, (panel, names) in enumerate(panels.items(), 1):
        ax = figure.add_subplot(rows, 3, position, title=panel, xticks=[], yticks=[])
        for path in paths.values():
            ax.plot(*path.T, color="#e3e3e3", linewidth=0.7)
        for name in names:
            (line,) = ax.plot(*paths[name].T, ".-", markersize=3, linewidth=1, label=_title(result, name))
            ax.plot(*paths[name][0], "o", color=line.get_color(), mfc="white", markersize=5)
            ax.plot(*paths[name][-1], "s", color=line.get_color(), markersize=5, zorder=3)
        ax.set_aspect("equal", adjustable="datalim")
        ax.legend(fontsize=7, frameon=False, handlelength=1)
    return figure
