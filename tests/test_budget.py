"""A solve with no limit of its own returns by itself."""

import math
from dataclasses import replace

import numpy as np
import pytest

import mssc
from mssc._run import state
from mssc._run.options import check_options
from solver_reference import assert_verifies, mixture, noise


@pytest.mark.parametrize(
    ("settings", "budgeted"),
    [
        ({}, True),
        ({"gap": 0.01, "memory_limit": 1e9, "callback": print}, True),
        ({"time_limit": math.inf}, False),
        ({"time_limit": 100}, False),
        ({"node_limit": 100}, False),
        ({"checkpoint": "run"}, False),
    ],
)
def test_the_default_budget_applies_only_without_another_limit(settings, budgeted, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    limits, real = [], state.WatchedSearch
    monkeypatch.setattr(state, "WatchedSearch", lambda *a: limits.append(a[0][5]["work_limit"]) or real(*a))
    mssc.solve(mixture(30, 2, 3), 3, **settings)
    assert limits == [0 if budgeted else math.inf]


@pytest.mark.parametrize(
    ("X", "k", "method"),
    [
        (noise(60, 200), 6, "sdp"),  # in the tree
        (noise(700, 20), 5, "sdp"),  # at the root
        (noise(3000, 12), 5, "subsets"),
        (np.indices((70, 70)).reshape(2, -1).T, 21, "center"),
    ],
)
def test_the_work_ends_at_the_same_point_on_any_number_of_threads(X, k, method, monkeypatch):
    monkeypatch.setattr("mssc._solve.check_options", lambda *a: replace(check_options(*a), work_limit=3e9))
    one, two = (mssc.solve(X, k, n_threads=threads, time_limit=math.inf) for threads in (1, 2))
    assert (one.status, one.method) == ("work_limit", method)
    assert 1e-4 < one.gap < 0.2
    assert np.array_equal(one.labels, two.labels)
    assert one.nodes == two.nodes
    assert_verifies(X, k, one)


def interrupt_once_there_is_a_clustering(progress):
    if progress.objective < math.inf:
        raise KeyboardInterrupt


def test_an_interrupted_estimator_keeps_its_fit():
    X, model = noise(3000, 12), mssc.ExactKMeans(8, callback=interrupt_once_there_is_a_clustering)
    with pytest.raises(KeyboardInterrupt):
        model.fit(X)
    assert model.status_ == "interrupted"
    assert model.inertia_ == pytest.approx(np.square(X - model.cluster_centers_[model.labels_]).sum())
    assert (model.predict(X) == model.labels_).mean() > 0.9


class Slow:
    def __array__(self, *args, **kwargs):
        raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("call", "second", "nothing"), [("solve", 2, None), ("assess", [0], None), ("sweep", [2], {})]
)
def test_ctrl_c_during_the_checks_has_a_result_too(call, second, nothing):
    with pytest.raises(KeyboardInterrupt) as caught:
        getattr(mssc, call)(Slow(), second)
    assert caught.value.result == nothing
