"""The defaults for threads and memory, and the libraries that the core shares with the process."""

import json
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import psutil
import pytest

from mssc import _core
from mssc._run import cgroups, machine, openmp

MB = 10**6
NUMPYS_BLAS = list((Path(np.__file__).parents[1] / "numpy.libs").glob("*openblas64_*"))


def run_python(code, *arguments, **variables):
    """What a fresh process prints as JSON, with no thread settings but the given ones."""
    prefixes = ("OMP_NUM", "MALLOC_TRIM", "MKL_NUM", "OPENBLAS_NUM")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(prefixes)}
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, env=inherited | variables, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture
def container(tmp_path, monkeypatch):
    """Writes a made-up tree of control groups, and makes the defaults read it."""
    caches = (cgroups.cpu_quota, machine._free_memory)

    def enter(membership, files):
        for name, text in {"membership": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n" if text else "")
        monkeypatch.setattr(cgroups, "_MEMBERSHIP", tmp_path / "membership")
        monkeypatch.setattr(cgroups, "_CGROUPS", tmp_path)
        for cached in caches:
            cached.cache_clear()

    yield enter
    for cached in caches:
        cached.cache_clear()


@pytest.fixture
def three_cores(container, monkeypatch):
    container("", {})
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {1, 4, 9}, raising=False)
    monkeypatch.setattr(openmp, "_bound_cores", frozenset)
    for name in ("OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "MALLOC_TRIM_THRESHOLD_"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("membership", "files", "threads"),
    [
        ("0::/job/step", {"cpu.max": "50000 100000", "job/cpu.max": "max 100000"}, 1),
        ("0::/job/step", {"job/cpu.max": "150000 100000"}, 2),
        ("3:cpu,cpuacct:/docker/x", {"cpu/cpu.cfs_quota_us": 100000, "cpu/cpu.cfs_period_us": 100000}, 1),
        ("3:cpu,cpuacct:/docker/x", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 3),
    ],
)
def test_default_threads_respect_a_container(three_cores, container, membership, files, threads):
    container(membership, files)
    assert machine.default_threads() == threads


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        pytest.param(
            "0::/job",
            {"job/memory.max": 9000 * MB, "job/memory.current": 8900 * MB},
            id="filled by other processes",
        ),
        pytest.param(
            "0::/job/step",
            {
                "job/memory.max": 9000 * MB,
                "job/memory.current": 8900 * MB,
                "job/step/memory.max": 1000 * MB,
                "job/step/memory.current": 200 * MB,
            },
            id="filled by another group",
        ),
        pytest.param(
            "0::/",
            {"memory.max": "max", "memory.high": 900 * MB, "memory.current": 800 * MB},
            id="throttled before it is full",
        ),
        pytest.param(
            "0::/",
            {
                "memory.max": 9000 * MB,
                "memory.current": 9000 * MB,
                "memory.stat": f"file {900 * MB}\nshmem {800 * MB}\n"
                f"inactive_file {70 * MB}\nactive_file {30 * MB}",
            },
            id="cached files are free, and shared memory is not",
        ),
        pytest.param(
            "4:memory:/docker/x",
            {
                "memory/memory.limit_in_bytes": 9000 * MB,
                "memory/memory.usage_in_bytes": 8960 * MB,
                "memory/memory.stat": f"inactive_file {MB}\ntotal_inactive_file {60 * MB}",
            },
            id="version 1",
        ),
    ],
)
def test_the_default_memory_is_half_of_what_a_container_has_left(container, membership, files):
    container(membership, files)
    assert machine.default_memory_limit() == 50 * MB


def test_a_container_that_hides_its_usage_holds_at_least_this_process(container):
    container("0::/", {"memory.max": psutil.Process().memory_info().rss + 200 * MB})
    assert machine.default_memory_limit() == pytest.approx(100 * MB, rel=0.1)


@pytest.mark.parametrize("variable", ["OMP_NUM_THREADS", "OMP_THREAD_LIMIT"])
@pytest.mark.parametrize(
    ("value", "threads"), [("16", 3), ("2", 2), ("1,1", 1), (" 2 , 4", 2), ("", 3), ("0", 3), ("all", 3)]
)
def test_default_threads_respect_affinity_and_the_environment(
    three_cores, monkeypatch, variable, value, threads
):
    monkeypatch.setenv(variable, value)
    assert machine.default_threads() == threads


@pytest.mark.parametrize("when", ["in the script", "at the start"])
def test_the_users_one_thread_holds_beside_dask(three_cores, monkeypatch, when):
    pytest.importorskip("distributed")
    variables = [("OMP_NUM_THREADS", "1"), ("MALLOC_TRIM_THRESHOLD_", "65536")]
    for name, value in variables if when == "in the script" else reversed(variables):
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(openmp, "_variables_at_start", lambda: () if when == "in the script" else os.environ)
    assert machine.default_threads() == 1


AROUND_DASK = """
import json, os
from distributed import Client
from mssc._run.machine import default_threads

before = default_threads()
with Client(n_workers=1, host="127.0.0.1", dashboard_address=None) as client:
    during = [os.environ["OMP_NUM_THREADS"], default_threads(), client.submit(default_threads).result()]
print(json.dumps([before, *during, default_threads()]))
"""


