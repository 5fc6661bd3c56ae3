"""Two threads against one, and the share of each solve that more cores cannot shorten."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits, load_sample_image

import mssc
import suites
from mssc import _core
from report import all_of, at_least, at_most, figures, geometric_mean, percent, table
from suites import Instance, mixture
from texts import zipf_tfidf
from timing import Record, best_times, solver

CORES = 16
Solve = Callable[..., mssc.Result]


def solves(data: Path) -> Iterator[tuple[str, Solve]]:
    """Each ends at a gap or a count of nodes, so it does the same work at any speed."""
    listed = chain(suites.general(data), suites.planar(data), suites.real(data))
    known = {(instance.name, instance.k): instance for instance in listed}
    [vehicle] = (instance for instance in suites.balanced(data) if instance.name == "vehicle")
    rng = np.random.default_rng(0)
    noise, column = rng.normal(size=(80, 20)), rng.lognormal(size=(10**6, 1))
    colours = load_sample_image("flower.jpg").reshape(-1, 3).astype(float)
    equal = mixture(100_000, 5, 8, spread=1)
    equal.constraints = {"balanced": True}
    for kind, instance, options in [
        ("SDP root", known["car_prep", 4], {}),
        ("SDP root", Instance("digits", load_digits().data, 10), {"gap": 3e-3, "method": "sdp"}),
        ("SDP tree", Instance("noise 80 x 20", noise, 4), {"node_limit": 200, "method": "sdp"}),
        ("center, large", mixture(10**6, 2, 6), {}),
        ("center, large", Instance("flower.jpg", colours, 8), {}),
        ("center tree", known["u2152", 20], {}),
        ("center tree", known["rl5934", 60], {"node_limit": 30}),
        ("subsets", known["segment, standardised", 7], {"gap": 1e-3}),
        ("subsets", known["pendigits", 10], {"gap": 0.02}),
        ("heuristic", mixture(10**6, 10, 20, spread=1), {"node_limit": 0}),
        ("heuristic", mixture(10**6, 3, 30), {"node_limit": 0}),
        ("equal sizes", vehicle, {"gap": 1e-3}),
        ("equal sizes", equal, {"node_limit": 0}),
        ("one column", Instance("lognormal 1000000 x 1", column, 16), {}),
        ("sparse", Instance("Zipf text", zipf_tfidf(0, n=5000), 10), {}),
    ]:
        yield f"{kind}: {instance.name}", solver(instance, **options)


def serial_share(solve: Solve) -> float:
    """By Amdahl's law, from the time that `CORES` cores would take. Idle cores in a loop count as serial."""
    started = time.process_time()
    _core.start_metering(CORES)
    solve(n_threads=CORES)
    saved = _core.stop_metering()
    return 1 - saved / (time.process_time() - started) * CORES / (CORES - 1)


def speed_ups(options: Namespace) -> Iterator[Record]:
    for name, solve in solves(options.data):
        share = serial_share(solve)  # also the first use of the memory, so that neither side pays for it
        one, two = best_times(*(partial(solve, n_threads=count) for count in (1, 2)), seconds=4, rounds=1)
        yield {"name": name, "seconds": two, "one_thread_seconds": one, "serial_share": share}


def report(runs: pd.DataFrame) -> None:
    print("One thread and two take turns for at least 4 s, and the least times count.")
    print(f"The serial share is what {CORES} cores could not share, even if sharing cost nothing.")
    runs = runs.assign(
        speed=runs["one_thread_seconds"] / runs["seconds"], serial=percent(runs["serial_share"])
    )
    figures()
    at_least("Times faster, geometric mean", geometric_mean(runs["speed"]), 1.7)
    all_of("Not slower", runs["speed"] >= 1)
    at_most("Largest serial share, percent", 100 * runs["serial_share"].max(), 10)
    times = {"one_thread_seconds": "One thread (s)", "seconds": "Two (s)", "speed": "Times faster"}
    table(runs, name="Solve", **times, serial="Serial share")
