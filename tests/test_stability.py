"""`mssc.stability`, its certificate, and `Result.margins`."""

import json
import math
import pickle
import signal
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import scale

import mssc
import radius_campaign
from mssc._input.problem import check_instance
from mssc.checker.radius import Gauge
from radii import PROTOTYPE, TOLERANCES, circle
from solver_reference import costs, mixture

STORED = Path(__file__).parent / "data"
IRIS = load_iris().data
SMALL = mixture(40, 2, 3, seed=4)


def cost(X, labels, weights=None):
    weights = np.ones(len(labels)) if weights is None else weights
    clusters = (labels == c for c in np.unique(labels[labels >= 0]))
    return sum(weights[c] @ np.square(X[c] - np.average(X[c], 0, weights[c])).sum(axis=1) for c in clusters)


def assert_is_rival(X, found):
    table = contingency_matrix(found.labels, found.rival)
    moved = len(X) - table[linear_sum_assignment(table, maximize=True)].sum()
    assert found.moved == moved / len(X)
    assert np.array_equal(found.moved_rows, np.flatnonzero(found.labels != found.rival))
    assert found.rival_objective == pytest.approx(cost(X, found.rival), rel=1e-12)
    assert found.objective == pytest.approx(cost(X, found.labels), rel=1e-12)
    assert found.rival_objective <= (1 + found.tolerance) * found.objective


@pytest.fixture(scope="module")
def solved():
    return mssc.solve(SMALL, 3)


@pytest.fixture(scope="module")
def found(solved):
    return mssc.stability(SMALL, solved, 0.05)


def test_enumeration_finds_nothing_outside_the_radius():
    reports = [radius_campaign.run(seed) for seed in range(216)]
    assert [report for report in reports if report.faults] == []
    assert sum(bool(report.radius) for report in reports) > 20
    assert sum(report.moved >= report.most - 1e-12 for report in reports) > 0.85 * len(reports)


def test_the_campaign_catches_a_radius_that_is_too_small(monkeypatch):
    monkeypatch.setattr(Gauge, "_most_moved", lambda *_: 0.0)
    assert any(radius_campaign.run(seed).faults for seed in range(12))


@pytest.mark.parametrize(("k", "outliers", "seed"), list(product([2, 3, 4], [0, 1], range(3))))
def test_no_labelling_moves_more_than_its_overlap_allows(k, outliers, seed):
    """Those that leave a cluster empty too. Without outliers, some labelling comes close."""
    rng, n = np.random.default_rng(seed), 7
    weights, labels = rng.lognormal(sigma=seed, size=n), np.append(np.arange(k), rng.integers(k, size=n - k))
    labels[n - outliers :] = -1
    others = np.array([each for each in product(range(-outliers, k), repeat=n) if each.count(-1) == outliers])
    ours, theirs = np.equal.outer(labels, range(k)), np.equal.outer(others, range(k))
    shared = np.einsum("i,ia,oib->oab", weights, ours, theirs)
    sizes = (weights @ ours)[:, None] * (weights @ theirs).clip(min=1e-300)[:, None]
    losses = (k - (shared**2 / sizes).sum(axis=(1, 2))).clip(min=0) + 1e-13
    gauge = Gauge(check_instance(np.zeros((n, 1)), k, weights, None, None, {"outliers": outliers}), labels)
    total = np.ldexp(weights, -math.frexp(weights.max())[1]).sum()
    allowed = np.array([gauge._most_moved(loss) for loss in losses.tolist()]) / total
    ratios = radius_campaign.moved_shares(labels, others.T, weights) / allowed
    assert (0 if outliers else 0.7) < ratios.max() <= 1


@pytest.mark.parametrize(("name", "X"), [("iris", IRIS), ("wine, standardised", scale(load_wine().data))])
def test_the_radii_beat_the_prototype(name, X):
    result = mssc.solve(X, 3)
    for tolerance, target in zip(TOLERANCES, PROTOTYPE[name], strict=True):
        found = mssc.stability(X, result, tolerance)
        assert_is_rival(X, found)
        assert 0 < found.moved <= mssc.verify(X, 3, found.certificate).radius <= found.radius < 0.7 * target
        assert f"at most {round(found.radius * len(X))} of the {len(X)} rows" in str(found)


