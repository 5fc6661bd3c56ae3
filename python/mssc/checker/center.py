"""The center bound: with a price l on each point, a cluster with center c gains l - w |y - c|^2 from it.

Every clustering costs at least the prices, less the tolls and k times the most that any cluster gains.
"""

import math

import numpy as np

from .arrays import Arrays, Ints, Reals, multipliers, reals, require, table
from .boxes import Terms, greatest_gain
from .groups import Groups, scatter
from .node import Node
from .rounding import after_moving, gamma


def center_bound(node: Node, arrays: Arrays) -> float:
    groups, links, k = node.groups, node.links, node.k
    m = len(groups.weights)
    prices = multipliers(arrays.get("multipliers"), "multipliers", m)
    conflicts = table(arrays.get("conflicts"), "conflicts", m, 2)
    known = np.concatenate([links @ [m, 1], links @ [1, m]])
    require(np.isin(conflicts @ [m, 1], known).all(), "a conflict is not a cannot-link")
    triples, tolls = _triples(arrays, m)
    require(not np.isin(triples, conflicts).any(), "a triple holds a group with a conflict")
    y, stretch, moved = _coordinates(groups, reals(arrays.get("basis"), "basis"))
    gain = greatest_gain(Terms(y, groups.weights, prices, conflicts, triples, tolls), arrays.get("boxes"))
    total = math.fsum(prices.tolist()) * (1 - gamma(6)) - math.fsum(tolls.tolist()) * (1 + gamma(4))
    bound = total - k * gain
    if node.outliers:
        correction = node.outliers.correction(prices)
        bound += correction - gamma(4) * (abs(total) + k * gain + abs(correction))
        stretch = max(stretch, 1.0)  # a basis does not shrink what the outliers cost
    return after_moving(bound, moved) / stretch


def _triples(arrays: Arrays, m: int) -> tuple[Ints, Reals]:
    triples = table(arrays.get("triples", np.zeros(0, int)), "triples", m, 3)
    require(np.unique(triples).size == triples.size, "triples must not share a group")
    return triples, multipliers(arrays.get("tolls", np.zeros(0)), "tolls", len(triples))


def _coordinates(groups: Groups, basis: Reals) -> tuple[Reals, float, float]:
    """The points as (r, m), the most that the basis multiplies a cost by, and how far rounding moved them."""
    if not basis.size:
        return np.ascontiguousarray(groups.points.T), 1.0, 0.0
    d = groups.points.shape[1]
    require(basis.size % d == 0 and basis.size <= d * d, f"basis must have {d} rows and no more columns")
    basis = basis.reshape(d, -1)
    r = basis.shape[1]
    # Gershgorin's bound on the squared spectral norm is tight for orthonormal columns.
    stretch = float(np.abs(basis.T @ basis).sum(axis=1).max()) * (1 + gamma((d + 4) * (r + 1)))
    require(0.25 < stretch < 4, "basis must have about unit length")
    offsets = groups.points - np.average(groups.points, axis=0, weights=groups.weights)
    moved = gamma(d + 2) * math.sqrt(scatter(np.abs(offsets) @ np.abs(basis), groups.weights))
    return basis.T @ offsets.T, stretch, moved
