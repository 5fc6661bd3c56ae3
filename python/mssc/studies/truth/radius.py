"""A radius around an optimum, beside its distance from the classes."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from ..._input.points import Points
from ..._stability import stability_as_solved
from ..running import Job, Outcome

RADIUS_COLUMNS = ["distance", "radius", "rival"]  # shares of the rows


def with_radius(
    solve: Job, X: Points, truth: np.ndarray, tolerance: float, settings: Mapping[str, Any]
) -> Outcome:
    labels, facts = solve()
    found = stability_as_solved(X, labels, tolerance, {**settings, "verbose": False})
    table = contingency_matrix(truth, labels)
    distance = (len(truth) - table[linear_sum_assignment(table, maximize=True)].sum()) / len(truth)
    figures = distance, math.nan if found.radius is None else found.radius, found.moved
    return Outcome(labels, facts | dict(zip(RADIUS_COLUMNS, figures, strict=True)))
