"""What each subcommand does."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mssc

from .._files.constraints import read_constraints
from .._files.dataset import Dataset, read
from .._files.labels import read_labels
from .._input.numbers import check_gap
from . import options, report, saving
from .exits import BAD_INPUT, NOT_PROVEN, PROVEN, tell

_MOST_NOTES = 20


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


def study(args: Namespace) -> int:
    groups: dict[str, list[str]] = {}
    for name, members in args.group:
        groups.setdefault(name, []).extend(members)
    result = _run_study(mssc.study, args, ks=args.k, groups=groups, beta=args.beta)
    if len(result.summary):
        print("Data sets on which each measure's best k is this far from the true k:")
        print(result.summary.to_string(index=False))
    return _finish_study(result, Path(args.out, "study.html"))


def landscape(args: Namespace) -> int:
    view = {"distance": args.distance, "n_groups": args.groups, "synthetic": args.synthetic}
    result = _run_study(mssc.landscape, args, k=args.k, criteria=args.criteria, clusterers=args.add, **view)
    if result.has_map:
        print(f"Sammon stress {result.stress:.4f}. Each group, after its representative:")
        for leader, members in result.groups.items():
            print(f"  {leader}: {', '.join(members)}")
    return _finish_study(result, Path(args.out, "landscape.html"))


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


def _run_study(analysis: Callable[..., Any], args: Namespace, **arguments: Any) -> Any:
    with options.solver_settings(args) as settings:
        try:
            return analysis(args.files, args.out, reading=options.reading(args), **arguments, **settings)
        except KeyboardInterrupt as stop:
            if not hasattr(stop, "result"):
                raise
            tell("stopped", "interrupted; the report holds the jobs that had finished")
            return stop.result


def _finish_study(result: Any, report: Path) -> int:
    """Name the jobs that went wrong and the report, and return the exit code."""
    problems = result.problems
    for _, job in problems.head(_MOST_NOTES).iterrows():
        words = (
            f"{key} {value:.3%}" if key == "gap" else f"{key} {value}" for key, value in job.dropna().items()
        )
        tell("note", ", ".join(words))
    if len(problems) > _MOST_NOTES:
        tell("note", f"the report lists {len(problems) - _MOST_NOTES} more jobs that failed or are unproven")
    print(f"report: {report}")
    return BAD_INPUT if result.skipped else NOT_PROVEN if len(problems) else PROVEN
