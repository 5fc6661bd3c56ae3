"""Sparse input, against enumeration, dense eigenvalues and the dense solver."""

import math
import re
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.cluster import KMeans

import mssc
from solver_reference import assert_verifies, costs, mixture, optimum
from texts import one_hot_table, zipf_counts, zipf_tfidf

TEXT = zipf_tfidf(0, 1000, 6000)
SMALL = np.array([[0, 0, 1, 0], [0, 0, 2, 0], [5, 0, 0, 1], [6, 0, 0, 1], [0, 0, 0, 0]])


@pytest.fixture
def stay_sparse(monkeypatch):
    monkeypatch.setattr("mssc._run.sparse.is_better_dense", lambda X: False)


@pytest.fixture
def no_dense_columns(stay_sparse, monkeypatch):
    monkeypatch.setattr("mssc._input.split._DOMINATED", 0)


@pytest.fixture(scope="module")
def text():
    return mssc.solve(TEXT, 5, n_threads=1)


def tiny(seed):
    """With ties, empty rows, offsets, and scales and weights far apart."""
    rng = np.random.default_rng(seed)
    n, d = rng.integers(2, 9), rng.integers(1, 14)
    X = rng.integers(1, 3, (n, d)) if seed % 3 == 0 else rng.normal(size=(n, d))
    X = X * (rng.random((n, d)) < rng.uniform(0.1, 0.8)).astype(float)
    if seed % 4 == 0:
        X[:, 0] += 2.0 ** rng.integers(40)
    if seed % 5 == 0:
        X *= 10.0 ** rng.integers(-3, 4, d)
    weights = 10.0 ** rng.uniform(-4, 4, n) if seed % 2 else np.ones(n)
    return X * 2.0 ** rng.integers(-100, 100), int(rng.integers(1, min(n, 4) + 1)), weights


@pytest.mark.filterwarnings("ignore:only . of the k")
@pytest.mark.parametrize("route", ["stay_sparse", "no_dense_columns"])
@pytest.mark.parametrize("seed", range(60))
def test_agrees_with_enumeration(seed, route, request):
    request.getfixturevalue(route)
    X, k, weights = tiny(seed)
    result = mssc.solve(sparse.csr_array(X), k, sample_weight=weights, n_threads=1)
    least = optimum(X, k, weights)
    proof = mssc.verify(sparse.csr_array(X), k, result.certificate, sample_weight=weights)
    assert max(result.lower_bound, proof.lower_bound) <= least * (1 + 1e-12)
    assert result.objective == pytest.approx(costs(X, result.labels[None], weights)[0], rel=1e-9, abs=0)
    assert proof.objective == pytest.approx(result.objective, rel=1e-9, abs=0)
    assert proof.gap <= result.gap + 1e-6
    assert len(set(result.labels)) == k


@pytest.mark.parametrize("shape", [(500, 900), (900, 300), (60, 100)], ids=str)
def test_the_bound_is_that_of_the_true_eigenvalues(shape, no_dense_columns):
    X, weights = zipf_tfidf(1, *shape), np.random.default_rng(0).uniform(0.5, 2, shape[0])
    centered = X.toarray() - np.average(X.toarray(), axis=0, weights=weights)
    spectral = np.square(np.linalg.svd(np.sqrt(weights)[:, None] * centered, compute_uv=False)[5:]).sum()
    result = mssc.solve(X, 6, sample_weight=weights, n_threads=1)
    assert spectral * (1 - 1e-4) < result.lower_bound <= spectral
    assert_verifies(X, 6, result, sample_weight=weights)


def test_text_costs_less_than_with_kmeans(text):
    assert text.objective < KMeans(5, n_init=3, random_state=0).fit(TEXT).inertia_
    assert text.gap < 0.02 and text.method == "spectral"
    means = [TEXT[text.labels == j].mean(axis=0) for j in range(5)]
    np.testing.assert_allclose(text.centers, means, atol=1e-14)
    assert text.history[-1].item()[1:3] == (text.objective, text.lower_bound)
    assert_verifies(TEXT, 5, text)


def test_the_threads_change_nothing(text):
    other = mssc.solve(TEXT, 5, n_threads=3)
    assert (other.labels == text.labels).all() and other.lower_bound == text.lower_bound


def test_blocks_share_heavy_rows_and_stay_below_the_whole_bound(no_dense_columns):
    X = zipf_counts(0, 700, 900)
    whole, blocks = (mssc.solve(X, 3, n_threads=1, memory_limit=limit) for limit in (None, 4.5e6))
    arrays = blocks.certificate.remainder.evidence.arrays
    assert len(arrays["ceilings"]) > 1 and (arrays["blocks"] == -1).any()
    assert 0.9 * whole.lower_bound < blocks.lower_bound < whole.lower_bound
    assert blocks.status == "memory_limit"
    assert_verifies(X, 3, blocks)


