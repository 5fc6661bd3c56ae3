"""Dependencies run one way, in the package and in the core."""

import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = [
    "base",
    "linalg",
    "model",
    "heuristic",
    "bounds",
    "search",
    "sparse",
    "stability",
    "checker",
    "python",
]


def modules():
    """The path of each module, by name."""
    paths = [*(ROOT / "python/mssc").rglob("*.py"), ROOT / "python/mssc/_core.pyi"]
    names = (".".join(path.relative_to(ROOT / "python").with_suffix("").parts) for path in paths)
    return {name.removesuffix(".__init__"): path for name, path in zip(names, paths, strict=True)}


def imports(path, known):
    """The known modules that a file imports anywhere: in functions and for type checks too."""
    package = ".".join(path.parent.relative_to(ROOT / "python").parts)
    found = set()
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            members = (f"{source}.{alias.name}" for alias in node.names)
            found |= {member if member in known else source for member in members}
    return found & set(known)


def includes():
    """Each of the core's files with each that it includes, as paths below cpp/."""
    paths = [path for path in (ROOT / "cpp").rglob("*") if path.suffix in (".h", ".cpp")]
    assert paths
    for path in paths:
        for name in re.findall(r'^\s*#\s*include\s+"(.+?)"', path.read_text("utf-8"), re.MULTILINE):
            target = path.parent / name if (path.parent / name).exists() else ROOT / "cpp" / name
            yield tuple(file.resolve().relative_to((ROOT / "cpp").resolve()) for file in (path, target))


def test_no_modules_import_each_other_in_a_circle():
    known = modules()
    TopologicalSorter({name: imports(path, known) for name, path in known.items()}).prepare()


def test_no_folder_of_the_core_includes_a_later_one():
    upward = [(a, b) for a, b in includes() if LAYERS.index(a.parts[0]) < LAYERS.index(b.parts[0])]
    assert upward == []


def test_no_bound_includes_another():
    def bound(path):
        return path.parts[1] if path.parts[0] == "bounds" and len(path.parts) > 2 else None

    assert [(a, b) for a, b in includes() if bound(a) and bound(b) not in (None, bound(a))] == []


def test_the_checker_shares_only_lanes_and_loops_with_the_solver():
    shared = {b.as_posix() for a, b in includes() if a.parts[0] == "checker" != b.parts[0]}
    assert shared == {"base/simd.h", "base/parallel.h", "base/control.h"}


def test_one_file_has_openmp_regions_and_it_has_no_simd_directive():
    """Only its folder is compiled with OpenMP, and MSVC's OpenMP rejects `simd`."""
    directives = {
        (path.name, directive == "simd")
        for path in (ROOT / "cpp").rglob("*.*")
        for directive in re.findall(r"(?:#pragma |PRAGMA\()omp (\w+)", path.read_text("utf-8"))
    }
    assert {name for name, simd in directives if not simd} == {"openmp.cpp"}
    assert ("openmp.cpp", True) not in directives
