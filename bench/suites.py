"""The reference instances, read from a data folder that is not part of the project."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits, load_sample_image

import mssc


@dataclass
class Instance:
    name: str
    X: np.ndarray
    k: int
    best_known: float | None = None
    published_seconds: float | None = None  # the better of the published solvers, on other hardware
    constraints: dict[str, Any] = field(default_factory=dict)


@cache
def _points(path: Path) -> np.ndarray:
    return mssc.read(path).X


def _listed(table: Path, suffix: str) -> Iterator[Instance]:
    with table.open() as stream:
        for row in csv.DictReader(stream):
            times = [float(row[column]) for column in ("sos_sdp_s", "cg_dca_s") if column in row]
            X = _points(table.with_name(row["dataset"] + suffix))
            yield Instance(
                row["dataset"], X, int(row["k"]), float(row["best_known"]), min(times, default=None)
            )


def paper(data: Path) -> Iterator[Instance]:
    return _listed(Path(data, "paper", "optima.csv"), ".arff")


def general(data: Path) -> Iterator[Instance]:
    return _listed(Path(data, "general", "instances.csv"), ".txt")


def planar(data: Path) -> Iterator[Instance]:
    return _listed(Path(data, "planar", "instances.csv"), ".txt")


def constrained(data: Path) -> Iterator[Instance]:
    for path in sorted(Path(data, "constrained").glob("*.ml_*.txt")):
        points = path.with_name(path.name.split(".")[0] + ".txt")
        k = int(points.read_text().split(maxsplit=3)[2])
        must_link, cannot_link = mssc.read_constraints(path)
        yield Instance(
            path.stem, _points(points), k, constraints={"must_link": must_link, "cannot_link": cannot_link}
        )


def balanced(data: Path) -> Iterator[Instance]:
    with Path(data, "balanced", "instances.csv").open() as stream:
        for row in csv.DictReader(stream):
            name, X = row["dataset"], _points(Path(data, "balanced", row["dataset"] + ".txt"))
            yield Instance(
                name, X, int(row["k"]), float(row["published_best"]), constraints={"balanced": True}
            )


def standardised(X: np.ndarray) -> np.ndarray:
    X = X[:, X.std(axis=0) > 0]
    return (X - X.mean(axis=0)) / X.std(axis=0)


def real(data: Path) -> Iterator[Instance]:
    with Path(data, "real", "instances.csv").open() as stream:
        for row in csv.DictReader(stream):
            name, X = row["dataset"], np.load(Path(data, "real", row["dataset"] + ".npz"))["X"].astype(float)
            if int(row["standardised"]):
                name, X = f"{name}, standardised", standardised(X)
            yield Instance(name, X, int(row["k"]), float(row["best_known"]))


def untuned(data: Path) -> Iterator[Instance]:
    """Kept aside while the subset bound, the schedule and the heuristic were tuned."""
    for path, k, scaled in [
        ("balanced/Cardiotopography.txt", 10, True),
        ("balanced/seismicBumps.txt", 4, True),
        ("balanced/bank.csv", 5, True),
        ("general/abalone.txt", 12, True),
        ("landscape/texture.arff", 11, False),
        ("balanced/PhonesAcc.txt", 6, False),
    ]:
        X = _points(Path(data, path))
        yield Instance(Path(path).stem + ", standardised" * scaled, standardised(X) if scaled else X, k)
    yield Instance("flower.jpg", load_sample_image("flower.jpg").reshape(-1, 3).astype(float), 8)


def midsize(data: Path) -> Iterator[Instance]:
    """500 to 5,000 rows for the SDP alone. Only digits was used in tuning."""
    rng = np.random.default_rng(15)
    instances = [
        Instance("digits", load_digits().data, 10),
        Instance("breast cancer, standardised", standardised(load_breast_cancer().data), 4),
    ]
    for name, n, k, scaled in [
        ("spam", 800, 5, True),
        ("fashion", 1000, 10, False),
        ("pendigits", 1500, 10, False),
        ("satellite", 2000, 6, False),
        ("facebook", 2500, 3, False),
        ("frogs", 3000, 4, False),
    ]:
        X = rng.choice(np.load(Path(data, "real", name + ".npz"))["X"].astype(float), n, replace=False)
        instances.append(Instance(f"{name}, {n} rows", standardised(X) if scaled else X, k))
    instances += [mixture(700, 10, 12, 1.5), mixture(5000, 20, 8, 1.0), mixture(1200, 12, 5, 1.5)]
    instances[-1].name = "heavy-tailed 1200 x 12"
    instances[-1].X += rng.standard_t(3, (1200, 12))
    for instance in instances:
        instance.constraints["method"] = "sdp"
        yield instance


def mixture(n: int, d: int, k: int, spread: float = 3.0) -> Instance:
    """Gaussians of unit variance whose means have standard deviation `spread`."""
    rng = np.random.default_rng([0, d, k])
    means = rng.normal(scale=spread, size=(k, d))
    return Instance(f"mixture {n} x {d}", means[rng.integers(k, size=n)] + rng.normal(size=(n, d)), k)
