"""Branching trees and subsets: from the bounds of nodes to a bound on every clustering."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from .._certificate import Certificate, Evidence, Part, Tree
from .arrays import Arrays, Ints, Reals, integers, reals, require, table
from .center import center_bound
from .groups import Groups, components
from .line import line_bound
from .neighbours import neighbour_bound
from .node import Node, make_node
from .problem import Problem
from .regions import Count, blur
from .rounding import TINY, UNDERFLOW, after_moving, gamma
from .sdp import sdp_bound
from .spectrum import spectral_bound

_WHOLE_SHARE = 2**30
_MERGES_AT_ONCE = 2**14  # so that their rows stay in the cache
_NONE = np.zeros(0, np.int64)
OVERSTATED = 1.01  # the solver's claims and this checker's figures differ by rounding only


def proven_bound(problem: Problem, certificate: Certificate) -> float:
    """The greater of the tree's bound and the sum of the parts'."""
    bound = _tree_bound(problem, certificate.tree)
    if not certificate.parts:
        return bound
    root, charges, parts = _split(problem, certificate)
    total = math.fsum(_tree_bound(own, part.tree) for own, part in parts) * (1 - gamma(8))
    if root.outliers:
        total += root.outliers.correction(charges * (1 + gamma(len(certificate.parts) + 8)))
    return max(bound, _with_groups(problem, root, total))


def checked_claims(problem: Problem, certificate: Certificate) -> Certificate:
    """The certificate with no claim above what its evidence proves. One that is far above is an error."""

    def lowered(own: Problem, tree: Tree) -> Tree:
        evidence = {}
        for node, bound in _node_bounds(own, tree):
            if node is not None and (each := tree.evidence.get(node)):
                require(
                    each.bound <= OVERSTATED * bound + UNDERFLOW, "it claims more than its evidence proves"
                )
                evidence[node] = replace(each, bound=min(each.bound, bound - UNDERFLOW))
        return replace(tree, evidence=evidence)

    parts = tuple(
        replace(part, tree=lowered(own, part.tree)) for own, part in _split(problem, certificate)[2]
    )
    return replace(certificate, tree=lowered(problem, certificate.tree), parts=parts)


def _split(problem: Problem, certificate: Certificate) -> tuple[Node, Reals, Iterator[tuple[Problem, Part]]]:
    """The points that the parts divide, their charges for leaving each out, and each part's problem.

    For fixed centers the cost is linear in the weights, so the bounds add up if no weight is overspent. The
    charges are complete once the parts have been gone through.
    """
    group, whole = np.arange(len(problem.X)), problem
    if shared := any(part.shares is not None for part in certificate.parts):
        group = components(
            len(group), np.concatenate([problem.must_link, _merges(problem, certificate.tree)])
        )
    require(shared or not (problem.outliers and certificate.parts), "under outliers its parts need shares")
    root = make_node(problem, group, _NONE.reshape(0, 2), _NONE, _NONE)
    assert root is not None  # nothing has been decided
    if shared:
        require(not root.is_empty(), "its merges leave too few groups")
        points, weights = root.groups.points, root.groups.weights
        whole = Problem(points, weights, root.links[:0], root.links, problem.k, root.loads, root.ranges)
    charges = np.zeros(len(whole.X))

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
            own = replace(own, weights=np.maximum(own.weights * (shares / _WHOLE_SHARE), TINY))
            if root.outliers:
                require(TINY < part.price < math.inf, "under outliers each part needs a price")
                extent = root.outliers.rows[rows] * (shares / _WHOLE_SHARE)
                charges[rows] += part.price * extent
                own = replace(own, price=float(part.price), extent=extent)
            yield own, part

    return root, charges, parts()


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
    branches = _branches(problem, tree)
    slabs = _slabs(problem, tree, branches)
    group = components(n, root)
    if group.max() < problem.k:
        whole = make_node(problem, group, root[:0], _NONE, _NONE)
        yield 0, whole.constant if whole else 0.0
        return
    relied_on = _relied_on(tree, branches)
    if None in relied_on:
        yield None, 0.0
    for number in filter(relied_on.__contains__, tree.evidence):
        path = _path(branches, number)
        yes, no = (branches[[branch for branch, side in path if side == own]] for own in (0, 1))
        (together, out), (apart, kept) = (
            (answered[answered[:, 3] == 0, 1:3], answered[answered[:, 3] == 1, 1]) for answered in (yes, no)
        )
        group = components(n, np.concatenate([root, together]))
        node = make_node(problem, group, apart, np.concatenate([kept, together[:, 0]]), out)
        counts = tuple(Count(slabs[t], int(branches[t, 1]), bool(side)) for t, side in path if t in slabs)
        if node and counts:
            node = replace(node, counts=counts, blur=blur(problem.X))
        yield number, _node_bound(problem, node, tree.evidence[number])


def _merges(problem: Problem, tree: Tree) -> Ints:
    """Some best clustering keeps equal, unconstrained rows together, if at least k groups remain."""
    merges = table(tree.merges, "merges", len(problem.X), 2)
    require(not (len(merges) and _has_conditions(problem)), "it merges rows under limits or outliers")
    for start in range(0, len(merges), _MERGES_AT_ONCE):
        rows = problem.X.take(merges[start : start + _MERGES_AT_ONCE].T, axis=0)
        require((rows[0] == rows[1]).all(), "it merges rows that differ")
    named = np.zeros(len(problem.X), bool)
    named[problem.must_link] = named[problem.cannot_link] = True
    require(not named[merges].any(), "it merges a row that a constraint names")
    return merges


def _has_conditions(problem: Problem) -> bool:
    return bool(problem.loads.size or problem.outliers or problem.price)


def _branches(problem: Problem, tree: Tree) -> Ints:
    """Rows of a node, two arguments and the kind of question."""
    branches = table(tree.branches, "branches", 2**31, 3)
    parents = branches[:, 0]
    require((parents <= 2 * np.arange(len(parents))).all(), "it splits a node that does not exist yet")
    require(len(np.unique(parents)) == len(parents), "it splits a node twice")
    given = np.zeros_like(parents) if tree.questions is None else tree.questions
    kinds = integers(given, "questions", 0, 3, size=len(parents))
    require((branches[kinds < 2, 1:] < len(problem.X)).all(), "it branches on a row that does not exist")
    require(
        problem.outliers or problem.price or 1 not in kinds, "its questions leave a row out without outliers"
    )
    return np.column_stack([branches, kinds])


def _slabs(problem: Problem, tree: Tree, branches: Ints) -> dict[int, Reals]:
    """The box of each branch that asks for a number of centers."""
    numbers, d = np.flatnonzero(branches[:, 3] == 2), problem.X.shape[1]
    most, sizes = branches[numbers, 1:3].T
    require(
        (most < problem.k).all() and ((sizes > 0) & (sizes <= d)).all(), "a branch on a box is out of range"
    )
    slabs = np.zeros((0, d + 2)) if tree.slabs is None else np.asarray(tree.slabs)
    require(slabs.dtype == float and slabs.shape == (sizes.sum(), d + 2), "slabs do not match the branches")
    require((np.abs(slabs[:, :d]) <= 2).all() and not np.isnan(slabs).any(), "slabs are out of range")
    return dict(zip(numbers.tolist(), np.split(slabs, sizes.cumsum())[:-1], strict=True))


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


def _path(branches: Ints, node: int) -> list[tuple[int, int]]:
    """The branches from the root to a node, each with 0 if the node answers yes and 1 if no."""
    steps = []
    while node:
        steps.append(divmod(node - 1, 2))
        node = int(branches[steps[-1][0], 0])
    return steps[::-1]


def _node_bound(problem: Problem, node: Node | None, evidence: Evidence) -> float:
    require(evidence.kind in _KINDS, f"it has evidence of the unknown kind {evidence.kind!r}")
    if node is None or node.is_empty():
        return math.inf
    between = _KINDS[evidence.kind](node, dict(evidence.arrays))
    require(not math.isnan(between), "its numbers are out of range")
    return _with_groups(problem, node, between)


def _with_groups(problem: Problem, node: Node, between: float) -> float:
    """From a bound for the groups to one for the rows. Their weights are rounded sums, hence the factor."""
    return node.constant + after_moving(between * (1 - gamma(len(problem.X) + 4)), node.groups.drift)


def _clique_bound(node: Node, arrays: Arrays) -> float:
    """No k clusters keep k + 1 groups apart."""
    k, links = node.k, node.links
    members = integers(arrays.get("points"), "points", 0, len(node.groups.weights), size=k + 1)
    inside = np.unique(np.sort(links[np.isin(links, members).all(axis=1)], axis=1), axis=0)
    require(len(inside) == k * (k + 1) // 2, "a clique has a pair without a cannot-link")
    require(
        not (node.outliers and node.outliers.open[members].any()), "a clique has a group that may be left out"
    )
    return math.inf


def _keeping_all(bound: Callable[[Groups, Ints, int, Arrays], float]) -> Callable[[Node, Arrays], float]:
    """A bound that ignores the limits stays true. One that ignores outliers does not."""

    def checked(node: Node, arrays: Arrays) -> float:
        require(node.outliers is None, "it has evidence that does not allow for outliers")
        return bound(node.groups, node.links, node.k, arrays)

    return checked


# Each bounds the cost of a node beyond its constant.
_KINDS: dict[str, Callable[[Node, Arrays], float]] = {
    "constant": lambda *_: 0.0,
    "clique": _clique_bound,
    "spectral": _keeping_all(spectral_bound),
    "dp": _keeping_all(line_bound),
    "neighbours": _keeping_all(neighbour_bound),
    "sdp": sdp_bound,
    "center": center_bound,
}
