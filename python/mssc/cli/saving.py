"""The files that solve, assess and sweep write."""

import os
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mssc

from .._files.dataset import Dataset
from .._files.output import write_csv
from .._storage.whole import written_whole
from .._wording import proven


def check_paths(args: Namespace) -> None:
    """Refuse now what would fail after a long solve, or would destroy an input."""
    used = [path for name in ("file", "constraints", "labels") if (path := getattr(args, name, None))]
    for name in ("output", "certificate", "plot", "checkpoint"):
        if (path := getattr(args, name, None)) is None:
            continue
        if any(_are_same(path, other) for other in used):
            raise ValueError(f"--{name} would overwrite {path}")
        wants_folder = (name, args.command) == ("certificate", "sweep")
        if path.exists() and path.is_dir() != wants_folder:
            raise ValueError(
                f"--{name} needs a {'folder' if wants_folder else 'file'}, and {path} is not one"
            )
        if not path.parent.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise ValueError(f"--{name} cannot write {path}: its folder is missing, or it is read-only")
        used.append(path)
    if args.plot:
        formats = _figure(1)[0].canvas.get_supported_filetypes()
        if args.plot.suffix[1:].lower() not in formats:
            raise ValueError(f"--plot needs a name that ends in .png, .svg or .pdf, got {args.plot}")


def _are_same(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()


def in_file_order(data: Dataset, labels: NDArray[np.int32]) -> list[int | None]:
    """One label for each data row of the file, with None for the dropped ones."""
    placed = np.full(data.n_rows, None)
    placed[data.rows] = labels
    return placed.tolist()


def certificate_path(args: Namespace, k: int) -> Path | None:
    return (
        args.certificate / f"k{k}.mssc" if args.certificate and args.command == "sweep" else args.certificate
    )


def _save_tables(args: Namespace, data: Dataset, results: Mapping[str, mssc.Result]) -> None:
    if args.output:
        columns = [in_file_order(data, result.labels) for result in results.values()]
        write_csv(args.output, ["row", *results], zip(range(data.n_rows), *columns, strict=True))
    for result in results.values():
        if path := certificate_path(args, len(result.centers)):
            path.parent.mkdir(exist_ok=True)
            result.certificate.save(path)


def _figure(panels: int) -> tuple[Any, Any]:
    from .. import plot  # noqa: F401  (says how to get matplotlib)

    from matplotlib.figure import Figure  # isort: skip

    figure = Figure(figsize=(6 * panels, 4.4), dpi=130, layout="constrained")
    return figure, figure.subplots(1, panels)


def _save_figure(figure: Any, path: Path) -> None:
    with written_whole(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower())


def save_result(args: Namespace, data: Dataset, result: mssc.Result, given: NDArray[Any] | None) -> None:
    """Write what was asked for. The picture shows the `given` labels too, or else the bounds."""
    _save_tables(args, data, {"cluster": result})
    if not args.plot:
        return
    figure, (left, right) = _figure(2)
    mssc.plot.clusters(data.X, result, feature_names=data.feature_names, ax=left)
    title = proven(result.gap).capitalize() if result.status == mssc.Status.OPTIMAL else "Best found"
    left.set_title(f"{title}: k = {len(result.centers)}, cost {result.objective:.6g}")
    if given is None:
        mssc.plot.bounds(result, ax=right).set_title(f"Final gap {result.gap:.4%}")
    else:
        mssc.plot.clusters(data.X, given, feature_names=data.feature_names, ax=right)
        right.set_title("Given labels")
    _save_figure(figure, args.plot)


def save_sweep(args: Namespace, data: Dataset, results: Mapping[int, mssc.Result]) -> None:
    _save_tables(args, data, {f"k={k}": result for k, result in results.items()})
    if args.plot:
        figure, ax = _figure(1)
        mssc.plot.costs(results, ax=ax).set_title(mssc.plot.literal(args.file.name))
        _save_figure(figure, args.plot)
