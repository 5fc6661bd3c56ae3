"""How long `mssc.verify` takes beside the solve, and whether it confirms the gap.

python bench/verify.py DATA [--gap 1e-7] [--each]
"""

import argparse
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

import mssc
from report import header, row
from suites import Instance, mixture, paper
from timing import once, solver


def measure(instance: Instance, gap: float) -> tuple[float, float, bool, bool]:
    """Seconds to solve and to verify, and whether each reached the gap."""
    result, solving = once(solver(instance, gap=gap, time_limit=60))
    proven, verifying = once(partial(mssc.verify, instance.X, instance.k, result.certificate))
    return solving, verifying, result.status == "optimal", proven.gap <= gap


def print_row(name: str, runs: Iterable[tuple[float, float, bool, bool]]) -> bool:
    table = np.array(list(runs))
    solving, verifying, optimal, confirmed = table.sum(axis=0)
    row(name, len(table), optimal, confirmed, solving, verifying, verifying / solving)
    return bool(confirmed >= optimal)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--gap", type=float, default=1e-4)
    parser.add_argument("--each", action="store_true", help="a row for each instance")
    arguments = parser.parse_args()
    measure(mixture(50, 2, 5), arguments.gap)  # so that no row pays for the imports
    header("Instances", "Count", "Optimal", "Confirmed", "Solve (s)", "Verify (s)", "Ratio")
    runs = []
    for instance in paper(arguments.data):
        runs.append(measure(instance, arguments.gap))
        if arguments.each:
            print_row(f"{instance.name}, k={instance.k}", runs[-1:])
    confirmed = print_row("Paper", runs)
    confirmed &= print_row("100,000 planar points, k=5", [measure(mixture(100_000, 2, 5), arguments.gap)])
    return int(not confirmed)


if __name__ == "__main__":
    sys.exit(main())
