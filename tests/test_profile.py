"""`mssc.profile` and `Result.breaks`."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import mssc

TABLE = pd.DataFrame(
    {
        "name": list("abcdef"),
        "spend": [1.0, 3.0, np.nan, 10.0, 20.0, 900.0],
        "town": ["Ayr", "Ayr", "Bath", None, "Bath", "Cork"],
        "member": [True, False, False, True, True, False],
        "joined": pd.to_datetime(
            ["2020-01-01", "2020-01-03", None, "2021-01-01", "2021-01-01", "1999-01-01"]
        ),
    },
    index=[9, 8, 7, 6, 5, 4],
)
LABELS = [1, 1, 1, 0, 0, -1]


def test_each_kind_of_column():
    expected = {
        "rows": [2, 3, 1],
        "share": [2 / 6, 3 / 6, 1 / 6],
        "spend": [15, 2, 900],
        "town": ["Bath", "Ayr", "Cork"],
        "town share": [1, 2 / 3, 1],
        "member": [1, 1 / 3, 0],
        "joined": list(pd.to_datetime(["2021-01-01", "2020-01-02", "1999-01-01"])),
    }
    for table in (TABLE, TABLE.convert_dtypes(), TABLE.astype(object), TABLE.astype({"town": "category"})):
        found = mssc.profile(table, LABELS)
        assert found.index.tolist() == [0, 1, -1]
        assert found.to_dict("list") == expected and list(found) == list(expected)


@pytest.mark.parametrize("kind", [np.asarray, np.ndarray.tolist, sparse.csr_matrix])
def test_the_means_of_what_was_clustered_are_the_centers(kind):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(20, 3)), rng.random(20)
    result = mssc.solve(X, 3, sample_weight=weights)
    found = mssc.profile(kind(X), result, sample_weight=weights)
    np.testing.assert_allclose(found[["feature 0", "feature 1", "feature 2"]], result.centers)
    np.testing.assert_allclose(found["share"], np.bincount(result.labels, weights) / weights.sum())


def test_rows_without_a_label_are_skipped_and_names_do_not_clash():
    found = mssc.profile(pd.DataFrame({"rows": [1, 5, 100], "kind": ["x", "x", None]}), [0, None, 1])
    assert found.index.tolist() == [0, 1] and found["rows"].tolist() == [1, 100]
    assert found["rows_"].tolist() == [1, 1] and found["kind"].isna().tolist() == [False, True]
    assert mssc.profile([1, 2, 4], ["b", "a", "a"])["feature 0"].to_dict() == {"a": 3, "b": 1}


def test_labels_for_other_rows_are_refused():
    with pytest.raises(ValueError, match="one label for each of 6 rows"):
        mssc.profile(TABLE, [0, 1])


def test_breaks_lie_midway_between_the_centers():
    assert mssc.solve([30, 0, 2, 10, 12], 3).breaks.tolist() == [6, 20.5]
    assert mssc.solve([1, 2], 1).breaks.tolist() == []
    assert mssc.solve([[1, 2], [3, 4]], 2).breaks is None
    assert mssc.solve([0, 2, 500, 10, 12], 2, outliers=1).breaks.tolist() == [6]
    assert mssc.solve([0, 2, 500, 10, 12], 2, sample_weight=[1, 1, 0, 1, 1]).breaks.tolist() == [6]


def test_breaks_part_the_classes_whatever_moved_them():
    assert mssc.solve([0, 1, 2, 100], 2, balanced=True).breaks.tolist() == [1.5]
    assert mssc.solve([0, 1, 2], 2, must_link=[(0, 2)]).breaks is None
    close = [1 + 2**-52, 1 + 2**-51]
    assert np.searchsorted(mssc.solve(close, 2).breaks, close).tolist() == [0, 1]
