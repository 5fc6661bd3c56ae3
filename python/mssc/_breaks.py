"""The thresholds between the classes of one column."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]


def find_breaks(values: Doubles, labels: NDArray[Any], centers: Doubles) -> Doubles | None:
    """Ascending, with each value at most the one above its class. None if two classes interleave.

    A threshold lies midway between two centers, where `predict` changes. If limits or links have moved rows
    across that, it lies midway between the two classes.
    """
    low, high = np.full(len(centers) + 1, np.inf), np.full(len(centers) + 1, -np.inf)
    np.minimum.at(low, labels, values)  # the last entry takes the rows left out
    np.maximum.at(high, labels, values)
    order = np.lexsort((high[:-1], low[:-1]))
    below, above, centers = high[order[:-1]], low[order[1:]], centers[order]
    if (below > above).any():
        return None
    # Halves, because a sum may overflow. A midpoint of neighbouring doubles may round up to `above`.
    breaks = below
    for guess in (below / 2 + above / 2, centers[:-1] / 2 + centers[1:] / 2):
        breaks = np.where((below <= guess) & (guess < above), guess, breaks)
    return breaks
