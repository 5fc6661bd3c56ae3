"""The paper's two synthetic experiments, and the paths that the criteria take through them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.linalg import orthogonal_procrustes

from ..._input.points import hold_points
from ..data import Data
from .distances import Partitions, distance_matrix
from .scaling import sammon

STEPS = 12
SIZE = 200  # points in each Gaussian of unit variance, before thinning
# An equilateral triangle of side 1, placed so that its corners lie in different directions from the origin.
ANGLES = np.radians([45, 165, 285])
TRIANGLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]) / np.sqrt(3)
CENTER = 10.0
# At each step: the distance between the means, and the size of the second and third Gaussians.
EXPERIMENTS = {
    "separation": [(side, SIZE) for side in np.linspace(12, 1, STEPS)],
    "thinning": [(5.0, round(size)) for size in np.linspace(SIZE, 10, STEPS)],
}


def step_name(experiment: str, step: int) -> str:
    return f"synthetic/{experiment}/{step}"


def generate(seed: int) -> list[Data]:
    """All steps share one draw of the noise, so that only the experiment moves a criterion."""
    noise = np.random.default_rng(seed).normal(size=(3, SIZE, 2))
    sets = []
    for experiment, steps in EXPERIMENTS.items():
        for step, (side, size) in enumerate(steps, 1):
            clouds, sizes = CENTER + side * TRIANGLE[:, None] + noise, [SIZE, size, size]
            X = hold_points(np.vstack([cloud[:n] for cloud, n in zip(clouds, sizes, strict=True)]))
            sets.append(
                Data(step_name(experiment, step), X, np.repeat([0, 1, 2], sizes), np.arange(sum(sizes)))
            )
    return sets


def paths(partitions: Mapping[str, Partitions], names: Sequence[str], distance: str) -> pd.DataFrame:
    """Each criterion's place at each step, and its mean distance from the others there."""
    tables = []
    for experiment in EXPERIMENTS:
        # Backwards from the most spread step, each map starting from the last and turned to face it.
        previous = pd.DataFrame(np.nan, names, ["x", "y"])
        for step in range(STEPS, 0, -1):
            found = partitions[step_name(experiment, step)]
            present = [name for name in names if name in found]
            D = distance_matrix(found, present, distance)
            start = previous.loc[present].fillna(0).to_numpy()
            points = sammon(D, start if start.any() else None)
            if start.any():
                points = points @ orthogonal_procrustes(points, start)[0]
            previous.loc[present] = points
            place = {"x": points[:, 0], "y": points[:, 1], "mean_distance": D.sum(1) / max(1, len(D) - 1)}
            keys = {"experiment": experiment, "step": step, "criterion": present}
            tables.append(pd.DataFrame(keys | place))
    return pd.concat(tables).sort_values(["experiment", "step"], kind="stable", ignore_index=True)
