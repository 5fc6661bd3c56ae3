"""Ctrl-C that waits for a safe moment."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, Self


def interrupt_with(result: object) -> KeyboardInterrupt:
    """The Ctrl-C to pass on to the caller, with the work so far as its `result`."""
    interrupt = KeyboardInterrupt()
    vars(interrupt)["result"] = result
    return interrupt


@contextmanager
def early_result(nothing: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Gives a `result` to a Ctrl-C that comes before there is any work to show, too."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        vars(interrupt).setdefault("result", nothing())
        raise


class DeferredInterrupt:
    """Inside the block, Ctrl-C is noted in `caught` and not raised. A second one is raised at once.

    Raised anywhere, it could lose evidence on its way from the core to the certificate.
    """

    def __init__(self) -> None:
        self.caught = False
        self._previous: Any = None

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread() and callable(
            signal.getsignal(signal.SIGINT)
        ):
            self._previous = signal.signal(signal.SIGINT, self._handle)
        return self

    def __exit__(self, *exception: object) -> None:
        if self._previous is not None:
            signal.signal(signal.SIGINT, self._previous)

    def _handle(self, number: int, frame: FrameType | None) -> None:
        try:
            self._previous(number, frame)  # the application's own handler decides what Ctrl-C means
        except KeyboardInterrupt:
            if self.caught:
                raise
            self.caught = True
