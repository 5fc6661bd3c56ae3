"""The proof of a lower bound, as plain values and as a file. docs/certificates.md says what they mean."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._storage.archive import DAMAGE, Archive, write_archive
from ._storage.spill import Arrays, Keep

_FORMAT = "mssc-certificate"
_VERSION = 3  # each version only adds to the one before, so one reader serves all
_CONDITIONS = ("sizes", "demand", "fairness", "outliers")
# What a file may list under "needs".
_FEATURES = {"shares", "questions", "slabs", "follow", "neighbours", "remainder", "stability", *_CONDITIONS}
_SCALARS = {"k": int, "problem_hash": str, "x_exponent": int, "weight_exponent": int}
_OPTIONAL = {"terms_hash": str, "cost": float, "source": dict}


@dataclass(frozen=True, eq=False)
class Evidence:
    """Why no clustering of one node costs less than `bound`."""

    bound: float  # the solver's claim, for the scaled problem; a checker recomputes it
    kind: str
    arrays: Arrays  # flat; each look-up may read from disk


@dataclass(frozen=True, eq=False)
class Tree:
    """Branching decisions, and evidence for the nodes whose bound some leaf relies on."""

    merges: NDArray[np.int32]  # (m, 2) equal rows that are treated as must-links
    branches: NDArray[np.int32]  # row t, (node, a, b), makes nodes 2t + 1 (together) and 2t + 2 (apart)
    evidence: dict[int, Evidence]  # by node; the root is 0
    # A branch may ask instead whether row a is left out (1), or whether at most a clusters have their mean in
    # the box that the next b slabs make (2).
    questions: NDArray[np.int32] | None = None
    slabs: NDArray[np.float64] | None = None  # each row is an axis, then a low and a high face


NO_TREE = Tree(np.empty((0, 2), np.int32), np.empty((0, 3), np.int32), {})


@dataclass(frozen=True, eq=False)
class Part:
    """A bound for some of the root's groups, each with a share of its weight. The parts' bounds add up."""

    rows: NDArray[np.int32]  # ascending
    tree: Tree  # its row numbers are positions in `rows`
    shares: NDArray[np.int32] | None = None  # out of 2**30. None: `rows` are whole rows, not groups
    price: float = 0.0  # of leaving out a whole row, where there are outliers


@dataclass(frozen=True, eq=False)
class Remainder:
    """For sparse input: the trees speak of some columns only, and a bound for the others adds to theirs."""

    columns: NDArray[np.int32]  # those of the trees, ascending
    evidence: Evidence | None = None  # for the others; None if they are all zero
    x_exponent: int = 0  # of the others
    cost: float = 0.0  # of the labels, in all columns


@dataclass(frozen=True, eq=False)
class StabilityClaim:
    """Evidence for a radius: an SDP bound on the cost plus `charge` times the overlap with the labels."""

    tolerance: float
    charge: float  # in the scaled problem
    arrays: Arrays  # none if the problem has only one clustering


@dataclass(frozen=True, eq=False)
class Certificate:
    """A clustering and the evidence for a lower bound or a radius, which `mssc.verify` checks.

    `tree` and `parts` speak of the scaled problem: rows of weight zero removed, the data multiplied
    by 2**x_exponent and the weights by 2**weight_exponent.
    """

    labels: NDArray[np.int32] = field(repr=False)  # one for each input row; empty if none was found
    k: int
    problem_hash: str
    x_exponent: int
    weight_exponent: int
    tree: Tree = field(repr=False)
    parts: tuple[Part, ...] = field(default=(), repr=False)
    conditions: tuple[str, ...] = ()  # the kinds of limit that it speaks of
    terms_hash: str | None = field(default=None, repr=False)  # of all but the data
    cost: float | None = field(default=None, repr=False)  # of the labels; these two tell nearly equal data
    source: dict[str, Any] | None = field(default=None, repr=False)  # how the command read its file
    remainder: Remainder | None = field(default=None, repr=False)
    stability: StabilityClaim | None = field(default=None, repr=False)  # then it bounds no cost

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file. A file already at `path` is replaced only once the new one is complete."""
        trees = [self.tree, *(part.tree for part in self.parts)]
        index = {"format": _FORMAT, "version": _VERSION} | {name: getattr(self, name) for name in _SCALARS}
        needs = ["shares"] * any(part.shares is not None for part in self.parts)
        needs += ["questions"] * any(tree.questions is not None for tree in trees)
        needs += ["slabs"] * any(tree.slabs is not None for tree in trees)
        evidence = [each for tree in trees for each in tree.evidence.values()]
        needs += ["follow"] * any("follow" in each.arrays for each in evidence)
        needs += ["neighbours"] * any(each.kind == "neighbours" for each in evidence)
        if rest := self.remainder:
            needs.append("remainder")
            own = rest.evidence
            entry = own and {"kind": own.kind, "bound": own.bound, "arrays": list(own.arrays)}
            index["remainder"] = {"x_exponent": rest.x_exponent, "cost": rest.cost, "evidence": entry}
        if claim := self.stability:
            needs.append("stability")
            index["stability"] = vars(claim) | {"arrays": list(claim.arrays)}
        index["needs"] = [*needs, *self.conditions]
        index |= {name: value for name in _OPTIONAL if (value := getattr(self, name)) is not None}
        if any(part.price for part in self.parts):
            index["prices"] = [part.price for part in self.parts]
        index["trees"] = [
            [{"node": node, "kind": e.kind, "arrays": list(e.arrays)} for node, e in tree.evidence.items()]
            for tree in trees
        ]
        write_archive(path, index, self._arrays(trees))

    def _arrays(self, trees: list[Tree]) -> Iterator[tuple[str, NDArray[Any]]]:
        yield "labels", self.labels
        if rest := self.remainder:
            yield "columns", rest.columns
            if rest.evidence:
                yield from ((f"remainder/{name}", array) for name, array in rest.evidence.arrays.items())
        if claim := self.stability:
            yield from ((f"stability/{name}", array) for name, array in claim.arrays.items())
        for number, part in enumerate(self.parts, 1):
            yield f"{number}/rows", part.rows
            if part.shares is not None:
                yield f"{number}/shares", part.shares
        for number, tree in enumerate(trees):
            yield f"{number}/merges", tree.merges
            yield f"{number}/branches", tree.branches
            if tree.questions is not None:
                yield f"{number}/questions", tree.questions
            if tree.slabs is not None:
                yield f"{number}/slabs", tree.slabs
            yield f"{number}/bounds", np.array([evidence.bound for evidence in tree.evidence.values()], float)
            for node, evidence in tree.evidence.items():
                yield from ((f"{number}/{node}/{name}", array) for name, array in evidence.arrays.items())

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Certificate":
        """Read a file that `save` wrote. It runs no code, and raises ValueError if the file is damaged."""
        return read_certificate(path, lambda arrays: arrays)


