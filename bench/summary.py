"""The users' view of the records: a summary, and a short section for each kind of data."""

from collections.abc import Callable, Mapping

import pandas as pd

from proofs import KMEANS, SIZE, proven
from report import geometric_mean, header, number, percent, row, table

Runs = Mapping[str, pd.DataFrame]  # by section


def _share(passed: pd.Series) -> str:
    return f"{passed.sum()} of {len(passed)}"


def summary(runs: Runs) -> None:
    real, balanced = runs["real"], runs["balanced"]
    small = pd.concat([runs[name] for name in ("paper", "general", "planar")])
    raced = pd.concat([small, runs["untuned"], runs["mixtures"]])
    excess = raced["kmeans_cost"] / raced["cost"] - 1
    print(
        f"- **Real tables** of {real['n'].min():,.0f} to {real['n'].max():,.0f} rows: {_share(proven(real))} "
        f"are proven, and {(real['gap_30s'] < 0.01).sum()} are within 1% after 30 s.\n"
        f"- **Reference instances** from the literature: {_share(proven(small))} are proven, half of them "
        f"within {number(1000 * small['seconds'].median())} ms.\n"
        f"- **KMeans** costs over 0.01% more on {_share(excess > 1e-4)} instances, by up to "
        f"{excess.max():.1%}. "
        f"It costs that much less on {(excess < -1e-4).sum() or 'none'}.\n"
        f"- **Equal sizes**: {_share(proven(balanced))} reference instances are proven, and "
        f"{(balanced['gap'] <= 0.01).sum()} are within 1%.\n"
        "- **Slow**: many clusters in many dimensions, and data without structure. See "
        "[below](#where-mssc-is-slow)."
    )


def _real(runs: Runs) -> None:
    real, untuned, growth = runs["real"], runs["untuned"], runs["growth"]
    print(
        "One solve each, for up to 120 s, or 30 s if the gap is then over 0.1%. `verify` has one thread, and"
    )
    print(f"confirms {_share(real['verified_gap'] <= real['gap'] + 1e-7)} bounds.")
    shown = real.assign(**{name: percent(real[name]) for name in ("gap_5s", "gap")})
    table(
        shown, **SIZE, gap_5s="Gap at 5 s", gap="At the end", seconds="Seconds", verify_seconds="`verify` (s)"
    )
    print(
        f"\nWith every default, {len(untuned)} further tables on which nothing was tuned return within "
        f"{untuned['seconds'].max():.0f} s: {proven(untuned).sum()} proven, and the rest within "
        f"{untuned['gap'].max():.2%}."
    )
    times = [
        f"{run.name} to {run.wanted:.0%} in {run.seconds:.0f} s ({run.tenth_seconds:.1f} s)"
        for run in growth.itertuples()
    ]
    print(f"Whole tables, and in brackets a tenth of their rows: {'; '.join(times)}.")


def _records(runs: Runs) -> None:
    planar, mixtures = runs["planar"], runs["mixtures"]
    suites = {
        "Real and artificial sets of Bautista, Hrga, Povh and Zhao": runs["paper"],
        "UCI and UCR sets of Piccialli, Sudoso and Wiegele": runs["general"],
        "With links, of Piccialli, Russo Russo and Sudoso (KMeans ignores them)": runs["constrained"],
        "TSPLIB cities, k up to 100, of Sudoso and Aloise": planar,
        "scikit-learn's digits, k = 10": runs["digits"],
        "Gaussian mixtures in 2 and 3 dimensions": mixtures[mixtures["n"] == 10**6],
    }
    print("Whole proofs, with a limit of at most 120 s each.")
    header("Instances", "Most rows", "Proven", "Median (s)", "Longest (s)", "In all (s)", "KMeans in all (s)")
    for name, own in suites.items():
        seconds = own["seconds"].agg(["median", "max", "sum"])
        row(name, own["n"].max(), _share(proven(own)), *seconds, own["kmeans_seconds"].sum())
    closed = planar[proven(planar)]
    print(
        "\nPublished times are **from other hardware**. On the cities, the better of SOS-SDP and column "
        "generation\n"
        f"takes {geometric_mean(closed['published_seconds'] / closed['seconds']):,.0f} times as long, in "
        f"geometric mean."
    )
    table(
        planar.loc[planar.groupby("name", sort=False)["k"].idxmax()].tail(3),
        **SIZE,
        seconds="Seconds",
        **KMEANS,
        published_seconds="Published (s)",
    )
    print("\n![Seconds against the number of points](images/scaling.png)")


def _line(runs: Runs) -> None:
    print("The package `ckmeans` is exact too, and gives no certificate. It has one thread.")
    table(runs["line"], name="Data", n="n", k="k", seconds="Seconds", ckmeans_seconds="`ckmeans` (s)")


def _limits(runs: Runs) -> None:
    balanced, other = runs["balanced"], runs["limited"]
    reached = balanced["cost"].map(lambda cost: float(f"{cost:.2e}")) <= balanced["best_known"]
    closed = balanced[proven(balanced)]
    print(
        f"The instances of Martin-Santamaria and others with `balanced=True`: {_share(reached)} reach the "
        f"published\n"
        f"heuristic cost, and {len(closed)} are proven, in a median of "
        f"{number(closed['seconds'].median())} s. The others come first\n"
        "here. They get 120 s, or 20 s if the gap is then 0.05% to 1%. The rest stop at a gap that was "
        "fixed beforehand."
    )
    shown = pd.concat([balanced[~proven(balanced)], other])
    shown = shown.assign(gap=percent(shown["gap"]), root_gap=percent(shown["root_gap"]))
    table(shown, **SIZE, root_gap="Gap after one node", gap="At the end", nodes="Nodes", seconds="Seconds")


def _threads(runs: Runs) -> None:
    own = runs["threads"]
    speed, serial = own["one_thread_seconds"] / own["seconds"], own["serial_share"]
    print(
        f"Over {len(own)} solves of every kind, two threads are {geometric_mean(speed):.2f} times as fast "
        f"as one in geometric mean, from {speed.min():.2f} to {speed.max():.2f}.\n"
        f"By Amdahl's law for 16 cores, {serial.min():.0%} to {serial.max():.0%} of a solve is serial "
        f"(median {serial.median():.0%}), so many cores gain much less than their number."
    )


def _slow(runs: Runs) -> None:
    survey = runs["survey"]
    wide = survey[survey["gap"] > 0.1].sort_values("gap", ascending=False)
    print(
        f"{len(survey)} generated instances across n, d, k and shape get {survey['time_limit'].max():g} s "
        f"each. "
        f"{(~proven(survey)).sum()} are not proven in that time,\n{(survey['gap'] > 0.01).sum()} keep a "
        f"gap over 1%, "
        "and these one over 10%:"
    )
    table(wide.assign(gap=percent(wide["gap"])), **SIZE, status="Status", gap="Gap")
    gaps = " and ".join(f"{run.gap:.2%} for k = {run.k:.0f}" for run in runs["colours"].itertuples())
    print(f"\nAfter a minute, the 273,280 pixels of scikit-learn's china.jpg keep gaps of {gaps}.")
    print(f"UCI's yeast (1,484 x 8, k = 10) keeps {runs['yeast']['gap'].max():.3%}.")


SECTIONS: dict[str, Callable[[Runs], None]] = {
    "Summary": summary,
    "Real tables": _real,
    "Reference instances": _records,
    "One dimension": _line,
    "Limits and outliers": _limits,
    "Threads": _threads,
    "Where mssc is slow": _slow,
}
