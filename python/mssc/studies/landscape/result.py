"""What `mssc.landscape` found, and the maps and groups that follow from it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from ..._input.numbers import check_integer
from ..._wording import count, listed
from ..data import Data
from ..running import problems
from . import experiments, scaling
from .distances import DISTANCES, comparable, distance_matrix
from .selection import NUMBERS, OPTIMUM, TRUTH


def check_view(distance: str, n_groups: int) -> None:
    if distance not in DISTANCES:
        raise ValueError(f"distance must be one of {', '.join(map(repr, DISTANCES))}, got {distance!r}")
    check_integer(n_groups, "n_groups", 1)


@dataclass(frozen=True, eq=False)
class LandscapeTables:
    """All of a `Landscape` that its report draws on."""

    datasets: dict[str, Data]
    skipped: dict[str, str]
    families: dict[str, str] = field(repr=False)
    runs: pd.DataFrame = field(repr=False)
    partitions: dict[str, dict[str, np.ndarray]] = field(repr=False)
    distance: str
    n_groups: int
    seed: int

    def view(self, *, distance: str | None = None, n_groups: int | None = None) -> Self:
        """The same partitions under another distance, or in another number of groups."""
        distance = self.distance if distance is None else distance
        n_groups = self.n_groups if n_groups is None else n_groups
        check_view(distance, n_groups)
        return replace(self, distance=distance, n_groups=n_groups)

    @cached_property
    def numbers(self) -> dict[str, str]:
        """The mark of each criterion on the maps: the paper's number, the next free one, or T."""
        added = [name for name in self.families if name not in (*NUMBERS, TRUTH)]
        numbers = NUMBERS | {name: number for number, name in enumerate(added, len(NUMBERS) + 1)}
        return {name: str(numbers.get(name, "T")) for name in self.families}

    @cached_property
    def names(self) -> list[str]:
        """What is on the map: each criterion that ran, and "truth" if there are classes."""
        return comparable([self.partitions[name] for name in self.datasets], list(self.families))

    @cached_property
    def matrices(self) -> dict[str, np.ndarray]:
        """For each data set, the distances between `names`; NaN where one has no partition."""
        return {n: distance_matrix(self.partitions[n], self.names, self.distance) for n in self.datasets}

    @cached_property
    def distances(self) -> pd.DataFrame:
        """The mean distance of each pair, over the data sets on which both ran."""
        mean = np.nanmean(list(self.matrices.values()), axis=0) if self.names else None
        return pd.DataFrame(mean, pd.Index(self.names, name="criterion"), self.names)

    @cached_property
    def between_criteria(self) -> pd.DataFrame:
        """`distances` without the truth, which is a landmark and joins no group."""
        return self.distances.drop(index=TRUTH, columns=TRUTH, errors="ignore")

    @cached_property
    def tree(self) -> np.ndarray:
        """The complete-link dendrogram of `between_criteria`, in scipy's format."""
        return linkage(squareform(self._mappable(self.between_criteria)), "complete", optimal_ordering=True)

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """The members of each group, largest first, under its representative: the one nearest the others."""
        D = self.between_criteria
        # A cut by height, so that criteria that always agree are never parted to fill the count.
        group = fcluster(self.tree, self.tree[: max(0, len(D) - self.n_groups), 2].max(initial=0), "distance")
        members = sorted((list(D.index[group == g]) for g in np.unique(group)), key=len, reverse=True)
        return {D.loc[names, names].sum().idxmin(): names for names in members}

    @property
    def group_table(self) -> pd.DataFrame:
        """`groups` as a table."""
        lines = [(leader, len(members), ", ".join(members)) for leader, members in self.groups.items()]
        return pd.DataFrame(lines, columns=["representative", "size", "members"])

    @property
    def conclusion(self) -> str:
        """What the study found, in a few sentences."""
        if not self.has_map:
            moved = " The synthetic experiments show how the criteria part as the clusters blur."
            return "There is no map, which takes two criteria that ran on a data set." + moved * (
                self.paths is not None
            )
        D, groups = self.distances, self.groups
        sentences = [
            f"On {count(len(self.datasets), 'data set')}, the {len(self.between_criteria)} criteria "
            f"fall into {count(len(groups), 'group')} of like answers.",
            f"To see one of each, run {listed(list(groups))}.",
        ]
        for landmark, name in ((OPTIMUM, "the best k-means clustering"), (TRUTH, "the known classes")):
            if landmark in D:
                others = D[landmark].drop([landmark, TRUTH], errors="ignore")
                nearest = list(others.index[others == others.min()])
                tied = nearest if len(nearest) <= 3 else [*nearest[:2], f"{len(nearest) - 2} more"]
                verb = "is" if len(nearest) == 1 else "are"
                sentences.append(
                    f"Nearest to {name} {verb} {listed(tied)}, at a distance of {others.min():.2f}."
                )
        return " ".join(sentences)

    @cached_property
    def indscal(self) -> scaling.Indscal:
        """The fit of INDSCAL to `matrices`. A missing distance is taken to be the mean one."""
        mean = self._mappable(self.distances)
        return scaling.indscal(np.array([np.where(np.isnan(D), mean, D) for D in self.matrices.values()]))

    @cached_property
    def maps(self) -> pd.DataFrame:
        """For each of `names`: its family, its group's representative, and its place on each map."""
        D = self._mappable(self.distances)
        group = {name: leader for leader, members in self.groups.items() for name in members}
        columns = {"number": self.numbers, "family": self.families, "group": group}
        table = pd.DataFrame(columns, self.distances.index)
        places = {
            "sammon": scaling.sammon(D),
            "classical": scaling.classical(D),
            "indscal": self.indscal.points,
        }
        for method, points in places.items():
            table[[f"{method}_x", f"{method}_y"]] = points
        return table

    @property
    def stress(self) -> float:
        """The stress of Sammon's mapping."""
        return scaling.stress(self.distances.to_numpy(), self.maps[["sammon_x", "sammon_y"]].to_numpy())

    @cached_property
    def paths(self) -> pd.DataFrame | None:
        """Each criterion's place at each step of the synthetic experiments, if they were run."""
        if self.partitions.keys() == self.datasets.keys():
            return None
        return experiments.paths(self.partitions, list(self.families), self.distance)

    @property
    def problems(self) -> pd.DataFrame:
        """The jobs that failed, never ended, or stopped short of a proof."""
        return problems(self.runs, ["dataset", "criterion"])

    @property
    def has_map(self) -> bool:
        """Whether two criteria have run on a data set."""
        return len(self.between_criteria) > 1

    def _mappable(self, distances: pd.DataFrame) -> np.ndarray:
        if not self.has_map:
            raise ValueError("there is no map: fewer than two criteria have run on a data set")
        return distances.to_numpy()
