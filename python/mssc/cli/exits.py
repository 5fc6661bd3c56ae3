"""The exit codes, and the lines on standard error that explain them."""

import re
import sys

PROVEN, NOT_PROVEN, BAD_INPUT = 0, 1, 2


def tell(kind: str, message: object) -> None:
    """One line on standard error. The library's `option` becomes the command line's --option, and `k` -k."""
    text = " ".join(str(message).splitlines()).replace("`k`", "-k")
    text = re.sub(r"`([a-z]+)`", r"--\1", text)
    print(f"mssc: {kind}: {text}", file=sys.stderr)
