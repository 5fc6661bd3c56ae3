"""What the commands print: a summary for people, or one JSON object."""

from __future__ import annotations

import dataclasses
import json
import shlex
import sys
import textwrap
from argparse import Namespace
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._certificate import Certificate
from .._files.dataset import Dataset
from .._files.features import some
from .._report.summary import at_most
from .._report.verdict import trust_facts
from .._result import Result, Status
from .._wording import percent, proven
from .clusters import Clusters, in_file_order
from .exits import flag, printable
from .options import COLUMNS, LIMITS, READING
from .problem import Problem
from .saving import certificate_path, uses_standard_output

if TYPE_CHECKING:
    from .._assess import Assessment
    from .._stability import Stability
    from .._sweep import Sweep

_WIDTH = 110  # of a table on the screen
_LONGEST_NAME = 40
_MOST_CLUSTERS = 100


def show(args: Namespace, problem: Problem, fields: dict[str, Any], lines: list[str]) -> None:
    data, table, use = problem.data, problem.reading.table, problem.reading.roles
    facts = _data_facts(data)
    if args.command == "verify" and "features" in facts:  # all of them, since the certificate chose them
        facts["features"] = ", ".join(data.feature_names)
    if scale := problem.options.get("scale"):
        facts["data"] += f", {scale} scaling"
    if data.label_name is not None:
        facts["classes"] = f"{data.label_name} (not clustered)"
    if use.weight is not None:
        facts["weights"] = table.name(use.weight)
    if problem.links:
        must, cannot = (len(problem.links.get(name, ())) for name in ("must_link", "cannot_link"))
        facts["constraints"] = f"{must} must-link, {cannot} cannot-link"
    if limits := _as_typed(problem.options, (*LIMITS, *COLUMNS[1:])):
        facts["limits"] = limits
    _print(args, data, problem.notes, fields, [*_facts(facts), *lines])


def show_predicted(args: Namespace, data: Dataset, labels: NDArray[np.int32], k: int) -> None:
    sizes = np.bincount(labels, minlength=k)
    fields = {"k": k, "labels": _listed(data, labels), "sizes": sizes} if args.json else {}
    table = _table([["cluster", "rows"], *enumerate(sizes[:_MOST_CLUSTERS])])
    _print(args, data, data.notes, fields, [*_facts(_data_facts(data)), *table, *_more_clusters(k)])


def _print(
    args: Namespace, data: Dataset, notes: Sequence[str], fields: dict[str, Any], lines: list[str]
) -> None:
    if args.json:
        dropped = np.setdiff1d(np.arange(data.n_rows), data.rows, assume_unique=True)
        about = {"feature_names": data.feature_names, "dropped_rows": dropped, "notes": notes}
        print(json.dumps(fields | about, default=lambda array: array.tolist()))
    else:
        print("\n".join(map(printable, lines)), file=sys.stderr if uses_standard_output(args) else sys.stdout)


def _data_facts(data: Dataset) -> dict[str, str]:
    n, d = data.X.shape
    rows = f"{n} row{'s' * (n > 1)}" if n == data.n_rows else f"{n} of {data.n_rows} rows"
    facts = {"data": f"{rows}, {d} feature{'s' * (d > 1)}"}
    if any(name != f"column {j}" for j, name in enumerate(data.feature_names)):
        facts["features"] = some(data.feature_names)
    return facts


def _as_typed(options: Mapping[str, Any], names: Sequence[str]) -> str:
    """The options as one would type them."""
    words = []
    for name, value in ((name, options[name]) for name in names if name in options):
        if name == "header":
            value = "on" if value else "off"
        words.append(flag(name))
        if value is not True:
            text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
            words.append({"\t": "tab", " ": "space"}.get(text, text))
    return shlex.join(words)


def _listed(data: Dataset, labels: NDArray[np.int32]) -> list[int | None]:
    return in_file_order(data, labels).to_numpy(object, na_value=None).tolist()


def _finite_listed(data: Dataset, values: NDArray[np.float64]) -> NDArray[np.object_]:
    listed, finite = np.full(data.n_rows, None), np.isfinite(values)
    listed[data.rows[finite]] = values[finite]
    return listed


def result_fields(args: Namespace, found: Clusters) -> dict[str, Any]:
    """The fields of a Result for JSON. The certificate is named by its path, if it was saved."""
    if not args.json:
        return {}
    result, names = found.result, found.result.history.dtype.names or ()
    path = certificate_path(args, found.k)
    changed = {
        "labels": _listed(found.problem.data, result.labels),
        "history": [dict(zip(names, row, strict=True)) for row in result.history.tolist()],
        "certificate": path and str(path),
        "sizes": result.sizes,
        "margins": _finite_listed(found.problem.data, result.margins),
        "feature_names": found.problem.data.feature_names,
        "original_centers": found.centers,
        "original_breaks": found.breaks,
        "ranges": found.ranges,
    }
    return (
        {"k": found.k}
        | {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
        | changed
    )


def stability_fields(args: Namespace, problem: Problem, found: Stability) -> dict[str, Any]:
    if not args.json:
        return {}
    return vars(found) | {
        "labels": _listed(problem.data, found.labels),
        "rival": _listed(problem.data, found.rival),
        "moved_rows": problem.data.rows[found.moved_rows],
        "certificate": found.certificate and args.certificate and str(args.certificate),
        "verdict": found.verdict,
    }


def sweep_fields(args: Namespace, problem: Problem, results: Sweep) -> dict[str, Any]:
    if not args.json:
        return {}
    table = results.table[["explained", "silhouette", "smallest"]].astype(object)
    measures = table.where(table.notna(), None).to_dict("index")
    each = [result_fields(args, Clusters(problem, result)) | measures[k] for k, result in results.items()]
    return {"results": each, "suggested_k": results.suggested, "reason": results.reason}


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
    } | _left_out(result.labels)


