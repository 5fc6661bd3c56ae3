"""The files that the commands write."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import mssc

from .._files.dataset import Dataset
from .._files.output import check_format, distinct, write_extended, write_table
from .._files.source import STANDARD_STREAM, format_of, name_of
from .._files.table import Table
from .._files.xlsx import check_size
from .._storage.whole import write_whole, written_whole
from .._wording import percent, proven
from . import options
from .clusters import Clusters, in_file_order
from .exits import as_flags, explain
from .problem import Problem

Writers = dict[str, Callable[[Path], object]]  # by option

_INPUTS = ("file", "constraints", "labels", "saved")
_REPORT_SETTINGS = ("time_limit", "memory_limit", "n_threads", "random_state", "verbose")  # for its stability
_TABLES = ("output", "table", "centers", "profile")
_OUTPUTS = (*_TABLES, "model", "certificate", "report", "plot", "checkpoint")


def _paths(args: Namespace, names: tuple[str, ...]) -> dict[str, Path]:
    return {name: path for name in names if (path := getattr(args, name, None))}


def uses_standard_output(args: Namespace) -> bool:
    return STANDARD_STREAM in map(str, _paths(args, _TABLES).values())


def check_paths(args: Namespace) -> None:
    """Refuse what would fail after a long solve, or would destroy an input."""
    used = list(_paths(args, _INPUTS).values())
    screen = ["--json"] * args.json
    for name, path in _paths(args, _OUTPUTS).items():
        if name in _TABLES:
            check_format(path, own=format_of(args.file) if name == "table" else "")
        if str(path) == STANDARD_STREAM:
            if name not in _TABLES:
                raise ValueError(f"--{name} needs the name of a file")
            screen.append(f"--{name}")
            continue
        if any(_are_same(path, other) for other in used):
            raise ValueError(f"--{name} would overwrite {path}")
        wants_folder = (name, args.command) == ("certificate", "sweep")
        if path.exists() and path.is_dir() != wants_folder:
            raise ValueError(
                f"--{name} needs a {'folder' if wants_folder else 'file'}, and {path} is not one"
            )
        if not _is_writable(path):
            raise ValueError(f"--{name} cannot write {path}: its folder is missing, or it is read-only")
        used.append(path)
    if len(screen) > 1:
        raise ValueError(f"{screen[0]} and {screen[1]} cannot share standard output")
    if getattr(args, "report", None):
        mssc.report  # noqa: B018  (says how to get the libraries that it needs)
    if getattr(args, "plot", None):
        formats = _figure((1, 1)).canvas.get_supported_filetypes()
        if args.plot.suffix[1:].lower() not in formats:
            raise ValueError(f"--plot needs a name that ends in .png, .svg or .pdf, got {args.plot}")


def check_room(args: Namespace, table: Table) -> None:
    for name, path in _paths(args, _TABLES).items():
        if format_of(path) == ".xlsx":
            check_size(
                len(table) * (name in ("output", "table")), (len(table.names) + 1) * (name != "output")
            )


def _are_same(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()


def _is_writable(path: Path) -> bool:
    """A file is replaced by a new one, so its folder must be writable too."""
    if path.exists() and not os.access(path, os.W_OK):
        return False
    folder = path.resolve().parent
    return (path.exists() and not path.is_file()) or (folder.is_dir() and os.access(folder, os.W_OK))


@contextmanager
def writing(args: Namespace, writers: Writers) -> Iterator[None]:
    """Write what was asked for. One failure costs neither the other files nor the summary in the block."""
    failures = []
    for name, path in _paths(args, tuple(writers)).items():
        try:
            writers[name](path)
        except BrokenPipeError:  # the reader has gone, as `head` does
            continue
        except Exception as error:
            cause = explain(error) or type(error).__name__
            failures.append(cause if str(path) in cause else f"{path}: {cause}")
    yield
    if failures:
        raise ValueError("; ".join(failures))


def certificate_path(args: Namespace, k: int) -> Path | None:
    return (
        args.certificate / f"k{k}.mssc" if args.certificate and args.command == "sweep" else args.certificate
    )


def of_labels(table: Table, data: Dataset, labels: Mapping[str, NDArray[np.int32]]) -> Writers:
    new = {name: in_file_order(data, column) for name, column in labels.items()}
    return {
        "output": lambda path: write_table(path, pd.DataFrame({"row": np.arange(data.n_rows)} | new)),
        "table": lambda path: write_extended(path, table, new),
    }


def of_solve(args: Namespace, best: Clusters, given: NDArray[Any] | None = None) -> Writers:
    """The picture shows the `given` labels too, or else the bounds."""
    problem = best.problem
    return (
        {"certificate": lambda path: best.certificate.save(path)}
        | of_labels(problem.reading.table, problem.data, {"cluster": best.result.labels})
        | {
            "model": lambda path: best.model.save(path),
            "centers": lambda path: write_table(path, best.centers_table()),
            "profile": lambda path: write_table(path, _profile(best)),
            "report": lambda path: _save_report(path, args, problem, best.result),
            "plot": lambda path: _save_figure(path, _draw_clusters(best, given)),
        }
    )


def of_sweep(args: Namespace, problem: Problem, results: Any) -> Writers:
    def save_certificates(folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for k, result in results.items():
            Clusters(problem, result).certificate.save(str(certificate_path(args, k)))

    def plot(path: Path) -> None:
        figure = mssc.plot.choice(results, figure=_figure(mssc.plot.CHOICE_SIZE))
        worst = max(result.gap for result in results.values())
        figure.suptitle(f"{mssc.plot.literal(name_of(args.file.name))}: each k is {proven(worst)}")
        _save_figure(path, figure)

    labels = {f"k={k}": result.labels for k, result in results.items()}
    return (
        {"certificate": save_certificates}
        | of_labels(problem.reading.table, problem.data, labels)
        | {"report": lambda path: _save_report(path, args, problem, results), "plot": plot}
    )


def of_stability(args: Namespace, problem: Problem, given: Any, found: Any) -> Writers:
    """`given` is a Result or labels."""

    def save_certificate(path: Path) -> None:
        if found.certificate:
            replace(found.certificate, source=problem.record()).save(path)

    def plot(path: Path) -> None:
        figure = _figure((8, 5))
        names = problem.data.feature_names
        ax = mssc.plot.doubtful(problem.data.X, given, found, feature_names=names, ax=figure.subplots())
        ax.set_title(f"The rival moves {percent(found.moved)}, at a tolerance of {percent(found.tolerance)}")
        _save_figure(path, figure)

    labels = {"cluster": found.labels, "rival": found.rival}
    return (
        {"certificate": save_certificate}
        | of_labels(problem.reading.table, problem.data, labels)
        | {"report": lambda path: _save_report(path, args, problem, given, found), "plot": plot}
    )


def _profile(best: Clusters) -> pd.DataFrame:
    table = mssc.profile(
        best.problem.reading.described(), best.result, sample_weight=best.problem.data.weights
    )
    return table.reset_index(names=distinct(["cluster"], taken=table.columns))


def _save_report(path: Path, args: Namespace, problem: Problem, found: Any, trust: Any = None) -> None:
    data = problem.data
    render = partial(
        mssc.report,
        data.X,
        found,
        table=problem.reading.described(),
        name=name_of(args.file.name),
        feature_names=data.feature_names,
        scale=args.scale,
        notes=list(map(as_flags, problem.notes)),
        **problem.conditions,
        **options.given(args, _REPORT_SETTINGS),
    )
    try:
        page = render(stability=trust or args.stability)
    except KeyboardInterrupt as interrupt:  # the page then says how far the search for a radius got
        if not (so_far := getattr(interrupt, "result", None)):
            raise
        page = render(stability=so_far)
    write_whole(path, page.encode(errors="replace"))


def _figure(size: tuple[float, float]) -> Any:
    return mssc.plot.Figure(figsize=size, dpi=130, layout="constrained")


def _save_figure(path: Path, figure: Any) -> None:
    with written_whole(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower())


def _draw_clusters(best: Clusters, given: NDArray[Any] | None) -> Any:
    data, result = best.problem.data, best.result
    figure = _figure((12, 4.4))
    left, right = figure.subplots(1, 2)
    mssc.plot.clusters(data.X, result, feature_names=data.feature_names, ax=left)
    title = proven(result.gap).capitalize() if result.status == mssc.Status.OPTIMAL else "Best found"
    left.set_title(f"{title}: k = {best.k}, cost {result.objective:.6g}")
    if given is None:
        mssc.plot.bounds(result, ax=right).set_title(f"Final gap {result.gap:.4%}")
    else:
        mssc.plot.clusters(data.X, given, feature_names=data.feature_names, ax=right)
        right.set_title("Given labels")
    return figure
