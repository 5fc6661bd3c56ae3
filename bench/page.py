"""Writes the benchmarks page, its plot and its CSV file from what the sections left in the work folder."""

import io
import json
import re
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


def _print_section(name: str, section: Section, run: dict[str, Any], work: Path) -> None:
    print(f"\n## {section.title}\n")
    for caveat in run["caveats"]:
        print(f"**{caveat}**\n")
    print(f"<!-- {run['machine']} -->\n")
    output = work / f"{name}.out"
    if not isinstance(section, Measured):
        print(f"`python bench/{run['command']}`. {section.about}\n\n{output.read_text().strip()}")
    elif len(records := _records(output)):
        section.report(records)


def write_page(sections: dict[str, Section], work: Path, docs: Path) -> None:
    """A section that has no results in `work` stays as it is on the page and in the CSV file."""
    runs = {path.stem: json.loads(path.read_text()) for path in work.glob("*.json") if path.stem in sections}
    page, table = docs / "benchmarks.md", docs / "benchmarks.csv"
    blocks = page.read_text(encoding="utf-8").split("\n## ")[1:] if page.exists() else []
    texts = {block.partition("\n")[0]: f"\n## {block}" for block in blocks}
    frames = dict(list(pd.read_csv(table).set_index("section").groupby("section"))) if table.exists() else {}
    for name, run in runs.items():
        with redirect_stdout(io.StringIO()) as text:
            _print_section(name, sections[name], run, work)
        texts[sections[name].title] = text.getvalue()
        if isinstance(sections[name], Measured):
            frames[name] = _records(work / f"{name}.out")
    body = "".join(texts.get(section.title, "") for section in sections.values())
    machines = "".join(
        f"\n- Machine: {machine}." for machine in dict.fromkeys(re.findall("<!-- (.*) -->", body))
    )
    picture = "\n\n![Seconds against the number of points](images/scaling.png)\n"
    (docs / "images").mkdir(parents=True, exist_ok=True)
    page.write_text(_INTRODUCTION + machines + picture + body, encoding="utf-8")
    if frames := {name: frames[name] for name in sections if name in frames}:
        records = pd.concat(frames, names=["section", "row"]).reset_index("section")
        records.to_csv(table, index=False, float_format="%.10g")
        survey.plot(records, docs / "images" / "scaling.png")