def _left_out(labels: NDArray[np.int32]) -> dict[str, str]:
    count = int((labels < 0).sum())
    return {"outliers": f"{count} row{'s' * (count > 1)} left out, with the label -1"} if count else {}


def solved(found: Clusters) -> list[str]:
    facts = _search(found.result) | _figures(found.result)
    if (breaks := found.breaks) is not None and len(breaks):
        facts["breaks"] = ", ".join(map(_value, breaks[:_MOST_CLUSTERS])) + ", ..." * (
            found.k > _MOST_CLUSTERS + 1
        )
    ranges = found.ranges
    table = _centers(found) if ranges is None else _classes(found, ranges)
    return [*_facts(facts), *table, *_more_clusters(found.k)]


def _value(value: float, digits: int = 12) -> str:
    """Large numbers keep all their whole digits, so that timestamps differ."""
    if isinstance(value, int):
        return str(value)
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e21 else f"{value:.{digits}g}"


def _classes(found: Clusters, ranges: list[dict[str, Any]]) -> list[str]:
    sizes, centers = found.result.sizes, found.centers[:, 0]
    rows = [
        [j, sizes[j], _value(low), _value(high), _value(centers[j], 6)]
        for j, low, high in map(dict.values, ranges[:_MOST_CLUSTERS])
    ]
    return _table([["cluster", "rows", "from", "to", "center"], *rows])


def _centers(found: Clusters) -> list[str]:
    """A line for each cluster, or if that is too wide, blocks with a line for each feature."""
    names = ["cluster", "rows", *map(_shortened, found.problem.data.feature_names)]
    sizes = found.result.sizes
    rows = [
        [str(j), str(sizes[j]), *(_value(value, 6) for value in center)]
        for j, center in enumerate(found.centers[:_MOST_CLUSTERS].tolist())
    ]
    lines = _table([names, *rows])
    if len(lines[1]) <= _WIDTH:
        return lines
    margin = max(map(len, names))
    step = max(1, (_WIDTH - margin) // (2 + max(len(cell) for row in rows for cell in row)))
    names = [name.ljust(margin) for name in names]
    blocks = (zip(names, *rows[start : start + step], strict=True) for start in range(0, len(rows), step))
    return [line for block in blocks for line in _table(list(block))]


def _shortened(name: str) -> str:
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 3]}...{name[-half:]}"


def _more_clusters(k: int) -> list[str]:
    return [f"and {k - _MOST_CLUSTERS} more clusters, which --json lists"] * (k > _MOST_CLUSTERS)


def verified(problem: Problem, certificate: Certificate, proof: Any, enough: bool) -> list[str]:
    verdict = f"its labels are {proven(proof.gap)}" if enough else "its gap is too wide to prove the best"
    facts = {
        "read with": _as_typed(problem.options, (*READING, "weight")) or "no options",
        "certificate": f"valid, and {verdict} clustering for k = {certificate.k}",
    }
    if not certificate.stability:
        return _facts(facts | _left_out(certificate.labels) | _figures(proof))
    claim = "proves no radius" if proof.radius is None else "proves a radius"
    facts["certificate"] = f"valid, and {claim} for k = {certificate.k}; it says nothing of the best cost"
    facts |= {"cost": f"{proof.objective:.10g}", "tolerance": percent(proof.tolerance)}
    if proof.radius is not None:
        facts["radius"] = (
            f"{at_most(proof.radius)} of the {'rows' if problem.data.weights is None else 'weight'}"
        )
    return _facts(facts)


def stable(given: Any, found: Stability) -> list[str]:
    facts = _search(given) if isinstance(given, Result) else {}
    facts |= {name.lower(): text for name, text in trust_facts(found).items()}
    return [*_facts(facts), "", *textwrap.wrap(found.verdict, _WIDTH)]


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


def swept(ks: list[int], results: Sweep) -> list[str]:
    names = ["k", "explained", "silhouette", "smallest", "cost", "lower bound", "gap", "status", "seconds"]
    rows = []
    for line in results.table.itertuples():
        result = results[line.Index]
        silhouette = "" if np.isnan(line.silhouette) else f"{line.silhouette:.3f}"
        choice = [line.Index, f"{line.explained:.1%}", silhouette, line.smallest]
        rows.append([*choice, *_figures(result).values(), result.status, f"{result.runtime:.3f}"])
    lines = [*_facts(_left_out(results[min(results)].labels)), *_table([names, *rows])]
    if absent := [k for k in ks if k not in results]:
        lines.append(f"no result for k = {some(absent)}")
    suggestion = "No k is suggested." if results.suggested is None else f"Suggested: k = {results.suggested}."
    return [*lines, "", *textwrap.wrap(f"{suggestion} {results.reason}", _WIDTH)]
