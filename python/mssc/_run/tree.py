"""The record of a search tree while it grows."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from .._certificate import Evidence, Tree
from .._storage.spill import EvidenceStore


class GrowingTree:
    """Collects branches and evidence, and drops the evidence that no leaf relies on."""

    def __init__(self, store: EvidenceStore) -> None:
        self.merges: NDArray[np.int32] = np.empty((0, 2), np.int32)
        self.branches: list[tuple[int, int, int]] = []
        self.evidence: dict[int, Evidence] = {}
        self.revision = 0  # counts the changes
        self._store = store
        self._first_child: dict[int, int] = {}
        self._own = [0.0]  # for each node, the best bound of its own evidence
        self._proven = [0.0]  # the same, or the least over its children if that is more

    @property
    def lower_bound(self) -> float:
        return self._proven[0]

    def __len__(self) -> int:
        return len(self._own)

    def split(self, node: int, a: int, b: int) -> tuple[int, int]:
        """Add the two children of a leaf."""
        first = len(self)
        self._own += [0.0, 0.0]
        self._proven += [0.0, 0.0]
        self._first_child[node] = first
        self.branches.append((node, a, b))
        self.revision += 1
        return first, first + 1

    def path(self, node: int) -> Iterator[int]:
        """The node and its ancestors, up to the root."""
        while node:
            yield node
            node = self.branches[(node - 1) // 2][0]
        yield 0

    def bound(self, node: int) -> float:
        return max(self._proven[step] for step in self.path(node))

    def is_leaf(self, node: int) -> bool:
        return node not in self._first_child

    def prove(self, node: int, evidence: Evidence) -> None:
        if not evidence.bound > self.bound(node):
            return
        self.revision += 1
        self._drop(node)
        self.evidence[node] = self._store.keep(evidence)
        self._own[node] = self._proven[node] = evidence.bound
        for ancestor in list(self.path(node))[1:]:
            first = self._first_child[ancestor]
            below = min(self._proven[first], self._proven[first + 1])
            if below < self._own[ancestor]:
                break
            self._drop(ancestor)
            self._proven[ancestor] = below

    def _drop(self, node: int) -> None:
        if node in self.evidence:
            self._store.release(self.evidence.pop(node))

    def extend(self, branches: NDArray[np.int32], evidence: Iterable[tuple[int, Evidence]]) -> None:
        for node, a, b in branches.tolist():
            self.split(node, a, b)
        for node, proof in evidence:
            self.prove(node, proof)

    def adopt(self, tree: Tree) -> None:
        """Start from a finished record."""
        self.merges = tree.merges
        self.extend(tree.branches, tree.evidence.items())

    def bounds(self) -> NDArray[np.float64]:
        """What each node has proven, not counting its ancestors."""
        return np.array(self._proven)

    def branch_array(self) -> NDArray[np.int32]:
        return np.array(self.branches, np.int32).reshape(-1, 3)

    def snapshot(self) -> Tree:
        return Tree(self.merges, self.branch_array(), dict(self.evidence))
