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
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _core
from ._input.arrays import check_weights
from ._input.points import Points, hold_points, nearest_centers
from ._result import Progress, Result, Status
from ._solve import solve


@dataclass(eq=False, repr=False)
class ExactKMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """k-means, solved to proven optimality: a replacement for `sklearn.cluster.KMeans`.

    The parameters are those of `mssc.solve`, with `n_clusters` for k. `init` may hold labels or,
    as in KMeans, centers. A fit that ends without a proof warns with `ConvergenceWarning`.
    On Ctrl-C the estimator keeps the best fit so far, and the KeyboardInterrupt goes on.

    Attributes:
        labels_: (n,) clusters, numbered in order of first appearance.
        cluster_centers_: (n_clusters, d) means of the clusters.
        inertia_: The cost of `labels_`.
        lower_bound_: No clustering costs less.
        gap_: (inertia_ - lower_bound_) / inertia_.
        status_: "optimal", or why the fit stopped short.
        result_: The whole `Result`, with the certificate.
    """

    n_clusters: int = 8
    _: KW_ONLY
    init: ArrayLike | None = None
    gap: float = 1e-4
    time_limit: float | None = None
    node_limit: int | None = None
    memory_limit: int | None = None
    method: str = "auto"
    n_threads: int | None = None
    random_state: Any = 0
    verbose: bool | None = None
    callback: Callable[[Progress], object] | None = None
    checkpoint: str | os.PathLike[str] | None = None
    executor: Any = None

    def fit(
        self,
        X: ArrayLike,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        *,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
    ) -> Self:
        """Find the best clustering of X. The constraints are pairs of row numbers; `y` is ignored."""
        points = hold_points(X, validate_data(self, X, dtype=np.float64, order="C"))
        settings = {name: getattr(self, name) for name in _SETTINGS}
        try:
            result = solve(
                points,
                self._checked_n_clusters(len(points.values)),
                sample_weight=sample_weight,
                must_link=must_link,
                cannot_link=cannot_link,
                init=self._first_labels(points),
                **settings,
            )
        except KeyboardInterrupt as interrupt:
            if best := getattr(interrupt, "result", None):
                self._keep(best, points, sample_weight)
            raise
        self._keep(result, points, sample_weight)
        if result.status != Status.OPTIMAL:
            message = f"ExactKMeans stopped short of a proof ({result.status}) at a gap of {result.gap:.3g}"
            advice = "; give a time_limit to go on for longer" * (result.status == Status.WORK_LIMIT)
            warnings.warn(message + advice, ConvergenceWarning, stacklevel=2)
        return self

    def _keep(self, result: Result, points: Points, sample_weight: ArrayLike | None) -> None:
        self.result_ = result
        self.labels_, self.cluster_centers_ = result.labels, result.centers
        self.inertia_, self.lower_bound_ = result.objective, result.lower_bound
        self.gap_, self.status_ = result.gap, result.status
        # Doubles cannot hold the centers of timestamps, say, so `predict` needs what they miss.
        self._origin, self._missed = points.origin, np.zeros(1)
        if points.origin.any():
            weights = check_weights(sample_weight, len(result.labels))
            rows = weights > 0
            _, means = _core.evaluate(
                points.values[rows], weights[rows], result.labels[rows], self.n_clusters
            )
            self._missed = means - (result.centers - points.origin)
        self._n_features_out = len(result.centers)

    def predict(self, X: ArrayLike) -> NDArray[np.int32]:
        """The nearest center of each row. Constraints bind only `labels_`."""
        return nearest_centers(*self._rows_and_centers(X))[0]

    def transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """The distance from each row to each center."""
        return cdist(*self._rows_and_centers(X))

    def score(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus the sum of squared distances from the rows to their nearest centers."""
        squares = nearest_centers(*self._rows_and_centers(X))[1]
        if sample_weight is not None:
            squares *= check_weights(sample_weight, len(squares))
        return -float(squares.sum())

    def _rows_and_centers(self, X: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Both measured from one origin, which keeps their digits."""
        check_is_fitted(self, "cluster_centers_")
        points = hold_points(X, validate_data(self, X, dtype=np.float64, reset=False))
        origin = np.where(self._origin, self._origin, points.origin)
        return points.measured_from(origin), self.cluster_centers_ - origin + self._missed

    def _checked_n_clusters(self, n: int) -> int:
        if not isinstance(self.n_clusters, int | np.integer) or not 1 <= self.n_clusters <= n:
            raise ValueError(
                f"n_clusters must be an integer from 1 to n_samples={n}, got {self.n_clusters!r}"
            )
        return self.n_clusters

    def _first_labels(self, points: Points) -> ArrayLike | None:
        if isinstance(self.init, str):
            raise ValueError(
                f"init must be None, labels or centers, got {self.init!r}; a proof needs no init"
            )
        if self.init is None or np.ndim(self.init) != 2:
            return self.init
        centers = check_array(self.init, dtype=np.float64, input_name="init")
        if centers.shape != (shape := (self.n_clusters, len(points.origin))):
            raise ValueError(f"init must have shape {shape} if it holds centers, got {centers.shape}")
        return nearest_centers(points.values, centers - points.origin)[0]

    # A Dask client is a live connection: clones share it, and pickles go without.
    def __sklearn_clone__(self) -> Self:
        return BaseEstimator.__sklearn_clone__(copy.copy(self)).set_params(executor=self.executor)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"executor": None}


_SETTINGS = [name for name in ExactKMeans().get_params() if name not in ("n_clusters", "init")]
