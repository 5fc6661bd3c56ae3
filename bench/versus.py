"""This build against another, side by side, on the reference suites.

    python bench/versus.py DATA OTHER/bin/python

Each build runs in a process of its own, and they take turns on every instance.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd

import suites
from report import geometric_mean, header, row
from timing import best_times, once, solver

ROUNDS = 3  # turns for each instance under a second; the least time counts


def serve(options: argparse.Namespace) -> None:
    instances = {name: list(getattr(suites, name)(options.data)) for name in options.suites}
    for line in sys.stdin:
        name, number = line.split()
        job = solver(instances[name][int(number)], time_limit=options.time_limit, n_threads=2)
        result, seconds = once(job)
        if seconds < 0.05:
            seconds = best_times(job, seconds=0.05)[0]
        print(json.dumps([seconds, result.status == "optimal"]), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("other", help="a Python that has the other build installed")
    parser.add_argument("--suites", nargs="+", default=["paper", "general", "planar"])
    parser.add_argument("--time-limit", type=float, default=120)
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        return serve(options)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    builds = [
        subprocess.Popen([python, __file__, *sys.argv[1:], "--serve"], env=os.environ | extra, **pipes)
        for python, extra in ((sys.executable, {}), (options.other, {"PYTHONPATH": ""}))
    ]

    def ask(build: subprocess.Popen, request: str) -> list:
        print(request, file=build.stdin, flush=True)
        return json.loads(build.stdout.readline())

    header(
        "Suite",
        "Instances",
        "Proven",
        "Proven by the other",
        "Time over the other's, geometric mean",
        "Worst",
    )
    for name in options.suites:
        records = []
        for number, instance in enumerate(getattr(suites, name)(options.data)):
            turns = []
            while len(turns) < ROUNDS and not (turns and turns[0][0] > 1):
                turns.append([value for build in builds for value in ask(build, f"{name} {number}")])
            records.append(pd.DataFrame(turns).min())
            print(instance.name, instance.k, *records[-1], file=sys.stderr)
        ours, proven, theirs, also = pd.DataFrame(records).astype(float).to_numpy().T
        ratios = pd.Series(ours / theirs)
        row(name, len(ours), int(proven.sum()), int(also.sum()), geometric_mean(ratios), ratios.max())


if __name__ == "__main__":
    main()
