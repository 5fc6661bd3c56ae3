"""Stability on the command line, in figures, in the report and in a study."""

import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import mssc
from mssc.cli import main
from radii import circle
from solver_reference import mixture

X = mixture(40, 2, 3, seed=4)


@pytest.fixture(scope="module")
def solved():
    return mssc.solve(X, 3)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(np.vstack([[np.nan, 0], X]), columns=["x", "y"])
    table.assign(mass=1 + np.arange(41) % 3).to_csv("data.csv", index=False)
    return lambda line: (main(line.split()), "".join(capsys.readouterr()))


def rings(ax):
    return ax.collections[-1].get_offsets()


def test_the_command_proves_a_radius_that_verify_confirms(run):
    code, text = run("stability data.csv -k 3 --weight mass --tolerance 5% --certificate p -o out.csv --json")
    found, table = json.loads(text.splitlines()[0]), pd.read_csv("out.csv").dropna()
    assert code == 0 and 0 < found["moved"] <= found["radius"] and found["labels"][0] is None
    assert table["row"][table["cluster"] != table["rival"]].tolist() == found["moved_rows"]
    code, text = run("verify data.csv p")
    assert code == 0 and "% of the weight" in text and "nothing of the best cost" in text
    assert run("verify data.csv p --gap 0.01")[0] == 1


def test_the_command_takes_labels_and_says_when_nothing_is_proven(run, tmp_path):
    np.savetxt("circle.txt", circle())
    pd.DataFrame({"label": np.repeat(["a", "b", "c"], 20)}).to_csv("labels.csv", index=False)
    code, text = run("stability circle.txt labels.csv --certificate p --table t.csv --plot p.png")
    assert code == 1 and "30 of the 60 rows" in text and "p was not written" in text
    assert not (tmp_path / "p").exists() and (tmp_path / "p.png").exists()
    assert pd.read_csv("t.csv").eval("cluster != rival").sum() == 30


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("stability data.csv", "-k"),
        ("stability data.csv l.csv -k 3", "LABELS"),
        ("solve data.csv -k 3 --stability", "--report"),
    ],
)
def test_the_command_names_what_is_missing(run, line, complaint):
    code, text = run(line)
    assert code == 2 and complaint in text


def test_the_report_has_a_section_on_request(run, tmp_path, solved):
    assert run("solve data.csv -k 3 --drop mass --balanced --report r.html --stability 10%")[0] == 0
    assert (
        "costs at most 10% more than this one, with the same size limits" in (tmp_path / "r.html").read_text()
    )
    assert "can be trusted" not in mssc.report(X, solved)
    with pytest.raises(ValueError, match="other labels"):
        mssc.report(X, solved, stability=mssc.stability(X, np.arange(40) % 3))


def test_the_plot_rings_the_doubtful_rows(solved):
    found = mssc.stability(X, solved, 0.05)
    ax = mssc.plot.doubtful(X, solved, found, ax=Figure().subplots())
    assert sorted(rings(ax).tolist()) == sorted(X[found.moved_rows].tolist())
    assert found.verdict in found._repr_html_()
    wide = mixture(300, 2, 3, spread=1)
    result = mssc.solve(wide, 3, node_limit=0)
    nearest, second = np.sort(np.square(wide[:, None] - result.centers).sum(axis=2))[:, :2].T
    ax = mssc.plot.doubtful(wide, result, ax=Figure().subplots())
    assert sorted(rings(ax).tolist()) == sorted(wide[second < 1.25 * nearest].tolist())


def test_a_study_tells_whether_the_classes_lie_outside_the_radius(solved):
    wrong = np.where(np.arange(40) < 12, (solved.labels + 1) % 3, solved.labels)
    data = {"same": (X, solved.labels), "other": (X, wrong), "circle": (circle(), np.arange(60) % 3)}
    study = mssc.study(data, ks=3, stability=True)
    table = study.overview.set_index("dataset")
    assert table["outside"].tolist() == [False, True, False] and table["distance"].tolist()[:2] == [0, 0.3]
    assert table["radius"].isna().tolist() == [False, False, True]
    assert "On 1 of 3 data sets, the classes lie outside" in study.conclusion
