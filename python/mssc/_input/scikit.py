"""Checks of what only the estimator takes: the arguments of KMeans, and calls from scikit-learn's tools."""

import traceback
from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import check_array

from .numbers import check_amount, check_integer
from .points import Doubles

KMEANS_ONLY = ("n_init", "max_iter", "tol", "copy_x", "algorithm")


def check_kmeans_options(model: Any) -> None:
    """They change nothing here, but a value that KMeans refuses is a mistake all the same."""
    if isinstance(model.init, str) and model.init not in ("k-means++", "random"):
        raise ValueError(
            f"init must be 'k-means++', 'random', labels, centers or callable, got {model.init!r}"
        )
    if model.algorithm not in ("lloyd", "elkan"):
        raise ValueError(f"algorithm must be 'lloyd' or 'elkan', got {model.algorithm!r}")
    if model.n_init != "auto":
        check_integer(model.n_init, "n_init", 1)
    check_integer(model.max_iter, "max_iter", 1)
    check_amount(model.tol, "tol", 0)
    for name in ("copy_x", "keep_proof"):
        if not isinstance(value := getattr(model, name), bool | np.bool_):
            raise TypeError(f"{name} must be True or False, got {value!r}")


def spread(sample_weight: Any, n: int) -> Any:
    """One number stands for every row's weight."""
    return np.full(n, sample_weight) if isinstance(sample_weight, Real) else sample_weight


def first_centers(model: Any, X: Any) -> Doubles:
    """Those that the model's `init` holds, or returns for X."""
    centers, seed = model.init, model.random_state
    if callable(centers):
        if isinstance(seed, np.random.Generator):
            seed = seed.bit_generator
        state = seed if isinstance(seed, np.random.RandomState) else np.random.RandomState(seed)
        centers = centers(X, model.n_clusters, random_state=state)
    centers = check_array(centers, accept_sparse=True, dtype=np.float64, input_name="init")
    if centers.shape != (shape := (model.n_clusters, X.shape[1])):
        raise ValueError(f"init must have shape {shape} if it gives centers, got {centers.shape}")
    return centers if isinstance(centers, np.ndarray) else centers.toarray()


def check_outside_folds(must_link: Any, cannot_link: Any, lacks_groups: bool) -> None:
    """Refuses what cross-validation would garble.

    It renumbers the rows of each fold, and passes pairs of row numbers on as they are. Nothing in the
    arguments shows that, so this looks at the callers.
    """
    links = {"must_link": must_link, "cannot_link": cannot_link}
    given = [name for name, pairs in links.items() if pairs is not None and not _is_empty(pairs)]
    if not (given or lacks_groups):
        return
    callers = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(None))
    if not any(name.startswith("sklearn.model_selection") for name in callers):
        return
    if given:
        raise ValueError(
            f"{given[0]} names rows by number, and cross-validation renumbers the rows in each fold, so it "
            "would link other rows; fit each fold yourself, with the pairs inside it renumbered"
        )
    raise ValueError(
        "fairness needs groups, but cross-validation keeps an argument of that name for its splitter; "
        "put the model in a pipeline and pass exactkmeans__groups, or request groups by metadata routing"
    )


def _is_empty(pairs: Any) -> bool:
    return hasattr(pairs, "__len__") and not len(pairs)