def test_dominant_columns_get_the_dense_bounds(stay_sparse, tmp_path):
    X = one_hot_table(0, 300, (3, 200))
    result = mssc.solve(X, 3, n_threads=1, checkpoint=tmp_path / "file")
    centered = X.toarray() - X.mean(axis=0)
    assert result.lower_bound > np.square(np.linalg.svd(centered, compute_uv=False)[2:]).sum()
    assert {0, 1, 2} <= set(result.certificate.remainder.columns)
    assert result.gap < 0.02
    assert_verifies(X, 3, result)
    resumed = mssc.solve(X, 3, time_limit=0, checkpoint=tmp_path / "file")
    assert resumed.gap == pytest.approx(result.gap, abs=1e-6)
    assert_verifies(X, 3, resumed)


def test_the_file_verifies_against_either_form(text, tmp_path):
    text.certificate.save(tmp_path / "proof")
    loaded = mssc.Certificate.load(tmp_path / "proof")
    assert mssc.verify(TEXT.toarray(), 5, loaded) == mssc.verify(TEXT, 5, text.certificate)
    dense = mssc.solve(SMALL, 2)
    assert mssc.verify(sparse.csr_array(SMALL), 2, dense.certificate).gap <= 1e-4


def test_a_certificate_for_other_data_is_refused(text):
    changed = TEXT.copy()
    changed.data[7] += 0.1
    for X in (changed, TEXT[1:], TEXT[:, 1:]):
        with pytest.raises(ValueError, match="other data"):
            mssc.verify(X, 5, text.certificate)
    with pytest.raises(ValueError, match="other data"):
        mssc.verify(TEXT, 5, text.certificate, outliers=3)


def altered(certificate, **arrays):
    remainder = certificate.remainder
    evidence = replace(remainder.evidence, arrays=dict(remainder.evidence.arrays) | arrays)
    return replace(certificate, remainder=replace(remainder, evidence=evidence))


def test_altered_evidence_proves_less_or_is_refused(text):
    arrays = text.certificate.remainder.evidence.arrays
    for name in ("ceilings", "vectors"):
        assert mssc.verify(TEXT, 5, altered(text.certificate, **{name: 0.98 * arrays[name]})).lower_bound == 0
    for wrong in ({"ceilings": -arrays["ceilings"]}, {"vectors": arrays["vectors"][1:]}, {"blocks": [0, 9]}):
        with pytest.raises(ValueError, match="invalid certificate"):
            mssc.verify(TEXT, 5, altered(text.certificate, **wrong))


def test_a_checkpoint_resumes_and_is_checked(text, tmp_path):
    path = tmp_path / "checkpoint"
    text.certificate.save(path)
    resumed = mssc.solve(TEXT, 5, checkpoint=path, time_limit=0)
    assert resumed.objective == pytest.approx(text.objective, rel=1e-12)
    assert resumed.lower_bound == pytest.approx(text.lower_bound, rel=1e-6)
    with pytest.raises(ValueError, match="other data"):
        mssc.solve(TEXT[::-1], 5, checkpoint=path, time_limit=0)
    remainder = text.certificate.remainder
    inflated = replace(remainder.evidence, bound=2 * remainder.evidence.bound)
    replace(text.certificate, remainder=replace(remainder, evidence=inflated)).save(path)
    with pytest.raises(ValueError, match="claims more"):
        mssc.solve(TEXT, 5, checkpoint=path, time_limit=0)


