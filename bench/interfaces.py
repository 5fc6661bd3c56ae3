"""What the estimator, the command line, the reader and the sweep cost, each beside its yardstick.

Usage: python bench/interfaces.py DATA_FOLDER [--only PART]
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import mssc
from report import header, row
from timing import best_times

Pair = tuple[str, Callable[[], object], str, Callable[[], object], str]  # ours, the yardstick, the target


def estimator(data: Path) -> Iterator[Pair]:
    for name, k in [("insect", 3), ("iris", 3), ("sonar", 2)]:
        X = mssc.read(data / "paper" / f"{name}.arff").X
        fit = partial(mssc.ExactKMeans(k).fit, X)
        yield f"`ExactKMeans.fit`, {name}", fit, "`solve`", partial(mssc.solve, X, k), "1.1, or 2 ms more"


def command(data: Path) -> Iterator[Pair]:
    def python(*arguments: str) -> Callable[[], object]:
        return partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)

    ours = python("-m", "mssc", "solve", str(data / "paper" / "iris.arff"), "-k", "3")
    yield (
        "`mssc solve`, iris",
        ours,
        "`import sklearn.cluster`",
        python("-c", "import sklearn.cluster"),
        "1.5",
    )


def reader(data: Path) -> Iterator[Pair]:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1_000_000, 4)), columns=list("abcd"))
    tables = {
        "4 columns of 17 digits": frame,
        "2 columns of 3 digits": frame[["a", "b"]].round(2),
        "4 columns and a class": frame.round(4).assign(species=rng.choice(["oak", "ash", "elm"], len(frame))),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, table in tables.items():
            table.to_csv(path, index=False)
            ours, theirs = partial(mssc.read, path), partial(pd.read_csv, path)
            yield f"`read`, a million rows, {name}", ours, "`pandas.read_csv`", theirs, "2"


def sweep(data: Path) -> Iterator[Pair]:
    def separately(X: np.ndarray, ks: range) -> None:
        for k in ks:
            mssc.solve(X, k)

    for name in [
        "paper/iris.arff",
        "paper/wine.arff",
        "paper/ecoli.arff",
        "paper/sonar.arff",
        "planar/u1060.txt",
    ]:
        job = mssc.read(data / name).X, range(2, 7)
        ours, theirs = partial(mssc.sweep, *job, gap=1e-4), partial(separately, *job)
        yield f"`sweep`, {Path(name).stem}, k = 2 to 6", ours, "separate solves", theirs, "1"


def main() -> None:
    parts = {part.__name__: part for part in (estimator, command, reader, sweep)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()
    header("Job", "ms", "Yardstick", "ms", "Ratio", "Target")
    for part in [parts[args.only]] if args.only else parts.values():
        for name, job, other, yardstick, target in part(args.data):
            ours, theirs = (1000 * seconds for seconds in best_times(job, yardstick))
            row(name, ours, other, theirs, ours / theirs, target)


if __name__ == "__main__":
    main()
