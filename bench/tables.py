"""Sections on real tables of thousands of rows and more, where the subset bound does most of the work."""

import importlib
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import mssc
import suites
from proofs import KMEANS, SIZE, proven
from report import all_of, at_least, at_most, figures, geometric_mean, percent, row, table
from suites import Instance
from timing import Record, beside_kmeans, once, solver

_LIMIT = 120
_HOPEFUL = 1e-3  # a solve with a wider gap after 30 s is stopped, and counts as unproven
_HARDEST = {("letter", 26), ("electric", 3)}  # no structure to speak of; these may stay under 3%
_SAMPLED = 6  # of the prototype's subsets, from which its time is estimated


def _gaps(result: mssc.Result) -> np.ndarray:
    return 1 - result.history["lower_bound"] / result.history["objective"]


def _gap_after(result: mssc.Result, seconds: float) -> float:
    return _gaps(result)[result.history["runtime"] <= seconds].min(initial=1)


def _seconds_to(result: mssc.Result, gap: float) -> float:
    return result.history["runtime"][_gaps(result) <= gap].min(initial=np.inf)


def _prototype_seconds(options: Namespace, instance: Instance, labels: np.ndarray) -> float:
    """With the settings of the gaps that instances.csv lists for it."""
    sys.dont_write_bytecode = True  # the folder is not ours
    sys.path.append(str(options.prototype))
    prototype, X, k = importlib.import_module("subset_bound"), instance.X, instance.k
    with threadpool_limits(1):
        (rows, starts, weights), dealing = once(
            lambda: prototype.deal(X, labels, max(300, 30 * k), np.random.default_rng(0))
        )
        some = starts[: 1 + (_SAMPLED if k < 20 else 2)]
        solved = prototype.solve_subsets(X, k, labels, rows, some, weights, gap=0.004, method="sdp")
        return dealing + once(lambda: list(solved))[1] * (len(starts) - 1) / (len(some) - 1)


def _give_up(progress: mssc.Progress) -> bool:
    return progress.runtime > 30 and progress.gap > _HOPEFUL


def _check(instance: Instance, path: Path) -> Record:
    started = time.process_time()
    gap = mssc.verify(instance.X, instance.k, mssc.Certificate.load(path), n_threads=1).gap
    path.unlink()
    return {"verified_gap": gap, "verify_seconds": time.process_time() - started}


def real(options: Namespace) -> Iterator[Record]:
    """The certificates are checked last, side by side, so that nothing else runs beside a solve."""
    listed = pd.read_csv(options.data / "real" / "instances.csv")["prototype_gap_percent"] / 100
    instances, records = list(suites.real(options.data)), []
    paths = [options.work / f"real-{number}.mssc" for number in range(len(instances))]
    for instance, prototype_gap, path in zip(instances, listed, paths, strict=True):
        result = solver(instance, time_limit=_LIMIT, callback=_give_up)()
        result.certificate.save(path)
        record = {"name": instance.name, "n": len(instance.X), "d": instance.X.shape[1], "k": instance.k}
        record |= {"status": str(result.status), "cost": result.objective, "best_known": instance.best_known}
        record |= {
            "method": result.method,
            "bound": result.lower_bound,
            "gap": result.gap,
            "seconds": result.runtime,
        }
        record |= {"gap_5s": _gap_after(result, 5), "gap_30s": _gap_after(result, 30)}
        if options.prototype and prototype_gap > 0:
            record["prototype_seconds"] = _prototype_seconds(options, instance, result.labels)
            record["seconds_to_prototype_gap"] = _seconds_to(result, prototype_gap)
        print(record, file=sys.stderr)
        records.append(record)
    with ProcessPoolExecutor(options.threads) as pool:
        yield from map(dict.__or__, records, pool.map(_check, instances, paths))


