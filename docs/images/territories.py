"""Draws territories.png, the picture in docs/limits.md: python docs/images/territories.py"""

from pathlib import Path

from matplotlib.figure import Figure
from sklearn.datasets import make_blobs

import mssc

K = 8
X, _ = make_blobs([380, 170, 120, 80, 50], cluster_std=[2.2, 1.6, 1.5, 1.5, 1], random_state=3)

figure = Figure(figsize=(10, 4.6), dpi=100, layout="constrained")
for ax, balanced in zip(figure.subplots(1, 2), (False, True), strict=True):
    result = mssc.solve(X, K, balanced=balanced, gap=0.005)
    mssc.plot.clusters(X, result, ax=ax)
    for center, size in zip(result.centers, result.sizes, strict=True):
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": "grey"}
        ax.annotate(str(size), center, ha="center", va="center", bbox=box, zorder=10)
    ax.set(xlabel="", ylabel="", xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color="lightgrey")
    ax.get_legend().remove()
    ax.set_title(f"balanced={balanced}: cost {result.objective:,.0f}, within {result.gap:.1%} of the best")
figure.savefig(Path(__file__).with_suffix(".png"))
