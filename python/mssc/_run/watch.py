"""Ctrl-C, the display and the callback, while the core runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .display import describe, progress_display
from .interrupts import DeferredInterrupt
from .jobs import job_stopped


class Watch:
    def __init__(self, interrupt: DeferredInterrupt, show: Callable[[Any], None], callback: Any) -> None:
        self.interrupt = interrupt
        self.stopping = False
        self._show, self._callback = show, callback

    def report(self, progress: Any) -> bool:
        """Whether the callback asks to stop."""
        self._show(progress)
        try:
            return bool(self._callback and self._callback(progress))
        except KeyboardInterrupt:
            self.interrupt.caught = True
            return True

    def keep_going(self, progress: Callable[[], Any]) -> bool:
        self.stopping = self.stopping or self.interrupt.caught or job_stopped() or self.report(progress())
        return not self.stopping


@contextmanager
def watching(verbose: bool | None, callback: Any, words: Callable[[Any], str] = describe) -> Iterator[Watch]:
    with DeferredInterrupt() as interrupt, progress_display(verbose, words) as show:
        yield Watch(interrupt, show, callback)
