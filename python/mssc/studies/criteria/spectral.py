"""Spectral clustering on a Gaussian kernel, after Ng, Jordan and Weiss or Shi and Malik."""

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans
from sklearn.manifold import spectral_embedding

from .directions import unit_rows

SCALES = {"narrow": 0.1, "wide": 0.5}  # the kernel's width, as a quantile of the non-zero distances
FLOOR = 1e-12  # keeps the graph connected where the kernel would underflow


def _kernel(X: np.ndarray, quantile: float) -> np.ndarray:
    squares = pdist(X, "sqeuclidean")
    squares /= -2 * np.quantile(squares[squares > 0], quantile, overwrite_input=True)
    return squareform(np.exp(squares, out=squares).clip(min=FLOOR, out=squares))


def spectral(unit_length: bool, scale: str, X: np.ndarray, k: int, seed: int) -> np.ndarray:
    """k-means on the k lowest generalised eigenvectors, whose rows Ng, Jordan and Weiss scale to length 1."""
    vectors = spectral_embedding(
        _kernel(X, SCALES[scale]), n_components=k, drop_first=False, random_state=seed
    )
    points = unit_rows(vectors) if unit_length else vectors
    return KMeans(k, n_init=10, random_state=seed).fit_predict(points)
