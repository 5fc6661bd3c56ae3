"""Which criteria take part: a subset of the paper's, the optimum, and the caller's own clusterers."""

from collections.abc import Iterable, Mapping
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture

from ..criteria import CRITERIA, Criterion

OPTIMUM, TRUTH = "optimum", "truth"
NUMBERS = {name: number for number, name in enumerate([*(c.name for c in CRITERIA), OPTIMUM], 1)}
FAMILIES = {c.name: c.family for c in CRITERIA} | {OPTIMUM: OPTIMUM}


def choose(criteria: Iterable[str | int] | str | None) -> list[str]:
    """The names that `criteria` picks by name, family or number, in the paper's order."""
    if criteria is None:
        criteria = NUMBERS
    chosen = set()
    for word in [criteria] if isinstance(criteria, str | int) else criteria:
        found = {n for n in NUMBERS if str(word).lower() in (n.lower(), FAMILIES[n], str(NUMBERS[n]))}
        if not found:
            raise ValueError(
                f"`criteria` has {word!r}, which is no number up to {len(NUMBERS)}, no family "
                f"({', '.join(dict.fromkeys(FAMILIES.values()))}) and no name ({', '.join(NUMBERS)})"
            )
        chosen |= found
    if any(FAMILIES[name] in ("graph", "cure") for name in chosen) and not find_spec("pymetis"):
        raise ImportError("the families graph and cure need the extra 'landscape': pip install pymetis")
    return sorted(chosen, key=NUMBERS.__getitem__)


def adopt(clusterers: Mapping[str, Any] | Iterable[Any]) -> list[Criterion]:
    """scikit-learn clusterers as criteria. In a list, each is named by its repr."""
    if hasattr(clusterers, "fit"):
        clusterers = [clusterers]
    if not isinstance(clusterers, Mapping):
        clusterers = {" ".join(repr(estimator).split()): estimator for estimator in clusterers}
    for name, estimator in clusterers.items():
        if name in (*NUMBERS, TRUTH, "dataset", "row", "class", "criterion"):
            raise ValueError(f"clusterers may not use the name {name!r}, which the tables already have")
        if not hasattr(estimator, "fit_predict"):
            raise TypeError(f"the clusterer {name!r} has no method fit_predict: {estimator!r}")
    return [Criterion(str(name), "added", partial(_fit, clone(e))) for name, e in clusterers.items()]


def _fit(estimator: Any, X: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Fit a copy with k clusters, if it takes a number, and with our seed, unless it has its own."""
    estimator = clone(estimator)
    last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    count = "n_components" if isinstance(last, GaussianMixture | BayesianGaussianMixture) else "n_clusters"
    if last.get_params().get(count) is not None:
        last.set_params(**{count: k})
    unseeded = [
        key for key, value in estimator.get_params().items() if key.endswith("random_state") and value is None
    ]
    # A clusterer may work in place, and the other jobs share X.
    return estimator.set_params(**dict.fromkeys(unseeded, seed)).fit_predict(X.copy())
