"""Whether a given clustering meets the links and limits. A bound holds only for those that do."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .clusters import LEFT_OUT
from .limits import Limits


def check_links(
    clusters: NDArray[Any],
    counted: NDArray[np.bool_],
    must_link: NDArray[np.int32],
    cannot_link: NDArray[np.int32],
) -> None:
    """Two rows that are both left out share no cluster, and are not parted either."""
    parted = clusters[must_link[:, 0]] != clusters[must_link[:, 1]]
    first, second = clusters[cannot_link.T]
    joined = (first == second) & (first != LEFT_OUT)
    for name, broken in (("must_link", must_link[parted]), ("cannot_link", cannot_link[joined])):
        if len(broken := broken[counted[broken].all(axis=1)]):  # a solve refuses a link to an absent row
            raise ValueError(f"labels break {name} for rows {broken[0, 0]} and {broken[0, 1]}")


def check_left_out(left_out: int, limits: Limits, linked: bool) -> None:
    """Leaving out more rows never raises the cost, unless links or limits stand in the way."""
    if left_out > limits.outliers or (left_out < limits.outliers and (linked or limits.names)):
        raise ValueError(
            f"labels leave out {left_out:,} rows (the label -1), but outliers asks for {limits.outliers:,}"
        )


def check_loads(clusters: NDArray[Any], names: list[Any], limits: Limits, asked: Mapping[str, Any]) -> None:
    """`limits` decides. The message speaks of what was `asked`, since its ranges are narrowed and scaled."""
    sums = limits.sums(clusters)
    broken = (sums < limits.ranges[..., 0]) | (sums > limits.ranges[..., 1])
    if not broken.any():
        return
    kind = limits.names[broken.any(axis=0).argmax()]
    if kind not in ("rows", "demand"):
        raise ValueError(_unfairness(clusters, names, asked["groups"], asked["fairness"]))
    loads = np.asarray(asked["demand"], float) if kind == "demand" else None
    sizes = np.bincount(clusters + 1, loads, len(names) + 1)[1:]
    if (kind == "demand") == (asked.get("demand") is not None):
        for option, sign, word in (("size_max", 1, "more"), ("size_min", -1, "less")):
            limit = np.broadcast_to(np.asarray(asked.get(option), float), len(names))  # None becomes NaN
            if (excess := np.nan_to_num(sign * (sizes - limit))).max() > 0:
                j = excess.argmax()
                size = f"a demand of {sizes[j]:,.10g}" if kind == "demand" else f"{sizes[j]:,} rows"
                order = " (its numbers go with the sorted labels)" * np.ndim(asked[option])
                fault = f"cluster {names[j]!r} has {size}, {word} than {limit[j]:,.10g}"
                raise ValueError(f"labels break {option}{order}: {fault}")
    small, large = sizes.argmin(), sizes.argmax()
    raise ValueError(
        f"labels are not balanced: cluster {names[small]!r} has {sizes[small]:,} rows, "
        f"and cluster {names[large]!r} has {sizes[large]:,}"
    )


def _unfairness(clusters: NDArray[Any], names: list[Any], groups: Any, fairness: float) -> str:
    values, codes = np.unique(groups, return_inverse=True)
    counts = np.zeros((len(names) + 1, len(values)))
    np.add.at(counts, (clusters, codes), 1)  # the last line takes the rows left out
    overall = counts.sum(axis=0) / len(codes)
    shares = counts[:-1] / counts[:-1].sum(axis=1, keepdims=True)
    likeness = np.minimum(shares, overall) / np.maximum(shares, overall)
    j, g = np.unravel_index(likeness.argmin(), likeness.shape)
    least, most = fairness * overall[g], min(1, overall[g] / fairness)
    return (
        f"labels break fairness={fairness}: the group {values.tolist()[g]!r} is {shares[j, g]:.2%} of "
        f"cluster {names[j]!r}, but must be {least:.2%} to {most:.2%}"
    )
