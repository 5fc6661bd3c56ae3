import numpy as np
import pytest

import mssc


def best_cost(x, w, k):
    """By the plain dynamic programme over all runs."""
    order = np.argsort(x)
    x, w, n = x[order], w[order], len(x)
    run = np.full((n + 1, n + 1), np.inf)
    for i in range(n):
        for j in range(i + 1, n + 1):
            mean = np.average(x[i:j], weights=w[i:j]) if w[i:j].any() else 0
            run[i, j] = w[i:j] @ (x[i:j] - mean) ** 2
    best = run[0]
    for _ in range(k - 1):
        best = (best[:, None] + run).min(axis=0)
    return best[n]


@pytest.mark.parametrize("k", [1, 2, 5, 14])
def test_costs_are_the_least_and_belong_to_the_labels(k):
    rng = np.random.default_rng(k)
    W = np.vstack([rng.standard_cauchy((8, 14)), rng.integers(-3, 4, (8, 14)), 1e9 + rng.random((4, 14))])
    weights = rng.lognormal(0, 3, W.shape) * (rng.random(W.shape) > 0.2)
    result = mssc.solve_rows(W, k, weights)
    assert np.allclose(
        result.objectives, [best_cost(x - x[0], w, k) for x, w in zip(W, weights, strict=True)], 1e-9, 1e-20
    )
    errors = np.abs(W - np.take_along_axis(result.centers, result.labels, 1))
    assert np.allclose((weights * errors**2).sum(axis=1), result.objectives, 1e-5, 1e-12)
    assert (errors <= np.abs(W[..., None] - result.centers[:, None]).min(axis=2) + 1e-6).all()
    assert (np.diff(result.centers) >= 0).all()


def test_long_rows_agree_with_proofs_on_any_threads():
    W = np.random.default_rng(0).standard_t(3, (40, 4096)).astype(np.float32)
    weights = np.random.default_rng(1).random(4096)
    result = mssc.solve_rows(W, 16, weights, n_threads=2)
    assert np.array_equal(result.labels, mssc.solve_rows(W, 16, weights, n_threads=1).labels)
    for row in (0, 17, 39):
        proof = mssc.solve(W[row], 16, sample_weight=weights, gap=1e-7)
        assert result.objectives[row] == pytest.approx(
            mssc.verify(W[row], 16, proof.certificate, sample_weight=weights).lower_bound, rel=1e-7
        )


@pytest.mark.parametrize("scale", [1e-200, 1e150])
def test_the_scale_changes_no_label(scale):
    W = np.random.default_rng(0).normal(size=(3, 50))
    assert np.array_equal(mssc.solve_rows(W * scale, 4).labels, mssc.solve_rows(W, 4).labels)


def test_few_distinct_values_repeat_the_last_center():
    result = mssc.solve_rows([[2, 1, 2, 1], [0, 0, 0, 0]], 3)
    assert result.centers.tolist() == [[1, 2, 2], [0, 0, 0]]
    assert (result.labels.tolist(), result.objectives.tolist()) == ([[1, 0, 1, 0], [0] * 4], [0, 0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2, 3], 2), "W must be a matrix"),
        (([[1, 2]], 3), "k must be at most the length of a row, 2"),
        (
            (np.pad(np.ones((70_000, 2)), ((0, 1), (0, 0)), constant_values=np.nan), 2),
            "NaN at row 70000, column 0",
        ),
        (([[1, 2]], 1, [1, 1, 1]), "sample_weight must have shape"),
        (([[1, 2], [3, 4]], 1, [[1, 1], [0, 0]]), "all zero, as it is for row 1"),
        (([[1e200, -1e200]], 1), "row 0 of W"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        mssc.solve_rows(*arguments)
