"""assess, scores and sweep."""

import os
import signal

import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import load_iris

import mssc

X, SPECIES = load_iris(return_X_y=True)
SQUARE = [[0, 0], [0, 1], [3, 0], [3, 1]]
HARD = np.random.default_rng(0).normal(size=(150, 20))


def test_assess_a_fixed_point_of_lloyd():
    found = mssc.assess(SQUARE, ["low", "high", "low", "high"])
    assert (found.objective, found.best.objective) == (9, 1)
    assert found.saving == pytest.approx(8 / 9)
    assert found.saving <= found.gap <= found.saving + 1e-4


def test_assess_the_optimum():
    found = mssc.assess(SQUARE, [7, 7, -1, -1])
    assert found.saving == 0 and found.gap <= 1e-4


def test_assess_ignores_rows_of_weight_zero():
    found = mssc.assess([500, 0, 4, 10], ["c", "a", "b", "b"], sample_weight=[0, 3, 1, 2])
    assert (found.objective, found.best.objective) == pytest.approx((24, 12))


def test_assess_under_constraints():
    assert mssc.assess(SQUARE, [0, 1, 0, 1], must_link=[(0, 2)], cannot_link=[(2, 3)]).best.objective < 9
    with pytest.raises(ValueError, match="labels break must_link for rows 0 and 2"):
        mssc.assess(SQUARE, [0, 0, 1, 1], must_link=[(2, 0)])


def test_constraints_from_an_iterator_bind_every_solve():
    assert mssc.assess(SQUARE, [0, 1, 0, 1], must_link=iter([(0, 2), (1, 3)])).saving == 0
    results = mssc.sweep(SQUARE, [2, 3], must_link=iter([(0, 2)]))
    assert [result.labels[2] for result in results.values()] == [0, 0]


@pytest.mark.parametrize("shift, factor", [(0, 1), (1e9, 1), (0, 1e-30)])
def test_scores_are_those_of_scikit_learn(shift, factor):
    labels = np.digitize(X[:, 2], [2, 5])
    found = mssc.scores(X * factor + shift, labels, np.array(["a", "b", "c"])[SPECIES], beta=2)
    expected = {
        "calinski_harabasz": metrics.calinski_harabasz_score(X, labels),
        "davies_bouldin": metrics.davies_bouldin_score(X, labels),
        "silhouette": metrics.silhouette_score(X, labels),
        "ami": metrics.adjusted_mutual_info_score(SPECIES, labels),
        "ari": metrics.adjusted_rand_score(SPECIES, labels),
        "homogeneity": metrics.homogeneity_score(SPECIES, labels),
        "completeness": metrics.completeness_score(SPECIES, labels),
        "nmi": metrics.normalized_mutual_info_score(SPECIES, labels),
        "fowlkes_mallows": metrics.fowlkes_mallows_score(SPECIES, labels),
        "mutual_information": metrics.mutual_info_score(SPECIES, labels),
        "v_measure": metrics.v_measure_score(SPECIES, labels, beta=2),
    }
    assert found == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("labels", [[0, 0, 0, 0], [0, 1, 2, 3]])
def test_undefined_scores_are_nan(labels):
    assert np.isnan(list(mssc.scores(SQUARE, labels).values())).tolist() == [True] * 3


def test_sweep_finds_the_published_optima():
    results = mssc.sweep(X, [4, 2, 3, 1, 2])
    assert list(results) == [1, 2, 3, 4]
    assert [r.objective for r in results.values()] == pytest.approx(
        [681.3706, 152.3480, 78.8514, 57.2285], abs=1e-4
    )
    assert mssc.verify(X, 2, results[2].certificate).gap <= 1e-4


def test_sweep_gives_the_labels_of_separate_solves():
    grid = np.indices((4, 4)).reshape(2, -1).T  # many optima
    for k, result in mssc.sweep(grid, range(2, 6), n_threads=3).items():
        assert result.labels.tolist() == mssc.solve(grid, k, n_threads=1).labels.tolist()


def test_sweep_keeps_the_feasible_ks():
    triangle = [(0, 1), (1, 2), (0, 2)]
    with pytest.warns(RuntimeWarning, match="no result for k=2"):
        assert list(mssc.sweep(SQUARE, [2, 3], cannot_link=triangle)) == [3]
    with pytest.raises(mssc.InfeasibleError):
        mssc.sweep(SQUARE, [1, 2], cannot_link=triangle)


@pytest.mark.parametrize("ks", [[], [0], [5], [2.5], 3])
def test_sweep_refuses_bad_ks(ks):
    with pytest.raises((ValueError, TypeError), match="ks"):
        mssc.sweep(SQUARE, ks)


