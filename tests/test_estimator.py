import copy
import inspect
import pickle
import threading

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import dropin
import mssc
from mssc import ExactKMeans

IRIS = load_iris(as_frame=True).data
SQUARE = np.array([[0.0, 0], [0, 1], [3, 0], [3, 1]])

# KMeans fails these two as well.
EXPECTED_FAILURES = {
    f"check_sample_weight_equivalence_on_{form}_data": "It shuffles the rows, and clusters are numbered by "
    "first appearance. test_weights_act_as_repeated_rows checks the same without the shuffle."
    for form in ("dense", "sparse")
}


@parametrize_with_checks([ExactKMeans(2, n_threads=1)], expected_failed_checks=lambda _: EXPECTED_FAILURES)
def test_follows_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_weights_act_as_repeated_rows(form):
    rng = np.random.default_rng(0)
    X, weights = rng.random((15, 30)), np.r_[1, rng.integers(1, 5, 10), 0, 0, 0, 0]
    weighted = ExactKMeans(3).fit(form(X), sample_weight=weights)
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


def test_pickles_hold_the_proof_only_on_request():
    model = ExactKMeans(3).fit(IRIS)
    small = pickle.dumps(model)
    assert len(small) < 2 * len(pickle.dumps(KMeans(3).fit(IRIS)))
    loaded = pickle.loads(small)
    assert (loaded.predict(IRIS) == model.labels_).all() and loaded.lower_bound_ == model.lower_bound_
    with pytest.raises(AttributeError, match="keep_proof"):
        _ = loaded.result_
    for kept in (copy.deepcopy(model), pickle.loads(pickle.dumps(model.set_params(keep_proof=True)))):
        assert mssc.verify(IRIS, 3, kept.result_.certificate).gap <= 1e-4


def test_clones_share_a_connection_and_pickles_drop_it():
    model = ExactKMeans(executor=threading.Lock())  # like a Dask client, it cannot be copied
    assert clone(model).executor is model.executor
    assert pickle.loads(pickle.dumps(model)).executor is None


def test_warns_without_a_proof():
    with pytest.warns(ConvergenceWarning, match="node_limit"):
        model = ExactKMeans(5, node_limit=0).fit(np.random.default_rng(0).normal(size=(60, 10)))
    assert model.gap_ > 1e-4


def seeded(X, n_clusters, random_state):
    return kmeans_plusplus(X, n_clusters, random_state=random_state)[0]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("init", [[0, 1, 0, 1], [[1.5, 0], [1.5, 1]], "random", "k-means++", seeded])
def test_leaves_a_bad_start(init, form):
    assert ExactKMeans(2, init=init).fit(form(SQUARE)).inertia_ == 1


def test_takes_the_arguments_of_kmeans():
    assert ExactKMeans(**KMeans(2).get_params()).fit(SQUARE).n_iter_ >= 1
    assert ExactKMeans(2, random_state=np.random.RandomState(0), verbose=0).fit(SQUARE).inertia_ == 1
    for name in ("fit", "fit_predict", "fit_transform", "predict", "transform", "score"):
        ours, theirs = (
            [*inspect.signature(getattr(kind, name)).parameters] for kind in (ExactKMeans, KMeans)
        )
        assert ours[: len(theirs)] == theirs


