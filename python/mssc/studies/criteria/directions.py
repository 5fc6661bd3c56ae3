"""Rows as directions, for the criteria that are built on the cosine."""

import numpy as np


def unit_rows(X: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1. Zero rows share an axis of their own: like each other and nothing else."""
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    zero = lengths == 0
    return np.hstack([X, zero]) / np.where(zero, 1, lengths)