def read_certificate(path: str | os.PathLike[str], keep: Keep) -> Certificate:
    with open(path, "rb") as file:
        try:
            with Archive(file) as archive:
                index = archive.index()
                if index["format"] != _FORMAT:
                    raise ValueError(f"its format is {index['format']!r}")
                if index["version"] not in range(1, _VERSION + 1):
                    refusal = f"has format version {index['version']!r}; this mssc reads 1 to {_VERSION}"
                elif unknown := sorted({*index["needs"]} - _FEATURES if index["version"] > 2 else ()):
                    refusal = f"needs a later mssc, which knows {', '.join(unknown)}"
                else:
                    return _read(archive, index, keep)
        except DAMAGE as error:
            refusal = f"is damaged or is not an mssc certificate ({error})"
    raise ValueError(f"{path} {refusal}")


def _read(archive: Archive, index: dict[str, Any], keep: Keep) -> Certificate:
    trees = [_read_tree(archive, number, entries, keep) for number, entries in enumerate(index["trees"])]
    shared = "shares" in index.get("needs", ())
    prices = index.get("prices", [0.0] * (len(trees) - 1))
    parts = tuple(
        Part(
            archive.integers(f"{i}/rows"),
            tree,
            archive.integers(f"{i}/shares") if shared else None,
            float(price),
        )
        for i, (tree, price) in enumerate(zip(trees[1:], prices, strict=True), 1)
    )
    scalars = {name: _field(index, name, kind) for name, kind in _SCALARS.items()}
    scalars |= {name: _field(index, name, kind) for name, kind in _OPTIONAL.items() if name in index}
    scalars["conditions"] = tuple(name for name in _CONDITIONS if name in index.get("needs", ()))
    if "remainder" in index.get("needs", ()):
        scalars["remainder"] = _read_remainder(archive, index["remainder"], keep)
    if "stability" in index.get("needs", ()):
        entry = index["stability"]
        arrays = keep({name: archive.array(f"stability/{name}") for name in entry["arrays"]})
        scalars["stability"] = StabilityClaim(
            _field(entry, "tolerance", float), _field(entry, "charge", float), arrays
        )
    return Certificate(labels=archive.integers("labels"), tree=trees[0], parts=parts, **scalars)


def _read_remainder(archive: Archive, entry: dict[str, Any], keep: Keep) -> Remainder:
    evidence = None
    if own := entry["evidence"]:
        arrays = {name: archive.array(f"remainder/{name}") for name in own["arrays"]}
        evidence = Evidence(_field(own, "bound", float), _field(own, "kind", str), keep(arrays))
    scalars = _field(entry, "x_exponent", int), _field(entry, "cost", float)
    return Remainder(archive.integers("columns"), evidence, *scalars)


def _read_tree(archive: Archive, number: int, entries: list[dict[str, Any]], keep: Keep) -> Tree:
    evidence = {}
    for entry, bound in zip(entries, archive.array(f"{number}/bounds"), strict=True):
        node = _field(entry, "node", int)
        arrays = {name: archive.array(f"{number}/{node}/{name}") for name in entry["arrays"]}
        evidence[node] = Evidence(float(bound), _field(entry, "kind", str), keep(arrays))
    questions = (
        archive.integers(f"{number}/questions") if f"{number}/questions.npy" in archive.NameToInfo else None
    )
    return Tree(
        archive.integers(f"{number}/merges", 2),
        archive.integers(f"{number}/branches", 3),
        evidence,
        questions,
        archive.array(f"{number}/slabs") if f"{number}/slabs.npy" in archive.NameToInfo else None,
    )


def _field(entry: dict[str, Any], name: str, kind: type) -> Any:
    if type(entry[name]) is not kind:
        raise ValueError(f"{name} is {entry[name]!r}")
    return entry[name]
