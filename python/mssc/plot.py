"""Figures of clusterings, solves and sweeps. Each function draws on `ax`, or on a new figure."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._input.arrays import check_labels, check_points
from ._result import Result, Status
from ._wording import proven

try:
    from matplotlib import colormaps
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D
    from matplotlib.ticker import MaxNLocator
except ImportError as error:
    raise ImportError("plots need matplotlib: pip install matplotlib") from error

__all__ = ["bounds", "clusters", "costs", "literal"]

_COST, _BOUND, _OPEN = "#1f77b4", "#2ca02c", "#ff7f0e"
_MOST_POINTS = 50_000  # more would only overlap
_MOST_LEGEND_ENTRIES = 12


def literal(text: object) -> str:
    """`text` as matplotlib must be given it, so that dollar signs do not start a formula."""
    return str(text).replace("$", r"\$")


def _axes(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def clusters(
    X: ArrayLike,
    labels: ArrayLike | Result,
    *,
    centers: ArrayLike | None = None,
    feature_names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The points, coloured by `labels` (of any type, or a Result), and a cross at each center.

    `centers` follow the sorted labels. More than two features are projected on the first two principal
    components.
    """
    if isinstance(labels, Result):
        centers = labels.centers if centers is None else centers
        labels = labels.labels
    points = check_points(X)
    n, d = points.shape
    codes = check_labels(labels, n, "labels")
    names = getattr(X, "columns", None) if feature_names is None else feature_names
    titles = [literal(name) for name in ([f"feature {j}" for j in range(d)] if names is None else names)]
    marks = np.empty((0, d)) if centers is None else np.asarray(centers, dtype=np.float64).reshape(-1, d)
    if d == 1:  # one strip for each cluster
        strips = np.unique(labels, return_inverse=True)[1]
        points, marks = np.c_[points, strips], np.c_[marks, np.arange(len(marks))]
        titles.append("cluster")
    elif d > 2:
        points, marks, titles = _project(points, marks)

    ax = _axes(ax)
    colours = _colours(codes.max() + 1)
    shown = _sample(codes)
    size = float(np.clip(6000 / len(shown), 1.5, 22))
    x, y = points[shown].T
    ax.scatter(x, y, c=colours[codes[shown]], s=size, linewidths=0, rasterized=n > 5000)
    x, y = marks.T
    ax.scatter(x, y, marker="X", c="black", edgecolors="white", s=90 if len(marks) < 30 else 35)
    ax.set(xlabel=titles[0], ylabel=titles[1])
    if d == 1:
        ax.set_yticks([])
    elif d > 2 or np.ptp(points, axis=0).max() < 10 * np.ptp(points, axis=0).min():
        ax.set_aspect("equal", adjustable="datalim")  # k-means sees distances
    _add_legend(ax, np.asarray(labels), codes, colours)
    return ax


def _project(
    points: NDArray[np.float64], marks: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64], list[str]]:
    from sklearn.decomposition import PCA

    origin = points.mean(axis=0)
    if len(points) < 2 or not np.ptp(points, axis=0).any():
        return np.zeros((len(points), 2)), np.zeros((len(marks), 2)), ["component 1", "component 2"]
    pca = PCA(2, random_state=0).fit(points - origin)
    shares = enumerate(pca.explained_variance_ratio_, 1)
    titles = [f"principal component {i} ({share:.0%} of variance)" for i, share in shares]
    return (points - origin) @ pca.components_.T, (marks - origin) @ pca.components_.T, titles


def _colours(k: int) -> NDArray[np.float64]:
    if k <= 20:  # the ten strong colours, then their pale versions
        return colormaps["tab20"](np.r_[0:20:2, 1:20:2][:k])
    return colormaps["turbo"](np.arange(k) * 0.618034 % 1)


def _sample(codes: NDArray[np.int32]) -> NDArray[np.intp]:
    """Rows to draw, in random order so that no cluster hides another. Small clusters keep every row."""
    rng = np.random.default_rng(0)
    chance = np.maximum(_MOST_POINTS / len(codes), 100 / np.bincount(codes)[codes])
    return rng.permutation(np.flatnonzero(rng.random(len(codes)) < chance))


def _add_legend(ax: Axes, labels: NDArray[Any], codes: NDArray[np.int32], colours: NDArray[Any]) -> None:
    if len(colours) <= _MOST_LEGEND_ENTRIES:
        _, first, counts = np.unique(codes, return_index=True, return_counts=True)
        dots = [Line2D([], [], marker="o", linestyle="", color=colour) for colour in colours]
        # The leading space keeps a name such as "_other" from being hidden.
        texts = [f" {literal(str(labels[row])[:24])} ({n:,})" for row, n in zip(first, counts, strict=True)]
        ax.legend(dots, texts, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, handletextpad=0)


def bounds(result: Result, *, ax: Axes | None = None) -> Axes:
    """The best cost and the lower bound over time. The optimum lies between them."""
    ax = _axes(ax)
    time, upper, lower = (result.history[name] for name in ("runtime", "objective", "lower_bound"))
    time, unit = (time * 1000, "milliseconds") if result.runtime < 1 else (time, "seconds")
    ax.fill_between(time, lower, upper, step="post", color=_OPEN, alpha=0.15, linewidth=0)
    style: dict[str, Any] = {"where": "post", "marker": "o", "markevery": [-1], "markersize": 4}
    ax.step(time, upper, color=_COST, label="best cost found", **style)
    ax.step(time, lower, color=_BOUND, label="proven lower bound", **style)
    # The first bounds are often near 0, and would flatten everything after them.
    later = lower[(time >= time[-1] / 4) & (lower > 0)]
    floor = min(later.min(initial=result.lower_bound), 0.99 * result.objective)
    span = result.objective - floor
    if span > 0:
        ax.set_ylim(max(0, floor - span / 4), min(upper.max(), result.objective + span) + span / 4)
    ax.ticklabel_format(axis="y", useOffset=False)
    ax.set(xlabel=unit, ylabel="sum of squares", xlim=(0, None))
    ax.legend(loc="best", frameon=False)
    return ax


def costs(results: Mapping[int, Result], *, ax: Axes | None = None) -> Axes:
    """The cost for each k of a sweep, and the band down to its bound, in which the optimum lies."""
    ax = _axes(ax)
    ks = np.array(sorted(results))
    upper, lower = (np.array([getattr(results[k], key) for k in ks]) for key in ("objective", "lower_bound"))
    optimal = np.array([results[k].status == Status.OPTIMAL for k in ks], dtype=bool)
    ax.plot(ks, upper, color=_COST, linewidth=1.2)
    if optimal.any():
        claim = proven(max(results[k].gap for k in ks[optimal]))
        ax.plot(ks[optimal], upper[optimal], "o", color=_COST, label=claim, zorder=3)
    if not optimal.all():
        ax.plot(ks[~optimal], upper[~optimal], "o", color=_COST, mfc="white", label="best found", zorder=3)
        ax.vlines(ks, lower, upper, color=_OPEN)
    label = None if optimal.all() else "the optimum lies in here"
    ax.fill_between(ks, lower, upper, color=_OPEN, alpha=0.25, linewidth=0, label=label)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="number of clusters, k", ylabel="sum of squares")
    ax.legend(frameon=False)
    return ax
