"""The bound in one dimension, where some best clustering consists of runs of the sorted points."""

import math
from functools import partial

import numpy as np

from .. import _core
from . import threads
from .arrays import Arrays, Ints, integers, reals, require
from .groups import Groups, scatter
from .rounding import after_moving

_OPERATIONS = 1000  # for each point, roughly


def line_bound(groups: Groups, links: Ints, k: int, arrays: Arrays) -> float:
    """If no run i..j-1 costs less than f[j] - f[i] - p, then k runs cost at least f[m] - f[0] - k p."""
    m, d = groups.points.shape
    require(d == 1, "evidence of the kind 'dp' needs one dimension")
    f = reals(arrays.get("potentials"), "potentials", size=m + 1)
    f = f - f[0]
    line = groups.points[:, 0]
    order = integers(arrays["order"], "order", 0, m) if "order" in arrays else np.argsort(line, kind="stable")
    require((np.bincount(order, minlength=m) == 1).all(), "order must name each group once")
    given, w = line.take(order), groups.weights.take(order)
    # Rounding may order near ties differently here. Moving such points into order costs next to nothing.
    x = np.maximum.accumulate(given)
    moved = 2 * math.sqrt(scatter((x - given)[:, None], w))

    p = threads.run(partial(_core.check_runs, x, w, f), _OPERATIONS * m)
    return after_moving(f[m] - k * p, moved)
