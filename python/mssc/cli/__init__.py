"""The `mssc` command. Its modules import little until a subcommand runs."""

import argparse
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

PROVEN, NOT_PROVEN, BAD_INPUT = 0, 1, 2
EXIT_CODES = "Exit codes: 0 proven, 1 stopped short of a proof, 2 bad input."


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"mssc: error: {message} (see '{self.prog} --help')\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *unused: object) -> NoReturn:  # type: ignore[override]
        from importlib.metadata import version

        print("mssc", version("mssc"))
        parser.exit()


def make_parser() -> argparse.ArgumentParser:
    from . import commands, studies

    parser = _Parser(
        prog="mssc",
        description="Find the best k-means clustering of a file's rows, and prove it.",
        epilog=EXIT_CODES,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    commands.register(subparsers)
    studies.register(subparsers)
    return parser


def tell(kind: str, message: object) -> None:
    """One line on standard error. The library's `option` becomes the command line's --option, and `k` -k."""
    text = " ".join(str(message).splitlines()).replace("`k`", "-k")
    text = re.sub(r"`([a-z]+)`", r"--\1", text)
    print(f"mssc: {kind}: {text}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    args = make_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # column names can be in any script
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *where, **more: tell("note", message)
        try:
            code = args.run(args)
            sys.stdout.flush()
            return code
        except KeyboardInterrupt:
            tell("stopped", "interrupted before there was a result")
        except BrokenPipeError:  # the reader has gone, as `head` does
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (TimeoutError, MemoryError) as error:
            tell("stopped", str(error) or "out of memory")
        except (OSError, ValueError, TypeError, ImportError) as error:
            named = isinstance(error, OSError) and error.filename is not None
            tell("error", f"{error.filename}: {error.strerror}" if named else error)  # type: ignore[union-attr]
            return BAD_INPUT
    return NOT_PROVEN
