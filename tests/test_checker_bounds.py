"""Each kind of evidence, made without the solver, against plain readings of docs/certificates.md."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from scipy.linalg import null_space
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import mssc
from exact import Enumeration
from families import FAMILIES, draw
from mssc import _core
from mssc._run.machine import one_blas_thread
from mssc.checker import threads
from mssc.checker.center import center_bound
from mssc.checker.cholesky import factorizes
from mssc.checker.groups import Groups, components, pool
from mssc.checker.line import line_bound
from mssc.checker.node import Node
from mssc.checker.sdp import sdp_bound
from mssc.checker.spectrum import least_eigenvalues, spectral_bound
from test_checker_boxes import even_boxes

NO_LINKS = np.empty((0, 2), int)


def plain(groups, links, k):
    return Node(groups, links, k, np.empty((len(groups.weights), 0)), np.empty((k, 0, 2)), None, 0.0)


def random_links(rng, m, count):
    return np.array([rng.choice(m, 2, replace=False) for _ in range(count)], int).reshape(-1, 2)


def test_a_toll_is_paid_once_and_bad_triples_are_refused():
    corners = np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])
    groups, boxed = Groups(corners, np.ones(3)), {"basis": np.zeros(0), "boxes": even_boxes(2, 14)}
    arrays = boxed | {
        "multipliers": np.full(3, 2.0),
        "conflicts": NO_LINKS,
        "triples": [0, 1, 2],
        "tolls": [2.0],
    }
    # The best cluster is the whole triangle, which gains 6 - 1 - 2.
    assert center_bound(plain(groups, NO_LINKS, 1), arrays) == pytest.approx(1, rel=1e-9)
    for change, message in [
        ({"triples": [0, 1, 1]}, "share a group"),
        ({"triples": [0, 1, 2, 2, 1, 0], "tolls": [1.0, 1.0]}, "share a group"),
        ({"tolls": [-2.0]}, "tolls must not be negative"),
        ({"tolls": np.zeros(0)}, "tolls must have 1 entries"),
        ({"conflicts": [0, 1]}, "with a conflict"),
    ]:
        with pytest.raises(ValueError, match=message):
            center_bound(plain(groups, np.array([[0, 1]]), 1), arrays | change)


@pytest.mark.parametrize("basis", [[], [0.6, -0.8, 0.8, 0.6], [0.9, -1.2, 1.2, 0.9]])
def test_center_bound_is_tight_and_undoes_a_long_basis(basis):
    points, stretch = np.array([[0, 0], [0, 1], [3, 0], [3, 1.0]]), np.sum(np.square(basis or [1, 1])) / 2
    arrays = {
        "multipliers": np.full(4, stretch),
        "basis": np.array(basis),
        "conflicts": NO_LINKS,
        "boxes": even_boxes(2, 10),
    }
    assert 1 - 1e-10 < center_bound(plain(Groups(points, np.ones(4)), NO_LINKS, 2), arrays) <= 1


def run_costs(x, w):
    """The exact cost of each run i..j-1."""
    costs = {}
    for i in range(len(x)):
        weight = first = second = Fraction()
        for j in range(i, len(x)):
            position, mass = Fraction(x[j]), Fraction(w[j])
            weight, first, second = weight + mass, first + mass * position, second + mass * position**2
            costs[i, j + 1] = second - first**2 / weight
    return costs


@pytest.mark.parametrize("seed", range(40))
def test_line_bound_finds_the_worst_run(seed):
    rng = np.random.default_rng(seed)
    m = rng.integers(2, 70)
    x = np.sort(rng.normal(size=m).round(1 + seed % 3) + 1e9 * rng.integers(seed % 4 + 1, size=m))
    w = 10 ** rng.uniform(-6, 6, m) if seed % 2 else np.ones(m)
    costs, penalty = run_costs(x, w), Fraction(np.median(w) * 10 ** rng.uniform(-1, 1))
    best = [(Fraction(), 0)]
    for j in range(1, m + 1):
        best.append(min((best[i][0] + costs[i, j] + penalty, best[i][1] + 1) for i in range(j)))
    f, k = np.array([float(value) for value, _ in best]), best[-1][1]
    for potentials in (f, f + rng.normal(size=m + 1) * float(penalty) / (30 * k)):
        exact = list(map(Fraction, potentials))
        excess = max(exact[j] - exact[i] - cost for (i, j), cost in costs.items())
        expected = max(0, exact[-1] - exact[0] - k * excess)
        bound = line_bound(Groups(x[:, None], w), NO_LINKS, k, {"potentials": potentials})
        assert expected - 1e-10 * f[-1] <= bound <= expected


@pytest.mark.parametrize("seed", range(30))
def test_sdp_bound_matches_the_formula(seed):
    rng = np.random.default_rng(seed)
    m, k = 8, int(rng.integers(1, 5))
    x, w, links = rng.normal(size=(m, 4)), rng.uniform(0.5, 2, m), random_links(rng, m, seed % 3)
    K = np.outer(w, w) * ((x[:, None] - x) ** 2).sum(axis=2) / 2
    apexes, cuts, mu = [], [], rng.uniform(0, 0.3, seed % 10 * 2)
    for multiplier in mu:
        apex, *members = rng.permutation(m)[: rng.integers(2, 6)]
        if rng.random() < 0.3:
            apex, members = -1, rng.permutation(m)[: k + 1]
        else:
            K[apex, members] += multiplier / 2
            K[members, apex] += multiplier / 2
            K[apex, apex] -= multiplier
        for j, h in combinations(members, 2):
            K[[j, h], [h, j]] -= multiplier / 2
        apexes.append(apex)
        cuts.append(members)
    ceiling = np.tril(rng.uniform(0, 4, (m, m)).astype(np.float32))
    G = np.minimum(K / np.sqrt(np.outer(w, w)), 3.0 * np.maximum(ceiling, ceiling.T).astype(float))
    for a, b in links:
        G[a, b] = G[b, a] = 3.0 * float(ceiling[max(a, b), min(a, b)])
    q = np.sqrt(w / w.sum())
    rest = null_space(q[None])
    expected = q @ G @ q + np.linalg.eigvalsh(rest.T @ G @ rest)[: k - 1].sum()
    apexes = np.array(apexes, int)
    expected += mu[apexes < 0].sum() / np.sort(w)[k - 1 :].sum()
    arrays = {
        "ceiling": ceiling[np.tril_indices(m)],
        "unit": np.array([3.0]),
        "apexes": apexes,
        "sizes": np.array([len(cut) for cut in cuts], int),
        "points": np.array([point for cut in cuts for point in cut], int),
        "multipliers": mu,
    }
    bound = sdp_bound(plain(Groups(x, w), links, k), arrays)
    assert expected - 1e-10 < bound <= min(expected, Enumeration(x, k, w).optimum(apart=links))


@pytest.mark.parametrize(("m", "d", "k"), [(30, 5, 1), (30, 5, 3), (6, 40, 4), (30, 2, 3), (4, 9, 4)])
def test_spectral_bound_matches_the_singular_values(m, d, k):
    rng = np.random.default_rng(m)
    x, w = rng.normal(size=(m, d)), rng.uniform(0.1, 3, m)
    values = np.linalg.svd(np.sqrt(w)[:, None] * (x - w @ x / w.sum()), compute_uv=False)
    expected = (values[k - 1 :] ** 2).sum()
    assert expected - 1e-9 < spectral_bound(Groups(x, w), NO_LINKS, k, {}) <= expected


@pytest.mark.parametrize("scale", [1, 2.0**-700, 2.0**700])
def test_eigenvalue_sum_with_repeated_eigenvalues_at_any_scale(scale):
    assert -49 - 1e-10 < least_eigenvalues(scale * (3 * np.eye(64) - 1), 5) / scale <= -49


@pytest.mark.parametrize("m", [1, 256, 257, 700])
def test_the_factorization_finds_the_least_eigenvalue_alike_on_any_number_of_threads(m):
    A = np.random.default_rng(m).normal(size=(m, m))
    A += A.T
    least, factors = np.linalg.eigvalsh(A)[0], []
    A[np.triu_indices(m, 1)] = 1e9
    for count in (1, 3):
        token = threads.allowed.set(count)
        factors.append(A - (least - 1e-9) * np.eye(m))
        with one_blas_thread:
            assert factorizes(factors[-1])
            assert not factorizes(A - (least + 1e-9) * np.eye(m))
        threads.allowed.reset(token)
    assert np.array_equal(*factors)
    for bad in (np.nan, np.inf, 1e300):
        A = np.eye(m + 1)
        A[m, 0] = bad
        assert not factorizes(A)


def test_a_wrong_eigensolver_cannot_raise_the_sum(monkeypatch):
    monkeypatch.setattr("mssc.checker.spectrum.eigh", lambda H, **_: (np.diag(H)[1:3], np.eye(4)[:, 1:3]))
    assert least_eigenvalues(np.diag([1.0, 2, 3, 4]), 2) <= 3


def test_groups_are_numbered_by_their_lowest_row():
    assert components(6, np.array([[5, 1], [4, 2], [3, 5]])).tolist() == [0, 1, 2, 1, 2, 1]
    rng = np.random.default_rng(0)
    for count in (0, 100, 300, 900):
        pairs = rng.integers(500, size=(count, 2))
        _, expected = connected_components(coo_array((np.ones(count), pairs.T), shape=(500, 500)), False)
        assert (components(500, pairs) == expected).all()


@pytest.mark.parametrize("family", FAMILIES)
def test_pooling_is_accurate_and_rounds_down(family):
    rng = np.random.default_rng(0)
    for _ in range(10):
        case = draw(family, rng)
        w = np.ones(len(case.X)) if case.sample_weight is None else case.sample_weight
        labels = rng.permutation(len(w)) % case.k
        cost, groups = Enumeration(case.X, 1, w).cost(labels), pool(case.X, w, labels)
        assert cost * (1 - 1e-12) <= groups.constant <= cost
        assert groups.cost == pytest.approx(cost, rel=1e-14, abs=0)


def test_the_compiled_loops_check_their_own_input():
    ones, groups, control = np.ones(3), np.arange(3), _core.Control()
    for call in [
        lambda: _core.find_groups(3, [0, 3]),
        lambda: _core.find_groups(3, [-1, 0]),
        lambda: _core.find_groups(3, [0]),
        lambda: _core.pool(np.ones((3, 2)), ones, groups, 2),
        lambda: _core.pool(np.ones((3, 2)), ones, groups[:2], 3),
        lambda: _core.pool(np.ones((2, 3)), ones, groups, 3),
        lambda: _core.check_runs(ones, ones, ones, 1, control),
        lambda: _core.check_runs([1, 0, 2], ones, np.ones(4), 1, control),
        lambda: _core.check_runs(ones, -ones, np.ones(4), 1, control),
        lambda: _core.check_runs(ones, ones, [0, 1, np.nan, 2], 1, control),
    ]:
        with pytest.raises(ValueError, match="invalid certificate"):
            call()


@pytest.mark.parametrize("k", [2, 40, 5000])
def test_one_raised_potential_on_a_long_line_is_found_on_any_number_of_threads(k):
    """Under the solver's potentials every point ends a run whose excess is the greatest."""
    rng = np.random.default_rng(k)
    x, w = np.sort(rng.lognormal(size=40_000)), np.ones(40_000)
    certificate = mssc.solve(x[:, None], k).certificate
    x, w = np.ldexp(x, certificate.x_exponent), np.ldexp(w, certificate.weight_exponent)
    f = np.array(certificate.tree.evidence[0].arrays["potentials"])
    for j in rng.integers(1, len(f), 4):
        raised = f + (np.arange(len(f)) == j) * (f[1] - f[0])
        offsets, weights = x[j - 1 :: -1] - x[j - 1], w[j - 1 :: -1]
        costs = (weights * offsets**2).cumsum() - (weights * offsets).cumsum() ** 2 / weights.cumsum()
        (excess,) = {_core.check_runs(x, w, raised, count, _core.Control()) for count in (1, 3)}
        assert excess == pytest.approx((raised[j] - f[j - 1 :: -1] - costs).max(), rel=1e-6)


def test_a_hint_cannot_raise_the_sum():
    rng = np.random.default_rng(0)
    H = np.diag([1.0, 2, 3, 4])
    for _ in range(200):
        hint = rng.normal(size=(4, rng.integers(4))), rng.normal(2, 2)
        assert least_eigenvalues(H, 2, hint) <= 3
    assert least_eigenvalues(H, 2, (np.eye(4)[:, :1], 2.5)) == pytest.approx(3)


@pytest.mark.parametrize("outliers", [0, 3])
def test_a_large_sdp_is_checked_without_an_eigenproblem(outliers, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1100, 6)) + 3 * rng.normal(size=(3, 6))[np.arange(1100) % 3]
    result = mssc.solve(X, 3, outliers=outliers, method="sdp", gap=1e-3)
    monkeypatch.delattr("mssc.checker.spectrum.eigh")
    assert mssc.verify(X, 3, result.certificate, outliers=outliers).gap == pytest.approx(result.gap, abs=1e-8)
