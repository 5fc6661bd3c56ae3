import gc
import multiprocessing
import signal
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor

import joblib
import numpy as np
import psutil
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import mssc
from mssc._run.jobs import Workers
from solver_reference import METHODS, assert_verifies, costs, mixture, noise

HARD = noise(200, 20)
EASY = mixture(60, 3, 3)
GRID = np.indices((30, 30)).reshape(2, -1).T


def assert_sound(X, k, result):
    assert result.objective == pytest.approx(costs(X, result.labels)[0])
    assert 0 <= result.lower_bound < result.objective
    assert_verifies(X, k, result)


@pytest.mark.parametrize(
    ("limit", "value"),
    [("time_limit", 0), ("time_limit", 0.3), ("node_limit", 0), ("memory_limit", 1), ("memory_limit", 2e5)],
)
def test_a_limit_keeps_the_best_clustering_and_a_valid_bound(limit, value):
    result = mssc.solve(HARD, 5, **{limit: value})
    assert result.status == limit
    assert_sound(HARD, 5, result)


def test_node_limit():
    X = noise(30, 100)
    result = mssc.solve(X, 4, node_limit=3)
    assert (result.status, result.nodes) == ("node_limit", 3)
    assert_sound(X, 4, result)


def test_a_met_gap_is_optimal_whatever_ended_the_search():
    assert mssc.solve([[0, 0], [0, 0], [1, 1]], 2, time_limit=0, node_limit=0).status == "optimal"


def test_a_limit_before_any_feasible_clustering():
    rng = np.random.default_rng(0)
    apart = [pair for pair in rng.integers(200, size=(900, 2)) if pair[0] != pair[1]]
    with pytest.raises(TimeoutError, match="time_limit"):
        mssc.solve(HARD, 3, cannot_link=apart, time_limit=0)


def test_the_callback_watches_on_the_calling_thread_and_can_stop():
    seen = []

    def callback(progress):
        assert threading.current_thread() is threading.main_thread()
        seen.append(progress)
        return progress.lower_bound > 0

    result = mssc.solve(HARD * 1e3, 5, callback=callback)
    assert result.status == "interrupted"
    assert (seen[-1].objective, seen[-1].gap) == (result.objective, result.gap)
    assert result.objective / 2 < seen[-2].lower_bound <= result.lower_bound


def test_an_error_in_the_callback_ends_the_search():
    with pytest.raises(ZeroDivisionError):
        mssc.solve(HARD, 5, callback=lambda progress: 1 / 0)
    assert "mssc-search" not in [thread.name for thread in threading.enumerate()]


def press_ctrl_c(progress):
    if np.isfinite(progress.objective):
        signal.raise_signal(signal.SIGINT)


def raise_interrupt(progress):
    raise KeyboardInterrupt


@pytest.mark.parametrize("callback", [press_ctrl_c, raise_interrupt])
def test_ctrl_c_carries_the_result_and_the_next_solve_works(callback):
    handler = signal.getsignal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt) as caught:
        mssc.solve(GRID, 13, callback=callback, gap=1e-7)
    assert caught.value.result.status == "interrupted"
    assert_sound(GRID, 13, caught.value.result)
    assert signal.getsignal(signal.SIGINT) is handler
    assert mssc.solve(EASY, 3).status == "optimal"


def test_leaving_a_loop_over_jobs_stops_their_solves():
    started, ended = threading.Event(), Future()

    def job():
        ended.set_result(mssc.solve(HARD, 5, n_threads=1, callback=lambda progress: started.set()))

    with Workers(None, 1) as workers:
        assert not list(workers.map(job, [()], keep_going=lambda: not started.is_set()))
    assert ended.result(timeout=60).status == "interrupted"


# Each is large enough to use its threads from the start. From 512 points the SDP works in slabs, and from
# 600 its Cholesky factorisation has wide blocks.
@pytest.mark.parametrize(
    ("X", "k", "settings", "least_nodes"),
    [
        (GRID, 11, {"method": "center", "node_limit": 15}, 15),
        (noise(20_000, 2), 4, {"method": "center", "node_limit": 1}, 1),
        (noise(700, 4), 3, {"method": "center", "node_limit": 1}, 1),
        (noise(40, 400), 4, {"method": "sdp", "node_limit": 15}, 15),
        (mixture(700, 12, 4, spread=1), 4, {"method": "sdp"}, 1),
        (mixture(1100, 12, 3, spread=1), 3, {"method": "sdp", "gap": 1e-5}, 1),
    ],
)
def test_the_thread_count_changes_nothing(X, k, settings, least_nodes):
    one, *others = (mssc.solve(X, k, n_threads=n, **settings) for n in (1, 2, 3))
    assert (one.method, one.nodes >= least_nodes) == (settings["method"], True)
    assert_verifies(X, k, one)
    for other in others:
        assert np.array_equal(one.labels, other.labels)
        assert (one.lower_bound, one.nodes) == (other.lower_bound, other.nodes)


def labels_for(k):
    return mssc.solve(EASY, k, method="sdp" if k % 2 else "center", n_threads=2).labels.tolist()


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_solves_side_by_side_share_and_restore_the_blas_limit():
    ks, during = [2, 3, 4] * 2, []
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(3) as pool:
        before = blas_threads()
        pool.submit(
            mssc.solve, HARD, 5, callback=lambda progress: during.append(blas_threads()) or True
        ).result()
        assert list(pool.map(labels_for, ks)) == [labels_for(k) for k in ks]
        assert (during[0], blas_threads()) == ({1}, before)


def test_under_joblib():
    results = joblib.Parallel(2)(joblib.delayed(mssc.solve)(EASY, k) for k in (2, 3))
    assert [result.labels.tolist() for result in results] == [labels_for(2), labels_for(3)]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_a_forked_child_solves_after_a_threaded_solve():
    expected = [labels_for(2), labels_for(3)]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map_async(labels_for, [2, 3]).get(timeout=60) == expected


def test_a_thousand_solves_do_not_grow_the_process():
    def resident_after(solves):
        for seed in range(solves):
            mssc.solve(mixture(12, 2, 3, seed=seed), 3, method=METHODS[seed % 3], n_threads=1)
        gc.collect()
        return psutil.Process().memory_info().rss

    before = resident_after(100)
    assert resident_after(1000) - before < 2e6
