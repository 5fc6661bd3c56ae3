"""Labels as clusters to describe: in sorted order, with the rows left out apart."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import check_labels

LEFT_OUT = -1


def sort_clusters(labels: Any, n: int) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Each row's position among the clusters, or LEFT_OUT; and the clusters' labels, ascending.

    The label -1 marks a row left out, unless the labels are the two classes -1 and 1.
    """
    check_labels(labels, n, "labels")
    names, codes = np.unique(np.asarray(labels), return_inverse=True)
    is_cluster = names != LEFT_OUT
    if names.tolist() == [-1, 1]:
        return codes, names
    return np.where(is_cluster, is_cluster.cumsum() - 1, LEFT_OUT)[codes], names[is_cluster]
