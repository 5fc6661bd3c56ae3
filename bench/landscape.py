"""`mssc.landscape` on the paper's 11 available data sets: its time, and the figures behind each finding."""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import procrustes
from scipy.spatial.distance import squareform

import mssc
from mssc.studies.criteria import CRITERIA
from mssc.studies.landscape import Landscape
from mssc.studies.landscape.distances import distance_matrix
from report import header, row

SMALL_SETS = ["dermatology", "glass", "heart-statlog", "iono", "iris", "wine"]
NAME = dict(enumerate((criterion.name for criterion in CRITERIA), 1))

Findings = Iterator[tuple[str, object]]


def listed(values: pd.Series) -> str:
    return ", ".join(f"{name} {value:.2f}" for name, value in values.items())


def structure(paper: Landscape) -> Findings:
    D = paper.distances
    from_others = (D.sum() / (len(D) - 1)).sort_values()

    def span(*numbers: int) -> str:
        distances = [D.at[NAME[a], NAME[b]] for a, b in combinations(numbers, 2)]
        return f"{min(distances):.2f} to {max(distances):.2f}"

    yield "Sammon stress", f"{paper.stress:.4f}"
    yield "Median distance", f"{np.median(squareform(D)):.2f}"
    yield "Farthest from the others", listed(from_others[::-1][:6])
    yield "Nearest the others", listed(from_others[:3])
    for name in ("k-means", "chameleon-I2"):
        yield f"{name} from the others", f"{from_others[name]:.2f}, rank {from_others.rank()[name]:.0f}"
    offsets = np.hypot(paper.maps["sammon_x"], paper.maps["sammon_y"])
    yield "k-means from the map's centre", f"rank {offsets.rank()['k-means']:.0f}"
    for name in ("single-link", "k-means"):
        yield f"Nearest to {name}", listed(D[name].drop(name).nsmallest(4))
    yield "chameleon-G1 from single-link", f"{D.at['chameleon-G1', 'single-link']:.2f}"
    for numbers in [(6, 8, 9, 10), (18, 20, 25, 26), (18, 20, 25, 26, 27, 28), (31, 32, 33, 34)]:
        yield f"Within {numbers}", span(*numbers)
    yield "cluto-I1 from", listed(D["cluto-I1"][["cluto-G1", "chameleon-I1"]])
    for leader, members in paper.groups.items():
        yield f"Group of {leader}", " ".join(paper.numbers[name] for name in members)
    family = np.array([criterion.family for criterion in CRITERIA])
    alike, distances = squareform(family[:, None] == family, checks=False), squareform(D)
    yield "Within and between families", f"{distances[alike].mean():.2f}, {distances[~alike].mean():.2f}"
    first_look = D.loc[np.isin(family, ["k-means", "graph", "linkage"])].min()
    yield "Farthest from k-means, graphs and linkages", listed(first_look.nlargest(3))


def other_views(paper: Landscape) -> Findings:
    vi = paper.view(distance="vi")
    correlation = np.corrcoef(squareform(paper.distances), squareform(vi.distances))[0, 1]
    yield "Correlation with variation of information", f"{correlation:.2f}"
    maps = {"variation of information": vi.maps.filter(like="sammon")}
    maps |= {method: paper.maps.filter(like=method) for method in ("classical", "indscal")}
    for title, points in maps.items():
        yield f"Procrustes fit, {title}", f"{1 - procrustes(paper.maps.filter(like='sammon'), points)[2]:.2f}"


def experiments(result: Landscape) -> Findings:
    for experiment, steps in result.paths.groupby("experiment"):
        strays = steps.groupby("criterion")["mean_distance"].mean().sort_values()
        yield f"{experiment}: farthest from the others", listed(strays[::-1][:6])
        ranks = strays.rank()[["k-means", "complete-link", *(NAME[number] for number in range(31, 35))]]
        yield f"{experiment}: rank from the centre", ", ".join(f"{n} {r:.0f}" for n, r in ranks.items())
        found = [labels for name, labels in result.partitions.items() if experiment in name]
        start = distance_matrix(found[0], list(NAME.values()), "ari")
        yield f"{experiment}: the same as k-means at first", (start[28] == 0).sum()
        gaps = (distance_matrix(labels, [NAME[1], NAME[3]], "ari")[0, 1] for labels in found)
        yield f"{experiment}: full from diagonal mixture", " ".join(f"{gap:.2f}" for gap in gaps)


def landmarks(result: Landscape) -> Findings:
    for name in ("optimum", "truth"):
        yield f"Nearest to {name}", listed(result.distances[name].drop(name).nsmallest(3))
    yield "Optimum from truth", f"{result.distances.at['optimum', 'truth']:.2f}"
    runs = result.runs[result.runs["dataset"].isin(result.datasets)].set_index(["criterion", "dataset"])
    for job in runs.loc["optimum"].itertuples():
        excess = runs.loc["k-means", job.Index]["cost"] / job.cost - 1
        yield f"Optimum of {job.Index}", f"{job.status}, gap {job.gap:.3%}; k-means costs {excess:.3%} more"
    yield "Failed jobs", (result.runs["status"] == "failed").sum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds paper/ and landscape/")
    parser.add_argument("--out", type=Path, default="build/landscape", help="the folder for the report")
    parser.add_argument("--time-limit", type=float, default=30, help="seconds for each exact solve")
    arguments = parser.parse_args()
    files = [arguments.data / "paper" / f"{name}.arff" for name in SMALL_SETS]
    files += sorted((arguments.data / "landscape").glob("*.arff"))
    started = time.perf_counter()
    result = mssc.landscape(files, arguments.out, synthetic=True, time_limit=arguments.time_limit)
    print(f"{len(files)} data sets, both experiments and the report: {time.perf_counter() - started:.0f} s.")
    paper = replace(result, families={name: result.families[name] for name in NAME.values()})
    header("Figure", "Value")
    for findings in (structure(paper), other_views(paper), experiments(paper), landmarks(result)):
        for title, value in findings:
            row(title, value)


if __name__ == "__main__":
    main()
