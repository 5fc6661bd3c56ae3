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


@pytest.mark.parametrize("family", FAMILIES)
def test_no_bound_exceeds_the_optimum(family):
    seeds = range(FAMILIES.index(family), ROUNDS * len(campaign.MODES) * len(FAMILIES), len(FAMILIES))
    reports = [campaign.run(seed) for seed in seeds]
    assert [report for report in reports if report.faults or not report.confirmed] == []
    unlimited = [report.status for report in reports if report.mode in ("auto", "sdp", "center", "1-D auto")]
    assert unlimited.count("optimal") + unlimited.count("infeasible") >= 0.9 * len(unlimited)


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
    case, report, rng = campaign.setup(0)
    result = campaign.solve(case, report.mode, report.gap, rng)
    too_high = np.nextafter(float(Enumeration(case.X, case.k).optimum()), np.inf)
    monkeypatch.setattr(campaign, "solve", lambda *_: replace(result, lower_bound=too_high))
    (fault,) = campaign.run(0).faults
    assert "exceeds the optimum" in fault