@pytest.mark.parametrize("name, value", [("gap", 7), ("callback", 3), ("checkpoint", True)])
def test_sweep_names_a_bad_setting(name, value):
    with pytest.raises((ValueError, TypeError), match=f"{name} must be"):
        mssc.sweep(SQUARE, [2, 3], **{name: value})


def test_sweep_outlives_its_cluster():
    distributed = pytest.importorskip("distributed")
    local = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.Client(n_workers=1, threads_per_worker=1, **local) as client,
        pytest.warns(RuntimeWarning, match="goes on without it"),
    ):
        results = mssc.sweep(SQUARE, [1, 2, 3], executor=client, callback=lambda _: client.close())
    assert [result.objective for result in results.values()] == [10, 1, 0.5]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_interrupted_sweep_keeps_its_results():
    pressed = []

    def press_ctrl_c(progress):
        if progress.lower_bound > 0 and not pressed:
            pressed.append(signal.raise_signal(signal.SIGINT))

    with pytest.raises(KeyboardInterrupt) as caught:
        mssc.sweep(HARD, [5, 6, 7], n_threads=2, callback=press_ctrl_c)
    assert {result.status for result in caught.value.result.values()} == {"interrupted"}


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_second_ctrl_c_keeps_the_finished_results():
    def press_twice(progress):
        if progress.method != "direct":  # k = 1 is done
            signal.raise_signal(signal.SIGINT)
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt) as caught:
        mssc.sweep(HARD, [1, 5], n_threads=1, callback=press_twice)
    assert list(caught.value.result) == [1]


LINE = [0, 1, 2, 10, 11, 50]


@pytest.mark.parametrize(
    ("labels", "limits", "given", "best"),
    [
        ([0, 1, 0, 1, 0, 1], {"balanced": True}, 1429.333333, 1042.666667),
        ([1, 1, 1, 1, 1, 0], {"size_max": [1, 5]}, 110.8, 110.8),
        ([0, 0, 0, 0, 1, 1], {"demand": [1, 1, 1, 1, 3, 1], "size_max": 4}, 823.25, 823.25),
        ([0, 0, 1, 1, 1, 1], {"groups": list("ababab"), "fairness": 1}, 1393.25, 823.25),
        ([0, 0, 1, 1, 1, -1], {"outliers": 1}, 49.166667, 2.5),
        (["a", "a", "a", "b", "b", "-1"], {"outliers": 1, "size_max": 3}, 2.5, 2.5),
        ([0, 0, 0, 0, 0, 1], {"outliers": 1}, 110.8, 2.5),
        ([0, 0, 0, 1, -1, -1], {"outliers": 2, "cannot_link": [(4, 5)]}, 2, 1),
    ],
)
def test_assess_under_limits(labels, limits, given, best):
    found = mssc.assess(LINE, labels, **limits)
    assert (found.objective, found.best.objective) == pytest.approx((given, best))
    assert found.gap == pytest.approx(1 - best / given, abs=1e-4)


@pytest.mark.parametrize(
    ("labels", "limits", "message"),
    [
        (list("aaaabb"), {"size_max": 3}, "break size_max: cluster 'a' has 4 rows, more than 3"),
        (list("aaaabb"), {"size_min": 3}, "break size_min: cluster 'b' has 2 rows, less than 3"),
        (list("bbbbaa"), {"size_max": [4, 2]}, "sorted labels.: cluster 'b' has 4 rows, more than 2"),
        (list("aaaabb"), {"balanced": True}, "not balanced: cluster 'b' has 2 rows"),
        (list("aaabbb"), {"demand": [0.5] * 5 + [2], "size_max": 2.5}, "'b' has a demand of 3, more"),
        (
            list("aaabbb"),
            {"groups": list("xxyxyy"), "fairness": 0.9},
            "33.33% of cluster 'a', but must be 45",
        ),
        ([0, 0, 1, 1, -1, -1], {"outliers": 1}, "leave out 2 rows .* asks for 1"),
        ([0, 0, 0, 1, 1, 1], {"outliers": 1, "size_max": 3}, "leave out 0 rows"),
        ([0, 0, 0, 1, 1, -1], {"outliers": 1, "must_link": [(4, 5)]}, "must_link for rows 4 and 5"),
    ],
)
def test_assess_names_the_limit_that_is_broken(labels, limits, message):
    with pytest.raises(ValueError, match=message):
        mssc.assess(LINE, labels, **limits)