def report_real(runs: pd.DataFrame) -> None:
    print(f"One solve each, for up to {_LIMIT} s, or 30 s if the gap is then over {_HOPEFUL:.1%}.")
    print("The gaps on the way come from its history. `verify` has one thread.")
    hardest = np.array([key in _HARDEST for key in zip(runs["name"], runs["k"], strict=True)])
    figures()
    all_of("Best known cost reached to 1e-5, or beaten", runs["cost"] <= runs["best_known"] * (1 + 1e-5))
    all_of("Gap under 10% after 5 s", runs["gap_5s"] < 0.1)
    all_of("Gap under 1% after 30 s (letter k=26 and electric: 3%)", runs["gap_30s"] < 0.01 + 0.02 * hardest)
    at_most("Median gap after 30 s, in percent", 100 * runs["gap_30s"].median(), 0.1)
    at_least("Proven to 1e-4", proven(runs).sum(), 9)
    all_of("Bound confirmed by `verify`", runs["verified_gap"] <= runs["gap"] + 1e-7)
    if "prototype_seconds" in runs:
        raced = runs.dropna(subset="prototype_seconds")
        all_of(
            "Reached the gap of a prototype of the subset bound", raced["seconds_to_prototype_gap"] < np.inf
        )
        speed = (raced["prototype_seconds"] / raced["seconds_to_prototype_gap"]).loc[lambda ratio: ratio > 0]
        at_least("Times sooner than it, on one thread, over those; geometric mean", geometric_mean(speed), 5)
    shown = runs.assign(**{name: percent(runs[name]) for name in ("gap_5s", "gap_30s", "gap")})
    gaps = {"gap_5s": "Gap at 5 s", "gap_30s": "At 30 s", "gap": "At the end"}
    table(shown, **SIZE, method="Method", **gaps, seconds="Seconds", verify_seconds="`verify` (s)")


def untuned(options: Namespace) -> Iterator[Record]:
    return (beside_kmeans(instance, None) for instance in suites.untuned(options.data))


def report_untuned(runs: pd.DataFrame) -> None:
    print("Tables on which no setting was tuned, with every default and so under the default budget of work.")
    figures()
    all_of("No dearer than KMeans", runs["cost"] <= runs["kmeans_cost"] * (1 + 1e-9))
    row("Longest solve, in seconds", runs["seconds"].max(), "")
    shown = runs.assign(gap=percent(runs["gap"]), excess=percent(runs["kmeans_cost"] / runs["cost"] - 1))
    columns = {"method": "Method", "status": "Status", "gap": "Gap", "seconds": "Seconds", "added_mb": "MB"}
    table(shown, **SIZE, **columns, excess="KMeans costs more by", **KMEANS)


def growth(options: Namespace) -> Iterator[Record]:
    rng = np.random.default_rng(0)
    tables = {instance.name: instance for instance in suites.real(options.data)}
    cases = [(suites.mixture(10**6, 20, 10, 1.0), 0.05)]
    cases += [(tables[f"{name}, standardised"], 0.01) for name in ("diamonds", "flights")]
    for whole, gap in cases:
        tenth = Instance(whole.name, whole.X[rng.permutation(len(whole.X))[: len(whole.X) // 10]], whole.k)
        small, large = (solver(each, gap=gap, time_limit=_LIMIT)() for each in (tenth, whole))
        record = {"name": whole.name, "n": len(whole.X), "d": whole.X.shape[1], "k": whole.k, "wanted": gap}
        yield record | {"status": str(large.status), "seconds": large.runtime, "tenth_seconds": small.runtime}


def report_growth(runs: pd.DataFrame) -> None:
    print("Each table against a random tenth of its rows, to the same gap.")
    figures()
    all_of("Gap reached within a minute", proven(runs) & (runs["seconds"] < 60))
    at_most("Time for ten times the rows, at worst", (runs["seconds"] / runs["tenth_seconds"]).max(), 12)
    table(
        runs.assign(wanted=percent(runs["wanted"])),
        **SIZE,
        wanted="Gap",
        tenth_seconds="A tenth (s)",
        seconds="All (s)",
    )
