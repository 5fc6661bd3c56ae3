"""Checks of what only the estimator takes: the arguments of KMeans, and calls from scikit-learn's tools."""

import inspect
import traceback
from numbers import Real
from types import FrameType
from typing import Any

import numpy as np
from sklearn.utils import check_array

from .numbers import check_amount, check_integer
from .points import Doubles

KMEANS_ONLY = ("n_init", "max_iter", "tol", "copy_x", "algorithm")
_CROSS_VALIDATION = "sklearn.model_selection"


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
    arguments shows that, so this looks at what the callers hold. Pairs that were made for the fold pass.
    """
    for name, pairs in (("must_link", must_link), ("cannot_link", cannot_link)):
        if pairs is None or (hasattr(pairs, "__len__") and not len(pairs)):
            continue
        if any(value is pairs or str(key).endswith(name) for key, value in _held_by_cross_validation()):
            raise ValueError(
                f"{name} names rows by number, and cross-validation renumbers the rows in each fold, so it "
                "would link other rows; make the pairs for each fold, in a loop or in the fit of a subclass"
            )
    if lacks_groups and _cross_validation_frames():
        raise ValueError(
            "fairness needs groups, but cross-validation keeps an argument of that name for its splitter; "
            "put the model in a pipeline and pass exactkmeans__groups, or request groups by metadata routing"
        )


def _cross_validation_frames() -> list[FrameType]:
    frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    return [frame for frame in frames if frame.f_globals.get("__name__", "").startswith(_CROSS_VALIDATION)]


def _held_by_cross_validation() -> list[tuple[Any, Any]]:
    """The items of every dict in its frames, one of which has the arguments for `fit`."""
    held = (value for frame in _cross_validation_frames() for value in frame.f_locals.values())
    return [item for value in held if isinstance(value, dict) for item in value.items()]
