"""`mssc.ExactKMeans`: the solver as a scikit-learn estimator."""

import copy
import os
import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from ._input.arrays import check_weights
from ._result import Progress, Status
from ._solve import solve

_BATCH_DISTANCES = 2**20


class ExactKMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """k-means, solved to proven optimality: a replacement for `sklearn.cluster.KMeans`.

    The parameters are those of `mssc.solve`, with `n_clusters` for k. `init` may hold labels or,
    as in KMeans, centers. A fit that ends without a proof warns with `ConvergenceWarning`.

    Attributes:
        labels_: (n,) clusters, numbered in order of first appearance.
        cluster_centers_: (n_clusters, d) means of the clusters.
        inertia_: The cost of `labels_`.
        lower_bound_: No clustering costs less.
        gap_: (inertia_ - lower_bound_) / inertia_.
        status_: "optimal", or why the fit stopped short.
        result_: The whole `Result`, with the certificate.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: ArrayLike | None = None,
        gap: float = 1e-4,
        time_limit: float | None = None,
        node_limit: int | None = None,
        memory_limit: int | None = None,
        method: str = "auto",
        n_threads: int | None = None,
        random_state: Any = 0,
        verbose: bool | None = None,
        callback: Callable[[Progress], object] | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
        executor: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.gap = gap
        self.time_limit = time_limit
        self.node_limit = node_limit
        self.memory_limit = memory_limit
        self.method = method
        self.n_threads = n_threads
        self.random_state = random_state
        self.verbose = verbose
        self.callback = callback
        self.checkpoint = checkpoint
        self.executor = executor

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
        points = validate_data(self, X, dtype=np.float64)
        settings = {name: getattr(self, name) for name in _SETTINGS}
        self.result_ = result = solve(
            points,
            self._checked_n_clusters(len(points)),
            sample_weight=sample_weight,
            must_link=must_link,
            cannot_link=cannot_link,
            init=self._first_labels(points),
            **settings,
        )
        self.labels_, self.cluster_centers_ = result.labels, result.centers
        self.inertia_, self.lower_bound_ = result.objective, result.lower_bound
        self.gap_, self.status_ = result.gap, result.status
        self._n_features_out = len(result.centers)
        if result.status != Status.OPTIMAL:
            message = f"stopped short of a proof ({result.status}) at a gap of {result.gap:.3g}"
            warnings.warn(f"ExactKMeans {message}", ConvergenceWarning, stacklevel=2)
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.int32]:
        """The nearest center of each row. Constraints bind only `labels_`."""
        return _nearest(self._checked(X), self.cluster_centers_)[0]

    def transform(self, X: ArrayLike) -> NDArray[np.float64]:
        """The distance from each row to each center."""
        return cdist(self._checked(X), self.cluster_centers_)

    def score(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus the sum of squared distances from the rows to their nearest centers."""
        squares = _nearest(self._checked(X), self.cluster_centers_)[1]
        if sample_weight is not None:
            squares *= check_weights(sample_weight, len(squares))
        return -float(squares.sum())

    def _checked(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self, "cluster_centers_")
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _checked_n_clusters(self, n: int) -> int:
        if not isinstance(self.n_clusters, int | np.integer) or not 1 <= self.n_clusters <= n:
            raise ValueError(
                f"n_clusters must be an integer from 1 to n_samples={n}, got {self.n_clusters!r}"
            )
        return self.n_clusters

    def _first_labels(self, X: NDArray[np.float64]) -> ArrayLike | None:
        if isinstance(self.init, str):
            raise ValueError(
                f"init must be None, labels or centers, got {self.init!r}; a proof needs no init"
            )
        if self.init is None or np.ndim(self.init) != 2:
            return self.init
        centers = check_array(self.init, dtype=np.float64, input_name="init")
        if centers.shape != (shape := (self.n_clusters, X.shape[1])):
            raise ValueError(f"init must have shape {shape} if it holds centers, got {centers.shape}")
        return _nearest(X, centers)[0]

    # A Dask client is a live connection: clones share it, and pickles go without.
    def __sklearn_clone__(self) -> Self:
        return BaseEstimator.__sklearn_clone__(copy.copy(self)).set_params(executor=self.executor)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"executor": None}


_SETTINGS = [name for name in ExactKMeans().get_params() if name not in ("n_clusters", "init")]


def _nearest(
    X: NDArray[np.float64], centers: NDArray[np.float64]
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """Each row's nearest center and squared distance: from differences, which survive a large offset."""
    labels, squares = np.empty(len(X), dtype=np.int32), np.empty(len(X))
    for batch in gen_batches(len(X), max(1, _BATCH_DISTANCES // len(centers))):
        distances = cdist(X[batch], centers, "sqeuclidean")
        labels[batch], squares[batch] = distances.argmin(axis=1), distances.min(axis=1)
    return labels, squares
