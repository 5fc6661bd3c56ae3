"""Sections on generated data: large mixtures, and a survey of sizes and shapes."""

import subprocess
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.random import Generator
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.preprocessing import scale

import mssc
from proofs import KMEANS, PROOF, SIZE, proven
from report import all_of, at_most, figures, geometric_mean, header, row, table
from suites import Instance, mixture
from timing import Record, beside_kmeans, once, solve, timed


def mixtures(options: Namespace) -> Iterator[Record]:
    ks = range(3, 11) if options.full else (3, 6, 10)
    for d, k, n in product((2, 3), ks, (10**3, 10**4, 10**5, 10**6)):
        yield beside_kmeans(mixture(n, d, k), 60)


def report_mixtures(runs: pd.DataFrame) -> None:
    print("Gaussians of unit variance, whose means are drawn with standard deviation 3.")
    print("The growth compares first calls, as only the short solves are repeated for the table.")
    large = runs[runs["n"] >= 10**5]
    seconds = large.pivot(index=["d", "k"], columns="n", values="first_seconds").reindex(
        columns=[10**5, 10**6]
    )
    figures()
    all_of("Proven to 1e-4 within 60 s each", proven(large))
    at_most(
        "Time over KMeans's, geometric mean", geometric_mean(large["seconds"] / large["kmeans_seconds"]), 5
    )
    at_most(
        "Time for ten times the points, geometric mean", geometric_mean(seconds[10**6] / seconds[10**5]), 12
    )
    at_most("Peak MB of the whole process", large["peak_mb"].max(), 1000)
    table(large, n="n", d="d", k="k", **PROOF, **KMEANS)


def _around_means(rng: Generator, n: int, d: int, k: int, apart: float, shares: float = 1) -> np.ndarray:
    """Neighbouring means lie roughly `apart`. Each cluster is `shares` times the one before."""
    means = rng.normal(size=(k, d)) * apart * k ** (1 / d) / np.sqrt(2 * d)
    sizes = shares ** np.arange(k, dtype=float)
    return rng.choice(means, n, p=sizes / sizes.sum())


def _gaussians(rng: Generator, n: int, d: int, k: int, apart: float = 6, shares: float = 1) -> np.ndarray:
    return _around_means(rng, n, d, k, apart, shares) + rng.normal(size=(n, d))


_SHAPES: dict[str, Callable[[Generator, int, int, int], np.ndarray]] = {
    "separated": partial(_gaussians, apart=15),
    "overlapping": partial(_gaussians, apart=3),
    "uneven": lambda rng, n, d, k: _gaussians(rng, n, d, k, shares=50 ** (1 / k)),
    "heavy-tailed": lambda rng, n, d, k: _around_means(rng, n, d, k, 6) + rng.standard_t(2.5, (n, d)),
    "badly scaled": lambda rng, n, d, k: _gaussians(rng, n, d, k) * 10 ** rng.uniform(-3, 3, d),
    "integer": lambda rng, n, d, k: _gaussians(rng, n, d, k).round(),
    "uniform": lambda rng, n, d, k: rng.random((n, d)),
}
_N = [50, 200, 1000, 5000, 30_000, 200_000, 1_000_000]
_D = [1, 2, 3, 5, 10, 50, 500]
_K = [2, 3, 5, 8, 15, 40, 100]
_MOST_VALUES = 10**7
_LIMIT = 3


def _drawn(seed: int) -> Iterator[Instance]:
    """An orthogonal design: each n, d, k and shape meets each of the others once, if the size allows."""
    for (i, shape), j in product(enumerate(_SHAPES), range(7)):
        d = _D[(i + j) % 7]
        n = min(_N[j], _MOST_VALUES // d)
        k = min(_K[(2 * i + 3 * j) % 7], n // 5)
        yield Instance(shape, _SHAPES[shape](np.random.default_rng([seed, i, j]), n, d, k), k)
    yield Instance("wine, standardised", scale(load_wine().data), 3)
    yield Instance("breast cancer, standardised", scale(load_breast_cancer().data), 2)


def _through_interfaces(instance: Instance) -> Record:
    fit = partial(mssc.ExactKMeans(instance.k, time_limit=_LIMIT).fit, instance.X)
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "points.npy"), instance.X)
        command = [
            sys.executable,
            "-m",
            "mssc",
            "solve",
            str(path),
            f"-k{instance.k}",
            f"--time-limit={_LIMIT}",
        ]
        done, seconds = once(partial(subprocess.run, command, capture_output=True))
    if done.returncode > 1:
        raise RuntimeError(done.stderr)
    return {"estimator_seconds": timed(fit)[1], "command_seconds": seconds}


