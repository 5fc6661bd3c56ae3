import csv
import json
import os
import signal
import subprocess
import sys
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mssc
from mssc.cli import main

DATA = "id,x,y,class\n1,0,0,a\n2,,5,a\n3,0,1,b\n4,3,0,a\n5,3,1,b\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text(DATA)
    np.save("hard.npy", np.random.default_rng(0).normal(size=(150, 20)))

    def run(command, expected=0):
        try:
            code = main(command.split())
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        assert code == expected, err
        return json.loads(out) if "--json" in command else out, err

    return run


def table(path):
    return list(csv.reader(Path(path).read_text().splitlines()))


def test_solve_writes_what_verify_and_assess_read(run):
    out, err = run("solve data.csv -k 2 -o labels.csv --certificate proof --plot picture.png")
    assert "optimal" in out and "4 of 5 rows, 2 features" in out
    assert "left out column 'id'" in err and "dropped 1 of 5 rows" in err
    assert table("labels.csv") == [
        ["row", "cluster"],
        ["0", "0"],
        ["1", ""],
        ["2", "0"],
        ["3", "1"],
        ["4", "1"],
    ]
    assert Path("picture.png").read_bytes().startswith(b"\x89PNG")
    assert run("verify data.csv proof --json")[0]["lower_bound"] == pytest.approx(1, abs=1e-4)
    assert "your clustering is proven" in run("assess data.csv labels.csv")[0]
    run("verify data.csv proof -k 3", 2)
    run("verify data.csv proof --scale standard", 2)


def test_json_has_the_fields_of_a_result(run):
    found, _ = run("solve data.csv -k 2 --json")
    assert {field.name for field in fields(mssc.Result)} <= set(found)
    assert (found["labels"], found["dropped_rows"]) == ([0, None, 0, 1, 1], [1])
    assert (found["objective"], found["status"], found["centers"]) == (1, "optimal", [[0, 0.5], [3, 0.5]])


def test_constraints_count_the_rows_of_the_file(run):
    Path("pairs").write_text("ML 0 3\nML 2 4\n")
    assert run("solve data.csv -k 2 --constraints pairs --json")[0]["labels"] == [0, None, 1, 0, 1]
    Path("pairs").write_text("ML 3 4\nCL 3 4\n")
    assert "rows 3, 4" in run("solve data.csv -k 2 --constraints pairs", 2)[1]


def test_k_from_the_first_line_and_weights_from_a_column(run):
    Path("line.txt").write_text("4 2 2\n0 3\n4 1\n10 2\n500 0\n")
    assert run("solve line.txt --weight 1 --json")[0]["objective"] == 12


@pytest.mark.parametrize("labels", [None, "p\np\nq\np\nq\n", "group\np\nq\np\nq\n", "0\n0\n1\n0\n1\n"])
def test_assess(run, labels):
    Path("given.txt").write_text(labels or "")
    found, _ = run(f"assess data.csv {'given.txt' if labels else ''} --json")
    assert (found["objective"], found["best"]["objective"]) == (9, 1)


def test_sweep(run):
    found, _ = run("sweep data.csv -k 1-2,4 --json -o labels.csv --certificate proofs --plot costs.svg")
    assert [(r["k"], r["objective"]) for r in found["results"]] == [(1, 10), (2, 1), (4, 0)]
    assert table("labels.csv")[::5] == [["row", "k=1", "k=2", "k=4"], ["4", "0", "1", "3"]]
    assert "k = 2" in run("verify data.csv proofs/k2.mssc")[0]


def test_a_wide_gap_is_not_called_the_best(run):
    gap = run("solve hard.npy -k 2 --gap 0.2 --json")[0]["gap"]
    claim = f"roven within {100 * gap:.3g}% of the best"
    assert gap > 0.001
    assert claim in run("solve hard.npy -k 2 --gap 0.2 --certificate proof -o labels.csv --plot a.svg")[0]
    assert claim in run("verify hard.npy proof --gap 0.2")[0]
    assert f"your clustering is p{claim}" in run("assess hard.npy labels.csv --gap 0.2")[0]
    run("sweep hard.npy -k 2 --gap 0.2 --plot b.svg")
    assert claim in Path("a.svg").read_text() and claim in Path("b.svg").read_text()
    assert "proven the best" in run("solve data.csv -k 4")[0]


