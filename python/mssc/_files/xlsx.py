"""Writing workbooks: a new one, or the user's own with more cells."""

import io
import math
import posixpath
import re
from collections.abc import Mapping, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd

from .source import need

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 1_048_576, 16_384, 32_767
_MOST_EXACT = 10**15  # a spreadsheet shows 15 digits of a number
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")


def check_size(n_rows: int, n_columns: int) -> None:
    if n_rows >= _MOST_ROWS or n_columns > _MOST_COLUMNS:
        raise ValueError(
            f"a sheet holds {_MOST_ROWS - 1} rows below its header and {_MOST_COLUMNS} columns, "
            f"not {n_rows} and {n_columns}; write CSV or Parquet"
        )


def xlsx_bytes(frame: pd.DataFrame) -> bytes:
    check_size(*frame.shape)
    columns = [column.astype(object).where(column.notna(), None).tolist() for _, column in frame.items()]
    texts = (str(cell) for column in columns for cell in column if not isinstance(cell, float | int))
    if (longest := max(map(len, texts), default=0)) > _MOST_CHARACTERS:
        raise ValueError(f"a sheet's cell holds {_MOST_CHARACTERS} characters, not {longest}")
    openpyxl = need("openpyxl", "excel")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        content, kind = _content(value)
        if kind is None:
            return content
        made = openpyxl.cell.WriteOnlyCell(sheet, content)
        made.data_type = kind
        return made

    for row in [frame.columns, *zip(*columns, strict=True)]:
        sheet.append(list(map(cell, row)))
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _content(value: Any) -> tuple[Any, str | None]:
    """A cell's value, and its type where openpyxl would take another: a formula for "=1", or 16 digits."""
    if isinstance(value, float) and math.isnan(value):
        return None, None
    if isinstance(value, float) and math.isfinite(value):
        return (value, None) if float(f"{value:.16g}") == value else (repr(float(value)), "n")
    if isinstance(value, int | Decimal) and -_MOST_EXACT < value < _MOST_EXACT:
        return value, None
    if value is None or (isinstance(value, date | time | timedelta) and not getattr(value, "tzinfo", None)):
        return value, None
    text = _CONTROL.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
    return text or None, "s" if text.startswith(("=", "#")) else None


def add_to_sheet(content: bytes, name: str, rows: Mapping[int, Sequence[Any]]) -> bytes:
    """The workbook with cells added at the right of a sheet's rows, which count from 1.

    Only that sheet's XML changes. openpyxl would drop the charts, and the formulas or their values.
    """
    etree = need("lxml.etree", "excel")
    parser = etree.XMLParser(resolve_entities=False)
    file = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as old, ZipFile(file, "w", ZIP_DEFLATED) as new:

        def parse(part: str) -> Any:
            return etree.fromstring(old.read(part), parser)

        entry = next(e for e in parse("xl/workbook.xml").iter("{*}sheet") if e.get("name") == name)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        target = next(e.get("Target") for e in parse("xl/_rels/workbook.xml.rels") if e.get("Id") == link)
        part = posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
        sheet = parse(part)
        _add_cells(sheet, rows)
        changed = etree.tostring(sheet, xml_declaration=True, encoding="UTF-8", standalone=True)
        for member in old.namelist():
            new.writestr(member, changed if member == part else old.read(member))
    return file.getvalue()


def _add_cells(sheet: Any, rows: Mapping[int, Sequence[Any]]) -> None:
    etree, utils = need("lxml.etree", "excel"), need("openpyxl.utils", "excel")
    space = sheet.tag.removesuffix("worksheet")

    def columns(row: Any) -> dict[int, Any]:
        found, column = {}, 0
        for cell in row.iterfind(f"{space}c"):  # a cell without an address follows the last
            letters = cell.get("r", "").rstrip("0123456789")
            column = utils.column_index_from_string(letters) if letters else column + 1
            found[column] = cell
        return found

    elements, number = {}, 0
    for row in sheet.iterfind(f"{space}sheetData/{space}row"):
        number = int(row.get("r", number + 1))
        elements[number] = row
    width = max(j for i in rows for j, cell in columns(elements[i]).items() if len(cell))
    for number, values in rows.items():
        row = elements[number]
        row.attrib.pop("spans", None)
        old = columns(row)
        position = sum(j <= width for j in old)
        for j, value in enumerate(values, width + 1):
            if j in old:  # empty, but formatted
                row.remove(old[j])
            cell = etree.SubElement(row, f"{space}c", r=f"{utils.get_column_letter(j)}{number}")
            row.insert(position + j - width - 1, cell)
            if isinstance(value, str):
                cell.set("t", "inlineStr")
                cell.set("s", row[position - 1].get("s", "0"))  # as the other names look
                etree.SubElement(etree.SubElement(cell, f"{space}is"), f"{space}t").text = value
            elif not pd.isna(value):
                etree.SubElement(cell, f"{space}v").text = str(value)
    for extent in sheet.iterfind(f"{space}dimension"):
        last = max(j, utils.range_boundaries(extent.get("ref"))[2])
        extent.set("ref", f"A1:{utils.get_column_letter(last)}{max(elements)}")
