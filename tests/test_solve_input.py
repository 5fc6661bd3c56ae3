import pickle
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import mssc
from solver_reference import METHODS, costs, mixture

R = np.array([[0, 0], [0, 1], [3, 0], [3, 1]], float)
NEAR = np.float32(4096) + np.float32(2**-10)
FIVE_CYCLE = [(1, 2), (2, 3), (3, 4), (4, 5), (5, 1)]

KNOWN = {
    "Lloyd fixed point": (R, 2, {"init": [0, 1, 0, 1]}, [0, 0, 1, 1], 1),
    "offset": (R + 1e9, 2, {}, [0, 0, 1, 1], 1),
    "outlier": ([*R, [1e9, 0]], 3, {}, [0, 0, 1, 1, 2], 1),
    "huge": (R * 2.0**300, 2, {}, [0, 0, 1, 1], 2.0**600),
    "tiny": (R * 2.0**-300, 2, {}, [0, 0, 1, 1], 2.0**-600),
    "huge weights": (R, 2, {"sample_weight": [1e300] * 4}, [0, 0, 1, 1], 1e300),
    "huge constant column": (np.c_[R, [1e100] * 4], 2, {}, [0, 0, 1, 1], 1),
    "subnormal entry": ([[5e-324, 0], *R[1:]], 2, {}, [0, 0, 1, 1], 1),
    "float32": (np.array([4096, NEAR, -4096, -NEAR], np.float32), 2, {}, [0, 0, 1, 1], 2.0**-20),
    "inexact means": ([0.1] * 3 + [0.7] * 3, 2, {}, [0, 0, 0, 1, 1, 1], 0),
    "duplicates part": ([0, 0, 1, 2], 3, {"must_link": [(2, 3)]}, [0, 1, 2, 2], 0.5),
    "zero weight": ([0, 4, 10, 500], 2, {"sample_weight": [3, 1, 2, 0]}, [0, 0, 1, 1], 12),
    "unsorted": ([40, 6, 5, 8], 2, {}, [0, 1, 1, 1], 14 / 3),
    "greedy dead end": ([0, 1, 10, 11], 2, {"cannot_link": [(0, 2), (2, 3), (3, 1)]}, [0, 1, 1, 0], 101),
    "k=1": (R, 1, {}, [0, 0, 0, 0], 10),
    "k=n": (R, 4, {}, [0, 1, 2, 3], 0),
    "one point": ([[7, 7]], 1, {}, [0], 0),
    "d>n": (np.tile(R, 50), 2, {}, [0, 0, 1, 1], 50),
    "self link": (R, 2, {"must_link": {(1, 1)}, "cannot_link": []}, [0, 0, 1, 1], 1),
    "named start": (R, 2, {"init": list("abab")}, [0, 0, 1, 1], 1),
    "start with an empty cluster": (R, 2, {"init": [5] * 4}, [0, 0, 1, 1], 1),
}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("case", KNOWN)
def test_known_answers(case, method):
    X, k, settings, labels, cost = KNOWN[case]
    result = mssc.solve(X, k, method=method, **settings)
    assert result.labels.tolist() == labels
    assert result.objective == pytest.approx(cost, rel=1e-14, abs=0)
    assert cost * (1 - 1e-4) <= result.lower_bound <= result.objective
    assert result.status == "optimal"
    assert result.gap <= 1e-4


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        pd.DataFrame,
        np.asfortranarray,
        np.ma.masked_invalid,
        lambda X: X.astype(np.uint8),
        lambda X: X.astype(">f4"),
        lambda X: np.repeat(X, 2, axis=0)[::2],
        lambda X: pd.DataFrame(X).convert_dtypes(),
        lambda X: pd.DataFrame({"x": X[:, 0], "y": X[:, 1] > 0}),
        lambda X: [[Decimal(value) for value in row] for row in X],
    ],
)
def test_kinds_of_input(convert):
    assert mssc.solve(convert(R), np.int64(2)).centers.tolist() == [[0, 0.5], [3, 0.5]]


def test_input_is_left_alone():
    X, weights = mixture(50, 2, 3), np.arange(50.0)
    X.flags.writeable = weights.flags.writeable = False
    result = mssc.solve(X, 3, sample_weight=weights)
    assert result.objective == pytest.approx(costs(X, result.labels, weights)[0])


def test_rows_of_weight_zero_are_absent_and_join_the_nearest_center():
    result = mssc.solve([1e9, 0, 4, 10, 9, 11], 2, sample_weight=[0, 3, 1, 2, 0, 2], must_link=[(3, 5)])
    assert result.labels.tolist() == [0, 1, 1, 0, 0, 0]
    assert result.centers.tolist() == [[10.5], [1]]
    assert result.objective == 13


@pytest.mark.parametrize("method", METHODS)
def test_fewer_distinct_points_than_clusters(method):
    with pytest.warns(UserWarning, match="only 2 of the k=3 centers") as caught:
        result = mssc.solve([[2, 2]] * 3 + [[7, 1]] * 2, 3, method=method)
    assert caught[0].filename == __file__
    assert (result.objective, result.gap, result.status) == (0, 0, "optimal")
    assert set(result.labels) == {0, 1, 2}


