"""`mssc.study` and `mssc.landscape`, from Python and the command line."""

import csv
import os
import signal
import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from sklearn import metrics
from sklearn.base import BaseEstimator
from sklearn.cluster import DBSCAN, Birch
from sklearn.datasets import load_iris, make_blobs
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline

import mssc
from mssc.cli import main
from mssc.studies.landscape import experiments
from pages import Page

IRIS = load_iris(return_X_y=True)
BLOBS = make_blobs(60, centers=[[0, 9], [9, 0], [9, 9]], cluster_std=0.5, random_state=0)
FEW = ["k-means", "linkage", "optimum"]
MARKUP, FORMULA = "<img src=x onerror=alert(1)>$^$", "=1+1"


class Fussy(BaseEstimator):
    """Fails on more than two features."""

    def fit_predict(self, X):
        if X.shape[1] > 2:
            raise RuntimeError(MARKUP)
        return X[:, 0] > 4


class PressesControlC(BaseEstimator):
    def fit_predict(self, X):
        os.kill(os.getpid(), signal.SIGINT)
        return X[:, 0] > 4


def save(path, X, classes):
    pd.DataFrame(X).add_prefix("x").assign(**{"class": classes}).to_csv(path, index=False)
    return str(path)


@pytest.fixture(scope="module")
def study():
    return mssc.study({"iris": IRIS, "blobs": BLOBS}, groups={"drawn": ["blobs"]}, beta=2)


@pytest.fixture(scope="module")
def landscape():
    return mssc.landscape({"iris": IRIS, "blobs": BLOBS})


def test_study_scores_the_optimum_and_the_classes(study):
    X, y = IRIS
    table = study.scores.query("dataset == 'iris'").set_index(["kind", "k"])
    assert list(table.index) == [("truth", 3), *(("optimum", k) for k in (2, 3, 4, 5))]
    assert table.loc["optimum", "cost"].tolist() == pytest.approx([152.348, 78.8514, 57.2285, 46.4462], 1e-5)
    assert table.loc[("truth", 3), "cost"] == pytest.approx(
        sum(50 * X[y == c].var(0).sum() for c in range(3))
    )
    assert table.loc[("truth", 3), "silhouette"] == pytest.approx(metrics.silhouette_score(X, y))
    for k, labels in study.labels["iris"].items():
        line = table.loc["optimum", k]
        assert line["status"] == "optimal" and line["gap"] <= 1e-4
        assert line["homogeneity"] == pytest.approx(metrics.homogeneity_score(y, labels))
        assert line["v_measure"] == pytest.approx(metrics.v_measure_score(y, labels, beta=2))
    assert study.problems.empty


def test_study_marks_and_counts_each_best_k(study):
    best = study.best_k.set_index(["dataset", "measure"])["k"]
    assert best["iris"][["ari", "calinski_harabasz", "davies_bouldin", "silhouette"]].tolist() == [3, 3, 2, 2]
    # Homogeneity is 1 from k = 3 up, and completeness up to k = 3.
    assert best["blobs"][["ari", "homogeneity", "completeness"]].tolist() == [3, 3, 2]
    marks = study.scores.query("dataset == 'iris'")["best_for"].tolist()
    assert marks[0] == "" and "silhouette" in marks[1] and "ari" in marks[2].split()
    summary = study.summary.set_index(["group", "measure"])
    assert summary.loc["all", "silhouette"].tolist() == [2, 1, 1, 0, 0]
    assert summary.loc["drawn", "silhouette"].tolist() == [1, 1, 0, 0, 0]


