"""Checkpoints of solves on a cluster, kept in the caller's folder. The workers need not see that folder."""

import math
import pickle
import tempfile
import uuid
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._certificate import Certificate
from .._result import Progress, Result
from .jobs import Workers


@dataclass(frozen=True)
class RemoteCheckpoint:
    """Travels with a job. The worker resumes from a copy, and sends each new version home."""

    queue: str
    home: str
    saved: Certificate | None

    def run(self, solve: Callable[..., Result]) -> Result:
        from distributed import Queue

        with tempfile.TemporaryDirectory(prefix="mssc-") as folder:
            copy = Path(folder, "checkpoint")
            if self.saved is not None:
                self.saved.save(copy)
            sent = _version(copy) if copy.exists() else None

            def send(progress: Progress) -> None:
                nonlocal sent
                if (written := _version(copy)) != sent:
                    sent = written
                    Queue(self.queue).put(
                        pickle.dumps((self.home, progress.lower_bound, Certificate.load(copy)))
                    )

            try:
                return solve(checkpoint=copy, callback=send)
            except ValueError as error:
                if str(copy) in str(error):
                    raise ValueError(str(error).replace(str(copy), self.home)) from None
                raise


def _version(path: Path) -> tuple[int, int]:
    """Each write makes a new file, and two can fall within one tick of the file system's clock."""
    status = path.stat()
    return status.st_ino, status.st_mtime_ns


class Relay:
    """The caller's end."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._queue: Any = None
        self._bounds: dict[str, float] = {}

    def lend(self, path: Path | None) -> RemoteCheckpoint | None:
        from distributed import Queue

        if path is None:
            return None
        if self._queue is None:
            with self._workers.blaming_cluster():
                self._queue = Queue(f"mssc-{uuid.uuid4().hex}", self._workers.client)
        saved = Certificate.load(path) if path.exists() else None
        return RemoteCheckpoint(self._queue.name, str(path), saved)

    def collect(self) -> None:
        """Write what the workers have sent since the last call."""
        with self._workers.blaming_cluster():
            messages = [] if self._queue is None else self._queue.get(batch=True)
        for message in messages:
            home, bound, certificate = pickle.loads(message)
            # A job whose worker died starts again from the version that it was lent.
            if bound >= self._bounds.get(home, -math.inf):
                self._bounds[home] = bound
                try:
                    certificate.save(home)
                except OSError as error:
                    warnings.warn(f"could not write the checkpoint: {error}", RuntimeWarning, stacklevel=1)
