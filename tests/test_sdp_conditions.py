"""The SDP bound and its checker under limits and outliers, against enumeration."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine

import mssc

N = 8
CONDITIONS = {
    "balanced": (3, {"balanced": True}),
    "kinds": (3, {"size_min": [1, 3, 4], "size_max": [1, 3, 4]}),
    "demand": (2, {"demand": [1, 5, 2, 2, 0, 3, 1, 4], "size_max": 10}),
    "fairness": (2, {"groups": [0, 1] * 4, "fairness": 0.8}),
    "outliers": (2, {"outliers": 2}),
    "one cluster": (1, {"outliers": 3}),
    "all": (2, {"size_max": [3, 5], "groups": [0, 1] * 4, "fairness": 0.6, "outliers": 1}),
}


def optimum(X, w, k, conditions):
    """Rows 0 and 1 are kept apart."""
    labels = np.array(list(product(range(-1, k), repeat=N)))
    allowed = (labels < 0).sum(axis=1) == conditions.get("outliers", 0)
    labels = labels[allowed & ((labels[:, 0] != labels[:, 1]) | (labels[:, 0] < 0))]
    members = labels[:, None] == np.arange(k)[:, None]
    sizes, loads = members.sum(axis=2), members @ np.array(conditions.get("demand", [1] * N))
    fits = (sizes > 0) & (conditions.get("size_min", 0) <= loads) & (loads <= conditions.get("size_max", 99))
    if conditions.get("balanced"):
        fits &= abs(sizes - N / k) < 1
    for group in (0, 1) if "groups" in conditions else ():
        count, rho = members[..., group::2].sum(axis=2), conditions["fairness"]
        fits &= (rho * sizes <= 2 * count) & (2 * count * rho <= sizes)
    weighted = members[fits.all(axis=1)] * w
    squares = ((X[:, None] - X) ** 2).sum(axis=2)
    return (((weighted @ squares) * weighted).sum(axis=2) / weighted.sum(axis=2) / 2).sum(axis=1).min()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", CONDITIONS)
def test_tiny_problems_agree_with_enumeration(name, seed):
    rng = np.random.default_rng(seed)
    X, w = rng.normal(size=(N, 3)), rng.lognormal(0, seed % 2, N)
    w[2] *= 1e-21 if seed > 1 else 1
    k, conditions = CONDITIONS[name]
    given = conditions | {"sample_weight": w, "cannot_link": [(0, 1)]}
    result, best = mssc.solve(X, k, method="sdp", **given), optimum(X, w, k, conditions)
    proof = mssc.verify(X, k, result.certificate, **given)
    assert result.status == "optimal"
    assert best * (1 - 1.1e-4) <= min(result.lower_bound, proof.lower_bound)
    assert max(result.lower_bound, proof.lower_bound) <= best * (1 + 1e-12)


@pytest.mark.parametrize(
    ("X", "conditions", "cost"),
    [
        (load_iris().data, {"balanced": True}, 81.2778),
        (load_wine().data, {"size_min": [59, 71, 48], "size_max": [59, 71, 48]}, 2398282.9),
    ],
)
def test_published_optima_are_proven(X, conditions, cost):
    result = mssc.solve(X, 3, method="sdp", **conditions)
    assert (result.status, result.objective) == ("optimal", pytest.approx(cost))
    assert mssc.verify(X, 3, result.certificate, **conditions).gap <= 1e-4


@pytest.fixture(scope="module")
def verify_changed():
    """Verifies the root's evidence for two kinds and an outlier, with one array changed."""
    X = np.random.default_rng(0).normal(size=(N, 3))
    k, conditions = CONDITIONS["all"]
    given = conditions | {"cannot_link": [(0, 1)]}
    certificate = mssc.solve(X, k, method="sdp", node_limit=1, **given).certificate
    root, best = certificate.tree.evidence[0], optimum(X, np.ones(N), k, conditions)

    def share_of_optimum(name, change):
        arrays = {key: change(a) if key == name else a for key, a in root.arrays.items()}
        changed = replace(root, arrays={key: a for key, a in arrays.items() if a is not None})
        tree = replace(certificate.tree, evidence={0: changed})
        return mssc.verify(X, k, replace(certificate, tree=tree), **given).lower_bound / best

    assert share_of_optimum(None, None) > 0.8
    return share_of_optimum


@pytest.mark.parametrize("name", ["prices", "limits", "multipliers", "ceiling"])
def test_changed_multipliers_never_prove_too_much(verify_changed, name):
    rng = np.random.default_rng(0)
    for spread in (0.01, 0.3, 3):
        assert verify_changed(name, lambda a, s=spread: a * rng.lognormal(0, s, a.shape)) <= 1 + 1e-12


@pytest.mark.parametrize(
    ("name", "change", "complaint"),
    [
        ("prices", lambda a: None, "does not allow for outliers"),
        ("prices", lambda a: a * np.nan, "must be finite"),
        ("limits", lambda a: a[1:], "must have"),
        ("limits", lambda a: a * 0 + 1, "out of range"),  # some belong to an infinite end
        ("blocks", lambda a: a * 0 + 1, "no cluster"),
        ("counts", lambda a: a * 0, "must add up"),
        ("apexes", lambda a: a * 0 - 1, "must lie between"),  # no block obeys a clique cut
        ("ignored", lambda a: np.array([N]), "must lie between"),
    ],
)
def test_malformed_evidence_is_refused(verify_changed, name, change, complaint):
    with pytest.raises(ValueError, match=complaint):
        verify_changed(name, change)
