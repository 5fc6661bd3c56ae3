"""The `mssc` command. Its modules import little until a subcommand runs."""

import io
import os
import sys
import warnings
from collections.abc import Sequence

from .commands import make_parser
from .exits import BAD_INPUT, NOT_PROVEN, explain, tell


def main(argv: Sequence[str] | None = None) -> int:
    args = make_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # column names can be in any script
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *where, **more: tell("note", message)
        try:
            from . import actions

            code = getattr(actions, args.command)(args)
            sys.stdout.flush()
            return code
        except KeyboardInterrupt:
            tell("stopped", "interrupted before there was a result")
        except BrokenPipeError:  # the reader has gone, as `head` does
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (TimeoutError, MemoryError) as error:
            tell("stopped", str(error) or "out of memory")
        except (OSError, ValueError, TypeError, ImportError) as error:
            tell("error", explain(error))
            return BAD_INPUT
    return NOT_PROVEN
