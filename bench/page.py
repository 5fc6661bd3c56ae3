"""Writes the sections' results: in full as a report in the work folder, and in short as the users' page."""

import io
import json
import re
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import summary
import survey
from sections import Measured, Script, Section

_METHOD = """`python bench/run.py DATA` makes this page; [bench/README.md](../bench/README.md) has the options
and the data's sources. [benchmarks.csv](benchmarks.csv) has each instance's cost, bound, time and memory.

- "Proven" is to a gap of 1e-4. A time covers the whole call, the heuristic included.
- "KMeans" is scikit-learn's `KMeans(n_init=10)`, run right after mssc in the same process. It proves nothing.
- A solve or a baseline under 0.3 s is repeated for 0.1 s, and the least time counts. Longer ones run once.
"""


def _printed(printer: Callable[[], None]) -> str:
    with redirect_stdout(io.StringIO()) as text:
        printer()
    return text.getvalue()


def _records(path: Path) -> pd.DataFrame:
    return pd.DataFrame(map(json.loads, path.read_text().splitlines()))


def _text(name: str, section: Section, run: dict[str, Any], work: Path) -> str:
    output, caveats = work / f"{name}.out", "".join(f"**{caveat}**\n\n" for caveat in run["caveats"])
    if isinstance(section, Script):
        return f"{caveats}`python bench/{run['command']}`. {section.about}\n\n{output.read_text().strip()}\n"
    return caveats + (_printed(partial(section.report, records)) if len(records := _records(output)) else "")


def _joined(title: str, texts: dict[str, str]) -> str:
    return f"# {title}\n" + "".join(f"\n## {heading}\n\n{text.strip()}\n" for heading, text in texts.items())


def _excerpt(text: str, wanted: str) -> str:
    """Without the targets."""
    if wanted == "ends":
        return f"{text.splitlines()[0]} {text.splitlines()[-1]}"

    def shorten(found: re.Match[str]) -> str:
        return re.sub(r"(?m)[^|\n]*\|$", "", found[0])

    return re.sub(r"(?m)^\| Figure \| Measured \| Target \|\n(?:\|.*\n)*", shorten, text)


def write_page(sections: dict[str, Section], work: Path, docs: Path) -> None:
    """A section that has no results in `work` stays as it is on the page and in the CSV file."""
    runs = {
        name: json.loads(path.read_text()) for name in sections if (path := work / f"{name}.json").exists()
    }
    texts = {name: _text(name, sections[name], run, work) for name, run in runs.items()}
    (work / "report.md").write_text(
        _joined("Report", {sections[name].title: texts[name] for name in texts}), "utf-8"
    )

    page, table = docs / "benchmarks.md", docs / "benchmarks.csv"
    frames = dict(list(pd.read_csv(table).set_index("section").groupby("section")))
    for name, run in runs.items():
        if isinstance(sections[name], Measured):
            frames[name] = _records(work / f"{name}.out").assign(
                machine=run["machine"], caveats=" ".join(run["caveats"]) or None
            )
    frames = {name: frames[name].reset_index(drop=True) for name in sections if name in frames}
    records = pd.concat(frames, names=["section", "row"]).reset_index("section")
    # Each machine and caveat stands once, in its section's first row.
    records.loc[records.index > 0, ["machine", "caveats"]] = None
    records.to_csv(table, index=False, float_format="%.10g")
    survey.plot(records, docs / "images" / "scaling.png")

    old = dict(block.split("\n", 1) for block in page.read_text("utf-8").split("\n## ")[1:])
    shown = {title: _printed(partial(printer, frames)) for title, printer in summary.SECTIONS.items()}
    for name, section in sections.items():
        if isinstance(section, Script) and section.shown and (name in texts or section.title in old):
            shown[section.title] = (
                _excerpt(texts[name], section.shown) if name in texts else old[section.title]
            )
    notes = [f"- Machine: {machine}.\n" for machine in records["machine"].dropna().unique()]
    notes += [
        f"- **{run.section}: {run.caveats}**\n" for run in records.dropna(subset="caveats").itertuples()
    ]
    page.write_text(_joined("Benchmarks", shown | {"Method": _METHOD + "".join(notes)}), "utf-8")
