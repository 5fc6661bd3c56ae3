import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

import mssc
from mssc._input.points import Points
from mssc._run.jobs import Workers
from solver_reference import assert_verifies, mixture, noise

X, K = noise(60, 10), 4


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture(scope="module")
def local():
    return mssc.solve(X, K)


def jobs_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def assert_same_optimum(result, local):
    assert result.status == "optimal"
    assert result.objective == pytest.approx(local.objective, rel=1e-4)
    assert_verifies(X, K, result)


@pytest.mark.parametrize("remote", [False, True])
def test_a_failed_job_does_not_lose_the_others(client, remote):
    with Workers(client if remote else None, 2) as workers:
        futures = dict(workers.map(divmod, [(7, 2), (1, 0), (9, 4)], keep_going=lambda: True))
    assert (futures[0].result(), futures[2].result()) == ((3, 1), (2, 1))
    assert isinstance(futures[1].exception(), ZeroDivisionError)


def test_workers_solve_the_subtrees(client, local):
    before = jobs_done(client)
    assert_same_optimum(mssc.solve(X, K, executor=client), local)
    assert jobs_done(client) >= before + 2


def test_workers_search_below_regions(client):
    points = np.random.default_rng(5).random((3000, 2))
    before, result = jobs_done(client), mssc.solve(points, 10, method="center", executor=client)
    assert result.status == "optimal"
    assert jobs_done(client) > before
    assert 2 in result.certificate.tree.questions
    assert_verifies(points, 10, result)


def test_workers_obey_size_limits_and_outliers(client):
    points, limits = noise(24, 20), {"size_max": [5, 8, 12], "outliers": 2}
    before, result = jobs_done(client), mssc.solve(points, 3, executor=client, **limits)
    assert result.status == "optimal"
    assert result.objective == pytest.approx(mssc.solve(points, 3, **limits).objective, rel=1e-4)
    assert jobs_done(client) > before
    assert_verifies(points, 3, result, **limits)


def test_limits_and_checkpoints_hold_on_a_cluster(client, local, tmp_path):
    stopped = mssc.solve(X, K, executor=client, node_limit=12, checkpoint=tmp_path / "run")
    assert (stopped.status, stopped.nodes) == ("node_limit", 12)
    assert_verifies(X, K, stopped)
    assert_same_optimum(mssc.solve(X, K, executor=client, checkpoint=tmp_path / "run"), local)


def test_the_callback_stops_a_solve_on_a_cluster(client):
    hard = noise(80, 20)
    result = mssc.solve(hard, 5, executor=client, callback=lambda progress: progress.nodes > 7)
    assert result.status == "interrupted"
    assert_verifies(hard, 5, result)


def test_workers_solve_the_subsets(client):
    points, before = mixture(900, 20, 3, spread=1), jobs_done(client)
    result = mssc.solve(points, 3, memory_limit=8e6, gap=0.03, executor=client)
    assert (result.method, result.status) == ("subsets", "optimal")
    assert jobs_done(client) >= before + 2
    assert np.array_equal(result.labels, mssc.solve(points, 3, memory_limit=8e6, gap=0.03).labels)
    assert_verifies(points, 3, result)


def test_the_solve_goes_on_without_a_closed_client(client, local):
    closed = Client(client.cluster, set_as_default=False)
    closed.close()
    with pytest.warns(RuntimeWarning, match="executor failed"):
        assert_same_optimum(mssc.solve(X, K, executor=closed), local)


def test_a_killed_worker_changes_nothing(client, local):
    killed = []

    def kill_a_busy_worker(progress):
        busy = [address for address, tasks in client.processing().items() if tasks]
        for nanny in client.cluster.workers.values():
            if nanny.worker_address in busy and not killed:
                killed.append(psutil.Process(nanny.pid))
                killed[0].kill()

    assert_same_optimum(mssc.solve(X, K, executor=client, callback=kill_a_busy_worker), local)
    assert killed


def test_a_sweep_sends_its_data_once_and_keeps_its_checkpoints_at_home(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sent = []
    monkeypatch.setattr(Points, "__getstate__", lambda self: sent.append(1) or vars(self))
    mssc.sweep(X, [2], executor=client, node_limit=0)
    once = len(sent)
    first = mssc.sweep(X, [2, 3, 4], executor=client, checkpoint="ck", node_limit=1)
    assert 0 < once == len(sent) - once
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ck.k2", "ck.k3", "ck.k4"]
    second = mssc.sweep(X, [4], executor=client, checkpoint="ck", node_limit=0)
    assert second[4].lower_bound == pytest.approx(first[4].lower_bound, rel=1e-6)
    kept = (tmp_path / "ck.k4").read_bytes()
    with pytest.raises(ValueError, match=r"ck\.k4: it is for other data"):
        mssc.sweep(X + 1, [4], executor=client, checkpoint="ck")
    assert (tmp_path / "ck.k4").read_bytes() == kept


def test_a_stopped_sweep_gets_the_best_of_its_running_jobs(client, tmp_path, monkeypatch):
    client.wait_for_workers(2)  # so that both jobs start
    monkeypatch.setattr("mssc._sweep._GRACE", 300)  # a new worker is slow to import on a busy machine
    hard = noise(150, 20)
    results = mssc.sweep(hard, [1, 6], executor=client, checkpoint=tmp_path / "ck", callback=lambda _: True)
    assert results[6].status == "interrupted"
    assert mssc.Certificate.load(tmp_path / "ck.k6").labels.tolist() == results[6].labels.tolist()
