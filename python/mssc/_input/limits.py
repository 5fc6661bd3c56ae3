"""Sizes, capacities, fairness and outliers. The first three become ranges for sums of whole numbers."""

import hashlib
import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._result import InfeasibleError
from .arrays import check_amounts, check_labels
from .numbers import check_amount

Doubles = NDArray[np.float64]

MOST_GROUPS = 64
_GRID = 2.0**50  # the most that a load adds up to, so that all sums and their differences are exact


@dataclass(frozen=True, eq=False)
class Limits:
    """Cluster j's sum of column r of `loads` lies in `ranges[j, r]`, and `outliers` rows are in none."""

    loads: Doubles  # (n, R)
    ranges: Doubles  # (k, R, 2): the least and the most, which may be infinite
    names: tuple[str, ...]  # of the columns, for messages
    outliers: int
    needs: tuple[str, ...]  # the certificate's names for the conditions in use

    def __bool__(self) -> bool:
        return bool(self.names or self.outliers)

    def digest(self) -> bytes:
        """Empty without conditions."""
        if not self:
            return b""
        values = np.concatenate([[self.outliers, len(self.names)], self.ranges.ravel(), self.loads.ravel()])
        return hashlib.sha256((values + 0.0).astype("<f8").data).digest()

    def sums(self, labels: NDArray[Any]) -> Doubles:
        """(k, R), of labels that are -1 for the rows left out."""
        k = len(self.ranges)
        columns = [np.bincount(labels + 1, load, k + 1)[1:] for load in self.loads.T]
        return np.array(columns, np.float64).reshape(-1, k).T

    def breach(self, labels: NDArray[Any]) -> str | None:
        """What such labels do wrong, if anything."""
        if (left_out := np.count_nonzero(labels < 0)) != self.outliers:
            return f"leave out {left_out} rows, not {self.outliers}"
        sums = self.sums(labels)
        for cluster, column in np.argwhere((sums < self.ranges[..., 0]) | (sums > self.ranges[..., 1])):
            return f"break the limit on {self.names[column]} in cluster {cluster}"
        return None


@dataclass(frozen=True)
class _Column:
    name: str
    load: Doubles
    low: Doubles  # for each cluster
    high: Doubles


def asked_limits(
    size_min: Any, size_max: Any, balanced: Any, demand: Any, groups: Any, fairness: Any, outliers: Any
) -> dict[str, Any]:
    """A public call's arguments as one value, for `check_limits`."""
    return dict(locals())


def check_limits(
    weights: Doubles,
    k: int,
    size_min: Any = None,
    size_max: Any = None,
    balanced: Any = False,
    demand: Any = None,
    groups: Any = None,
    fairness: Any = None,
    outliers: Any = 0,
) -> Limits:
    """Raises InfeasibleError where counting shows that no clustering meets them."""
    n = len(weights)
    if not isinstance(balanced, bool | np.bool_):
        raise TypeError(f"balanced must be True or False, got {balanced!r}")
    sized = size_min is not None or size_max is not None
    if demand is not None and not sized:
        raise ValueError("demand needs size_min or size_max, which limit its sum in a cluster")
    if (groups is None) != (fairness is None):
        raise ValueError("groups and fairness need each other: the rows' groups, and how fair to be to them")
    present = n if sized or balanced or groups is not None else int(np.count_nonzero(weights))
    if k > present:
        rows = "rows" if present == n else "rows of positive weight"
        raise ValueError(f"k must be at most the number of {rows}, {present}, got {k}")
    left_out = _check_outliers(outliers, present)
    if present - left_out < k:
        raise InfeasibleError(
            f"leaving out {left_out} of {present} rows keeps {present - left_out}, too few for k={k} clusters"
        )
    if not (sized or balanced or left_out or groups is not None):
        return Limits(np.empty((n, 0)), np.empty((k, 0, 2)), (), 0, ())

    low, high = _check_sizes(size_min, size_max, k)
    columns = []
    if demand is not None:
        columns.append(_demand_column(check_amounts(demand, n, "demand"), low, high, left_out))
        low, high = np.zeros(k), np.full(k, np.inf)
    if balanced or (sized and demand is None):
        columns.append(_count_column(n, low, high, bool(balanced), left_out))
        low, high = columns[-1].low, columns[-1].high
    if groups is not None:
        columns += _fairness_columns(groups, fairness, n, low, high, left_out)
    used = {"sizes": sized or balanced, "demand": demand is not None, "fairness": groups is not None}
    return Limits(
        np.column_stack([column.load for column in columns]) if columns else np.empty((n, 0)),
        np.array([(column.low, column.high) for column in columns])
        .reshape(-1, 2, k)
        .transpose(2, 0, 1)
        .copy(),
        tuple(column.name for column in columns),
        left_out,
        tuple(name for name, on in (used | {"outliers": left_out}).items() if on),
    )


