"""The examples in the README and the manual run, and its links and reference are complete."""

import inspect
import re
import shlex
import warnings
from dataclasses import fields
from pathlib import Path

import matplotlib
import pytest
from matplotlib import pyplot

import mssc
from mssc.cli import main

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
# A block that needs the reader's own files or machines follows the line <!-- not run -->.
BLOCK = re.compile(
    r"(?<!<!-- not run -->\n)^```(python|sh|bash|console)\n(.*?)^```", re.MULTILINE | re.DOTALL
)
COMMAND = re.compile(r"^(?:\$ )?(?:uv run )?mssc (.*)", re.MULTILINE)


def examples(page):
    """Python blocks, and the arguments of each mssc command in shell blocks."""
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            yield code
        else:
            yield from (
                shlex.split(line, comments=True) for line in COMMAND.findall(code.replace("\\\n", ""))
            )


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = {"__name__": "example"}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", mssc.ReadWarning)
        for example in examples(page):
            if isinstance(example, str):
                exec(compile(example, page.name, "exec"), names)
            else:
                assert main(example) == 0, example
    pyplot.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!\w+:)([\w./-]+\.\w+)[)#]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_names_everything():
    text = (ROOT / "docs/reference.md").read_text() + (ROOT / "docs/files.md").read_text()
    names = [
        *mssc.__all__,
        *inspect.signature(mssc.solve).parameters,
        *inspect.signature(mssc.read).parameters,
    ]
    names += [
        f.name for kind in (mssc.Result, mssc.Progress, mssc.Assessment, mssc.Dataset) for f in fields(kind)
    ]
    assert [name for name in names if not re.search(rf"`[^`\n]*\b{name}\b", text)] == []
