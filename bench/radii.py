"""`mssc.stability` with its defaults: radii, rivals and times."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.preprocessing import scale

import mssc
from report import header, row
from suites import mixture

TOLERANCES = (0.001, 0.01)
PROTOTYPE = {"iris": (0.030, 0.083), "seeds": (0.031, 0.099), "wine, standardised": (0.037, 0.14)}
_LARGER = {"wdbc": 2, "synthetic_control_chart": 6, "vehicle_silhouettes": 4, "ItalyPowerDemand": 2}


def circle(n: int = 60) -> np.ndarray:
    angles = 2 * np.pi * np.arange(n) / n
    return np.column_stack([np.cos(angles), np.sin(angles)])


def cases(data: Path) -> Iterator[tuple[str, np.ndarray, int, dict[str, Any]]]:
    def general(name: str) -> np.ndarray:
        return mssc.read(data / "general" / f"{name}.txt").X

    yield "iris", load_iris().data, 3, {}
    yield "seeds", general("seeds"), 3, {}
    yield "wine, standardised", scale(load_wine().data), 3, {}
    yield "60 points on a circle", circle(), 3, {}
    yield "iris, balanced", load_iris().data, 3, {"balanced": True}
    yield "iris, 5 outliers", load_iris().data, 3, {"outliers": 5}
    for name, k in _LARGER.items():
        yield name, general(name), k, {}
    yield "digits", load_digits().data, 10, {}
    for n in (100_000, 1_000_000):
        yield "a mixture in 10 dimensions", mixture(n, 10, 10).X, 10, {}


def shown(share: float | None) -> str:
    return "none" if share is None else f"{share:.1%}"


def radii(data: Path) -> None:
    header("Data", "Rows", "k", "Tolerance", "Rival moves", "Radius", "Prototype's", "Seconds", "Status")
    for name, X, k, limits in cases(data):
        result = mssc.solve(X, k, gap=1e-4 if len(X) < 1000 else 0.9, verbose=False, **limits)
        for tolerance, target in zip(TOLERANCES, PROTOTYPE.get(name, (None, None)), strict=True):
            found = mssc.stability(X, result, tolerance, verbose=False, **limits)
            missed = target and (found.radius is None or found.radius > target or found.runtime >= 1)
            beside = "" if target is None else shown(target) + ": **missed**" * bool(missed)
            figures = f"{tolerance:.1%}", shown(found.moved), shown(found.radius), beside, found.runtime
            row(name, len(X), k, *figures, found.status)


def study(data: Path) -> None:
    files = sorted((data / "paper").glob("*.arff"))
    classes = {file.stem: [len(set(mssc.read(file).labels))] for file in files}
    header(
        "Tolerance",
        "Data sets",
        "Optimum is not the classes",
        "With a radius",
        "Classes outside it",
        "Seconds",
    )
    for tolerance in TOLERANCES:
        started = time.perf_counter()
        table = mssc.study(files, ks=classes, stability=tolerance, verbose=False).overview
        counts = (table["distance"] > 0).sum(), table["radius"].count(), table["outside"].sum()
        row(f"{tolerance:.1%}", len(table), *counts, time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds general/ and paper/")
    parser.add_argument("--only", choices=["radii", "study"])
    arguments = parser.parse_args()
    for part in (radii, study):
        if arguments.only in (None, part.__name__):
            part(arguments.data)


if __name__ == "__main__":
    main()