@pytest.mark.parametrize(
    ("error", "message", "arguments"),
    [
        (ValueError, "overflow.*row 2, column 0", {"X": R * 1e200}),
        (ValueError, "overflow", {"X": [-1.7e308, 0, 1.7e308]}),
        (ValueError, "overflow", {"X": R * 1e10, "sample_weight": [1e300] * 4}),
        (ValueError, "underflow", {"X": R * 1e-200}),
        (ValueError, "underflow", {"X": [0, 5e-324, 0]}),
        (ValueError, "orders of magnitude", {"X": [*R * 1e-100, [1e100, 0]], "k": 3}),
        (ValueError, "NaN at row 1, column 0", {"X": [[0, 0], [np.nan, 1], [2, 2]]}),
        (ValueError, "NaN at row 2", {"X": np.ma.masked_equal([1, 2, -999, 4], -999)}),
        (ValueError, "infinity at row 2, column 'b'", {"X": pd.DataFrame({"a": 1, "b": [1, 2, np.inf]})}),
        (ValueError, "'7' at row 0, column 'id'", {"X": pd.DataFrame({"x": [1, 2], "id": ["7", "8"]})}),
        (ValueError, "None at row 1", {"X": [1, None, 3]}),
        (ValueError, "too large", {"X": [1, 2, 10**400]}),
        (ValueError, "X is empty", {"X": []}),
        (ValueError, "X is empty", {"X": np.empty((3, 0))}),
        (ValueError, "equal length", {"X": [[1, 2], [3]]}),
        (ValueError, r"shape \(2, 2, 2\)", {"X": np.ones((2, 2, 2))}),
        (TypeError, "real numbers", {"X": R + 1j}),
        (TypeError, "X must be an array, got None", {"X": None}),
        (TypeError, "sparse", {"sample_weight": scipy.sparse.csr_matrix(R)}),
        (ValueError, "k must be at least 1, got 0", {"k": 0}),
        (ValueError, "k must be at most.*4, got 5", {"k": 5}),
        (ValueError, "positive weight, 1, got 2", {"sample_weight": [0, 0, 0, 1]}),
        (TypeError, "k must be an integer, got 2.5", {"k": 2.5}),
        (TypeError, "k must be an integer, got True", {"k": True}),
        (ValueError, "sample_weight.*4 rows", {"sample_weight": [1, 1]}),
        (ValueError, "sample_weight.*-1.0 at row 3", {"sample_weight": [1, 1, 1, -1]}),
        (ValueError, "sample_weight contains NaN at row 0", {"sample_weight": [np.nan, 1, 1, 1]}),
        (ValueError, "sample_weight is zero", {"sample_weight": [0] * 4}),
        (ValueError, "sample_weight at row 1 underflows", {"sample_weight": [1e200, 1e-200, 1, 1]}),
        (ValueError, "must_link names row 4", {"must_link": [(0, 4)]}),
        (ValueError, "cannot_link names row -1", {"cannot_link": [(0, -1)]}),
        (ValueError, "must_link names row 0.5", {"must_link": [(0, 0.5)]}),
        (ValueError, "must_link must be a list of pairs", {"must_link": (0, 1)}),
        (ValueError, "row 3.*weight is zero", {"cannot_link": [(0, 3)], "sample_weight": [1, 1, 1, 0]}),
        (ValueError, "init must have one label", {"init": R[:2]}),
        (ValueError, "init has 3 clusters", {"init": [0, 1, 2, 2]}),
        (ValueError, "gap.*-0.1", {"gap": -0.1}),
        (ValueError, "gap.*nan", {"gap": np.nan}),
        (ValueError, "gap must be a fraction", {"gap": 5}),
        (ValueError, "time_limit.*-1", {"time_limit": -1}),
        (ValueError, "node_limit.*-1", {"node_limit": -1}),
        (TypeError, "memory_limit.*2GB", {"memory_limit": "2GB"}),
        (ValueError, "method.*'lloyd'", {"method": "lloyd"}),
        (ValueError, "n_threads.*0", {"n_threads": 0}),
        (TypeError, "random_state.*'x'", {"random_state": "x"}),
        (TypeError, "callback.*3", {"callback": 3}),
        (TypeError, "checkpoint.*True", {"checkpoint": True}),
        (TypeError, "executor.*'cluster'", {"executor": "cluster"}),
    ],
)
def test_bad_input_names_the_cause(error, message, arguments):
    with pytest.raises(error, match=message):
        mssc.solve(**{"X": R, "k": 2, **arguments})


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("constraints", "rows"),
    [
        ({"cannot_link": FIVE_CYCLE}, [1, 2, 3, 4, 5]),
        ({"cannot_link": FIVE_CYCLE, "sample_weight": [0, 1, 1, 1, 1, 1]}, [1, 2, 3, 4, 5]),
        ({"must_link": [(0, 1), (1, 2), (2, 5)], "cannot_link": [(0, 2)]}, [0, 1, 2]),
        ({"cannot_link": [(3, 3)]}, [3]),
        ({"must_link": [(0, row) for row in range(1, 6)]}, [0, 1, 2, 3, 4, 5]),
    ],
)
def test_infeasible_constraints_name_the_rows(constraints, rows, method):
    with pytest.raises(mssc.InfeasibleError, match=", ".join(map(str, rows)) + "$") as caught:
        mssc.solve(mixture(6, 2, 2), 2, method=method, **constraints)
    assert pickle.loads(pickle.dumps(caught.value)).rows == rows


@pytest.mark.parametrize("seed", [None, 2**70, np.random.default_rng(1), np.random.RandomState(1)])
def test_kinds_of_seed(seed):
    assert mssc.solve(R, 2, random_state=seed).objective == 1


def test_a_solve_loads_no_library_that_it_does_not_need():
    script = (
        "import sys, mssc; mssc.solve([[0, 0], [0, 1], [3, 0], [3, 1]], 2);"
        "print(*{'sklearn', 'pandas', 'osqp', 'distributed', 'matplotlib'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert (run.stdout.strip(), run.stderr) == ("", "")
