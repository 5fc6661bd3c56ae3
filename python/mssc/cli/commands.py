"""The arguments of solve, verify, assess and sweep. `actions` carries them out."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from . import EXIT_CODES, options


def register(commands: Any) -> None:
    solve = _command(
        commands, "solve", "find the best clustering and prove it", "data.csv -k 3 -o labels.csv"
    )
    solve.add_argument("-k", type=int, help="the number of clusters (default: from an 'n d k' first line)")
    solve.add_argument("--checkpoint", type=Path, metavar="PATH", help="save the search here, and resume it")
    _add_outputs(solve, "the clusters and both bounds over time")

    verify = _command(commands, "verify", "check a certificate against the data", "data.csv proof.mssc -k 3")
    verify.add_argument("certificate", type=Path, metavar="CERTIFICATE", help="from 'solve --certificate'")
    verify.add_argument("-k", type=int, help="the number of clusters that the proof must be for")
    verify.add_argument(
        "--gap", type=float, default=1e-4, help="gap that counts as a proof (default: 0.0001)"
    )

    assess = _command(commands, "assess", "tell how far a clustering is from the best", "data.csv labels.csv")
    about = "a file with a label for each row (default: the class column of FILE)"
    assess.add_argument("labels", type=Path, nargs="?", metavar="LABELS", help=about)
    _add_outputs(assess, "the given clustering beside the best")

    sweep = _command(commands, "sweep", "solve for a range of k", "data.csv -k 2-10 --plot costs.png")
    about = "numbers of clusters, such as 2-10 or 3,5,8"
    sweep.add_argument("-k", type=options.cluster_counts, required=True, metavar="RANGE", help=about)
    _add_outputs(sweep, "cost against k", proof="a folder that gets one proof for each k")

    for parser in (solve, assess, sweep):
        options.add_solver_options(parser)
    for parser in (solve, verify, assess, sweep):
        options.add_file_options(parser)


def _command(commands: Any, name: str, job: str, example: str) -> ArgumentParser:
    parser: ArgumentParser = commands.add_parser(
        name,
        help=job,
        description=f"{job.capitalize()}. Example: mssc {name} {example}",
        epilog=EXIT_CODES,
        usage=f"%(prog)s FILE {_USAGE[name]} [options]",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add(
        "file",
        type=Path,
        metavar="FILE",
        help="CSV, TSV, ARFF, .npy or 'n d' text, with a row for each point",
    )
    add("--constraints", type=Path, metavar="PATH", help="lines of 'ML i j' and 'CL i j', with rows from 0")
    add("--weight", metavar="COLUMN", help="the column of row weights")
    add("--json", action="store_true", help="print one JSON object in place of the summary")
    parser.set_defaults(run=_run, command=name)
    return parser


_USAGE = {"solve": "-k K", "verify": "CERTIFICATE", "assess": "[LABELS]", "sweep": "-k RANGE"}


def _add_outputs(parser: ArgumentParser, picture: str, proof: str = "the proof, for 'mssc verify'") -> None:
    add = parser.add_argument_group("writing files", "Ctrl-C prints and writes the best so far.").add_argument
    add("-o", "--output", type=Path, metavar="PATH", help="a CSV file with each row's cluster")
    add("--certificate", type=Path, metavar="PATH", help=proof)
    add("--plot", type=Path, metavar="PATH", help=f"a .png, .svg or .pdf picture of {picture}")


def _run(args: Namespace) -> int:
    from . import actions

    return getattr(actions, args.command)(args)
