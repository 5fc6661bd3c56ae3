"""Builds kernels.cpp in the given folder, against SciPy's OpenBLAS, and runs it."""

import subprocess
import sys
from pathlib import Path

import scipy

from mssc import _core


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    (openblas,) = Path(scipy.__path__[0] + ".libs").glob("libscipy_openblas*")
    options = ["-DCMAKE_BUILD_TYPE=Release", "-DMSSC_PYTHON=OFF", f"-DMSSC_OPENBLAS={openblas}"]
    options.append(f"-DMSSC_INSTRUCTIONS={_core.__name__.split('_')[-1]}")  # the set that solves use here
    for arguments in (
        ["-S", Path(__file__).resolve().parent.parent, "-B", build, *options],
        ["--build", build, "--target", "mssc_kernels", "--parallel", "2"],
    ):
        subprocess.run([sys.executable, "-m", "cmake", *arguments], check=True, stdout=subprocess.DEVNULL)
    subprocess.run([build / "mssc_kernels"], check=True)


if __name__ == "__main__":
    main()
