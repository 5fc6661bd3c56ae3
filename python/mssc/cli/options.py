"""The options that subcommands share, and how their values are read."""

import ast
import pkgutil
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

GAP = 1e-4
TOLERANCE = 0.01
DIALECT = ("sheet", "header", "sep", "decimal", "encoding", "missing")
READING = ("label", "drop", "keep", "features", "one_hot", "scale", *DIALECT)
COLUMNS = ("weight", "demand", "groups")
LIMITS = ("size_min", "size_max", "balanced", "fairness", "outliers")

_MOST_COUNTS = 10_000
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


def _number(text: str) -> int | float:
    number = float(text)
    return int(number) if number.is_integer() else number


def _sizes(text: str) -> float | list[float]:
    try:
        sizes = [_number(part) for part in text.split(",")]
    except ValueError:
        raise ArgumentTypeError(f"expected a number, or a list such as 40,50,60, got {text!r}") from None
    return sizes if len(sizes) > 1 else sizes[0]


def _count_or_share(text: str) -> float:
    found = re.fullmatch(r"(\d?\d(?:\.\d*)?|\.\d+) ?%", text)
    try:
        return float(f"{found[1]}e-2") if found else _number(text)
    except ValueError:
        raise ArgumentTypeError(f"expected a count, or a share such as 0.01 or 1%, got {text!r}") from None


def tolerance(text: str) -> float:
    try:
        if 0 <= (share := _count_or_share(text)) < 1:
            return float(share)
    except ArgumentTypeError:
        pass
    raise ArgumentTypeError(f"expected a share below 1, such as 0.01 or 1%, got {text!r}")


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
    about = (
        "COLUMN is a name, or a position from 0, and COLUMNS are several with commas between them. "
        "Class, id and text columns are left out by default."
    )
    add = parser.add_argument_group("choosing the features", about).add_argument
    add("--label", metavar="COLUMN", help="the column of known classes, which is not clustered")
    several: dict[str, Any] = {"metavar": "COLUMNS", "action": "append"}
    add("--drop", **several, help="leave these columns out")
    add("--keep", **several, help="use these columns even if they look like classes or ids")
    add("--features", **several, help="use only these columns")
    add("--one-hot", **several, nargs="?", const=True,
        help="make a 0/1 feature of each value (without COLUMNS: of each text column with few)")  # fmt: skip
    add("--scale", choices=["standard", "minmax"], help="scale each numeric feature (default: no scaling)")
    add_dialect_options(parser, ["rows", "columns", "error"], missing)


def add_dialect_options(parser: ArgumentParser, droppable: list[str], missing: str = "rows") -> None:
    add = parser.add_argument_group("reading the file", "Set these if a message asks for them.").add_argument
    add("--sheet", metavar="NAME", help="a workbook's sheet, by name or position; or a .npz file's array")
    add("--missing", choices=droppable,
        help=f"what to drop for a missing value (default: {missing})")  # fmt: skip
    add("--header", type=_yes_or_no, metavar="{on,off}", help="whether the table starts with column names")
    add("--sep", type=lambda text: _SEPARATORS.get(text, text), help="the separator, or 'tab' or 'space'")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, '.' or ','")
    add("--encoding", help="such as cp1251 (default: UTF-8, UTF-16 or Windows-1252)")


def add_limit_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(
        "weights and limits", "The columns named here are no features."
    ).add_argument
    add("--weight", metavar="COLUMN", help="the column of row weights")
    add("--constraints", type=Path, metavar="PATH", help="lines of 'ML i j' and 'CL i j', with rows from 0")
    add("--size-min", type=_sizes, metavar="N", help="the least size of a cluster, or a list: one for each")
    add("--size-max", type=_sizes, metavar="N", help="the largest size of a cluster, or a list: one for each")
    add("--balanced", action="store_const", const=True, help="equal numbers of rows, to within one")
    add("--demand", metavar="COLUMN", help="what each row adds to its cluster's size (default: 1)")
    add("--groups", metavar="COLUMN", help="the groups that --fairness is about")
    add("--fairness", type=float, metavar="RATIO",
        help="such as 0.8: how close a group's share of each cluster is to its share of all")  # fmt: skip
    add("--outliers", type=_count_or_share, metavar="N",
        help="rows to leave out, with the label -1: a count, or a share such as 0.01 or 1%%")  # fmt: skip


def given(args: Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Those of the options that were given, as arguments for the library."""
    found = {name: value for name in names if (value := getattr(args, name)) is not None}
    if True in found.get("one_hot", ()):
        if found["one_hot"] != [True]:
            raise ValueError("give `one_hot` either with columns or without, not both")
        found["one_hot"] = True
    return found


def add_threads_option(add: Callable[..., object]) -> None:
    add("--threads", dest="n_threads", type=int, metavar="N", help="threads to use (default: all cores)")


def add_solver_options(parser: ArgumentParser, gap: float = GAP, seconds: int = 30) -> None:
    add = parser.add_argument_group("solving").add_argument
    add("--gap", type=float, help=f"relative gap that counts as a proof (default: {gap})")
    add(
        "--time-limit",
        type=float,
        metavar="SECONDS",
        help=f"for each solve, or inf (default: about {seconds} s of work)",
    )
    add("--node-limit", type=int, metavar="N", help="stop each solve after this many nodes")
    add("--memory-limit", type=byte_count, metavar="SIZE", help="such as 8G (default: half of what is free)")
    add("--method", choices=["auto", "sdp", "center"], default="auto", help="the bound (default: auto)")
    add_threads_option(add)
    add("--seed", dest="random_state", type=int, default=0, metavar="N", help="random seed (default: 0)")
    add("--scheduler", metavar="ADDRESS", help="spread the work over the Dask cluster at this address")
    add("-v", "--verbose", action="store_const", const=True, help="show progress, even in a log or a pipe")
    add("-q", "--quiet", dest="verbose", action="store_const", const=False, help="show no progress")


@contextmanager
def solver_settings(args: Namespace) -> Iterator[dict[str, Any]]:
    """Arguments for `mssc.solve`. The connection to a scheduler lasts for the `with` block."""
    settings = given(args, _SETTINGS)
    if args.scheduler is None:
        yield settings | {"executor": None}
        return
    try:
        from distributed import Client
    except ImportError:
        raise ImportError("--scheduler needs Dask: pip install distributed") from None
    with Client(args.scheduler, set_as_default=False) as client:
        yield settings | {"executor": client}
