"""Runs the benchmarks and writes docs/benchmarks.md. See README.md in this folder."""

import argparse
import json
import os
import platform
import re
import signal
import subprocess
import sys
import time
import warnings
from contextlib import suppress
from importlib.metadata import version
from itertools import islice
from pathlib import Path

import psutil
from threadpoolctl import threadpool_info

from page import write_page
from sections import Measured, Section, sections
from suites import mixture
from timing import beside_kmeans

BENCH = Path(__file__).resolve().parent
_BUSY = 15  # percent of the processor
_PATIENCE = 4  # a section is stopped after this many times its estimate, plus a minute


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    names = {"nargs": "+", "choices": list(sections(False, 0)), "metavar": "SECTION"}
    add = parser.add_argument
    add("data", type=Path, help="the folder that holds the data; see README.md")
    add(
        "--prototype", type=Path, metavar="DIR", help="the folder that holds sdp_bound.py and subset_bound.py"
    )
    add("--only", **names, help="run these again: %(choices)s")
    add("--skip", **names, default=[], help="leave these as they are")
    add("--render", action="store_true", help="run nothing, and write the page from the work folder")
    add("--list", action="store_true", help="only print the estimates")
    add("--full", action="store_true", help="shorten no section")
    add("--planar-limit", type=float, default=120, metavar="SECONDS", help="for each planar instance")
    add("--seed", type=int, default=0, help="of the survey's instances")
    add("--threads", type=int, default=2, help="for OpenMP and BLAS; the targets are for two")
    add("--first", type=int, metavar="N", help="a trial: only the first N instances of a section")
    add("--work", type=Path, default=BENCH.parent / "build" / "bench", help="the folder for raw results")
    add("--docs", type=Path, default=BENCH.parent / "docs", help="the folder for the page")
    add("--measure", help=argparse.SUPPRESS)  # each section runs in a process of its own
    return parser.parse_args()


def machine(threads: int) -> str:
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    kernels = sorted({pool["architecture"] for pool in threadpool_info() if "architecture" in pool})
    core_type = os.environ.get("OPENBLAS_CORETYPE")
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "scikit-learn"))
    return (
        f"{model[0]}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, Linux; "
        f"threads: {threads}; "
        f"Python {platform.python_version()}, {libraries}; OpenBLAS on its {' and '.join(kernels)} kernels "
        f"(`OPENBLAS_CORETYPE` {f'set to {core_type}' if core_type else 'not set'})"
    )


def measure(section: Measured, options: argparse.Namespace) -> None:
    warnings.simplefilter("ignore")
    beside_kmeans(mixture(100, 2, 2), 10)  # so that no record pays for the imports
    for record in islice(section.measure(options), options.first):
        print(json.dumps(record), flush=True)


def execute(arguments: list[str], output: Path, limit: float, threads: int) -> list[str]:
    """Runs Python, and returns what went wrong."""
    environment = os.environ | {"OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": str(threads)}
    with output.open("w") as stream:
        child = subprocess.Popen(
            [sys.executable, "-u", *arguments], stdout=stream, env=environment, process_group=0
        )
    try:
        return [f"This section failed with exit code {code}."] if (code := child.wait(limit)) else []
    except subprocess.TimeoutExpired:
        return [f"This section was stopped after {limit:.0f} s, and is incomplete."]
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)  # and its workers
        child.wait()


def run(name: str, section: Section, options: argparse.Namespace) -> None:
    caveats = ["Other programs were running, so these times are unreliable."] * (
        psutil.cpu_percent(1) > _BUSY
    )
    if isinstance(section, Measured):
        command, arguments = "", [__file__, *sys.argv[1:], "--measure", name]
        caveats += [f"A trial on the first {options.first} instances."] * bool(options.first)
    else:
        command, folders = section.command, {"DATA": str(options.data), "WORK": str(options.work)}
        script, *words = (
            re.sub("^(DATA|WORK)", lambda found: folders[found[0]], word) for word in command.split()
        )
        arguments = [str(BENCH / script), *words]
    summary, started = options.work / f"{name}.json", time.monotonic()
    summary.unlink(missing_ok=True)
    caveats += execute(
        arguments, options.work / f"{name}.out", _PATIENCE * section.seconds + 60, options.threads
    )
    summary.write_text(
        json.dumps({"command": command, "caveats": caveats, "machine": machine(options.threads)})
    )
    print(f"{name}: {time.monotonic() - started:.0f} s.", *caveats, flush=True)


def main() -> None:
    options = parse()
    known = sections(options.full, options.planar_limit)
    if options.measure:
        return measure(known[options.measure], options)
    if not options.render:
        skipped = options.skip + ["prototype"] * (not options.prototype)
        chosen = {name: known[name] for name in options.only or known if name not in skipped}
        for name, section in chosen.items():
            print(f"{name:16} about {section.seconds:4.0f} s")
        print(
            f"{'in all':16} about {sum(section.seconds for section in chosen.values()) / 60:4.0f} min",
            flush=True,
        )
        if options.list:
            return
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no section outlives this process
        options.work.mkdir(parents=True, exist_ok=True)
        for name, section in chosen.items():
            run(name, section, options)
    write_page(known, options.work, options.docs)
    print(f"Wrote {options.docs / 'benchmarks.md'}")


if __name__ == "__main__":
    main()
