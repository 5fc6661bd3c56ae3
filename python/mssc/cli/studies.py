"""The subcommands `study` and `landscape`."""

from __future__ import annotations

import ast
import pkgutil
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import BAD_INPUT, NOT_PROVEN, PROVEN, options, tell

_EXIT_CODES = "Exit codes: 0 all proven, 1 a job failed or is unproven, 2 bad input or a file was skipped."
_MOST_NOTES = 20


def _group(text: str) -> tuple[str, list[str]]:
    name, _, members = text.partition("=")
    if not name or not members:
        raise ArgumentTypeError(f"expected a name and data sets, such as real=iris,wine, got {text!r}")
    return name, members.split(",")


def _clusterer(text: str) -> Any:
    """The estimator in a text such as "sklearn.cluster.DBSCAN(eps=0.3)". Arguments are plain values."""
    try:
        call = ast.parse(text if "(" in text else f"{text}()", mode="eval").body
        if not isinstance(call, ast.Call) or call.args:
            raise ValueError("arguments need names")
        kind = pkgutil.resolve_name(ast.unparse(call.func))
        if not isinstance(kind, type) or not hasattr(kind, "fit_predict"):
            raise ValueError("it is not a class with fit_predict")
        return kind(**{str(word.arg): ast.literal_eval(word.value) for word in call.keywords})
    except (SyntaxError, ValueError, TypeError, ImportError, AttributeError) as error:
        example = "sklearn.cluster.DBSCAN(eps=0.3)"
        raise ArgumentTypeError(f"expected a clusterer such as {example}, got {text!r}: {error}") from None


def _command(commands: Any, name: str, job: str, files: str, missing: str, time_limit: int) -> ArgumentParser:
    parser: ArgumentParser = commands.add_parser(
        name,
        help=job,
        description=f"{job.capitalize()}, and write a report.",
        epilog=f"Each solve stops after {time_limit} seconds, unless --time-limit is given. {_EXIT_CODES}",
        allow_abbrev=False,  # or "--k 3" would mean "--keep 3"
    )
    parser.add_argument("files", nargs=files, metavar="FILE", help="a data set: CSV, TSV, ARFF, .npy or text")
    parser.add_argument(
        "-o", "--out", required=True, metavar="DIR", help="the folder for all that is written"
    )
    options.add_file_options(parser, missing=missing)
    options.add_solver_options(parser)
    parser.set_defaults(time_limit=time_limit)
    return parser


def register(commands: Any) -> None:
    about = "compare optimal clusterings with the known classes"
    parser = _command(commands, "study", about, files="+", missing="rows", time_limit=60)
    add = parser.add_argument
    add("-k", type=options.cluster_counts, help="such as 2-5,8 (default: within 2 of the number of classes)")
    add("--group", type=_group, action="append", default=[], metavar="NAME=SET,SET",
        help="also summarise these files, named without folder and suffix; may be repeated")  # fmt: skip
    add("--beta", type=float, default=1.0, help="the V-measure's weight of completeness (default: 1)")
    parser.set_defaults(run=_study)

    about = "map 36 clustering criteria by how alike their answers are"
    parser = _command(commands, "landscape", about, files="*", missing="columns", time_limit=30)
    add = parser.add_argument
    add("-k", type=int, help="the number of clusters (default: the number of classes)")
    add("--criteria", type=lambda text: text.split(","), action="extend", metavar="NAME,NAME",
        help="only these: names, numbers, or the families mixture, linkage, chameleon, cure, cluto, graph, "
        "k-means, spectral and optimum")  # fmt: skip
    add("--add", type=_clusterer, action="append", default=[], metavar="CLASS",
        help="add a clusterer, such as 'sklearn.cluster.DBSCAN(eps=0.3)'; may be repeated")  # fmt: skip
    add("--distance", choices=["ari", "vi"], default="ari",
        help="1 - adjusted Rand index (default), or variation of information")  # fmt: skip
    add("--groups", type=int, default=5, metavar="N", help="how many groups of criteria to form (default: 5)")
    add("--synthetic", action="store_true", help="run the two experiments on three Gaussians; needs no FILE")
    parser.set_defaults(run=_landscape)


def _run(analysis: Callable[..., Any], args: Namespace, **arguments: Any) -> Any:
    with options.solver_settings(args) as settings:
        try:
            return analysis(args.files, args.out, reading=options.reading(args), **arguments, **settings)
        except KeyboardInterrupt as stop:
            if not hasattr(stop, "result"):
                raise
            tell("stopped", "interrupted; the report holds the jobs that had finished")
            return stop.result


def _finish(result: Any, report: Path) -> int:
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


def _study(args: Namespace) -> int:
    from ..studies.truth import study

    groups: dict[str, list[str]] = {}
    for name, members in args.group:
        groups.setdefault(name, []).extend(members)
    result = _run(study, args, ks=args.k, groups=groups, beta=args.beta)
    if len(result.summary):
        print("Data sets on which each measure's best k is this far from the true k:")
        print(result.summary.to_string(index=False))
    return _finish(result, Path(args.out, "study.html"))


def _landscape(args: Namespace) -> int:
    from ..studies.landscape import landscape

    view = {"distance": args.distance, "n_groups": args.groups, "synthetic": args.synthetic}
    result = _run(landscape, args, k=args.k, criteria=args.criteria, clusterers=args.add, **view)
    if result.has_map:
        print(f"Sammon stress {result.stress:.4f}. Each group, after its representative:")
        for leader, members in result.groups.items():
            print(f"  {leader}: {', '.join(members)}")
    return _finish(result, Path(args.out, "landscape.html"))
