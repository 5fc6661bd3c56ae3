"""A certificate file that a solve keeps up to date, and resumes from."""

import os
import warnings
from pathlib import Path
from typing import Any

from .._certificate import read_certificate
from .state import State

_LEAST_INTERVAL = 1.0  # seconds
_LONGEST_INTERVAL = 60.0
_SHARE = 20  # at most one part in this many of the time goes into writing, or is lost by a kill


class Checkpoint:
    """Begins the state's search, from the file if there is one."""

    def __init__(self, path: str | os.PathLike[str], state: State, carrier: Any) -> None:
        self._path = Path(path).absolute()
        self._state = state
        self._due = _LEAST_INTERVAL
        if self._path.exists():
            try:
                self._resume(carrier)
            except ValueError as error:
                raise ValueError(
                    f"cannot resume from the checkpoint {self._path}: {error}. It is untouched."
                ) from None
        else:
            state.begin(None, carrier)
            state.certificate().save(self._path)  # a bad path fails now, not after hours
        self._written = self._contents()

    def _resume(self, carrier: Any) -> None:
        from ..checker import confirm

        state, problem = self._state, self._state.problem
        saved = read_certificate(self._path, state.keep)
        if saved.stability:
            raise ValueError("it is a certificate of stability")
        ours = (state.problem_hash, problem.x_exponent, problem.weight_exponent)
        if (saved.problem_hash, saved.x_exponent, saved.weight_exponent) != ours:
            raise ValueError("it is for other data, k, weights or constraints")
        if len(saved.labels):
            state.starts.insert(0, problem.check_start(saved.labels))
        state.begin(confirm(problem.given, saved, state.threads), carrier)

    def _contents(self) -> tuple[float, ...]:
        """Changes whenever the file would gain something."""
        now = self._state.progress()
        return now.objective, now.lower_bound, now.nodes

    def write_if_due(self) -> None:
        if (started := self._state.runtime) >= self._due:
            self.write()
            runtime = self._state.runtime
            self._due = runtime + max(
                _LEAST_INTERVAL, _SHARE * (runtime - started), min(runtime / _SHARE, _LONGEST_INTERVAL)
            )

    def write(self) -> None:
        """A full disk must not cost the caller the solve, so it only warns."""
        if (contents := self._contents()) == self._written:
            return
        try:
            self._state.certificate().save(self._path)
            self._written = contents
        except OSError as error:
            warnings.warn(f"could not write the checkpoint: {error}", RuntimeWarning, stacklevel=1)
