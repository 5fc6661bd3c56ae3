"""The exit codes, and the lines on standard error that explain them."""

import re
import sys

PROVEN, NOT_PROVEN, BAD_INPUT = 0, 1, 2


def tell(kind: str, message: object) -> None:
    """One line on standard error."""
    text = as_flags(" ".join(str(message).splitlines()))
    print(f"mssc: {kind}: {printable(text)}", file=sys.stderr)


def as_flags(text: str) -> str:
    """The library's `option` becomes the command line's --option, and `k` -k."""
    text = text.replace("`k`", "-k")
    return re.sub(r"`([a-z_]+)`|\b(size_min|size_max)\b", lambda found: flag(found[1] or found[2]), text)


def explain(error: Exception) -> str:
    named = isinstance(error, OSError) and error.filename is not None
    return f"{error.filename}: {error.strerror}" if named else str(error)  # type: ignore[attr-defined]


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def printable(text: str) -> str:
    """Names come from files, and must not steer the terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
