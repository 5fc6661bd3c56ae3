from itertools import combinations, pairwise, product

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from sklearn.datasets import load_iris

import mssc
from mssc._run import lp
from solver_reference import (
    METHODS,
    assert_verifies,
    costs,
    mixture,
    noise,
    obeys,
    optimum,
    partitions,
    solve_from_bad_start,
    tiny_problem,
)

pytestmark = pytest.mark.filterwarnings("ignore:only . of the k")

ROUNDING = 1 + 1e-12


@pytest.mark.parametrize("method", METHODS)
def test_agrees_with_enumeration(method):
    branched = infeasible = 0
    for seed in range(1000):
        problem = tiny_problem(seed)
        best = optimum(**problem)
        solve = solve_from_bad_start if seed % 8 == 0 else mssc.solve
        if best == np.inf:
            infeasible += 1
            with pytest.raises(mssc.InfeasibleError):
                solve(**problem, method=method, n_threads=1)
            continue
        result = solve(**problem, method=method, n_threads=1)
        X, labels = problem["X"], result.labels
        assert result.status == "optimal", seed
        assert result.lower_bound <= best * ROUNDING, seed
        assert result.objective <= best * (1 + 1.001e-4), seed
        assert result.objective == pytest.approx(costs(X, labels, problem.get("sample_weight"))[0]), seed
        assert list(dict.fromkeys(labels)) == list(range(problem["k"])), seed
        assert obeys(labels, problem.get("must_link", ()), problem.get("cannot_link", ())).all(), seed
        branched += len(result.certificate.tree.branches) > 0
    assert branched >= 20
    assert infeasible >= 20


def decisions(tree, node, problem):
    links = [[*problem.get("must_link", ()), *tree.merges], list(problem.get("cannot_link", ()))]
    while node:
        t, apart = divmod(node - 1, 2)
        node, a, b = tree.branches[t]
        links[apart].append((a, b))
    return links


def assert_cuts_allow(labels, weights, k, must_link, arrays):
    """Return the number of cuts."""
    pairs = np.array(must_link, int).reshape(-1, 2)
    _, groups = connected_components(coo_matrix((np.ones(len(pairs)), pairs.T), (len(labels),) * 2), False)
    cluster = labels[np.unique(groups, return_index=True)[1]]
    Z = (cluster[:, None] == cluster) / np.bincount(labels, weights)[cluster]
    least = 1 / np.sort(np.bincount(groups, weights))[k - 1 :].sum()
    for apex, members in zip(
        arrays["apexes"], np.split(arrays["points"], arrays["sizes"].cumsum()), strict=False
    ):
        inner = sum(Z[pair] for pair in combinations(members, 2))
        assert len({apex, *members}) == len(members) + 1
        assert (
            inner * ROUNDING >= least
            if apex < 0
            else Z[apex, members].sum() <= (Z[apex, apex] + inner) * ROUNDING
        )
    return len(arrays["apexes"])


def check_nodes(problem, result, labelings):
    """No bound or cut of a node may exclude the best of `labelings` in it. Return the nodes and cuts seen."""
    certificate = result.certificate
    weights = problem.get("sample_weight", np.ones(len(problem["X"])))
    scaled = np.ldexp(
        costs(problem["X"], labelings, weights), 2 * certificate.x_exponent + certificate.weight_exponent
    )
    nodes = cuts = 0
    for node, evidence in certificate.tree.evidence.items():
        must_link, cannot_link = decisions(certificate.tree, node, problem)
        inside = np.flatnonzero(obeys(labelings, must_link, cannot_link))
        if len(inside):
            best = inside[scaled[inside].argmin()]
            assert evidence.bound <= scaled[best] * ROUNDING, (node, evidence.kind)
            nodes += 1
            if evidence.kind == "sdp":
                cuts += assert_cuts_allow(labelings[best], weights, problem["k"], must_link, evidence.arrays)
    return np.array([nodes, cuts])


@pytest.mark.parametrize("method", ["sdp", "center"])
def test_no_node_loses_its_own_optimum(method):
    """A certificate drops the evidence of inner nodes, so the search is also cut short at several depths."""
    seen = 0
    for problem, node_limit in product(map(tiny_problem, range(1000, 1060)), (1, 3, 9, None)):
        if optimum(**problem) < np.inf:
            result = solve_from_bad_start(**problem, method=method, n_threads=1, node_limit=node_limit)
            seen += check_nodes(problem, result, partitions(len(problem["X"]), problem["k"]))
    assert seen[0] >= 500
    assert seen[1] >= 50 or method == "center"


@pytest.mark.parametrize(("method", "other"), [("sdp", "center"), ("center", "sdp")])
@pytest.mark.parametrize("seed", range(3))
def test_the_other_methods_optimum_survives_the_search(method, other, seed):
    problem = {"X": noise(40, 2 + seed % 2, seed), "k": 3 + seed, "cannot_link": [(0, 1), (1, 2)][:seed]}
    known = mssc.solve(**problem, method=other)
    result = solve_from_bad_start(**problem, method=method, node_limit=20)
    assert check_nodes(problem, result, known.labels[None])[0] >= 1
    assert 0.8 * known.objective < result.lower_bound <= known.objective


