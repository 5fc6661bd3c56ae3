"""The 35 clustering criteria of Jain, Topchy, Law and Buhmann, in the paper's order."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn.cluster import AgglomerativeClustering, KMeans

from . import cluto, graphs, mixtures, spectral


@dataclass(frozen=True)
class Criterion:
    name: str
    family: str
    cluster: Callable[[np.ndarray, int, int], np.ndarray]  # (X, k, seed) to labels


def _linkage(method: str) -> Criterion:
    return Criterion(f"{method}-link", "linkage", partial(_agglomerate, method))


def _agglomerate(method: str, X: np.ndarray, k: int, seed: int) -> np.ndarray:
    return AgglomerativeClustering(k, linkage=method).fit_predict(X)


def _kmeans(X: np.ndarray, k: int, seed: int) -> np.ndarray:
    return KMeans(k, n_init=10, random_state=seed).fit_predict(X)


def _mixture(name: str, covariance: str) -> Criterion:
    return Criterion(f"mixture-{name}", "mixture", partial(mixtures.mixture, covariance))


def _cluto(family: str, optimise: Callable, *functions: str) -> list[Criterion]:
    # "G1p" for G1', since a prime is awkward in a shell.
    return [Criterion(f"{family}-{f}".replace("'", "p"), family, partial(optimise, f)) for f in functions]


def _graphs(family: str, shared: bool) -> list[Criterion]:
    return [
        Criterion(f"{family}-{similarity}", family, partial(graphs.partition, similarity, shared))
        for similarity in graphs.SIMILARITIES
    ]


def _spectral(name: str, unit_length: bool) -> list[Criterion]:
    return [
        Criterion(f"spectral-{name}-{scale}", "spectral", partial(spectral.spectral, unit_length, scale))
        for scale in spectral.SCALES
    ]


CRITERIA = (
    _mixture("full", "full"),
    _mixture("full-shared", "tied"),
    _mixture("diagonal", "diag"),
    _mixture("diagonal-shared", "tied diag"),
    _linkage("average"),
    *_cluto("chameleon", cluto.chameleon, *cluto.FUNCTIONS),
    _linkage("complete"),
    *_graphs("cure", shared=True),
    *_cluto("cluto", cluto.refine, "E1", "G1", "G1'"),
    *_graphs("graph", shared=False),
    *_cluto("cluto", cluto.refine, "H1", "H2", "I1", "I2"),
    Criterion("k-means", "k-means", _kmeans),
    _linkage("single"),
    *_spectral("njw", unit_length=True),
    *_spectral("shi-malik", unit_length=False),
    _linkage("ward"),
)
