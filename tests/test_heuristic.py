"""The first clustering, before any bound has helped."""

import numpy as np
import pytest
from sklearn.cluster import KMeans

import mssc


def first(X, k, **options):
    return mssc.solve(X, k, node_limit=0, **options)


def with_far_rows(seed, d, count):
    X = np.random.default_rng(seed).normal(size=(9585, d))
    X[:count] *= 1000
    return X


@pytest.mark.parametrize("random_state", range(3))
@pytest.mark.parametrize(
    ("seed", "d", "count", "k", "cost"), [(3, 2, 3, 4, 18934.239), (3, 6, 6, 7, 57014.5)]
)
def test_far_rows_get_clusters_of_their_own(seed, d, count, k, cost, random_state):
    assert first(with_far_rows(seed, d, count), k, random_state=random_state).objective <= cost


def test_more_far_rows_than_clusters_are_proven():
    assert mssc.solve(with_far_rows(1, 2, 8), 7, random_state=1).status == "optimal"


def test_heavy_tails_are_no_dearer_than_kmeans():
    X = np.random.default_rng(2).standard_t(2.2, (20000, 12))
    assert first(X, 8).objective <= KMeans(8, n_init=10, random_state=0).fit(X).inertia_ * (1 + 1e-9)


@pytest.mark.parametrize("d", [2, 30])
def test_rare_groups_are_found_at_any_distance(d):
    rng = np.random.default_rng(3)
    X = rng.normal(size=(30000, d))
    truth = np.zeros(len(X), int)
    for group in range(1, 6):
        truth[5 * group : 5 * group + 5] = group
        X[truth == group] += 30.0**group * 10 * rng.choice([-1, 1], d)
    cost = sum(np.square(X[truth == c] - X[truth == c].mean(axis=0)).sum() for c in range(6))
    assert first(X, 6).objective == pytest.approx(cost, rel=1e-8)


def test_dense_cannot_links_from_true_classes_give_a_clustering():
    rng = np.random.default_rng(4)
    classes = rng.integers(3, size=2000)
    X = rng.normal(size=(3, 2))[classes] + rng.normal(size=(2000, 2))
    pairs = rng.integers(2000, size=(20000, 2))
    pairs = pairs[classes[pairs[:, 0]] != classes[pairs[:, 1]]][:10000]
    labels = first(X, 3, cannot_link=pairs, time_limit=60).labels
    assert (labels[pairs[:, 0]] != labels[pairs[:, 1]]).all()


@pytest.mark.parametrize(
    ("n", "d", "k"), [(20000, 1, 2000), (10000, 2, 5000), (5000, 50, 500), (2000, 20, 1000)]
)
def test_a_stopped_start_fills_every_cluster(n, d, k):
    X = np.random.default_rng(5).normal(size=(n, d))
    assert len(np.unique(mssc.solve(X, k, time_limit=0.01).labels)) == k


def test_threads_do_not_change_the_labels_of_wide_data():
    X = np.random.default_rng(6).standard_t(3, (8000, 40))
    assert (first(X, 5, n_threads=1).labels == first(X, 5, n_threads=2).labels).all()


def test_threads_do_not_change_the_answer_for_a_long_column():
    x = np.random.default_rng(0).lognormal(size=100_000).round(6)
    one, many = (mssc.solve(x, 6, n_threads=count) for count in (1, 5))
    assert one.status == "optimal"
    assert one.lower_bound == many.lower_bound
    assert (one.labels == many.labels).all()
