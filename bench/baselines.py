"""Sections that set mssc against other solvers, and its own settings against each other."""

import importlib
import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import mssc
import suites
from proofs import SIZE, proven
from report import all_of, at_least, at_most, figures, geometric_mean, row, table
from suites import Instance
from timing import Record, once, solve, solver, timed


def _paper_and_general(options: Namespace) -> Iterator[Instance]:
    return chain(suites.paper(options.data), suites.general(options.data))


def prototype(options: Namespace) -> Iterator[Record]:
    sys.dont_write_bytecode = True  # the folder is not ours
    sys.path.append(str(options.prototype))
    bound = importlib.import_module("sdp_bound").bound
    every, limit = (1, 60) if options.full else (3, 10)
    for instance in islice(_paper_and_general(options), 0, None, every):
        best = solver(instance, time_limit=limit)()
        try:
            with threadpool_limits(1):
                (lower, _), seconds = timed(
                    partial(bound, instance.X, instance.k, best.labels, seconds=limit)
                )
        except np.linalg.LinAlgError:
            lower = 0
        record = {"name": instance.name, "k": instance.k, "every": every, "prototype_limit": limit}
        if lower >= (1 - 1e-4) * best.objective:
            yield record | solve(instance, 2 * limit, method="sdp") | {"prototype_seconds": seconds}
        else:
            yield record | {"prototype_seconds": None}


def report_prototype(runs: pd.DataFrame) -> None:
    every, limit = runs[["every", "prototype_limit"]].max()
    closed = runs.dropna(subset="prototype_seconds")
    speed = closed["prototype_seconds"] / closed["seconds"]
    print("The prototype is the root bound alone, in NumPy with C++ kernels, and is not part of the project.")
    print('It runs on one thread and is given the best clustering; `method="sdp"` has two and must find it.')
    tried = "all" if every == 1 else f"one in {every}"
    print(f"It was tried on {tried} of the paper and general instances, and closed {len(closed)} of those")
    print(f"{len(runs)} within {limit} s. Only these count.")
    figures()
    all_of("Proven by mssc", proven(closed))
    at_least("Times faster, geometric mean", geometric_mean(speed), 8)
    row("Least and most", f"{speed.min():.1f}, {speed.max():.1f}", "")


def _relaxation_by_scs(X: np.ndarray, k: int) -> float:
    import cvxpy as cp

    X = X - X.mean(axis=0)
    total = np.sum(X**2)
    Z = cp.Variable((len(X), len(X)), PSD=True)
    share = 1 - cp.sum(cp.multiply(X @ X.T / total, Z))
    problem = cp.Problem(cp.Minimize(share), [Z >= 0, cp.sum(Z, axis=1) == 1, cp.trace(Z) == k])
    return total * problem.solve(cp.SCS, time_limit_secs=60)


def scs(options: Namespace) -> Iterator[Record]:
    _relaxation_by_scs(np.eye(3), 2)  # so that imports are not timed
    for instance in suites.paper(options.data):
        if (instance.name, instance.k) in [("iris", 3), ("sonar", 3), ("ecoli", 8)]:
            ours = solve(instance, 60, method="sdp")
            value, seconds = once(partial(_relaxation_by_scs, instance.X, instance.k))
            yield ours | {"scs_value": value, "scs_seconds": seconds}


def report_scs(runs: pd.DataFrame) -> None:
    print(
        "CVXPY with SCS, at its default accuracy, solves the Peng-Wei relaxation without cuts, which leaves"
    )
    print('a gap. mssc runs the whole proof with `method="sdp"`.')
    runs = runs.assign(speed=runs["scs_seconds"] / runs["seconds"], left=1 - runs["scs_value"] / runs["cost"])
    figures()
    at_least("Times faster, geometric mean", geometric_mean(runs["speed"]), 30)
    theirs = {"left": "Gap that SCS leaves", "scs_seconds": "SCS (s)"}
    table(runs, **SIZE, gap="Gap", seconds="Seconds", **theirs, speed="Times faster")


def methods(options: Namespace) -> Iterator[Record]:
    for instance in _paper_and_general(options):
        auto = solve(instance, 120)
        better = 2 * auto["seconds"] + 1
        # Auto's choice goes first, so that the other method need only run until it has clearly lost.
        for method in sorted(["sdp", "center"], key=lambda name: name != auto["method"]):
            forced = solve(instance, 1.2 * better + 0.05, method=method)
            if forced["status"] == "optimal":
                better = min(better, forced["seconds"])
        yield auto | {"better_seconds": better}


def report_methods(runs: pd.DataFrame) -> None:
    print('`method="auto"` against the faster of `"sdp"` and `"center"`, on the paper and general instances.')
    print("A forced method counts as at most twice auto's time plus a second.")
    runs = runs.assign(ratio=runs["seconds"] / runs["better_seconds"])
    figures()
    at_most("Auto's time over the better method's, geometric mean", geometric_mean(runs["ratio"]), 1.5)
    all_of(
        "Within 3 times the better method plus 50 ms", runs["seconds"] <= 3 * runs["better_seconds"] + 0.05
    )
    print("\nThe worst choices:")
    times = {"seconds": "Auto (s)", "better_seconds": "Better method (s)", "ratio": "Ratio"}
    table(runs.nlargest(3, "ratio"), **SIZE, method="Method", **times)


def line(options: Namespace) -> Iterator[Record]:
    import ckmeans
    import kmeans1d

    rng = np.random.default_rng(0)
    for shape in ("normal", "lognormal"):
        x = getattr(rng, shape)(size=1_000_000)
        ours = solve(Instance(shape, x[:, None], 10), 60)
        groups, ckmeans_seconds = timed(partial(ckmeans.ckmeans, x, 10))
        yield ours | {
            "ckmeans_cost": sum(len(group) * group.var() for group in groups),
            "ckmeans_seconds": ckmeans_seconds,
            "kmeans1d_seconds": timed(partial(kmeans1d.cluster, x, 10))[1],
        }
    W = rng.standard_t(4, (4096, 4096))
    result, seconds = once(partial(mssc.solve_rows, W, 16))
    costs, ckmeans_seconds = 0.0, 0.0
    for values in W:
        groups, spent = once(partial(ckmeans.ckmeans, values, 16))
        costs += sum(len(group) * group.var() for group in groups)
        ckmeans_seconds += spent
    ours = {"name": "`solve_rows`, 4,096 rows", "n": 4096, "d": 1, "k": 16, "cost": result.objectives.sum()}
    yield ours | {"seconds": seconds, "ckmeans_cost": costs, "ckmeans_seconds": ckmeans_seconds}


def report_line(runs: pd.DataFrame) -> None:
    print("The PyPI packages `ckmeans` and `kmeans1d` are exact too, and give no certificate.")
    faster = runs[["ckmeans_seconds", "kmeans1d_seconds"]].min(axis=1)
    figures()
    all_of("Same cost as `ckmeans`, to 1e-9", (runs["cost"] / runs["ckmeans_cost"] - 1).abs() <= 1e-9)
    at_most("Time over the faster package's, at worst", (runs["seconds"] / faster).max(), 0.5)
    theirs = {"ckmeans_seconds": "`ckmeans` (s)", "kmeans1d_seconds": "`kmeans1d` (s)"}
    table(runs, name="Data", n="n", k="k", gap="Gap", seconds="Seconds", **theirs)
