import pickle
import threading

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import mssc
from mssc import ExactKMeans

IRIS = load_iris(as_frame=True).data
SQUARE = np.array([[0.0, 0], [0, 1], [3, 0], [3, 1]])

EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": "It shuffles the rows, and clusters are numbered by "
    "first appearance. test_weights_act_as_repeated_rows checks the same without the shuffle."
}


@parametrize_with_checks([ExactKMeans(2, n_threads=1)], expected_failed_checks=lambda _: EXPECTED_FAILURES)
def test_follows_scikit_learn(estimator, check):
    check(estimator)


def test_weights_act_as_repeated_rows():
    rng = np.random.default_rng(0)
    X, weights = rng.random((15, 30)), np.r_[1, rng.integers(1, 5, 10), 0, 0, 0, 0]
    weighted = ExactKMeans(3).fit(X, sample_weight=weights)
    np.testing.assert_allclose(weighted.transform(X), ExactKMeans(3).fit(X.repeat(weights, 0)).transform(X))


def test_agrees_with_kmeans_started_at_the_optimum():
    ours = ExactKMeans(3).fit(IRIS)
    theirs = KMeans(3, init=ours.cluster_centers_, n_init=1).fit(IRIS)
    new, weights = IRIS * 1.05, np.arange(150)
    assert ours.inertia_ == pytest.approx(78.851441426)
    assert ours.status_ == "optimal" and ours.gap_ <= 1e-4 and ours.lower_bound_ <= ours.inertia_
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    np.testing.assert_array_equal(ours.predict(new), theirs.predict(new))
    np.testing.assert_allclose(ours.transform(new), theirs.transform(new))
    assert ours.score(new, sample_weight=weights) == pytest.approx(theirs.score(new, sample_weight=weights))


def test_predicts_far_from_the_origin():
    model = ExactKMeans(2).fit(SQUARE + 1e9)
    assert model.predict(SQUARE + 1e9).tolist() == [0, 0, 1, 1]
    assert model.score(SQUARE + 1e9) == -1


def test_weights_and_constraints_go_through_a_pipeline():
    pipeline = make_pipeline(StandardScaler(with_std=False), ExactKMeans(2))
    pairs = [(0, 2), (2, 3), (3, 1)]
    assert pipeline.fit_predict([[0], [1], [10], [11]], exactkmeans__cannot_link=pairs).tolist() == [
        0,
        1,
        1,
        0,
    ]
    assert pipeline.fit([[0], [4], [10], [500]], exactkmeans__sample_weight=[3, 1, 2, 0])[-1].inertia_ == 12


def test_grid_search():
    search = GridSearchCV(ExactKMeans(n_threads=1), {"n_clusters": [1, 3]}, cv=2).fit(
        IRIS.sample(60, random_state=0)
    )
    assert search.best_params_ == {"n_clusters": 3}


def test_feature_names():
    model = ExactKMeans(2).set_output(transform="pandas").fit(pd.DataFrame(SQUARE, columns=["a", "b"]))
    assert model.transform(pd.DataFrame(SQUARE, columns=["a", "b"])).columns[1] == "exactkmeans1"
    with pytest.raises(ValueError, match="feature names"):
        model.predict(pd.DataFrame(SQUARE, columns=["b", "a"]))


def test_the_proof_survives_pickling():
    model = pickle.loads(pickle.dumps(ExactKMeans(3).fit(IRIS)))
    assert mssc.verify(IRIS, 3, model.result_.certificate).gap <= 1e-4


def test_clones_share_a_connection_and_pickles_drop_it():
    model = ExactKMeans(executor=threading.Lock())  # like a Dask client, it cannot be copied
    assert clone(model).executor is model.executor
    assert pickle.loads(pickle.dumps(model)).executor is None


def test_warns_without_a_proof():
    with pytest.warns(ConvergenceWarning, match="node_limit"):
        model = ExactKMeans(5, node_limit=0).fit(np.random.default_rng(0).normal(size=(60, 10)))
    assert model.gap_ > 1e-4


@pytest.mark.parametrize("init", [[0, 1, 0, 1], [[1.5, 0], [1.5, 1]]])
def test_leaves_a_bad_start(init):
    assert ExactKMeans(2, init=init).fit(SQUARE).inertia_ == 1