def test_the_circle_has_no_radius_and_a_distant_rival():
    found = mssc.stability(circle(), np.arange(60) // 20, 0.001)
    assert_is_rival(circle(), found)
    assert (found.radius, found.certificate, found.moved, found.status) == (None, None, 0.5, "finished")
    assert "moves 30 of the 60 rows" in found.verdict and "No radius" in found.verdict


def test_equal_rows_may_part():
    X, labels = np.repeat([0.0, 1.0, 2.0], [12, 6, 12]), np.repeat([0, 1], [15, 15])
    found = mssc.stability(X, labels, 0)
    assert found.rival_objective <= found.objective
    assert 0.1 <= found.moved <= found.radius


@pytest.mark.parametrize(("X", "k"), [(SMALL, 1), (SMALL[:5], 5), (np.repeat(SMALL[:3], 4, axis=0), 3)])
def test_a_clustering_without_peers_has_the_radius_zero(X, k):
    found = mssc.stability(X, mssc.solve(X, k), 0.5)
    assert found.radius == found.moved == mssc.verify(X, k, found.certificate).radius == 0
    assert "no other clustering" in found.verdict


def test_a_poor_clustering_gets_a_cheaper_rival():
    found = mssc.stability(SMALL, np.arange(40) % 3, 0)
    assert_is_rival(SMALL, found)
    assert found.radius is None and found.moved > 0.5


def test_shares_are_of_the_weight(solved):
    weights = np.append(np.random.default_rng(0).uniform(1, 3, 39), 0)
    result = mssc.solve(SMALL, 3, sample_weight=weights)
    found = mssc.stability(SMALL, result, 0.05, sample_weight=weights)
    assert 0 < found.moved == pytest.approx(weights[found.moved_rows].sum() / weights.sum())
    assert found.rival_objective == pytest.approx(costs(SMALL, found.rival, weights)[0])
    assert found.rival[-1] == result.labels[-1] and "of the weight" in found.verdict


@pytest.mark.parametrize(
    ("conditions", "named"),
    [
        ({"sample_weight": np.arange(1, 41)}, "sample_weight"),
        ({"cannot_link": [(0, 1)]}, "cannot_link"),
        ({"size_max": 40}, "size limits"),
        ({"outliers": 2}, "outliers"),
        ({"groups": np.arange(40) % 2, "fairness": 0.1}, "fairness"),
    ],
)
def test_conditions_are_never_forgotten(conditions, named):
    result = mssc.solve(SMALL, 3, gap=0.2, **conditions)
    with pytest.raises(ValueError, match=named):
        mssc.stability(SMALL, result)
    assert mssc.stability(SMALL, result, time_limit=0, **conditions).objective == pytest.approx(
        result.objective
    )


def test_an_estimator_brings_its_limits_even_after_pickling():
    links = {"must_link": [(0, 1)]}
    model = pickle.loads(pickle.dumps(mssc.ExactKMeans(3, balanced=True, gap=0.01).fit(SMALL[:39], **links)))
    with pytest.raises(ValueError, match="must_link"):
        mssc.stability(SMALL[:39], model)
    found = mssc.stability(SMALL[:39], model, 0.1, **links)
    assert found.moved > 0 and np.bincount(found.rival).tolist() == [13] * 3
    assert found.rival[0] == found.rival[1] and "the same links between rows and size limits" in found.verdict


def test_what_users_pass(solved, found):
    names = np.array(["a", "b", "c"])
    for X, given in [
        (pd.DataFrame(SMALL), pd.Series(names[solved.labels])),
        (sparse.csr_array(SMALL), solved),
    ]:
        other = mssc.stability(X, given, 0.05)
        assert other.radius == found.radius >= mssc.verify(X, 3, other.certificate).radius
        assert other.rival.tolist() in (found.rival.tolist(), names[found.rival].tolist())
    assert_is_rival(SMALL, mssc.stability(SMALL, KMeans(3, random_state=0).fit(SMALL)))


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"tolerance": 5}, "0.01 is one percent"),
        ({"tolerance": math.nan}, "tolerance"),
        ({"X": 2 * SMALL}, "scaled in the same way"),
        ({"X": 1e-170 * SMALL}, "underflows"),
        ({"X": SMALL[1:]}, "one label for each"),
        ({"result": mssc.ExactKMeans(3)}, "fit it first"),
        ({"result": np.arange(40) % 3 - 1}, "14 rows with -1"),
        ({"result": np.arange(40) % 3, "size_max": [30, 30, 5]}, "size_max"),
    ],
)
def test_bad_input_is_named(solved, change, complaint):
    with pytest.raises(ValueError, match=complaint):
        mssc.stability(**{"X": SMALL, "result": solved} | change)


def test_large_data_gets_the_same_rival_on_any_threads_and_no_radius():
    X = mixture(9000, 3, 4)
    labels = KMeans(4, random_state=0).fit(X).labels_
    found, again = (mssc.stability(X, labels, n_threads=threads) for threads in (1, 2))
    assert_is_rival(X, found)
    assert (found.radius, found.status) == (None, "too_large") and np.array_equal(found.rival, again.rival)
    assert found.rival_objective > 1.009 * found.objective


def test_evenly_spread_rows_have_a_distant_rival():
    X = np.random.default_rng(0).random((9000, 2))
    found = mssc.stability(X, KMeans(60, init="random", max_iter=2, random_state=0).fit(X))
    assert_is_rival(X, found)
    assert found.moved > 0.5


def test_rows_that_stay_sparse_get_a_rival():
    X = sparse.random_array((150, 900), density=0.02, rng=0, format="csr")
    result = mssc.solve(X, 3, memory_limit=1.5e6, gap=0.5)
    found = mssc.stability(X, result, 0.001, memory_limit=1.5e6)
    assert_is_rival(X.toarray(), found)
    assert found.moved > 0.02 and found.status == "too_large"
    with pytest.raises(MemoryError, match="memory_limit"):
        mssc.stability(X, result, memory_limit=1000)
    assert_margins(X.toarray(), result)


