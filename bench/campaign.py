"""Random tiny problems against exact enumeration: no bound above the optimum, and no false "optimal".

    python bench/campaign.py --cases 100000 --jobs 2
    python bench/campaign.py --cases 30000 --limited     # with limits and outliers
    python bench/campaign.py --first 4711 --cases 1      # one case again

A case is a function of its seed. The exit code is 1 if any case has a fault.
"""

import argparse
import faulthandler
import math
import sys
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any
from unittest import mock

import numpy as np

import mssc
from exact import Enumeration
from families import FAMILIES, Case, draw, draw_limits
from mssc._certificate import Part
from mssc._input.problem import Problem
from mssc._run.options import check_options
from mssc._run.search import WatchedSearch
from mssc._run.state import from_core
from mssc.checker import problem as checked
from mssc.checker.groups import components, pool
from report import header, row

# "1-D auto" keeps one column. A "blind" search has no heuristics and a random start, so that a bound
# that is too high cannot hide behind an optimal incumbent. "stopped" ends after a few nodes,
# and is resumed for as many.
MODES = ["auto", "sdp", "center", "1-D auto", "blind sdp", "blind center", "stopped", "subsets"]
STATUSES = ["optimal", "stalled", "node_limit", "time_limit", "infeasible"]

_TIME_LIMIT = 3.0
_BLIND_LIMITS = {"node_limit": 24, "time_limit": 0.2}  # a poor incumbent prunes next to nothing
_HANG = 120.0
_CHUNK = 16
_SLOW = 0.5
_OBJECTIVE_ERROR = 1e-12
_LIMITED_ROWS = 9


@dataclass
class Report:
    seed: int
    family: str
    mode: str
    gap: float
    conditions: str = ""
    status: str = "error"
    method: str = "none"
    confirmed: bool = True  # verify proves the gap of an "optimal"
    seconds: float = 0.0  # of processor time in the solve
    faults: tuple[str, ...] = ()


def setup(seed: int, limited: bool = False) -> tuple[Case, dict[str, Any], Report, np.random.Generator]:
    """Consecutive seeds run through every family under every mode."""
    rng = np.random.default_rng(seed)
    turn, family = divmod(seed, len(FAMILIES))
    gap = float(rng.choice([1e-4, 1e-4, 1e-4, 1e-7, 1e-7, 0.05]))
    case, mode = draw(FAMILIES[family], rng, _LIMITED_ROWS if limited else 12), MODES[turn % len(MODES)]
    if mode == "1-D auto":
        case.X = case.X[:, :1]
    limits = draw_limits(case, rng) if limited else {}
    names = {name.split("_")[0] for name, value in limits.items() if value is not None} - {"groups"}
    return case, limits, Report(seed, FAMILIES[family], mode, gap, " + ".join(sorted(names))), rng


def solve(case: Case, limits: dict[str, Any], mode: str, gap: float, rng: np.random.Generator) -> mssc.Result:
    method = (
        str(rng.choice(["auto", "sdp", "center"])) if mode in ("stopped", "subsets") else mode.split()[-1]
    )
    settings: dict[str, Any] = {"gap": gap, "method": method, "n_threads": 1, "time_limit": _TIME_LIMIT}
    if mode == "stopped":
        settings["node_limit"] = int(rng.integers(0, 4))
    if mode == "subsets":
        return _resume_from_parts(case, limits, settings, rng)
    settings |= limits
    if mode == "stopped":  # twice, so that the second call checks what the first one claims
        with tempfile.TemporaryDirectory() as folder:
            return [mssc.solve(**vars(case), **settings, checkpoint=f"{folder}/run") for _ in range(2)][1]
    if not mode.startswith("blind"):
        return mssc.solve(**vars(case), **settings, verbose=False)
    with mock.patch("mssc._solve.check_options", lambda *a: replace(check_options(*a), heuristics=False)):
        start = rng.permutation(len(case.X)) % case.k
        return mssc.solve(**vars(case), **settings | _BLIND_LIMITS, init=start, verbose=False)


