"""Size limits, capacities, fairness and outliers, at the interface. test_campaign.py has their bounds."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_iris

import mssc
from exact import Enumeration
from solver_reference import assert_verifies, mixture, noise

X = noise(9, 2)


def test_iris_in_equal_thirds_has_the_published_cost():
    iris = load_iris().data
    result = mssc.solve(iris, 3, size_min=[50] * 3, size_max=[50] * 3)
    assert (result.status, round(result.objective, 4)) == ("optimal", 81.2778)
    assert_verifies(iris, 3, result, balanced=True)  # the same limits, said another way


def test_equal_rows_may_have_to_part():
    result = mssc.solve([0, 0, 0, 1], 2, size_max=2)
    assert (result.status, result.objective, result.sizes.tolist()) == ("optimal", 0.5, [2, 2])


@pytest.mark.parametrize("sizes", [[1, 3, 5], [5, 1, 3], [4, 1, 4]])
def test_cluster_j_obeys_the_jth_limit(sizes):
    result = mssc.solve(X, 3, size_max=sizes)
    assert result.sizes.tolist() == sizes
    assert np.allclose(result.centers, [X[result.labels == j].mean(axis=0) for j in range(3)])
    assert result.objective == pytest.approx(float(Enumeration(X, 3, size_max=sizes).optimum()))


def test_decimal_demands_fit_as_they_are_written():
    result = mssc.solve([0, 1, 5], 2, demand=[0.1, 0.2, 0.3], size_max=0.3)
    assert result.labels.tolist() == [0, 0, 1]


def test_limits_count_rows_of_weight_zero():
    result = mssc.solve([0, 0.1, 0.2, 9], 2, sample_weight=[1, 0, 1, 1], size_max=2)
    assert (result.status, result.labels.tolist()) == ("optimal", [0, 1, 0, 1])
    assert result.objective == pytest.approx(0.02)


def test_without_limits_a_row_of_weight_zero_is_no_outlier():
    problem = {"sample_weight": [1, 1, 0, 1, 1, 1], "outliers": 1}
    result = mssc.solve([50, 0, 1000, 1, 9, 10], 2, **problem)
    assert result.labels.tolist() == [-1, 0, 1, 0, 1, 1]
    assert_verifies([50, 0, 1000, 1, 9, 10], 2, result, **problem)


@pytest.mark.parametrize(("outliers", "count"), [(0.01, 0), (0.2, 2), (3, 3), (2.0, 2)])
def test_outliers_are_a_count_or_a_share(outliers, count):
    assert (mssc.solve(X, 2, outliers=outliers).labels == -1).sum() == count


def test_a_result_with_outliers_serves_as_a_start():
    first = mssc.solve(X, 2, outliers=2)
    assert mssc.solve(X, 2, outliers=2, init=first.labels, node_limit=0).objective <= first.objective


@pytest.mark.parametrize(
    ("limits", "reason"),
    [
        ({"size_max": 2}, "can hold 6 rows in all, but there are 9 rows"),
        ({"size_min": [2, 3, 5]}, "need 10 rows in all, but there are only 9 rows"),
        ({"size_min": 3, "outliers": 1}, "only 8 rows once 1 are left out"),
        ({"size_min": [1, 4, 1], "size_max": [9, 3, 9]}, "size_min 4 exceeds size_max 3 for cluster 1"),
        ({"size_max": [0, 9, 9]}, "needs at least 1 rows, but size_max allows only 0 rows for cluster 0"),
        ({"balanced": True, "size_min": [1, 1, 4]}, "balanced clusters have 3 rows, but size_min is 4"),
        ({"demand": [1] * 8 + [9], "size_max": 8}, "a demand of 9 exceeds the largest size_max, 8: row 8"),
        ({"demand": [2] * 9, "size_max": 5.5}, "can hold 12 in all, but the demand is 18"),
        ({"demand": [2] * 8 + [3], "size_max": [5, 7, 7]}, "a full search found no way"),
        ({"groups": list("aaaaaaabb"), "fairness": 0.1}, "needs a row of the group 'b', which has only 2"),
        ({"groups": list("aaaaabbbb"), "fairness": 1}, "at least 9 rows, so k=3 need 27"),
        ({"outliers": 7}, "keeps 2, too few for k=3"),
        ({"size_max": 3, "must_link": [(0, 1), (1, 2), (2, 3)]}, "join 4 rows, but a cluster can hold 3"),
    ],
)
def test_limits_that_cannot_be_met_say_why(limits, reason):
    with pytest.raises(mssc.InfeasibleError, match=reason):
        mssc.solve(X, 3, **limits)


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"size_max": [5, 5]}, "size_max must be one number or k=3 numbers"),
        ({"size_min": -1}, "size_min must be at least 0"),
        ({"size_max": np.nan}, "size_max must be at least 0"),
        ({"size_max": "5"}, "size_max must be a number"),
        ({"balanced": "yes"}, "balanced must be True or False"),
        ({"demand": np.ones(9)}, "demand needs size_min or size_max"),
        ({"demand": -np.ones(9), "size_max": 5}, "demand must not be negative"),
        ({"demand": np.ones(8), "size_max": 5}, "demand must have one value for each of 9 rows"),
        ({"fairness": 0.5}, "groups and fairness need each other"),
        ({"groups": [0] * 9, "fairness": 1.5}, "fairness must be above 0 and at most 1"),
        ({"groups": ["a"] * 8 + [None], "fairness": 0.5}, "groups has missing labels"),
        ({"outliers": 1.5}, "outliers must be a count of rows, or a share"),
        ({"outliers": True}, "outliers must be a number"),
    ],
)
def test_bad_limits_are_named(limits, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mssc.solve(X, 3, **limits)


def test_too_many_groups_are_refused():
    with pytest.raises(ValueError, match="65 distinct values"):
        mssc.solve(noise(650, 2), 2, groups=np.arange(650) % 65, fairness=0.5)


def test_a_certificate_is_for_its_own_limits(tmp_path):
    limits = {"size_max": 3, "outliers": 1}
    mssc.solve(X, 3, **limits, checkpoint=tmp_path / "run")
    certificate = mssc.Certificate.load(tmp_path / "run")
    assert mssc.verify(X, 3, certificate, **limits).gap <= 1e-4
    for other in ({}, {"outliers": 1}, limits | {"size_max": 4}, limits | {"outliers": 2}):
        with pytest.raises(ValueError, match="for other data, weights, constraints or limits"):
            mssc.verify(X, 3, certificate, **other)
        with pytest.raises(ValueError, match="cannot resume"):
            mssc.solve(X, 3, **other, checkpoint=tmp_path / "run")
    for labels, fault in (
        ([0, 0, 0, 0, 1, 1, 2, 2, -1], "break the limit on rows in cluster 0"),
        ([0, 0, 0, 1, 1, 1, 2, 2, 2], "leave out 0 rows, not 1"),
    ):
        with pytest.raises(ValueError, match=fault):
            mssc.verify(X, 3, replace(certificate, labels=np.array(labels, np.int32)), **limits)


def test_evidence_without_outliers_proves_nothing_about_them():
    plain, trimmed = mssc.solve(X, 3).certificate, mssc.solve(X, 3, outliers=2)
    try:
        bound = mssc.verify(X, 3, replace(trimmed.certificate, tree=plain.tree), outliers=2).lower_bound
    except ValueError:
        bound = 0
    assert bound <= trimmed.objective


def test_verify_takes_data_that_differs_by_rounding():
    points = mixture(120, 6, 3)
    certificate = mssc.solve(points, 3).certificate
    assert mssc.verify(points * (1 + 2e-14 * noise(120, 6)), 3, certificate).gap <= 1e-4


@pytest.mark.parametrize("limits", [{"outliers": 9}, {"size_max": 305}])
def test_subsets_bound_large_data_under_conditions(limits, tmp_path):
    points = mixture(900, 20, 3, spread=1)
    points[:9] *= 1 + 3 * ("outliers" in limits)
    result = mssc.solve(points, 3, **limits, gap=0.03, memory_limit=8e6, checkpoint=tmp_path / "run")
    assert (result.method, result.status) == ("subsets", "optimal")
    assert (result.labels[:9] == -1).all() == ("outliers" in limits)
    assert_verifies(points, 3, result, **limits)
    resumed = mssc.solve(points, 3, **limits, node_limit=0, checkpoint=tmp_path / "run")
    assert resumed.lower_bound == pytest.approx(result.lower_bound, rel=1e-6)
