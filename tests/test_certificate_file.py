import json
import pickle
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mssc
from mssc._certificate import Evidence
from mssc._run.tree import GrowingTree
from mssc._storage.spill import EvidenceStore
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

    parts = [(part.rows.tolist(), of_tree(part.tree)) for part in certificate.parts]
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


def test_only_evidence_that_a_leaf_relies_on_is_kept():
    rng = np.random.default_rng(0)
    tree, best = GrowingTree(EvidenceStore(0)), {}
    for step in range(300):
        leaves = [node for node in range(len(tree)) if tree.is_leaf(node)]
        if rng.random() < 0.15:
            tree.split(int(rng.choice(leaves)), 0, 1)
            continue
        node, bound = int(rng.choice(leaves)), step + rng.uniform(0, 60)
        tree.prove(node, Evidence(bound, "constant", {}))
        best[node] = max(bound, best.get(node, 0))
        needed = {max(tree.path(leaf), key=lambda node: best.get(node, 0)) for leaf in leaves}
        assert set(tree.evidence) == needed & set(best)
        assert tree.lower_bound == min(best.get(node, 0) for node in needed)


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


def test_a_later_version_is_refused_by_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "proof", "w") as archive:
        archive.writestr("certificate.json", json.dumps({"format": "mssc-certificate", "version": 3}))
    with pytest.raises(ValueError, match="version 3; this mssc reads 1 to 2"):
        mssc.Certificate.load(tmp_path / "proof")


def test_a_failed_save_leaves_the_old_file(branched, tmp_path):
    (tmp_path / "proof").write_text("old")
    with pytest.raises(ValueError, match="pickle"):
        replace(branched.certificate, labels=np.array([None])).save(tmp_path / "proof")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("version", "name"), [(1, "sdp"), (1, "center"), (1, "dp"), (1, "subsets"), (2, "triples")]
)
def test_files_of_every_version_keep_verifying(version, name):
    """Never regenerate these files: users have ones like them."""
    problem = json.loads((STORED / f"version{version}.json").read_text())[name]
    claimed = problem.pop("lower_bound")
    certificate = mssc.Certificate.load(STORED / f"version{version}-{name}.mssc")
    proven = mssc.verify(certificate=certificate, **problem)
    assert claimed * (1 - 1e-7) <= proven.lower_bound <= proven.objective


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


@pytest.mark.parametrize("kind", ["constant", "clique"])
def test_a_resumed_solve_names_the_relaxation_of_its_checkpoint(kind, branched, tmp_path):
    tree = branched.certificate.tree
    leaf = len(tree.branches) * 2
    others = {node: evidence for node, evidence in tree.evidence.items() if node != leaf}
    tree = replace(tree, evidence={leaf: Evidence(np.inf, kind, {})} | others)
    replace(branched.certificate, tree=tree).save(tmp_path / "run")
    assert mssc.solve(*BRANCHING, checkpoint=tmp_path / "run", node_limit=0).method == branched.method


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
import os, signal, sys, numpy, mssc, mssc._run.checkpoint, mssc._run.search, mssc._run.state
mssc._run.checkpoint._LEAST_INTERVAL = 0
mssc._run.search.TICK = mssc._run.state.TICK = 0.01

def die_once_the_file_has_grown(progress):
    if len(mssc.Certificate.load("run").tree.branches) > int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)

mssc.solve(numpy.load("X.npy"), 4, checkpoint="run", n_threads=1, callback=die_once_the_file_has_grown)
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
