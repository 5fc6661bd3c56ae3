"""Reading a large table and writing it back with its clusters, beside pandas doing the same.

Usage: python bench/files.py [--rows N] [--only WORD]
"""

import argparse
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import mssc
from mssc.cli import problem, saving
from mssc.cli.commands import make_parser
from report import header, row
from timing import best_times

READERS = {".csv": pd.read_csv, ".parquet": pd.read_parquet}
ROUTES = [(".csv", ".csv"), (".parquet", ".parquet"), (".csv", ".parquet"), (".parquet", ".csv")]


def tables(n: int) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(0)
    customers = pd.DataFrame(
        {
            "id": rng.permutation(n),
            "region": rng.choice(["north", "south", "east", "west"], n),
            "plan": rng.choice(["basic", "plus", "family, large"], n),
            "age": rng.integers(18, 90, n),
            "visits": rng.poisson(40, n),
            "spend": rng.lognormal(4, 1, n).round(2),
            "score": np.where(rng.random(n) < 0.02, np.nan, rng.normal(size=n).round(4)),
        }
    )
    return {
        "customers: an id, 2 texts, 4 numbers, some missing": customers,
        "2 columns of small whole numbers": pd.DataFrame(rng.integers(0, 1000, (n, 2)), columns=["a", "b"]),
    }


def write(table: pd.DataFrame, path: Path) -> None:
    (table.to_csv if path.suffix == ".csv" else table.to_parquet)(path, index=False)


def with_pandas(source: Path, target: Path, labels: np.ndarray) -> None:
    write(READERS[source.suffix](source).assign(cluster=labels), target)


def with_mssc(source: Path, target: Path, labels: np.ndarray) -> None:
    """All that `mssc solve --table` does before and after the solve."""
    stated = problem.state(make_parser().parse_args(["solve", str(source)]))
    new = {"cluster": labels[stated.data.rows]}
    saving.of_labels(stated.reading.table, stated.data, new)["table"](target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--only", default="", help="run the jobs that have this in their name")
    args = parser.parse_args()
    warnings.simplefilter("ignore", mssc.ReadWarning)
    rng = np.random.default_rng(1)
    labels = rng.integers(0, 8, args.rows, dtype=np.int32)

    def compare(name: str, table: pd.DataFrame, source: Path, *jobs: partial[object]) -> None:
        if args.only in name:
            if not source.exists():
                write(table, source)
            ours, theirs = best_times(*jobs)
            row(name, ours, theirs, ours / theirs)

    header("Job", "mssc, s", "pandas, s", "Ratio (target: 2)")
    with tempfile.TemporaryDirectory() as folder:
        for number, (name, table) in enumerate(tables(args.rows).items()):
            for old, new in ROUTES:
                files = Path(folder, f"in{number}{old}"), Path(folder, f"out{new}")
                jobs = (partial(way, *files, labels) for way in (with_mssc, with_pandas))
                compare(f"{old} to {new}, {name}", table, files[0], *jobs)
        for name, values in {
            "fractions": rng.normal(size=(20, 50_000)),
            "counts": rng.poisson(30, (20, 50_000)),
        }.items():
            wide = pd.DataFrame(values).add_prefix("gene")
            path = Path(folder, f"{name}.csv")
            jobs = (partial(reader, path) for reader in (mssc.read, pd.read_csv))
            compare(f"reading 20 rows of 50,000 {name}", wide, path, *jobs)


if __name__ == "__main__":
    main()
