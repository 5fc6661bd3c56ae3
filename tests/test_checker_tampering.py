"""Whatever is done to a certificate, `verify` refuses it or returns a bound that is true."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import mssc
from exact import Enumeration
from families import Case
from mssc._certificate import Evidence, Part, Tree

R = np.array([[0, 0], [0, 1], [3, 0], [3, 1.0]])
NONE = np.empty((0, 2), np.int32)


@cache
def solved(name):
    """Two pentagons need branching: at the root, each takes halves of its five sides."""
    rng = np.random.default_rng(0)
    angles = 2 * np.pi * np.arange(10) / 5
    polygon, cloud = (
        np.column_stack([np.cos(angles) + np.repeat([0, 5], 5), np.sin(angles)]),
        rng.normal(size=(10, 3)),
    )
    case = {
        "polygon": Case(polygon, 5),
        "constrained": Case(cloud, 3, rng.uniform(0.5, 2, 10), [[0, 1]], [[2, 3], [3, 4], [5, 6], [2, 7]]),
        "line": Case(cloud[:, :1], 3, rng.uniform(0.5, 2, 10)),
    }[name.split()[0]]
    result = mssc.solve(**vars(case), method=name.split()[1], n_threads=1)
    optimum = Enumeration(case.X, case.k, case.sample_weight).optimum(case.must_link, case.cannot_link)
    return case, result.certificate, optimum


SOLVES = ["polygon sdp", "polygon center", "constrained sdp", "constrained center", "line auto"]


def with_tree(certificate, **changes):
    return replace(certificate, tree=replace(certificate.tree, **changes))


def with_array(certificate, name, change):
    """Changes that array in all evidence, since a bound is only as high as its weakest leaf."""
    evidence = {
        node: replace(e, arrays={**e.arrays, name: change(e.arrays[name].copy())}) if name in e.arrays else e
        for node, e in certificate.tree.evidence.items()
    }
    return with_tree(certificate, evidence=evidence)


def damaged(array, rng):
    if not array.size:
        return array
    spots = rng.random(array.shape) < rng.choice([0.03, 0.3, 1])
    way = rng.integers(6)
    if way == 0:
        return rng.permutation(array)
    if way == 1:
        return array[:-1]
    if array.dtype.kind == "i":
        return np.where(spots, rng.integers(-1, array.max() + 2, array.shape), array)
    if way == 2:
        return np.where(spots, rng.choice([0, -1, np.nan, np.inf, 1e30, 1e-30]), array)
    return array * (1 + spots * rng.choice([-1, 1]) * 10 ** rng.uniform(-6, 1))


def outcome(case, certificate, optimum):
    try:
        proven = mssc.verify(**vars(case), certificate=certificate)
    except ValueError:
        return "refused"
    assert 0 <= proven.lower_bound <= optimum
    return "weakened" if proven.gap > 1e-4 else "confirmed"


@pytest.mark.parametrize("name", SOLVES)
def test_an_honest_certificate_is_confirmed_from_its_file(name, tmp_path):
    case, certificate, optimum = solved(name)
    certificate.save(tmp_path / "proof")
    assert outcome(case, mssc.Certificate.load(tmp_path / "proof"), optimum) == "confirmed"


@pytest.mark.parametrize("name", SOLVES)
def test_damaged_evidence_proves_nothing_false(name):
    case, certificate, optimum = solved(name)
    rng = np.random.default_rng(1)
    names = sorted({name for evidence in certificate.tree.evidence.values() for name in evidence.arrays})
    outcomes = {
        outcome(case, with_array(certificate, array, change), optimum)
        for array in names
        for change in [lambda values: (values / 2).astype(values.dtype)]
        + [lambda values: damaged(values, rng)] * 20
    }
    assert {"refused", "weakened"} <= outcomes


@pytest.mark.parametrize("name", ["polygon sdp", "polygon center"])
def test_every_leaf_needs_evidence(name):
    case, certificate, optimum = solved(name)
    tree, rng = certificate.tree, np.random.default_rng(2)
    assert len(tree.branches)
    for lost in list(tree.evidence)[:5]:
        evidence = {node: e for node, e in tree.evidence.items() if node != lost}
        assert outcome(case, with_tree(certificate, evidence=evidence), optimum) == "weakened"
    for _ in range(20):
        outcome(case, with_tree(certificate, branches=damaged(tree.branches, rng)), optimum)
        moved = dict(zip(rng.permutation(list(tree.evidence)).tolist(), tree.evidence.values(), strict=True))
        outcome(case, with_tree(certificate, evidence=moved), optimum)


@pytest.mark.parametrize("name", SOLVES)
def test_claimed_bounds_count_for_nothing(name):
    case, certificate, _ = solved(name)
    evidence = {node: replace(e, bound=100 * e.bound) for node, e in certificate.tree.evidence.items()}
    boasting = with_tree(certificate, evidence=evidence)
    assert mssc.verify(**vars(case), certificate=boasting) == mssc.verify(
        **vars(case), certificate=certificate
    )


@pytest.mark.parametrize("name", SOLVES)
def test_another_problem_is_refused_and_a_forged_hash_does_not_help(name):
    case, certificate, _ = solved(name)
    others = [replace(case, X=case.X * 0.99), replace(case, sample_weight=np.full(len(case.X), 0.9))]
    others += [replace(case, cannot_link=[]), replace(case, must_link=[])] * bool(case.must_link)
    for other in others:
        with pytest.raises(ValueError, match="for other data"):
            mssc.verify(**vars(other), certificate=certificate)
        forged = replace(certificate, problem_hash=mssc.solve(**vars(other)).certificate.problem_hash)
        exact = Enumeration(other.X, other.k, other.sample_weight)
        outcome(other, forged, exact.optimum(other.must_link, other.cannot_link))


@pytest.mark.parametrize(
    ("name", "array", "change", "message"),
    [
        ("polygon sdp", "multipliers", lambda a: -a, "not be negative"),
        ("polygon sdp", "multipliers", lambda a: a * np.nan, "must be finite"),
        ("polygon sdp", "multipliers", lambda a: a * 0 + 1e308, "out of range"),
        ("polygon sdp", "points", lambda a: a * 0, "names a point twice"),
        ("polygon sdp", "points", lambda a: a + 10, "must lie between"),
        ("polygon sdp", "points", lambda a: a + 0.0, "cannot have type"),
        ("polygon sdp", "apexes", lambda a: a * 0 - 1, r"k \+ 1 members"),
        ("polygon sdp", "ceiling", lambda a: None, "is missing"),
        ("constrained sdp", "ceiling", lambda a: a + np.inf, "cannot-link must be finite"),
        ("polygon center", "boxes", lambda a: a[:-1], "complete tree"),
        ("polygon center", "boxes", lambda a: np.append(a, -1), "complete tree"),
        ("polygon center", "conflicts", lambda a: np.array([0, 0]), "not a cannot-link"),
        ("polygon center", "basis", lambda a: 9 * np.eye(2), "unit length"),
        ("line auto", "potentials", lambda a: a[1:], "must have 11 entries"),
    ],
)
def test_malformed_evidence_is_named(name, array, change, message):
    case, certificate, _ = solved(name)
    with pytest.raises(ValueError, match=message):
        mssc.verify(**vars(case), certificate=with_array(certificate, array, change))


def tree(kind, merges=NONE, branches=NONE, node=0, **arrays):
    return Tree(np.array(merges), np.array(branches), {node: Evidence(1.0, kind, arrays)})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"k": 3}, "for k=3"),
        ({"labels": np.array([0, 0, 1, 1, 0])}, r"break the constraint on rows \[0, 4\]"),
        ({"labels": np.array([0, 0, 1, 0, 1])}, r"break the constraint on rows \[2, 3\]"),
        ({"labels": np.array([0, 2, 1, 1, 1])}, "must lie between 0 and 1"),
        ({"labels": np.array([], int)}, "no clustering"),
        ({"x_exponent": 500}, "exponents"),
        ({"tree": tree("magic")}, "unknown kind"),
        ({"tree": tree("constant", node=1)}, "unknown node"),
        ({"tree": tree("constant", merges=[[0, 1]])}, "rows that differ"),
        ({"tree": tree("constant", merges=[[1, 4]])}, "a constraint names"),
        ({"tree": tree("constant", branches=[[1, 0, 1]])}, "does not exist yet"),
        ({"tree": tree("constant", branches=[[0, 0, 1], [0, 0, 2]])}, "splits a node twice"),
        ({"tree": tree("constant", branches=[[0, 0, 5]])}, "row that does not exist"),
        ({"tree": tree("clique", points=np.array([0, 1, 3]))}, "without a cannot-link"),
        ({"tree": tree("dp", potentials=np.zeros(5))}, "one dimension"),
        ({"parts": (Part(np.array([0, 1, 1]), tree("constant")),)}, "must ascend"),
        ({"parts": (Part(np.array([0, 1]), tree("constant")),) * 2}, "overlap"),
    ],
)
def test_a_false_structure_is_named(changes, message):
    case = Case(R[[0, 1, 2, 3, 1]], 2, must_link=[[2, 3]], cannot_link=[[0, 4]])
    forged = replace(mssc.solve(**vars(case)).certificate, **changes)
    with pytest.raises(ValueError, match=message):
        mssc.verify(**vars(case), certificate=forged)


def test_an_empty_cluster_is_refused_even_if_a_row_of_weight_zero_fills_it():
    case = Case(R, 2, np.array([1, 1, 1, 0]))
    forged = replace(mssc.solve(**vars(case)).certificate, labels=np.array([0, 0, 0, 1]))
    with pytest.raises(ValueError, match="leave a cluster empty"):
        mssc.verify(**vars(case), certificate=forged)


def test_poor_labels_show_in_the_gap():
    proven = mssc.verify(R, 2, replace(mssc.solve(R, 2).certificate, labels=np.array([0, 1, 0, 1])))
    assert (proven.objective, proven.gap) == (9, pytest.approx(8 / 9, abs=1e-4))


def test_parts_add_up_and_skip_rows_of_weight_zero():
    X, weights = np.array([[9.0], [0], [2], [10], [14]]), [0, 1, 1, 1, 1]
    parts = Part(np.array([0, 1]), tree("spectral")), Part(np.array([2, 3]), tree("spectral"))
    certificate = mssc.solve(X, 1, sample_weight=weights).certificate
    proven = mssc.verify(
        X, 1, replace(certificate, tree=tree("constant"), parts=parts), sample_weight=weights
    )
    assert 10 - 1e-10 < proven.lower_bound <= 10
