"""Choosing the reader for a file."""

import codecs
from pathlib import Path

from . import parquet, workbook
from .arff import ArffTable, is_arff
from .arrays import read_arrays
from .delimited import read_delimited
from .source import STANDARD_STREAM, as_utf8, is_compressed, read_bytes
from .table import Dialect, Table

ARRAYS = (".npy", ".npz")


def load(path: Path, dialect: Dialect) -> Table:
    content, suffix = read_bytes(path)
    if dialect.sheet is not None and suffix not in (*workbook.SUFFIXES, ".npz"):
        raise ValueError("`sheet` is only for workbooks and .npz files")
    if suffix in workbook.SUFFIXES:
        table: Table = workbook.SheetTable(content, suffix, dialect)
    elif suffix in parquet.SUFFIXES:
        table = parquet.ParquetTable(content)
    elif suffix in ARRAYS:
        table = read_arrays(content, dialect.sheet)
    else:
        table = _read_text(content, suffix, path, dialect)
    if not len(table):
        raise ValueError("the file has no rows")
    return table


def _read_text(content: bytes, suffix: str, path: Path, dialect: Dialect) -> Table:
    if content.startswith((b"PK\3\4", b"PAR1", b"\x1f\x8b", b"\x93NUMPY", b"\xd0\xcf\x11\xe0")):
        raise ValueError("it is not text; other formats need a name such as .xlsx, .parquet, .npy or .csv.gz")
    text, encoding = as_utf8(content, dialect.encoding)
    if b"\0" in text[:2]:
        raise ValueError("it is not text in the expected encoding; set `encoding`, perhaps to utf-16-le")
    if suffix == ".arff" or is_arff(text):
        table: Table = ArffTable(text.decode(), encoding)
    else:
        is_plain = codecs.lookup(encoding).name == "utf-8" and not is_compressed(path)
        again = path if is_plain and str(path) != STANDARD_STREAM and path.is_file() else None
        table = read_delimited(text, dialect._replace(encoding=encoding), suffix, again)
    if encoding == "cp1252" and dialect.encoding is None:
        table.notes.append("read the text as Windows-1252; if letters look wrong, set `encoding`")
    return table
