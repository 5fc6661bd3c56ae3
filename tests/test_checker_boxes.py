"""The compiled walk over a tree of boxes, against every subset of a few points and against plain sums."""

import signal
import threading
from itertools import product

import numpy as np
import pytest

import mssc
from mssc import _core
from mssc.checker import threads
from mssc.checker.boxes import Limits, Terms, greatest_gain
from mssc.cli import main

NO_LINKS, NO_REGIONS = np.empty((0, 2), int), np.empty((0, 1, 2))


def random_terms(rng, m, r, conflicts=0, triples=0):
    """On a coarse grid, so that means and points fall on cuts and faces."""
    y = rng.integers(-4, 5, (r, m)) / 2 if rng.random() < 0.5 else rng.normal(size=(r, m))
    order = rng.permutation(m)
    tied, rest = order[: 3 * triples].reshape(-1, 3), order[3 * triples :]
    links = np.array([rng.choice(rest, 2, replace=False) for _ in range(conflicts)], int).reshape(-1, 2)
    tolls = rng.uniform(0, 3, triples) * 10.0 ** rng.integers(-1, 2, triples)
    return Terms(y, rng.choice([0.25, 1, 1, 2], m), rng.uniform(-0.3, 3, m).clip(0), links, tied, tolls)


def random_regions(rng, count, r):
    faces = np.sort(rng.integers(-4, 5, (count, r, 2)) / 2)
    faces = np.where(rng.random(faces.shape) < 0.3, [-np.inf, np.inf], faces)
    return faces, rng.normal(size=count) * 3


def subsets(terms):
    """Each cluster that the conflicts allow, with its mean and its gain after tolls."""
    member = np.array(list(product([False, True], repeat=len(terms.weights))))[1:]
    member = member[~member[:, terms.conflicts].all(axis=2).any(axis=1)]
    weights = member * terms.weights
    means = weights @ terms.y.T / weights.sum(axis=1)[:, None]
    costs = (weights * ((terms.y.T - means[:, None]) ** 2).sum(axis=2)).sum(axis=1)
    paying = member[:, terms.triples.reshape(-1, 3)].sum(axis=2) >= 2
    return member, means, member @ terms.prices - costs - paying @ terms.tolls


def rents_at(centers, regions, rents):
    return ((regions[..., 0] < centers[:, None]) & (centers[:, None] <= regions[..., 1])).all(axis=2) @ rents


def random_tree(rng, terms, depth, regions=NO_REGIONS, shares=None):
    """A preorder, and each leaf's box and excluded groups. With `shares`, it notes uneven cuts there."""
    r, links, codes, leaves = len(terms.y), len(terms.conflicts), [], []

    def grow(low, high, excluded, levels):
        if levels == 0 or (levels < depth - 2 and rng.random() < 0.05):
            codes.append(-1)
            leaves.append((low, high, excluded))
            return
        code = rng.integers(r if rng.random() < 0.5 else r + links + regions.size)
        codes.append(code)
        if r <= code < r + links:
            for group in terms.conflicts[code - r]:
                grow(low, high, [*excluded, group], levels - 1)
            return
        side, cut = code, (low + high) / 2
        if code >= r:
            side, cut = (code - r - links) // 2 % r, regions.ravel()[code - r - links].clip(low, high)
        elif shares is not None:
            shares.append(rng.uniform(0.2, 0.8))
            cut = (1 - shares[-1]) * low + shares[-1] * high
        grow(low, np.where(np.arange(r) == side, cut, high), excluded, levels - 1)
        grow(np.where(np.arange(r) == side, cut, low), high, excluded, levels - 1)

    grow(terms.y.min(axis=1), terms.y.max(axis=1), [], depth)
    return np.array(codes), leaves


def even_boxes(r, levels):
    codes = [-1]
    for level in range(levels):
        codes = [level % r, *codes, *codes]
    return np.array(codes)


def forgone(left, conflicts):
    total = 0
    for pair in conflicts:
        total += left[pair].min()
        left[pair] -= left[pair].min()
    return total


