"""What solve, verify, assess and sweep print: a summary for people, or one JSON object."""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._files.dataset import Dataset, some
from .._result import Result, Status
from .._wording import percent, proven
from .saving import certificate_path, in_file_order

if TYPE_CHECKING:
    from .._assess import Assessment

_MOST_CENTER_COLUMNS = 8
_MOST_CENTER_ROWS = 30


def show(
    args: Namespace, data: Dataset, problem: dict[str, Any], fields: dict[str, Any], lines: list[str]
) -> None:
    if args.json:
        dropped = np.setdiff1d(np.arange(data.n_rows), data.rows, assume_unique=True).tolist()
        about = {"feature_names": data.feature_names, "dropped_rows": dropped, "notes": data.notes}
        print(json.dumps(fields | about))
        return
    n, d = data.X.shape
    rows = f"{n} rows" if n == data.n_rows else f"{n} of {data.n_rows} rows"
    facts = {
        "data": f"{rows}, {d} feature{'s' * (d > 1)}" + (f", {args.scale} scaling" if args.scale else "")
    }
    if any(name != f"column {j}" for j, name in enumerate(data.feature_names)):
        facts["features"] = some(data.feature_names)
    if data.label_name is not None:
        facts["classes"] = f"{data.label_name} (not clustered)"
    if args.weight is not None:
        facts["weights"] = args.weight
    if args.constraints:
        must, cannot = len(problem["must_link"]), len(problem["cannot_link"])
        facts["constraints"] = f"{must} must-link, {cannot} cannot-link"
    for line in [*_facts(facts), *lines]:
        print("".join(letter if letter.isprintable() else "?" for letter in line))


def result_fields(args: Namespace, data: Dataset, result: Result) -> dict[str, Any]:
    """The fields of a Result for JSON. The certificate is named by its path, if it was saved."""
    if not args.json:
        return {}
    k, names = len(result.centers), result.history.dtype.names or ()
    path = certificate_path(args, k)
    arrays = {
        "labels": in_file_order(data, result.labels),
        "centers": result.centers.tolist(),
        "breaks": None if result.breaks is None else result.breaks.tolist(),
        "history": [dict(zip(names, row, strict=True)) for row in result.history.tolist()],
        "certificate": path and str(path),
    }
    return {"k": k} | {name: value for name, value in vars(result).items() if name not in arrays} | arrays


def _facts(facts: Mapping[str, object]) -> list[str]:
    return [f"{name:<13}{value}" for name, value in facts.items()]


def _table(rows: Sequence[Sequence[object]]) -> list[str]:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return ["", *("  ".join(map(str.rjust, map(str, row), widths)) for row in rows)]


def _figures(proof: Any) -> dict[str, str]:
    cost, bound = f"{proof.objective:.10g}", f"{proof.lower_bound:.10g}"
    return {"cost": cost, "lower bound": bound, "gap": percent(proof.gap)}


def _search(result: Result) -> dict[str, str]:
    k, nodes = len(result.centers), f"{result.nodes} node{'s' * (result.nodes != 1)}"
    verdict = proven(result.gap) if result.status == Status.OPTIMAL else "not proven the best"
    return {
        "status": f"{result.status}: {verdict} clustering for k = {k}",
        "search": f"{nodes} in {result.runtime:.3f} s ({result.method})",
    }


def solved(data: Dataset, result: Result) -> list[str]:
    names = [name[:24] for name in data.feature_names] if data.X.shape[1] <= _MOST_CENTER_COLUMNS else []
    sizes = np.bincount(result.labels, minlength=len(result.centers))
    rows = [
        [cluster, sizes[cluster], *(f"{value:.6g}" for value in center[: len(names)])]
        for cluster, center in enumerate(result.centers[:_MOST_CENTER_ROWS])
    ]
    more = [f"and {len(sizes) - len(rows)} more clusters"] if len(sizes) > len(rows) else []
    return [*_facts(_search(result) | _figures(result)), *_table([["cluster", "rows", *names], *rows]), *more]


def verified(k: int, proof: Any, enough: bool) -> list[str]:
    verdict = f"its labels are {proven(proof.gap)}" if enough else "its gap is too wide to prove the best"
    return _facts({"certificate": f"valid, and {verdict} clustering for k = {k}"} | _figures(proof))


def assessed(found: Assessment, source: object, gap: float) -> list[str]:
    if found.gap <= gap:
        verdict = f"your clustering is {proven(found.gap)}"
    elif percent(found.saving) == percent(found.gap):
        verdict = f"the best clustering costs {percent(found.saving)} less than yours"
    elif found.saving > 0:
        verdict = f"the best found costs {percent(found.saving)} less; none saves over {percent(found.gap)}"
    else:
        verdict = f"no better clustering was found; none saves over {percent(found.gap)}"
    best = _figures(found.best)
    facts = {"labels": source, "your cost": f"{found.objective:.10g}", "best cost": best["cost"]}
    return _facts(facts | {"lower bound": best["lower bound"]} | _search(found.best) | {"verdict": verdict})


def swept(ks: list[int], results: Mapping[int, Result]) -> list[str]:
    rows = [
        [k, *_figures(result).values(), result.status, result.nodes, f"{result.runtime:.3f}"]
        for k, result in results.items()
    ]
    absent = [k for k in ks if k not in results]
    more = [f"no result for k = {some(absent)}"] if absent else []
    return [*_table([["k", "cost", "lower bound", "gap", "status", "nodes", "seconds"], *rows]), *more]