def test_stopping_short_is_exit_code_1(run):
    out, err = run("solve hard.npy -k 5 --node-limit 0 --certificate proof", 1)
    assert "not proven" in out and err == ""
    assert "too wide" in run("verify hard.npy proof", 1)[0]


@pytest.mark.parametrize(
    "command, cause",
    [
        ("solve absent.csv -k 2", "absent.csv: No such file"),
        ("solve hard.npy", "-k"),
        ("solve hard.npy -k 999", "999"),
        ("solve hard.npy -k two", "'two'"),
        ("solve hard.npy -k 2 --gap 5", "gap"),
        ("solve hard.npy -k 2 --drop z", "--drop names 'z'"),
        ("solve hard.npy -k 2 --memory-limit lots", "such as 500M"),
        ("solve data.csv -k 2 -o ./data.csv", "would overwrite"),
        ("solve hard.npy -k 2 -o absent/labels.csv", "folder is missing"),
        ("solve hard.npy -k 2 --plot picture.doc", ".png"),
        ("solve hard.npy -k 2 --table out.xls", "not as .xls"),
        ("solve hard.npy -k 2 --table - -o -", "cannot share standard output"),
        ("solve hard.npy -k 2 --table a.csv --centers a.csv", "would overwrite"),
        ("solve hard.npy -k 2 --sheet 1", "--sheet is only for workbooks"),
        ("solve hard.npy -k 2 --size-max 70", "can hold 140 rows"),
        ("solve hard.npy -k 2 --size-min 1,2,3", "--size-min must be one number or k=2"),
        ("solve hard.npy -k 2 --size-min many", "such as 40,50,60"),
        ("solve hard.npy -k 2 --fairness 0.8", "groups"),
        ("predict hard.npy data.csv", "data.csv is not a model"),
        ("predict hard.npy data.csv -o data.csv", "would overwrite"),
        ("sweep hard.npy -k 5-2", "such as 2-5"),
        ("assess hard.npy", "no class column"),
        ("assess hard.npy data.csv", "5 labels for 150 rows"),
        ("verify hard.npy data.csv", "data.csv"),
        ("verify hard.npy proof --gap 1", "gap must be a fraction"),
        ("landscape hard.npy -o out", "or give -k"),
        ("landscape hard.npy -o out --k 3", "unrecognized arguments: --k"),
    ],
)
def test_bad_input_is_one_line(run, command, cause):
    out, err = run(command, 2)
    assert out == "" and err.count("\n") == 1 and cause in err
    assert Path("data.csv").read_text() == DATA


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_ctrl_c_prints_and_saves_the_best_so_far(run):
    command = [sys.executable, "-m", "mssc", "solve", "hard.npy", "-k6", "-v", "--json", "-o", "labels.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "none yet" not in line)
        process.send_signal(signal.SIGINT)
        found = json.loads(process.communicate()[0])
    assert (process.returncode, found["status"]) == (1, "interrupted")
    assert [int(row[1]) for row in table("labels.csv")[1:]] == found["labels"]


def test_a_scheduler_address(run):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        found, _ = run(f"sweep data.csv -k 1-2 --json --scheduler {cluster.scheduler_address}")
    assert [result["objective"] for result in found["results"]] == [10, 1]


@pytest.mark.parametrize("option", ["-o old.csv", "--plot old.png", "--certificate old.mssc"])
def test_a_failed_write_keeps_the_old_file(run, option):
    resource = pytest.importorskip("resource")
    old = Path(option.split()[1])
    old.write_text("old")
    run("solve data.csv -k 2 --plot fonts.png")  # matplotlib may write its cache
    before = set(Path().iterdir())
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (16, limits[1]))
    try:
        _, err = run(f"solve data.csv -k 2 {option}", 2)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert f"{old}: File too large" in err
    assert old.read_text() == "old" and set(Path().iterdir()) == before


