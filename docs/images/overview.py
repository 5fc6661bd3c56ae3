"""Draws overview.png, the README's picture: python docs/images/overview.py"""

from pathlib import Path

from matplotlib.figure import Figure
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

import mssc

K = 12
X, _ = make_blobs(1500, centers=K, cluster_std=0.7, random_state=0)

# One default run of KMeans varies with its seed: show the median of eleven.
runs = sorted((KMeans(K, random_state=seed).fit(X) for seed in range(11)), key=lambda run: run.inertia_)
typical = runs[len(runs) // 2]
result = mssc.solve(X, K)
excess = typical.inertia_ / result.objective - 1

figure = Figure(figsize=(12, 3.8), dpi=120, layout="constrained")
left, middle, right = figure.subplots(1, 3)
mssc.plot.clusters(X, typical.labels_, centers=typical.cluster_centers_, ax=left)
mssc.plot.clusters(X, result, ax=middle)
for ax in (left, middle):
    ax.set(xlabel="", ylabel="", xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    ax.get_legend().remove()
left.set_title(f"KMeans, median of 11 seeds: cost {typical.inertia_:,.0f} (+{excess:.0%})")
middle.set_title(f"mssc: cost {result.objective:,.0f}, {result.status}")
mssc.plot.bounds(result, ax=right).set_title("The proof: the bound meets the cost")
figure.savefig(Path(__file__).with_suffix(".png"))
