"""`mssc.landscape`, after Jain, Topchy, Law and Buhmann, "Landscape of clustering algorithms"."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..._input.arrays import check_labels
from ..._input.numbers import check_integer
from ..._input.points import Points
from ..._report.page import Page
from ..criteria import CRITERIA, Criterion
from ..data import Data, check_names, load, named, setting_for
from ..running import RUN_COLUMNS, Job, Outcome, Runner, add_troubles, costed, optimum
from . import experiments
from .result import LandscapeTables, check_view
from .selection import FAMILIES, OPTIMUM, TRUTH, adopt, choose

MAX_ROWS = 10_000  # for the families whose time grows as n^2 or faster
QUADRATIC = ("linkage", "cure", "cluto", "graph", "spectral")
BYTES_PER_PAIR = 34  # a spectral job holds about four n x n matrices


class Landscape(LandscapeTables):
    """Partitions by many criteria. The distances, maps and groups are computed when first used.

    Attributes:
        datasets: The data sets that were used, by name, without the synthetic ones.
        skipped: What is wrong with each of the others.
        families: The family of each criterion.
        runs: A line for each job: its status, sum of squares and time.
        partitions: The labels, as partitions[data set][criterion].
        seed: That of every job.
    """

    def save(self, out: str | os.PathLike[str]) -> Path:
        """Write the tables, the figures and the report into the folder `out`; return the report's path."""
        from .page import write

        return write(self, out)

    def _repr_html_(self) -> str:
        page = Page()
        page.finding(self.conclusion)
        if self.has_map:
            page.table(self.group_table)
            with suppress(ImportError):  # matplotlib is an extra
                from .figures import map_figure

                page.picture(map_figure(self, "sammon"), "Sammon's mapping of the criteria")
        add_troubles(page, self.skipped, self.problems)
        return page.fragment()


def landscape(
    data: Any = (),
    out: str | os.PathLike[str] | None = None,
    *,
    k: int | Mapping[str, int] | None = None,
    criteria: Iterable[str | int] | None = None,
    clusterers: Mapping[str, Any] | Iterable[Any] = (),
    distance: str = "ari",
    n_groups: int = 5,
    synthetic: bool = False,
    reading: Mapping[str, Any] | None = None,
    time_limit: float | None = 30,
    executor: Any = None,
    verbose: bool | None = None,
    **settings: Any,
) -> Landscape:
    """Map clustering criteria by how alike their partitions are.

    Args:
        data: A data set, a list of them, or a mapping from names to them. Each is a path, a `Dataset`,
            an array or an (X, labels) tuple. One that cannot be used is skipped with a warning.
        out: A folder for the tables, the figures and landscape.html. None: nothing is written.
        k: The number of clusters, for all data sets or by name. None: the number of classes.
        criteria: Names, families or numbers. None: the paper's 35 and "optimum".
        clusterers: scikit-learn clusterers to add, as a list or by name. Each gets k if it takes one.
        distance: "ari" for 1 - adjusted Rand index, or "vi" for variation of information.
        n_groups: Into how many groups the dendrogram is cut.
        synthetic: Whether to run the two experiments on three Gaussians. They need no `data`.
        reading: Options of `mssc.read`, for the paths. Here incomplete columns are dropped, not rows.
        time_limit: Seconds for the exact solver on each data set.
        executor: A dask.distributed Client to run the jobs. None: threads of this process.
        verbose: Whether to show progress. None: in a terminal or notebook.
        settings: gap, node_limit, memory_limit, method, n_threads and random_state, as for `mssc.solve`.

    Raises:
        KeyboardInterrupt: On Ctrl-C, after writing the finished jobs, which its `result` holds too.
    """
    runner = Runner(executor, verbose, settings | {"time_limit": time_limit})
    check_view(distance, n_groups)
    sources, chosen, added = named(data), choose(criteria), adopt(clusterers)
    if not sources and not synthetic:
        raise ValueError("there is nothing to map: give a data set, or ask for `synthetic`")
    if len(chosen) + len(added) < 2:
        raise ValueError("a landscape needs at least two `criteria`")
    check_names(k if isinstance(k, Mapping) else (), sources, "k")
    datasets, skipped = load(sources, {"missing": "columns", **(reading or {})}, partial(_check, k, chosen))
    if out is not None:
        from ..report import Report

        Report(out, "landscape", datasets.values())  # fails now if it would after the work
    tasks = [(data, _count(data, k)) for data in datasets.values()]
    if synthetic:
        tasks += [(data, data.n_classes) for data in experiments.generate(runner.seed)]
    runs, partitions = _cluster(tasks, chosen, added, runner)
    families = {name: FAMILIES[name] for name in chosen} | {c.name: c.family for c in added} | {TRUTH: TRUTH}
    result = Landscape(datasets, skipped, families, runs, partitions, distance, n_groups, runner.seed)
    runner.hand_over(result, out)
    return result


def _count(data: Data, k: Any) -> int:
    given = setting_for(data.name, k)
    if given is None and data.n_classes < 2:
        raise ValueError("it needs two or more classes; name their column with `label`, or give `k`")
    return data.n_classes if given is None else check_integer(given, "k", 2)


def _check(k: Any, chosen: list[str], data: Data) -> None:
    count = _count(data, k)
    if len(data.X) > MAX_ROWS and (slow := [f for f in QUADRATIC if f in map(FAMILIES.get, chosen)]):
        raise ValueError(
            f"it has {len(data.X):,} rows, and the families {', '.join(slow)} take at most {MAX_ROWS:,}; "
            "use a sample of the rows, or other `criteria`"
        )
    if count > (distinct := len(np.unique(data.points.values, axis=0))):
        raise ValueError(f"k = {count} is more than its {distinct} distinct rows")


def _cluster(
    tasks: list[tuple[Data, int]], chosen: list[str], added: list[Criterion], runner: Runner
) -> tuple[pd.DataFrame, dict[str, dict[str, np.ndarray]]]:
    """Run each criterion on each data set with its k: the table of the runs, and their labels."""
    jobs: dict[tuple[str, int, str], Job] = {}
    largest_first = sorted(tasks, key=lambda task: -len(task[0].X))  # so that no long job is left for last
    if OPTIMUM in chosen:
        settings = runner.solver_settings(len(tasks))
        jobs = {(d.name, k, OPTIMUM): partial(optimum, d.points, k, **settings) for d, k in largest_first}
    criteria = [c for c in CRITERIA if c.name in chosen] + added
    for data, k in largest_first:
        jobs |= {(data.name, k, c.name): partial(_apply, c, data.points, k, runner.seed) for c in criteria}
    dense = any(c.family in ("spectral", "linkage") for c in criteria)
    outcomes = runner.run(jobs, BYTES_PER_PAIR * len(largest_first[0][0].X) ** 2 if dense else 1)

    lines, partitions = [], {}
    for data, k in tasks:
        found = partitions[data.name] = {} if data.classes is None else {TRUTH: data.truth}
        for name in [*chosen, *(c.name for c in added)]:
            labels, facts = outcomes[data.name, k, name]
            if labels is not None:
                found[name], facts = labels, facts | {"clusters": labels.max() + 1}
            lines.append({"dataset": data.name, "criterion": name, "k": k} | facts)
    runs = pd.DataFrame(lines, columns=["dataset", "criterion", "k", "clusters", *RUN_COLUMNS])
    return runs.astype({"clusters": "Int64"}), partitions


def _apply(criterion: Criterion, X: Points, k: int, seed: int) -> Outcome:
    return costed(X, check_labels(criterion.cluster(np.asarray(X), k, seed), len(X.values), "its answer"))