def test_a_stopped_solve_has_a_clustering():
    assert_verifies(TEXT, 7, mssc.solve(TEXT, 7, time_limit=0))

    def interrupt(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        mssc.solve(TEXT, 40, time_limit=math.inf, callback=interrupt)
    assert caught.value.result.status == "interrupted"
    assert_verifies(TEXT, 40, caught.value.result)


def test_a_start_is_kept(text):
    assert mssc.solve(TEXT, 5, init=text.labels, time_limit=0).objective == pytest.approx(text.objective)
    assert len(set(mssc.solve(TEXT, 5, init=text.labels % 2, time_limit=0).labels)) == 5


def test_rows_of_weight_zero_join_their_nearest_center(stay_sparse):
    X, weights = sparse.csr_array(SMALL[[2, 0, 1, 3]]), [0, 1, 1, 1]
    result = mssc.solve(X, 2, sample_weight=weights)
    assert result.labels.tolist() == [0, 1, 1, 0]
    assert result.centers.tolist() == [[6, 0, 0, 1], [0, 0, 1.5, 0]]
    assert_verifies(X, 2, result, sample_weight=weights)


def test_it_is_never_dense_beyond_the_memory_limit():
    X = sparse.csr_array(sparse.eye(20_000, 100_000))
    tracemalloc.start()
    result = mssc.solve(X, 1, memory_limit=5e7)
    proof = mssc.verify(X, 1, result.certificate)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e7
    assert result.objective == pytest.approx(19_999) and result.status == "optimal" and proof.gap < 1e-4


@pytest.mark.parametrize(
    "condition",
    [
        {"must_link": [(0, 1)]},
        {"cannot_link": [(0, 1)]},
        {"balanced": True},
        {"outliers": 1},
        {"method": "sdp"},
    ],
    ids=lambda condition: next(iter(condition)),
)
def test_a_side_condition_needs_dense_rows(condition):
    with pytest.raises(MemoryError, match=r"made dense.*need \d+ MB, but memory_limit is 10 MB"):
        mssc.solve(TEXT, 5, memory_limit=1e7, **condition)
    ours, dense = mssc.solve(sparse.csr_array(SMALL), 2, **condition), mssc.solve(SMALL, 2, **condition)
    assert ours.objective == pytest.approx(dense.objective) and ours.status == "optimal"
    assert_verifies(sparse.csr_array(SMALL), 2, ours, **{n: v for n, v in condition.items() if n != "method"})


def test_too_little_memory_is_refused_with_what_would_do():
    with pytest.raises(MemoryError, match="needs about") as caught:
        mssc.solve(TEXT, 5, memory_limit=1e5)
    needed = int(re.search(r"about (\d+) MB", str(caught.value))[1])
    assert mssc.solve(TEXT, 5, memory_limit=needed * 1e6, time_limit=0).objective < TEXT.shape[0]


def repeated_entries(X):
    coo = sparse.coo_array(X)
    return sparse.coo_array((np.r_[coo.data + 1, -np.ones(coo.nnz)], np.tile([coo.row, coo.col], 2)), X.shape)


def partly_sparse_frame(X):
    return pd.DataFrame(X).astype({0: pd.SparseDtype(int, 0), 3: pd.SparseDtype(bool, False)})


FORMS = [sparse.csr_matrix, sparse.csc_array, sparse.lil_array, sparse.dok_array, sparse.dia_array]


@pytest.mark.parametrize("form", [*FORMS, repeated_entries, partly_sparse_frame], ids=lambda f: f.__name__)
def test_every_form_gives_the_dense_answer(form):
    result = mssc.solve(form(SMALL), 2)
    assert result.objective == 2.5 and result.status == "optimal"
    assert result.centers.tolist() == [[0, 0, 1, 0], [5.5, 0, 0, 1]]
    assert_verifies(form(SMALL), 2, result)
    assert_verifies(SMALL, 2, result)


def test_the_input_is_left_as_it_was(stay_sparse):
    X = sparse.csr_array(([2.0, 0, 1, 1, 4], [2, 0, 1, 1, 0], [0, 2, 4, 5]))
    assert mssc.solve(X, 3).objective == 0
    assert X.data.tolist() == [2, 0, 1, 1, 4] and X.indices.tolist() == [2, 0, 1, 1, 0]


def test_a_large_offset_costs_no_digits(stay_sparse):
    X = np.column_stack([np.full(40, 1.7e18), np.round(mixture(40, 6, 3)).clip(min=0)])
    far, near = (mssc.solve(sparse.csr_array(points), 3) for points in (X, X[:, 1:]))
    assert far.objective == pytest.approx(near.objective, rel=1e-12)
    assert far.lower_bound > 0.5 * far.objective
    assert_verifies(sparse.csr_array(X), 3, far)


@pytest.mark.parametrize(
    ("error", "message", "X"),
    [
        (ValueError, "NaN at row 2, column 1", [[0, 0], [0, 0], [1, np.nan]]),
        (TypeError, "real numbers", [[1j], [0], [1]]),
        (ValueError, "double precision cannot hold", [[2**60 + 1], [0], [1]]),
        (ValueError, "overflow", [[1e200], [0], [-1e200]]),
        (ValueError, "underflows", [[1e-200, 0], [0, 1e-200], [0, 0]]),
        (ValueError, "empty", np.empty((0, 3))),
    ],
)
def test_bad_input_is_named(error, message, X, stay_sparse):
    with pytest.raises(error, match=message):
        mssc.solve(sparse.csr_array(np.array(X)), 2)
