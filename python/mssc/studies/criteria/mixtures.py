"""Gaussian mixtures by EM; each row joins its most probable component."""

import numpy as np
from scipy.special import logsumexp
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import StandardScaler

STARTS = 5
RIDGE = 1e-6  # added to each variance, as a share of the column's own
TOLERANCE = 1e-3  # on the mean log-likelihood
MAX_STEPS = 100


def _shared_diagonal(Z: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray]:
    """EM from `labels` for the one model that scikit-learn lacks: its mean log-likelihood and labels."""
    membership = np.equal.outer(np.unique(labels), labels).astype(float)
    squares, likelihood = Z * Z, -np.inf
    for _ in range(MAX_STEPS):
        sizes = membership.sum(axis=1) + np.finfo(float).eps
        means = membership @ Z / sizes[:, None]
        variance = (squares.sum(axis=0) - sizes @ means**2) / len(Z) + RIDGE
        scaled = means / variance
        distances = squares @ (1 / variance) - 2 * scaled @ Z.T + (scaled * means).sum(axis=1)[:, None]
        joint = np.log(sizes / len(Z))[:, None] - (distances + np.log(2 * np.pi * variance).sum()) / 2
        density = logsumexp(joint, axis=0)
        membership = np.exp(joint - density)
        previous, likelihood = likelihood, density.mean()
        if likelihood - previous < TOLERANCE:
            break
    return likelihood, membership.argmax(axis=0)


def mixture(covariance: str, X: np.ndarray, k: int, seed: int) -> np.ndarray:
    """`covariance` is scikit-learn's "full", "tied" or "diag", or "tied diag"."""
    # All four models are indifferent to units; standardising makes the ridge and the starts so too.
    Z = StandardScaler().fit_transform(X)
    rng = np.random.RandomState(seed)
    if covariance == "tied diag":
        starts = (KMeans(k, n_init=1, random_state=rng).fit_predict(Z) for _ in range(STARTS))
        return max((_shared_diagonal(Z, labels) for labels in starts), key=lambda fit: fit[0])[1]
    return GaussianMixture(
        k,
        covariance_type=covariance,
        tol=TOLERANCE,
        reg_covar=RIDGE,
        max_iter=MAX_STEPS,
        n_init=STARTS,
        random_state=rng,
    ).fit_predict(Z)