def survey(options: Namespace) -> Iterator[Record]:
    for index, instance in enumerate(_drawn(options.seed)):
        record = solve(instance, _LIMIT) | {"seed": options.seed}
        yield record | (_through_interfaces(instance) if index % 10 == 0 else {})


def _shares_proven(runs: pd.DataFrame) -> None:
    groups = {
        "d": pd.cut(runs["d"], [0, 1, 3, 10, np.inf], labels=["1", "2 to 3", "4 to 10", "over 10"]),
        "n": pd.cut(runs["n"], [0, 1000, 30_000, np.inf], labels=["up to 1,000", "up to 30,000", "more"]),
        "k": pd.cut(runs["k"], [0, 5, 15, np.inf], labels=["2 to 5", "6 to 15", "over 15"]),
        "Shape": runs["name"].where(runs["name"].isin(_SHAPES)),
    }
    header("By", "Group", "Proven", "Median gap of the rest")
    for title, keys in groups.items():
        for key, group in runs.groupby(keys, observed=True):
            left = group.loc[~proven(group), "gap"]
            row(
                title,
                key,
                f"{proven(group).sum()} of {len(group)}",
                f"{left.median():.2%}" if len(left) else "-",
            )


def report_survey(runs: pd.DataFrame) -> None:
    unproven = runs[~proven(runs)].sort_values("gap", ascending=False)
    print(f"{len(runs)} instances across n, d, k and shape (seed {runs['seed'].max()}) get {_LIMIT} s each.")
    print(f"**{len(unproven)} are not proven in that time**, and {(runs['gap'] > 0.01).sum()} keep a gap")
    print(
        "over 1%. The center bound slows sharply with each further effective dimension, and the SDP works on"
    )
    print("n x n matrices, so the hard case is many points in many dimensions, and more so with a large k or")
    print("no clear clusters. A stopped solve still returns a clustering and a valid bound.")
    _shares_proven(runs)
    print("\nNot proven:")
    shown = unproven.assign(gap=unproven["gap"].map("{:.2%}".format))
    table(shown, **SIZE, method="Method", status="Status", gap="Gap", seconds="Seconds", added_mb="MB")
    print("\nA few through each interface. The command also starts Python and reads a `.npy` file.")
    times = {"seconds": "`solve` (s)", "estimator_seconds": "Estimator (s)", "command_seconds": "Command (s)"}
    table(runs.dropna(subset="command_seconds"), **SIZE, **times)


def _plot_mixtures(axes: Axes, runs: pd.DataFrame) -> None:
    for color, (d, group) in zip(("C0", "C1"), runs.groupby("d"), strict=False):
        means = group.groupby("n")[["seconds", "kmeans_seconds"]].agg(geometric_mean)
        axes.plot(means["seconds"], "o-", color=color, label=f"mssc, d = {d}")
        axes.plot(means["kmeans_seconds"], "--", color=color, label=f"KMeans(n_init=10), d = {d}")
    axes.set_title("Gaussian mixtures (geometric mean over k)")


def _plot_suites(axes: Axes, runs: pd.DataFrame) -> None:
    for method, group in runs[proven(runs)].groupby("method"):
        axes.plot(group["n"], group["seconds"], "o", markersize=4, alpha=0.7, label=f"proven: {method}")
    stopped = runs[~proven(runs)]
    axes.plot(stopped["n"], stopped["seconds"], "kx", label="stopped short of a proof")
    axes.set_title("Paper, general, planar and survey instances")


def plot(runs: pd.DataFrame, path: Path) -> None:
    """`runs` holds the records of every section."""
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    _plot_mixtures(left, runs[runs["section"] == "mixtures"])
    _plot_suites(right, runs[runs["section"].isin(["paper", "general", "planar", "survey"])])
    for axes in (left, right):
        axes.set(xscale="log", yscale="log", xlabel="points")
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
    left.set_ylabel("seconds")
    figure.savefig(path, dpi=110)
