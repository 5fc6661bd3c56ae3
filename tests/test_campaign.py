"""A seeded slice of bench/campaign.py."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import campaign
from exact import Enumeration
from families import FAMILIES

ROUNDS = 8
LIMITED_ROUNDS = 4


@pytest.mark.parametrize("family", FAMILIES)
def test_no_bound_exceeds_the_optimum(family):
    seeds = range(FAMILIES.index(family), ROUNDS * len(campaign.MODES) * len(FAMILIES), len(FAMILIES))
    reports = [campaign.run(seed) for seed in seeds]
    assert [report for report in reports if report.faults or not report.confirmed] == []
    unlimited = [report.status for report in reports if report.mode in ("auto", "sdp", "center", "1-D auto")]
    assert unlimited.count("optimal") + unlimited.count("infeasible") >= 0.9 * len(unlimited)


@pytest.mark.parametrize("family", FAMILIES)
def test_no_bound_exceeds_the_optimum_under_limits_and_outliers(family):
    seeds = range(FAMILIES.index(family), LIMITED_ROUNDS * len(campaign.MODES) * len(FAMILIES), len(FAMILIES))
    reports = [campaign.run(seed, limited=True) for seed in seeds]
    assert [report for report in reports if report.faults or not report.confirmed] == []
    assert {"optimal", "infeasible"} <= {report.status for report in reports}


def test_a_flow_that_goes_in_circles_ends():
    assert campaign.run(1459, limited=True).faults == ()


def test_enumeration_under_limits_agrees_with_a_loop_over_all_labellings():
    X, demand = np.random.default_rng(0).normal(size=(7, 2)), np.array([1, 2, 3, 1, 2, 3, 1])
    groups = np.array([0, 1, 0, 1, 0, 1, 0])

    def allowed(labels):
        sizes = [demand[labels == c].sum() for c in (0, 1)]
        fair = all(0.6 * 3 / 7 <= groups[labels == c].mean() <= 1 - 0.6 * 4 / 7 for c in {*labels} - {-1})
        return (labels < 0).sum() == 1 and 0 < sizes[0] <= 4 and 0 < sizes[1] <= 9 and fair

    labellings = filter(allowed, map(np.array, product(range(-1, 2), repeat=7)))
    optimum = min(
        sum(X[each == c].var(axis=0).sum() * (each == c).sum() for c in (0, 1)) for each in labellings
    )
    exact = Enumeration(
        X, 2, demand=demand, size_max=[4, 9], groups=groups.tolist(), fairness=0.6, outliers=1
    )
    assert float(exact.optimum()) == pytest.approx(optimum, rel=1e-12)


def test_enumeration_agrees_with_a_loop_over_all_labellings():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(6, 2)) + 1e9, 10 ** rng.uniform(-6, 6, 6)
    x, w = (np.vectorize(Fraction)(values) for values in (X, weights))

    def cost(rows):
        return w[rows] @ ((x[rows] - w[rows] @ x[rows] / w[rows].sum()) ** 2).sum(axis=1)

    allowed = [np.array(c) for c in product(range(3), repeat=6) if len(set(c)) == 3 and c[0] == c[1] != c[2]]
    optimum = min(sum(cost(labels == c) for c in range(3)) for labels in allowed)
    assert Enumeration(X, 3, weights).optimum([(0, 1)], [(1, 2)]) == optimum


def test_a_bound_one_step_too_high_is_caught(monkeypatch):
    case, limits, report, rng = campaign.setup(0)
    result = campaign.solve(case, limits, report.mode, report.gap, rng)
    too_high = np.nextafter(float(Enumeration(case.X, case.k).optimum()), np.inf)
    monkeypatch.setattr(campaign, "solve", lambda *_: replace(result, lower_bound=too_high))
    (fault,) = campaign.run(0).faults
    assert "exceeds the optimum" in fault