def test_study_reports_failed_and_unproven_jobs_and_keeps_the_rest(tmp_path):
    noise = np.random.default_rng(0).normal(size=(80, 10)), np.arange(80) % 4
    sets = {"blobs": BLOBS, "noise": noise, "bare": BLOBS[0], "absent": tmp_path / "absent.csv"}
    with pytest.warns(UserWarning, match="skipped"):
        result = mssc.study(sets, tmp_path, ks={"blobs": [3, 7, 61], "noise": [5]}, node_limit=1)
    assert list(result.skipped) == ["bare", "absent"]
    problems = result.problems.set_index("k")
    assert problems.loc[61, "status"] == "failed" and "61" in problems.loc[61, "error"]
    assert problems.loc[5, "status"] == "node_limit" and problems.loc[5, "gap"] > 1e-4
    assert metrics.adjusted_rand_score(BLOBS[1], result.labels["blobs"][3]) == 1
    assert result.summary.set_index("measure").loc["calinski_harabasz", "datasets"] == 2
    assert all(word in Page(tmp_path / "study.html").text for word in ("failed", "node_limit", "absent.csv"))


def test_reports_say_how_close_to_the_best_a_proof_comes(tmp_path):
    noise = np.random.default_rng(0).normal(size=(150, 20)), np.arange(150) % 2
    study = mssc.study(noise, tmp_path, ks=2, gap=0.2)
    landscape = mssc.landscape(noise, tmp_path, criteria=["k-means", "optimum"], gap=0.2)
    for name, result in (("study", study), ("landscape", landscape)):
        claim = f"1 of 1 clusterings are proven within {100 * result.runs['gap'].max():.3g}% of the best."
        assert claim in Page(tmp_path / f"{name}.html").text


def test_rows_without_a_class_are_left_out_and_keep_their_numbers(tmp_path):
    with pytest.warns(UserWarning, match="2 of 60 rows"):
        mssc.study((BLOBS[0], [None, "", *BLOBS[1][2:]]), tmp_path, ks=3)
    assert pd.read_csv(tmp_path / "study-labels.csv")["row"].tolist() == list(range(2, 60))


def test_landscape_averages_the_distances_of_all_criteria(landscape):
    assert len(landscape.names) == 37 and landscape.problems.empty
    for a, b in product(["optimum", "truth"], ["single-link", "cluto-H2", "graph-cosine"]):
        indices = [metrics.adjusted_rand_score(found[a], found[b]) for found in landscape.partitions.values()]
        assert landscape.distances.loc[a, b] == pytest.approx(1 - np.mean(indices))
    costs = landscape.runs.pivot(index="criterion", columns="dataset", values="cost")
    assert costs.loc["optimum"].tolist() == pytest.approx(costs.min().tolist())
    assert 0 < landscape.stress < 0.1 and landscape.maps.filter(regex="_[xy]$").notna().all(axis=None)


def test_groups_are_those_of_complete_link(landscape):
    view = landscape.view(distance="vi", n_groups=4)
    D, groups = view.distances, [[name] for name in view.names if name != "truth"]
    while len(groups) > 4:
        merges = [(a, b) for a, b in product(groups, groups) if a < b]
        a, b = min(merges, key=lambda pair: max(D.at[x, y] for x, y in product(*pair)))
        groups = [group for group in groups if group not in (a, b)] + [a + b]
    assert sorted(map(sorted, groups)) == sorted(map(sorted, view.groups.values()))
    for leader, members in view.groups.items():
        assert D.loc[leader, members].sum() == pytest.approx(D.loc[members, members].sum().min())


def test_added_clusterers_get_k_and_a_failure_loses_nothing_else(tmp_path):
    added = {"birch": Birch(n_clusters=9), "dbscan": DBSCAN(eps=2), "fussy": Fussy()}
    added["piped"] = make_pipeline(PCA(2), GaussianMixture())
    result = mssc.landscape({"iris": IRIS, "blobs": BLOBS}, tmp_path, criteria=[29], clusterers=added)
    assert result.names == ["k-means", *added, "truth"] and added["birch"].n_clusters == 9
    assert set(result.runs.query("criterion in ['birch', 'piped']")["clusters"]) == {3}
    assert result.problems[["dataset", "criterion"]].to_numpy().tolist() == [["iris", "fussy"]]
    on_blobs = metrics.adjusted_rand_score(BLOBS[1], BLOBS[0][:, 0] > 4)
    assert result.distances.loc["fussy", "truth"] == pytest.approx(1 - on_blobs)
    assert MARKUP in Page(tmp_path / "landscape.html").text


