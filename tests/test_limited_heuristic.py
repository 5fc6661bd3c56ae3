"""The first clustering under limits and outliers, before any bound has helped."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris

import mssc


def first(X, k, **options):
    return mssc.solve(X, k, node_limit=0, **options)


def scatter(X, labels):
    return sum(np.square(X[labels == c] - X[labels == c].mean(axis=0)).sum() for c in set(labels) - {-1})


def blobs(sizes, d=2, seed=0):
    rng = np.random.default_rng(seed)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    return 30 * rng.normal(size=(len(sizes), d))[truth] + rng.normal(size=(len(truth), d)), truth


def assert_fair(labels, groups, rho):
    counts = np.zeros((labels.max() + 1, groups.max() + 1))
    np.add.at(counts, (labels[labels >= 0], groups[labels >= 0]), 1)
    ratios = counts / counts.sum(axis=1, keepdims=True) / (np.bincount(groups) / len(groups))
    assert rho - 1e-9 <= ratios.min()
    assert ratios.max() <= 1 / rho + 1e-9


def test_iris_with_equal_sizes_has_its_proven_cost():
    assert first(load_iris().data, 3, balanced=True).objective == pytest.approx(81.2778)


@pytest.mark.parametrize(("d", "k"), [(2, 20), (12, 6)])
def test_no_balanced_assignment_to_the_centers_is_cheaper(d, k):
    X = np.random.default_rng(d).lognormal(size=(300, d))
    result = first(X, k, balanced=True)
    means = np.array([X[result.labels == c].mean(axis=0) for c in range(k)])
    costs = cdist(X, np.repeat(means, 300 // k, axis=0), "sqeuclidean")
    assert result.objective == pytest.approx(costs[linear_sum_assignment(costs)].sum(), rel=1e-6)


def test_each_cluster_finds_the_group_of_its_size():
    sizes = [40, 5, 90, 17, 60, 28, 11]
    X, truth = blobs(sizes)
    assert (first(X, 7, size_min=sizes, size_max=sizes).labels == truth).all()


def test_a_start_that_breaks_the_limits_is_repaired():
    sizes = [30, 10, 50]
    X, truth = blobs(sizes)
    start = (truth + 1) % 3
    start[:5] = 0
    assert (first(X, 3, size_min=sizes, size_max=sizes, init=start).labels == truth).all()


def test_one_crowd_is_shared_among_far_centers():
    X, _ = blobs([1900] + [10] * 10)
    assert np.bincount(first(X, 25, balanced=True).labels).tolist() == [80] * 25


@pytest.mark.parametrize(("slack", "loss"), [(0.01, 0.02), (0, 0.08)])
def test_tight_capacities_cost_little_more_than_loose_ones(slack, loss):
    rng = np.random.default_rng(1)
    X, demand = rng.random((400, 2)), rng.integers(1, 50, 400)
    capacity = np.ceil(demand.sum() / 6 * (1 + slack))
    tight = first(X, 6, demand=demand, size_max=capacity)
    assert np.bincount(tight.labels, demand).max() <= capacity
    assert tight.objective <= (1 + loss) * first(X, 6, demand=demand, size_max=1.03 * capacity).objective


@pytest.mark.parametrize(
    ("counts", "rho"), [([300, 140, 60], 1), ([20] * 12, 1), ([5000, 3000, 1000], 0.9), ([480, 20], 0.8)]
)
def test_groups_that_lie_apart_are_mixed_fairly(counts, rho):
    X, groups = blobs(counts)
    result = first(X, 5, groups=groups, fairness=rho)
    assert_fair(result.labels, groups, rho)
    assert result.objective < np.square(X - X.mean(axis=0)).sum()


@pytest.mark.parametrize(("d", "k"), [(2, 1), (2, 8), (20, 5)])
def test_planted_outliers_are_left_out(d, k):
    X, truth = blobs([1500] * k, d)
    X[:15] = np.random.default_rng(2).normal(scale=3000, size=(15, d))
    truth[:15] = -1
    result = first(X, k, outliers=15)
    assert np.flatnonzero(result.labels < 0).tolist() == list(range(15))
    assert result.objective <= scatter(X, truth) * (1 + 1e-9)


def test_all_conditions_hold_together():
    rng = np.random.default_rng(3)
    X, demand, groups = rng.normal(size=(300, 3)), rng.integers(1, 9, 300), rng.integers(2, size=300)
    apart, together = np.arange(60).reshape(-1, 2), np.arange(60, 80).reshape(-1, 2)
    capacity = demand.sum() / 4
    labels = first(
        X,
        4,
        sample_weight=rng.choice([0, 1, 7], 300),
        must_link=together,
        cannot_link=apart,
        demand=demand,
        size_max=capacity,
        groups=groups,
        fairness=0.9,
        outliers=9,
    ).labels
    assert np.count_nonzero(labels < 0) == 9
    assert np.bincount(labels + 1, demand)[1:].max() <= capacity
    assert all(a != b or a < 0 for a, b in labels[apart])
    assert all(a == b for a, b in labels[together])
    assert_fair(labels, groups, 0.9)


def test_dense_cannot_links_and_equal_sizes_give_a_clustering():
    rng = np.random.default_rng(4)
    X, truth = blobs([100] * 4)
    pairs = rng.integers(400, size=(3000, 2))
    pairs = pairs[truth[pairs[:, 0]] != truth[pairs[:, 1]]]
    labels = first(X + rng.normal(scale=15, size=X.shape), 4, cannot_link=pairs, balanced=True).labels
    assert (labels[pairs[:, 0]] != labels[pairs[:, 1]]).all()
    assert np.bincount(labels).tolist() == [100] * 4


@pytest.mark.parametrize("distinct", [1, 3, 30_000])
def test_no_time_still_gives_a_clustering_within_the_limits(distinct):
    rng = np.random.default_rng(5)
    X, groups = rng.normal(size=(distinct, 2))[rng.integers(distinct, size=30_000)], np.arange(30_000) % 3
    assert np.bincount(mssc.solve(X, 12, balanced=True, time_limit=0).labels).tolist() == [2500] * 12
    assert_fair(mssc.solve(X, 6, groups=groups, fairness=0.95, time_limit=0).labels, groups, 0.95)


@pytest.mark.parametrize("distinct", [3, 30_000])
def test_no_time_still_gives_a_clustering_with_demands_and_outliers(distinct):
    rng = np.random.default_rng(5)
    X, demand = (
        rng.normal(size=(distinct, 2))[rng.integers(distinct, size=30_000)],
        rng.lognormal(size=30_000),
    )
    labels = mssc.solve(X, 6, demand=demand, size_max=demand.sum() / 5.9, outliers=40, time_limit=0).labels
    assert np.bincount(labels + 1, demand)[1:].max() <= demand.sum() / 5.9
    assert np.count_nonzero(labels < 0) == 40


@pytest.mark.parametrize("outliers", [0, 0.01])
def test_heavy_demands_fit_at_once_where_most_clusters_are_full(outliers):
    rng = np.random.default_rng(0)
    X, demand = rng.standard_t(4, (40_000, 2)), rng.lognormal(size=40_000)
    most = 1.06 * demand.sum() / 50
    result = mssc.solve(
        X, 50, demand=demand, size_max=most, outliers=outliers, callback=lambda now: now.objective < np.inf
    )
    assert np.bincount(result.labels + 1, demand)[1:].max() <= most
