"""`mssc.stability`: how different a clustering of about the same cost can be."""

import inspect
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._certificate import NO_TREE, Certificate, Remainder
from ._input.arrays import check_pairs, check_weights
from ._input.clustering import check_clustering
from ._input.limits import asked_limits
from ._input.numbers import check_amount
from ._input.points import Points
from ._input.problem import Problem
from ._input.rows import Rows, hold_rows, matrix_of
from ._input.solved import Solved, limits_in_use
from ._input.sparse import Columns
from ._input.split import ScaledRows
from ._report.verdict import display_stability, verdict
from ._result import StabilityProgress
from ._run.display import describe_stability
from ._run.interrupts import early_result, interrupt_with
from ._run.options import Options, check_hooks, check_options
from ._run.sparse import stays_sparse
from ._run.trust import Trust
from ._run.watch import watching

TOLERANCE = 0.01


@dataclass(frozen=True, eq=False)
class Stability:
    """How far the clusterings within a tolerance of one clustering's cost can be from it.

    A row *moves* if it changes cluster, once the clusters are matched so that as little as possible does.
    Shares are of the total weight, and so of the rows if there are no weights.

    Attributes:
        radius: Proven: no clustering within the tolerance moves a greater share. None if nothing is proven.
        moved: The share that `rival` moves. The most that can move lies between this and `radius`.
        labels: (n,) the clustering that was given.
        rival: (n,) the most different clustering within the tolerance that was found, in the given labels'
            terms. It equals them if there is no other.
        moved_rows: The rows that `rival` moves, ascending.
        tolerance: The clusterings in question cost at most 1 + tolerance times `objective`.
        objective, rival_objective: The costs of the given labels and of `rival`.
        status: "finished"; "too_large" for a proof; or the limit that ended it, as in `Result`.
        runtime: Seconds.
        certificate: The proof of `radius`, for `mssc.verify`. None without a radius.
        weighted: Whether the rows' weights differ.
        conditions: As in `Result`.
    """

    radius: float | None
    moved: float
    labels: NDArray[Any] = field(repr=False)
    rival: NDArray[Any] = field(repr=False)
    moved_rows: NDArray[np.intp] = field(repr=False)
    tolerance: float
    objective: float
    rival_objective: float
    status: str
    runtime: float
    certificate: Certificate | None = field(repr=False)
    weighted: bool = field(repr=False)
    conditions: tuple[str, ...] = field(repr=False)

    @property
    def verdict(self) -> str:
        """All of this in plain sentences, which is also what `print` shows."""
        return verdict(self)

    def __str__(self) -> str:
        return self.verdict

    def _repr_html_(self) -> str:
        return display_stability(self)


@early_result()
def stability(
    X: ArrayLike,
    result: Any,
    tolerance: float = TOLERANCE,
    *,
    sample_weight: ArrayLike | None = None,
    must_link: ArrayLike | None = None,
    cannot_link: ArrayLike | None = None,
    size_min: ArrayLike | None = None,
    size_max: ArrayLike | None = None,
    balanced: bool = False,
    demand: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    fairness: float | None = None,
    outliers: float = 0,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    n_threads: int | None = None,
    random_state: Any = 0,
    verbose: bool | None = None,
    callback: Callable[[StabilityProgress], object] | None = None,
) -> Stability:
    """Prove how much of a clustering can change at nearly the same cost, and search for such a change.

    Args:
        X: The rows that were clustered, as for `mssc.solve`.
        result: A `Result`, a fitted estimator, or labels of any type as for `mssc.assess`.
        tolerance: The clusterings in question have as many clusters, none of them empty, meet the same links
            and limits, and cost at most 1 + tolerance times as much.

    The other arguments are those of `mssc.solve`. Give the weights, links and limits that the result was
    solved with; an `ExactKMeans` supplies those of its constructor.

    Raises:
        ValueError, TypeError: An argument is wrong, or is not what the result was solved with.
        KeyboardInterrupt: On Ctrl-C. Its `result` holds the Stability so far, or None.
    """
    started = time.monotonic()
    tolerance = check_tolerance(tolerance)
    options = check_options(
        time_limit=time_limit, memory_limit=memory_limit, n_threads=n_threads, random_state=random_state
    )
    options = replace(options, work_limit=0) if time_limit is None else options
    check_hooks(callback, None, None)
    source = Solved.of(result)
    limits = asked_limits(size_min, size_max, balanced, demand, groups, fairness, outliers)
    asked = source.limits | limits_in_use(limits)

    rows = hold_rows(X)
    n = matrix_of(rows).shape[0]
    weights = check_weights(sample_weight, n)
    links = check_pairs(must_link, n, "must_link"), check_pairs(cannot_link, n, "cannot_link")
    source.check_stated(n, asked, linked=any(map(len, links)))
    labels, names = check_clustering(source.labels, weights, *links, asked)
    problem, sparse, columns = _state(rows, len(names), weights, links, asked, options)
    source.check_terms(problem.given)
    if breach := problem.present.limits.breach(labels if problem.kept is None else labels[problem.kept]):
        raise ValueError(f"labels {breach}")
    trust = Trust(problem, sparse, labels, tolerance, options, started)
    source.check_cost(trust.unscale(trust.cost))

    with watching(verbose, callback, describe_stability) as watch:
        try:
            status = trust.run(lambda: watch.keep_going(trust.progress))
        except KeyboardInterrupt:  # the second Ctrl-C
            watch.interrupt.caught, status = True, "interrupted"
        if trust.radius is not None and trust.rival.moved > trust.radius:
            raise RuntimeError(
                f"a rival moves {trust.rival.moved}, beyond the radius {trust.radius}: a bug in mssc"
            )
        given = np.array(source.labels)
        rival, moved_rows = _rival(problem, trust, given)
        found = Stability(
            trust.radius,
            trust.rival.moved,
            given,
            rival,
            moved_rows,
            tolerance,
            trust.unscale(trust.cost),
            trust.unscale(trust.rival.cost),
            status,
            trust.runtime,
            _certificate(problem, trust, labels, columns),
            bool(np.ptp(weights)),
            problem.given.conditions,
        )
        watch.report(trust.progress())
    if watch.interrupt.caught:
        raise interrupt_with(found)
    return found


