from dataclasses import replace

import numpy as np
import pytest

import mssc
from solver_reference import assert_verifies, mixture, solve_from_bad_start

X = mixture(900, 20, 3, spread=1)
CRAMPED = {"memory_limit": 8e6}  # too little for the matrices of 900 points


@pytest.fixture(scope="module")
def result():
    return mssc.solve(X, 3, n_threads=2, **CRAMPED)


def test_subsets_bound_data_that_fits_neither_relaxation(result):
    assert (result.method, result.status) == ("subsets", "memory_limit")
    assert 0 < result.gap < 0.01
    assert max(len(part.rows) for part in result.certificate.parts) > 72  # the first have 48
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


def with_tails(n, d, seed=0):
    rng = np.random.default_rng(seed)
    points = mixture(n, d, 3, spread=2, seed=seed) + rng.standard_t(2.5, (n, d))
    points[:4] += 300  # a cluster of four
    return points


def test_far_rows_are_in_every_subset_and_no_weight_is_overspent():
    points = with_tails(3000, 14)
    result = mssc.solve(points, 4, gap=0.01)
    assert (result.method, result.status) == ("subsets", "optimal")
    parts = result.certificate.parts
    spent = sum(np.bincount(part.rows, part.shares, len(points)) for part in parts)
    assert (spent == 2**30).all()
    assert all(part.rows[0] < 4 for part in parts)
    assert_verifies(points, 4, result)
    greedy = replace(parts[0], shares=parts[0].shares + 1)
    with pytest.raises(ValueError, match=r"overlap|shares"):
        mssc.verify(points, 4, replace(result.certificate, parts=(greedy, *parts[1:])))


def test_subsets_give_a_full_proof_that_the_whole_sdp_confirms():
    points = mixture(2100, 14, 3, spread=1)
    split, whole = mssc.solve(points, 3), mssc.solve(points, 3, method="sdp")
    assert (split.method, split.status, whole.status) == ("subsets", "optimal", "optimal")
    assert max(split.lower_bound, whole.lower_bound) <= min(split.objective, whole.objective)
    assert_verifies(points, 3, split)


def test_a_poor_incumbent_cannot_lift_the_bound():
    points = with_tails(2400, 14, seed=1)
    best = mssc.solve(points, 4, gap=0.01)
    misled = solve_from_bad_start(points, 4, gap=0.01, time_limit=1)
    assert misled.objective > 2 * best.objective
    assert 0 < misled.lower_bound <= best.objective
    assert_verifies(points, 4, misled)


def test_subsets_hold_groups_of_equal_rows_as_one_point():
    rng = np.random.default_rng(0)
    points = np.r_[np.zeros((20_000, 14)), rng.poisson(rng.uniform(0, 9, (3, 14))[np.arange(2500) % 3])]
    result = mssc.solve(points, 4, gap=0.01)
    assert (result.method, result.status) == ("subsets", "optimal")
    assert sum(len(part.rows) for part in result.certificate.parts) < 5000
    assert_verifies(points, 4, result)


def test_few_dimensions_get_wide_subsets_under_the_center_bound():
    points = with_tails(40_000, 3)
    result = mssc.solve(points, 4, gap=0.1, method="sdp", memory_limit=1e9)  # which cannot take the whole
    assert (result.method, result.status) == ("subsets", "optimal")
    assert {part.tree.evidence[0].kind for part in result.certificate.parts} == {"center"}
    assert_verifies(points, 4, result)
