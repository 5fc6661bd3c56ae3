"""The rough bound that large problems get first."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mssc
from mssc._run.options import Work
from mssc.checker.groups import Groups
from mssc.checker.neighbours import neighbour_bound
from solver_reference import assert_verifies, noise, optimum

STORED = Path(__file__).parent / "data" / "version3-neighbours.mssc"
LATTICE = np.arange(760)[:, None] ** 2 * np.arange(3, 27, 2) % np.arange(1009, 1021)
MANY = 360  # clusters: too many for subsets and for the SDP
X = noise(9000, 12)
BRIEF = {"time_limit": Work(2.5e9)}


def kinds(result):
    return {each.kind for part in result.certificate.parts for each in part.tree.evidence.values()}


@pytest.fixture(scope="module")
def early():
    return mssc.solve(X, 20, n_threads=2, **BRIEF)


def test_sketches_stand_in_for_the_subsets_that_are_not_solved(early):
    assert kinds(early) == {"neighbours", "sdp"}
    assert early.gap < 0.4
    assert_verifies(X, 20, early)


def test_the_thread_count_does_not_change_it(early):
    assert mssc.solve(X, 20, n_threads=1, **BRIEF).lower_bound == early.lower_bound


def test_a_resumed_solve_replaces_the_sketches(early, tmp_path):
    early.certificate.save(tmp_path / "run")
    wanted = 1.01 * early.lower_bound
    later = mssc.solve(X, 20, checkpoint=tmp_path / "run", callback=lambda now: now.lower_bound > wanted)
    assert later.lower_bound > wanted
    assert len(later.certificate.parts) > len(early.certificate.parts)
    assert_verifies(X, 20, later)


def test_a_long_heuristic_is_preceded_by_a_bound():
    rng = np.random.default_rng(0)
    tails = rng.standard_t(3, (150_000, 4))
    problem = {
        "sample_weight": rng.lognormal(size=len(tails)),
        "cannot_link": [(0, 1)],
        "must_link": [(2, 3)],
    }
    result = mssc.solve(tails, 100, callback=lambda now: now.lower_bound > 0, **problem)
    assert (kinds(result), result.nodes) == ({"neighbours"}, 0)
    assert 0 < result.gap < 0.9
    assert_verifies(tails, 100, result, **problem)


@pytest.mark.parametrize("settings", [{}, {"size_max": 4}])
def test_hundreds_of_clusters_get_a_bound(settings):
    result = mssc.solve(LATTICE, MANY, callback=lambda now: now.lower_bound > 0, **settings)
    assert kinds(result) == {"neighbours"}
    assert result.gap < 0.5
    assert_verifies(LATTICE, MANY, result, **settings)


def test_the_stored_certificate_still_verifies():
    assert mssc.verify(LATTICE, MANY, mssc.Certificate.load(STORED)).gap == pytest.approx(
        0.19496377, rel=1e-6
    )


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [("prices", -1, "negative"), ("prices", np.nan, "finite"), ("blocks", 760, "must lie between")],
)
def test_damaged_evidence_is_refused(name, value, complaint):
    certificate = mssc.Certificate.load(STORED)
    [part] = certificate.parts
    arrays = {key: np.array(array) for key, array in part.tree.evidence[0].arrays.items()}
    arrays[name][5] = value
    tree = replace(part.tree, evidence={0: replace(part.tree.evidence[0], arrays=arrays)})
    with pytest.raises(ValueError, match=complaint):
        mssc.verify(LATTICE, MANY, replace(certificate, parts=(replace(part, tree=tree),)))


def test_no_prices_prove_more_than_the_optimum():
    shares = []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        points, weights = rng.normal(size=(8, 1 + seed % 30)), rng.uniform(0.8, 1.2, 8)
        best = optimum(points, 2, weights)
        for scale in (0.3, 1, 1.5, 3, 100):
            prices = scale * best / 6 * rng.uniform(0.98, 1.02, 8)
            arrays = {"prices": prices, "blocks": rng.integers(1 + seed % 3, size=8)}
            shares.append(neighbour_bound(Groups(points, weights), np.empty((0, 2)), 2, arrays) / best)
    assert 0.7 < max(shares) <= 1
