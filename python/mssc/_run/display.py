"""The live progress line of a slow solve."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    from .._result import Progress, StabilityProgress

QUIET_SECONDS = 1.0  # a solve that ends sooner is not worth a line
REDRAW_SECONDS = 0.2
LOG_SECONDS = 2.0  # between lines that cannot be redrawn


def is_watched(stream: TextIO | None) -> bool:
    """Whether `stream` goes to a terminal or a notebook cell, and not to a log or a pipe."""
    if stream is None:
        return False
    return type(stream).__module__.startswith("ipykernel") or stream.isatty()


def describe(progress: Progress) -> str:
    found = math.isfinite(progress.objective)
    cost, gap = (f"{progress.objective:.7g}", f"{progress.gap:.3%}") if found else ("none yet", "-")
    return (
        f"{progress.runtime:6.1f} s  cost {cost}  bound {progress.lower_bound:.7g}  "
        f"gap {gap}  nodes {progress.nodes}"
    )


def describe_stability(progress: StabilityProgress) -> str:
    radius = "none yet" if progress.radius is None else f"{progress.radius:.2%}"
    return f"{progress.runtime:6.1f} s  rival moves {progress.moved:.2%}  radius {radius}"


class _Line:
    """One line on standard error: redrawn in place for a person, repeated for a log."""

    def __init__(self, asked: bool, words: Callable[[Any], str]) -> None:
        self.words = words
        self.asked = asked
        self.due = 0.0 if asked else QUIET_SECONDS
        self.pending: tuple[Progress, str] | None = None
        self.drawn = 0  # characters now on the line

    def update(self, progress: Progress, prefix: str = "") -> None:
        self.pending = progress, prefix
        if progress.runtime >= self.due:
            self.show(progress, prefix)

    def show(self, progress: Progress, prefix: str) -> None:
        self.pending = None
        text = prefix + self.words(progress)
        if is_watched(sys.stderr):
            print("\r" + text.ljust(self.drawn), end="", file=sys.stderr, flush=True)
            self.drawn, self.due = len(text), progress.runtime + REDRAW_SECONDS
        elif self.asked:
            print(text, file=sys.stderr, flush=True)
            self.due = progress.runtime + LOG_SECONDS
        else:
            self.due = math.inf

    def close(self) -> None:
        if self.asked and self.pending is not None:
            self.show(*self.pending)
        if self.drawn:
            # A line that nobody asked for is wiped: the result says the same.
            ending = "\n" if self.asked else "\r" + " " * self.drawn + "\r"
            print(ending, end="", file=sys.stderr, flush=True)


@contextmanager
def progress_display(
    verbose: bool | None, words: Callable[[Any], str] = describe
) -> Iterator[Callable[..., None]]:
    """Yield `show(progress, prefix="")`: it shows always, never, or (None) to a person after a while."""
    if verbose is not None and not verbose:
        yield lambda progress, prefix="": None
        return
    line = _Line(bool(verbose), words)
    try:
        yield line.update
    finally:
        line.close()
