"""Runs a study's jobs side by side, so that the failure of one loses no other."""

import sys
import time
import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from .. import _core
from .._input.points import Points
from .._report.page import Page
from .._run.display import LOG_SECONDS, QUIET_SECONDS, REDRAW_SECONDS, is_watched
from .._run.interrupts import interrupt_with
from .._run.jobs import ClusterError, Workers, check_executor
from .._run.machine import one_blas_thread
from .._run.options import check_options
from .._solve import solve
from .._wording import proven

DONE, FAILED, UNFINISHED = "done", "failed", "unfinished"
RUN_COLUMNS = ["status", "cost", "lower_bound", "gap", "seconds", "error"]

_OPENMP = ThreadpoolController().select(user_api="openmp")


class Outcome(NamedTuple):
    labels: np.ndarray | None
    facts: dict[str, Any]  # a line of the study's table, with at least a status


Job = Callable[[], Outcome]


def _on_one_thread(job: Job) -> Outcome:
    started = time.perf_counter()
    with one_blas_thread, _OPENMP.limit(limits=1):
        outcome = job()
    return Outcome(outcome.labels, outcome.facts | {"seconds": time.perf_counter() - started})


def costed(X: Points, labels: np.ndarray) -> Outcome:
    """Any clustering, numbered from 0, with its sum of squares."""
    cost, _ = _core.evaluate(X.values, np.ones(len(labels)), labels, int(labels.max()) + 1)
    return Outcome(labels, {"status": DONE, "cost": cost})


def optimum(X: Points, k: int, **settings: Any) -> Outcome:
    """The solver's answer without its certificate, which can be large."""
    result = solve(X, k, verbose=False, **settings)
    facts = {"cost": result.objective, "lower_bound": result.lower_bound, "gap": result.gap}
    return Outcome(result.labels, facts | {"status": str(result.status)})


class Runner:
    """Checks the settings that both studies take, and runs their jobs."""

    def __init__(self, executor: Any, verbose: bool | None, settings: dict[str, Any]) -> None:
        check_executor(executor)
        self.options = check_options(**settings)
        self.seed = self.options.seed % 2**31  # what scikit-learn and METIS take
        self.interrupted = False
        self._executor, self._verbose, self._settings = executor, verbose, settings

    def solver_settings(self, solves: int) -> dict[str, Any]:
        """For each of so many solves: here they share the cores and the memory; a worker has its own."""
        settings = self._settings | {"n_threads": 1, "random_state": self.seed}
        if self._executor is None:
            at_once = max(1, min(solves, self.options.threads))
            settings["n_threads"] = self.options.threads // at_once
            settings["memory_limit"] = max(1, self.options.memory_limit // at_once)
        return settings

    def run(self, jobs: Mapping[Any, Job], job_bytes: int = 1) -> dict[Any, Outcome]:
        """An outcome for every job, even after Ctrl-C. No more run at once than fit in memory."""
        keys = list(jobs)
        outcomes = dict.fromkeys(keys, Outcome(None, {"status": UNFINISHED}))
        threads = max(1, min(self.options.threads, self.options.memory_limit // job_bytes))
        bar = self._progress(len(keys))

        def tick() -> bool:
            bar.update(0)  # keeps the clock running through a long job
            return True

        arguments = [(job,) for job in jobs.values()]
        try:
            with bar, Workers(self._executor, threads) as workers, warnings.catch_warnings():
                # An algorithm that stops early or finds fewer clusters has still given its answer.
                warnings.simplefilter("ignore", ConvergenceWarning)
                for position, future in workers.map(_on_one_thread, arguments, tick):
                    try:
                        outcomes[keys[position]] = future.result()
                    except Exception as error:
                        facts = {"status": FAILED, "error": f"{type(error).__name__}: {error}"}
                        outcomes[keys[position]] = Outcome(None, facts)
                    bar.update()
        except KeyboardInterrupt:
            self.interrupted = True
        except ClusterError as error:
            warnings.warn(f"{error}; the jobs that were left are unfinished", RuntimeWarning, stacklevel=3)
        return outcomes

    def _progress(self, total: int) -> tqdm:
        watched = is_watched(sys.stderr)
        return tqdm(
            total=total,
            unit="job",
            disable=not (watched if self._verbose is None else self._verbose),
            delay=0 if self._verbose else QUIET_SECONDS,
            leave=bool(self._verbose),
            miniters=0,
            mininterval=REDRAW_SECONDS if watched else LOG_SECONDS,
            smoothing=0,
        )

    def hand_over(self, result: Any, out: Any) -> None:
        """Save the finished jobs before Ctrl-C is passed on."""
        if out is not None:
            result.save(out)
        if self.interrupted:
            raise interrupt_with(result)


def what_is_proven(solves: pd.DataFrame) -> str:
    gaps = solves.loc[solves["status"] == "optimal", "gap"]
    return f"{len(gaps)} of {len(solves)} clusterings are {proven(gaps.max()) if len(gaps) else 'proven'}."


def problems(runs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The jobs that failed, never ended, or stopped short of a proof."""
    return runs.loc[~runs["status"].isin([DONE, "optimal"]), [*keys, "status", "gap", "error"]]


def add_troubles(page: Page, skipped: Mapping[str, str], jobs: pd.DataFrame) -> None:
    if skipped:
        page.heading("Data sets that were skipped")
        page.table(pd.DataFrame(skipped.items(), columns=["dataset", "reason"]))
    if len(jobs):
        page.heading("Jobs that failed or are unproven")
        page.text("An unproven solve takes part with the best clustering that it found.")
        page.table(jobs.dropna(axis="columns", how="all"))
