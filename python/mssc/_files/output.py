"""Writing tables in the format that their name gives: whole or not at all, and with text as text."""

import io
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd

from .._storage.whole import write_whole
from . import cells, parquet, workbook, xlsx
from .arff import arff_bytes
from .formats import ARRAYS
from .source import COMPRESSORS, STANDARD_STREAM, format_of, naming, need
from .table import NewColumns, Table, frame_of


def check_format(path: Path, own: str = "") -> None:
    """Refuse a name that cannot be written. `own` is the format of the file that it is to be a copy of."""
    suffix = format_of(path)
    if suffix == ".xlsx" or suffix == own == ".xlsm":
        need("openpyxl", "excel")
        need("lxml", "excel")
    elif suffix in parquet.SUFFIXES:
        need("pyarrow", "parquet")
    elif suffix in (*workbook.SUFFIXES, *ARRAYS, ".json", ".html"):
        raise ValueError(
            f"{path}: tables are written as .csv, .tsv, .xlsx, .parquet or .arff, not as {suffix}"
        )


def write_csv(path: str | os.PathLike[str], header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    write_table(Path(path), pd.DataFrame(map(list, rows), columns=list(header), dtype=object))


def write_table(path: Path, frame: pd.DataFrame) -> None:
    suffix = format_of(path)
    with naming(path):
        if suffix == ".xlsx":
            content = xlsx.xlsx_bytes(frame)
        elif suffix in parquet.SUFFIXES:
            content = parquet.parquet_bytes(frame.set_axis(distinct(frame.columns), axis=1))
        elif suffix == ".arff":
            content = arff_bytes(frame.set_axis(distinct(frame.columns), axis=1))
        else:
            content = _csv_bytes(frame, "\t" if suffix == ".tsv" else ",")
    _store(path, content)


def write_extended(path: Path, table: Table, new: NewColumns) -> None:
    """Write `table` with more columns. In its own format, all else in the file stays as it is."""
    names = distinct(new, taken=table.names)
    new = dict(zip(names, new.values(), strict=True))
    if (content := table.extended(new, format_of(path))) is not None:
        _store(path, content)
    else:
        write_table(path, pd.concat([table.frame(), pd.DataFrame(new)], axis=1))


def distinct(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with a number added to each that is in use."""
    used = {name.casefold() for name in taken}
    found = []
    for name in map(str, names):
        number, free = 1, name
        while free.casefold() in used:
            number += 1
            free = f"{name}_{number}"
        used.add(free.casefold())
        found.append(free)
    return found


def _csv_bytes(frame: pd.DataFrame, sep: str) -> bytes:
    columns = [
        pd.Series(list(map(cells.defused, column)), index=column.index, dtype=object)
        if cells.formulas_in(column).any()
        else column
        for _, column in frame.items()
    ]
    safe = frame_of([str(cells.defused(name)) for name in frame.columns], columns)
    return safe.to_csv(index=False, sep=sep, lineterminator="\r\n").encode()


def _store(path: Path, content: bytes) -> None:
    if str(path) == STANDARD_STREAM:
        sys.stdout.buffer.write(content)
        return
    if path.suffix.lower() in COMPRESSORS:
        module, options = COMPRESSORS[path.suffix.lower()]
        content = module.compress(content, **options)
    elif path.suffix.lower() == ".zip":
        file = io.BytesIO()
        with ZipFile(file, "w", ZIP_DEFLATED) as archive:
            archive.writestr(path.stem if format_of(path) else f"{path.stem}.csv", content)
        content = file.getvalue()
    write_whole(path, content)
