"""A certificate of stability: the SDP's evidence for the cost plus a charge for resembling the labels."""

import math

import numpy as np

from .._certificate import Certificate
from .._input.points import Points
from .._input.problem import Instance
from .arrays import Ints, Reals, require
from .groups import components, pool, scatter
from .node import make_node
from .problem import scaled
from .radius import Gauge, lost_overlap, tolerated_cost
from .rounding import TINY, UNDERFLOW, gamma
from .sdp import sdp_bound


def proven_radius(points: Points, given: Instance, certificate: Certificate) -> float | None:
    """The certificate's labels are known to be a clustering. Equal rows are not merged: they may part."""
    claim = certificate.stability
    assert claim is not None
    require(0 <= claim.tolerance < math.inf, "its tolerance must be finite, and not negative")
    a, b = certificate.x_exponent, certificate.weight_exponent
    problem, rows = scaled(given, a, b), given.present()[0]
    all_labels = np.ravel(certificate.labels).astype(np.int64)
    labels = all_labels if rows is None else all_labels[rows]
    group, none = components(len(labels), problem.must_link), np.zeros(0, np.int64)
    if not problem.outliers and problem.k in (1, group.max() + 1):
        return 0.0  # there is no other clustering
    require(TINY < claim.charge < math.inf, "its charge must be positive")

    inside = labels >= 0
    cost = _cost_at_most(problem.X[inside], problem.weights[inside], labels[inside])
    tolerated = tolerated_cost(cost, claim.tolerance, points, given, int(2 * a + b))
    node = make_node(problem, group, none.reshape(0, 2), none, none)
    assert node is not None  # nothing has been decided
    # From the rows to their groups, whose weights are rounded sums.
    root = math.sqrt(max(tolerated - node.constant, 0.0)) + node.groups.drift
    tolerated = root * root * (1 + gamma(2 * len(labels) + 16))

    cluster = np.empty(len(node.groups.weights), np.int64)
    cluster[group] = labels
    weights = node.groups.weights
    heights = np.sqrt(weights / np.bincount(cluster + 1, weights)[cluster + 1]) * (cluster >= 0)
    charges = np.outer(heights * (claim.charge * (1 - gamma(len(weights) + 32))), heights)
    charges *= cluster[:, None] == cluster
    bound = sdp_bound(node, dict(claim.arrays), np.minimum(charges, charges.T)) - UNDERFLOW
    return Gauge(given, all_labels).radius(lost_overlap(problem.k, claim.charge, bound, tolerated))


def _cost_at_most(X: Reals, weights: Reals, labels: Ints) -> float:
    """But for relative errors. It is measured from the rounded centers, so tight clusters lose no digits."""
    offsets = X - pool(X, weights, labels).points[labels]
    own = pool(offsets, weights, labels)
    return (math.sqrt(own.cost) + own.drift + gamma(2) * math.sqrt(scatter(offsets, weights))) ** 2