def _check_outliers(outliers: Any, n: int) -> int:
    amount = check_amount(outliers, "outliers", 0)
    if amount < 1:
        return math.floor(amount * n + 0.5)
    if not isinstance(outliers, Integral) and not amount.is_integer():
        raise ValueError(f"outliers must be a count of rows, or a share below 1, got {outliers}")
    return int(amount)


def _check_sizes(size_min: Any, size_max: Any, k: int) -> tuple[Doubles, Doubles]:
    def each(value: Any, name: str, default: float) -> Doubles:
        if value is None:
            return np.full(k, default)
        if isinstance(value, str) or np.ndim(value) == 0:
            return np.full(k, check_amount(np.asarray(value).item(), name, 0))
        if len(value) != k:
            raise ValueError(f"{name} must be one number or k={k} numbers, got {len(value)}")
        return np.array([check_amount(item, name, 0) for item in value])

    low, high = each(size_min, "size_min", 0.0), each(size_max, "size_max", np.inf)
    for j in np.flatnonzero(low > high):
        raise InfeasibleError(f"size_min {low[j]:.15g} exceeds size_max {high[j]:.15g}{_where(j, low, high)}")
    return low, high


def _where(cluster: Any, low: Doubles, high: Doubles) -> str:
    return "" if (low == low[0]).all() and (high == high[0]).all() else f" for cluster {cluster}"


def _count_column(n: int, low: Doubles, high: Doubles, balanced: bool, left_out: int) -> _Column:
    if balanced:
        least, most = (n - left_out) // len(low), -(-(n - left_out) // len(low))
        for j in np.flatnonzero((low > most) | (high < least)):
            sizes = " or ".join(map(str, sorted({least, most})))
            raise InfeasibleError(
                f"balanced clusters have {sizes} rows, but size_min is "
                f"{low[j]:.15g} and size_max is {high[j]:.15g}{_where(j, low, high)}"
            )
        low, high = np.maximum(low, least), np.minimum(high, most)
    return _summed("rows", np.ones(n), np.ceil(low), np.floor(high), left_out, 1)


def _demand_column(demand: Doubles, low: Doubles, high: Doubles, left_out: int) -> _Column:
    with np.errstate(over="ignore"):
        total = float(demand.sum())
        if total == math.inf:
            raise ValueError("demand adds up to more than double precision holds; scale it down")
        if total <= _GRID and (demand == np.floor(demand)).all():
            unit = max(1, int(np.gcd.reduce(demand.astype(np.int64))))
            return _summed(
                "demand", demand / unit, np.ceil(low / unit), np.floor(high / unit), left_out, unit
            )
        # Rounding moves each row by half a step at most, and the ranges allow for that: 0.1 + 0.2 fits 0.3.
        shift = math.frexp(_GRID)[1] - 1 - math.frexp(total)[1]
        load, low, high = (np.rint(np.ldexp(values, shift)) for values in (demand, low, high))
    slack = len(demand) // 2 + 2
    return _summed("demand", load, low - slack, high + slack, left_out, math.ldexp(1, -shift))


def _summed(name: str, load: Doubles, low: Doubles, high: Doubles, left_out: int, unit: float) -> _Column:
    """Checks the ranges against the total, and narrows each to what the others leave."""

    def amount(value: Any) -> str:
        return f"{value * unit:,.10g}" + (" rows" if name == "rows" else "")

    k, ordered = len(low), np.sort(load)
    kept = len(load) - left_out
    least, most = ordered[:kept].sum(), ordered[left_out:].sum()
    whole = "there are" if name == "rows" else "the demand is"
    after = f" once {left_out} are left out" * bool(left_out)
    if high.sum() < least:
        raise InfeasibleError(
            f"the k={k} clusters can hold {amount(high.sum())} in all, but {whole} {amount(least)}{after}"
        )
    if low.sum() > most:
        raise InfeasibleError(
            f"the k={k} clusters need {amount(low.sum())} in all, but {whole} only {amount(most)}{after}"
        )
    if name == "demand" and ordered[kept - 1] > high.max():
        raise InfeasibleError(
            f"a demand of {amount(ordered[kept - 1])} exceeds the largest size_max, {amount(high.max())}",
            np.flatnonzero(load > high.max()),
        )
    for j in np.flatnonzero(np.maximum(low, ordered[0]) > high):
        raise InfeasibleError(
            f"a cluster needs at least {amount(max(low[j], ordered[0]))}, "
            f"but size_max allows only {amount(high[j])}{_where(j, low, high)}"
        )
    low = np.maximum(low, ordered[0])
    high = np.minimum(high, most - (low.sum() - low))
    if (low > high).any():
        raise InfeasibleError(
            f"non-empty clusters need {amount(low.sum())}, but {whole} only {amount(most)}{after}"
        )
    return _Column(name, load, np.maximum(low, least - (high.sum() - high)), high)


