"""Checked rows, dense or sparse, for a call that uses them itself and also hands them to `solve`."""

from typing import Any

from .points import Points, hold_points
from .sparse import check_sparse, is_sparse

Rows = Any  # `Points`, or a sparse matrix


def hold_rows(X: Any) -> Rows:
    return check_sparse(X) if is_sparse(X) else hold_points(X)


def matrix_of(rows: Rows) -> Any:
    """(n, d), perhaps measured from another origin."""
    return rows.values if isinstance(rows, Points) else rows