def test_limits_end_it_with_what_is_known(solved):
    assert mssc.stability(SMALL, solved, time_limit=0).status == "time_limit"
    short = mssc.stability(SMALL, solved, 0.05, memory_limit=1e5)
    assert (short.radius, short.status) == (None, "memory_limit") and short.moved > 0


def test_the_callback_and_ctrl_c_stop_it(solved, capsys):
    stopped = mssc.stability(SMALL, solved, 0.05, callback=lambda progress: progress.moved > 0, verbose=True)
    assert stopped.status == "interrupted" and "rival moves" in capsys.readouterr().err
    with pytest.raises(KeyboardInterrupt) as caught:
        mssc.stability(SMALL, solved, 0.05, callback=lambda _: signal.raise_signal(signal.SIGINT))
    assert_is_rival(SMALL, caught.value.result)


def test_the_certificate_bounds_no_cost_and_is_no_checkpoint(found, tmp_path, monkeypatch):
    path = tmp_path / "proof"
    found.certificate.save(path)
    proof = mssc.verify(SMALL, 3, mssc.Certificate.load(path))
    assert (proof.lower_bound, proof.gap, proof.tolerance) == (0, 1, 0.05)
    assert found.moved <= proof.radius <= found.radius
    with pytest.raises(ValueError, match="certificate of stability"):
        mssc.solve(SMALL, 3, checkpoint=path)
    with pytest.raises(ValueError, match="other data"):
        mssc.verify(SMALL[::-1], 3, found.certificate)
    monkeypatch.setattr("mssc._certificate._FEATURES", mssc._certificate._FEATURES - {"stability"})
    with pytest.raises(ValueError, match="needs a later mssc, which knows stability"):
        mssc.Certificate.load(path)


def test_an_altered_certificate_proves_less(found):
    claim = found.certificate.stability

    def radius(**changes):
        proof = mssc.verify(SMALL, 3, replace(found.certificate, stability=replace(claim, **changes)))
        return 1 if proof.radius is None else proof.radius

    assert radius(tolerance=0.3) >= mssc.stability(SMALL, found.labels, 0.3).moved > found.radius
    assert min(radius(charge=claim.charge * factor) for factor in (1e-3, 0.5, 2, 1e3)) >= found.moved
    assert radius(arrays=claim.arrays | {"ceiling": claim.arrays["ceiling"] + 1}) >= found.moved
    for change in ({"charge": -1.0}, {"charge": math.inf}, {"tolerance": -0.5}, {"tolerance": math.nan}):
        with pytest.raises(ValueError, match="invalid certificate"):
            radius(**change)


def test_the_stored_certificate_still_verifies():
    stored = json.loads((STORED / "version3-stability.json").read_text())
    certificate = mssc.Certificate.load(STORED / "version3-stability.mssc")
    proof = mssc.verify(stored["X"], 3, certificate, sample_weight=stored["sample_weight"])
    assert (proof.radius, proof.tolerance) == (stored["radius"], stored["tolerance"])


def assert_margins(X, result):
    squares = np.square(X[:, None] - result.centers).sum(axis=2)
    own = np.equal.outer(result.labels, range(len(result.centers)))
    expected = np.where(own, np.inf, squares).min(axis=1) - (squares * own).sum(axis=1)
    np.testing.assert_allclose(result.margins, np.where(result.labels < 0, np.nan, expected), atol=1e-9)


@pytest.mark.parametrize("d", [1, 3])
@pytest.mark.parametrize(
    ("k", "settings"),
    [(1, {}), (7, {}), (4, {"balanced": True}), (3, {"outliers": 3, "sample_weight": np.arange(600)})],
)
def test_margins(d, k, settings, monkeypatch):
    monkeypatch.setattr("mssc._run.threads._SHARED_VALUES", 1)
    X = mixture(600, d, 3)
    assert_margins(X, mssc.solve(X, k, node_limit=0, **settings))


def test_margins_keep_the_digits_of_timestamps():
    steps = np.array([0, 1, 2, 10, 11, 12])
    assert mssc.solve(steps + 2**60, 2).margins.tolist() == [120, 100, 80, 80, 100, 120]


@pytest.mark.parametrize("form", [np.copy, sparse.csr_array])
def test_a_large_solve_that_is_stopped_leaves_its_margins_for_later(form, monkeypatch):
    monkeypatch.setattr("mssc._run.state._QUICK_MARGINS", 0)
    X = form(SMALL)
    read, pickled, late = (mssc.solve(X, 3, time_limit=0) for _ in range(3))
    assert not isinstance(vars(read)["margins"], np.ndarray)
    assert_margins(SMALL, read)
    assert_margins(SMALL, pickle.loads(pickle.dumps(pickled)))
    X *= 2
    assert_margins(SMALL, read)
    if form is np.copy:
        with pytest.raises(ValueError, match="input has changed"):
            assert_margins(SMALL, late)
    else:  # a solve has its own copy of sparse rows
        assert_margins(SMALL, late)