def _fairness_columns(
    groups: Any, fairness: Any, n: int, low: Doubles, high: Doubles, left_out: int
) -> list[_Column]:
    """A share s is the limit that a cluster's sum of [in the group] - s has one sign."""
    rho = check_amount(fairness, "fairness", 0)
    if not 0 < rho <= 1:
        raise ValueError(f"fairness must be above 0 and at most 1, got {fairness}")
    codes = check_labels(groups, n, "groups")
    counts = np.bincount(codes)
    if len(counts) > MOST_GROUPS:
        raise ValueError(
            f"groups has {len(counts):,} distinct values, and fairness takes at most {MOST_GROUPS}"
        )
    names = [repr(value) for value in np.asarray(groups)[np.unique(codes, return_index=True)[1]].tolist()]
    # Shares are multiples of 1 / steps, rounded outwards by more than their own error.
    steps = _GRID / 2 ** n.bit_length()
    least = np.maximum(np.floor(rho * counts / n * steps) - 1, 1)
    most = np.ceil(np.minimum(counts / n / rho, 1) * steps) + 1
    _count_fair_clusters(names, counts, least / steps, most / steps, low, high, left_out)
    if len(counts) == 2:  # one group's share decides the other's
        least, most = np.maximum(least, steps - most[::-1])[:1], np.minimum(most, steps - least[::-1])[:1]
    zero, free = np.zeros(len(low)), np.full(len(low), np.inf)
    columns = []
    for g in range(len(least)):
        name, member = f"the share of the group {names[g]}", steps * (codes == g)
        columns.append(_Column(name, member - least[g], zero, free))
        if most[g] < steps:
            columns.append(_Column(name, member - most[g], -free, zero))
    return columns


def _count_fair_clusters(
    names: list[str],
    counts: NDArray[Any],
    least: Doubles,
    most: Doubles,
    low: Doubles,
    high: Doubles,
    left_out: int,
) -> None:
    k, kept = len(low), int(counts.sum()) - left_out
    for g in np.flatnonzero(counts < k).tolist():
        raise InfeasibleError(
            f"each of the k={k} clusters needs a row of the group {names[g]}, which has only {counts[g]}"
        )
    sizes = np.arange(kept + 1)
    possible, fewest, greatest = sizes > 0, np.zeros(kept + 1), np.zeros(kept + 1)
    for count, floor, ceiling in zip(counts, least, most, strict=True):
        needed, allowed = np.ceil(floor * sizes), np.minimum(np.floor(ceiling * sizes), count)
        possible &= needed <= allowed
        fewest += needed
        greatest += allowed
    fair = np.append(sizes[possible & (fewest <= sizes) & (sizes <= greatest)], kept + 1)
    smallest = fair[np.searchsorted(fair, low).clip(max=len(fair) - 1)]
    for j in np.flatnonzero(smallest > np.minimum(high, kept)):
        raise InfeasibleError(
            f"no cluster of {max(low[j], 1):.0f} to {min(high[j], kept):.0f} rows "
            "has the shares that fairness asks for"
        )
    if smallest.sum() > kept:
        raise InfeasibleError(
            f"a cluster with the shares that fairness asks for has at least {smallest.min():,} rows, "
            f"so k={k} need {smallest.sum():,}, but there are only {kept:,}"
        )
    for g, needed in enumerate(np.ceil(np.outer(least, smallest)).sum(axis=1)):
        if needed > counts[g]:
            raise InfeasibleError(
                f"fair clusters need {needed:,.0f} rows of the group {names[g]}, which has only {counts[g]:,}"
            )
