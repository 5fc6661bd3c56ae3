"""A clustering that the caller gives, checked against the links and limits."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import check_labels
from .breaches import check_left_out, check_links, check_loads
from .clusters import LEFT_OUT
from .limits import check_limits

_COUNTING = ("size_min", "size_max", "groups")
LIMITS = (*_COUNTING, "balanced", "demand", "fairness", "outliers")


def check_clustering(
    labels: ArrayLike,
    weights: NDArray[np.float64],
    must_link: NDArray[np.int32],
    cannot_link: NDArray[np.int32],
    asked: Mapping[str, Any],
) -> tuple[NDArray[np.int32], list[Any]]:
    """Each row's position among the sorted labels of the clusters, or LEFT_OUT; and those labels.

    `asked` has some of the LIMITS. A row that counts as absent gets the position 0.
    """
    # A row of weight zero is absent, unless a limit counts it.
    limited = any(asked.get(name) is not None for name in _COUNTING) or bool(asked.get("balanced"))
    counted = (weights > 0) | limited
    clusters, names = _clusters(labels, counted, bool(asked.get("outliers")))
    limits = check_limits(weights, len(names), **asked)
    check_links(clusters, counted, must_link, cannot_link)
    check_left_out(int((clusters == LEFT_OUT).sum()), limits, linked=len(must_link) + len(cannot_link) > 0)
    check_loads(clusters, names, limits, asked)
    return clusters, names


def _clusters(
    labels: ArrayLike, counted: NDArray[np.bool_], outliers: bool
) -> tuple[NDArray[np.int32], list[Any]]:
    check_labels(labels, len(counted), "labels")
    given = np.asarray(labels)
    left_out = ((given == LEFT_OUT) | (given == str(LEFT_OUT))) & outliers & counted
    inside = counted & ~left_out
    if not inside.any():
        raise ValueError("labels leave out every row")
    clusters = np.where(left_out, LEFT_OUT, 0).astype(np.int32)
    names, clusters[inside] = np.unique(given[inside], return_inverse=True)
    return clusters, names.tolist()
