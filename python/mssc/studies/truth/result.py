"""What `mssc.study` found, and the tables that follow from it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from ..._scores import LOWER_IS_BETTER
from ..._wording import count, listed, percent, share
from ..data import Data, describe
from ..running import problems
from .radius import RADIUS_COLUMNS

TRUTH, OPTIMUM, ALL = "truth", "optimum", "all"
REACH = 2  # how far from the number of classes k goes by default
OFFSETS = ["exact", "off_by_1", "off_by_2", "further"]
MEASURES = {
    "ami": "AMI",
    "ari": "adjusted Rand",
    "homogeneity": "homogeneity",
    "completeness": "completeness",
    "nmi": "NMI",
    "fowlkes_mallows": "Fowlkes-Mallows",
    "mutual_information": "mutual information",
    "v_measure": "V-measure",
    "calinski_harabasz": "Calinski-Harabasz",
    "davies_bouldin": "Davies-Bouldin",
    "silhouette": "silhouette",
}
UNSUPERVISED = ["calinski_harabasz", "davies_bouldin", "silhouette"]
TIE = 1e-12  # relative; scores that are equal on paper can differ by rounding


@dataclass(frozen=True, eq=False)
class StudyTables:
    """All of a `Study` that its report draws on."""

    datasets: dict[str, Data]
    skipped: dict[str, str]
    groups: dict[str, list[str]]
    runs: pd.DataFrame = field(repr=False)
    labels: dict[str, dict[int, np.ndarray]] = field(repr=False)
    seed: int
    tolerance: float | None = None

    @cached_property
    def best_k(self) -> pd.DataFrame:
        """For each data set and measure, the k that scores best. A tie goes to the smallest."""
        lines = []
        for name, runs in self.runs[self.runs["kind"] == OPTIMUM].groupby("dataset", sort=False):
            k_true = self.datasets[name].n_classes
            for measure in MEASURES:
                merit = runs.set_index("k")[measure].dropna() * (-1 if measure in LOWER_IS_BETTER else 1)
                if len(merit):
                    k = merit.index[merit >= merit.max() - TIE * abs(merit.max())].min()
                    lines.append((name, measure, k_true, k, abs(k - k_true)))
        return pd.DataFrame(lines, columns=["dataset", "measure", "k_true", "k", "offset"])

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A line for the classes and one for each k. best_for lists the measures that prefer this k."""
        best = self.best_k.groupby(["dataset", "k"])["measure"].agg(" ".join).rename("best_for")
        table = self.runs.join(best, on=["dataset", "k"])
        return table.assign(best_for=table["best_for"].where(table["kind"] == OPTIMUM).fillna(""))

    @cached_property
    def summary(self) -> pd.DataFrame:
        """For all data sets and each group: on how many each measure's best k is so far from the true k."""
        lines = []
        for group, names in ({ALL: list(self.datasets)} | self.groups).items():
            best = self.best_k[self.best_k["dataset"].isin(names)]
            for measure, offsets in best.groupby("measure", sort=False)["offset"]:
                counts = np.bincount(offsets.clip(upper=len(OFFSETS) - 1), minlength=len(OFFSETS))
                lines.append((group, measure, len(offsets), *counts))
        return pd.DataFrame(lines, columns=["group", "measure", "datasets", *OFFSETS])

    @cached_property
    def overview(self) -> pd.DataFrame:
        """For each data set: its size, and the best clustering for the true k beside the classes."""
        truth, found = (self.runs[self.runs["kind"] == kind] for kind in (TRUTH, OPTIMUM))
        both = truth[["dataset", "k", "cost"]].merge(
            found, "left", ["dataset", "k"], suffixes=("_of_classes", "")
        )
        both["cost_ratio"] = both["cost_of_classes"] / both["cost"].where(both["cost"] > 0)
        table = describe(self.datasets.values()).drop(columns="notes")
        table = table.join(both[["status", "gap", "cost_ratio", "ari", "ami"]])
        if self.tolerance is None:
            return table
        return table.join(both[RADIUS_COLUMNS].astype(float)).eval("outside = distance > radius")

    @property
    def conclusion(self) -> str:
        """What the study found, in a few sentences."""
        return " ".join(filter(None, [self._on_classes(), self.conclusion_on_radii, self._on_measures()]))

    @property
    def conclusion_on_radii(self) -> str:
        """Its part on stability. It is empty if that was not asked for."""
        if self.tolerance is None:
            return ""
        table = self.overview.dropna(subset="distance")
        outside = table[table["outside"]]
        found = f"On {len(outside)} of {count(len(table), 'data set')}, the classes lie outside the radius."
        if outside.empty:
            return found
        apart = (outside["distance"] - outside["radius"]).median()
        median = " at the median" * (len(outside) > 1)
        return (
            f"{found} There every clustering within {percent(self.tolerance)} of the best cost is proven "
            f"to differ from them, in at least {percent(apart)} of the rows{median}."
        )

    def _on_classes(self) -> str:
        solved = self.overview.dropna(subset="ari")
        if solved.empty:
            return "No data set was solved for its true number of classes."
        cheaper = solved[(solved["ari"] < 1) & ~(solved["cost_ratio"] <= 1 + TIE)]
        studied = count(len(solved), "data set")
        if cheaper.empty:
            return f"On {studied}, no k-means clustering was found that costs less than the classes."
        saving = (1 - 1 / cheaper["cost_ratio"]).fillna(1).median()  # no ratio: the clustering costs nothing
        return (
            f"On {len(cheaper)} of {studied}, the known classes are not the best k-means clustering. "
            f"There{', at the median,' * (len(cheaper) > 1)} the best one found costs {share(saving)} less, "
            f"and matches them with an adjusted Rand index of {cheaper['ari'].median():.2f} (1 is perfect)."
        )

    def _on_measures(self) -> str:
        tried = self.runs[self.runs["kind"] == OPTIMUM].groupby("dataset")["cost"].count()
        best = self.best_k[
            self.best_k["dataset"].isin(tried.index[tried > 1]) & self.best_k["measure"].isin(UNSUPERVISED)
        ]
        if best.empty:
            return ""
        hits = best["offset"].eq(0).groupby(best["measure"]).sum()
        if not hits.any():
            return "No measure that works without the classes finds the true k."
        winners = listed([MEASURES[measure] for measure in hits.index[hits == hits.max()]])
        studied = count(best["dataset"].nunique(), "data set")
        return (
            f"Without the classes, the true k is found most often by {winners}: on {hits.max()} of {studied}."
        )

    @property
    def problems(self) -> pd.DataFrame:
        """The jobs that failed, never ended, or stopped short of a proof."""
        return problems(self.runs, ["dataset", "kind", "k"])
