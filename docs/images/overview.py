"""Draws overview.png, the README's picture: python docs/images/overview.py"""

from pathlib import Path

from matplotlib.figure import Figure
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

import mssc

K = 12
X, _ = make_blobs(1500, centers=K, cluster_std=0.7, random_state=0)


def typical(k: int) -> KMeans:
    """A default run of KMeans varies with its seed: take the median of eleven."""
    return sorted((KMeans(k, random_state=seed).fit(X) for seed in range(11)), key=lambda run: run.inertia_)[
        5
    ]


ks = range(8, 17)
results, runs = mssc.sweep(X, ks), {k: typical(k) for k in ks}
best, run = results[K], runs[K]

figure = Figure(figsize=(12, 3.9), dpi=120, layout="constrained")
left, middle, right = figure.subplots(1, 3)
mssc.plot.clusters(X, run.labels_, centers=run.cluster_centers_, ax=left)
mssc.plot.clusters(X, best, ax=middle)
for ax in (left, middle):
    ax.set(xlabel="", ylabel="", xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color="lightgrey")
    ax.get_legend().remove()
left.set_title(f"KMeans: cost {run.inertia_:,.0f}, {run.inertia_ / best.objective - 1:.0%} too high")
middle.set_title(f"mssc: cost {best.objective:,.0f}, proven {best.status}")
right.plot(ks, [runs[k].inertia_ for k in ks], "x:", color="grey", label="KMeans, median of 11 seeds")
mssc.plot.costs(results, ax=right).set_title("Cost against k")
figure.savefig(Path(__file__).with_suffix(".png"))
