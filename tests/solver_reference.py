"""Problems for the solver's tests, and their answers by enumeration."""

from dataclasses import replace
from functools import cache
from unittest import mock

import numpy as np

import mssc
from mssc._run.options import check_options

METHODS = ["auto", "sdp", "center"]


@cache
def partitions(n, k):
    """Every clustering of n rows into k non-empty clusters, numbered by first appearance."""
    rows = [(0,)]
    for _ in range(n - 1):
        rows = [(*row, label) for row in rows for label in range(min(max(row) + 2, k))]
    return np.array([row for row in rows if max(row) == k - 1], np.int8)


def costs(X, labelings, weights=None):
    """The cost of each row of `labelings`, from pairwise distances: no center is ever computed."""
    X = np.asarray(X, float).reshape(len(X), -1)
    weights = np.ones(len(X)) if weights is None else np.asarray(weights, float)
    pairs = np.square(X[:, None] - X).sum(axis=2) * np.outer(weights, weights)
    total = 0
    for label in range(np.max(labelings) + 1):
        members = (np.atleast_2d(labelings) == label).astype(float)
        total += ((members @ pairs) * members).sum(axis=1) / (2 * members @ weights)
    return total


def obeys(labelings, must_link=(), cannot_link=()):
    labelings = np.atleast_2d(labelings)
    allowed = np.ones(len(labelings), bool)
    for pairs, together in ((must_link, True), (cannot_link, False)):
        for a, b in pairs:
            allowed &= (labelings[:, a] == labelings[:, b]) == together
    return allowed


def optimum(X, k, sample_weight=None, must_link=(), cannot_link=()):
    """The least cost, or infinity if the constraints allow no clustering."""
    labelings = partitions(len(X), k)
    return costs(X, labelings, sample_weight)[obeys(labelings, must_link, cannot_link)].min(initial=np.inf)


def tiny_problem(seed):
    """Keyword arguments of `solve`. Polygons and grids have ties and real gaps, so that some branch."""
    rng = np.random.default_rng(seed)
    n, d = rng.integers(4, 10), rng.choice([1, 2, 2, 3, 5, 12])
    angles = 2 * np.pi * np.arange(n) / n
    shapes = [
        rng.normal(size=(n, d)),
        rng.integers(3, size=(n, d)).astype(float),
        rng.normal(size=(n // 2 + 1, d))[rng.integers(n // 2 + 1, size=n)],
        np.c_[np.cos(angles), np.sin(angles)] + rng.normal(scale=0.01, size=(n, 2)),
    ]
    problem = {"X": shapes[rng.integers(4)], "k": int(rng.integers(2, min(n, 5)))}
    if rng.random() < 0.4:
        problem["sample_weight"] = 10 ** rng.uniform(-1, 1, n)
    for name, most in (("must_link", 2), ("cannot_link", 7)):
        if rng.random() < 0.35:
            problem[name] = [rng.choice(n, 2, replace=False) for _ in range(rng.integers(1, most + 1))]
    return problem


def solve_from_bad_start(X, k, **settings):
    """With no heuristic to find the optimum, a bound that is too high prunes it."""
    with mock.patch("mssc._solve.check_options", lambda *a: replace(check_options(*a), heuristics=False)):
        return mssc.solve(X, k, init=np.arange(len(X)) % k, **settings)


def mixture(n, d, k, spread=3.0, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(scale=spread, size=(k, d))[rng.integers(k, size=n)] + rng.normal(size=(n, d))


def noise(n, d, seed=0):
    """No structure, so the root leaves a gap. 200 x 20 with k=5 is not proven in any test's lifetime."""
    return np.random.default_rng(seed).normal(size=(n, d))


def assert_verifies(X, k, result, **problem):
    proven = mssc.verify(X, k, result.certificate, **problem)
    assert np.isclose(proven.objective, result.objective, rtol=1e-9, atol=0)
    assert result.lower_bound * (1 - 1e-7) <= proven.lower_bound <= result.objective
