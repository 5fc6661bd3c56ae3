"""The subcommands and their arguments. `actions` carries them out."""

from argparse import Action, ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from . import options
from .exits import BAD_INPUT

_EXIT_CODES = "Exit codes: 0 proven, 1 stopped short of a proof, 2 bad input or impossible limits."
_STUDY_CODES = "Exit codes: 0 all proven, 1 a job failed or is unproven, 2 bad input or a file was skipped."
_USAGE = {
    "solve": "-k K",
    "verify": "CERTIFICATE",
    "assess": "[LABELS]",
    "sweep": "-k RANGE",
    "stability": "(-k K | LABELS)",
    "predict": "MODEL",
}
_FORMATS = "CSV or other text, an Excel workbook, Parquet, ARFF or NumPy"
_OUTPUTS = {
    "centers": "a table of the centers, in the file's units",
    "profile": "a table that describes each cluster, by text columns too",
    "report": "one HTML page with the finding, the clusters and what is proven",
    "model": "the centers with their scaling and encoding as JSON, for 'mssc predict'",
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"mssc: error: {message} (see '{self.prog} --help')\n")


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *unused: object) -> NoReturn:  # type: ignore[override]
        from importlib.metadata import version

        print("mssc", version("mssc"))
        parser.exit()


def make_parser() -> ArgumentParser:
    about = "Find the best k-means clustering of a file's rows, and prove it."
    parser = _Parser(prog="mssc", description=about, epilog=_EXIT_CODES)
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND", required=True)
    _add_solving(commands)
    _add_studies(commands)
    return parser


def _add_solving(commands: Any) -> None:
    example = "data.csv -k 3 --table clustered.csv --report report.html"
    solve = _command(commands, "solve", "find the best clustering and prove it", example)
    solve.add_argument("-k", type=int, help="the number of clusters (default: from an 'n d k' first line)")
    solve.add_argument("--checkpoint", type=Path, metavar="PATH", help="save the search here, and resume it")
    _add_outputs(solve, *_OUTPUTS, plot="the clusters and both bounds over time")

    example = "data.csv -k 2-10 --report choice.html"
    sweep = _command(commands, "sweep", "solve for a range of k, and suggest one", example)
    about = "numbers of clusters, such as 2-10 or 3,5,8"
    sweep.add_argument("-k", type=options.cluster_counts, required=True, metavar="RANGE", help=about)
    _add_outputs(
        sweep, "report", plot="the figures for choosing k", proof="a folder that gets a proof for each k"
    )

    example = "new.csv model.json --table assigned.csv"
    predict = _command(commands, "predict", "assign new rows to saved centers", example)
    predict.add_argument("saved", type=Path, metavar="MODEL", help="from 'solve --model'")
    predict.epilog = "Without -o, --table or --json, the labels go to standard output."
    _add_outputs(predict)
    options.add_dialect_options(predict, ["rows", "error"])

    verify = _command(commands, "verify", "check a certificate against the data", "data.csv proof.mssc")
    add = verify.add_argument
    add("certificate", type=Path, metavar="CERTIFICATE", help="from --certificate of 'solve' or 'stability'")
    add("-k", type=int, help="the number of clusters that the proof must be for")
    add("--gap", type=float, help=f"gap that counts as a proof (default: {options.GAP})")
    add("--ignore-recorded", action="store_true",
        help="use only the options given here, and none that the certificate records")  # fmt: skip
    options.add_threads_option(add)

    assess = _command(commands, "assess", "tell how far a clustering is from the best", "data.csv labels.csv")
    about = "a file with a label for each row (default: the class column of FILE)"
    assess.add_argument("labels", type=Path, nargs="?", metavar="LABELS", help=about)
    _add_outputs(assess, "centers", "profile", "model", plot="the given clustering beside the best")

    job = "prove how much of a clustering can change at nearly the same cost"
    stability = _command(commands, "stability", job, "data.csv -k 3 --tolerance 1%")
    stability.epilog = "Exit codes: 0 a radius is proven, 1 none is, 2 bad input or impossible limits."
    add = stability.add_argument
    add("labels", type=Path, nargs="?", metavar="LABELS", help="a file with a label for each row")
    add("-k", type=int, help="without LABELS: first find the best clustering into so many clusters")
    add("--tolerance", type=options.tolerance, default=options.TOLERANCE, metavar="SHARE",
        help="how much more a clustering may cost, such as 0.001 or 0.1%% (default: 1%%)")  # fmt: skip
    _add_outputs(stability, "report", plot="the clusters, with the rows that the rival moves")

    for parser in (solve, sweep):
        _add_stability(parser, "give the report a section on how far the clusters can be trusted")
    for parser in (solve, verify, assess, sweep, stability):
        options.add_file_options(parser)
        options.add_limit_options(parser)
    options.add_solver_options(solve)
    options.add_solver_options(assess)
    options.add_solver_options(stability)
    options.add_solver_options(sweep, gap=0.01, seconds=5)


