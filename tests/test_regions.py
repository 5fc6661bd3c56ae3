"""Branches on the number of centers in a box, where there are no limits."""

from dataclasses import replace

import numpy as np
import pytest

import mssc
from mssc._certificate import Tree
from solver_reference import assert_verifies, costs, optimum, partitions

EVEN = np.random.default_rng(1).random((6000, 2))  # the LP falls 30 points' cost short for k = 7


@pytest.fixture(scope="module")
def branched():
    return mssc.solve(EVEN, 7, method="center", n_threads=1, node_limit=30)


def test_regions_close_a_gap_that_pairs_cannot_on_any_threads(branched, tmp_path):
    assert branched.status == "optimal"
    assert 2 in branched.certificate.tree.questions
    branched.certificate.save(tmp_path / "proof")
    assert mssc.verify(EVEN, 7, mssc.Certificate.load(tmp_path / "proof")).gap <= 1e-4
    other = mssc.solve(EVEN, 7, method="center", n_threads=2, node_limit=30)
    assert (other.lower_bound, other.nodes) == (branched.lower_bound, branched.nodes)


def test_a_checkpoint_resumes_below_a_region(branched, tmp_path):
    first = mssc.solve(EVEN, 7, method="center", node_limit=2, checkpoint=tmp_path / "run")
    assert first.status == "node_limit"
    resumed = mssc.solve(EVEN, 7, method="center", node_limit=50, checkpoint=tmp_path / "run")
    assert resumed.status == "optimal"
    assert resumed.lower_bound <= branched.objective
    assert np.array_equal(resumed.certificate.tree.slabs[:2], first.certificate.tree.slabs[:2])
    assert_verifies(EVEN, 7, resumed)


def with_boxes(X, k, rng, path, **problem):
    """Solves below three branches. Their faces are whole numbers, on which many means of `X` lie."""
    start = mssc.solve(X, k, **problem).certificate
    faces = np.sort(rng.choice([-np.inf, -1, 0, 1, np.inf], (6, 2)), axis=1) * 2.0**start.x_exponent
    branches = np.array([(node, rng.integers(2), 2) for node in range(3)], np.int32)
    slabs = np.c_[np.tile(np.eye(2), (3, 1)), faces]
    tree = Tree(start.tree.merges, branches, {}, np.full(3, 2, np.int32), slabs)
    replace(start, tree=tree, parts=()).save(path)
    return mssc.solve(X, k, **problem, method="center", checkpoint=path)


def centered_grid(rng):
    half = rng.permutation([(a, b) for a in range(1, 4) for b in range(-2, 3)])[:4]
    return np.r_[half, -half].astype(float)


@pytest.mark.parametrize("seed", range(12))
def test_means_on_a_face_lose_no_clustering(seed, tmp_path):
    rng = np.random.default_rng(seed)
    X = centered_grid(rng)
    result = with_boxes(X, 3, rng, tmp_path / "run")
    proven = mssc.verify(X, 3, result.certificate)
    assert result.status == "optimal"
    assert max(result.lower_bound, proven.lower_bound) <= optimum(X, 3)
    assert proven.gap <= 1e-4


@pytest.mark.parametrize("seed", range(4))
def test_boxes_under_outliers(seed, tmp_path):
    rng = np.random.default_rng(seed)
    X = centered_grid(rng) + rng.normal(scale=0.1, size=(8, 2))
    result = with_boxes(X, 2, rng, tmp_path / "run", outliers=1)
    least = min(costs(np.delete(X, row, axis=0), partitions(7, 2)).min() for row in range(8))
    assert result.status == "optimal"
    assert result.lower_bound <= least
    assert_verifies(X, 2, result, outliers=1)


def test_altered_boxes_prove_no_more_than_is_true(branched):
    certificate, tree = branched.certificate, branched.certificate.tree

    def proven(**changes):
        return mssc.verify(EVEN, 7, replace(certificate, tree=replace(tree, **changes)))

    for slabs, complaint in [
        (None, "do not match"),
        (tree.slabs[1:], "do not match"),
        (tree.slabs * np.nan, "out of range"),
        (tree.slabs * [-1, 1, 1, 1], "other axes"),
    ]:
        with pytest.raises(ValueError, match=complaint):
            proven(slabs=slabs)
    assert proven(slabs=tree.slabs + np.array([0, 0, 0.1, 0.1])).gap > 1e-3
    assert proven(branches=tree.branches + np.outer(tree.questions == 2, [0, 1, 0])).gap > 1e-3
