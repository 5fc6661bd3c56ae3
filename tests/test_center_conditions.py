"""The center bound under limits and outliers, on problems too large for the campaign's enumeration."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import mssc
from solver_reference import assert_verifies, mixture

X = mixture(300, 2, 4, spread=2.0, seed=1)
RNG = np.random.default_rng(0)
DEMAND = RNG.integers(1, 10, len(X))


def two_groups():
    """The LP gives each group 1.5 centers, and falls far short."""
    places = np.repeat([[0.0, 0.0], [10.0, 0.0]], 120, axis=0)
    return places + np.random.default_rng(0).normal(size=places.shape)


@pytest.mark.parametrize(
    "problem",
    [
        {"outliers": 9},
        {"balanced": True},
        {"size_max": [50, 60, 90, 120]},
        {"demand": DEMAND, "size_max": 0.27 * DEMAND.sum()},
        {"groups": RNG.integers(3, size=len(X)), "fairness": 0.9},
        {"balanced": True, "outliers": 4, "cannot_link": [(0, 1), (2, 3), (1, 2)]},
        {"balanced": True, "sample_weight": np.where(RNG.random(len(X)) < 0.1, 1e-21, 1.0)},
    ],
    ids=lambda problem: "+".join(problem),
)
def test_each_condition_is_proven_and_verified(problem):
    result = mssc.solve(X, 4, **problem, method="center", gap=0.01, node_limit=50)
    assert (result.status, result.method) == ("optimal", "center")
    assert_verifies(X, 4, result, **problem)


def test_planted_outliers_are_left_out():
    points = np.concatenate([X, 1e4 * RNG.normal(size=(3, 2))])
    result = mssc.solve(points, 4, outliers=3, method="center")
    assert result.status == "optimal"
    assert np.flatnonzero(result.labels < 0).tolist() == [300, 301, 302]
    assert result.objective == pytest.approx(mssc.solve(X, 4).objective, rel=1e-4)


def test_equal_sizes_on_a_line_are_runs():
    x = np.sort(X[:, 0])
    result = mssc.solve(x, 5, balanced=True, method="center", node_limit=99)
    runs = x.reshape(5, -1).var(axis=1).sum() * 60
    assert result.status == "optimal"
    assert result.lower_bound <= runs == pytest.approx(result.objective, rel=1e-4)


def test_regions_close_a_gap_within_one_node_on_any_threads():
    points = two_groups()
    one, two = (
        mssc.solve(points, 3, balanced=True, method="center", gap=1e-2, node_limit=99, n_threads=t)
        for t in (1, 2)
    )
    assert (one.status, one.nodes, one.lower_bound) == ("optimal", 1, two.lower_bound)
    assert len(one.certificate.tree.evidence[0].arrays["counts"]) > 1
    assert_verifies(points, 3, one, balanced=True)
    costs = ((points[:, None] - one.centers.repeat(80, axis=0)) ** 2).sum(axis=2)
    assert one.lower_bound <= costs[linear_sum_assignment(costs)].sum()


@pytest.mark.parametrize(
    "name", ["multipliers", "load_prices", "rents", "shifts", "splits", "regions", "counts"]
)
def test_altered_evidence_proves_no_more_than_the_optimum(name):
    points, rng = two_groups(), np.random.default_rng(0)
    result = mssc.solve(points, 3, balanced=True, method="center", gap=1e-2, node_limit=99)
    tree = result.certificate.tree
    arrays = dict(tree.evidence[0].arrays)
    for size in (1e-3, 0.1, 3):
        values = np.asarray(tree.evidence[0].arrays[name])
        if name == "counts":
            arrays[name] = np.where(values < 0, values, rng.integers(3, size=len(values)))
        else:
            arrays[name] = values + size * np.abs(values).max() * rng.normal(size=len(values))
        altered = replace(tree, evidence={0: replace(tree.evidence[0], arrays=arrays)})
        proof = mssc.verify(points, 3, replace(result.certificate, tree=altered), balanced=True)
        assert proof.lower_bound <= result.objective
    assert proof.gap > 1e-2
    arrays[name] = arrays[name][:-1]
    with pytest.raises(ValueError, match="invalid certificate"):
        mssc.verify(points, 3, replace(result.certificate, tree=altered), balanced=True)
