"""How long `mssc.verify` takes beside the solve, for each kind of evidence, and whether it confirms the gap.

python bench/verify.py DATA [--only TEXT] [--gap 1e-7]
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.datasets import load_digits, load_sample_image

import mssc
import suites
from report import header, row
from suites import Instance, mixture
from texts import one_hot_table, zipf_tfidf
from timing import once, solver


class Case(NamedTuple):
    name: str
    instances: list[Instance]
    options: dict[str, Any]


def cases(data: Path) -> Iterator[Case]:
    listed = (suites.real, suites.planar, suites.balanced)
    known = {(each.name, each.k): each for suite in listed for each in suite(data)}
    rng = np.random.default_rng(0)

    def case(instance: Instance, seconds: float, method: str = "auto", **limits: Any) -> Case:
        name = ", ".join([instance.name, f"k={instance.k}", *limits, *{method} - {"auto"}])
        limited = replace(instance, constraints=instance.constraints | limits)
        return Case(name, [limited], {"time_limit": seconds, "method": method})

    yield Case("Paper", list(suites.paper(data)), {"time_limit": 60})
    yield Case("With links", list(suites.constrained(data)), {"time_limit": 5})
    yield case(known["segment", 5], 25)
    yield case(known["shuttle", 7], 6)
    yield case(known["diamonds, standardised", 5], 8, "center")
    yield case(known["flights, standardised", 6], 8, "center")
    yield case(known["pulsar", 2], 3)
    yield case(Instance("Gaussian 2000 x 7", rng.normal(size=(2000, 7)), 4), 5, "center")
    yield case(mixture(1_000_000, 2, 5), 6)
    yield case(Instance("china.jpg", load_sample_image("china.jpg").reshape(-1, 3).astype(float), 16), 6)
    yield case(known["u1060", 50], 3)
    yield case(known["rl5934", 100], 8)
    yield case(Instance("uniform 400 x 2", rng.random((400, 2)), 30), 3)
    yield case(Instance("uniform 60 x 8", rng.random((60, 8)), 8), 3)
    yield case(known["u1060", 10], 4, balanced=True)
    yield case(mixture(20_000, 3, 6), 5, size_max=3600)
    yield case(mixture(3000, 2, 5), 3, groups=rng.integers(2, size=3000), fairness=0.95)
    yield case(mixture(20_000, 2, 8), 3, outliers=200)
    yield case(Instance("digits", load_digits().data, 10), 5)
    yield case(known["vehicle", 6], 3)
    yield case(known["satellite", 6], 4)
    yield case(known["fashion", 10], 5)
    yield case(mixture(300_000, 20, 10), 5)
    yield case(Instance("lognormal 1000000 x 1", rng.lognormal(size=(1_000_000, 1)), 16), 5)
    yield case(Instance("tf-idf 5000 x 10000", zipf_tfidf(0, 5000, 10_000), 10), 4)
    yield case(Instance("one-hot 50000 rows", one_hot_table(0, 50_000), 5), 4)
    yield case(known["segment", 5], 10, "center")
    yield case(mixture(2000, 7, 5, spread=1.5), 5, "center")
    yield case(Instance("lattice 20 x 20", np.indices((20, 20)).reshape(2, -1).T.astype(float), 47), 3)
    yield case(Instance("corners of a 6-cube", np.indices((2,) * 6).reshape(6, -1).T.astype(float), 11), 3)
    yield case(Instance("3000000 x 3, many equal", (2 * mixture(3_000_000, 3, 4, 5).X).round(), 4), 5)
    yield case(Instance("Gaussian 5000000 x 1", rng.normal(size=(5_000_000, 1)), 256), 5)
    yield case(Instance("Gaussian 1000000 x 20", rng.normal(size=(1_000_000, 20)), 1), 5)


def kinds(certificate: mssc.Certificate) -> set[str]:
    found = {each.kind for each in certificate.tree.evidence.values()}
    return (
        found | ({"subsets"} if certificate.parts else set()) | ({"gram"} if certificate.remainder else set())
    )


def measure(case: Case, gap: float) -> bool:
    """Prints the case's row, and tells whether every bound was confirmed."""
    runs, evidence = [], set()
    for instance in case.instances:
        result, solving = once(solver(instance, gap=gap, **case.options))
        check = partial(mssc.verify, instance.X, instance.k, result.certificate, **instance.constraints)
        proven, verifying = once(check)
        evidence |= kinds(result.certificate)
        confirmed = proven.gap <= (gap if result.status == "optimal" else result.gap + 1e-7)
        in_time = verifying <= max(2 * solving, 1)
        runs.append((result.status == "optimal", confirmed, in_time, solving, verifying))
    *counts, solving, verifying = np.sum(runs, axis=0)
    row(case.name, ", ".join(sorted(evidence)), len(runs), *counts, solving, verifying, verifying / solving)
    return bool(counts[1] == len(runs))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--gap", type=float, default=1e-4)
    parser.add_argument("--only", default="", help="the cases with this in their name")
    arguments = parser.parse_args()
    small = mixture(50, 2, 5)
    mssc.verify(small.X, small.k, solver(small)().certificate)  # so that no row pays for the imports
    header("Case", "Evidence", "Count", "Optimal", "Confirmed", "In time", "Solve (s)", "Verify (s)", "Ratio")
    confirmed = [
        measure(case, arguments.gap) for case in cases(arguments.data) if arguments.only in case.name
    ]
    return int(not all(confirmed))


if __name__ == "__main__":
    sys.exit(main())
