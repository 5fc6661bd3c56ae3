"""The landscape's criteria against their definitions, written out here pair by pair."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.spatial.distance import cdist, pdist
from scipy.stats import norm
from sklearn.cluster import KMeans
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score

from mssc.studies.criteria import CRITERIA, cluto, graphs, mixtures
from solver_reference import partitions

BY_NAME = {criterion.name: criterion.cluster for criterion in CRITERIA}
every_function = pytest.mark.parametrize("name", cluto.FUNCTIONS)
every_graph = pytest.mark.parametrize(
    ("similarity", "shared"), [*product(graphs.SIMILARITIES, [False, True])]
)


def cluto_loss(name, X, labels):
    similar = 1 - cdist(X, X, "cosine")
    if name not in ("I1", "I2") and similar.sum(axis=1).min() <= 0:
        similar = (1 + similar) / 2
    members = [labels == label for label in set(labels)]
    n, S, R = np.array([(m.sum(), similar[m][:, m].sum(), similar[m].sum()) for m in members]).T
    I1, I2, E1 = sum(S / n), sum(np.sqrt(S)), sum(n * R / np.sqrt(S))
    minimised = {"E1": E1, "G1": sum(R / S), "G1'": sum(n**2 * R / S)}
    maximised = {"I1": I1, "I2": I2, "H1": I1 / E1, "H2": I2 / E1}
    return minimised[name] if name in minimised else -maximised[name]


def test_the_criteria_have_the_papers_numbers():
    number = {criterion.name: i for i, criterion in enumerate(CRITERIA, 1)}
    assert len(number) == 35
    expected = {"average-link": 5, "complete-link": 13, "cluto-E1": 18, "cluto-G1p": 20, "graph-cosine": 22}
    expected |= {"cluto-H1": 25, "cluto-I2": 28, "k-means": 29, "single-link": 30, "ward-link": 35}
    assert expected.items() <= number.items()


@every_function
@pytest.mark.parametrize(("seed", "k", "shift"), [(0, 2, 0), (1, 3, 0), (2, 3, 0), (3, 2, 0.5), (4, 3, 0.5)])
def test_cluto_reaches_the_enumerated_optimum(name, seed, k, shift):
    X = np.random.default_rng(seed).random((7, 3)) - shift
    best = min(cluto_loss(name, X, labels) for labels in partitions(7, k))
    assert cluto_loss(name, X, cluto.refine(name, X, k, 0)) == pytest.approx(best, rel=1e-10)


@every_function
def test_cluto_ends_where_no_single_move_helps(name):
    X = np.random.default_rng(5).random((60, 4))
    labels = cluto.refine(name, X, 4, 0)
    moves = (np.where(np.arange(60) == row, to, labels) for row, to in product(range(60), range(4)))
    best = min(cluto_loss(name, X, moved) for moved in moves if len(set(moved)) == 4)
    assert cluto_loss(name, X, labels) == pytest.approx(best, rel=1e-11)


@every_function
def test_chameleon_takes_the_best_of_all_merges_each_time(name):
    X = np.random.default_rng(6).random((24, 4))
    labels = pieces = np.arange(24) % 8
    for k in range(7, 1, -1):
        merges = [np.where(labels == b, a, labels) for a, b in combinations(set(labels), 2)]
        labels = min(merges, key=lambda merged: cluto_loss(name, X, merged))
        assert adjusted_rand_score(labels, cluto.merge(name, X, pieces, k)) == 1


def reference_graph(X, similarity, neighbours, shared):
    dots, distances = X @ X.T, cdist(X, X)
    similar = {
        "correlation": np.corrcoef(X),
        "cosine": 1 - cdist(X, X, "cosine"),
        "euclidean": 1 - distances / (1 + distances.max()),
        "jaccard": dots / (dots.diagonal()[:, None] + dots.diagonal() - dots),
    }[similarity]
    near = [set(np.argsort(-row)[: neighbours + 1]) for row in similar]
    W = np.zeros_like(dots)
    for i, j in combinations(range(len(X)), 2):
        if i in near[j] or j in near[i]:
            W[i, j] = W[j, i] = len(near[i] & near[j]) if shared else max(1, round(1000 * similar[i, j]))
    return W


@every_graph
def test_graphs_follow_their_definition(similarity, shared):
    X = np.random.default_rng(7).random((graphs.BLOCK_ROWS + 20, 5))
    graph = graphs.neighbour_graph(X, similarity, 6, shared)
    assert np.array_equal(graph.toarray(), reference_graph(X, similarity, 6, shared))


@every_graph
@pytest.mark.parametrize("seed", range(3))
def test_bisection_reaches_the_enumerated_ratio_cut(similarity, shared, seed):
    X = np.random.default_rng(seed).random((10, 4))
    W = reference_graph(X, similarity, 4, shared)

    def ratio_cut(labels):
        return W[labels == 0][:, labels == 1].sum() / np.bincount(labels).prod()

    best = min(map(ratio_cut, partitions(10, 2)))
    assert ratio_cut(graphs.partition(similarity, shared, X, 2, 0)) == pytest.approx(best)


def test_bisection_cuts_unequal_cliques_at_their_bridges():
    cliques = np.repeat([0, 1, 2], [80, 20, 45])
    W = np.equal.outer(cliques, cliques) - np.eye(145, dtype=np.int64)
    W[[0, 80, 81, 100], [80, 0, 100, 81]] = 1
    assert adjusted_rand_score(cliques, graphs.cut_graph(graphs.sparse.csr_array(W), 3, 0)) == 1


def test_shared_diagonal_mixture_reaches_the_enumerated_likelihood():
    # Two tight rows of points, which k-means on the raw values would cut across.
    rng = np.random.default_rng(8)
    X = np.c_[100 * rng.normal(size=10), np.arange(10) % 2 + 0.05 * rng.normal(size=10)]

    def likelihood(labels):
        means = np.array([X[labels == label].mean(axis=0) for label in (0, 1)])
        densities = norm.pdf(X[:, None], means, (X - means[labels]).std(axis=0)).prod(axis=2)
        return np.log(densities @ np.bincount(labels) / 10).mean()

    best = max(partitions(10, 2), key=likelihood)
    assert adjusted_rand_score(best, BY_NAME["mixture-diagonal-shared"](X, 2, 0)) == 1
    assert mixtures._shared_diagonal(X, best)[0] == pytest.approx(likelihood(best), abs=1e-4)


@pytest.mark.parametrize(("scale", "quantile"), [("narrow", 0.1), ("wide", 0.5)])
@pytest.mark.parametrize("method", ["njw", "shi-malik"])
def test_spectral_criteria_cluster_the_textbook_eigenvectors(method, scale, quantile):
    X = make_moons(90, noise=0.1, random_state=0)[0]
    W = np.exp(-cdist(X, X, "sqeuclidean") / (2 * np.quantile(pdist(X) ** 2, quantile))) - np.eye(90)
    degrees = W.sum(axis=1)
    if method == "njw":
        vectors = eigh(W / np.sqrt(np.outer(degrees, degrees)))[1][:, -3:]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    else:
        vectors = eigh(np.diag(degrees) - W, np.diag(degrees))[1][:, :3]
    expected = KMeans(3, n_init=50, random_state=1).fit_predict(vectors)
    assert adjusted_rand_score(expected, BY_NAME[f"spectral-{method}-{scale}"](X, 3, 0)) == 1


@pytest.mark.parametrize("name", BY_NAME)
def test_every_criterion_finds_a_planted_partition(name):
    planted = np.random.default_rng(9).permutation(np.repeat([0, 1, 2], [50, 40, 30]))
    X = 10 * np.eye(5)[planted] + np.random.default_rng(10).random((120, 5))
    assert adjusted_rand_score(planted, BY_NAME[name](X, 3, 0)) == 1


AWKWARD = {
    "zero rows and opposites": [[0, 0], [0, 0], [1, 1], [-1, -1], [2, 0], [-2, 0]],
    "one column": [[1], [2], [3], [10], [11], [30]],
    "a constant column and duplicates": [[5, 1], [5, 1], [5, 1], [5, 2], [5, 2], [5, 9]],
    "a far outlier": [[0, 1], [1, 0], [1, 1], [0, 2], [2, 2], [1e9, 0]],
}


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("case", AWKWARD)
def test_every_criterion_copes_with_awkward_data(case):
    for criterion in CRITERIA:
        clusters = len(set(criterion.cluster(np.array(AWKWARD[case], dtype=float), 3, 0)))
        assert clusters == 3 or (criterion.family == "mixture" and clusters == 2), criterion.name
