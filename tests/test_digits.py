"""Input that double precision cannot hold, and costs that it cannot."""

import json
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import mssc
from mssc._input.points import hold_points
from mssc._input.problem import Problem
from mssc.cli import main

EPOCH = 1_700_000_000_000_000_000
STEPS = [0, 100, 300, 400, 1000, 1100]
TIMES = np.array(STEPS) + EPOCH
PAIRS = [0, 0, 1, 1, 2, 2]
R = np.array([[0, 0], [0, 1], [3, 0], [3, 1.0]])

FORMS = {
    "int64": TIMES[:, None],
    "negative": -TIMES[:, None],
    "largest int64": (2**63 - 1 - np.array(STEPS))[:, None],
    "largest uint64": np.array([[2**64 - 1 - step] for step in STEPS], np.uint64),
    "masked": np.ma.array(TIMES[:, None]),
    "ints beside floats": [[time, 0.5] for time in TIMES.tolist()],
    "numpy ints beside floats": [[time, 0.5] for time in TIMES],
    "beyond 64 bits": [[10**25 + step] for step in STEPS],
    "frame": pd.DataFrame({"x": 0.5, "time": TIMES}),
    "nullable": pd.DataFrame({"x": 0.5, "time": TIMES}).convert_dtypes(),
    "Decimal": [[Decimal(time) + Decimal("0.1")] for time in TIMES.tolist()],
    "Fraction": [[time + Fraction(1, 3)] for time in TIMES.tolist()],
}
if np.finfo(np.longdouble).nmant > 60:
    FORMS["long double"] = TIMES[:, None].astype(np.longdouble)


@pytest.mark.parametrize("form", FORMS)
def test_every_call_keeps_the_digits(form):
    X = FORMS[form]
    result = mssc.solve(X, 3)
    assert (result.labels.tolist(), result.status) == (PAIRS, "optimal")
    np.testing.assert_allclose(result.centers, np.asarray(X, float)[::2], rtol=1e-15)
    proof, model = mssc.verify(X, 3, result.certificate), mssc.ExactKMeans(3).fit(X)
    costs = [result.objective, proof.objective, model.inertia_, -model.score(X)]
    costs += [mssc.assess(X, PAIRS).objective, mssc.sweep(X, [3])[3].objective]
    assert costs == pytest.approx([15000] * 6, rel=1e-12)
    assert proof.gap <= 1e-4 and max(proof.lower_bound, result.lower_bound) <= 15000
    assert mssc.scores(X, PAIRS) == pytest.approx(mssc.scores(STEPS, PAIRS))


def test_predictions_and_absent_rows_use_the_exact_centers():
    model = mssc.ExactKMeans(3).fit(TIMES[:, None])
    assert model.predict([[EPOCH + 199], [EPOCH + 201]]).tolist() == [0, 1]
    assert model.transform([[float(EPOCH)]]).tolist() == [[50, 350, 1050]]
    assert mssc.ExactKMeans(3).fit(TIMES[:, None].astype("datetime64[ns]")).inertia_ == 15000
    result = mssc.solve([*TIMES, EPOCH + 199, EPOCH + 201, 0], 3, sample_weight=[1] * 6 + [0] * 3)
    assert (result.labels.tolist(), result.objective) == ([*PAIRS, 0, 1, 0], 15000)


def test_the_studies_keep_the_digits():
    assert mssc.study((TIMES, PAIRS), ks=3).runs["cost"].tolist() == [15000, 15000]
    runs = mssc.landscape((TIMES, PAIRS), criteria=["optimum", "ward-link"]).runs
    assert runs.set_index("criterion").loc["optimum", "cost"] == 15000


