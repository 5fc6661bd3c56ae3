"""Sections that prove the reference instances. Each has a function that measures and one that reports."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd
from sklearn.datasets import load_digits, load_sample_image

import suites
from report import all_of, at_least, at_most, figures, geometric_mean, number, row, table
from timing import Record, beside_kmeans, solve

SIZE = {"name": "Data", "n": "n", "d": "d", "k": "k"}
PROOF = {"method": "Method", "gap": "Gap", "nodes": "Nodes", "seconds": "Seconds", "added_mb": "MB"}
KMEANS = {"kmeans_seconds": "KMeans (s)"}
_COLOUR_TARGETS = {16: 0.05, 64: 0.25}  # gaps in percent, by k


def proven(runs: pd.DataFrame) -> pd.Series:
    return runs["status"] == "optimal"


def _reached(runs: pd.DataFrame) -> pd.Series:
    return runs["cost"] <= runs["best_known"] * (1 + 1e-9)


def _right_answers(runs: pd.DataFrame) -> None:
    figures()
    all_of(f"Proven to 1e-4 within {runs['time_limit'].max():g} s each", proven(runs))
    all_of("Best known cost reached or beaten", _reached(runs))


def _kmeans_misses(runs: pd.DataFrame) -> None:
    excess = runs["kmeans_cost"] / runs["cost"] - 1
    missed = f"{(excess > 1e-4).sum()} of {len(runs)}, by up to {max(0, excess.max()):.1%}"
    row("KMeans costs over 1e-4 more", missed, "")


def paper(options: Namespace) -> Iterator[Record]:
    return (beside_kmeans(instance, 60) for instance in suites.paper(options.data))


def report_paper(runs: pd.DataFrame) -> None:
    print('The instances of Bautista, Hrga, Povh and Zhao, "Ground truth clustering is not the optimum')
    print('clustering": real and artificial sets, with default settings.')
    ours, theirs = runs[["seconds", "kmeans_seconds"]].sum()
    _right_answers(runs)
    row("Seconds in all: mssc, KMeans", f"{number(ours)}, {number(theirs)}", "")
    at_most("Time in all over KMeans's", ours / theirs, 10)
    ours, theirs = 1000 * runs.loc[runs["d"] <= 3, ["seconds", "kmeans_seconds"]].median()
    row("Median milliseconds where d <= 3: mssc, KMeans", f"{number(ours)}, {number(theirs)}", "")
    at_most("That median over KMeans's", ours / theirs, 1)
    _kmeans_misses(runs)
    print("\nThe slowest:")
    table(runs.nlargest(5, "seconds"), **SIZE, **PROOF, **KMEANS)


def paper_by_sdp(options: Namespace) -> Iterator[Record]:
    return (solve(instance, 20, method="sdp") for instance in suites.paper(options.data))


def report_paper_by_sdp(runs: pd.DataFrame) -> None:
    print('With `method="sdp"`, also where the default would choose the center bound.')
    _right_answers(runs)
    row("Seconds in all", runs["seconds"].sum(), "")
    print("\nThe slowest:")
    table(runs.nlargest(3, "seconds"), **SIZE, **PROOF)


def general(options: Namespace) -> Iterator[Record]:
    return (beside_kmeans(instance, 120) for instance in suites.general(options.data))


def report_general(runs: pd.DataFrame) -> None:
    print("UCI and UCR sets as Piccialli, Sudoso and Wiegele prepared them for SOS-SDP. On other hardware,")
    print("with 16 threads, that solver took 199 s to prove 72.9647 for glass_scaled.")
    _right_answers(runs)
    _kmeans_misses(runs)
    table(runs.assign(cost=runs["cost"].map("{:.6g}".format)), **SIZE, cost="Cost", **PROOF, **KMEANS)


def planar(options: Namespace) -> Iterator[Record]:
    for instance in suites.planar(options.data):
        yield beside_kmeans(instance, options.planar_limit) | {
            "published_seconds": instance.published_seconds
        }


def report_planar(runs: pd.DataFrame) -> None:
    print("TSPLIB cities, as used by Sudoso and Aloise. A published time is the better of SOS-SDP and their")
    print(
        "column generation. It is **from other hardware**, and from u1060 up seems to be for a gap of 1e-3."
    )
    _right_answers(runs)
    all_of("Proven to 1e-3", runs["gap"] <= 1e-3)
    closed, close = runs[proven(runs)], runs[runs["gap"] <= 1e-3]
    speed = geometric_mean(closed["published_seconds"] / closed["seconds"])
    at_least(f"Published time over ours to 1e-4, geometric mean of those {len(closed)}", speed, 5000)
    speed = geometric_mean(close["published_seconds"] / close[["seconds", "seconds_to_1e-3"]].min(axis=1))
    row(f"Published time over ours to 1e-3, geometric mean of those {len(close)}", speed, "")
    _kmeans_misses(runs)
    shown = runs.assign(excess=(runs["cost"] / runs["best_known"] - 1).map("{:+z.4%}".format))
    columns = {key: PROOF[key] for key in ("gap", "nodes", "seconds", "added_mb")} | KMEANS
    table(
        shown, name="Data", k="k", excess="Cost over best known", **columns, published_seconds="Published (s)"
    )


def seeds(options: Namespace) -> Iterator[Record]:
    """The section `planar` has the seed 0."""
    for instance in suites.planar(options.data):
        for seed in (1, 2):
            yield solve(instance, options.planar_limit, random_state=seed) | {"seed": seed}


def report_seeds(runs: pd.DataFrame) -> None:
    print("The TSPLIB cities again, with two more seeds.")
    _right_answers(runs)
    print("\nThe slowest:")
    table(runs.nlargest(10, "seconds"), **SIZE, seed="Seed", **PROOF)


def colours(options: Namespace) -> Iterator[Record]:
    X = load_sample_image("china.jpg").reshape(-1, 3) / 255
    return (solve(suites.Instance("china.jpg", X, k), 60) for k in _COLOUR_TARGETS)


def report_colours(runs: pd.DataFrame) -> None:
    print("The pixels of scikit-learn's china.jpg, with a limit of a minute.")
    figures()
    for k, gap in zip(runs["k"], runs["gap"], strict=True):
        at_most(f"Gap for k={k}, in percent", 100 * gap, _COLOUR_TARGETS[k])
    table(runs, **SIZE, cost="Cost", **PROOF)


def yeast(options: Namespace) -> Iterator[Record]:
    [limited] = (instance for instance in suites.balanced(options.data) if instance.name == "yeast")
    yield solve(suites.Instance("yeast", limited.X, 10), 60)


def report_yeast(runs: pd.DataFrame) -> None:
    print("UCI's yeast without limits on the sizes, for a minute.")
    figures()
    at_most("Gap, in percent", 100 * runs["gap"].max(), 0.1)
    table(runs, **SIZE, cost="Cost", **PROOF)


def constrained(options: Namespace) -> Iterator[Record]:
    for instance in suites.constrained(options.data):
        yield beside_kmeans(instance, 30)
        if instance.name == "glass.ml_50_cl_50_3":
            yield beside_kmeans(replace(instance, k=7), 30)


def report_constrained(runs: pd.DataFrame) -> None:
    print(
        "Must-links (ml) and cannot-links (cl) from Piccialli, Russo Russo and Sudoso; KMeans ignores them."
    )
    print("Their 93.4704 for glass.ml_50_cl_50_3 (304 s on other hardware, 16 threads) is the cost for k=7,")
    print("while the file gives k=6, so both are here.")
    figures()
    all_of("Proven to 1e-4", proven(runs))
    table(runs.assign(cost=runs["cost"].map("{:.4f}".format)), **SIZE, cost="Cost", **PROOF, **KMEANS)


def digits(options: Namespace) -> Iterator[Record]:
    yield beside_kmeans(suites.Instance("digits", load_digits().data, 10), 120)


def report_digits(runs: pd.DataFrame) -> None:
    print("Images of handwritten digits, unscaled, with default settings.")
    figures()
    all_of("Proven within 120 s", proven(runs))
    at_most("Memory, in n x n double matrices", (1e6 * runs["added_mb"] / (8 * runs["n"] ** 2)).max(), 10)
    table(runs, **SIZE, cost="Cost", **PROOF, kmeans_cost="KMeans cost", **KMEANS)
