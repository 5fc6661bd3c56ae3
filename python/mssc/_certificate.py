"""The proof of a lower bound, as plain values. docs/certificates.md says what they mean."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Evidence:
    """Why no clustering of one node costs less than `bound`."""

    bound: float  # the solver's claim, for the scaled problem; a checker recomputes it
    kind: str
    arrays: Mapping[str, NDArray[Any]]  # flat; each look-up may read from disk


@dataclass(frozen=True, eq=False)
class Tree:
    """Branching decisions, and evidence for the nodes whose bound some leaf relies on."""

    merges: NDArray[np.int32]  # (m, 2) equal rows that are treated as must-links
    branches: NDArray[np.int32]  # row t, (node, a, b), makes nodes 2t + 1 (together) and 2t + 2 (apart)
    evidence: dict[int, Evidence]  # by node; the root is 0


@dataclass(frozen=True, eq=False)
class Part:
    """A bound for some of the rows. The bounds of disjoint parts add up."""

    rows: NDArray[np.int32]  # ascending
    tree: Tree  # its row numbers are positions in `rows`


@dataclass(frozen=True, eq=False)
class Certificate:
    """A clustering and the evidence for a lower bound, which `mssc.verify` checks.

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

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file. A file already at `path` is replaced only once the new one is complete."""
        from ._storage.archive import write_certificate

        write_certificate(self, path)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Certificate":
        """Read a file that `save` wrote. It runs no code, and raises ValueError if the file is damaged."""
        from ._storage.archive import read_certificate

        return read_certificate(path)
