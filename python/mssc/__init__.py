"""Find the best k-means clustering, and prove it."""

from importlib import import_module
from typing import Any

from ._certificate import Certificate
from ._result import InfeasibleError, Progress, Result, Status

# Names that load on first use, and the module of each. A name that ends its module's path is that module.
_LAZY = {
    "solve": "._solve",
    "solve_rows": "._rows",
    "RowsResult": "._rows",
    "verify": ".checker",
    "assess": "._assess",
    "Assessment": "._assess",
    "stability": "._stability",
    "Stability": "._stability",
    "scores": "._scores",
    "sweep": "._sweep",
    "Sweep": "._sweep",
    "profile": "._profile",
    "report": "._report.clusters",
    "ExactKMeans": "._estimator",
    "read": "._files.dataset",
    "read_constraints": "._files.constraints",
    "ReadWarning": "._files.dataset",
    "Dataset": "._files.dataset",
    "study": ".studies.truth",
    "landscape": ".studies.landscape",
    "plot": ".plot",
}

__all__ = ["Certificate", "InfeasibleError", "Progress", "Result", "Status"]
__all__ += _LAZY


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'mssc' has no attribute {name!r}")
    module = import_module(_LAZY[name], __name__)
    value = globals()[name] = module if _LAZY[name] == f".{name}" else getattr(module, name)
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
