"""`mssc.study`, after Bautista et al., "Ground truth clustering is not the optimum clustering"."""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..._input.numbers import check_amount, check_integer
from ..._input.points import Points
from ..._report.page import Page
from ..._scores import scores
from ..._stability import asked_tolerance
from ..data import Data, check_names, load, named, setting_for
from ..running import RUN_COLUMNS, Job, Outcome, Runner, add_troubles, costed, optimum, what_is_proven
from .radius import RADIUS_COLUMNS, with_radius
from .result import ALL, MEASURES, OPTIMUM, REACH, TRUTH, StudyTables


class Study(StudyTables):
    """Optimal clusterings beside the classes.

    Attributes:
        datasets: The data sets that were used, by name.
        skipped: What is wrong with each of the others.
        groups: The names of the data sets in each group.
        runs: `scores` without its column best_for.
        labels: The clusterings, as labels[name][k].
        seed: That of every solve.
        tolerance: That of the radii, or None if they were not asked for.
    """

    def save(self, out: str | os.PathLike[str]) -> Path:
        """Write the tables, the figures and the report into the folder `out`; return the report's path."""
        from .page import write

        return write(self, out)

    def _repr_html_(self) -> str:
        page = Page()
        page.finding(self.conclusion)
        page.text(what_is_proven(self.runs[self.runs["kind"] == OPTIMUM]))
        page.table(self.overview.rename(columns=MEASURES))
        add_troubles(page, self.skipped, self.problems)
        return page.fragment()


def study(
    data: Any,
    out: str | os.PathLike[str] | None = None,
    *,
    ks: int | Iterable[int] | Mapping[str, Iterable[int]] | None = None,
    groups: Mapping[str, Iterable[str]] | None = None,
    beta: float = 1.0,
    stability: bool | float = False,
    reading: Mapping[str, Any] | None = None,
    time_limit: float | None = 60,
    executor: Any = None,
    verbose: bool | None = None,
    **settings: Any,
) -> Study:
    """Compare the optimal k-means clusterings of labelled data sets with their classes.

    Args:
        data: A data set, a list of them, or a mapping from names to them. Each is a path, a `Dataset`
            or an (X, labels) tuple. One that cannot be used is skipped with a warning.
        out: A folder for the tables, the figures and study.html. None: nothing is written.
        ks: The numbers of clusters, for all data sets or by name. None: each k >= 2 within 2 of the
            number of classes.
        groups: The names of the data sets in each group that is summarised on its own.
        beta: The V-measure's weight of completeness against homogeneity.
        stability: True or a tolerance, for a radius around each optimum at the true k, as from
            `mssc.stability`, beside the optimum's distance from the classes. True means 0.01.
        reading: Options of `mssc.read`, for the paths.
        time_limit: Seconds for each solve.
        executor: A dask.distributed Client to run the jobs. None: threads of this process.
        verbose: Whether to show progress. None: in a terminal or notebook.
        settings: gap, node_limit, memory_limit, method, n_threads and random_state, as for `mssc.solve`.

    Raises:
        KeyboardInterrupt: On Ctrl-C, after writing the finished jobs, which its `result` holds too.
    """
    runner = Runner(executor, verbose, settings | {"time_limit": time_limit})
    sources, beta = named(data), check_amount(beta, "beta", 0)
    if not sources:
        raise ValueError("data holds no data set")
    tolerance = asked_tolerance(stability)
    members = _check_groups(groups or {}, sources)
    asked = _check_ks(ks, sources)
    datasets, skipped = load(sources, reading or {}, _check_labelled)
    if out is not None:
        from ..report import Report

        Report(out, "study", datasets.values())  # fails now if it would after the work
    plan = {name: setting_for(name, asked) or _near_truth(data) for name, data in datasets.items()}
    outcomes = runner.run(_jobs(datasets, plan, beta, tolerance, runner))
    labels: dict[str, dict[int, np.ndarray]] = {name: {} for name in datasets}
    for (name, kind, k), outcome in outcomes.items():
        if kind == OPTIMUM and outcome.labels is not None:
            labels[name][k] = outcome.labels
    lines = [{"dataset": name, "kind": kind, "k": k} | o.facts for (name, kind, k), o in outcomes.items()]
    asked_for = [] if tolerance is None else RADIUS_COLUMNS
    runs = pd.DataFrame(lines, columns=["dataset", "kind", "k", *RUN_COLUMNS, *MEASURES, *asked_for])
    result = Study(datasets, skipped, members, runs, labels, runner.seed, tolerance)
    runner.hand_over(result, out)
    return result


def _check_groups(groups: Mapping[str, Iterable[str]], sources: Mapping[str, Any]) -> dict[str, list[str]]:
    if ALL in groups:
        raise ValueError(f"groups may not use the name {ALL!r}, which stands for all data sets")
    members = {group: [names] if isinstance(names, str) else list(names) for group, names in groups.items()}
    for group, names in members.items():
        check_names(names, sources, f"the group {group!r}")
    return members


def _check_ks(ks: Any, sources: Mapping[str, Any]) -> Any:
    if ks is None:
        return None
    if isinstance(ks, Mapping):
        check_names(ks, sources, "ks")
        return {name: _check_ks(counts, sources) for name, counts in ks.items()}
    counts = sorted({check_integer(k, "each of ks", 1) for k in (ks if np.iterable(ks) else [ks])})
    if not counts:
        raise ValueError("ks is empty")
    return counts


def _check_labelled(data: Data) -> None:
    if data.classes is None:
        raise ValueError("it has no classes; give its labels, or name their column with `label`")
    if data.n_classes == len(data.X):
        raise ValueError("each row has a class of its own; name the column of classes with `label`")


def _near_truth(data: Data) -> list[int]:
    return list(range(max(2, data.n_classes - REACH), min(len(data.X), data.n_classes + REACH) + 1))


def _jobs(
    datasets: Mapping[str, Data],
    plan: Mapping[str, list[int]],
    beta: float,
    tolerance: float | None,
    runner: Runner,
) -> dict[tuple[str, str, int], Job]:
    settings = runner.solver_settings(sum(map(len, plan.values())))
    jobs: dict[tuple[str, str, int], Job] = {}
    for name, data in datasets.items():
        X, truth = data.points, data.truth
        jobs[name, TRUTH, data.n_classes] = partial(_scored, partial(costed, X, truth), X, truth, beta)
        for k in plan[name]:
            job = partial(optimum, X, k, **settings)
            if tolerance is not None and k == data.n_classes:
                job = partial(with_radius, job, X, truth, tolerance, settings)
            jobs[name, OPTIMUM, k] = partial(_scored, job, X, truth, beta)
    return jobs


def _scored(cluster: Job, X: Points, truth: np.ndarray, beta: float) -> Outcome:
    labels, facts = cluster()
    assert labels is not None
    return Outcome(labels, facts | scores(X, labels, truth, beta=beta))
