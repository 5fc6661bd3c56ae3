"""A certificate file that a solve keeps up to date, and resumes from."""

import os
import time
import warnings
from pathlib import Path

from .._certificate import Certificate
from .._storage.archive import read_certificate
from .state import State

_LEAST_INTERVAL = 1.0  # seconds
_LONGEST_INTERVAL = 60.0
_SHARE = 20  # at most one part in this many of the time goes into writing, or is lost by a kill
_WITHOUT_RELAXATION = ("constant", "clique")  # the kinds of evidence that name no method


class Checkpoint:
    def __init__(self, path: str | os.PathLike[str], state: State) -> None:
        self._path = Path(path).absolute()
        self._state = state
        self._due = _LEAST_INTERVAL
        if self._path.exists():
            self._resume(self._read())
        else:
            state.certificate(state.labels).save(self._path)  # a bad path fails now, not after hours
        self._written = self._contents()

    def _read(self) -> Certificate:
        state = self._state
        try:
            saved = read_certificate(self._path, state.store.keep)
        except ValueError as error:
            raise ValueError(f"cannot resume from the checkpoint: {error}. It is untouched.") from None
        ours = (state.problem_hash, state.problem.x_exponent, state.problem.weight_exponent)
        if (saved.problem_hash, saved.x_exponent, saved.weight_exponent) != ours:
            raise ValueError(
                f"the checkpoint {self._path} is for other data, k, weights or constraints. It is untouched."
            )
        return saved

    def _resume(self, saved: Certificate) -> None:
        state = self._state
        # Reading put the evidence in the store, and the trees are about to do so again.
        for tree in (saved.tree, *(part.tree for part in saved.parts)):
            state.store.release_tree(tree)
        state.tree.adopt(saved.tree)
        for part in saved.parts:
            state.parts.offer(part.rows, part.tree)
        if len(saved.labels):
            state.starts.insert(0, state.problem.check_start(saved.labels))
        kinds = (evidence.kind for evidence in saved.tree.evidence.values())
        state.method = next((kind for kind in kinds if kind not in _WITHOUT_RELAXATION), state.method)

    def _contents(self) -> tuple[float, ...]:
        """Changes whenever the file would."""
        state = self._state
        return state.objective, state.parts.lower_bound, state.tree.revision

    def write_if_due(self) -> None:
        if self._state.runtime >= self._due:
            started = time.monotonic()
            self.write()
            runtime, spent = self._state.runtime, time.monotonic() - started
            self._due = runtime + max(
                _LEAST_INTERVAL, _SHARE * spent, min(runtime / _SHARE, _LONGEST_INTERVAL)
            )

    def write(self) -> None:
        """A full disk must not cost the caller the solve, so it only warns."""
        state, contents = self._state, self._contents()
        if contents == self._written:
            return
        try:
            state.certificate(state.clustering()[1] if len(state.labels) else state.labels).save(self._path)
            self._written = contents
        except OSError as error:
            warnings.warn(f"could not write the checkpoint: {error}", RuntimeWarning, stacklevel=1)
