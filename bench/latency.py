"""What `solve` adds to the core on a small problem, and how soon a time limit and Ctrl-C take effect."""

import signal
import threading
import time
import timeit
from itertools import chain

import numpy as np

import mssc
from mssc import _core
from mssc._input.problem import Problem
from mssc._run.options import check_options
from report import header, row

WAIT = 1.0  # seconds before a solve is stopped


def overhead() -> None:
    X = np.random.default_rng(0).normal(size=(30, 2)) + 10 * (np.arange(30) % 3)[:, None]
    *model, _ = vars(Problem(X / 32, 3).given).values()
    job = *model, vars(check_options(n_threads=1)), [], None, None

    def core() -> None:
        _core.Search(job, dict, lambda *program: (np.empty(0), np.empty(0)), None, 0, 1).run()

    bare, whole = (
        min(timeit.repeat(f, number=20)) / 20e-6 for f in (core, lambda: mssc.solve(X, 3, n_threads=1))
    )
    print(f"30 points: the core takes {bare:.0f} us, and `solve` adds {whole - bare:.0f} us.")


def late_after_ctrl_c(X: np.ndarray, k: int) -> float | None:
    timer = threading.Timer(WAIT, signal.raise_signal, [signal.SIGINT])
    started = time.monotonic()
    timer.start()
    try:
        mssc.solve(X, k, verbose=False)
    except KeyboardInterrupt:
        return time.monotonic() - started - WAIT
    timer.cancel()
    return None


def main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    overhead()
    rng = np.random.default_rng(0)
    problems = [(np.indices((30, 30)).reshape(2, -1).T, 7)]
    sizes = [(3000, 30, 5), (50_000, 50, 10), (10**6, 3, 50), (10**6, 1, 10_000), (50_000, 50, 5000)]
    sizes += [(100_000, 2, 50_000), (2000, 20, 1000), (200_000, 500, 10)]
    header("n", "d", "k", "Seconds past the time limit", "Seconds after Ctrl-C")
    for X, k in chain(problems, ((rng.normal(size=(n, d)), k) for n, d, k in sizes)):
        result, late = mssc.solve(X, k, time_limit=WAIT, verbose=False), late_after_ctrl_c(X, k)
        cells = [result.runtime - WAIT if result.status == "time_limit" else None, late]
        row(*X.shape, k, *("ended before" if cell is None else cell for cell in cells))


if __name__ == "__main__":
    main()
