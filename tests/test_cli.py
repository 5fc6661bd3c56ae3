import csv
import json
import os
import signal
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import numpy as np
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
