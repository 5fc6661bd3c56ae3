"""Distances between partitions, and the three ways to map them."""

from collections import Counter
from itertools import combinations
from math import log

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import pdist, squareform

from mssc.studies.landscape import scaling
from mssc.studies.landscape.distances import comparable, distance_matrix

PLANE = np.random.default_rng(0).normal(size=(9, 2))


def test_distances_follow_their_definitions():
    a, b = np.random.default_rng(1).integers(3, size=(2, 30))
    pairs = np.array([(a[i] == a[j], b[i] == b[j]) for i, j in combinations(range(30), 2)])
    chance = pairs.mean(axis=0).prod()
    ari = (pairs.all(axis=1).mean() - chance) / (pairs.mean() - chance)
    cells = Counter(zip(a, b, strict=True))
    vi = -sum(n / 30 * log(n * n / sum(a == i) / sum(b == j)) for (i, j), n in cells.items())
    for distance, d in {"ari": 1 - ari, "vi": vi}.items():
        D = distance_matrix({"a": a, "b": b, "twin": a.copy()}, ["a", "b", "twin", "absent"], distance)
        np.testing.assert_allclose(D[:3, :3], [[0, d, 0], [d, 0, d], [0, d, 0]])
        assert np.isnan(D[3]).all()


def test_criteria_without_a_common_data_set_are_not_mapped_together():
    sets = [dict.fromkeys(names) for names in ("ab", "ac", "ac")]
    assert comparable(sets, "abcd") == ["a", "c"]


@pytest.mark.parametrize("method", [scaling.classical, scaling.sammon])
def test_points_of_a_plane_are_recovered(method):
    distances = pdist(np.vstack([PLANE, PLANE[:2]]))
    np.testing.assert_allclose(pdist(method(squareform(distances))), distances, atol=1e-4)


def test_sammon_finds_the_least_stress():
    rng = np.random.default_rng(2)
    given = pdist(rng.normal(size=(6, 5)))

    def stress(flat):
        return ((given - pdist(flat.reshape(-1, 2))) ** 2 / given).sum() / given.sum()

    best = min(minimize(stress, start).fun for start in rng.normal(size=(15, 12)))
    points = scaling.sammon(squareform(given))
    assert scaling.stress(squareform(given), points) == pytest.approx(stress(points))
    assert stress(points) == pytest.approx(best, rel=1e-4)


def test_indscal_recovers_the_planted_axes_and_weights():
    weights = np.array([[1, 0.1], [0.2, 1], [1, 1], [3, 0.5]])
    plane = (PLANE - PLANE.mean(axis=0)) / PLANE.std(axis=0)
    fit = scaling.indscal(np.array([squareform(pdist(plane * np.sqrt(w))) for w in weights]))
    order = np.abs(plane.T @ fit.points).argmax(axis=1)
    assert fit.fit == pytest.approx(1)
    np.testing.assert_allclose(np.abs(fit.points[:, order]), np.abs(plane), atol=1e-3)
    np.testing.assert_allclose(np.divide(*fit.weights[:, order].T), np.divide(*weights.T), rtol=1e-3)
