"""The core's linear programs, solved by OSQP."""

import os
import signal
import threading
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .muting import muted_thread

_Reals = NDArray[np.float64]
_Ints = NDArray[np.int32]

_TOLERANCE = 1e-8
_ITERATIONS = 10_000
_WORK_PER_SLICE = 10**7  # iterations times nonzeros between two looks at the clock

# While it iterates, OSQP swaps the process's Ctrl-C handler through one global variable.
# Two solves at once would lose Python's handler for good.
_one_at_a_time = threading.Lock()


def _renew_lock() -> None:
    global _one_at_a_time
    _one_at_a_time = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


def solve_lp(
    must_stop: Callable[[], bool],
    c: _Reals,
    rows: _Ints,
    columns: _Ints,
    values: _Reals,
    lower: _Reals,
    upper: _Reals,
) -> tuple[_Reals, _Reals]:
    """Minimise c'x with lower <= Ax <= upper; return x and the rows' multipliers, or two empty arrays.

    The core rounds or checks whatever comes back, so an iterate that has not converged is still of use.
    """
    import osqp
    from scipy.sparse import csc_matrix

    iterations = max(25, min(_ITERATIONS, _WORK_PER_SLICE // max(1, len(values))))
    solver = osqp.OSQP(algebra="builtin")
    A = csc_matrix((values, (rows, columns)), (len(lower), len(c)))
    P = csc_matrix((len(c), len(c)))
    solver.setup(
        P, c, A, lower, upper, eps_abs=_TOLERANCE, eps_rel=_TOLERANCE, max_iter=iterations, verbose=False
    )
    status = osqp.SolverStatus
    unfinished = (status.OSQP_MAX_ITER_REACHED, status.OSQP_SOLVED_INACCURATE)
    for _ in range(_ITERATIONS // iterations):
        with _one_at_a_time, muted_thread():  # it reports Ctrl-C on standard output, even if not verbose
            answer = solver.solve(raise_error=False)  # goes on from the last iterate
        if answer.info.status_val not in unfinished or must_stop():
            break
    if answer.info.status_val == status.OSQP_SIGINT:
        signal.raise_signal(signal.SIGINT)  # OSQP took it from Python
    if answer.info.status_val in (status.OSQP_SOLVED, *unfinished):
        return np.array(answer.x), np.array(answer.y)
    return np.empty(0), np.empty(0)
