"""Three ways to draw a matrix of distances in the plane."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import KernelPCA
from sklearn.preprocessing import KernelCenterer

SAMMON_STARTS = 20
PRECISION = {"ftol": 1e-12, "gtol": 1e-9, "maxiter": 5000}


def classical(D: np.ndarray) -> np.ndarray:
    """Torgerson's scaling, which is kernel PCA on minus half the squared distances."""
    return KernelPCA(2, kernel="precomputed", eigen_solver="dense").fit_transform(-(D**2) / 2)


def stress(D: np.ndarray, points: np.ndarray) -> float:
    """Sammon's stress, the sum of (D - d)^2 / D over the sum of D, on the pairs with D > 0."""
    given, drawn = squareform(D, checks=False), pdist(points)
    given, drawn = given[given > 0], drawn[given > 0]
    return float(((given - drawn) ** 2 / given).sum() / given.sum()) if len(given) else 0.0


def sammon(D: np.ndarray, start: np.ndarray | None = None) -> np.ndarray:
    """Points of least stress, descending from `start` or else from classical scaling and random starts."""
    # A pair at distance 0 has infinite weight, so it shares one point.
    count, place = connected_components(D == 0, directed=False)
    if count == 1:
        return np.zeros((len(D), 2))
    spread = np.eye(count)[place]
    weights = np.divide(1 / D.sum(), D, out=np.zeros_like(D), where=D > 0)

    def stress_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        points = spread @ flat.reshape(-1, 2)
        drawn = squareform(pdist(points))
        pull = np.divide(weights * (drawn - D), drawn, out=np.zeros_like(D), where=drawn > 0)
        gradient = 4 * (pull.sum(axis=1)[:, None] * points - pull @ points)
        return (weights * (drawn - D) ** 2).sum(), (spread.T @ gradient).ravel()

    noise = np.random.default_rng(0).normal(scale=D.mean(), size=(SAMMON_STARTS, len(D), 2))
    # A little noise parts the points that start together, between which there is no gradient.
    starts = [classical(D) + 1e-6 * noise[0], *noise[1:]] if start is None else [start + 1e-6 * noise[0]]
    first = np.unique(place, return_index=True)[1]
    fits = [
        minimize(stress_and_gradient, s[first].ravel(), jac=True, method="L-BFGS-B", options=PRECISION)
        for s in starts
    ]
    points = spread @ min(fits, key=lambda fit: fit.fun).x.reshape(-1, 2)
    return points - points.mean(axis=0)


class Indscal(NamedTuple):
    points: np.ndarray  # (m, 2), each axis with mean square 1
    weights: np.ndarray  # (matrices, 2), how much each matrix stretches each axis
    fit: float  # the share of the scalar products' sum of squares that the model explains


def indscal(matrices: np.ndarray) -> Indscal:
    """Carroll and Chang's model: the scalar products of matrix s are P diag(w_s) P', with w_s >= 0."""
    count, m, _ = matrices.shape
    products = np.array([KernelCenterer().fit_transform(-(D**2) / 2) for D in matrices])
    norms = np.linalg.norm(products, axis=(1, 2), keepdims=True)
    if not norms.any():
        return Indscal(np.zeros((m, 2)), np.zeros((count, 2)), 1.0)
    products /= np.where(norms > 0, norms, 1)  # so that each matrix counts the same

    def split(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return flat[: 2 * m].reshape(m, 2), flat[2 * m :].reshape(count, 2)

    def error_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        P, w = split(flat)
        residuals = (P * w[:, None]) @ P.T - products
        RP = residuals @ P
        return (residuals**2).sum(), np.append(4 * (RP * w[:, None]).sum(axis=0), 2 * (RP * P).sum(axis=1))

    mean = classical(np.sqrt((matrices**2).mean(axis=0)))
    start = np.append(mean / np.linalg.norm(mean), np.ones(2 * count))
    bounds = [(None, None)] * (2 * m) + [(0, None)] * (2 * count)
    best = minimize(error_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, options=PRECISION)
    P, w = split(best.x)
    squares = (P**2).mean(axis=0)
    points = P / np.sqrt(np.where(squares > 0, squares, 1))
    return Indscal(points, w * squares * m, float(1 - best.fun / (products**2).sum()))
