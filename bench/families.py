"""Random tiny problems, of the kinds that break bounds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

_Points = NDArray[np.float64]


@dataclass
class Case:
    X: _Points
    k: int
    sample_weight: _Points | None = None
    must_link: list[list[int]] = field(default_factory=list)
    cannot_link: list[list[int]] = field(default_factory=list)


def _gaussian(rng: Generator, n: int, d: int) -> _Points:
    return rng.normal(size=(n, d))


def _blobs(rng: Generator, n: int, d: int) -> _Points:
    centers = rng.normal(size=(rng.integers(2, 5), d)) * 10 ** rng.uniform(0, 3)
    return rng.choice(centers, n) + _gaussian(rng, n, d)


def _ties(rng: Generator, n: int, d: int) -> _Points:
    """A regular polygon, a simplex, or repeated rows."""
    angles = 2 * np.pi * np.arange(n) / n
    polygon = np.column_stack([np.cos(angles), np.sin(angles)])
    repeated = rng.choice(rng.integers(-9, 10, (rng.integers(1, n), d)) / 10, n)
    return (polygon, np.eye(n), repeated, repeated)[rng.integers(4)]


def _grid(rng: Generator, n: int, d: int) -> _Points:
    """A full grid, or random points of one."""
    full = np.column_stack(np.divmod(np.arange(n), rng.integers(2, 5)))
    return (full, rng.integers(0, rng.integers(2, 5), (n, d)))[rng.integers(2)] * rng.choice([1.0, 0.1])


def _collinear(rng: Generator, n: int, d: int) -> _Points:
    steps = rng.normal(size=n) if rng.integers(2) else rng.integers(0, n, n)
    return np.outer(steps, rng.normal(size=d)) + rng.normal(size=d)


def _near_duplicates(rng: Generator, n: int, d: int) -> _Points:
    rows = rng.choice(_gaussian(rng, rng.integers(2, n), d), n)
    return rows + _gaussian(rng, n, d) * 10 ** rng.uniform(-16, -4)


def _ordinary(rng: Generator, n: int, d: int) -> _Points:
    return (_gaussian, _gaussian, _blobs, _ties, _grid, _collinear)[rng.integers(6)](rng, n, d)


_SHAPES = {
    "gaussian": _gaussian,
    "blobs": _blobs,
    "ties": _ties,
    "grid": _grid,
    "collinear": _collinear,
    "near-duplicates": _near_duplicates,
}


def _outliers(rng: Generator, case: Case) -> None:
    for row in rng.choice(len(case.X), rng.integers(1, 3)):
        case.X[row] += rng.normal(size=case.X.shape[1]) * 10 ** rng.uniform(3, 12)


def _offset(rng: Generator, case: Case) -> None:
    case.X += 1e9 * rng.choice([-1, 1], case.X.shape[1])


def _scale(rng: Generator, case: Case) -> None:
    case.X *= 10.0 ** rng.integers(-100, 101)


def _weights(rng: Generator, case: Case) -> None:
    n = len(case.X)
    case.sample_weight = 10.0 ** (rng.uniform(-6, 6, n) if rng.integers(2) else rng.choice([-6, 0, 6], n))


def _constraints(rng: Generator, case: Case) -> None:
    """Mostly those of a hidden clustering. The rest are random, and may be infeasible."""
    n = len(case.X)
    hidden = rng.permutation(n) % case.k
    planted = rng.random() < 0.8
    for _ in range(rng.integers(1, 3 * n // 2)):
        a, b = rng.choice(n, 2, replace=False).tolist()
        together = hidden[a] == hidden[b] if planted else rng.random() < 0.1
        (case.must_link if together else case.cannot_link).append([a, b])


_TWISTS: dict[str, Callable[[Generator, Case], None]] = {
    "outliers": _outliers,
    "offset": _offset,
    "scale": _scale,
    "weights": _weights,
    "constraints": _constraints,
}

FAMILIES = [*_SHAPES, *_TWISTS, "mixed"]


def draw(family: str, rng: Generator, most_rows: int = 12) -> Case:
    """A "mixed" case has any shape, and each twist with a chance of one half."""
    n = min(most_rows, int(rng.choice([3, 5, 6, 7, 8, 8, 9, 9, 10, 10, 11, 12])))
    most = 3 if n > 10 else n
    k = min(most, int(rng.choice([1, 2, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4, 4, 5, 6])))
    shape = _SHAPES.get(rng.choice(list(_SHAPES)) if family == "mixed" else family, _ordinary)
    case = Case(shape(rng, n, int(rng.choice([1, 2, 2, 2, 3, 3, 5, 8]))), k)
    for name, twist in _TWISTS.items():
        if name == family or (family == "mixed" and rng.integers(2)):
            twist(rng, case)
    return case


def draw_limits(case: Case, rng: Generator) -> dict[str, Any]:
    """Any mixture of side conditions. Most are near those of a hidden clustering, which many meet exactly."""
    n, k = len(case.X), case.k
    while not (
        chosen := [name for name in ("size", "balanced", "fairness", "outliers") if rng.random() < 0.3]
    ):
        continue
    limits: dict[str, Any] = {"balanced": True} if "balanced" in chosen else {}
    hidden = np.append(np.arange(k), rng.integers(k, size=n - k))
    if "balanced" in chosen or rng.integers(2):
        hidden = np.arange(n) % k
    if "outliers" in chosen:
        limits["outliers"] = int(rng.integers(1, 4))
        hidden[n - limits["outliers"] :] = -1
    rng.shuffle(hidden)
    if "size" in chosen:
        demands = (None, None, rng.integers(0, 5, n), rng.integers(1, 9, n) / 10, rng.lognormal(size=n))
        limits["demand"] = demand = demands[rng.integers(5)]
        sizes = np.array([(np.ones(n) if demand is None else demand)[hidden == c].sum() for c in range(k)])
        sides = [("size_min", -1, np.min), ("size_max", 1, np.max)]
        for name, sign, common in (sides[:1], sides[1:], sides)[rng.integers(3)]:
            loose = np.maximum(0, sizes + sign * rng.choice([0, 0, 0, 0.5, 1, 2, -0.5]))
            limits[name] = loose.tolist() if k <= 4 and rng.integers(2) else float(common(loose))
    if "fairness" in chosen:
        groups = rng.permutation(n) % rng.choice([2, 2, 2, 3]) if rng.integers(3) else rng.integers(2, size=n)
        limits |= {"groups": groups.tolist(), "fairness": float(rng.choice([0.2, 0.5, 0.6, 2 / 3, 0.8, 1]))}
    if chosen != ["outliers"] and rng.random() < 0.1:  # limits count rows of weight zero too
        case.sample_weight = np.ones(n) if case.sample_weight is None else case.sample_weight
        case.sample_weight[rng.choice(n, min(2, n - 1), replace=False)] = 0
    return limits
