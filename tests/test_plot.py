import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist

import mssc

RNG = np.random.default_rng(0)


@pytest.fixture
def ax():
    figure = Figure(figsize=(4, 3), dpi=30)
    yield figure.subplots()
    figure.savefig(io.BytesIO(), format="png")


def test_a_plane_in_five_dimensions_keeps_its_distances(ax):
    X = RNG.normal(size=(30, 2)) @ RNG.normal(size=(2, 5)) + 1e6
    result = mssc.solve(X, 3)
    points, centers = (drawn.get_offsets() for drawn in mssc.plot.clusters(X, result, ax=ax).collections)
    np.testing.assert_allclose(np.sort(pdist(points)), np.sort(pdist(X)), atol=1e-6)
    np.testing.assert_allclose(pdist(centers), pdist(result.centers), atol=1e-6)
    assert len(np.unique(ax.collections[0].get_facecolors(), axis=0)) == 3


def test_in_one_dimension_each_center_lies_in_the_strip_of_its_cluster(ax):
    mssc.plot.clusters([9, 1], [1, 0], centers=[1, 9], ax=ax)
    points, centers = (sorted(drawn.get_offsets().tolist()) for drawn in ax.collections)
    assert points == centers


def test_names_stay_text(ax):
    mssc.plot.clusters([[0, 0], [1, 1]], [r"$\a$", "_b"], feature_names=["$^$", "y"], ax=ax)
    assert [text.get_text().strip() for text in ax.get_legend().get_texts()] == [r"\$\a\$ (1)", "_b (1)"]


@pytest.mark.parametrize("X", [[1.0, 2, 3], np.ones((3, 4)), [[1, 2, 3]]])
def test_degenerate_data(ax, X):
    assert len(mssc.plot.clusters(X, [0] * len(X), ax=ax).collections[0].get_offsets()) == len(X)


def test_thinning_keeps_a_small_cluster(ax):
    X = np.r_[RNG.random((200_000, 2)), [[9, 9]]]
    drawn = mssc.plot.clusters(X, X[:, 0] > 1, ax=ax).collections[0].get_offsets()
    assert len(drawn) < 60_000 and drawn.max() == 9


def test_bounds_end_at_the_result(ax):
    result = mssc.solve(RNG.normal(size=(30, 2)), 3)
    ends = [line.get_ydata()[-1] for line in mssc.plot.bounds(result, ax=ax).lines]
    assert ends == [result.objective, result.lower_bound]
    assert ax.get_ylim()[0] < ends[1] <= ends[0] < ax.get_ylim()[1]


def test_costs_band_reaches_the_bounds(ax):
    results = mssc.sweep(RNG.normal(size=(40, 8)), [2, 3, 4], node_limit=0)
    band = mssc.plot.costs(results, ax=ax).collections[-1].get_paths()[0].vertices
    assert set(band[:, 1]) == {value for r in results.values() for value in (r.objective, r.lower_bound)}


def test_rows_left_out_are_shown_and_do_not_turn_the_axes(ax):
    X = np.r_[np.c_[RNG.normal(size=(20, 2)), np.zeros(20)], [[0, 0, 1000]]]
    points, _, rings = (c.get_offsets() for c in mssc.plot.clusters(X, [0, 1] * 10 + [-1], ax=ax).collections)
    np.testing.assert_allclose(np.sort(pdist(points)), np.sort(pdist(X[:20])), atol=1e-9)
    assert len(rings) == 1 and ax.get_legend().get_texts()[-1].get_text() == " left out (1)"


def test_choice_draws_the_table_and_rings_the_suggestion():
    results = mssc.sweep([0, 1, 10, 11, 20, 21], [2, 3, 4])
    panels = mssc.plot.choice(results, figure=Figure()).axes
    for ax, column in zip(panels, ["explained", "silhouette", "smallest"], strict=True):
        assert list(ax.lines[0].get_ydata()) == results.table[column].tolist()
        assert list(ax.lines[1].get_xdata()) == [3]
