"""The options that subcommands share, and how their values are read."""

import ast
import pkgutil
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_MOST_COUNTS = 10_000
_READING = {"label", "weight", "drop", "keep", "features", "missing", "scale"}
_READING |= {"header", "sep", "decimal", "encoding"}
_SETTINGS = {"gap", "time_limit", "node_limit", "memory_limit", "method"}
_SETTINGS |= {"n_threads", "random_state", "verbose"}
_SEPARATORS = {"tab": "\t", r"\t": "\t", "space": " "}


def cluster_counts(text: str) -> list[int]:
    """The numbers in a text such as "2-5,8"."""
    counts: set[int] = set()
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\d+)\s*(?:(?:-|:|\.\.)\s*(\d+)\s*)?", part)
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
        if not 1 <= first <= last:
            raise ArgumentTypeError(f"expected numbers from 1 up, such as 2-5,8, got {text!r}")
        if last - first >= _MOST_COUNTS:
            raise ArgumentTypeError(f"{part} is a range of more than {_MOST_COUNTS} numbers")
        counts.update(range(first, last + 1))
    return sorted(counts)


def byte_count(text: str) -> int:
    """The bytes in a text such as "500M" or "1.5GB"."""
    found = re.fullmatch(r"(\d+\.?\d*) ?(?:([KMGT])I?)?B?", text.upper())
    if found is None:
        raise ArgumentTypeError(f"expected a size such as 500M or 8G, got {text!r}")
    return int(float(found[1]) * 1024 ** " KMGT".index(found[2] or " "))


def _yes_or_no(text: str) -> bool:
    if text.lower() not in ("on", "off", "yes", "no"):
        raise ArgumentTypeError(f"expected on or off, got {text!r}")
    return text.lower() in ("on", "yes")


def group(text: str) -> tuple[str, list[str]]:
    name, _, members = text.partition("=")
    if not name or not members:
        raise ArgumentTypeError(f"expected a name and data sets, such as real=iris,wine, got {text!r}")
    return name, members.split(",")


def clusterer(text: str) -> Any:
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


def add_file_options(parser: ArgumentParser, missing: str = "rows") -> None:
    about = "COLUMN is a name, or a position from 0. Class, id and text columns are left out by default."
    add = parser.add_argument_group("reading the data", about).add_argument
    add("--label", metavar="COLUMN", help="the column of known classes, which is not clustered")
    several: dict[str, Any] = {"metavar": "COLUMN", "action": "append"}
    add("--drop", **several, help="leave this column out; may be repeated")
    add("--keep", **several, help="use this column even if it looks like a class or an id; may be repeated")
    add("--features", **several, help="use only this column; may be repeated")
    add("--missing", choices=["rows", "columns", "error"], default=missing,
        help="what to drop for a missing value (default: %(default)s)")  # fmt: skip
    add("--scale", choices=["standard", "minmax"], help="scale each feature (default: no scaling)")
    add("--header", type=_yes_or_no, metavar="{on,off}", help="whether the table starts with column names")
    add("--sep", type=lambda text: _SEPARATORS.get(text, text), help="the separator, or 'tab' or 'space'")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, '.' or ','")
    add("--encoding", default="utf-8-sig", help="such as cp1252 or utf-16 (default: UTF-8)")


def reading(args: Namespace) -> dict[str, Any]:
    """Arguments for `mssc.read`."""
    return {name: value for name, value in vars(args).items() if name in _READING}


def add_solver_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("solving").add_argument
    add("--gap", type=float, default=1e-4, help="relative gap that counts as a proof (default: %(default)s)")
    add(
        "--time-limit",
        type=float,
        metavar="SECONDS",
        help="for each solve, or inf (default: about 30 s of work)",
    )
    add("--node-limit", type=int, metavar="N", help="stop each solve after this many nodes")
    add("--memory-limit", type=byte_count, metavar="SIZE", help="such as 8G (default: half of what is free)")
    add("--method", choices=["auto", "sdp", "center"], default="auto", help="the bound (default: auto)")
    add("--threads", dest="n_threads", type=int, metavar="N", help="threads to use (default: all cores)")
    add("--seed", dest="random_state", type=int, default=0, metavar="N", help="random seed (default: 0)")
    add("--scheduler", metavar="ADDRESS", help="spread the work over the Dask cluster at this address")
    add("-v", "--verbose", action="store_const", const=True, help="show progress, even in a log or a pipe")
    add("-q", "--quiet", dest="verbose", action="store_const", const=False, help="show no progress")


@contextmanager
def solver_settings(args: Namespace) -> Iterator[dict[str, Any]]:
    """Arguments for `mssc.solve`. The connection to a scheduler lasts for the `with` block."""
    settings = {name: getattr(args, name) for name in _SETTINGS}
    if args.scheduler is None:
        yield settings | {"executor": None}
        return
    try:
        from distributed import Client
    except ImportError:
        raise ImportError("--scheduler needs Dask: pip install distributed") from None
    with Client(args.scheduler, set_as_default=False) as client:
        yield settings | {"executor": client}
