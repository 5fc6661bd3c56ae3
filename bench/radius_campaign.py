"""Random tiny problems against exact enumeration: no clustering within the tolerance outside the radius.

    python bench/radius_campaign.py --cases 5000
    python bench/radius_campaign.py --first 4711 --cases 1      # one case again

A case is a function of its seed. One in three has limits or outliers. The exit code is 1 if any has a fault.
"""

import argparse
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mssc
from exact import Enumeration
from families import FAMILIES, Case, draw, draw_limits
from mssc.checker.groups import components
from report import header, row

_ROWS, _LIMITED_ROWS, _MOST_CLUSTERS = 10, 8, 5
_TOLERANCES = [0, 1e-3, 0.01, 0.01, 0.1, 0.1, 0.3, 0.9]
_COST_ERROR = 1e-12
_SHARE_ERROR = 1e-14


@dataclass
class Report:
    seed: int
    family: str
    radius: float | None = None
    moved: float = 0.0  # by the rival
    most: float = 0.0  # that any clustering within the tolerance moves
    faults: tuple[str, ...] = ()


def moved_shares(
    labels: NDArray[Any], others: NDArray[Any], weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    """For each column of `others`, the least share that differs from `labels` under any renumbering."""
    renumbered = (np.array([*order, -1])[labels] for order in permutations(range(labels.max() + 1)))
    return np.min([weights @ (others != each[:, None]) for each in renumbered], axis=0) / weights.sum()


def setup(seed: int) -> tuple[Case, dict[str, Any], Enumeration, NDArray[Any], float]:
    """A feasible problem, a clustering of it, and a tolerance. One clustering in three is not the best."""
    rng, limited = np.random.default_rng(seed), seed // len(FAMILIES) % 3 == 2
    while True:
        case = draw(FAMILIES[seed % len(FAMILIES)], rng, _LIMITED_ROWS if limited else _ROWS)
        if case.sample_weight is None and rng.random() < 0.3:
            case.sample_weight = rng.integers(1, 5, len(case.X)) * rng.choice([1, 0.1])
        group = components(len(case.X), np.array(case.must_link, int).reshape(-1, 2))
        if case.k > _MOST_CLUSTERS or any(group[a] == group[b] for a, b in case.cannot_link):
            continue
        limits = draw_limits(case, rng) if limited else {}
        exact = Enumeration(case.X, case.k, case.sample_weight, **limits)
        ranked = exact.ranked(case.must_link, case.cannot_link)
        if ranked.size:
            rank = min(rng.choice([0, 0, 0, 0, 1, rng.integers(20)]), ranked.shape[1] - 1)
            return case, limits, exact, exact.arranged(ranked[:, rank]), float(rng.choice(_TOLERANCES))


def run(seed: int) -> Report:
    case, limits, exact, labels, tolerance = setup(seed)
    n, report = len(labels), Report(seed, FAMILIES[seed % len(FAMILIES)])
    weights = np.ones(n) if case.sample_weight is None else case.sample_weight
    tolerated = (1 + Fraction(tolerance)) * exact.cost(labels)
    report.most = float(
        moved_shares(labels, exact.within(tolerated, case.must_link, case.cannot_link), weights).max()
    )
    X, given = case.X, labels
    problem = {
        "sample_weight": weights,
        "must_link": case.must_link,
        "cannot_link": case.cannot_link,
        **limits,
    }
    if not limits and seed % 5 == 0:  # a row of weight zero is absent
        X, given = np.vstack([X, X[0] + 1]), np.append(labels, 0)
        problem["sample_weight"] = np.append(weights, 0)

    def faults() -> Iterator[str]:
        found = mssc.stability(X, given, tolerance, **problem, n_threads=1, verbose=False)
        report.radius, report.moved, rival = found.radius, found.moved, found.rival[:n]
        checked = found.certificate and mssc.verify(X, case.k, found.certificate, **problem).radius
        for name, radius in (("solver", found.radius), ("checker", checked)):
            if radius is not None and report.most > radius * (1 + _SHARE_ERROR):
                yield f"a clustering lies outside the {name}'s radius"
        if found.radius is not None and (checked is None or checked > found.radius * 1.001 + 1e-9):
            yield f"verify confirms only the radius {checked}"
        if not exact.allows(rival, case.must_link, case.cannot_link):
            yield "the rival is infeasible"
        if exact.cost(rival) > tolerated * Fraction(1 + _COST_ERROR):
            yield "the rival is not within the tolerance"
        if abs(moved_shares(labels, rival[:, None], weights)[0] - found.moved) > _SHARE_ERROR:
            yield "the rival moves another share than it says"

    try:
        report.faults = tuple(faults())
    except Exception as error:
        report.faults = (repr(error),)
    return report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cases", type=int, default=5000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    arguments = parser.parse_args()
    started, reports = time.perf_counter(), []
    for seed in range(arguments.first, arguments.first + arguments.cases):
        reports.append(run(seed))
        if reports[-1].faults:
            print(reports[-1], flush=True)
    header("Family", "Cases", "With a radius", "Radius is the truth", "Rival is the farthest", "Faults")
    for family in [*FAMILIES, "all"]:
        some = [each for each in reports if family in (each.family, "all")]
        radii = [each for each in some if each.radius is not None]
        exact = sum(each.radius <= each.most + _SHARE_ERROR for each in radii)
        farthest = sum(each.moved >= each.most - _SHARE_ERROR for each in some)
        row(family, len(some), len(radii), exact, farthest, sum(bool(each.faults) for each in some))
    faulty = sum(bool(each.faults) for each in reports)
    print(f"\n{len(reports)} cases in {time.perf_counter() - started:.0f} s; {faulty} with faults.")
    return int(faulty > 0)


if __name__ == "__main__":
    sys.exit(main())
