"""The gap that subsets leave on mixtures too large for either relaxation."""

import argparse

import numpy as np

import mssc


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-limit", type=float, default=60)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    print(
        "| n | d | k | Spread of means | Status | Seconds | Under 2% after | Gap | Verified gap |\n"
        + "|---" * 9
        + "|"
    )
    for n, d, k, spread in [(20_000, 20, 5, 1.0), (50_000, 50, 10, 1.0), (20_000, 20, 5, 0.0)]:
        rng = np.random.default_rng(0)
        X = rng.normal(scale=spread, size=(k, d))[rng.integers(k, size=n)] + rng.normal(size=(n, d))
        result = mssc.solve(X, k, time_limit=arguments.time_limit, n_threads=arguments.threads)
        close = result.history[result.history["lower_bound"] > 0.98 * result.history["objective"]]
        reached = f"{close['runtime'][0]:.1f} s" if len(close) else "-"
        gaps = f"{result.gap:.3%} | {mssc.verify(X, k, result.certificate).gap:.3%}"
        print(
            f"| {n:,} | {d} | {k} | {spread} | {result.status} | {result.runtime:.1f} | {reached} | {gaps} |"
        )


if __name__ == "__main__":
    main()
