"""The record of the subset bound while it grows."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from .._certificate import Part, Tree
from .._storage.spill import EvidenceStore
from .tree import GrowingTree


class Parts:
    """Disjoint sets of rows, each with its proof."""

    def __init__(self, store: EvidenceStore) -> None:
        self.lower_bound = 0.0
        self._store = store
        self._parts: dict[int, tuple[Part, Fraction]] = {}  # with their bounds, by first row
        self._sum = Fraction()  # exact, however many parts come and go

    def __iter__(self) -> Iterator[Part]:
        return (part for part, _ in self._parts.values())

    def _within(self, rows: NDArray[np.int32]) -> list[int]:
        return [row for row in rows.tolist() if row in self._parts]

    def bound_within(self, rows: NDArray[np.int32]) -> float:
        return math.fsum(self._parts[row][1] for row in self._within(rows))

    def offer(self, rows: NDArray[np.int32], proof: Tree) -> None:
        """Put a proof in place of the parts inside `rows`, unless they prove more. No other may overlap."""
        tree = GrowingTree(self._store)
        tree.adopt(proof)
        part, bound = Part(rows, tree.snapshot()), Fraction(tree.lower_bound)
        inside = self._within(rows)
        gain = bound - sum(self._parts[row][1] for row in inside)
        if gain < 0:
            self._store.release_tree(part.tree)
            return
        for row in inside:
            self._store.release_tree(self._parts.pop(row)[0].tree)
        self._parts[int(rows[0])] = part, bound
        self._sum += gain
        self.lower_bound = math.nextafter(float(self._sum), 0)
