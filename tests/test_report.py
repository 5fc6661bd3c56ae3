"""The page of a solve or a sweep, and the displays in a notebook."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mssc
from pages import Page

MARKUP = "<script>alert(1)</script>$^$"
TABLE = pd.DataFrame(
    {
        "spend": [900, 1000, 1100, 5000, 5100, 5200.0],
        "age": [30, 40, 50, 50, 40, 30],
        "town": ["Ayr", "Ayr", "Ayr", "Bath", "Bath", "Ayr"],
    }
)
X = TABLE[["spend", "age"]] / [1000, 100]


@pytest.fixture(scope="module")
def result():
    return mssc.solve(X, 2, random_state=41)


def test_the_finding_comes_first_and_the_clusters_are_in_the_tables_units(result):
    assert not any("town" in item for item in Page(mssc.report(X, result, table=TABLE)).items)  # chance
    points, table = (pd.concat([rows] * 10) for rows in (X, TABLE))
    result = mssc.solve(points, 2, random_state=41)
    page = Page(mssc.report(points, result, table=table, name="shop.csv", scale="by hand", notes=["a note"]))
    assert page.paragraphs[0].startswith(
        "The 60 rows form 2 clusters of 30 rows. The clusters differ most in spend"
    )
    assert page.paragraphs[1].startswith("It is proven that no other way to form 2 clusters fits")
    assert page.items[:2] == ["lower spend: 1,000 (overall 3,050)", "town is often Ayr: 100% (overall 67%)"]
    assert not any("age" in item for item in page.items)
    assert ["spend", "1,000", "5,100", "3,050"] in page.rows
    assert all(fact in page.text for fact in ("spend, age", "by hand", "Seed41", "Versionmssc ", "a note"))
    assert {link.split(",")[0].split("-")[0] for link in page.links} == {"data:image/png;base64", "#part"}


def test_a_sweep_opens_with_its_suggestion_and_names_stay_text():
    table = TABLE.replace("Ayr", MARKUP).rename(columns={"spend": MARKUP})
    results = mssc.sweep(X, range(1, 5))
    texts = {"name": MARKUP, "feature_names": [MARKUP, "年齢"], "scale": MARKUP, "notes": [MARKUP]}
    page = Page(mssc.report(X, results, table=table, **texts))
    assert page.paragraphs[0] == f"The suggested number of clusters is 2. {results.reason}"
    assert "script" not in page.tags and f"town: {MARKUP}" in page.text
    assert page.tags.count("img") == 2


def test_rows_left_out_and_limits_are_stated():
    far = np.r_[X, [[90, 0]]]
    options = {"outliers": 1, "size_max": 4}
    page = Page(mssc.report(far, mssc.solve(far, 2, **options), **options))
    assert "6 form 2 clusters of 3 rows, with 1 left out" in page.paragraphs[0]
    assert "with the same size limits and number of rows left out" in page.paragraphs[1]
    assert ["rows", "3", "3", "1", "6"] in page.rows and "size_max: 4; outliers: 1" in page.text


@pytest.mark.parametrize(
    ("gap", "status", "words"),
    [
        (0.0, "optimal", "fits the data better."),
        (1e-12, "optimal", "more than 0.0001% better."),
        (0.0501, "optimal", "more than 5.1% better."),
        (0.2001, "time_limit", "a better one may exist"),
        (1.0, "interrupted", "Little is proven yet: the best could fit the data up to 100% better"),
    ],
)
def test_no_more_is_claimed_than_is_proven(result, gap, status, words):
    assert words in Page(replace(result, gap=gap, status=status)._repr_html_()).paragraphs[0]


@pytest.mark.parametrize(("points", "k"), [([5.0], 1), (np.ones((3, 4)), 1), (np.arange(30) * 1e-30, 30)])
def test_degenerate_data(points, k):
    page = Page(mssc.report(points, mssc.sweep(points, [k])))
    assert page.paragraphs[0].startswith("No k is suggested") and "nan" not in page.text


def test_one_column_has_its_breaks_stated():
    spend = TABLE[["spend"]]
    page = Page(mssc.report(spend, mssc.solve(spend, 2), table=TABLE.assign(fee=12345.5)))
    assert "The clusters are ranges of spend, parted at 3050." in page.paragraphs
    assert ["fee", *["12,345.5"] * 3] in page.rows


def test_bad_arguments_are_named(result):
    with pytest.raises(ValueError, match="table must have the 6 rows"):
        mssc.report(X, result, table=TABLE[:5])
    with pytest.raises(TypeError, match="'tabel' is not one"):
        mssc.report(X, result, tabel=TABLE)
    with pytest.raises(TypeError, match="found must be"):
        mssc.report(X, result.labels)


def test_notebook_displays_need_no_matplotlib(result, monkeypatch):
    monkeypatch.setitem(sys.modules, "mssc.plot", None)
    monkeypatch.delitem(vars(mssc), "plot", raising=False)
    assert ["1", "3", "5.1", "0.4"] in Page(result._repr_html_()).rows
    assert "spendage" in Page(mssc.sweep(X, [2])[2]._repr_html_()).text
    shown = Page(mssc.sweep(X, [2, 3])._repr_html_())
    assert [row[0] for row in shown.rows[1:]] == ["2", "3"] and "img" not in shown.tags
    assert (
        "costs 88.9% less"
        in Page(mssc.assess([[0, 0], [0, 1], [3, 0], [3, 1]], [0, 1] * 2)._repr_html_()).text
    )
