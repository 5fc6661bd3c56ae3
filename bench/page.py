"""Writes the benchmarks page, its plot and its CSV file from what the sections left in the work folder."""

import json
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import pandas as pd

import survey
from sections import Measured, Section

_INTRODUCTION = """# Benchmarks

`python bench/run.py DATA --prototype DIR` makes this page; [bench/README.md](../bench/README.md) has the
options and the data's sources. [benchmarks.csv](benchmarks.csv) has each instance's cost, bound, nodes, time
and memory.

- The gap is the default, 1e-4, unless stated. A time covers the whole call, the heuristic included.
- "KMeans" is scikit-learn's `KMeans(n_init=10)`, run right after mssc in the same process. It proves nothing.
- A solve or a baseline under 0.3 s is repeated for 0.1 s, and the least time counts. Longer ones run once.
- "MB" is the peak resident memory that a solve adds to its process."""


def _records(path: Path) -> pd.DataFrame:
    return pd.DataFrame(map(json.loads, path.read_text().splitlines()))


def _print_machines(runs: dict[str, dict[str, Any]]) -> None:
    machines = dict.fromkeys(run["machine"] for run in runs.values())
    for machine in machines:
        names = ", ".join(name for name, run in runs.items() if run["machine"] == machine)
        print(f"- Machine{f' for {names}' if len(machines) > 1 else ''}: {machine}.")


def _print_section(name: str, section: Section, run: dict[str, Any], work: Path) -> None:
    print(f"\n## {section.title}\n")
    for caveat in run["caveats"]:
        print(f"**{caveat}**\n")
    output = work / f"{name}.out"
    if not isinstance(section, Measured):
        print(f"`python bench/{run['command']}`. {section.about}\n\n{output.read_text().strip()}")
    elif len(records := _records(output)):
        section.report(records)


def write_page(sections: dict[str, Section], work: Path, docs: Path) -> None:
    done = [name for name in sections if (work / f"{name}.json").exists()]
    runs = {name: json.loads((work / f"{name}.json").read_text()) for name in done}
    frames = {name: _records(work / f"{name}.out") for name in done if isinstance(sections[name], Measured)}
    (docs / "images").mkdir(parents=True, exist_ok=True)
    with (docs / "benchmarks.md").open("w", encoding="utf-8") as page, redirect_stdout(page):
        print(_INTRODUCTION)
        _print_machines(runs)
        if missing := [name for name in sections if name not in done]:
            print(f"- Not run: {', '.join(missing)}.")
        if any(map(len, frames.values())):
            records = pd.concat(frames, names=["section"]).reset_index("section")
            records.to_csv(docs / "benchmarks.csv", index=False, float_format="%.10g")
            survey.plot(records, docs / "images" / "scaling.png")
            print("\n![Seconds against the number of points](images/scaling.png)")
        for name in done:
            _print_section(name, sections[name], runs[name], work)