def _resume_from_parts(
    case: Case, limits: dict[str, Any], settings: dict[str, Any], rng: np.random.Generator
) -> mssc.Result:
    """A solve takes subsets only of data too large to enumerate. So the weights are split here, at random,
    and the core adds the parts up when it resumes from them."""
    again = partial(mssc.solve, **vars(case), **limits, **settings, node_limit=0, verbose=False)
    result = again()
    whole = result.certificate
    group = components(len(case.X), np.array(case.must_link + whole.tree.merges.tolist(), int).reshape(-1, 2))
    scaled = checked.scaled(Problem(**vars(case), **limits).given, whole.x_exponent, whole.weight_exponent)
    groups, links = pool(scaled.X, scaled.weights, group), group[scaled.cannot_link]
    typical = math.ldexp(result.objective, 2 * whole.x_exponent + whole.weight_exponent) / len(group) + 1e-200
    first = rng.choice([0, 2**30, 2**30, 2**29, 12345], len(groups.weights))
    parts = []
    for shares in (first, 2**30 - first):
        rows = np.flatnonzero(shares).astype(np.int32)
        if len(rows) >= case.k:
            inside = np.searchsorted(rows, links[np.isin(links, rows).all(axis=1)])
            share, price = shares[rows] / 2**30, typical * rng.choice([1, 3, 3]) if scaled.outliers else 0.0
            own = groups.points[rows], groups.weights[rows] * share, inside[:0], inside, case.k
            conditions = 0, (), (), 0, price, np.bincount(group)[rows] * share
            search = WatchedSearch((*own, vars(check_options(**settings)), [], None, conditions), dict)
            search.run(lambda: True)
            parts.append(Part(rows, from_core(search.core.proof())[0], shares[rows].astype(np.int32), price))
    with tempfile.TemporaryDirectory() as folder:
        replace(whole, parts=tuple(parts)).save(path := f"{folder}/run")
        return again(checkpoint=path)


def run(seed: int, limited: bool = False) -> Report:
    case, limits, report, rng = setup(seed, limited)
    exact = Enumeration(case.X, case.k, case.sample_weight, **limits)
    optimum = exact.optimum(case.must_link, case.cannot_link)
    started = time.process_time()
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*duplicate points")
            result = solve(case, limits, report.mode, report.gap, rng)
        report.seconds = time.process_time() - started
        proven = mssc.verify(**vars(case), **limits, certificate=result.certificate)
    except mssc.InfeasibleError as error:
        # mssc takes links that contradict each other for a mistake, even if their rows could be left out.
        wrong = optimum < math.inf and not (limits.get("outliers") and "chain of must-links" in error.reason)
        return replace(report, status="infeasible", faults=("called infeasible",) * wrong)
    except TimeoutError as error:
        return replace(report, status="time_limit" if "time_limit" in str(error) else "node_limit")
    except Exception as error:
        return replace(report, faults=(repr(error),))
    report.status, report.method = str(result.status), result.method
    report.confirmed = result.status != "optimal" or proven.gap <= report.gap
    report.faults = (*_faults(case, exact, report.gap, result, proven), *_false_claims(case, limits, result))
    return report


def _faults(case: Case, exact: Enumeration, gap: float, result: mssc.Result, proven: Any) -> Iterator[str]:
    optimum, cost = exact.optimum(case.must_link, case.cannot_link), exact.cost(result.labels)
    if not exact.allows(result.labels, case.must_link, case.cannot_link):
        yield "the labels break a condition"
    for name, answer in (("solve", result), ("verify", proven)):
        if not 0 <= answer.lower_bound <= optimum:
            yield f"{name}'s bound {answer.lower_bound!r} exceeds the optimum {float(optimum)!r}"
        if not math.isclose(answer.objective, cost, rel_tol=_OBJECTIVE_ERROR):
            yield f"{name}'s objective {answer.objective!r} is not the labels' cost {float(cost)!r}"
    if (result.labels != result.certificate.labels).any():
        yield "the certificate has other labels"
    if result.status == "optimal" and cost * (1 - Fraction(gap)) > optimum:
        yield f"a false optimal: {float(cost)!r} against {float(optimum)!r}"


