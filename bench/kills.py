"""Kill a checkpointed solve at random moments. It must resume each time and end at the same optimum."""

import argparse
import multiprocessing
import tempfile
import time
from pathlib import Path

import numpy as np

import mssc
from report import header, row


def kill_after(seconds: float, X: np.ndarray, k: int, path: Path) -> bool:
    """Whether the solve was still running."""
    child = multiprocessing.Process(
        target=mssc.solve, args=(X, k), kwargs={"checkpoint": path, "verbose": False}
    )
    child.start()
    time.sleep(seconds)
    child.kill()
    child.join()
    assert child.exitcode is not None and child.exitcode <= 0, "the solve did not resume"
    return child.exitcode < 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", type=int, nargs=3, default=(80, 20, 4), metavar=("N", "D", "K"))
    parser.add_argument("--kills", type=int, default=20)
    arguments = parser.parse_args()
    (n, d, k), rng = arguments.shape, np.random.default_rng(0)
    X = rng.normal(size=(n, d))
    whole = mssc.solve(X, k)
    print(f"{n} x {d} Gaussian points, k={k}: cost {whole.objective:.10g} in {whole.runtime:.1f} s")
    header("Kills", "Status", "Cost", "Verified gap")
    left = arguments.kills
    while left:  # a solve that gets to its end between kills is checked, and a new one takes the rest
        with tempfile.TemporaryDirectory() as folder:
            path, kills = Path(folder) / "run.mssc", 0
            while kills < left and kill_after(rng.uniform(0, min(2.5, whole.runtime)), X, k, path):
                kills += 1
            result = mssc.solve(X, k, checkpoint=path)
        gap = mssc.verify(X, k, result.certificate).gap
        row(kills, result.status, f"{result.objective:.10g}", gap)
        assert result.status == "optimal" and abs(result.objective / whole.objective - 1) <= 1e-4
        left -= kills


if __name__ == "__main__":
    main()