@pytest.mark.parametrize(
    "wrong",
    [
        {"init": "best"},
        {"init": [[0, 0]]},
        {"n_init": 0},
        {"max_iter": 0},
        {"tol": -1},
        {"algorithm": "full"},
    ],
    ids=str,
)
def test_refuses_what_kmeans_refuses(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        ExactKMeans(2, **wrong).fit(SQUARE)


def test_one_weight_stands_for_all():
    model = ExactKMeans(2).fit(SQUARE, sample_weight=3)
    assert model.inertia_ == 3 and model.score(SQUARE, sample_weight=2.0) == -2


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_float32_stays_float32(form):
    X = form(np.float32(2**23 + np.array([[1], [2], [3], [4]])))  # float32 cannot hold the centers
    model = ExactKMeans(2).fit(X)
    assert model.cluster_centers_.dtype == model.transform(X).dtype == np.float32
    assert model.score(X) == -model.inertia_ == -1
    assert model.transform(X.astype(float)).dtype == np.float64


def test_sparse_rows_are_as_far_as_dense_ones():
    X = sparse.random(50, 30, 0.2, random_state=0).toarray()
    X[:, 0] += 1e9
    model = ExactKMeans(3, node_limit=1, gap=0.5).fit(sparse.csc_array(X))
    distances = np.linalg.norm(X[:, None] - model.cluster_centers_, axis=2)
    np.testing.assert_allclose(model.transform(sparse.coo_array(X)), distances, rtol=1e-12)
    assert (model.predict(sparse.csr_matrix(X)) == model.labels_).all()
    assert model.score(sparse.csr_array(X)) == pytest.approx(-model.inertia_)


LINE = np.array([[0.0], [1], [2], [10], [11], [50]])


@pytest.mark.parametrize(
    ("settings", "arguments", "labels"),
    [
        ({"balanced": True}, {}, [0, 0, 0, 1, 1, 1]),
        ({"size_min": 2}, {}, [0, 0, 0, 0, 1, 1]),
        ({"size_max": 4}, {"demand": [2, 2, 1, 1, 1, 1]}, [0, 0, 1, 1, 1, 1]),
        ({"fairness": 1}, {"groups": list("aaabbb")}, [0, 0, 1, 0, 0, 1]),
        ({"outliers": 1}, {}, [0, 0, 0, 1, 1, -1]),
    ],
)
def test_limits_bind_the_labels_and_not_predict(settings, arguments, labels):
    model = ExactKMeans(2, **settings)
    assert model.fit_predict(LINE, **arguments).tolist() == labels
    assert (model.fit_transform(LINE, **arguments).argmin(axis=1) == model.predict(LINE)).all()


def test_outliers_among_timestamps():
    times = LINE.astype(np.int64) + 1_700_000_000_000_000_000
    model = ExactKMeans(2, outliers=1).fit(times)
    assert model.transform(times[:1]).tolist() == [[1, 10.5]]


@pytest.mark.parametrize("name", ["must_link", "cannot_link"])
def test_links_are_refused_where_folds_renumber_the_rows(name):
    model, links = ExactKMeans(2), {name: [(0, 1)]}
    for run in (
        lambda: cross_validate(model, LINE, cv=2, params=links),
        lambda: cross_val_predict(model, LINE, cv=2, params=links),
        lambda: GridSearchCV(model, {"n_clusters": [2]}, cv=2).fit(LINE, **links),
        lambda: cross_validate(make_pipeline(model), LINE, cv=2, params={f"exactkmeans__{name}": [(0, 1)]}),
    ):
        with pytest.raises(ValueError, match=f"{name} names rows by number"):
            run()
    assert clone(model).fit(LINE, **links).status_ == "optimal"


def test_links_that_are_made_for_the_fold_pass():
    class Supervised(ExactKMeans):
        def fit(self, X, y):
            return super().fit(X, must_link=[np.flatnonzero(y)])

    X, linked = np.tile(LINE, (2, 1)), np.isin(range(12), [0, 5, 7, 11])
    folds = cross_validate(Supervised(2), X, linked, cv=2, return_estimator=True)["estimator"]
    assert folds[0].labels_[1] == folds[0].labels_[5] and folds[1].labels_[0] == folds[1].labels_[5]


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_demand_and_groups_follow_their_rows_into_folds():
    X, groups = np.tile(LINE, (2, 1)), np.array(list("aaabbbababab"))
    demand = np.array([2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2])
    for settings, name, values in (({"size_max": 4}, "demand", demand), ({"fairness": 1}, "groups", groups)):
        model = ExactKMeans(2, **settings)
        alone = [model.fit(X[rows], **{name: values[rows]}).inertia_ for rows, _ in KFold(2).split(X)]
        folds = cross_validate(
            make_pipeline(model), X, cv=2, params={f"exactkmeans__{name}": values}, return_estimator=True
        )
        assert [fold[-1].inertia_ for fold in folds["estimator"]] == alone and alone[0] != alone[1]
    with pytest.raises(ValueError, match="keeps an argument of that name for its splitter"):
        GridSearchCV(model, {"n_clusters": [2]}, cv=2).fit(X, groups=groups)
    with sklearn.config_context(enable_metadata_routing=True):
        model.set_fit_request(groups=True)
        folds = cross_validate(model, X, cv=2, params={"groups": groups}, return_estimator=True)
    assert [fold.inertia_ for fold in folds["estimator"]] == alone


@pytest.mark.filterwarnings("ignore:algorithm='elkan'")
@pytest.mark.parametrize("pattern", dropin.PATTERNS, ids=lambda pattern: pattern.__name__)
def test_scripts_for_kmeans_run_unchanged(pattern):
    assert pattern(ExactKMeans, 0.05) <= pattern(KMeans, 0.05) * (1 + 1e-6)
