"""`mssc study` on the paper's 24 data sets, against its recomputed tables, and on five larger sets."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import mssc
from report import header, row

REAL = [
    "dermatology",
    "ecoli",
    "glass",
    "haberman",
    "heart-statlog",
    "iono",
    "iris",
    "sonar",
    "tae",
    "thy",
    "wine",
    "zoo",
]
COLUMNS = {
    "d_SOS": "cost",
    "AMI": "ami",
    "ARS": "ari",
    "h": "homogeneity",
    "c": "completeness",
    "NMI": "nmi",
    "FMS": "fowlkes_mallows",
    "CHC": "calinski_harabasz",
    "DBI": "davies_bouldin",
    "S": "silhouette",
}
KEYS = ["dataset", "kind", "k"]


def run_command(files: list[Path], *options: str) -> tuple[pd.DataFrame, float]:
    with tempfile.TemporaryDirectory() as out:
        started = time.perf_counter()
        command = [sys.executable, "-m", "mssc", "study", *files, "-o", out, *options]
        subprocess.run(command, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - started
        return pd.read_csv(Path(out, "study-scores.csv")), seconds


def compare_rows(folder: Path, ours: pd.DataFrame) -> None:
    theirs = pd.read_csv(folder / "tables_recomputed.csv").rename(columns=COLUMNS).set_index(KEYS)
    ours = ours.set_index(KEYS).loc[theirs.index, theirs.columns]
    same = np.isclose(ours, theirs, rtol=1e-6, atol=1e-8).all(axis=1)
    print(f"{same.sum()} of {len(same)} rows match tables_recomputed.csv in all 10 columns. The others:")
    header("Data set", "k", "Cost", "Authors' cost", "Why")
    for key in theirs.index[~same]:
        cost, published = ours.loc[key, "cost"], theirs.loc[key, "cost"]
        tie = np.isclose(cost, published, rtol=1e-9, atol=0)
        why = "another optimum" if tie else "ours is better" if cost < published else "OURS IS WORSE"
        row(key[0], key[2], f"{cost:.10g}", f"{published:.10g}", why)


def compare_summary(folder: Path, files: list[Path]) -> None:
    """Table 5 counts only the k that the paper prints, so this takes a study of its own."""
    printed = pd.read_csv(folder / "optima.csv").groupby("dataset")["k"].agg(list).to_dict()
    groups = {"real": REAL, "artificial": [file.stem for file in files if file.stem not in REAL]}
    summary = mssc.study(files, ks=printed, groups=groups).summary.set_index(["measure", "group"])
    header("Measure", "Real, off by 0/1/2", "Artificial", "table5_recomputed.csv")
    for measure, percents in pd.read_csv(folder / "table5_recomputed.csv", index_col=0).iterrows():
        counts = summary.loc[COLUMNS[measure]].loc[list(groups), "exact":"off_by_2"].to_numpy()
        same = np.allclose(100 * counts.ravel() / len(REAL), percents, atol=0.01)
        cells = ("/".join(map(str, group)) for group in counts)
        row(COLUMNS[measure], *cells, "same" if same else "DIFFERS")


def paper(folder: Path) -> None:
    files = sorted(folder.glob("*.arff"))
    table, seconds = run_command(files)
    statuses = table.loc[table["kind"] == "optimum", "status"]
    proven = f"{(statuses == 'optimal').sum()} of {len(statuses)} solves proven"
    print(f"One command on {len(files)} data sets, report included: {seconds:.1f} s, {proven}.\n")
    compare_rows(folder, table)
    compare_summary(folder, files)


def larger(folder: Path, time_limit: str) -> None:
    table, seconds = run_command(sorted(folder.glob("*.arff")), "--time-limit", time_limit)
    print(f"\nThe larger sets, {time_limit} s for each solve: {seconds:.0f} s.")
    header("Data set", "k", "Cost", "Gap", "Status", "Seconds", "Adjusted Rand")
    for job in table[table["kind"] == "optimum"].itertuples():
        row(job.dataset, job.k, f"{job.cost:.7g}", f"{job.gap:.3%}", job.status, job.seconds, job.ari)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds paper/ and landscape/")
    parser.add_argument("--only", choices=["paper", "larger"])
    parser.add_argument("--time-limit", default="10", help="seconds for each solve of the larger sets")
    arguments = parser.parse_args()
    if arguments.only != "larger":
        paper(arguments.data / "paper")
    if arguments.only != "paper":
        larger(arguments.data / "landscape", arguments.time_limit)


if __name__ == "__main__":
    main()
