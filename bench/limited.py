"""Sections on size limits, capacities, fairness and outliers."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris, load_wine

import mssc
import suites
from proofs import SIZE, proven
from report import all_of, at_least, figures, percent, table
from suites import Instance
from timing import Record, solver, timed

_LIMIT = 120
_PATIENCE = 20  # seconds, after which a balanced solve is stopped if its gap is in this range:
_UNPROMISING = (5e-4, 0.01)


def _record(instance: Instance, limit: float, enough: Callable[[mssc.Progress], bool]) -> Record:
    result, seconds = timed(solver(instance, time_limit=limit, callback=enough))
    history = result.history
    gaps = 1 - history["lower_bound"] / history["objective"]
    record = {"name": instance.name, "n": len(instance.X), "d": instance.X.shape[1], "k": instance.k}
    record |= {"method": result.method, "status": str(result.status), "cost": result.objective}
    record |= {"best_known": instance.best_known, "bound": result.lower_bound, "gap": result.gap}
    record |= {
        "nodes": result.nodes,
        "root_gap": gaps[history["nodes"] <= 1].min(initial=1),
        "seconds": seconds,
    }
    print(record, file=sys.stderr)
    return record


def balanced(options: Namespace) -> Iterator[Record]:
    def enough(now: mssc.Progress) -> bool:
        return now.runtime > _PATIENCE and _UNPROMISING[0] < now.gap < _UNPROMISING[1]

    return (_record(instance, _LIMIT, enough) for instance in suites.balanced(options.data))


def report_balanced(runs: pd.DataFrame) -> None:
    low, high = _UNPROMISING
    print(f"`balanced=True`, for up to {_LIMIT} s, or {_PATIENCE} s if the gap is {low:.2%} to {high:.0%}.")
    print("The published costs are heuristic, from Martin-Santamaria and others, and have three digits.")
    figures()
    all_of(
        "Published cost reached", runs["cost"].map(lambda cost: float(f"{cost:.2e}")) <= runs["best_known"]
    )
    at_least("Proven to 1e-4", proven(runs).sum(), 12)
    all_of("Proven to 1%", runs["gap"] <= 0.01)
    _table(runs)


def _table(runs: pd.DataFrame, **more: str) -> None:
    shown = runs.assign(
        cost=runs["cost"].map("{:.7g}".format), gap=percent(runs["gap"]), root_gap=percent(runs["root_gap"])
    )
    titles = {"cost": "Cost", "method": "Method", "root_gap": "Root gap", "gap": "Gap", "nodes": "Nodes"}
    table(shown, **SIZE, **titles, seconds="Seconds", **more)


def _cases(data: Path) -> Iterator[tuple[Instance, float, float]]:
    """Each with the gap and the seconds that it should take at most."""
    rng = np.random.default_rng(0)

    def own_sizes(name: str, X: np.ndarray, sizes: list[int]) -> Instance:
        return Instance(
            f"{name}, class sizes", X, len(sizes), constraints={"size_min": sizes, "size_max": sizes}
        )

    yield own_sizes("iris", load_iris().data, [50, 50, 50]), 1e-4, 0.2
    yield own_sizes("wine", load_wine().data, [59, 71, 48]), 1e-4, _LIMIT
    yield own_sizes("seeds", mssc.read(data / "general/seeds.txt").X, [70, 70, 70]), 1e-4, _LIMIT
    yield own_sizes("glass", mssc.read(data / "paper/glass.arff").X, [70, 76, 17, 13, 9, 29]), 1e-4, _LIMIT
    cities = rng.permutation(mssc.read(data / "planar/u1060.txt").X)[:800]
    for name, X in (("uniform", rng.random((800, 2))), ("cities", cities)):
        demand = np.ceil(rng.lognormal(2, 0.7, 800))
        within = {"demand": demand, "size_min": 0.9 * demand.sum() / 12, "size_max": 1.1 * demand.sum() / 12}
        yield Instance(f"{name}, balanced", X, 12, constraints={"balanced": True}), 0.01, 30
        yield Instance(f"{name}, demand within 10%", X, 12, constraints=within), 0.01, 30
    bank = pd.read_csv(data / "balanced/bank.csv")[:1000]
    fair = {"groups": bank.pop("marital"), "fairness": 0.9}
    for k in (3, 4, 5):
        yield (
            Instance("bank, fairness 0.9", suites.standardised(bank.to_numpy(float)), k, constraints=fair),
            0.005,
            _LIMIT,
        )
    for k in (5, 12):
        X = np.vstack(
            [suites.mixture(4950, 2, k, 8).X, rng.uniform(40, 200, (50, 2)) * rng.choice([-1, 1], (50, 2))]
        )
        yield Instance("mixture, 1% outliers", X, k, constraints={"outliers": 0.01}), 1e-4, _LIMIT
    wine = suites.standardised(load_wine().data)
    yield Instance("wine, standardised, 5 outliers", wine, 3, constraints={"outliers": 5}), 1e-4, _LIMIT
    pendigits = np.load(data / "real/pendigits.npz")["X"].astype(float)
    yield Instance("pendigits, 1% outliers", pendigits, 10, constraints={"outliers": 0.01}), 0.01, 30
    yield Instance("pendigits, at most 1,500", pendigits, 10, constraints={"size_max": 1500}), 0.01, 30
    yield (
        Instance("uniform, balanced", rng.random((100_000, 2)), 10, constraints={"balanced": True}),
        0.01,
        30,
    )


def limited(options: Namespace) -> Iterator[Record]:
    for instance, gap, seconds in _cases(options.data):
        record = _record(instance, max(seconds, 30), lambda now, gap=gap: 1e-4 < gap > now.gap)
        yield record | {"wanted": gap, "allowed": seconds}


def report_limited(runs: pd.DataFrame) -> None:
    print("Each solve is stopped once it has the wanted gap.")
    figures()
    all_of("Gap reached in time", (runs["gap"] <= runs["wanted"]) & (runs["seconds"] <= runs["allowed"]))
    _table(runs.assign(wanted=percent(runs["wanted"])), wanted="Wanted", allowed="Within (s)")
