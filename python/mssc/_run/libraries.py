"""The BLAS and OpenMP libraries in this process."""

from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from .. import _core  # noqa: F401  (loads SciPy's BLAS and the core's OpenMP, so that they are found)


@cache
def _controller() -> ThreadpoolController:
    """Cached, because the search for libraries takes as long as several small solves."""
    return ThreadpoolController()


def loaded_libraries(kind: str) -> list[Any]:
    """threadpoolctl's controller for each library of the kind "blas" or "openmp"."""
    return [library for library in _controller().lib_controllers if library.user_api == kind]