@pytest.mark.parametrize(("n", "d", "k"), [(120, 2, 5), (100, 3, 4), (80, 4, 3)])
def test_each_methods_bound_is_below_the_others_objective(n, d, k):
    X, weights = mixture(n, d, k, spread=2, seed=n), np.random.default_rng(n).uniform(0.5, 2, n)
    sdp, center = (mssc.solve(X, k, sample_weight=weights, method=method) for method in ("sdp", "center"))
    assert (sdp.method, center.method, sdp.status, center.status) == ("sdp", "center", "optimal", "optimal")
    assert max(sdp.lower_bound, center.lower_bound) <= min(sdp.objective, center.objective)


@pytest.mark.parametrize("twist", [None, "constraints", "outlier"])
def test_triples_raise_the_bound_on_even_data_and_the_checker_agrees(twist):
    """No 18 clusters tile a grid as well as the relaxation's discs do, so its root always needs cuts."""
    rng = np.random.default_rng(0)
    X, k, problem = np.indices((36, 36)).reshape(2, -1).T + rng.random((36 * 36, 2)) / 2, 18, {}
    if twist == "outlier":
        X[0], k = 1e7, 19
    if twist == "constraints":
        pairs = np.argsort(np.square(X - 18).sum(axis=1))[:12].reshape(2, 3, 2)
        problem = {
            "sample_weight": rng.uniform(1, 1.5, len(X)),
            "must_link": pairs[0],
            "cannot_link": pairs[1],
        }
    result = mssc.solve(X, k, **problem, node_limit=5, n_threads=2)
    evidence = result.certificate.tree.evidence
    assert all("tolls" in each.arrays for each in evidence.values())
    assert_verifies(X, k, result, **problem)
    assert mssc.solve(X, k, **problem, node_limit=5, n_threads=1).lower_bound == result.lower_bound
    # The prices count on the tolls, so without them the same boxes prove far less.
    for each in evidence.values():
        each.arrays.pop("tolls", None), each.arrays.pop("triples", None)
    assert mssc.verify(X, k, result.certificate, **problem).gap > result.gap + 1e-3


def test_one_dimension_against_a_plain_recurrence():
    rng = np.random.default_rng(0)
    x, weights, k = rng.exponential(size=150).round(2), rng.uniform(0.1, 3, 150), 6
    xs, ws = x[x.argsort()], weights[x.argsort()]
    cost = np.full((151, 151), np.inf)
    for i, j in combinations(range(151), 2):
        cost[i, j] = ws[i:j] @ np.square(xs[i:j] - ws[i:j] @ xs[i:j] / ws[i:j].sum())
    best = cost[0]
    for _ in range(k - 1):
        best = (best[:, None] + cost).min(axis=0)
    result = mssc.solve(x, k, sample_weight=weights)
    assert (result.method, result.status) == ("dp", "optimal")
    assert result.objective == pytest.approx(best[-1], rel=1e-12)
    assert_verifies(x, k, result, sample_weight=weights)


@pytest.mark.parametrize("method", METHODS)
def test_a_tight_gap_closes_and_an_impossible_one_stalls(method):
    X = load_iris().data
    tight = mssc.solve(X, 3, gap=1e-7, method=method)
    assert tight.status == "optimal"
    assert tight.gap <= 1e-7
    assert tight.objective == pytest.approx(78.85144142614601, rel=1e-12)
    impossible = mssc.solve(X[::5], 3, gap=1e-18, method=method)
    assert impossible.status == "stalled"
    assert 0 < impossible.gap < 1e-6


def test_history_runs_from_the_first_clustering_to_the_result():
    result = mssc.solve(noise(40, 6) * 1e3, 4, node_limit=3)
    assert result.history[-1].tolist() == (result.runtime, result.objective, result.lower_bound, result.nodes)
    assert result.objective <= result.history["objective"][0] < 2 * result.objective
    assert len(result.history) > 2
    for before, after in pairwise(result.history):
        assert before["objective"] >= after["objective"]
        assert all(before[name] <= after[name] for name in ("runtime", "lower_bound", "nodes"))


@pytest.fixture
def linear_programs(monkeypatch):
    """The arguments and the answer of each call of OSQP."""
    calls = []

    def record(must_stop, *program):
        calls.append(([np.array(array) for array in program], lp.solve_lp(must_stop, *program)))
        return calls[-1][1]

    monkeypatch.setattr("mssc._run.search.solve_lp", record)
    return calls


def assert_agrees_with_highs(call):
    (c, rows, columns, values, lower, upper), (x, _) = call
    A = coo_matrix((values, (rows, columns)), (len(lower), len(c))).toarray()
    limits = np.r_[upper, -lower]
    exact = linprog(c, np.r_[A, -A][limits < 1e20], limits[limits < 1e20], bounds=(None, None))
    assert c @ x == pytest.approx(exact.fun, rel=1e-3, abs=1e-3 * np.abs(c).max())


def test_osqp_assigns_points_where_greed_dead_ends(linear_programs):
    rng = np.random.default_rng(0)
    planted = np.arange(30) % 3
    apart = [pair for pair in rng.integers(30, size=(130, 2)) if planted[pair[0]] != planted[pair[1]]]
    result = mssc.solve(noise(30, 2), 3, cannot_link=apart, method="sdp")
    assert obeys(result.labels, cannot_link=apart).all()
    assert result.status == "optimal"
    assert_agrees_with_highs(linear_programs[0])


def test_an_infeasible_linear_program_gives_empty_arrays():
    x, y = lp.solve_lp(
        lambda: False, np.ones(1), [0, 1], [0, 0], np.ones(2), np.array([2.0, 0]), np.array([3.0, 1])
    )
    assert x.size == y.size == 0
