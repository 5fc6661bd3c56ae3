"""The center bound under limits: the least over cases, which fix how many centers some regions hold."""

import math
from collections.abc import Iterator

import numpy as np

from .arrays import Arrays, Ints, Reals, integers, reals, require
from .boxes import Limits, Terms, greatest_gain, second_children
from .node import Node
from .regions import most_rent
from .rounding import gamma

_LARGEST = 1e100  # of any number, so that nothing overflows


def gains_by_case(node: Node, y: Reals, conflicts: Ints, arrays: Arrays) -> Iterator[tuple[Reals, float]]:
    """For each case its prices, and the most that all clusters gain. `y` is (m, r)."""
    (m, r), width = y.shape, node.loads.shape[1]
    require(width, "it has multipliers for limits that the problem lacks")
    flat = node.ranges.reshape(node.k, -1)
    _, firsts, sizes = np.unique(flat, axis=0, return_index=True, return_counts=True)
    ranges, sizes = node.ranges[np.sort(firsts)], sizes[np.argsort(firsts)]
    paths = _paths(y, node.k, arrays)
    trees = _trees(integers(arrays.get("boxes"), "boxes", -1, 2**31), len(paths) * len(sizes))
    leaves = [int((tree < 0).sum()) for tree in trees]
    splits = _pieces(arrays, "splits", [int(((tree >= 0) & (tree < r)).sum()) for tree in trees], ())
    shifts, multipliers = (
        _pieces(arrays, "shifts", leaves, (r,)),
        _pieces(arrays, "load_prices", leaves, (width,)),
    )
    all_prices = _pieces(arrays, "multipliers", [m] * len(paths), ())
    all_rents = _pieces(arrays, "rents", [len(counts) for _, counts in paths], ())
    absent = np.flatnonzero(node.outliers.out if node.outliers else [])
    coordinates, loads = np.ascontiguousarray(y.T), np.ascontiguousarray(node.loads.T)
    evidence = zip(trees, splits, shifts, multipliers, strict=True)
    for (regions, counts), prices, rents in zip(paths, all_prices, all_rents, strict=True):
        terms, parts = Terms(coordinates, node.groups.weights, prices, conflicts), [most_rent(rents, counts)]
        for size, own_ranges in zip(sizes.tolist(), ranges, strict=True):
            tree, *own = next(evidence)
            limits = Limits(absent, loads, own_ranges, *own)
            parts.append(size * greatest_gain(terms, tree, regions, -rents, limits))
        yield prices, math.fsum(parts) + gamma(4) * sum(map(abs, parts))


def _paths(y: Reals, k: int, arrays: Arrays) -> list[tuple[Reals, Reals]]:
    """For each case, the faces of the regions on its path, and the range of each one's number of centers."""
    counts = integers(arrays.get("counts", [-1]), "counts", -1, k)
    second, splits = second_children(counts), (counts >= 0).cumsum()
    shares = reals(arrays.get("regions", np.zeros(0)), "regions", size=splits[-1] * y.shape[1] * 2)
    shares, low, high = shares.reshape(-1, y.shape[1], 2), y.min(axis=0)[:, None], y.max(axis=0)[:, None]
    faces = np.select([shares < 0, shares > 1], [-np.inf, np.inf], low + shares.clip(0, 1) * (high - low))
    paths = []
    stack: list[tuple[int, list[int], list[tuple[int, int]]]] = [(0, [], [])]
    while stack:
        at, regions, ranges = stack.pop()
        if counts[at] < 0:
            paths.append((faces[regions], np.array(ranges, float).reshape(-1, 2)))
            continue
        regions = [*regions, splits[at] - 1]
        stack.append((second[at], regions, [*ranges, (counts[at] + 1, k)]))
        stack.append((at + 1, regions, [*ranges, (0, counts[at])]))
    return paths


def _trees(codes: Ints, count: int) -> list[Ints]:
    """Tree t ends where the leaves first outnumber the splits by t + 1."""
    surplus = np.maximum.accumulate(np.where(codes < 0, 1, -1).cumsum())
    require(len(codes) and surplus[-1] == count, "boxes must have a tree for each case and kind of cluster")
    return np.split(codes, surplus.searchsorted(np.arange(1, count)) + 1)


def _pieces(arrays: Arrays, name: str, lengths: list[int], shape: tuple[int, ...]) -> list[Reals]:
    values = reals(arrays.get(name), name, size=sum(lengths) * math.prod(shape))
    require((np.abs(values) < _LARGEST).all(), f"{name} is out of range")
    return np.split(values.reshape(sum(lengths), *shape), np.cumsum(lengths)[:-1])
