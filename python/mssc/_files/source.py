"""From a name to bytes and text: standard input, compression and encodings."""

import bz2
import codecs
import csv
import gzip
import io
import lzma
import os
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

STANDARD_STREAM = "-"
# Level 6 is gzip's own default. Python's 9 takes several times as long.
COMPRESSORS: dict[str, Any] = {".gz": (gzip, {"compresslevel": 6}), ".bz2": (bz2, {}), ".xz": (lzma, {})}

# What Excel saves, the surest first. Among all code pages, a table with a few accents is often misjudged.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in (*COMPRESSORS, ".zip")


def format_of(path: Path) -> str:
    """The suffix below any compression: ".csv" for "a.CSV.gz"."""
    return (Path(path.stem) if is_compressed(path) else path).suffix.lower()


def read_bytes(path: Path) -> tuple[bytes, str]:
    """The file's content, decompressed, and its format."""
    content = sys.stdin.buffer.read() if str(path) == STANDARD_STREAM else path.read_bytes()
    if not content:
        raise ValueError("the file has no rows")
    if not is_compressed(path):
        return content, format_of(path)
    with opening(f"a {path.suffix} file"):
        if path.suffix.lower() in COMPRESSORS:
            return COMPRESSORS[path.suffix.lower()][0].decompress(content), format_of(path)
        archive = zipfile.ZipFile(io.BytesIO(content))
        names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
        if len(names) != 1:
            raise ValueError(f"it must hold one file, not {len(names)}")
        return archive.read(names[0]), format_of(Path(names[0]))


def as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """A text in UTF-8, with its byte-order mark if the encoding leaves one; and the encoding that it had."""
    if encoding is None:
        if content.isascii():  # decoding takes as long as pandas' whole parse
            return content, _ENCODINGS[0]
        found = from_bytes(content, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
        if not found:
            raise ValueError("it is not text in UTF-8, UTF-16 or Windows-1252; set `encoding`")
        encoding = min((match.encoding for match in found), key=_ENCODINGS.index)
    try:
        return content.decode(encoding).encode(), encoding
    except UnicodeError as error:
        raise ValueError(f"it is not text in the expected encoding ({error}); set `encoding`") from None


def check_encoding(encoding: str | None) -> None:
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise ValueError(f"`encoding` must name a text encoding, such as cp1252, got {encoding!r}") from None


def need(module: str, extra: str) -> Any:
    """Import a library that only an extra brings."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(f"this format needs the extra {extra!r}: pip install 'mssc[{extra}]'") from error


@contextmanager
def opening(kind: str) -> Iterator[None]:
    """Libraries meet a damaged file with errors of every type."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(f"it cannot be read as {kind} ({error})") from None


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Put the file's name before any complaint about its content."""
    try:
        yield
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{name_of(path)}: {error}") from None


def name_of(path: str | os.PathLike[str]) -> str:
    return "standard input" if os.fspath(path) == STANDARD_STREAM else os.fspath(path)
