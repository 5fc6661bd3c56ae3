"""How long `mssc.verify` takes beside the solve, and whether it confirms the gap.

python bench/verify.py DATA [--gap 1e-7] [--each]
"""

import argparse
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from suites import paper

import mssc


def planar_mixture(n: int = 100_000, k: int = 5) -> Any:
    rng = np.random.default_rng(0)
    X = rng.choice(rng.uniform(0, 10, (k, 2)), n) + rng.normal(size=(n, 2))
    return SimpleNamespace(name="mixture", X=X, k=k)


def measure(instance: Any, gap: float) -> tuple[float, float, bool, bool]:
    """Seconds to solve and to verify, and whether each reached the gap."""
    started = time.perf_counter()
    result = mssc.solve(instance.X, instance.k, gap=gap, time_limit=60, verbose=False)
    solved = time.perf_counter()
    proven = mssc.verify(instance.X, instance.k, result.certificate)
    return solved - started, time.perf_counter() - solved, result.status == "optimal", proven.gap <= gap


def print_row(name: str, runs: Iterable[tuple[float, float, bool, bool]]) -> bool:
    table = np.array(list(runs))
    solving, verifying, optimal, confirmed = table.sum(axis=0)
    counts = f"{len(table)} | {optimal:.0f} | {confirmed:.0f}"
    print(f"| {name} | {counts} | {solving:.3f} | {verifying:.3f} | {verifying / solving:.2f} |", flush=True)
    return bool(confirmed >= optimal)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--gap", type=float, default=1e-4)
    parser.add_argument("--each", action="store_true", help="a row for each instance")
    arguments = parser.parse_args()
    measure(planar_mixture(50), arguments.gap)  # so that no row pays for the imports
    print("| Instances | Count | Optimal | Confirmed | Solve (s) | Verify (s) | Ratio |\n|---|" + "---:|" * 6)
    runs = []
    for instance in paper(arguments.data):
        runs.append(measure(instance, arguments.gap))
        if arguments.each:
            print_row(f"{instance.name}, k={instance.k}", runs[-1:])
    confirmed = print_row("Paper", runs)
    confirmed &= print_row("100,000 planar points, k=5", [measure(planar_mixture(), arguments.gap)])
    return int(not confirmed)


if __name__ == "__main__":
    sys.exit(main())
