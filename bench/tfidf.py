"""Sparse input with the default settings, beside KMeans(n_init=10): cost, gap, time, memory and `verify`."""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

import mssc
from report import all_of, at_most, figures, header, row
from texts import dictionary_entries, one_hot_table, zipf_tfidf
from timing import once, with_peak

K = 10


def cases(dictionaries: list[Path], seeds: int, table: bool) -> Iterator[tuple[str, Any]]:
    for path in dictionaries:
        vectorizer = TfidfVectorizer(max_features=30_000, stop_words="english")
        yield path.name.split(".")[0], vectorizer.fit_transform(dictionary_entries(path))
    for seed in range(seeds):
        yield f"Zipf text, seed {seed}", zipf_tfidf(seed)
    if table:
        yield "one-hot table", one_hot_table(0, 200_000)


def compare(name: str, X: Any) -> dict[str, Any]:
    rival, rival_seconds = once(partial(KMeans(K, n_init=10, random_state=0).fit, X))
    result, solve_peak = with_peak(partial(mssc.solve, X, K, verbose=False))
    (proof, verify_seconds), verify_peak = with_peak(
        lambda: once(partial(mssc.verify, X, K, result.certificate))
    )
    reached = result.history["runtime"][result.history["objective"] <= rival.inertia_]
    peak = max(solve_peak, verify_peak)
    gaps = f"{1 - result.objective / rival.inertia_:.3%}", f"{result.gap:.2%}"
    times = rival_seconds, reached[0] if len(reached) else "never", result.runtime, verify_seconds
    row(name, f"{X.shape[0]:,} x {X.shape[1]:,}", *gaps, *times, peak)
    confirmed = result.lower_bound * (1 - 1e-6) <= proof.lower_bound <= proof.objective
    return {"no dearer": len(reached) > 0, "confirmed": confirmed and proof.lower_bound > 0, "peak": peak}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dictionaries", nargs="*", type=Path, help="dictd files, such as gcide.dict.dz")
    parser.add_argument("--seeds", type=int, default=3, help="of generated text")
    parser.add_argument("--no-table", action="store_true", help="leave the one-hot table out")
    arguments = parser.parse_args()
    times = "KMeans, s", "To its cost, s", "Solve, s", "Verify, s"
    header("Data", "Shape", "Cost saved", "Gap", *times, "Peak MB")
    chosen = cases(arguments.dictionaries, arguments.seeds, not arguments.no_table)
    records = pd.DataFrame(compare(name, X) for name, X in chosen)
    figures()
    all_of("No dearer than KMeans(n_init=10)", records["no dearer"])
    all_of("Bound confirmed by `verify`", records["confirmed"])
    at_most("Peak memory of the process, MB", records["peak"].max(), 2000)


if __name__ == "__main__":
    main()
