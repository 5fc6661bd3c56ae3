import numpy as np
import pytest

import mssc
from solver_reference import assert_verifies, mixture

X = mixture(900, 20, 3, spread=1)
CRAMPED = {"memory_limit": 8e6}  # too little for the matrices of 900 points


@pytest.fixture(scope="module")
def result():
    return mssc.solve(X, 3, n_threads=2, **CRAMPED)


def test_subsets_bound_data_that_fits_neither_relaxation(result):
    assert (result.method, result.status) == ("subsets", "memory_limit")
    assert 0 < result.gap < 0.01
    assert max(len(part.rows) for part in result.certificate.parts) > 120  # merged
    assert_verifies(X, 3, result)


def test_the_thread_count_does_not_change_the_bound(result):
    alone = mssc.solve(X, 3, n_threads=1, **CRAMPED)
    assert np.array_equal(alone.labels, result.labels)
    assert alone.lower_bound == result.lower_bound


def test_subsets_can_meet_a_loose_gap():
    loose = mssc.solve(X, 3, gap=0.03, **CRAMPED)
    assert (loose.method, loose.status) == ("subsets", "optimal")


def test_subsets_with_weights_and_constraints():
    rng = np.random.default_rng(0)
    pairs = rng.permutation(np.arange(1, 900))[:200].reshape(2, -1, 2)
    problem = {
        "sample_weight": np.r_[0, rng.uniform(0.5, 2, 899)],
        "must_link": pairs[0],
        "cannot_link": pairs[1],
    }
    result = mssc.solve(X, 3, gap=0.03, **problem, **CRAMPED)
    assert (result.method, result.status) == ("subsets", "optimal")
    assert_verifies(X, 3, result, **problem)


def test_a_checkpoint_keeps_the_subsets(result, tmp_path):
    early = mssc.solve(X, 3, gap=0.03, checkpoint=tmp_path / "run", **CRAMPED)
    assert mssc.solve(X, 3, time_limit=0, checkpoint=tmp_path / "run").lower_bound == early.lower_bound
    resumed = mssc.solve(X, 3, checkpoint=tmp_path / "run", **CRAMPED)
    assert early.lower_bound < resumed.lower_bound <= result.objective
    assert_verifies(X, 3, resumed)