@pytest.mark.parametrize("row", ["{}", "{},0.5", "{}.0,0.5", "9999{},0.5", "npy"])
@pytest.mark.parametrize("last", ["", "NA"])
def test_files_keep_the_digits(row, last, tmp_path, capsys):
    path, proof = tmp_path / ("times.npy" if row == "npy" else "times.csv"), str(tmp_path / "proof")
    if row == "npy":
        np.save(path, TIMES)
    else:
        lines = [
            "time,x" if "," in row else "time",
            *map(row.format, TIMES),
            last and last + ",1" * ("," in row),
        ]
        path.write_text("\n".join(lines))
    for command, cost in [
        (["solve", str(path), "-k3", "--certificate", proof], 15000),
        (["verify", str(path), proof], 15000),
        (["solve", str(path), "-k3", "--scale", "minmax"], 15000 / 1100**2),
    ]:
        assert main([*command, "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["objective"] == pytest.approx(cost)


def test_input_that_doubles_hold_keeps_its_hash():
    X = np.array([2**60, 2**61, 2**62])
    assert Problem(X, 2).hash() == Problem(X.astype(float), 2).hash()


def test_a_year_of_nanoseconds():
    times = EPOCH + np.random.default_rng(0).integers(0, 365 * 86400 * 10**9, 200)
    result = mssc.solve(times, 4)
    groups = [[Fraction(time) for time in times[result.labels == j].tolist()] for j in range(4)]
    cost = sum(sum(time**2 for time in group) - sum(group) ** 2 / len(group) for group in groups)
    assert result.status == "optimal" and result.lower_bound <= cost
    assert result.objective == pytest.approx(float(cost), rel=1e-12)
    assert mssc.verify(times, 4, result.certificate).gap <= 1e-4


def test_rounded_points_that_repeat_cost_nothing():
    X = [Decimal("0.1"), Decimal("0.1"), Decimal("0.7")]
    result = mssc.solve(X, 2)
    assert (result.objective, result.status, mssc.verify(X, 2, result.certificate).gap) == (0, "optimal", 0)


@pytest.mark.parametrize("X, k", [([*STEPS, *TIMES], 6), ([0, 0, 0, EPOCH, EPOCH + 1], 2)])
def test_rounding_that_matters_proves_nothing(X, k):
    for call in (lambda: mssc.solve(X, k), lambda: mssc.assess(X, np.arange(len(X)) % k)):
        with pytest.raises(ValueError, match="more digits than double precision"):
            call()
    certificate = mssc.solve(hold_points(X).values, k).certificate
    assert mssc.verify(X, k, certificate).gap == 1


@pytest.mark.parametrize("scale, weight", [(1e-170, 1), (1e-160, 1), (1e-20, 1e-300), (0.1, 5e-324)])
def test_a_cost_that_underflows_proves_nothing(scale, weight):
    X, weights = R * scale, np.full(4, weight)
    blank = mssc.solve(R, 2).certificate
    forged = replace(
        blank,
        labels=np.array([0, 1, 0, 1], np.int32),
        problem_hash=Problem(X, 2, weights).hash(),
        tree=replace(blank.tree, evidence={}),
    )
    assert mssc.verify(X, 2, forged, sample_weight=weights).gap == 1


def test_assess_refuses_a_cost_that_underflows():
    with pytest.raises(ValueError, match="underflows"):
        mssc.assess([0, 0, 1e-170, 1e-170], [0, 1, 0, 1])


@pytest.mark.parametrize("kind", [np.int64, np.uint64, np.longdouble, Decimal, int])
def test_the_recorded_errors_cover_the_rounding(kind):
    rng = np.random.default_rng(0)
    for bits in range(1, 62):
        wholes = (rng.integers(2**62) + rng.integers(0, 2**bits, 8)).tolist()
        column = np.array([kind(x**2 if kind is int else x) for x in wholes])
        column = column / 7 if kind in (np.longdouble, Decimal) else column
        points = hold_points(column)
        errors = np.zeros(8) if points.errors is None else points.errors
        for given, value, error in zip(column.tolist(), points.values[:, 0], errors, strict=True):
            missed = Fraction(*given.as_integer_ratio()) - Fraction(points.origin[0]) - Fraction(value)
            assert abs(missed) <= 1.001 * error
