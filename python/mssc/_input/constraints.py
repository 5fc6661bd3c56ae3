"""Must-link groups, and the contradictions that show without a search."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._result import InfeasibleError
from .limits import Limits


def _graph(pairs: NDArray[np.int32], n: int) -> Any:
    from scipy.sparse import csr_matrix

    return csr_matrix((np.ones(len(pairs)), pairs.T), (n, n))


def must_link_groups(must_link: NDArray[np.int32], n: int) -> tuple[int, NDArray[np.int32]]:
    """The number of groups, and the group of each row."""
    if not len(must_link):
        return n, np.arange(n, dtype=np.int32)
    from scipy.sparse.csgraph import connected_components

    return connected_components(_graph(must_link, n), directed=False)


def _chain(must_link: NDArray[np.int32], n: int, start: int, end: int) -> list[int]:
    """The rows on a shortest chain of must-links."""
    from scipy.sparse.csgraph import breadth_first_order

    _, toward_end = breadth_first_order(_graph(must_link, n), end, directed=False)
    chain = [start]
    while chain[-1] != end:
        chain.append(toward_end[chain[-1]])
    return chain


def check_consistent(
    must_link: NDArray[np.int32], cannot_link: NDArray[np.int32], weights: NDArray[np.float64], k: int
) -> None:
    for name, pairs in (("must_link", must_link), ("cannot_link", cannot_link)):
        absent = pairs[weights[pairs] == 0]
        if absent.size:
            raise ValueError(
                f"{name} names row {absent[0]}, which counts as absent because its weight is zero"
            )
    n = len(weights)
    count, groups = must_link_groups(must_link, n)
    for a, b in cannot_link[groups[cannot_link[:, 0]] == groups[cannot_link[:, 1]]][:1]:
        if a == b:
            raise InfeasibleError("a cannot-link parts a row from itself", [a])
        raise InfeasibleError(
            "a cannot-link parts the ends of a chain of must-links", _chain(must_link, n, a, b)
        )
    count -= n - int(np.count_nonzero(weights))
    if count < k:
        reason = f"the must-links leave {count} group{'s' * (count > 1)}, too few for k={k} clusters"
        raise InfeasibleError(reason, np.unique(must_link))


def check_linked_loads(must_link: NDArray[np.int32], limits: Limits) -> None:
    """A group that is too large to be left out must fit into some cluster."""
    if not (len(must_link) and limits):
        return
    groups = must_link_groups(must_link, len(limits.loads))[1]
    rows = np.bincount(groups)
    if rows[rows <= limits.outliers].sum() < limits.outliers:
        raise InfeasibleError(f"no {limits.outliers} rows can be left out without parting a must-link")
    for name, load, room in zip(limits.names, limits.loads.T, limits.ranges[..., 1].max(axis=0), strict=True):
        sums = np.bincount(groups, load) * (rows > limits.outliers)
        if load.min() >= 0 and sums.max() > room:
            excess = f"a cluster can hold {room:.0f}" if name == "rows" else f"their {name} is too much"
            raise InfeasibleError(
                f"must-links join {rows[sums.argmax()]} rows, but {excess}",
                np.flatnonzero(groups == sums.argmax()),
            )
