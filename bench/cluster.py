"""Two single-threaded Dask workers against one, on a solve of hundreds of nodes."""

import argparse

import numpy as np
from distributed import Client

import mssc
from report import header, row


def solve_with(workers: int, X: np.ndarray, k: int) -> mssc.Result:
    if not workers:
        return mssc.solve(X, k, n_threads=1)
    with Client(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        client.run(mssc.solve, X[: 2 * k], k)  # so that imports are not timed
        return mssc.solve(X, k, n_threads=1, executor=client)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", type=int, nargs=3, default=(80, 20, 4), metavar=("N", "D", "K"))
    n, d, k = parser.parse_args().shape
    X = np.random.default_rng(0).normal(size=(n, d))
    results = [solve_with(workers, X, k) for workers in range(3)]
    print(f"{n} x {d} Gaussian points, k={k}")
    header("Workers", "Status", "Nodes", "Seconds", "Speed against one worker", "Verified gap")
    for workers, result in enumerate(results):
        speed, gap = results[1].runtime / result.runtime, mssc.verify(X, k, result.certificate).gap
        row(workers or "none", result.status, result.nodes, result.runtime, speed, gap)


if __name__ == "__main__":
    main()
