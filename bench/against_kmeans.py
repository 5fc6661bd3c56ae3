"""The cost beside scikit-learn's KMeans(n_init=10), on generated data that misleads heuristics.

The solver gets three times KMeans's time, or a second if that is more. Each seed fixes one case.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

import mssc
from report import all_of, at_most, figures, header, row
from suites import Instance

TOLERANCE = 1e-4
MOST_VALUES = 4_000_000  # rows times columns


def groups(rng: np.random.Generator, n: int, d: int) -> np.ndarray:
    """Gaussians of unequal sizes and spreads, from well apart to overlapping."""
    count = rng.integers(1, 40)
    means = rng.normal(scale=rng.uniform(0.3, 4), size=(count, d))
    group = rng.choice(count, size=n, p=rng.dirichlet(np.ones(count)))
    return means[group] + rng.uniform(0.5, 1.5, count)[group, None] * rng.normal(size=(n, d))


def outliers(rng: np.random.Generator, n: int, d: int) -> np.ndarray:
    X = groups(rng, n, d)
    rows = rng.choice(n, size=rng.integers(1, 60), replace=False)
    X[rows] *= 10 ** rng.uniform(0.5, rng.uniform(1, 4), size=(len(rows), 1))
    return X


def rare_groups(rng: np.random.Generator, n: int, d: int) -> np.ndarray:
    X = groups(rng, n, d)
    for _ in range(rng.integers(1, 20)):
        rows = rng.choice(n, size=rng.integers(2, 30), replace=False)
        X[rows] = 10 ** rng.uniform(0.7, 2.5) * rng.normal(size=d) + rng.normal(size=(len(rows), d))
    return X


def heavy_tails(rng: np.random.Generator, n: int, d: int) -> np.ndarray:
    if rng.integers(2):
        return rng.lognormal(sigma=rng.uniform(0.7, 2), size=(n, d))
    return rng.standard_t(rng.uniform(1.5, 4), size=(n, d))


def counts(rng: np.random.Generator, n: int, d: int) -> np.ndarray:
    rates = rng.gamma(0.7, 8, size=(8, d))[rng.integers(8, size=n)] * rng.lognormal(size=(n, 1))
    return (rng.poisson(rates) * (rng.random((n, d)) < rng.uniform(0.1, 0.5))).astype(float)


def one_hot(rng: np.random.Generator, n: int, d: int) -> np.ndarray:
    columns = [rng.normal(scale=rng.uniform(0.1, 1), size=(n, 1 + d // 10))]
    while (left := d - sum(part.shape[1] for part in columns)) > 0:
        levels = min(left, rng.integers(2, 16))
        columns.append(
            np.eye(levels + 1)[rng.choice(levels + 1, n, p=rng.dirichlet(np.ones(levels + 1))), 1:]
        )
    return np.hstack(columns)


FAMILIES: list[Callable[[np.random.Generator, int, int], np.ndarray]] = [
    outliers,
    rare_groups,
    heavy_tails,
    counts,
    one_hot,
]


def case(seed: int) -> Instance:
    rng = np.random.default_rng(seed)
    n, d, k = (
        round(low * (high / low) ** rng.random()) for low, high in ((1000, 200_000), (2, 200), (2, 50))
    )
    family = FAMILIES[seed % len(FAMILIES)]
    return Instance(family.__name__, family(rng, n, min(d, MOST_VALUES // n)), k)


def compare(seed: int, threads: int) -> dict[str, object]:
    instance = case(seed)
    X, k = instance.X, instance.k
    with threadpool_limits(threads):
        started = time.perf_counter()
        rival = KMeans(k, n_init=10, random_state=seed).fit(X)
        seconds = time.perf_counter() - started
    cost = float(np.square(X - rival.cluster_centers_[rival.labels_]).sum())
    enough = cost * (1 + TOLERANCE)
    limit = max(1.0, 3 * seconds)
    result = mssc.solve(
        X, k, time_limit=limit, n_threads=threads, callback=lambda now: now.objective <= enough
    )
    reached = result.history["runtime"][result.history["objective"] <= enough]
    return {
        "seed": seed,
        "family": instance.name,
        "shape": f"{len(X):,} x {X.shape[1]}, k={k}",
        "excess": result.objective / cost - 1 if cost else result.objective,
        "time": reached[0] / seconds if len(reached) else np.inf,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    cases = pd.DataFrame(compare(seed, arguments.threads) for seed in seeds)
    cases["behind"] = cases["excess"] > TOLERANCE

    header("Data", "Cases", "Behind", "Median time to its cost, over KMeans's time", "Longest")
    for family, part in cases.groupby("family"):
        row(family, len(part), part["behind"].sum(), part["time"].median(), part["time"].max())
    if cases["behind"].any():
        header("Seed", "Data", "Shape", "Excess cost")
        for miss in cases[cases["behind"]].itertuples():
            row(str(miss.seed), miss.family, miss.shape, f"{miss.excess:.3%}")
    figures()
    all_of("No dearer than KMeans(n_init=10)", ~cases["behind"])
    at_most("Largest excess cost, relative", cases["excess"].max(), TOLERANCE)


if __name__ == "__main__":
    main()