def _false_claims(case: Case, limits: dict[str, Any], result: mssc.Result) -> Iterator[str]:
    """Each node's claim against that node's own optimum, which the least over all leaves could hide."""
    certificate = result.certificate
    exact = Enumeration(case.X, case.k, Problem(**vars(case), **limits).present.weights, **limits)
    tree, unit = certificate.tree, Fraction(2) ** (2 * certificate.x_exponent + certificate.weight_exponent)
    decided: dict[int, Any] = {0: (case.must_link + tree.merges.tolist(), case.cannot_link, [], [])}
    for t, (parent, a, b) in enumerate(tree.branches.tolist()):
        if parent not in decided or (tree.questions is not None and tree.questions[t] == 2):
            continue  # the enumeration knows no boxes, so below one only the tree's bound is checked
        together, apart, kept, out = decided[parent]
        if tree.questions is not None and tree.questions[t]:
            children = (together, apart, kept, [*out, a]), (together, apart, [*kept, a], out)
        else:
            children = ([*together, (a, b)], apart, [*kept, a], out), (together, [*apart, (a, b)], kept, out)
        decided[2 * t + 1], decided[2 * t + 2] = children
    for node, evidence in tree.evidence.items():
        optimum = exact.optimum(*decided[node]) if node in decided else math.inf
        if optimum < math.inf and evidence.bound > Fraction(optimum) * unit:
            yield f"the {evidence.kind} bound of node {node} exceeds its optimum"


def _run_watched(limited: bool, seed: int) -> Report:
    faulthandler.dump_traceback_later(_HANG, exit=True)
    return run(seed, limited)


def _run_all(seeds: range, jobs: int, limited: bool) -> Iterator[Report]:
    """After a process dies, the cases that were under way run one by one, to find the one at fault."""
    alone = 0
    while seeds:
        batch = seeds[:1] if alone else seeds
        try:
            with ProcessPoolExecutor(1 if alone else jobs, initializer=faulthandler.enable) as pool:
                for report in pool.map(partial(_run_watched, limited), batch, chunksize=_CHUNK):
                    seeds = seeds[1:]
                    yield report
        except BrokenExecutor:
            if alone:
                yield replace(setup(seeds[0], limited)[2], faults=("a crash or a hang",))
                seeds = seeds[1:]
        alone = alone - 1 if alone else _CHUNK * jobs


def _print_table(reports: list[Report], by: str) -> None:
    header(by, "cases", *STATUSES, "unconfirmed", "faults")
    for name in dict.fromkeys(getattr(report, by) for report in reports):
        rows = [report for report in reports if getattr(report, by) == name]
        statuses = Counter(report.status for report in rows)
        doubts = sum(not report.confirmed for report in rows), sum(bool(report.faults) for report in rows)
        row(name, len(rows), *(statuses[s] for s in STATUSES), *doubts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cases", type=int, default=100_000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=1, help="processes")
    parser.add_argument("--limited", action="store_true", help="add limits and outliers")
    parser.add_argument("--verbose", action="store_true", help="also list stalled and slow cases")
    arguments = parser.parse_args()
    seeds, reports = range(arguments.first, arguments.first + arguments.cases), []
    started = time.perf_counter()
    for report in _run_all(seeds, arguments.jobs, arguments.limited):
        reports.append(report)
        doubtful = report.status == "stalled" or report.seconds > _SLOW
        if report.faults or not report.confirmed or (arguments.verbose and doubtful):
            print(report, flush=True)
    for by in ("conditions" if arguments.limited else "family", "mode", "method", "gap"):
        _print_table(reports, by)
    faulty = sum(bool(report.faults) for report in reports)
    print(f"\n{len(reports)} cases in {time.perf_counter() - started:.0f} s; {faulty} with faults.")
    return int(faulty > 0)


if __name__ == "__main__":
    sys.exit(main())
