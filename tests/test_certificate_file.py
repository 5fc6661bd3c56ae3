import json
import pickle
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mssc
from solver_reference import assert_verifies, mixture, noise

STORED = Path(__file__).parent / "data"
BRANCHING = noise(30, 100), 4


def contents(certificate):
    def of_tree(tree):
        proofs = {
            node: (
                proof.bound,
                proof.kind,
                {name: (a.dtype, a.tobytes()) for name, a in proof.arrays.items()},
            )
            for node, proof in tree.evidence.items()
        }
        return tree.merges.tolist(), tree.branches.tolist(), proofs

    parts = [
        (part.rows.tolist(), np.array(part.shares).tolist(), of_tree(part.tree)) for part in certificate.parts
    ]
    trees = {"tree": of_tree(certificate.tree), "parts": parts}
    return {**vars(certificate), "labels": certificate.labels.tolist(), **trees}


@pytest.fixture(scope="module")
def branched():
    return mssc.solve(*BRANCHING, method="sdp")


def test_a_certificate_survives_a_file_and_a_pickle(branched, tmp_path):
    assert len(branched.certificate.tree.branches) > 0
    branched.certificate.save(tmp_path / "proof")
    loaded = mssc.Certificate.load(tmp_path / "proof")
    assert contents(loaded) == contents(branched.certificate)
    assert contents(pickle.loads(pickle.dumps(branched)).certificate) == contents(loaded)
    assert_verifies(*BRANCHING, replace(branched, certificate=loaded))
    assert [path.name for path in tmp_path.iterdir()] == ["proof"]


def test_evidence_beyond_its_share_of_memory_goes_to_disk(branched, tmp_path, monkeypatch):
    monkeypatch.setattr("mssc._run.state._MOST_EVIDENCE", 1000)
    spilled = mssc.solve(*BRANCHING, method="sdp").certificate
    assert not any(isinstance(proof.arrays, dict) for proof in spilled.tree.evidence.values())
    spilled.save(tmp_path / "proof")
    for copy in (spilled, pickle.loads(pickle.dumps(spilled)), mssc.Certificate.load(tmp_path / "proof")):
        assert contents(copy) == contents(branched.certificate)


def test_damage_anywhere_is_detected_or_harmless(tmp_path):
    certificate = mssc.solve(mixture(8, 2, 2), 2, method="center").certificate
    path = tmp_path / "proof"
    certificate.save(path)
    intact, refused = path.read_bytes(), 0
    for place in range(0, len(intact), 3):
        path.write_bytes(intact[:place] + bytes([intact[place] ^ 1 << place % 8]) + intact[place + 1 :])
        try:
            assert contents(mssc.Certificate.load(path)) == contents(certificate)
        except ValueError as error:
            refused += "damaged" in str(error)
    assert refused > len(intact) / 6


@pytest.mark.parametrize(
    ("index", "complaint"),
    [
        ({"version": 4}, "version 4; this mssc reads 1 to 3"),
        ({"version": 3, "needs": ["shares", "kernels"]}, "needs a later mssc, which knows kernels$"),
    ],
)
def test_a_later_file_is_refused_by_name(index, complaint, tmp_path):
    with zipfile.ZipFile(tmp_path / "proof", "w") as archive:
        archive.writestr("certificate.json", json.dumps({"format": "mssc-certificate"} | index))
    with pytest.raises(ValueError, match=complaint):
        mssc.Certificate.load(tmp_path / "proof")


