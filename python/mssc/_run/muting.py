"""Keeps what one thread prints off standard output, while the others go on printing."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_muted = ContextVar("muted", default=False)


class _Filter:
    def __init__(self, stream: Any) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        return len(text) if _muted.get() else self.stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


# `print` takes no reference to the stream that it writes to, so a filter must outlive its turn as sys.stdout.
_recent = [_Filter(None)]
_KEPT = 8


def _filter_for(stream: Any) -> _Filter:
    if _recent[-1].stream is not stream:
        _recent[:] = [*_recent[-_KEPT:], _Filter(stream)]
    return _recent[-1]


@contextmanager
def muted_thread() -> Iterator[None]:
    """For one thread at a time."""
    stream = sys.stdout
    stand_in = stream if stream is None or isinstance(stream, _Filter) else _filter_for(stream)
    token = _muted.set(True)
    sys.stdout = stand_in
    try:
        yield
    finally:
        _muted.reset(token)
        if sys.stdout is stand_in:  # or another thread has redirected it meanwhile
            sys.stdout = stream
