"""`mssc.ExactKMeans`: the solver as a scikit-learn estimator."""

import copy
import os
import warnings
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _core
from ._input.arrays import check_weights
from ._input.points import Doubles, Points, hold_points, nearest_centers
from ._input.rows import matrix_of
from ._input.scikit import KMEANS_ONLY, check_kmeans_options, check_outside_folds, first_centers, spread
from ._input.sparse import Csr, check_sparse, is_sparse, nearest_to_sparse, squared_distances
from ._result import Progress, Result, Status
from ._solve import solve


@dataclass(eq=False, repr=False)
class ExactKMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """k-means, solved to proven optimality: it takes any call that `sklearn.cluster.KMeans` takes.

    The parameters are those of `mssc.solve`, with `n_clusters` for k, and those below. A fit that ends
    without a proof warns with `ConvergenceWarning`. On Ctrl-C the estimator keeps the best fit so far, and
    the KeyboardInterrupt goes on.

    Args:
        init: A clustering to start from: labels, centers, or a function that returns centers as for KMeans.
            "k-means++" and "random" are the same as None, since the search tries many starts anyway.
        n_init, max_iter, tol, copy_x, algorithm: As in KMeans, and without effect. X is never changed.
        keep_proof: Whether pickles hold `result_`, whose certificate can be far larger than X.

    Attributes:
        labels_: (n,) clusters, numbered as in `Result`. A row that is left out has -1.
        cluster_centers_: (n_clusters, d) means of the clusters, in float32 if X is.
        inertia_: The cost of `labels_`.
        lower_bound_: No clustering costs less.
        gap_: (inertia_ - lower_bound_) / inertia_.
        status_: "optimal", or why the fit stopped short.
        n_iter_: Branch-and-bound nodes, and at least 1.
        result_: The whole `Result`, with the certificate.
    """

    n_clusters: int = 8
    _: KW_ONLY
    init: ArrayLike | Callable[..., ArrayLike] | None = None
    size_min: ArrayLike | None = None
    size_max: ArrayLike | None = None
    balanced: bool = False
    fairness: float | None = None
    outliers: float = 0
    gap: float = 1e-4
    time_limit: float | None = None
    node_limit: int | None = None
    memory_limit: float | None = None
    method: str = "auto"
    n_threads: int | None = None
    random_state: Any = 0
    verbose: int | None = None
    callback: Callable[[Progress], object] | None = None
    checkpoint: str | os.PathLike[str] | None = None
    executor: Any = None
    keep_proof: bool = False
    n_init: int | str = "auto"
    max_iter: int = 300
    tol: float = 1e-4
    copy_x: bool = True
    algorithm: str = "lloyd"

    def fit(
        self,
        X: ArrayLike,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        *,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        demand: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Find the best clustering of X. `y` is ignored, and the other arguments are those of `solve`."""
        check_kmeans_options(self)
        check_outside_folds(must_link, cannot_link, lacks_groups=self.fairness is not None and groups is None)
        points, dtype = self._checked(X, reset=True)
        n = matrix_of(points).shape[0]
        if not isinstance(self.n_clusters, int | np.integer) or not 1 <= self.n_clusters <= n:
            raise ValueError(
                f"n_clusters must be an integer from 1 to n_samples={n}, got {self.n_clusters!r}"
            )
        weights = check_weights(spread(sample_weight, n), n)
        try:
            result = solve(
                points,
                self.n_clusters,
                sample_weight=weights,
                must_link=must_link,
                cannot_link=cannot_link,
                demand=demand,
                groups=groups,
                init=self._first_labels(points),
                **{name: getattr(self, name) for name in _SETTINGS},
            )
        except KeyboardInterrupt as interrupt:
            if best := getattr(interrupt, "result", None):
                self._keep(best, points, weights, dtype)
            raise
        self._keep(result, points, weights, dtype)
        if result.status != Status.OPTIMAL:
            message = f"ExactKMeans stopped short of a proof ({result.status}) at a gap of {result.gap:.3g}"
            advice = "; give a time_limit to go on for longer" * (result.status == Status.WORK_LIMIT)
            warnings.warn(message + advice, ConvergenceWarning, stacklevel=2)
        return self

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None, **conditions: Any
    ) -> NDArray[np.int32]:
        """`labels_` after `fit`, which takes the same arguments."""
        return self.fit(X, y, sample_weight, **conditions).labels_

    def fit_transform(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None, **conditions: Any
    ) -> NDArray[np.floating]:
        """`transform(X)` after `fit`, which takes the same arguments."""
        return self.fit(X, y, sample_weight, **conditions).transform(X)

    def predict(self, X: ArrayLike) -> NDArray[np.int32]:
        """The nearest center of each row. Links, limits and outliers bind only `labels_`."""
        return self._nearest(X)[0]

    def transform(self, X: ArrayLike) -> NDArray[np.floating]:
        """The distance from each row to each center, in float32 if both are."""
        points, dtype = self._checked(X, reset=False)
        rows, centers = self._rows_and_centers(points)
        if is_sparse(rows):
            distances = np.sqrt(np.vstack([*squared_distances(rows, centers)]))
        else:
            distances = cdist(rows, centers)
        return np.ascontiguousarray(distances, np.result_type(dtype, np.asarray(self.cluster_centers_)))

    def score(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus the sum of squared distances from the rows to their nearest centers."""
        squares = self._nearest(X)[1]
        return -float((squares * check_weights(spread(sample_weight, len(squares)), len(squares))).sum())

    def _checked(self, X: Any, reset: bool) -> tuple[Points | Csr, type]:
        """The points, and the type of float in which to answer."""
        if not reset:
            check_is_fitted(self, "cluster_centers_")
        if not is_sparse(X):
            array = validate_data(self, X, dtype=[np.float64, np.float32], order="C", reset=reset)
            return hold_points(X, array.astype(np.float64, copy=False)), array.dtype.type
        if X.ndim != 2:
            raise ValueError(f"X must have one row for each point and be 2D, got shape {X.shape}")
        matrix = check_sparse(X)
        validate_data(self, X, skip_check_array=True, reset=reset)
        return matrix, np.float32 if getattr(X, "dtype", None) == np.float32 else np.float64

    def _first_labels(self, points: Points | Csr) -> Any:
        if self.init is None or isinstance(self.init, str):
            return None
        if not callable(self.init) and np.ndim(self.init) != 2:
            return self.init
        if isinstance(points, Points):
            return nearest_centers(points.values, first_centers(self, np.asarray(points)) - points.origin)[0]
        return nearest_to_sparse(points, first_centers(self, points))[0]

    def _keep(self, result: Result, points: Points | Csr, weights: Doubles, dtype: type) -> None:
        self.result_ = result
        self.labels_ = result.labels
        self.cluster_centers_: NDArray[np.floating] = result.centers.astype(dtype, copy=False)
        self.inertia_, self.lower_bound_ = result.objective, result.lower_bound
        self.gap_, self.status_ = result.gap, result.status
        self.n_iter_ = max(1, result.nodes)
        self._terms = result.conditions, result.certificate.terms_hash  # for `stability`, even after pickling
        self._n_features_out = len(result.centers)
        # The centers are rounded, badly so if they are timestamps, so `predict` needs what they miss.
        self._origin, self._missed = np.zeros(1), np.zeros(1)
        if isinstance(points, Points) and points.origin.any():
            self._origin = points.origin
            rows = (weights > 0) & (result.labels >= 0)
            paying, labels = np.unique(result.labels[rows], return_inverse=True)
            _, means = _core.evaluate(
                points.values[rows], weights[rows], labels.astype(np.int32), len(paying)
            )
            self._missed = np.zeros_like(result.centers)
            self._missed[paying] = means - (result.centers[paying] - points.origin)
        elif dtype is np.float32:
            self._missed = (result.centers - self.cluster_centers_).astype(dtype)

    def _nearest(self, X: ArrayLike) -> tuple[NDArray[np.int32], Doubles]:
        rows, centers = self._rows_and_centers(self._checked(X, reset=False)[0])
        return (nearest_to_sparse if is_sparse(rows) else nearest_centers)(rows, centers)

    def _rows_and_centers(self, points: Points | Csr) -> tuple[Doubles | Csr, Doubles]:
        """Both measured from one origin, which keeps their digits."""
        centers = np.asarray(self.cluster_centers_, np.float64)
        if not isinstance(points, Points):
            return points, centers + self._missed
        origin = np.where(self._origin, self._origin, points.origin)
        return points.measured_from(origin), centers - origin + self._missed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    # A Dask client is a live connection: clones and copies share it, and pickles go without.
    def __sklearn_clone__(self) -> Self:
        unconnected = copy.copy(self).set_params(executor=None)
        return BaseEstimator.__sklearn_clone__(unconnected).set_params(executor=self.executor)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = copy.copy(self)
        twin.__dict__.update(copy.deepcopy(vars(self) | {"executor": None}, memo), executor=self.executor)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__() | {"executor": None}
        if not self.keep_proof:
            state.pop("result_", None)
        return state

    def __getattr__(self, name: str) -> Any:
        if name == "result_" and "labels_" in vars(self):
            raise AttributeError(
                "result_ was left out when this model was pickled; set keep_proof=True first"
            )
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}", name=name, obj=self)


_SETTINGS = sorted({*ExactKMeans().get_params()} - {"n_clusters", "init", "keep_proof", *KMEANS_ONLY})
