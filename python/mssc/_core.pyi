"""The C++ core. It trusts its arguments: `mssc.solve` checks them.

Importing it takes BLAS and LAPACK from SciPy. Hold BLAS to one thread around `Search.run`.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Reals = NDArray[np.float64]
_Ints = NDArray[np.int32]

# (c, rows, columns, values, lower, upper) -> (x, y): minimises c'x with lower <= Ax <= upper.
# A comes as triplets; y are OSQP's multipliers of its rows. Both are empty if there is no solution.
_LpSolver = Callable[[_Reals, _Ints, _Ints, _Reals, _Reals, _Reals], tuple[_Reals, _Reals]]

_Arrays = Mapping[str, NDArray[Any]]

# Merges, branches (node, a, b, question), claims (node, bound, kind, arrays), parts (rows, shares, price,
# proof) and slabs, as in a Certificate.
Proof = tuple[
    _Ints,
    _Ints,
    Sequence[tuple[int, float, str, _Arrays]],
    Sequence[tuple[_Ints, Any, float, Proof]],
    Sequence[_Reals],
]

# The number of limits, their loads and ranges as in `Limits`, and the rows to leave out. A subset has instead
# a price for leaving out a whole row, and how many whole rows each of its own is.
Conditions = tuple[int, _Reals, _Reals, int, float, Any]

# X: (n, d), finite, with coordinate ranges of at most about 1 once scaled.
# Weights: (n,), positive, at most about 1.
# Must-links, which leave at least k groups, and cannot-links, none inside a group: (m, 2). k. The fields of
# `Options`. Labels to start from, which are repaired if need be. A proof, which is believed. In all labels, k
# means left out.
Job = tuple[
    _Reals, _Reals, _Ints, _Ints, int, dict[str, Any], Sequence[_Ints], Proof | None, Conditions | None
]

has_openmp: bool

def start_metering(cores: int) -> None:
    """For benchmarks. Until `stop_metering`, every parallel loop runs on one thread and times its tasks."""

def stop_metering() -> float:
    """The processor seconds that those cores would have saved, if sharing a loop cost nothing."""

class Search:
    """One branch-and-bound search. Every method may be called while another thread runs it."""

    def __init__(
        self,
        job: Job,
        keep: Callable[[_Arrays], _Arrays],
        solve_lp: _LpSolver,
        carrier: Any,
        exponent: int,
        threads: int,
    ) -> None:
        """`keep` stores the arrays of evidence. `carrier` is None or a `Carrier`. X is copied, and multiplied
        by 2**exponent. `threads` are for this call; the job has those for `run`.
        """

    def run(self) -> str:
        """Search without the GIL, and return why it ended.

        "finished": no node is left; the gap is met unless rounding or a hopeless node prevents it.
        "gave_up": no bound can do more. "infeasible": see `conflict`. Else a value of `Status`.
        It raises RuntimeError if a bound exceeds the cost of a known clustering.
        """

    def stop(self) -> None: ...
    def progress(self) -> tuple[float, float, int, int, str, float]:
        """Objective (inf without a clustering), lower bound, nodes solved, nodes open, method and work."""

    def drain(self) -> None:
        """Pass new evidence to `keep`, and let go of what no leaf relies on."""

    def proof(self) -> Proof: ...
    def labels(self) -> _Ints:
        """The incumbent, with k non-empty clusters in order of first appearance; empty if there is none."""

    def history(self) -> _Reals:
        """Rows of (seconds, objective, lower bound, nodes)."""

    def conflict(self) -> _Ints:
        """Rows whose cannot-links allow no k clusters."""

def evaluate(X: _Reals, weights: _Reals, labels: _Ints, k: int, threads: int = 1) -> tuple[float, _Reals]:
    """The cost and the (k, d) centers of labels in range(k), from differences, at any scale."""

_Csr = Any  # a scipy.sparse.csr_array of doubles, whose columns ascend in each row

class SparseSearch:
    """The heuristic and the spectral bound on sparse rows. Another thread may watch it run."""

    def __init__(
        self,
        X: _Csr,
        bounded: _Csr,
        weights: _Reals,
        k: int,
        settings: dict[str, Any],
        starts: Sequence[_Ints],
    ) -> None:
        """The bound speaks of `bounded`: X itself, or some of its columns. Values and weights are at most 1.
        The labels in `starts` leave no number out. Without `heuristics`, it only descends from them.
        """

    def run(self) -> str:
        """As `Search.run`. It always finds a clustering, or raises MemoryError."""

    def stop(self) -> None: ...
    def progress(self) -> tuple[float, float]:
        """Objective (inf without a clustering) and lower bound."""

    def clustering(self) -> tuple[float, _Ints]: ...
    def evidence(self) -> tuple[float, _Arrays]:
        """The bound, and its arrays of the kind "gram"."""

def evaluate_sparse(X: _Csr, weights: _Reals, labels: _Ints, k: int) -> tuple[float, _Reals]:
    """As `evaluate`, for values and weights of at most 1 and labels that fill k clusters."""

def sparse_distances(X: _Csr, centers: _Reals) -> _Reals:
    """(k, n) squared distances, without cancellation."""

def sparse_memory(n: int, d: int, k: int) -> float:
    """The bytes that a first clustering of sparse rows takes beside them."""

class RivalSearch:
    """The search for the farthest clustering within a tolerance of a reference's cost.

    Only `stop`, `moved` and `best` may be called while another thread runs it.
    """

    @staticmethod
    def dense(job: Job, exponent: int, weightless: Sequence[int], tolerance: float) -> RivalSearch:
        """The job's first start is the reference, which is feasible. Without `heuristics`, only the others
        are tried. The `weightless` rows add nothing to a cost.
        """

    @staticmethod
    def sparse(
        X: _Csr, weights: _Reals, k: int, settings: dict[str, Any], labels: _Ints, tolerance: float
    ) -> RivalSearch: ...
    def run(self) -> str:
        """Returns "finished" or a value of `Status`."""

    def stop(self) -> None: ...
    def reference_cost(self) -> float: ...
    def moved(self) -> float:
        """The weight that the best rival moves."""

    def best(self) -> tuple[float, _Ints, _Ints]:
        """Its cost and labels, and for each label of the reference, k included, the one that matches it."""

    def met(self) -> _Reals:
        """Rows of (cost, overlap with the reference), of feasible clusterings."""

class ChargedBound:
    """The SDP's bound for the groups' cost plus `amount` times the overlap with the job's one start.

    Only `stop` and `bound` may be called while another thread runs it.
    """

    work: float
    proposals: list[list[int]]  # roundings of its solution, as labels of the rows

    def __init__(
        self, job: Job, exponent: int, amount: float, upper: float, before: ChargedBound | None
    ) -> None:
        """`upper` is the least such sum that is known, for the rows. It starts where `before` has ended."""

    @staticmethod
    def suits(groups: int, k: int) -> bool: ...
    def budget(self) -> float: ...
    def bytes(self) -> float: ...
    def for_groups(self, cost: float) -> float:
        """If a clustering of the rows costs at most `cost`, that of their groups costs at most this."""

    def run(self) -> str:
        """As `Search.run`."""

    def stop(self) -> None: ...
    def bound(self) -> float: ...
    def arrays(self) -> _Arrays:
        """The evidence of a positive bound."""

def margins(X: _Reals, labels: _Ints, centers: _Reals, threads: int) -> _Reals:
    """As `Result.margins`, without the GIL."""

def quantise(values: _Reals, weights: _Reals, centers: _Reals, labels: _Ints, costs: _Reals) -> None:
    """Cluster each row of `values`, and fill the last three. `weights` has a row for each, or one for all."""

# The checker's calls, which the headers in cpp/checker/ document. They trust nothing, and raise ValueError.
_Indices = NDArray[np.int64]
_Terms = tuple[int, _Reals, _Reals, _Reals, _Indices]
_Boxes = tuple[_Indices, _Reals, _Reals, _Reals, float]
_Limits = tuple[_Indices, _Reals, _Reals, _Reals, _Reals]

class Control:
    def stop(self) -> None: ...

def check_boxes(
    terms: _Terms, boxes: _Boxes, triples: tuple[_Indices, _Reals], threads: int, control: Control
) -> float: ...
def check_limited_boxes(
    terms: _Terms, boxes: _Boxes, limits: _Limits, threads: int, control: Control
) -> float: ...
def check_runs(x: _Reals, weights: _Reals, f: _Reals, threads: int, control: Control) -> float: ...
def find_groups(n: int, pairs: _Indices) -> _Indices: ...
def pool(
    X: _Reals, weights: _Reals, group: _Indices, m: int
) -> tuple[_Reals, _Reals, float, float, float]: ...
