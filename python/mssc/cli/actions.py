"""What solve, verify, assess and sweep do."""

from argparse import Namespace
from collections.abc import Callable
from typing import Any

import mssc

from .._files.constraints import read_constraints
from .._files.dataset import Dataset, read
from .._files.labels import read_labels
from .._input.numbers import check_gap
from . import NOT_PROVEN, PROVEN, options, report, saving


def solve(args: Namespace) -> int:
    saving.check_paths(args)
    data, problem = _load(args)
    k = data.k if args.k is None else args.k
    if k is None:
        raise ValueError("give the number of clusters with -k")
    result = _run(mssc.solve, args, data, k, checkpoint=args.checkpoint, **problem)
    try:
        saving.save_result(args, data, result, None)
    finally:
        report.show(
            args, data, problem, report.result_fields(args, data, result), report.solved(data, result)
        )
    return _exit_code(result)


def verify(args: Namespace) -> int:
    check_gap(args.gap)
    data, problem = _load(args)
    certificate = mssc.Certificate.load(args.certificate)
    k = next(k for k in (args.k, data.k, certificate.k) if k is not None)
    proof = mssc.verify(data.X, k, certificate, **problem)
    proven = bool(proof.gap <= args.gap)
    fields = {"k": k, "objective": proof.objective, "lower_bound": proof.lower_bound, "gap": proof.gap}
    report.show(args, data, problem, fields | {"proven": proven}, report.verified(k, proof, proven))
    return PROVEN if proven else NOT_PROVEN


def assess(args: Namespace) -> int:
    saving.check_paths(args)
    data, problem = _load(args)
    labels = data.labels if args.labels is None else read_labels(args.labels, data, args.encoding)
    if labels is None:
        raise ValueError(f"{args.file} has no class column: name one with --label, or give a file of labels")
    if (absent := data.rows[labels == ""]).size:
        raise ValueError(f"row {absent[0]} (counted from 0) has no label")
    found = _run(mssc.assess, args, data, labels, **problem)
    try:
        saving.save_result(args, data, found.best, labels)
    finally:
        fields = {"objective": found.objective, "gap": found.gap, "saving": found.saving}
        best = report.result_fields(args, data, found.best)
        lines = report.assessed(found, args.labels or f"column {data.label_name!r}", args.gap)
        report.show(args, data, problem, fields | {"best": best}, lines)
    return _exit_code(found.best)


def sweep(args: Namespace) -> int:
    saving.check_paths(args)
    data, problem = _load(args)
    results = _run(mssc.sweep, args, data, args.k, **problem)
    try:
        saving.save_sweep(args, data, results)
    finally:
        fields = {"results": [report.result_fields(args, data, result) for result in results.values()]}
        report.show(args, data, problem, fields, report.swept(args.k, results))
    return _exit_code(*results.values()) if len(results) == len(args.k) else NOT_PROVEN


def _load(args: Namespace) -> tuple[Dataset, dict[str, Any]]:
    """The data, and the weights and constraints as arguments for the solver."""
    data = read(args.file, **options.reading(args))
    must, cannot = read_constraints(args.constraints, data) if args.constraints else (None, None)
    return data, {"sample_weight": data.weights, "must_link": must, "cannot_link": cannot}


def _run(function: Callable[..., Any], args: Namespace, data: Dataset, second: Any, **more: Any) -> Any:
    """Call the library. Ctrl-C gives the best so far, and an infeasible row gets its number in the file."""
    try:
        with options.solver_settings(args) as settings:
            return function(data.X, second, **settings, **more)
    except mssc.InfeasibleError as error:
        raise mssc.InfeasibleError(error.reason, data.rows[error.rows]) from None
    except KeyboardInterrupt as interrupt:
        if result := getattr(interrupt, "result", None):
            return result
        raise


def _exit_code(*results: mssc.Result) -> int:
    return PROVEN if all(result.status == mssc.Status.OPTIMAL for result in results) else NOT_PROVEN
