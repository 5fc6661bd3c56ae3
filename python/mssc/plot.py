"""Figures of clusterings, solves and sweeps. Each function draws on what it is given, or on a new figure."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._choice import Choice
from ._input.arrays import check_points, number_by_appearance
from ._input.clusters import LEFT_OUT, sort_clusters
from ._input.sparse import check_sparse, is_sparse, squared_distances, without_offsets
from ._result import Result, Status
from ._wording import proven

try:
    from matplotlib import colormaps
    from matplotlib.axes import Axes
    from matplotlib.colors import to_hex
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.ticker import MaxNLocator, PercentFormatter
except ImportError as error:
    raise ImportError("plots need matplotlib: pip install matplotlib") from error

__all__ = ["bounds", "choice", "clusters", "costs", "doubtful", "literal"]

_COST, _BOUND, _OPEN = "#1f77b4", "#2ca02c", "#ff7f0e"
_GREY = "#555555"
_MOST_POINTS = 50_000  # more would only overlap
_MOST_LEGEND_ENTRIES = 12
_MOST_LETTERS = 60  # of a name on an axis
_MOST_DENSE = 2**22  # values of sparse points that are simply made dense
_DOUBTFUL = 0.25  # of a row's squared distance to its center: a smaller margin is doubtful
_VISIBLE = 0.005  # of an axis
CHOICE_SIZE = (11, 3.4)  # inches


def literal(text: object) -> str:
    """`text` as matplotlib must be given it, so that dollar signs do not start a formula."""
    return str(text).replace("$", r"\$")


def name_features(X: Any, feature_names: Sequence[str] | None, d: int) -> list[str]:
    names = getattr(X, "columns", None) if feature_names is None else feature_names
    if names is None:
        return [f"feature {j}" for j in range(d)]
    if len(names) != d:
        raise ValueError(f"feature_names must have one name for each of {d} columns, got {len(names)}")
    return list(map(str, names))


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
    marked: ArrayLike | None = None,
    feature_names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The points, coloured by `labels` (of any type, or a Result), and a cross at each center.

    `centers` follow the sorted labels. More than two features are projected on the first two principal
    components. Rows with the label -1, which were left out, are grey rings. The `marked` rows, given by
    their numbers or a mask, get black rings and count as doubtful.
    """
    points = _check_rows(X)
    n, d = points.shape
    ranks, cluster_names = sort_clusters(labels.labels if isinstance(labels, Result) else labels, n)
    inside = ranks != LEFT_OUT
    codes = ranks[inside]
    if isinstance(labels, Result):
        centers = labels.centers if centers is None else centers
    else:  # by first appearance, so that two labellings of the same rows get like colours
        codes = number_by_appearance(codes).astype(np.intp)
        cluster_names = cluster_names[ranks[inside][np.unique(codes, return_index=True)[1]]]
    titles = [literal(name[:_MOST_LETTERS]) for name in name_features(X, feature_names, d)]
    marks = np.empty((0, d)) if centers is None else np.asarray(centers, dtype=np.float64).reshape(-1, d)
    if d == 1:  # one strip for each cluster
        points, marks = np.c_[points, ranks], np.c_[marks, np.arange(len(marks))]
        titles.append("cluster")
    elif d > 2:
        points, marks, titles = _project(points, marks, inside)

    ax = _axes(ax)
    colours = _colours(len(cluster_names))
    shown = _sample(codes)
    size = float(np.clip(6000 / max(1, len(shown)), 1.5, 22))
    x, y = points[inside][shown].T
    ax.scatter(x, y, c=colours[codes[shown]], s=size, linewidths=0, rasterized=n > 5000)
    x, y = marks.T
    ax.scatter(x, y, marker="X", c="black", edgecolors="white", s=90 if len(marks) < 30 else 35)
    if not inside.all():
        x, y = points[~inside][_sample(ranks[~inside] + 1)].T
        ax.scatter(x, y, s=max(size, 14), facecolors="none", edgecolors=_GREY, lw=0.8, rasterized=n > 5000)
    ringed = points[:0] if marked is None or not np.size(marked) else points[np.asarray(marked)]
    if len(ringed):
        x, y = ringed[_sample(np.zeros(len(ringed), np.intp))].T
        ax.scatter(
            x,
            y,
            s=3 * size,
            facecolors="none",
            edgecolors="black",
            lw=min(1.0, size / 10),
            rasterized=n > 5000,
        )
    ax.set(xlabel=titles[0], ylabel=titles[1])
    if d == 1:
        ax.set_yticks([])
    elif d > 2 or np.ptp(points, axis=0).max() < 10 * np.ptp(points, axis=0).min():
        ax.set_aspect("equal", adjustable="datalim")  # k-means sees distances
    _add_legend(ax, cluster_names, np.bincount(codes), {"left out": n - len(codes), "doubtful": len(ringed)})
    return ax


