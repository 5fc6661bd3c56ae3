"""Stands for the build of the core with the widest vectors that this machine can run. See `_core.pyi`."""

import sys
from importlib import import_module
from importlib.util import find_spec

import numpy as np

# What each build needs, best first: in the words of NumPy 2.4 and later, and of earlier ones.
_NEEDS = {
    "avx512": [{"X86_V4"}, {"AVX512_SKX"}],
    "avx2": [{"X86_V3"}, {"AVX2", "FMA3"}],
    "baseline": [set()],
}


def _best_build() -> str:
    """NumPy has asked the processor what it has, and the system which registers it saves."""
    extensions = np.show_config(mode="dicts").get("SIMD Extensions", {})
    usable = {*extensions.get("baseline", ()), *extensions.get("found", ())}
    for build, needs in _NEEDS.items():
        if any(need <= usable for need in needs) and find_spec(f"{__name__}_{build}"):
            return build
    raise ImportError(
        "mssc has no compiled core for this Python and processor. "
        "Install it again with pip, and leave MSSC_INSTRUCTIONS unset."
    )


sys.modules[__name__] = import_module(f"{__name__}_{_best_build()}")