def _add_stability(parser: ArgumentParser, job: str) -> None:
    parser.add_argument("--stability", type=options.tolerance, nargs="?", const=options.TOLERANCE,
        metavar="TOLERANCE", help=f"{job} (default tolerance: 1%%)")  # fmt: skip


def _command(commands: Any, name: str, job: str, example: str) -> ArgumentParser:
    parser: ArgumentParser = commands.add_parser(
        name,
        help=job,
        description=f"{job.capitalize()}. Example: mssc {name} {example}",
        epilog=_EXIT_CODES,
        usage=f"%(prog)s FILE {_USAGE[name]} [options]",
        allow_abbrev=False,
    )
    about = f"{_FORMATS}, with a row for each point; or - for standard input"
    parser.add_argument("file", type=Path, metavar="FILE", help=about)
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of the summary")
    return parser


def _add_outputs(
    parser: ArgumentParser, *others: str, plot: str | None = None, proof: str = "the proof, for 'mssc verify'"
) -> None:
    about = (
        "A table's name gives its format: .csv, .tsv, .xlsx, .parquet, .arff, .csv.gz, or - for the screen."
    )
    add = partial(parser.add_argument_group("writing files", about).add_argument, type=Path, metavar="PATH")
    add("--table", help="the table of FILE, with each row's cluster added")
    add("-o", "--output", help="a table of row numbers and clusters")
    for name in others:
        add(f"--{name}", help=_OUTPUTS[name])
    if plot:
        add("--certificate", help=proof)
        add("--plot", help=f"a .png, .svg or .pdf picture of {plot}")


def _add_studies(commands: Any) -> None:
    about = "compare optimal clusterings with the known classes"
    parser = _study_command(commands, "study", about, files="+", missing="rows", time_limit=60)
    add = parser.add_argument
    add("-k", type=options.cluster_counts, help="such as 2-5,8 (default: within 2 of the number of classes)")
    add("--group", type=options.group, action="append", default=[], metavar="NAME=SET,SET",
        help="also summarise these files, named without folder and suffix; may be repeated")  # fmt: skip
    add("--beta", type=float, default=1.0, help="the V-measure's weight of completeness (default: 1)")
    _add_stability(parser, "prove a radius around each optimum, and tell whether the classes lie outside it")

    about = "map 36 clustering criteria by how alike their answers are"
    parser = _study_command(commands, "landscape", about, files="*", missing="columns", time_limit=30)
    add = parser.add_argument
    add("-k", type=int, help="the number of clusters (default: the number of classes)")
    add("--criteria", type=lambda text: text.split(","), action="extend", metavar="NAME,NAME",
        help="only these: names, numbers, or the families mixture, linkage, chameleon, cure, cluto, graph, "
        "k-means, spectral and optimum")  # fmt: skip
    add("--add", type=options.clusterer, action="append", default=[], metavar="CLASS",
        help="add a clusterer, such as 'sklearn.cluster.DBSCAN(eps=0.3)'; may be repeated")  # fmt: skip
    add("--distance", choices=["ari", "vi"], default="ari",
        help="1 - adjusted Rand index (default), or variation of information")  # fmt: skip
    add("--groups", type=int, default=5, metavar="N", help="how many groups of criteria to form (default: 5)")
    add("--synthetic", action="store_true", help="run the two experiments on three Gaussians; needs no FILE")


def _study_command(
    commands: Any, name: str, job: str, files: str, missing: str, time_limit: int
) -> ArgumentParser:
    parser: ArgumentParser = commands.add_parser(
        name,
        help=job,
        description=f"{job.capitalize()}, and write a report.",
        epilog=f"Each solve stops after {time_limit} seconds, unless --time-limit is given. {_STUDY_CODES}",
        allow_abbrev=False,  # or "--k 3" would mean "--keep 3"
    )
    parser.add_argument("files", nargs=files, metavar="FILE", help=f"a data set: {_FORMATS}")
    parser.add_argument(
        "-o", "--out", required=True, metavar="DIR", help="the folder for all that is written"
    )
    options.add_file_options(parser, missing=missing)
    options.add_solver_options(parser)
    parser.set_defaults(time_limit=time_limit, missing=missing)
    return parser
