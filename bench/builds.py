"""Builds by GCC and Clang, with OpenMP and without, side by side on the solves of threads.py.

    python bench/builds.py DATA WORK

Needs g++, clang++ with its OpenMP, and pip's cmake, ninja and pybind11. WORK keeps the builds.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
import warnings
from pathlib import Path

import pandas as pd

from mssc import _core
from report import at_most, figures, geometric_mean, table
from threads import solves

ROOT = Path(__file__).resolve().parents[1]
BUILDS = {
    "gcc": ("g++", "ON"),
    "clang": ("clang++", "ON"),
    "gcc-pool": ("g++", "OFF"),
    "clang-pool": ("clang++", "OFF"),  # as on a Mac
}
_REST = 0.25  # seconds, in which the last build's threads stop spinning


def build(name: str, work: Path, instructions: str) -> Path:
    """Returns the folder that holds the package. Builds by one compiler share most of their objects."""
    compiler, openmp = BUILDS[name]
    objects, packages = work / compiler, work / f"{name}-package"
    settings = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_CXX_COMPILER": compiler,
        "CMAKE_REQUIRE_FIND_PACKAGE_OpenMP": "ON",  # or its lack would go unnoticed
        "MSSC_INSTRUCTIONS": instructions,
        "MSSC_OPENMP": openmp,
        "MSSC_STRICT": "ON",
        "Python_EXECUTABLE": sys.executable,
        "pybind11_DIR": subprocess.check_output([sys.executable, "-m", "pybind11", "--cmakedir"], text=True),
    }
    defines = [f"-D{key}={value.strip()}" for key, value in settings.items()]
    shutil.rmtree(packages, ignore_errors=True)
    shutil.copytree(ROOT / "python", packages, ignore=shutil.ignore_patterns("*.so"))
    tools = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    for arguments in (
        ["-S", ROOT, "-B", objects, "-G", "Ninja", "--log-level=WARNING", *defines],
        ["--build", objects, "--parallel", str(os.cpu_count()), "--", "--quiet"],
        ["--install", objects, "--prefix", packages],
    ):
        subprocess.run(["cmake", *arguments], env=tools, stdout=sys.stderr, check=True)
    return packages


def serve(options: argparse.Namespace) -> None:
    warnings.simplefilter("ignore")
    listed = dict(solves(options.data))
    clock = time.process_time if options.threads == 1 else time.perf_counter
    for line in sys.stdin:
        time.sleep(_REST)
        started = clock()
        listed[line.strip()](n_threads=options.threads)
        print(clock() - started, flush=True)


def ask(server: subprocess.Popen, name: str) -> float:
    print(name, file=server.stdin, flush=True)
    return float(server.stdout.readline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("data", type=Path)
    add("work", type=Path)
    add("--builds", nargs="+", choices=list(BUILDS), default=list(BUILDS), help="the first is the yardstick")
    add("--instructions", default=_core.__name__.split("_")[-1], help="baseline, avx2 or avx512")
    add("--threads", type=int, default=2, help="with one, processor time counts")
    add("--rounds", type=int, default=2, help="the least time counts")
    add("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        return serve(options)
    folders = {name: build(name, options.work, options.instructions) for name in options.builds}
    command = [sys.executable, __file__, *sys.argv[1:], "--serve"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    servers = {
        name: subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(folder)}, **pipes)
        for name, folder in folders.items()
    }
    turns = [
        {"solve": solve} | {name: ask(server, solve) for name, server in servers.items()}
        for solve, _ in solves(options.data)
        for _ in range(options.rounds)
    ]
    for server in servers.values():
        server.communicate()
    times = pd.DataFrame(turns).groupby("solve", sort=False, as_index=False).min()
    first, *others = options.builds
    figures()
    for name in others:
        at_most(
            f"Time of {name} over {first}'s, geometric mean", geometric_mean(times[name] / times[first]), 1.2
        )
    table(times, solve="Solve", **{name: f"{name} (s)" for name in options.builds})


if __name__ == "__main__":
    main()
