"""A race with k-means-constrained, which runs with its defaults and `random_state=0`.

The rival runs in a process of its own, on one thread as is its default, and is timed by that process's CPU
time in `fit`. Past the limit it is stopped: its cost is then the least that it has printed for any iteration,
and its time counts as the limit, which flatters it. The solver is timed by the clock, from the call until its
history shows that cost. It then has until the rival's time, or a second, to get there.
"""

import argparse
import multiprocessing
import re
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import mssc
import suites
from report import all_of, at_least, figures, geometric_mean, header, row
from suites import Instance

TOLERANCE = 1e-9  # for rounding


def equal(name: str, X: np.ndarray, k: int) -> Instance:
    return Instance(name, X, k, constraints={"size_min": len(X) // k, "size_max": -(-len(X) // k)})


def cases(data: Path) -> Iterator[Instance]:
    for instance in suites.balanced(data):
        yield equal(instance.name, instance.X, instance.k)
    rng = np.random.default_rng(0)
    yield equal("uniform", rng.random((800, 2)), 12)
    yield Instance("lognormal, at most 450", rng.lognormal(size=(3000, 5)), 8, constraints={"size_max": 450})
    yield Instance("mixture, at least 200", suites.mixture(3000, 10, 6).X, 12, constraints={"size_min": 200})
    yield equal("mixture", suites.mixture(23_000, 50, 25, spread=1).X, 10)
    yield equal("uniform", rng.random((100_000, 2)), 100)


def _fit(instance: Instance, limit: float, log: Path) -> None:
    from k_means_constrained import KMeansConstrained

    model = KMeansConstrained(instance.k, **instance.constraints, random_state=0, verbose=True)
    with log.open("w", buffering=1) as sys.stdout, threadpool_limits(1):
        signal.setitimer(signal.ITIMER_PROF, limit)  # which ends the process
        started = time.process_time()
        labels = model.fit(instance.X).labels_
        seconds = time.process_time() - started
        clusters = (instance.X[labels == c] for c in np.unique(labels))
        print("finished", sum(np.square(rows - rows.mean(axis=0)).sum() for rows in clusters), seconds)


def rival(instance: Instance, limit: float) -> tuple[float, float]:
    """Its cost, which is infinite if it printed none, and its time."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        process = multiprocessing.get_context("spawn").Process(target=_fit, args=(instance, limit, log))
        process.start()
        process.join()
        if process.exitcode not in (0, -signal.SIGPROF):
            raise RuntimeError(f"k-means-constrained ended with the code {process.exitcode}")
        text = log.read_text()
    if finished := re.search(r"finished (\S+) (\S+)", text):
        return float(finished[1]), float(finished[2])
    return min(map(float, re.findall(r"inertia (\S+)", text)), default=np.inf), limit


def compare(instance: Instance, limit: float, threads: int) -> dict[str, float]:
    cost, seconds = rival(instance, limit)
    enough = cost * (1 + TOLERANCE)
    result = mssc.solve(
        instance.X,
        instance.k,
        **instance.constraints,
        time_limit=max(1.0, seconds),
        n_threads=threads,
        verbose=False,
        callback=lambda now: now.objective <= enough and now.objective < np.inf,
    )
    objectives = result.history["objective"]
    reached = result.history["runtime"][(objectives <= enough) & (objectives < np.inf)]
    ours = reached[0] if len(reached) else np.inf
    excess = result.objective / cost - 1 if cost < np.inf else np.nan
    row(
        f"{instance.name}, {len(instance.X):,} x {instance.X.shape[1]}, k={instance.k}",
        f"{cost:.7g}",
        seconds if seconds < limit else f"stopped at {limit:g}",
        f"{excess:+.4%}",
        ours,
        seconds / ours,
    )
    return {"sooner": seconds / min(ours, max(1.0, seconds)), "reached": ours < np.inf}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--limit", type=float, default=120, help="CPU seconds for each fit of the rival")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    header(
        "Data", "Its cost", "Its seconds", "Our cost when stopped", "Our seconds to its cost", "Times sooner"
    )
    runs = pd.DataFrame(compare(case, arguments.limit, arguments.threads) for case in cases(arguments.data))
    figures()
    all_of("No dearer than k-means-constrained", runs["reached"])
    at_least("Times sooner at its cost, geometric mean", geometric_mean(runs["sooner"]), 10)


if __name__ == "__main__":
    main()
