"""Branching trees and subsets: from the bounds of nodes to a bound on every clustering."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from .._certificate import Certificate, Evidence, Part, Tree
from .arrays import Arrays, Ints, integers, reals, require, table
from .center import center_bound
from .groups import Groups, components, pool
from .line import line_bound
from .problem import Problem
from .rounding import TINY, UNDERFLOW, after_moving, gamma
from .sdp import sdp_bound
from .spectrum import spectral_bound

_WHOLE_SHARE = 2**30
_OVERSTATED = 1.01  # the solver's claims and this checker's figures differ by rounding only


def proven_bound(problem: Problem, certificate: Certificate) -> float:
    """The greater of the tree's bound and the sum of the parts'."""
    bound = _tree_bound(problem, certificate.tree)
    if not certificate.parts:
        return bound
    groups, parts = _split(problem, certificate)
    total = math.fsum(_tree_bound(own, part.tree) for own, part in parts)
    return max(bound, _with_groups(problem, groups, total * (1 - gamma(8))))


def checked_claims(problem: Problem, certificate: Certificate) -> Certificate:
    """The certificate with no claim above what its evidence proves. One that is far above is an error."""

    def lowered(own: Problem, tree: Tree) -> Tree:
        evidence = {}
        for node, bound in _node_bounds(own, tree):
            if node is not None and (each := tree.evidence.get(node)):
                require(
                    each.bound <= _OVERSTATED * bound + UNDERFLOW, "it claims more than its evidence proves"
                )
                evidence[node] = replace(each, bound=min(each.bound, bound - UNDERFLOW))
        return replace(tree, evidence=evidence)

    parts = tuple(
        replace(part, tree=lowered(own, part.tree)) for own, part in _split(problem, certificate)[1]
    )
    return replace(certificate, tree=lowered(problem, certificate.tree), parts=parts)


def _split(problem: Problem, certificate: Certificate) -> tuple[Groups, Iterator[tuple[Problem, Part]]]:
    """The points that the parts divide, and each part with its problem.

    For fixed centers the cost is linear in the weights, so the bounds add up if no weight is overspent.
    """
    groups, whole = Groups(problem.X, problem.weights), problem
    if shared := any(part.shares is not None for part in certificate.parts):
        group = components(
            len(problem.X), np.concatenate([problem.must_link, _merges(problem, certificate.tree)])
        )
        groups = pool(problem.X, problem.weights, group)
        whole = Problem(
            groups.points, groups.weights, problem.must_link[:0], group[problem.cannot_link], problem.k
        )
        require(len(whole.X) >= problem.k, "its merges leave too few groups")

    def parts() -> Iterator[tuple[Problem, Part]]:
        spent = np.zeros(len(whole.X), np.int64)
        for part in certificate.parts:
            rows = integers(part.rows, "the rows of a part", 0, len(spent))
            require(len(rows) and (np.diff(rows) > 0).all(), "the rows of a part must ascend")
            shares = (
                integers(part.shares, "shares", 1, _WHOLE_SHARE + 1, size=len(rows))
                if shared
                else _WHOLE_SHARE
            )
            spent[rows] += shares
            require(spent[rows].max() <= _WHOLE_SHARE, "its parts overlap")
            own = whole.restricted(rows)
            yield replace(own, weights=np.maximum(own.weights * (shares / _WHOLE_SHARE), TINY)), part

    return groups, parts()


def _tree_bound(problem: Problem, tree: Tree) -> float:
    """The least bound of any leaf. Each branch has both children, so the leaves cover every clustering."""
    least = math.inf
    for node, bound in _node_bounds(problem, tree):
        if node is None:
            return 0.0
        least = min(least, bound)
    return least


def _node_bounds(problem: Problem, tree: Tree) -> Iterator[tuple[int | None, float]]:
    """The nodes that the leaves rely on, with what their evidence proves. None stands for no evidence."""
    n = len(problem.X)
    root = np.concatenate([problem.must_link, _merges(problem, tree)])
    branches = _branches(tree, n)
    group = components(n, root)
    if group.max() < problem.k:
        yield 0, pool(problem.X, problem.weights, group).constant
        return
    relied_on = _relied_on(tree, branches)
    if None in relied_on:
        yield None, 0.0
    for node in filter(relied_on.__contains__, tree.evidence):
        together, apart = _decisions(branches, node)
        group = components(n, np.concatenate([root, together]))
        links = group[np.concatenate([problem.cannot_link, apart])]
        yield node, _node_bound(problem, group, links, tree.evidence[node])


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
    return _with_groups(problem, groups, between)


def _with_groups(problem: Problem, groups: Groups, between: float) -> float:
    """From a bound for the groups to one for the rows. Their weights are rounded sums, hence the factor."""
    return groups.constant + after_moving(between * (1 - gamma(len(problem.X) + 4)), groups.drift)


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
