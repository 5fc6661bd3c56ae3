"""Choosing k: a sweep's figures, its suggestion, and how much it proves."""

import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn import metrics
from sklearn.datasets import load_iris, make_blobs

import mssc
from mssc import _sweep
from mssc._run.options import Work
from mssc._silhouette import silhouette

IRIS = load_iris().data
CORNERS = [[0, 0], [10, 0], [0, 10], [10, 10]]
BLOBS = make_blobs(120, centers=CORNERS, random_state=0)[0]


def test_the_table_agrees_with_scikit_learn():
    results = mssc.sweep(IRIS, range(1, 5))
    total = IRIS.var(axis=0).sum() * len(IRIS)
    for k, line in results.table.iterrows():
        labels = results[k].labels
        assert line["explained"] == pytest.approx(1 - results[k].objective / total, abs=1e-12)
        assert line["smallest"] == np.bincount(labels).min()
        expected = metrics.silhouette_score(IRIS, labels) if k > 1 else np.nan
        assert line["silhouette"] == pytest.approx(expected, nan_ok=True)
    assert results.table["gap"].max() <= 1e-4
    assert pickle.loads(pickle.dumps(results)).table.equals(results.table)


def test_a_weight_acts_like_copies():
    weights = np.random.default_rng(0).integers(0, 4, len(BLOBS))
    weighted = mssc.sweep(BLOBS, [4], sample_weight=weights).table[["explained", "silhouette"]]
    copied = mssc.sweep(BLOBS.repeat(weights, axis=0), [4]).table[["explained", "silhouette"]]
    np.testing.assert_allclose(weighted, copied, rtol=1e-6)


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_a_sampled_silhouette_is_close_and_sees_a_rare_cluster(kind):
    X, labels = make_blobs([1500, 1000, 2], centers=[[0, 0], [4, 0], [-3, 0]], random_state=0)
    exact = metrics.silhouette_score(X, labels)
    assert abs(exact - metrics.silhouette_score(X[labels < 2], labels[labels < 2])) > 0.05
    assert silhouette(kind(X), labels, np.ones(len(X)), 500) == pytest.approx(exact, abs=0.03)


def test_a_sampled_silhouette_of_very_many_clusters():
    X = np.random.default_rng(0).normal(size=(1600, 2)) + 5 * np.arange(400).repeat(4)[:, None]
    labels = np.arange(400).repeat(4)
    exact = metrics.silhouette_score(X, labels)
    assert silhouette(X, labels, np.ones(len(X)), 200) == pytest.approx(exact, abs=0.06)


def test_the_suggestion_and_its_reason():
    results = mssc.sweep(BLOBS, range(1, 7))
    assert results.suggested == 4 and "highest silhouette" in results.reason
    del results[5], results[6]
    assert "try larger" in results.reason
    assert mssc.sweep(BLOBS, [1]).suggested is None


def test_one_far_row_is_no_segmentation():
    results = mssc.sweep(np.r_[BLOBS, [[900, 900]]], range(2, 8))
    assert results.table["silhouette"].idxmax() == 2
    assert results.suggested == 5 and "only 1 row" in results.reason


def test_rows_left_out_count_in_no_figure():
    line = [0, 1, 3, 10, 11, 20, 22, 900]
    results = mssc.sweep(line, [2, 3], outliers=1)
    clean = mssc.sweep(line[:-1], [2, 3])
    assert results[3].labels[-1] == -1 and results.suggested == 3
    columns = ["explained", "silhouette", "smallest"]
    np.testing.assert_allclose(results.table[columns], clean.table[columns])
    assert mssc.scores(line, results[3].labels) == pytest.approx(mssc.scores(line[:-1], clean[3].labels))


def test_the_classes_minus_one_and_one_are_two_clusters():
    right = BLOBS[:, 0] > 5
    assert mssc.scores(BLOBS, 2 * right - 1) == mssc.scores(BLOBS, right)


@pytest.mark.parametrize("patch", [("_FULL_PROOF_ROWS", 10), ("_FULL_PROOF_BUDGET", Work(1))])
def test_by_default_a_dear_proof_stops_at_one_percent(monkeypatch, patch):
    monkeypatch.setattr(_sweep, *patch)
    X = np.random.default_rng(0).normal(size=(60, 6))
    quick = mssc.sweep(X, [3])[3]
    assert quick.status == "optimal" and 1e-4 < quick.gap <= 0.01
    assert mssc.verify(X, 3, quick.certificate).gap <= 0.01
    assert mssc.sweep(X, [3], gap=1e-4)[3].gap <= 1e-4


def test_the_budget_does_not_depend_on_the_threads(monkeypatch):
    monkeypatch.setattr(_sweep, "_FULL_PROOF_BUDGET", Work(1e7))
    monkeypatch.setattr(_sweep, "_BUDGET", Work(5e7))
    X = np.random.default_rng(0).normal(size=(150, 20))
    one, many = (mssc.sweep(X, [5, 6], n_threads=threads).table for threads in (1, 4))
    assert set(one["status"]) == {"work_limit"} and one.equals(many)


def test_a_k_that_cannot_meet_the_limits_is_left_out():
    with pytest.warns(RuntimeWarning, match="no result for k=[25]") as caught:
        results = mssc.sweep(BLOBS[:9], range(2, 6), size_min=2, size_max=3)
    assert list(results) == [3, 4] and len(caught) == 2
    for k, result in results.items():
        assert set(result.sizes) <= {2, 3}
        assert mssc.verify(BLOBS[:9], k, result.certificate, size_min=2, size_max=3).gap <= 1e-4


def test_a_limit_for_each_cluster_fits_one_k():
    assert mssc.sweep([0, 1, 2, 9], [2], size_max=[1, 3])[2].labels.tolist() == [1, 1, 1, 0]
    with pytest.raises(ValueError, match="fits only k=2"):
        mssc.sweep([0, 1, 2, 9], [2, 3], size_max=[1, 3])


def test_sparse_rows_give_the_figures_of_dense_ones(monkeypatch):
    monkeypatch.setattr("mssc._run.sparse.is_better_dense", lambda X: False)
    monkeypatch.setattr("mssc.plot._MOST_DENSE", 0)
    rng = np.random.default_rng(0)
    topics, weights = np.arange(30) % 3, rng.integers(0, 4, 30)
    dense = np.c_[np.eye(3).repeat(4, axis=1)[topics] * rng.uniform(1, 2, (30, 12)), np.full(30, 1e9)]
    rows = sparse.coo_matrix(dense)
    columns = ["explained", "silhouette", "smallest", "cost"]
    thin, full = (mssc.sweep(X, [3], sample_weight=weights) for X in (rows, dense))
    np.testing.assert_allclose(thin.table[columns], full.table[columns], rtol=1e-6)
    thin_cost, cost = (
        mssc.assess(X, np.arange(30) // 10, sample_weight=weights).objective for X in (rows, dense)
    )
    assert thin_cost == pytest.approx(cost)
    drawn = [mssc.plot.clusters(X, thin[3], ax=Figure().subplots()).collections for X in (rows, dense)]
    for one, other in zip(*drawn, strict=True):
        np.testing.assert_allclose(pdist(one.get_offsets()), pdist(other.get_offsets()), atol=1e-5)
    assert "much higher feature " in mssc.report(rows, thin)