def doubtful(
    X: ArrayLike,
    result: ArrayLike | Result,
    stability: Any = None,
    *,
    feature_names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """`clusters`, with a ring around each row that the rival of `stability` moves.

    Without one, `result` is a Result, and its `margins` choose the rings: the rows whose squared distance to
    another center is less than a quarter above that to their own.
    """
    if stability is not None:
        marked = stability.moved_rows
    elif isinstance(result, Result):
        marked = result.margins < _DOUBTFUL * _to_own_centers(_check_rows(X), result)
    else:
        raise TypeError("doubtful needs a Result, or labels together with what mssc.stability returned")
    return clusters(X, result, marked=marked, feature_names=feature_names, ax=ax)


def _to_own_centers(points: Any, result: Result) -> NDArray[np.float64]:
    """Squared distances."""
    labels = result.labels
    if points.shape != (len(labels), result.centers.shape[1]):
        raise ValueError(f"X must have the rows and columns that were clustered, got shape {points.shape}")
    if not is_sparse(points):
        return np.asarray(np.square(points - result.centers[labels]).sum(axis=1))
    return np.vstack([*squared_distances(points, result.centers)])[np.arange(len(labels)), labels]


def _check_rows(X: Any) -> Any:
    if not is_sparse(X):
        return check_points(X)
    rows = check_sparse(X)
    n, d = rows.shape
    return rows.toarray() if n * d <= _MOST_DENSE or min(n, d) <= 2 else rows


def _varies(points: Any) -> bool:
    return bool((points.max(axis=0) - points.min(axis=0)).sum())


def _project(
    points: Any, marks: NDArray[np.float64], fitted: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], NDArray[np.float64], list[str]]:
    """The axes come from the `fitted` rows, so that outliers do not turn them."""
    from sklearn.decomposition import PCA

    if not _varies(points):
        return np.zeros((len(fitted), 2)), np.zeros((len(marks), 2)), ["component 1", "component 2"]
    if fitted.sum() <= 2 or not _varies(points[fitted]):
        fitted = np.ones_like(fitted)
    if is_sparse(points):
        points, origin = without_offsets(points)
    else:
        origin = points[fitted].mean(axis=0)
        points = points - origin
    pca = PCA(2, random_state=0).fit(points[fitted])
    shares = enumerate(pca.explained_variance_ratio_, 1)
    titles = [f"principal component {i} ({share:.0%} of variance)" for i, share in shares]
    return pca.transform(points), (marks - origin - pca.mean_) @ pca.components_.T, titles


def _colours(k: int) -> NDArray[np.float64]:
    if k <= 20:  # the ten strong colours, then their pale versions
        return colormaps["tab20"](np.r_[0:20:2, 1:20:2][:k])
    return colormaps["turbo"](np.arange(k) * 0.618034 % 1)


def hex_colours(k: int) -> list[str]:
    """Those in which `clusters` draws a Result."""
    return [to_hex(colour) for colour in _colours(k)]


def _sample(codes: NDArray[np.intp]) -> NDArray[np.intp]:
    """Rows to draw, in random order so that no cluster hides another. Small clusters keep every row."""
    rng = np.random.default_rng(0)
    chance = np.maximum(_MOST_POINTS / max(1, len(codes)), 100 / np.bincount(codes)[codes])
    return rng.permutation(np.flatnonzero(rng.random(len(codes)) < chance))


def _add_legend(ax: Axes, names: NDArray[Any], sizes: NDArray[np.intp], rings: dict[str, int]) -> None:
    entries = []
    if len(names) <= _MOST_LEGEND_ENTRIES:
        for name, size, colour in zip(names, sizes, _colours(len(names)), strict=True):
            entries.append((literal(str(name)[:24]), size, colour, colour))
    for (name, size), edge in zip(rings.items(), (_GREY, "black"), strict=True):
        entries += [(name, size, edge, "none")] * bool(size)
    if entries:
        dots = [Line2D([], [], marker="o", linestyle="", color=edge, mfc=face) for *_, edge, face in entries]
        # The leading space keeps a name such as "_other" from being hidden.
        texts = [f" {name} ({size:,})" for name, size, *_ in entries]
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


def choice(results: Choice, *, figure: Figure | None = None) -> Figure:
    """Three panels for a sweep: explained variance, silhouette and smallest cluster, with the suggested k."""
    if not isinstance(results, Choice):
        raise TypeError(f"results must be what mssc.sweep returned, got a {type(results).__name__}")
    if figure is None:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=CHOICE_SIZE, layout="constrained")
    table = results.table
    titles = {
        "explained": "Explained variance",
        "silhouette": "Silhouette (higher is better)",
        "smallest": "Rows in the smallest cluster",
    }
    panels = figure.subplots(1, len(titles), sharex=True)
    for ax, (column, title) in zip(panels, titles.items(), strict=True):
        _axes(ax).plot(table.index, table[column], "o-", color=_COST, markersize=4, clip_on=False)
        if (k := results.suggested) is not None:
            ring = {"mfc": "none", "mec": _BOUND, "mew": 2, "markersize": 12, "clip_on": False}
            label = f"suggested: k = {k}" if column == "silhouette" else None
            ax.plot(k, table[column][k], "o", label=label, **ring)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        ax.set(title=title, xlabel="number of clusters, k")
        ax.set_ylim(min(0, table[column].min()), 1 if column != "smallest" else None)
    # A clustering that costs only the lower bound would explain this much.
    ceiling = 1 - (1 - table["explained"]) * (1 - table["gap"])
    label = "the best possible lies in here" if (ceiling - table["explained"]).max() > _VISIBLE else None
    panels[0].fill_between(
        table.index, table["explained"], ceiling, color=_OPEN, alpha=0.3, lw=0, label=label
    )
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    panels[2].yaxis.set_major_locator(MaxNLocator(5, integer=True))
    panels[2].yaxis.set_major_formatter("{x:,.0f}")
    for ax in panels:
        if ax.get_legend_handles_labels()[0]:
            ax.legend(frameon=False)
    return figure
