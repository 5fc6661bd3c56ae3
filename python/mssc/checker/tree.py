"""Branching trees and subsets: from the bounds of nodes to a bound on every clustering."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from .._certificate import Evidence, Part, Tree
from .arrays import Arrays, Ints, integers, reals, require, table
from .center import center_bound
from .groups import Groups, components, pool
from .line import line_bound
from .problem import Problem
from .rounding import after_moving, gamma
from .sdp import sdp_bound
from .spectrum import spectral_bound


def parts_bound(problem: Problem, parts: Iterable[Part]) -> float:
    """Every clustering splits each part into at most k clusters, so the bounds of disjoint parts add up."""
    used = np.zeros(len(problem.X), bool)
    bounds = []
    for part in parts:
        rows = integers(part.rows, "the rows of a part", 0, len(used))
        require(len(rows) and (np.diff(rows) > 0).all(), "the rows of a part must ascend")
        require(not used[rows].any(), "its parts overlap")
        used[rows] = True
        bounds.append(tree_bound(problem.restricted(rows), part.tree))
    return math.fsum(bounds) * (1 - gamma(4))


def tree_bound(problem: Problem, tree: Tree) -> float:
    """The least bound of any leaf. Each branch has both children, so the leaves cover every clustering."""
    n = len(problem.X)
    root = np.concatenate([problem.must_link, _merges(problem, tree)])
    branches = _branches(tree, n)
    group = components(n, root)
    if group.max() < problem.k:
        return pool(problem.X, problem.weights, group).constant
    bound = math.inf
    for node in _relied_on(tree, branches):
        if node is None:
            return 0.0
        together, apart = _decisions(branches, node)
        group = components(n, np.concatenate([root, together]))
        links = group[np.concatenate([problem.cannot_link, apart])]
        bound = min(bound, _node_bound(problem, group, links, tree.evidence[node]))
    return bound


def _merges(problem: Problem, tree: Tree) -> Ints:
    """Some best clustering keeps equal, unconstrained rows together, if at least k groups remain."""
    merges = table(tree.merges, "merges", len(problem.X), 2)
    require((problem.X[merges[:, 0]] == problem.X[merges[:, 1]]).all(), "it merges rows that differ")
    named = np.zeros(len(problem.X), bool)
    named[problem.must_link] = named[problem.cannot_link] = True
    require(not named[merges].any(), "it merges a row that a constraint names")
    return merges


def _branches(tree: Tree, n: int) -> Ints:
    branches = table(tree.branches, "branches", 2**31, 3)
    parents = branches[:, 0]
    require((parents <= 2 * np.arange(len(parents))).all(), "it splits a node that does not exist yet")
    require(len(np.unique(parents)) == len(parents), "it splits a node twice")
    require((branches[:, 1:] < n).all(), "it branches on a row that does not exist")
    return branches


def _relied_on(tree: Tree, branches: Ints) -> set[int | None]:
    """For each leaf, the node on its path that claims most, or None. Claims only choose what is checked."""
    count = 2 * len(branches) + 1
    require(all(node in range(count) for node in tree.evidence), "it has evidence for an unknown node")
    claims = reals([float(e.bound) for e in tree.evidence.values()], "claimed bounds", infinite=True)
    claim: dict[int | None, float] = dict(zip(tree.evidence, claims.tolist(), strict=True))
    parents = branches[:, 0].tolist()
    best: list[int | None] = []
    for node in range(count):
        inherited = best[parents[(node - 1) // 2]] if node else None
        best.append(node if claim.get(node, -math.inf) > claim.get(inherited, -math.inf) else inherited)
    return {best[leaf] for leaf in set(range(count)).difference(parents)}


def _decisions(branches: Ints, node: int) -> tuple[Ints, Ints]:
    """The pairs of rows that are together, and those that are apart, on the path to a node."""
    steps: tuple[list[int], list[int]] = ([], [])
    while node:
        branch, side = divmod(node - 1, 2)
        steps[side].append(branch)
        node = int(branches[branch, 0])
    return branches[steps[0], 1:], branches[steps[1], 1:]


def _node_bound(problem: Problem, group: Ints, links: Ints, evidence: Evidence) -> float:
    require(evidence.kind in _KINDS, f"it has evidence of the unknown kind {evidence.kind!r}")
    if group.max() + 1 < problem.k or (links[:, 0] == links[:, 1]).any():
        return math.inf
    groups = pool(problem.X, problem.weights, group)
    between = _KINDS[evidence.kind](groups, links, problem.k, dict(evidence.arrays))
    require(not math.isnan(between), "its numbers are out of range")
    # The groups' weights are rounded sums, which changes every cost by at most this factor.
    return groups.constant + after_moving(between * (1 - gamma(len(group) + 4)), groups.drift)


def _clique_bound(groups: Groups, links: Ints, k: int, arrays: Arrays) -> float:
    """No k clusters keep k + 1 groups apart."""
    members = integers(arrays.get("points"), "points", 0, len(groups.weights), size=k + 1)
    inside = np.unique(np.sort(links[np.isin(links, members).all(axis=1)], axis=1), axis=0)
    require(len(inside) == k * (k + 1) // 2, "a clique has a pair without a cannot-link")
    return math.inf


# Each takes the groups, their cannot-links, k and the evidence, and bounds the cost of clustering the groups.
_KINDS: dict[str, Callable[[Groups, Ints, int, Arrays], float]] = {
    "constant": lambda *_: 0.0,
    "clique": _clique_bound,
    "spectral": spectral_bound,
    "dp": line_bound,
    "sdp": sdp_bound,
    "center": center_bound,
}