def test_landscape_drops_incomplete_columns_and_needs_no_classes(tmp_path):
    table = pd.DataFrame(BLOBS[0], columns=["x", "y"]).assign(z=[np.nan] + [0.5, 0.7] * 29 + [0.1])
    table.to_csv(tmp_path / "holes.csv", index=False)
    with pytest.warns(mssc.ReadWarning, match="'z'"):
        result = mssc.landscape(tmp_path / "holes.csv", tmp_path, k=3, criteria=FEW)
    assert result.datasets["holes"].X.shape == (60, 2)
    assert "truth" not in result.names and len(result.groups) == 1 and result.stress == 0


def test_synthetic_paths_start_together_and_part(tmp_path):
    result = mssc.landscape(out=tmp_path, synthetic=True, criteria=["k-means", "single-link", "ward-link"])
    spread = result.paths.groupby(["experiment", "step"])["mean_distance"].mean()
    assert len(spread) == 24 and spread["separation", 1] == 0 and spread["separation", 12] > 0.5
    sizes = [np.bincount(data.truth).tolist() for data in experiments.generate(0)[12:]]
    assert sizes[0] == [200, 200, 200] and sizes[-1] == [200, 10, 10]
    assert (tmp_path / "landscape-thinning.png").exists()


def test_the_thread_count_changes_no_partition(landscape):
    again = mssc.landscape({"iris": IRIS}, n_threads=1).partitions["iris"]
    assert all(np.array_equal(labels, again[name]) for name, labels in landscape.partitions["iris"].items())


@pytest.mark.skipif(sys.platform == "win32", reason="os.kill ends the process there")
def test_control_c_keeps_the_finished_jobs(tmp_path):
    with pytest.raises(KeyboardInterrupt) as stop:
        mssc.landscape(
            [IRIS, BLOBS], tmp_path, criteria="linkage", clusterers=[PressesControlC()], n_threads=1
        )
    statuses = stop.value.result.runs.query("criterion == 'ward-link'")["status"]
    assert statuses.tolist() == ["done", "unfinished"]
    assert "unfinished" in Page(tmp_path / "landscape.html").text


@pytest.mark.parametrize("command", [["study", "-k", "3"], ["landscape", "--criteria", "linkage,29"]])
def test_names_stay_text_in_a_self_contained_report(command, tmp_path):
    classes = np.array([MARKUP, FORMULA, "plain"])[BLOBS[1]]
    stems = [FORMULA, "a&b" if sys.platform == "win32" else MARKUP]
    files = [save(tmp_path / f"{stem}.csv", BLOBS[0], classes) for stem in stems]
    assert main([*command, *files, "-o", str(tmp_path / "out")]) == 0
    page = Page(tmp_path / "out" / f"{command[0]}.html")
    assert all(stem in page.text for stem in stems)
    assert {link.split(",")[0].split("-")[0] for link in page.links} == {"data:image/png;base64", "#part"}
    texts = [path.read_text("utf-8").splitlines() for path in (tmp_path / "out").glob("*.csv")]
    cells = {cell for text in texts for row in csv.reader(text) for cell in row}
    assert {"'" + FORMULA, MARKUP} <= cells and FORMULA not in cells


def test_exit_codes_tell_of_failed_jobs_and_skipped_files(tmp_path, capsys):
    blobs, out = save(tmp_path / "blobs.csv", *BLOBS), ["-o", str(tmp_path / "out")]
    assert main(["study", blobs, "-k", "3,61", "--group", "drawn=blobs", "-v", *out]) == 1
    printed = capsys.readouterr()
    assert "drawn" in printed.out and "k 61, status failed" in printed.err and "3/3" in printed.err
    added = ["--criteria", "optimum", "--add", "sklearn.cluster.DBSCAN(eps=2)"]
    assert main(["landscape", blobs, str(tmp_path / "absent.csv"), *added, *out]) == 2
    assert "optimum, DBSCAN(eps=2)" in capsys.readouterr().out