def test_a_dask_client_limits_its_workers_and_not_its_caller():
    before, *later = run_python(AROUND_DASK)
    assert later == ["1", before, 1, before]


UNDER_BINDING = """
import json, os, threading
import sklearn.cluster  # its own OpenMP library loads first
import numpy as np, mssc
from mssc._run.jobs import Workers
from mssc._run.openmp import usable_cores

pinned, earlier, seen = os.sched_getaffinity(0), set(os.listdir("/proc/self/task")), {}

def watch(progress):
    for thread in set(os.listdir("/proc/self/task")) - earlier:
        try:
            seen[thread] = sorted(os.sched_getaffinity(int(thread)))
        except ProcessLookupError:
            pass
    return progress.lower_bound > 0 and sum(len(cores) > 1 for cores in seen.values()) >= 2

X = np.random.default_rng(0).normal(size=(700, 20))
mssc.solve(X, 5, n_threads=2, time_limit=20, callback=watch)
with Workers(None, 1) as workers:
    [(_, job)] = workers.map(os.sched_getaffinity, [(0,)], lambda: True)
found = {"usable": usable_cores(), "job": job.result(), "pinned": pinned, "caller": os.sched_getaffinity(0)}
print(json.dumps({"team": list(seen.values()), **{name: sorted(cores) for name, cores in found.items()}}))
"""


@pytest.mark.skipif(
    sys.platform != "linux" or not _core.has_openmp or len(os.sched_getaffinity(0)) < 2,
    reason="needs OpenMP and two cores on Linux",
)
def test_a_solve_uses_every_core_when_openmp_binds_threads():
    cores = sorted(os.sched_getaffinity(0))
    found = run_python(UNDER_BINDING, OMP_PROC_BIND="true")
    assert found["usable"] == found["job"] == cores
    assert found["team"].count(cores) >= 2
    assert found["caller"] == found["pinned"]


# NumPy's wheels hold an OpenBLAS with 64-bit integers, which takes the place of SciPy's.
WITH_OTHER_CAPSULES = """
import ctypes, json, sys
import numpy as np
from scipy.linalg import cython_blas, cython_lapack

api, library, integer = ctypes.pythonapi, ctypes.CDLL(sys.argv[1]), sys.argv[2].encode()
api.PyCapsule_GetName.argtypes, api.PyCapsule_GetName.restype = [ctypes.py_object], ctypes.c_char_p
api.PyCapsule_New.argtypes = [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p]
api.PyCapsule_New.restype = ctypes.py_object
prefix = "scipy_" if hasattr(library, "scipy_dgemm_64_") else ""
signatures, originals = {}, {module: module.__pyx_capi__ for module in (cython_blas, cython_lapack)}
for module, capsules in originals.items():
    module.__pyx_capi__ = {}
    for name, capsule in capsules.items():
        if routine := getattr(library, f"{prefix}{name}_64_", None):
            signatures[name] = api.PyCapsule_GetName(capsule).replace(b"int *", integer + b" *")
            module.__pyx_capi__[name] = api.PyCapsule_New(routine, signatures[name], None)
try:
    import mssc._core
except ImportError as error:
    print(json.dumps(str(error)))
    sys.exit()
for module, capsules in originals.items():
    module.__pyx_capi__ = capsules

X = np.random.default_rng(0).normal(size=(120, 8)) + 3 * np.eye(8)[np.arange(120) % 3]
result = mssc.solve(X, 3, method="sdp", node_limit=1)
print(json.dumps([result.status, mssc.verify(X, 3, result.certificate).gap]))
"""


@pytest.mark.skipif(not NUMPYS_BLAS, reason="needs NumPy's wheel for Linux")
def test_a_scipy_with_64_bit_integers_works_and_an_unknown_one_is_refused():
    status, verified_gap = run_python(WITH_OTHER_CAPSULES, NUMPYS_BLAS[0], "int64_t")
    assert status == "optimal"
    assert verified_gap <= 1e-4
    message = run_python(WITH_OTHER_CAPSULES, NUMPYS_BLAS[0], "short")
    assert "cannot use this build of SciPy" in message
    assert "short *" in message


NAME_OF_CORE = """
import json, mssc
from sklearn.datasets import load_iris

result = mssc.solve(load_iris().data, 3)
print(json.dumps([mssc._core.__name__.removeprefix("mssc._core_"), result.status, result.objective]))
"""
PROCESSOR = Path("/proc/cpuinfo")


@pytest.mark.skipif(not PROCESSOR.exists(), reason="needs Linux")
@pytest.mark.parametrize(
    ("build", "flags", "hidden"),
    [
        ("avx512", {"avx512bw", "avx512dq", "avx512vl"}, "$^"),
        ("avx2", {"avx2", "fma"}, "AVX512|X86_V4"),
        ("baseline", set(), "AVX|FMA|X86_V[34]"),
    ],
)
def test_the_core_has_the_widest_vectors_that_numpy_may_use(build, flags, hidden):
    if not find_spec(f"mssc._core_{build}") or not flags <= set(PROCESSOR.read_text().split()):
        pytest.skip("not built, or not for this processor")
    found = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    disabled = " ".join(filter(re.compile(hidden).search, found))
    answer = run_python(NAME_OF_CORE, NPY_DISABLE_CPU_FEATURES=disabled)
    assert answer == [build, "optimal", pytest.approx(78.851441)]