def test_a_failed_save_leaves_the_old_file(branched, tmp_path):
    (tmp_path / "proof").write_text("old")
    with pytest.raises(ValueError, match="pickle"):
        replace(branched.certificate, labels=np.array([None])).save(tmp_path / "proof")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("version", "name"),
    [
        (1, "sdp"),
        (1, "center"),
        (1, "dp"),
        (1, "subsets"),
        (2, "triples"),
        (3, "sizes"),
        (3, "fair"),
        (3, "boxes"),
        (3, "follow"),
    ],
)
def test_files_of_every_version_verify_and_resume(version, name, tmp_path):
    """Never regenerate these files: users have ones like them."""
    problem = json.loads((STORED / f"version{version}.json").read_text())[name]
    claimed = problem.pop("lower_bound")
    certificate = mssc.Certificate.load(STORED / f"version{version}-{name}.mssc")
    proven = mssc.verify(certificate=certificate, **problem)
    assert claimed * (1 - 1e-7) <= proven.lower_bound <= proven.objective
    path = shutil.copy(STORED / f"version{version}-{name}.mssc", tmp_path)
    kept = mssc.solve(**problem, checkpoint=path, time_limit=0)
    assert kept.lower_bound >= claimed * (1 - 1e-7)
    kept.certificate.save(path)
    finished = mssc.solve(**problem, checkpoint=path)
    assert finished.status == "optimal"
    for result in (kept, finished):
        assert_verifies(result=result, **problem)


@pytest.mark.parametrize(
    ("X", "k", "method"), [(*BRANCHING, "sdp"), ((noise(20, 2, seed=147) * 10).round(), 3, "center")]
)
def test_a_checkpoint_carries_a_solve_across_calls(X, k, method, tmp_path):
    X = np.r_[X[:4], X[3:], X[-1:]]  # a row of weight zero, and equal rows that the search merges
    problem = {"sample_weight": np.r_[1, 1, 1, 0, np.ones(len(X) - 6), 0.5, 0.5]}
    whole = mssc.solve(X, k, method=method, **problem)
    steps = []
    while not steps or steps[-1].status == "node_limit":
        steps.append(mssc.solve(X, k, method=method, node_limit=1, checkpoint=tmp_path / "run", **problem))
        assert contents(mssc.Certificate.load(tmp_path / "run")) == contents(steps[-1].certificate)
        assert len(steps) < 20 * whole.nodes
    assert len(steps) > 1
    assert sorted(bounds := [step.lower_bound for step in steps]) == bounds
    assert steps[-1].objective == pytest.approx(whole.objective, rel=1e-4)
    again = mssc.solve(X, k, checkpoint=tmp_path / "run", **problem)
    assert (again.status, again.nodes, again.method) == ("optimal", 0, method)
    assert_verifies(X, k, again, **problem)


@pytest.mark.parametrize(
    "change", [{"k": 2}, {"X": mixture(20, 2, 3) * 2}, {"sample_weight": [2] * 20}, {"must_link": [(0, 1)]}]
)
def test_a_checkpoint_for_another_problem_is_refused_and_untouched(change, tmp_path):
    problem = {"X": mixture(20, 2, 3), "k": 3, "checkpoint": tmp_path / "run"}
    mssc.solve(**problem)
    before = problem["checkpoint"].read_bytes()
    with pytest.raises(ValueError, match="is for other data"):
        mssc.solve(**problem | change)
    assert problem["checkpoint"].read_bytes() == before


@pytest.mark.parametrize("damage", [lambda data: data[:-30], lambda data: b"", lambda data: b"x,y\n1,2\n"])
def test_a_damaged_checkpoint_is_refused_and_untouched(damage, branched, tmp_path):
    path = tmp_path / "run"
    branched.certificate.save(path)
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(ValueError, match=r"checkpoint.*damaged"):
        mssc.solve(*BRANCHING, checkpoint=path)
    assert path.read_bytes() == damaged


def restated(tree, factor):
    return replace(
        tree, evidence={node: replace(e, bound=e.bound * factor) for node, e in tree.evidence.items()}
    )


