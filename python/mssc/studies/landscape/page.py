"""The report of `mssc.landscape`."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from ..data import describe, labels_table
from ..report import Report
from ..running import add_troubles, what_is_proven
from . import figures
from .distances import TITLES
from .result import LandscapeTables
from .selection import OPTIMUM, TRUTH

EXPERIMENTS = {
    "separation": "Three Gaussians move together",
    "thinning": "Two of three Gaussians are thinned",
}


def write(result: LandscapeTables, out: str | os.PathLike[str]) -> Path:
    report = Report(out, "landscape", result.datasets.values())
    report.csv("runs", result.runs)
    report.finding(result.conclusion)
    report.text(
        "This study asks which clustering criteria give the same answers. Their partitions are compared by "
        f"{TITLES[result.distance]}, averaged over the data sets. "
        'After Jain, Topchy, Law and Buhmann, "Landscape of clustering algorithms".'
    )
    if len(solves := result.runs[result.runs["criterion"] == OPTIMUM]):
        report.text(f'For the criterion "{OPTIMUM}", {what_is_proven(solves)}')
    add_troubles(report, result.skipped, result.problems)
    if result.datasets:
        labels = labels_table(result.datasets.values(), result.partitions)
        report.csv("labels", labels.drop(columns=TRUTH, errors="ignore"))
        if result.has_map:
            _add_groups(report, result)
            _add_maps(report, result)
        report.heading("Data sets")
        counts = result.runs[["dataset", "k"]].drop_duplicates()
        report.table(counts.merge(describe(result.datasets.values())))
    if result.paths is not None:
        _add_experiments(report, result, result.paths)
    report.method(result.seed)
    return report.write("Landscape of clustering algorithms")


def _add_groups(report: Report, result: LandscapeTables) -> None:
    groups = result.group_table
    report.csv("groups", groups)
    report.csv("distances", result.distances.reset_index())
    report.heading("Groups")
    report.text("Complete link groups the criteria. A group's representative is the one nearest the others.")
    report.table(groups)
    report.figure("dendrogram", figures.dendrogram_figure(result), "Complete-link dendrogram of the criteria")


def _add_maps(report: Report, result: LandscapeTables) -> None:
    weights = pd.DataFrame(result.indscal.weights, list(result.datasets), ["weight_x", "weight_y"])
    report.csv("maps", result.maps.reset_index())
    report.csv("indscal-weights", weights.reset_index(names="dataset"))
    maps = {
        "sammon": ("Sammon's mapping", f"It keeps short distances best. Its stress is {result.stress:.4f}."),
        "classical": ("Classical scaling", "It keeps long distances best."),
        "indscal": (
            "INDSCAL",
            f"Each data set stretches the two axes in its own way. The fit is {result.indscal.fit:.0%}.",
        ),
    }
    for method, (title, text) in maps.items():
        report.heading(title)
        report.text(text)
        report.figure(method, figures.map_figure(result, method), f"{title} of the criteria")
    report.heading("Criteria")
    report.text("Each one's mean distance from the other criteria, and its distance from the landmarks.")
    D = result.distances
    table = result.maps[["number", "family", "group"]].assign(
        from_others=D.mask(np.eye(len(D), dtype=bool))[result.between_criteria.columns].mean(axis=1),
        **{f"from_{name}": D[name] for name in (OPTIMUM, TRUTH) if name in D},
    )
    report.table(table.reset_index())


def _add_experiments(report: Report, result: LandscapeTables, paths: pd.DataFrame) -> None:
    report.csv("paths", paths)
    for experiment, steps in paths.groupby("experiment"):
        report.heading(EXPERIMENTS[experiment])
        report.text(
            "Each step has its own Sammon map, turned to face the next. A path runs from the circle at "
            "the first step to the square at the last. Each panel shows one family on the same map."
        )
        report.figure(experiment, figures.paths_figure(result, steps), f"Paths of the criteria: {experiment}")
