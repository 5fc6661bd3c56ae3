"""The gap that subsets leave on mixtures too large for either relaxation."""

import argparse

import mssc
from report import header, row
from suites import mixture

CASES = [(20_000, 20, 5, 1.0), (50_000, 50, 10, 1.0), (20_000, 20, 5, 0.0)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-limit", type=float, default=60)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--cases", type=int, default=len(CASES), help="run only the first so many")
    arguments = parser.parse_args()
    header("n", "d", "k", "Spread of means", "Status", "Seconds", "Under 2% after", "Gap", "Verified gap")
    for n, d, k, spread in CASES[: arguments.cases]:
        X = mixture(n, d, k, spread).X
        result = mssc.solve(X, k, time_limit=arguments.time_limit, n_threads=arguments.threads)
        close = result.history[result.history["lower_bound"] > 0.98 * result.history["objective"]]
        reached = f"{close['runtime'][0]:.1f} s" if len(close) else "-"
        verified = mssc.verify(X, k, result.certificate)
        row(
            n,
            d,
            k,
            spread,
            result.status,
            result.runtime,
            reached,
            f"{result.gap:.3%}",
            f"{verified.gap:.3%}",
        )


if __name__ == "__main__":
    main()