@pytest.mark.parametrize("name", ["sdp", "center", "dp", "subsets"])
def test_a_checkpoint_is_believed_only_as_far_as_its_evidence_goes(name, tmp_path):
    problem = json.loads((STORED / "version1.json").read_text())[name]
    del problem["lower_bound"]
    honest, path = mssc.Certificate.load(STORED / f"version1-{name}.mssc"), tmp_path / "run"

    def resume(factor):
        parts = tuple(replace(part, tree=restated(part.tree, factor)) for part in honest.parts)
        replace(honest, tree=restated(honest.tree, factor), parts=parts).save(path)
        return mssc.solve(**problem, checkpoint=path, time_limit=0)

    assert resume(1.001).lower_bound <= mssc.verify(certificate=honest, **problem).lower_bound * (1 + 1e-12)
    with pytest.raises(ValueError, match="claims more than its evidence proves"):
        resume(100)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"branches": [(0, 0, 10**9)]}, "row that does not exist"),
        ({"branches": [(0, -1, 2)]}, "must lie between"),
        ({"branches": [(3, 0, 1)]}, "node that does not exist"),
        ({"branches": [(0, 0, 1), (0, 1, 2)]}, "splits a node twice"),
        ({"merges": [(0, 1)]}, "rows that differ"),
    ],
)
def test_a_checkpoint_with_a_malformed_tree_is_refused(change, complaint, branched, tmp_path):
    arrays = {name: np.array(rows, np.int32) for name, rows in change.items()}
    replace(branched.certificate, tree=replace(branched.certificate.tree, evidence={}, **arrays)).save(
        tmp_path / "run"
    )
    with pytest.raises(ValueError, match=complaint):
        mssc.solve(*BRANCHING, checkpoint=tmp_path / "run")


def test_branches_that_contradict_each_other_leave_empty_nodes(tmp_path):
    X, path = noise(4, 2), tmp_path / "run"
    plain = mssc.solve(X, 3)
    branches = np.array([(0, 0, 1), (1, 0, 1), (3, 2, 3), (2, 2, 2)], np.int32)
    replace(plain.certificate, tree=replace(plain.certificate.tree, branches=branches, evidence={})).save(
        path
    )
    resumed = mssc.solve(X, 3, checkpoint=path)
    assert (resumed.status, resumed.objective) == ("optimal", pytest.approx(plain.objective))
    assert_verifies(X, 3, resumed)


def test_a_checkpoint_that_cannot_be_written(tmp_path):
    folder, X = tmp_path / "folder", noise(200, 20)
    with pytest.raises(FileNotFoundError, match="run"):
        mssc.solve(X, 5, checkpoint=folder / "run")
    folder.mkdir()

    def lose_the_disk(progress):
        return folder.exists() and folder.rename(tmp_path / "gone")

    with pytest.warns(RuntimeWarning, match="could not write the checkpoint"):
        assert mssc.solve(X, 5, checkpoint=folder / "run", callback=lose_the_disk).status == "interrupted"


KILLED_MID_SOLVE = """
import os, signal, sys, numpy, mssc, mssc._run.checkpoint, mssc._run.search
mssc._run.checkpoint._LEAST_INTERVAL = 0
mssc._run.search.TICK = 0.01

def die_once_the_file_has_grown(progress):
    if len(mssc.Certificate.load("run").tree.branches) > int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)

# The limit leaves work to resume, however late the callback comes.
X = numpy.load("X.npy")
mssc.solve(X, 4, checkpoint="run", n_threads=1, node_limit=8, callback=die_once_the_file_has_grown)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGKILL")
def test_a_killed_solve_resumes(tmp_path):
    path, X, k = tmp_path / "run", noise(60, 10), 4
    np.save(tmp_path / "X.npy", X)
    splits = 0
    for _ in range(2):
        assert (
            subprocess.run([sys.executable, "-c", KILLED_MID_SOLVE, str(splits)], cwd=tmp_path).returncode
            == -9
        )
        splits = len(mssc.Certificate.load(path).tree.branches)
    killed, resumed = mssc.Certificate.load(path), mssc.solve(X, k, checkpoint=path, n_threads=1)
    assert np.array_equal(resumed.certificate.tree.branches[:splits], killed.tree.branches)
    assert resumed.status == "optimal"
    assert resumed.nodes > 0
    assert resumed.objective == pytest.approx(mssc.solve(X, k, n_threads=1).objective, rel=1e-4)
    assert_verifies(X, k, resumed)
