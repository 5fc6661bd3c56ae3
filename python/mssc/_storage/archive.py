"""The certificate file: an uncompressed zip of JSON and .npy members. docs/certificates.md has the layout."""

import io
import json
import os
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.typing import NDArray

from .._certificate import Certificate, Evidence, Part, Tree

FORMAT = "mssc-certificate"
VERSION = 2  # version 1 lacks only triples, so one reader serves both

_Keep = Callable[[Evidence], Evidence]

_INDEX = "certificate.json"
_SCALARS = {"k": int, "problem_hash": str, "x_exponent": int, "weight_exponent": int}

# Damage to a zip's directory surfaces as any of these. RuntimeError covers flags such as "encrypted".
_DAMAGE = (BadZipFile, EOFError, LookupError, MemoryError, OSError, RuntimeError, TypeError, ValueError)


def write_certificate(certificate: Certificate, path: str | os.PathLike[str]) -> None:
    target = Path(os.path.realpath(path))  # through a symbolic link, not over it
    if target.exists() and not target.is_file():
        raise ValueError(f"cannot save a certificate to {path}: it is not a regular file")
    draft = target.with_name(f".mssc-{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            _write(certificate, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None  # not the draft's name
    finally:
        draft.unlink(missing_ok=True)


def _write(certificate: Certificate, file: IO[bytes]) -> None:
    trees = [certificate.tree, *(part.tree for part in certificate.parts)]
    index = {"format": FORMAT, "version": VERSION, **{name: getattr(certificate, name) for name in _SCALARS}}
    index["trees"] = [
        [{"node": node, "kind": e.kind, "arrays": list(e.arrays)} for node, e in tree.evidence.items()]
        for tree in trees
    ]
    with ZipFile(file, "w") as archive:
        archive.writestr(ZipInfo(_INDEX), json.dumps(index))
        for name, array in _arrays(certificate, trees):
            with archive.open(f"{name}.npy", "w", force_zip64=array.nbytes > 2**30) as member:
                np.save(member, array, allow_pickle=False)


def _arrays(certificate: Certificate, trees: list[Tree]) -> Iterator[tuple[str, NDArray[Any]]]:
    yield "labels", certificate.labels
    for number, part in enumerate(certificate.parts, 1):
        yield f"{number}/rows", part.rows
    for number, tree in enumerate(trees):
        yield f"{number}/merges", tree.merges
        yield f"{number}/branches", tree.branches
        yield f"{number}/bounds", np.array([evidence.bound for evidence in tree.evidence.values()], float)
        for node, evidence in tree.evidence.items():
            yield from ((f"{number}/{node}/{name}", array) for name, array in evidence.arrays.items())


def read_certificate(path: str | os.PathLike[str], keep: _Keep = lambda evidence: evidence) -> Certificate:
    """`keep` maps each piece of evidence to what is held in its place, such as a copy on disk."""
    with open(path, "rb") as file:
        try:
            with ZipFile(file) as archive:
                index = json.loads(_member(archive, _INDEX))
                if index["format"] != FORMAT:
                    raise ValueError(f"its format is {index['format']!r}")
                if index["version"] in range(1, VERSION + 1):
                    return _read(archive, index, keep)
        except _DAMAGE as error:
            raise ValueError(f"{path} is damaged or is not an mssc certificate ({error})") from None
    raise ValueError(f"{path} has format version {index['version']!r}; this mssc reads 1 to {VERSION}")


def _read(archive: ZipFile, index: dict[str, Any], keep: _Keep) -> Certificate:
    trees = [_read_tree(archive, number, entries, keep) for number, entries in enumerate(index["trees"])]
    parts = tuple(Part(_integers(archive, f"{i}/rows"), tree) for i, tree in enumerate(trees[1:], 1))
    scalars = {name: _field(index, name, kind) for name, kind in _SCALARS.items()}
    return Certificate(labels=_integers(archive, "labels"), tree=trees[0], parts=parts, **scalars)


def _read_tree(archive: ZipFile, number: int, entries: list[dict[str, Any]], keep: _Keep) -> Tree:
    evidence = {}
    for entry, bound in zip(entries, _array(archive, f"{number}/bounds"), strict=True):
        node = _field(entry, "node", int)
        arrays = {name: _array(archive, f"{number}/{node}/{name}") for name in entry["arrays"]}
        evidence[node] = keep(Evidence(float(bound), _field(entry, "kind", str), arrays))
    merges, branches = _integers(archive, f"{number}/merges", 2), _integers(archive, f"{number}/branches", 3)
    return Tree(merges, branches, evidence)


def _field(entry: dict[str, Any], name: str, kind: type) -> Any:
    if type(entry[name]) is not kind:
        raise ValueError(f"{name} is {entry[name]!r}")
    return entry[name]


def _member(archive: ZipFile, name: str) -> bytes:
    """Reading a member whole checks its CRC before anything parses it."""
    if archive.getinfo(name).compress_type != ZIP_STORED:
        raise ValueError(f"{name} is compressed")
    return archive.read(name)


def _array(archive: ZipFile, name: str) -> NDArray[Any]:
    return np.lib.format.read_array(io.BytesIO(_member(archive, f"{name}.npy")), allow_pickle=False)


def _integers(archive: ZipFile, name: str, *columns: int) -> NDArray[np.int32]:
    array = _array(archive, name)
    if array.ndim == 0 or array.shape[1:] != columns:
        raise ValueError(f"{name} has shape {array.shape}")
    return array.astype(np.int32, casting="equiv", copy=False)
