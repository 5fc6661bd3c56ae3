"""`mssc.scores`: scikit-learn's quality measures for one clustering."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import metrics

from ._input.arrays import check_labels
from ._input.clusters import sort_clusters
from ._input.points import hold_points
from ._silhouette import normalised, silhouette

LOWER_IS_BETTER = frozenset({"davies_bouldin"})
# The silhouette takes n^2 distances; past this many rows it is estimated from a fixed sample.
SILHOUETTE_ROWS = 20_000


def scores(
    X: ArrayLike, labels: ArrayLike, truth: ArrayLike | None = None, *, beta: float = 1.0
) -> dict[str, float]:
    """Quality measures of a clustering, by name.

    "calinski_harabasz", "davies_bouldin" (lower is better) and "silhouette" are NaN for 1 or n
    clusters. The silhouette of more than 20,000 rows is that of a fixed sample of about 20,000.
    Rows with the label -1, which were left out, count in none of these three.

    With the true classes in `truth` there are also "ami", "ari", "homogeneity", "completeness",
    "nmi", "fowlkes_mallows", "mutual_information" and "v_measure", in which `beta` weighs
    completeness against homogeneity. For these, the rows left out are one more group.
    """
    points = hold_points(X).values
    found, _ = sort_clusters(labels, len(points))
    measures = _internal(points[found >= 0], found[found >= 0])
    if truth is not None:
        pair = check_labels(truth, len(points), "truth"), found
        homogeneity, completeness, v_measure = metrics.homogeneity_completeness_v_measure(*pair, beta=beta)
        measures |= {
            "ami": metrics.adjusted_mutual_info_score(*pair),
            "ari": metrics.adjusted_rand_score(*pair),
            "homogeneity": homogeneity,
            "completeness": completeness,
            "nmi": metrics.normalized_mutual_info_score(*pair),
            "fowlkes_mallows": metrics.fowlkes_mallows_score(*pair),
            "mutual_information": metrics.mutual_info_score(*pair),
            "v_measure": v_measure,
        }
    return {name: float(value) for name, value in measures.items()}


def _internal(X: NDArray[np.float64], labels: NDArray[np.intp]) -> dict[str, float]:
    if not 1 < len(np.unique(labels)) < len(X):
        return dict.fromkeys(["calinski_harabasz", "davies_bouldin", "silhouette"], math.nan)
    X = normalised(X)
    return {
        "calinski_harabasz": metrics.calinski_harabasz_score(X, labels),
        "davies_bouldin": metrics.davies_bouldin_score(X, labels),
        "silhouette": silhouette(X, labels, np.ones(len(X)), SILHOUETTE_ROWS),
    }
