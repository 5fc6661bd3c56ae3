"""Tables saved as text: their separator and decimal mark, and the lines that hold no data."""

import re
from bisect import bisect
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from . import cells
from .cells import Row
from .header import Shape
from .table import Layout, Table, blank_lines, parse, read_columns

_SAMPLE_LINES, _SAMPLE_CHARACTERS, _FEWEST_LINES = 200, 100_000, 20
_SEPARATORS = ("\t", ";", "|", ",", cells.SPACES)  # the rarer inside a cell, the earlier
_EMPTY_LINE = re.compile(r'\n[ \t,;|"#`](?:(?<=#) .*|(?<=`)``.*|(?<![#`])[ \t,;|"]*)(?=\n|$)')
_TOTAL = re.compile(r"[\W_]*((?:grand )?totals?|sum|mean|average)[:\"']*(?=[\t,;|]| +[-\d])", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class Dialect(NamedTuple):
    """What the user has said about a file. None: find it out."""

    header: bool | None = None
    sep: str | None = None
    decimal: str | None = None


def read_delimited(text: str, dialect: Dialect) -> Table:
    notes: list[str] = []
    tidy = _without_total(_without_empty_rows(text.replace("\u2212", "-")), notes)
    layout, skip = _find_layout(tidy, text, dialect, notes)
    table = parse(blank_lines(tidy, skip), layout)
    table.notes += notes
    return table


def read_if_tidy(path: Path, encoding: str, head: str, dialect: Dialect) -> Table | None:
    """Give pandas the file itself, which is several times faster. None if its rows need tidying first."""
    notes: list[str] = []
    try:
        layout, skip = _find_layout(_without_empty_rows(head), head, dialect, notes)
        layout.check_first_row(blank_lines(head, skip))
        columns = read_columns(path.absolute(), layout, skiprows=skip, encoding=encoding)
    except ValueError:
        return None
    table = Table(
        layout.names, columns, layout, lambda: blank_lines(path.read_text(encoding), skip), notes=notes
    )
    skipped_whole_rows = all(line.count('"') % 2 == 0 for line in head.split("\n")[:skip])
    return table if skipped_whole_rows and _is_tidy(table, layout) else None


def _is_tidy(table: Table, layout: Layout) -> bool:
    """Whether no row was empty, a comment or a total, and no number was spelled oddly."""
    numeric = [j for j in range(len(layout.names)) if j not in layout.texts]
    if not numeric or not all(map(table.is_parsed, numeric)):
        return False
    empty = np.flatnonzero(np.isnan(table.columns[numeric[0]]))
    if all(np.isnan(table.columns[j][empty]).any() for j in numeric):
        return False
    if any(_TOTAL.match(f"{table.columns[j][-1]},") for j in layout.texts):
        return False
    return 0 not in layout.texts or "\n# " not in "\n" + "\n".join(map(str, pd.unique(table.columns[0])))


def _find_layout(text: str, original: str, dialect: Dialect, notes: list[str]) -> tuple[Layout, int]:
    """How the rows are written, and the number of lines above the first."""
    header, sep, decimal = dialect
    lines = _first_lines(text)
    if hint := re.match(r'"?sep=(.)"?\n', text):  # Excel's way to name the separator
        sep, lines[0] = sep or hint[1], "\n"
    if not any(line.strip() for line in lines):
        raise ValueError("the file has no rows")
    sep = sep or _separator([line for line in lines if line.strip()], decimal)
    rows = list(cells.split(lines, sep))
    shape = Shape(rows, sep)
    start, names = shape.find_header(header)
    if dialect == Dialect() and not hint:
        shape.refuse_split_decimals(start, names)
    if titles := rows[: start - (names is not None)]:
        notes.append(f"skipped the text above the table, up to line {titles[-1][0]}")
    if not (body := rows[start:]):
        raise ValueError("the file has a header but no rows")
    skip = body[0][0] - 1
    if names is None and skip and header is not False:
        names = _commented_names(original.split("\n", skip)[skip - 1], sep, shape.width)
    texts = {j: _text_type(body, j) for j in range(shape.width) if j not in shape.numeric}
    decimal = decimal or _decimal_mark(body, shape.numeric, sep)
    return Layout(shape.fit_names(names, body), texts, sep, decimal), skip


def _commented_names(line: str, sep: str, width: int) -> list[str] | None:
    """numpy.savetxt writes its header as a comment."""
    _, names = next(cells.split([line.removeprefix("# ")], sep), (0, []))
    fits = line.startswith("# ") and len(names) == width and not any(map(cells.is_number, names))
    return names if fits else None


def _text_type(body: list[Row], j: int) -> str:
    """Categories are faster for words that repeat, and much slower for names."""
    return "category" if 2 * len({row[j] for _, row in body if j < len(row)}) < len(body) else "object"


def _without_empty_rows(text: str) -> str:
    """Blank out rows of bare separators, `# ` comments and Markdown fences."""
    return _EMPTY_LINE.sub("\n", "\n" + text)[1:]


def _without_total(text: str, notes: list[str]) -> str:
    start = text.rfind("\n", 0, len(text.rstrip())) + 1
    total = _TOTAL.match(text, start)
    # A class may be called "average" too, but not in one row alone.
    if total is None or re.search(rf"\n\W*{total[1]}\b", text[:start]):
        return text
    notes.append(f"skipped the last row, which is headed {total[1]!r}")
    return text[:start]


def _first_lines(text: str) -> list[str]:
    ends = [found.end() for found in islice(re.finditer(r".+", text), _SAMPLE_LINES)]
    ends = ends[: max(_FEWEST_LINES, bisect(ends, _SAMPLE_CHARACTERS))]
    return [line + "\n" for line in text[: ends[-1] if ends else 0].split("\n")]


def _separator(lines: list[str], decimal: str | None) -> str:
    lines = [line for line in lines if re.search(r"\d", line)] or lines
    lines = lines[len(lines) // 2 :]
    if all(len(line.split()) > 1 and all(map(cells.is_number, line.split())) for line in lines):
        return "\t" if any("\t" in line.strip() and " " not in line for line in lines[-1:]) else cells.SPACES
    for sep in _SEPARATORS:
        if (sep == decimal and '"' not in lines[-1]) or not any(sep in line for line in lines):
            continue
        rows = [row for _, row in cells.split(lines, sep)]
        if 2 * sum(len(row) > 1 and any(map(cells.is_quantity, row)) for row in rows) > len(rows):
            return sep
    # One column, or no numbers at all.
    return next((sep for sep in _SEPARATORS[:-1] if sep != decimal and all(sep in s for s in lines)), "\t")


def _decimal_mark(body: list[Row], numeric: set[int], sep: str) -> str:
    found = [(line, cell) for line, row in body for j, cell in enumerate(row) if j in numeric]
    commas = [(line, cell) for line, cell in found if "," in cell and cells.is_number(cell)]
    if len(commas) <= sum("." in cell for _, cell in found):
        return "."
    if sep != ";" and all(_GROUPED.fullmatch(cell) for _, cell in commas):
        raise ValueError(
            f"line {commas[0][0]}: the comma in {commas[0][1]!r} could mark decimals or thousands; "
            "set `decimal`, or save the numbers without grouped digits"
        )
    return ","