def check_tolerance(tolerance: Any, name: str = "tolerance") -> float:
    if check_amount(tolerance, name, 0) >= 1:
        raise ValueError(f"{name} must be a fraction below 1 (0.01 is one percent), got {tolerance}")
    return float(tolerance)


def asked_tolerance(request: Any) -> float | None:
    """For an argument `stability` that is True, a tolerance, or off."""
    if request is None or isinstance(request, bool | np.bool_):
        return TOLERANCE if request else None
    return check_tolerance(request, "stability")


def stability_as_solved(X: Any, result: Any, tolerance: float, options: Mapping[str, Any]) -> Stability:
    """With those of a solve's options that apply."""
    known = inspect.signature(stability).parameters.keys() - {"callback"}
    return stability(X, result, tolerance, **{name: options[name] for name in known & options.keys()})


def _state(
    rows: Rows,
    k: int,
    weights: NDArray[np.float64],
    links: tuple[Any, Any],
    asked: dict[str, Any],
    options: Options,
) -> tuple[Problem, ScaledRows | None, Columns | None]:
    """Sparse rows are made dense if `solve` would."""
    if isinstance(rows, Points):
        return Problem(rows, k, weights, *links, **asked), None, None
    columns = Columns.in_use(rows)
    blank = Problem(np.zeros(len(weights)), k, weights, *links, **asked)
    if stays_sparse(columns, blank.given, options):
        return blank, ScaledRows(columns, weights), columns
    return Problem(columns.matrix.toarray(), k, weights, *links, **asked), None, columns


def _rival(problem: Problem, trust: Trust, given: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Its clusters get the names of those that they match, unless they then break limits of their own."""
    found, k = trust.rival, problem.k
    renamed = np.argsort(found.match)[found.labels]
    moved = problem.input_rows(np.flatnonzero(renamed != trust.reference))
    labels = found.labels if problem.present.limits.breach(np.where(renamed < k, renamed, -1)) else renamed
    # Each label is copied from a row that has it, whatever its type.
    examples = problem.input_rows(np.unique(trust.reference, return_index=True)[1])
    rival = given.copy()
    rival[slice(None) if problem.kept is None else problem.kept] = given[examples][labels]
    return rival, moved


def _certificate(
    problem: Problem, trust: Trust, labels: NDArray[np.int32], columns: Columns | None
) -> Certificate | None:
    if trust.claim is None:
        return None
    narrowed = columns is not None and len(columns.used) < columns.width
    return Certificate(
        labels,
        problem.k,
        problem.hash(),
        problem.x_exponent,
        problem.weight_exponent,
        NO_TREE,
        conditions=problem.given.limits.needs,
        terms_hash=problem.given.hash(with_data=False),
        cost=trust.unscale(trust.cost),
        remainder=Remainder(columns.used.astype(np.int32)) if columns and narrowed else None,
        stability=trust.claim,
    )
