"""The C++ core. It trusts its arguments: `mssc.solve` checks them.

Importing it takes BLAS and LAPACK from SciPy. Hold BLAS to one thread around `Search.run`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Reals = NDArray[np.float64]
_Ints = NDArray[np.int32]

# (c, rows, columns, values, lower, upper) -> (x, y): minimises c'x with lower <= Ax <= upper.
# A comes as triplets; y are OSQP's multipliers of its rows. Both are empty if there is no solution.
_LpSolver = Callable[[_Reals, _Ints, _Ints, _Reals, _Reals, _Reals], tuple[_Reals, _Reals]]

has_openmp: bool

class Settings:
    gap: float
    time_limit: float  # seconds from the construction of the Search; inf for none
    node_limit: int  # nodes solved by this Search
    memory_limit: int  # bytes
    method: str  # "auto", "sdp" or "center"
    threads: int
    seed: int  # 0 to 2**64 - 1
    heuristics: bool  # False: only offered labels and fully decided nodes become incumbents
    def __init__(self) -> None: ...

class Search:
    """One branch-and-bound search. Every method but `restore` may be called while another thread runs it."""

    def __init__(
        self,
        X: _Reals,  # (n, d), finite, with coordinate ranges of at most about 1
        weights: _Reals,  # (n,), positive, at most about 1
        must_link: _Ints,  # (m, 2), leaving at least k groups
        cannot_link: _Ints,  # (m, 2), none inside a must-link group
        k: int,
        settings: Settings,
        solve_lp: _LpSolver,
    ) -> None: ...
    def offer(self, labels: _Ints) -> None:
        """Suggest labels in range(k). Broken constraints and empty clusters are repaired."""

    def restore(self, branches: _Ints, bounds: _Reals) -> None:
        """Start from a tree, before `run`.

        Row t of `branches` is (node, a, b): it splits that node into node 2t + 1, where rows a and b are
        together, and node 2t + 2, where they are apart. `bounds` has one entry for each node, 0 if
        nothing is known. A node also has the bounds of its ancestors. An infinite bound skips it.
        """

    def run(self) -> str:
        """Search without the GIL, and return why it ended.

        "finished": no node is left; the gap is met unless rounding or a relaxation that gave up prevents it.
        "too_large": neither relaxation can take these points. "infeasible": see `conflict`.
        Else "time_limit", "node_limit", "memory_limit" or "interrupted".
        """

    def stop(self) -> None: ...
    def progress(self) -> tuple[float, float, int, int, str]:
        """Objective (inf without a clustering), lower bound, nodes solved, nodes open, and the method.

        The method is "sdp", "center", "dp", "spectral" or, if no relaxation was needed, "direct".
        """

    def drain(self) -> tuple[_Ints, list[tuple[int, float, str, dict[str, NDArray[Any]]]]]:
        """Take the branches and the evidence that are new since the last call; the core keeps no evidence.

        Evidence is (node, bound, kind, flat arrays), and replaces that node's earlier, weaker evidence.
        """

    def labels(self) -> _Ints:
        """The incumbent, with k non-empty clusters in order of first appearance; empty if there is none."""

    def history(self) -> _Reals:
        """Rows of (seconds, objective, lower bound, nodes)."""

    def merges(self) -> _Ints:
        """Pairs of equal, unconstrained rows that the search treats as must-links; the same on every run."""

    def conflict(self) -> _Ints:
        """Rows whose cannot-links allow no k clusters."""

def evaluate(X: _Reals, weights: _Reals, labels: _Ints, k: int) -> tuple[float, _Reals]:
    """The cost and the (k, d) centers of labels in range(k), from differences, at any scale."""