def leaf_gain(terms, low, high, excluded):
    y, w, prices = terms.y.T, terms.weights, terms.prices
    top = prices - w * ((y - y.clip(low, high)) ** 2).sum(axis=1)
    bottom = prices - w * (np.maximum(y - low, high - y) ** 2).sum(axis=1)
    top[excluded] = bottom[excluded] = -1
    alive = top > 0
    sure = alive & (bottom >= 0) & ~np.isin(range(len(y)), terms.conflicts)
    for beyond in (y - low, high - y):
        if (w[sure] @ beyond[sure] + w[alive & ~sure] @ beyond[alive & ~sure].clip(0) < -1e-12).any():
            return 0
    if not alive.any():
        return 0
    floor = bottom.clip(max=0)[alive]
    slope = top[alive] / (top[alive] - floor)
    c = np.average(y[alive], axis=0, weights=slope * w[alive]).clip(low, high)
    gain = slope @ ((prices - w * ((y - c) ** 2).sum(axis=1))[alive] - floor)
    return gain - forgone(bottom.clip(0), terms.conflicts)


@pytest.mark.parametrize("seed", range(30))
def test_it_matches_the_formula_at_each_leaf(seed):
    rng = np.random.default_rng(seed)
    terms = random_terms(rng, (9, 300)[seed % 2], rng.integers(1, 4), seed % 5 * (1, 8)[seed % 2])
    codes, leaves = random_tree(rng, terms, 8)
    expected = max(leaf_gain(terms, *leaf) for leaf in leaves)
    assert expected <= greatest_gain(terms, codes) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("seed", range(120))
