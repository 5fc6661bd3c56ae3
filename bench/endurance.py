"""A long solve that cannot finish must keep raising its bound, within its memory limit."""

import argparse

import numpy as np
import psutil

import mssc
from report import header, row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--megabytes", type=float, default=100)
    arguments = parser.parse_args()
    X, process = np.random.default_rng(0).normal(size=(200, 20)), psutil.Process()
    mssc.solve(X[:20], 2)  # so that libraries do not count
    before, seen = process.memory_info().rss, []
    limits = {"time_limit": arguments.seconds, "memory_limit": arguments.megabytes * 1e6}
    result = mssc.solve(X, 5, callback=lambda now: seen.append((now, process.memory_info().rss)), **limits)
    print(f"200 x 20 Gaussian points, k=5, with a limit of {arguments.megabytes:g} MB: {result.status}")
    header("Seconds", "Nodes", "Bound", "Gap", "Peak MB added")
    for end in np.linspace(0, len(seen), 6, dtype=int)[1:]:
        now, peak = seen[end - 1][0], (max(rss for _, rss in seen[:end]) - before) / 1e6
        row(now.runtime, now.nodes, f"{now.lower_bound:.3f}", f"{now.gap:.3%}", peak)


if __name__ == "__main__":
    main()