def test_files_with_one_stem_stay_apart_and_no_input_is_overwritten(tmp_path):
    files = [save(tmp_path / f"study-scores.{suffix}", *BLOBS) for suffix in ("csv", "txt")]
    assert list(mssc.study(files, ks=3).datasets) == files
    with pytest.raises(ValueError, match="overwrite the input"):
        mssc.study(files, tmp_path)


@pytest.mark.parametrize(
    ("function", "data", "arguments", "message"),
    [
        ("study", [], {}, "no data set"),
        ("study", BLOBS[0], {}, "no classes"),
        ("study", (BLOBS[0], [0, 1]), {}, "one label for each"),
        ("study", BLOBS, {"groups": {"real": ["wine"]}}, "names 'wine'"),
        ("study", BLOBS, {"ks": [0]}, "at least 1"),
        ("study", BLOBS, {"gap": -1}, "gap"),
        ("landscape", BLOBS[0], {}, "give `k`"),
        ("landscape", BLOBS[0].tolist(), {"k": 61}, "^data 1: k = 61 is more than its 60 distinct rows$"),
        ("landscape", BLOBS, {"criteria": ["kmeans"]}, "has 'kmeans'"),
        ("landscape", BLOBS, {"distance": "rand"}, "distance must be"),
        ("landscape", BLOBS, {"clusterers": {"truth": DBSCAN()}}, "may not use"),
        ("landscape", np.zeros((10_001, 2)), {"k": 2}, "at most 10,000"),
    ],
)
def test_bad_input_names_its_cause(function, data, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(mssc, function)(data, **arguments)


def test_a_cluster_gives_the_same_answers(study, landscape, tmp_path):
    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        remote = mssc.landscape({"iris": IRIS, "blobs": BLOBS}, executor=client)
        file, before = save(tmp_path / "blobs.csv", *BLOBS), cluster.scheduler.n_tasks
        assert main(["study", file, "-o", str(tmp_path), "--scheduler", cluster.scheduler_address]) == 0
        assert (before, cluster.scheduler.n_tasks) == (72, 77)
    pd.testing.assert_frame_equal(remote.distances, landscape.distances)
    costs = study.scores.query("dataset == 'blobs'")["cost"].tolist()
    assert pd.read_csv(tmp_path / "study-scores.csv")["cost"].tolist() == pytest.approx(costs)


def test_the_functions_are_not_shadowed_and_need_no_extras():
    script = """import sys, mssc.studies.landscape.result, mssc.studies.truth.result
assert callable(mssc.study) and callable(mssc.landscape)
assert not {"matplotlib", "jinja2", "pymetis"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_pages_and_notebooks_open_with_the_conclusion_and_pages_say_how_they_were_made(tmp_path):
    file = save(tmp_path / "flowers.csv", IRIS[0][::3], IRIS[1][::3])
    options = {"reading": {"scale": "minmax"}, "random_state": 41}
    study = mssc.study(file, tmp_path, ks=[2, 3], **options)
    landscape = mssc.landscape(file, tmp_path, criteria=FEW, n_groups=2, **options)
    costs = study.runs.query("k == 3").set_index("kind")["cost"]
    assert f"costs {1 - costs['optimum'] / costs['truth']:.0%} less" in study.conclusion
    assert "2 groups" in landscape.conclusion
    for name, result in (("study", study), ("landscape", landscape)):
        page = Page(tmp_path / f"{name}.html")
        assert page.paragraphs[0] == Page(result._repr_html_()).paragraphs[0] == result.conclusion
        assert all(fact in page.text for fact in ("x0, x1, x2, x3", "minmax", "Seed41", "Versionmssc "))