def test_no_subset_gains_more_with_conflicts_triples_and_regions(seed):
    rng = np.random.default_rng(seed)
    r = rng.integers(1, 4)
    terms = random_terms(rng, 9, r, conflicts=seed % 3, triples=seed % 4 // 2 * 2)
    regions, rents = random_regions(rng, seed % 5, r)
    _, means, gains = subsets(terms)
    best = (gains + rents_at(means, regions, rents)).max()
    for codes in (random_tree(rng, terms, 7, regions)[0], even_boxes(r, 12)):
        plain = greatest_gain(terms, codes, regions, rents)
        for follow in (0, 0.3, 0.5):
            assert best <= greatest_gain(terms, codes, regions, rents, follow=follow) <= plain + 1e-9


@pytest.mark.parametrize("seed", range(20))
def test_linear_distances_match_their_formula(seed):
    rng = np.random.default_rng(seed)
    r, follow = rng.integers(2, 5), rng.uniform(0.2, 0.5)
    y, w, prices = rng.uniform(-3, 3, (300, r)), rng.uniform(0.5, 2, 300), rng.uniform(2, 6, 300)
    terms = Terms(np.ascontiguousarray(y.T), w, prices, NO_LINKS)
    codes, leaves = random_tree(rng, terms, 8)

    def linear_gain(low, high):
        half, offsets = (high - low) / 2, y - (low + high) / 2
        middle = prices - w * ((offsets**2).sum(axis=1) - (1 - 2 * follow) * half @ half)
        swing = 2 * follow * w * (np.abs(offsets) @ half)
        alive = prices > w * ((y - y.clip(low, high)) ** 2).sum(axis=1)
        slope = alive * ((middle + swing) / (2 * swing)).clip(0, 1)
        return slope @ np.maximum(middle, swing) + 2 * follow * np.abs(slope * w @ offsets) @ half

    expected = max(min(leaf_gain(terms, *leaf), linear_gain(*leaf[:2])) for leaf in leaves)
    assert expected <= greatest_gain(terms, codes, follow=follow) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("follow", [-0.1, 0.6, 2, np.nan])
def test_a_center_that_follows_the_mean_otherwise_is_refused(follow):
    with pytest.raises(ValueError, match="follow is out of range"):
        greatest_gain(random_terms(np.random.default_rng(0), 9, 2), even_boxes(2, 3), follow=follow)


@pytest.mark.parametrize("seed", range(40))
def test_fine_boxes_reach_the_best_center(seed):
    rng = np.random.default_rng(seed)
    terms = random_terms(rng, 10, 1, triples=seed % 2 * 3)
    regions, rents = random_regions(rng, seed % 4, 1)
    regions += rng.uniform(0, 0.3, regions.shape)  # a box across a shared face would count the better of each
    centers = np.linspace(terms.y.min(), terms.y.max(), 20_000)[:, None]
    values = (terms.prices - terms.weights * (terms.y - centers) ** 2).clip(0)
    tied = values[:, terms.triples]
    saved = np.minimum(tied.sum(axis=2) - tied.max(axis=2), terms.tolls).sum(axis=1)
    best = (values.sum(axis=1) - saved + rents_at(centers, regions, rents)).max()
    assert best <= greatest_gain(terms, even_boxes(1, 14), regions, rents) < best + 0.01


def test_a_triple_whose_choice_is_certain_loses_nothing():
    """All three terms are worth the toll throughout, though the first ranges far wider than the others."""
    weights, prices = np.array([1, 0.01, 0.01]), np.array([9, 0.2, 0.2])
    terms = Terms(
        np.array([[0.0, -2, 2]]), weights, prices, NO_LINKS, np.array([[0, 1, 2]]), np.array([0.01])
    )
    assert greatest_gain(terms, [-1]) == pytest.approx(subsets(terms)[2].max(), rel=1e-12)


@pytest.mark.parametrize(("rent", "upper"), [(5.0, True), (-5.0, False)])
def test_a_center_on_a_face_counts_as_below_it(rent, upper):
    """The pair's mean is 0, on the face. A box that ends there has the rent throughout, or not at all."""
    terms = Terms(np.array([[-1.0, 1.0]]), np.ones(2), np.full(2, 9.0), NO_LINKS)
    region = np.array([[[0, np.inf] if upper else [-np.inf, 0]]])
    assert greatest_gain(terms, [1 + (not upper), -1, -1], region, np.array([rent])) == pytest.approx(
        16 + max(rent, 0)
    )
    both = np.array([[[-np.inf, 0]], [[0, np.inf]]])
    assert greatest_gain(terms, [2, -1, -1], both, np.array([rent, rent])) == pytest.approx(16 + rent)


def limited_case(rng, m, r, conflicts, regions):
    terms, shares = random_terms(rng, m, r, conflicts), []
    terms = terms._replace(prices=terms.prices - 0.5)
    codes, leaves = random_tree(rng, terms, 8, regions, shares)
    loads, ranges = np.array([np.ones(m), rng.integers(-2, 3, m)]), np.array([[2, m // 2], [-1, np.inf]])
    shifts = 0.05 * rng.normal(size=(len(leaves), r))
    multipliers = 0.2 * rng.normal(size=(len(leaves), 2)).clip(max=[np.inf, 0])
    return terms, codes, leaves, Limits(np.array([0]), loads, ranges, np.array(shares), shifts, multipliers)


@pytest.mark.parametrize("seed", range(20))
def test_under_limits_it_matches_the_formula_at_each_leaf(seed):
    rng = np.random.default_rng(seed)
    terms, codes, leaves, limits = limited_case(rng, 300, rng.integers(1, 4), seed % 3 * 10, NO_REGIONS)
    gains = []
    for (low, high, excluded), shift, m in zip(leaves, limits.shifts, limits.multipliers, strict=True):
        p = (low + high) / 2 + shift
        distances = ((terms.y.T - p) ** 2).sum(axis=1) - (np.maximum(p - low, high - p) ** 2).sum()
        values = (terms.prices - terms.weights * distances - m @ limits.loads).clip(0)
        values[[0, *excluded]] = 0
        most = m @ np.where(m > 0, limits.ranges[:, 1], limits.ranges[:, 0])
        gains.append(most + values.sum() - forgone(values, terms.conflicts))
    assert max(gains) <= greatest_gain(terms, codes, limits=limits) == pytest.approx(max(gains), rel=1e-9)


@pytest.mark.parametrize("seed", range(30))
def test_no_subset_within_the_limits_gains_more(seed):
    rng = np.random.default_rng(seed)
    r = rng.integers(1, 3)
    regions, rents = random_regions(rng, seed % 4, r)
    terms, codes, _, limits = limited_case(rng, 10, r, seed % 3, regions)
    member, means, gains = subsets(terms)
    sums = member @ limits.loads.T
    fits = ((limits.ranges[:, 0] <= sums) & (sums <= limits.ranges[:, 1])).all(axis=1) & ~member[:, 0]
    best = (gains + rents_at(means, regions, rents))[fits].max()
    assert best <= greatest_gain(terms, codes, regions, rents, limits)


@pytest.mark.parametrize("triples", [0, 100])
def test_threads_do_not_change_the_answer(triples, monkeypatch):
    monkeypatch.setattr(threads, "_BRIEF", 0)
    terms, answers = random_terms(np.random.default_rng(1), 2000, 3, 5, triples), set()
    for count in (1, 2, 5):
        token = threads.allowed.set(count)
        answers.add(greatest_gain(terms, even_boxes(3, 12)))
        threads.allowed.reset(token)
    assert len(answers) == 1


def test_a_very_deep_tree_needs_no_deep_stack():
    terms = random_terms(np.random.default_rng(0), 5, 1, conflicts=1)
    codes = np.concatenate([np.tile([0, 1], 100_000), np.full(200_001, -1)])
    assert subsets(terms)[2].max() <= greatest_gain(terms, codes) < np.inf


def test_ctrl_c_stops_the_walk(monkeypatch):
    answers, check = [], _core.check_boxes

    def interrupted(*arguments):
        threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
        answers.append(check(*arguments))

    monkeypatch.setattr(_core, "check_boxes", interrupted)
    terms = random_terms(np.random.default_rng(1), 50_000, 20)
    with pytest.raises(KeyboardInterrupt):
        greatest_gain(terms._replace(prices=terms.prices + 30), even_boxes(20, 18))
    assert answers == [np.inf]


SOUND = {
    "r": 1,
    "y": [0.0, 1, 2, 3, 4],
    "weights": [1.0] * 5,
    "prices": [1.0] * 5,
    "conflicts": [0, 1],
    "codes": [0, -1, -1],
    "splits": [],
    "faces": [0.0, 1],
    "rents": [1.0],
    "groups": [2, 3, 4],
    "tolls": [1.0],
    "absent": [0],
    "loads": [1.0] * 5,
    "ranges": [1.0, np.inf],
    "shifts": [0.0, 0],
    "multipliers": [0.0, -1],
}
SHARED = {
    "r": [0, 2],
    "y": [[0.0], [0, 1, 2, 3, np.nan], [0, 1, 2, 3, 1e200]],
    "weights": [[], [1, 1, 1, 1, -1]],
    "prices": [[1.0], [1, 1, 1, 1, np.inf]],
    "conflicts": [[0], [0, 5], [-1, 0], [1, 1]],
    "codes": [[], [0, -1], [-1, -1], [0, 0, -1], [4, -1, -1], [0, -2, -1]],
    "splits": [[0.5, 0.5], [np.nan]],
    "faces": [[0.0], [0, np.nan]],
    "rents": [[], [np.nan]],
}
PLAIN = {"prices": [[1, 1, 1, 1, -1]], "groups": [[2, 3], [2, 3, 5], [2, 3, 3], [1, 2, 3]], "tolls": [[-1]]}
LIMITED = {
    "absent": [[5]],
    "loads": [[1.0], [1, 1, 1, 1, np.nan]],
    "ranges": [[1.0], [np.nan, 1]],
    "shifts": [[0.0], [0, np.inf]],
    "multipliers": [[0.0], [0, np.nan]],
}


@pytest.mark.parametrize("limited", [False, True])
def test_the_kernel_checks_its_own_input(limited):
    def run(**changes):
        fields = tuple((SOUND | changes).values())
        check, extra = (
            (_core.check_limited_boxes, fields[11:]) if limited else (_core.check_boxes, fields[9:11])
        )
        return check(fields[:5], (*fields[5:9], 0.5), extra, 2, _core.Control())

    assert 0 < run() < np.inf
    for name, values in [*SHARED.items(), *(LIMITED if limited else PLAIN).items()]:
        for value in values:
            with pytest.raises(ValueError, match="invalid certificate"):
                run(**{name: value})


def test_verify_takes_threads_as_solve_does(tmp_path, monkeypatch):
    X = np.random.default_rng(0).random((300, 2))
    certificate, seen, check = mssc.solve(X, 5, method="center").certificate, set(), _core.check_boxes
    monkeypatch.setattr(threads, "_BRIEF", 0)
    monkeypatch.setattr(_core, "check_boxes", lambda *given: seen.add(given[3]) or check(*given))
    assert mssc.verify(X, 5, certificate, n_threads=1) == mssc.verify(X, 5, certificate, n_threads=3)
    with pytest.raises(ValueError, match="n_threads"):
        mssc.verify(X, 5, certificate, n_threads=0)
    np.save(tmp_path / "X.npy", X)
    certificate.save(tmp_path / "proof")
    assert main(["verify", str(tmp_path / "X.npy"), str(tmp_path / "proof"), "--threads", "4"]) == 0
    assert seen == {1, 3, 4}
