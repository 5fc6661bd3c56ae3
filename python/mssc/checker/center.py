"""The center bound: with a price l on each point, a cluster with center c gains l - w |y - c|^2 from it.

Every clustering costs at least the prices, less the tolls and k times the most that any cluster gains.
"""

import math

import numpy as np

from .arrays import Arrays, Ints, Reals, multipliers, reals, require, table
from .boxes import Terms, greatest_gain
from .cases import gains_by_case
from .groups import Groups, scatter
from .node import Node
from .regions import rented
from .rounding import after_moving, gamma


def center_bound(node: Node, arrays: Arrays) -> float:
    m, outliers = len(node.groups.weights), node.outliers
    conflicts = table(arrays.get("conflicts"), "conflicts", m, 2)
    known = np.concatenate([node.links @ [m, 1], node.links @ [1, m]])
    require(np.isin(conflicts @ [m, 1], known).all(), "a conflict is not a cannot-link")
    y, stretch, moved = _coordinates(node.groups, reals(arrays.get("basis"), "basis"))
    if "load_prices" in arrays:
        cases = gains_by_case(node, np.ascontiguousarray(y.T), conflicts, arrays)
        bound = float(np.min([_net(node, *case) for case in cases]))
    else:
        bound = _net(node, *_gain(node, y, stretch, conflicts, arrays))
    # A basis does not shrink what the outliers cost.
    return after_moving(bound, moved) / (max(stretch, 1.0) if outliers else stretch)


def _net(node: Node, prices: Reals, gain: float) -> float:
    parts = [math.fsum(prices.tolist()), -gain, node.outliers.correction(prices) if node.outliers else 0.0]
    return sum(parts) - gamma(6) * sum(map(abs, parts))


def _gain(node: Node, y: Reals, stretch: float, conflicts: Ints, arrays: Arrays) -> tuple[Reals, float]:
    """The prices, and the most that all clusters gain, with the tolls and rents. It ignores any limits."""
    m = len(node.groups.weights)
    prices = multipliers(arrays.get("multipliers"), "multipliers", m)
    triples, tolls = _triples(arrays, m)
    terms = Terms(y, node.groups.weights, prices, conflicts, triples, tolls)
    faces, rents, most = rented(node.counts, node.blur * math.sqrt(stretch), node.k, arrays)
    follow = reals(arrays.get("follow", np.ones(1)), "follow")
    require(follow.size == 1, "follow must be one number")
    parts = [
        node.k * greatest_gain(terms, arrays.get("boxes"), faces, -rents, follow=follow.item()),
        math.fsum(tolls.tolist()),
        most,
    ]
    return prices, math.fsum(parts) + gamma(4) * sum(map(abs, parts))


def _triples(arrays: Arrays, m: int) -> tuple[Ints, Reals]:
    triples = table(arrays.get("triples", np.zeros(0, int)), "triples", m, 3)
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