@pytest.fixture
def shops():
    """Three kinds of shop. Unscaled, the turnover's noise would hide them."""
    rng = np.random.default_rng(0)
    kind = np.arange(30) % 3
    return pd.DataFrame(
        {
            "shop_id": [f"{i:04}" for i in range(30)],
            "turnover": (50_000 + 100 * rng.normal(size=30)).round(),
            "staff": 10 * kind + rng.random(30).round(2),
            "area": 5 * kind**2 + rng.random(30).round(2),
            "site": np.array(["mall", "street", "web"])[kind],
            "owner": ["chain", "family"] * 15,
        }
    )


def test_from_a_workbook_to_a_segmentation(run, shops):
    shops.to_excel("shops.xlsx", index=False)
    assert "'turnover' has 9" in run("solve shops.xlsx -k 2")[1]
    reading = "shops.xlsx --scale standard --one-hot site --drop turnover"
    out, err = run(f"sweep {reading} -k 2-4 --report choice.html")
    assert "Suggested: k = 3" in out and "silhouette" in out and "of the variance, so" not in err
    outputs = "--table new.xlsx --centers centers.csv --profile profile.csv --report report.html"
    found, _ = run(f"solve {reading} -k 3 {outputs} --json")
    new = pd.read_excel("new.xlsx", engine="openpyxl", dtype={"shop_id": str})
    pd.testing.assert_frame_equal(new, shops.assign(cluster=np.arange(30) % 3), check_dtype=False)
    means = new.groupby("cluster")[["staff", "area"]].mean()
    np.testing.assert_allclose(found["original_centers"], np.c_[means, np.eye(3)])
    np.testing.assert_allclose(pd.read_csv("centers.csv"), np.c_[range(3), [10] * 3, means, np.eye(3)])
    profile = pd.read_csv("profile.csv")
    np.testing.assert_allclose(profile[["staff", "area"]], means)
    assert profile["site"].tolist() == ["mall", "street", "web"] and "shop_id" not in profile
    for page in ("choice.html", "report.html"):
        assert "street" in Path(page).read_text("utf-8")


def test_wide_centers_are_shown_in_the_files_units(run):
    np.save("wide.npy", np.repeat([[1000.0], [1001], [5000], [5001]], 40, axis=1) + np.arange(40))
    lines = run("solve wide.npy -k 2 --scale minmax")[0].splitlines()
    assert lines[-1].split() == ["column", "39", "1039.5", "5039.5"]


def test_one_column_has_breaks_and_ranges(run):
    Path("one.csv").write_text("price\n90\n10\n52\n12\n50\n94\n")
    found, _ = run("solve one.csv -k 3 --scale standard --json")
    assert found["original_breaks"] == [31, 71.5]
    assert [tuple(entry.values()) for entry in found["ranges"]] == [(1, 10, 12), (2, 50, 52), (0, 90, 94)]
    out, _ = run("solve one.csv -k 3")
    assert "31, 71.5" in out and out.splitlines()[-1].split() == ["0", "2", "90", "94", "92"]


def test_predict_scales_and_encodes_as_the_solve_did(run, shops):
    shops.to_csv("shops.csv", index=False)
    found, _ = run("solve shops.csv -k 4 --scale standard --one-hot --model model.json --json")
    shops.iloc[::-1, ::-1].rename(columns=str.upper).to_parquet("turned.parquet")
    assert run("predict turned.parquet model.json --json")[0]["labels"] == found["labels"][::-1]
    shops.iloc[[7]].to_csv("row.csv", index=False)  # alone, it has no spread and one value of each text
    out, err = run("predict row.csv model.json")
    assert out.split() == ["row,cluster", f"0,{found['labels'][7]}"] and "1 row," in err
    shops.iloc[:2].assign(owner="state", area=[0.5, None]).to_csv("odd.csv", index=False)
    _, err = run("predict odd.csv model.json --table new.csv")
    assert "new to the model: 'state'" in err and table("new.csv")[2][-1] == ""
    shops.drop(columns="area").to_csv("less.csv", index=False)
    assert "lacks the model's column 'area'" in run("predict less.csv model.json", 2)[1]


