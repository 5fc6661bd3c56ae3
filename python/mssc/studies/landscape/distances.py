"""Distances between partitions."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy.stats import entropy
from sklearn.metrics import adjusted_rand_score, mutual_info_score

Partitions = Mapping[str, np.ndarray]  # by criterion; clusters numbered in order of first appearance


def _variation_of_information(a: np.ndarray, b: np.ndarray) -> float:
    return entropy(np.bincount(a)) + entropy(np.bincount(b)) - 2 * mutual_info_score(a, b)


DISTANCES = {"ari": lambda a, b: 1 - adjusted_rand_score(a, b), "vi": _variation_of_information}
TITLES = {"ari": "1 - adjusted Rand index", "vi": "variation of information (nats)"}


def distance_matrix(partitions: Partitions, names: Sequence[str], distance: str) -> np.ndarray:
    """The distance between each two of the named partitions; NaN for a name that has none."""
    distinct = {partitions[name].tobytes(): partitions[name] for name in names if name in partitions}
    D = np.pad(np.zeros((len(distinct), len(distinct))), (0, 1), constant_values=np.nan)
    for (i, a), (j, b) in combinations(enumerate(distinct.values()), 2):
        D[i, j] = D[j, i] = DISTANCES[distance](a, b)
    position = {key: i for i, key in enumerate(distinct)}
    index = [position[partitions[name].tobytes()] if name in partitions else -1 for name in names]
    return D[np.ix_(index, index)]


def comparable(sets: Sequence[Partitions], names: Sequence[str]) -> list[str]:
    """The names to map: each two have run on a common data set. Those that ran most often come first."""
    runs = {name: {i for i, partitions in enumerate(sets) if name in partitions} for name in names}
    kept: list[str] = []
    for name in sorted(names, key=lambda name: -len(runs[name])):
        if all(runs[name] & runs[other] for other in [*kept, name]):
            kept.append(name)
    return [name for name in names if name in kept]
