"""The report of `mssc.study`."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from ... import plot
from ..._wording import percent, proven
from ..data import Data, labels_table
from ..report import Figure, Report
from ..running import add_troubles, what_is_proven
from .result import MEASURES, OFFSETS, OPTIMUM, StudyTables

COLOURS = ["#1b6ca8", "#7fb3d9", "#f0c48a", "#c8553d"]


def write(study: StudyTables, out: str | os.PathLike[str]) -> Path:
    report = Report(out, "study", study.datasets.values())
    labels = {name: {f"k={k}": found[k] for k in found} for name, found in study.labels.items()}
    report.csv("scores", study.scores)
    report.csv("best-k", study.best_k)
    report.csv("summary", study.summary)
    report.csv("labels", labels_table(study.datasets.values(), labels))
    solves = study.runs[study.runs["kind"] == OPTIMUM]
    report.finding(study.conclusion)
    report.text(
        f"{what_is_proven(solves)} "
        "This study asks how well the best possible k-means clustering matches the known classes. "
        'After Bautista, Hrga, Povh and Zhao, "Ground truth clustering is not the optimum clustering".'
    )
    add_troubles(report, study.skipped, study.problems)
    report.heading("At the true k")
    report.text("The cost ratio is the classes' sum of squares over that of the best clustering found.")
    if study.tolerance is not None:
        report.text(
            "The distance is the share of the rows in which that clustering differs from the classes. No "
            f"clustering within {percent(study.tolerance)} of its cost differs from it in more than the "
            "radius, and one was found that differs in the share under rival."
        )
    report.table(study.overview.rename(columns=MEASURES))
    if len(study.summary):
        report.heading("Which measure finds the true k?")
        report.text("The number of data sets on which a measure's best k is this far from the true k.")
        report.figure("summary", _summary_figure(study.summary), "Each measure's distance from the true k")
    report.heading("Each data set")
    report.text("Each measure's best k is highlighted: the highest score, or the lowest for Davies-Bouldin.")
    for number, data in enumerate(study.datasets.values(), 1):
        _add_dataset(report, study, data, number)
    report.method(study.seed)
    return report.write("Optimum against ground truth")


def _add_dataset(report: Report, study: StudyTables, data: Data, number: int) -> None:
    report.heading(data.name, 3)
    if data.notes:
        report.text(f"Reading: {'; '.join(data.notes)}.")
    table = study.scores[study.scores["dataset"] == data.name]
    marked = [(index, MEASURES[m]) for index, measures in table["best_for"].items() for m in measures.split()]
    table = table.assign(status=table["status"].where(table["kind"] == OPTIMUM))
    report.table(table[["kind", "k", "cost", "gap", "status", *MEASURES]].rename(columns=MEASURES), marked)
    if found := study.labels[data.name]:
        k = min(found, key=lambda k: abs(k - data.n_classes))
        gaps = table.loc[(table["k"] == k) & (table["status"] == "optimal"), "gap"]
        title = proven(gaps.max()).capitalize() if len(gaps) else "Best found"
        figure = _pair_figure(data, found[k], f"{title}, k = {k}")
        report.figure(f"{number:02}-{data.name}", figure, f"The classes of {data.name} beside its clusters")


def _matching_order(truth: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Colours go by first appearance, so a row shared by each class and its closest cluster comes first."""
    pairs = zip(*linear_sum_assignment(contingency_matrix(truth, labels), maximize=True), strict=True)
    leads = np.concatenate([np.flatnonzero((truth == i) & (labels == j))[:1] for i, j in pairs])
    return np.append(leads, np.delete(np.arange(len(truth)), leads))


def _pair_figure(data: Data, labels: np.ndarray, title: str) -> Figure:
    assert data.classes is not None
    figure = Figure((11, 3.8), layout="constrained")
    order = _matching_order(data.truth, labels)
    for ax, name, shown in zip(
        figure.subplots(1, 2), ("Classes", title), (data.classes, labels), strict=True
    ):
        plot.clusters(data.X[order], shown[order], feature_names=data.feature_names, ax=ax).set_title(name)
    return figure


def _summary_figure(summary: pd.DataFrame) -> Figure:
    groups = list(summary.groupby("group", sort=False))
    rows, columns = -(-len(groups) // 3), min(len(groups), 3)
    figure = Figure((3.5 + 2.5 * columns, 3.8 * rows), layout="constrained")
    for position, (group, table) in enumerate(groups):
        ax = figure.add_subplot(rows, columns, position + 1)
        counts = table.set_index("measure")[OFFSETS].reindex(list(MEASURES), fill_value=0)
        for offset, colour in zip(OFFSETS, COLOURS, strict=True):
            if summary[offset].any():
                style = {"left": counts.cumsum(axis=1)[offset] - counts[offset], "color": colour}
                bars = ax.barh(
                    list(MEASURES.values()), counts[offset], label=offset.replace("_", " "), **style
                )
                texts = [str(count or "") for count in counts[offset]]
                ax.bar_label(
                    bars, texts, label_type="center", color="white" if offset == "exact" else "black"
                )
        ax.set(title=plot.literal(group), xticks=[], frame_on=False)
        ax.invert_yaxis()
        ax.tick_params(left=False, labelleft=position % columns == 0)
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    return figure