def test_predict_without_names_keeps_every_digit(run):
    np.save("times.npy", 1_700_000_000_000_000_000 + np.array([0, 10, 60, 70]))
    run("solve times.npy -k 2 --model model.json")
    assert run("predict times.npy model.json --json")[0]["labels"] == [0, 0, 1, 1]
    assert "has 20 columns" in run("predict hard.npy model.json", 2)[1]


def test_verify_needs_only_the_file_and_the_certificate(run, shops):
    shops.iloc[:12].to_csv("shops.csv", index=False)
    Path("pairs").write_text("CL 0 3\n")
    stated = "--one-hot site --scale minmax --weight turnover --size-max 9"
    solved, _ = run(f"solve shops.csv -k 2 {stated} --constraints pairs --certificate proof --json")
    Path("pairs").unlink()
    out, _ = run("verify shops.csv proof")
    assert "--one-hot site --scale minmax --weight turnover" in out and "--size-max 9" in out
    assert "1 cannot-link" in out and f"{solved['objective']:.10g}" in out
    shops.iloc[:12, ::-1].to_excel("copy.xlsx", index=False)
    assert run("verify copy.xlsx proof --json")[0]["options"]["scale"] == "minmax"
    for other in ("--size-max 10", "--scale standard", "--ignore-recorded"):
        assert "it is for other" in run(f"verify shops.csv proof {other}", 2)[1]


def test_a_record_with_unknown_options_is_refused(run):
    run("solve data.csv -k 2 --certificate proof")
    replace(mssc.Certificate.load("proof"), source={"options": {"later": 1}}).save("proof")
    assert "does not know" in run("verify data.csv proof", 2)[1]
    run("verify data.csv proof --ignore-recorded")


@pytest.mark.parametrize(
    "limits, labels",
    [
        ("", [0, 0, 0, 0, 0, 1]),
        ("--balanced", [0, 0, 0, 1, 1, 1]),
        ("--size-min 2", [0, 0, 0, 0, 1, 1]),
        ("--size-max 2,4", [1, 1, 1, 1, 0, 0]),
        ("--demand load --size-max 6", [0, 1, 1, 1, 1, 1]),
        ("--groups sex --fairness 1", [0, 0, 1, 0, 0, 1]),
        ("--outliers 1", [0, 0, 0, 1, 1, -1]),
        ("--outliers 17%", [0, 0, 0, 1, 1, -1]),
    ],
)
def test_limits(run, limits, labels):
    Path("line.csv").write_text("x,load,sex\n0,6,f\n1,1,f\n2,1,f\n9,1,m\n10,1,m\n90,1,m\n")
    problem = f"line.csv {limits} {'' if 'load' in limits else '--drop load'}"
    run(f"solve {problem} -k 2 -o labels.csv --table new.csv --certificate proof")
    assert (
        pd.read_csv("labels.csv")["cluster"].tolist() == pd.read_csv("new.csv")["cluster"].tolist() == labels
    )
    assert ("1 row left out" in run("verify line.csv proof")[0]) == (-1 in labels)
    assert "your clustering is proven" in run(f"assess {problem.replace('.csv', '.csv labels.csv')}")[0]
    assert run(f"sweep {problem} -k 2 --json")[0]["results"][0]["labels"] == labels


def test_one_failed_output_costs_no_other(run):
    Path("long.csv").write_text(f"x,note\n1,{'a' * 40_000}\n2,b\n")
    out, err = run("solve long.csv -k 2 --table new.xlsx --centers centers.csv", 2)
    assert "optimal" in out and "new.xlsx: a sheet's cell" in err and len(table("centers.csv")) == 3
