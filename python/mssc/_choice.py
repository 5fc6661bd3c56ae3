"""The figures by which a k is chosen, and the rule that suggests one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._result import Result
from ._silhouette import silhouette
from ._wording import count, share

if TYPE_CHECKING:
    import pandas as pd

SILHOUETTE_ROWS = 3000  # a sample of this size gives the silhouette to about 0.005
_TIE = 0.01  # silhouettes this close count as equal
_TINY = 0.05  # of the mean cluster's weight; a lighter cluster may be a few stray rows
_STRUCTURE = {  # the least silhouette for each verdict, after Kaufman and Rousseeuw
    0.7: "the clusters are far apart",
    0.5: "the clusters are clearly apart",
    0.25: "the clusters touch or overlap",
    -np.inf: "the data has no natural clusters here, so choose by what is useful",
}


class Measures(NamedTuple):
    """Of one clustering. Rows left out count in none of them."""

    explained: float  # the share of the sum of squares around the mean that lies between the clusters
    silhouette: float
    smallest: int  # rows
    tiny: int  # how many clusters are so light that they may be stray rows


def _cluster_weights(result: Result, weights: NDArray[np.float64]) -> NDArray[Any]:
    inside = result.labels >= 0
    return np.bincount(result.labels[inside], weights[inside], len(result.centers))


def explained_variance(result: Result, weights: NDArray[np.float64]) -> float:
    totals = _cluster_weights(result, weights)
    offsets = result.centers - result.centers[0]
    between = totals @ ((offsets - np.average(offsets, axis=0, weights=totals)) ** 2).sum(axis=1)
    return float(between / (between + result.objective)) if between > 0 else 0.0


def measure(X: Any, result: Result, weights: NDArray[np.float64]) -> Measures:
    totals = _cluster_weights(result, weights)
    return Measures(
        explained_variance(result, weights),
        silhouette(X, result.labels, weights, SILHOUETTE_ROWS),
        int(result.sizes.min()),
        int((totals < _TINY * totals.mean()).sum()),
    )


class Choice(dict[int, Result]):
    """All of a `Sweep` that its plots and its report draw on."""

    def __init__(self, results: Mapping[int, Result], measures: Mapping[int, Measures]) -> None:
        super().__init__(results)
        self._measures = dict(measures)

    def _measured(self) -> dict[int, Measures]:
        """It is a dict, so the caller may have taken a k out."""
        return {k: measures for k, measures in self._measures.items() if k in self}

    @property
    def table(self) -> pd.DataFrame:
        """For each k: explained, silhouette, smallest, cost, lower_bound, gap and status."""
        import pandas as pd

        columns = ["k", "explained", "silhouette", "smallest", "cost", "lower_bound", "gap", "status"]
        lines = [
            (k, *measures[:3], self[k].objective, self[k].lower_bound, self[k].gap, str(self[k].status))
            for k, measures in self._measured().items()
        ]
        return pd.DataFrame(lines, columns=columns).set_index("k")

    @property
    def suggested(self) -> int | None:
        """The k to look at first. None if no k has a silhouette."""
        return _suggest(self._measured())[0]

    @property
    def reason(self) -> str:
        """Why `suggested` is suggested, in a few plain sentences."""
        return _suggest(self._measured())[1]


def _suggest(measured: Mapping[int, Measures]) -> tuple[int | None, str]:
    scored = {k: m.silhouette for k, m in measured.items() if np.isfinite(m.silhouette)}
    if not scored:
        return None, "A silhouette needs at least two clusters, and fewer clusters than rows."
    # Setting a few far rows apart from all the others scores near 1, and describes nothing.
    serious = {k: score for k, score in scored.items() if k - measured[k].tiny > 1} or scored
    top = max(serious, key=serious.__getitem__)
    k = min(k for k, score in serious.items() if score >= serious[top] - _TIE)
    chosen = measured[k]

    if len(serious) == 1:
        rank = f"It is the only k to choose from, and its silhouette is {scored[k]:.2f}"
    elif k == top:
        rank = f"It has the highest silhouette, {scored[k]:.2f}"
    else:
        rank = f"It is the smallest k whose silhouette, {scored[k]:.2f}, is within {_TIE} of the highest"
    verdict = next(words for least, words in _STRUCTURE.items() if round(scored[k], 2) > least)
    sentences = [f"{rank}: {verdict}.", f"It explains {share(chosen.explained)} of the variance."]
    if higher := [str(other) for other in scored if other not in serious and scored[other] > scored[k]]:
        sentences.append(f"Not counted is k = {', '.join(higher)}, which only sets a few far rows apart.")
    if chosen.tiny:
        sentences.append(f"Its smallest cluster has only {count(chosen.smallest, 'row')}: look for outliers.")
    if k == max(measured) and len(scored) > 1 and chosen.explained < 1:
        sentences.append("It is the largest k that was tried, so try larger ones too.")
    elif (elbow := _elbow(measured)) > k and elbow < max(measured):
        explained = share(measured[elbow].explained)
        sentences.append(
            f"For more detail take k = {elbow}, which explains {explained}; then the gains flatten."
        )
    return k, " ".join(sentences)


def _elbow(measured: Mapping[int, Measures]) -> int:
    """Where the explained variance lies highest above the line from k = 1 to the last k."""
    last = max(measured)
    slope = measured[last].explained / (last - 1)
    return max(measured, key=lambda k: measured[k].explained - slope * (k - 1))
