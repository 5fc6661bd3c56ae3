"""What each subcommand does."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import mssc

from .._files.labels import read_labels
from .._files.model import Model
from .._input.numbers import check_gap
from . import options, report, saving
from .clusters import Clusters
from .exits import BAD_INPUT, NOT_PROVEN, PROVEN, tell
from .problem import Problem, recall, state

_MOST_NOTES = 20


def solve(args: Namespace) -> int:
    problem = _prepare(args)
    k = problem.data.k if args.k is None else args.k
    if k is None:
        raise ValueError("give the number of clusters with -k")
    best = Clusters(problem, _run(mssc.solve, args, problem, k, checkpoint=args.checkpoint))
    with saving.writing(args, saving.of_solve(args, best)):
        report.show(args, problem, report.result_fields(args, best), report.solved(best))
    return _exit_code(best.result)


def sweep(args: Namespace) -> int:
    problem = _prepare(args)
    results = _run(mssc.sweep, args, problem, args.k)
    with saving.writing(args, saving.of_sweep(args, problem, results)):
        report.show(args, problem, report.sweep_fields(args, problem, results), report.swept(args.k, results))
    return _exit_code(*results.values()) if len(results) == len(args.k) else NOT_PROVEN


def predict(args: Namespace) -> int:
    if not (args.output or args.table or args.json):
        args.output = Path("-")
    saving.check_paths(args)
    model = Model.load(args.saved)
    table, data, labels = model.predict(args.file, options.given(args, options.DIALECT))
    with saving.writing(args, saving.of_labels(table, data, {"cluster": labels})):
        report.show_predicted(args, data, labels, len(model.centers))
    return PROVEN


def verify(args: Namespace) -> int:
    gap = check_gap(options.GAP if args.gap is None else args.gap)
    certificate = mssc.Certificate.load(args.certificate)
    problem = recall(args, None if args.ignore_recorded else certificate.source)
    stated_k = problem.data.k if certificate.source is None or args.ignore_recorded else None
    k = next(k for k in (args.k, stated_k, certificate.k) if k is not None)
    proof = mssc.verify(problem.data.X, k, certificate, **problem.conditions, n_threads=args.n_threads)
    # A radius is no proof of a gap, for whoever asks for one.
    proven = bool(proof.gap <= gap) or (proof.radius is not None and args.gap is None)
    fields = {"k": k, "objective": proof.objective, "lower_bound": proof.lower_bound, "gap": proof.gap}
    if certificate.stability:
        fields |= {"radius": proof.radius, "tolerance": proof.tolerance}
    fields |= {"proven": proven, "options": problem.options}
    report.show(args, problem, fields, report.verified(problem, certificate, proof, proven))
    return PROVEN if proven else NOT_PROVEN


def assess(args: Namespace) -> int:
    problem = _prepare(args)
    data = problem.data
    labels = data.labels if args.labels is None else read_labels(args.labels, data, args.encoding)
    if labels is None:
        raise ValueError(f"{args.file} has no class column: name one with --label, or give a file of labels")
    _check_all_labelled(problem, labels)
    found = _run(mssc.assess, args, problem, labels)
    best = Clusters(problem, found.best)
    with saving.writing(args, saving.of_solve(args, best, labels)):
        fields = {"objective": found.objective, "gap": found.gap, "saving": found.saving}
        source = args.labels or f"column {data.label_name!r}"
        lines = report.assessed(found, source, options.GAP if args.gap is None else args.gap)
        report.show(args, problem, fields | {"best": report.result_fields(args, best)}, lines)
    return _exit_code(found.best)


def stability(args: Namespace) -> int:
    if args.labels and (args.k is not None or args.report):
        option = "`report`" if args.report else "`k`"
        raise ValueError(f"{option} is for a clustering that is solved here, and does not go with LABELS")
    problem = _prepare(args)
    k = problem.data.k if args.k is None else args.k
    if args.labels:
        given = read_labels(args.labels, problem.data, args.encoding)
        _check_all_labelled(problem, given)
        if given.dtype.kind != "i":  # a table's new columns hold whole numbers
            given = np.unique(given, return_inverse=True)[1]
    elif k is None:
        raise ValueError("give the number of clusters with -k, or a file of labels")
    else:
        given = _run(mssc.solve, args, problem, k)
    if isinstance(given, mssc.Result) and given.status == mssc.Status.INTERRUPTED:
        args.time_limit = 0
    found = _run(_stability, args, problem, given, tolerance=args.tolerance)
    if args.certificate and not found.certificate:
        tell("note", f"no radius is proven, so {args.certificate} was not written")
    with saving.writing(args, saving.of_stability(args, problem, given, found)):
        report.show(args, problem, report.stability_fields(args, problem, found), report.stable(given, found))
    return NOT_PROVEN if found.radius is None else PROVEN


def _stability(X: Any, given: Any, tolerance: float, **settings: Any) -> Any:
    from .._stability import stability_as_solved

    return stability_as_solved(X, given, tolerance, settings)


def _check_all_labelled(problem: Problem, labels: Any) -> None:
    if (absent := problem.data.rows[labels == ""]).size:
        raise ValueError(f"row {absent[0]} (counted from 0) has no label")


def study(args: Namespace) -> int:
    groups: dict[str, list[str]] = {}
    for name, members in args.group:
        groups.setdefault(name, []).extend(members)
    result = _run_study(mssc.study, args, ks=args.k, groups=groups, beta=args.beta, stability=args.stability)
    if args.stability is not None:
        print(result.conclusion_on_radii)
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


def _prepare(args: Namespace) -> Problem:
    """Read the problem. What could not be written is refused now, and not after a long solve."""
    if getattr(args, "stability", None) is not None and not args.report:
        raise ValueError("`stability` adds to the page of `report`; 'mssc stability' prints the same")
    saving.check_paths(args)
    problem = state(args)
    saving.check_room(args, problem.reading.table)
    return problem


def _run(function: Callable[..., Any], args: Namespace, problem: Problem, second: Any, **more: Any) -> Any:
    """Call the library. Ctrl-C gives the best so far, and an infeasible row gets its number in the file."""
    try:
        with options.solver_settings(args) as settings:
            return function(problem.data.X, second, **problem.conditions, **settings, **more)
    except mssc.InfeasibleError as error:
        raise mssc.InfeasibleError(error.reason, problem.data.rows[error.rows]) from None
    except KeyboardInterrupt as interrupt:
        if result := getattr(interrupt, "result", None):
            return result
        raise


def _exit_code(*results: mssc.Result) -> int:
    return PROVEN if all(result.status == mssc.Status.OPTIMAL for result in results) else NOT_PROVEN


def _run_study(analysis: Callable[..., Any], args: Namespace, **arguments: Any) -> Any:
    reading = options.given(args, options.READING)
    with options.solver_settings(args) as settings:
        try:
            return analysis(args.files, args.out, reading=reading, **arguments, **settings)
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
