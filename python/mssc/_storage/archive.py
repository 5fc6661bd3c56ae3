"""An uncompressed zip of one JSON member and .npy members, written whole or not at all."""

import io
import json
import os
from collections.abc import Iterable
from typing import Any
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.typing import NDArray

from .whole import written_whole

_INDEX = "certificate.json"

# Damage to a zip's directory surfaces as any of these. RuntimeError covers flags such as "encrypted".
DAMAGE = (BadZipFile, EOFError, LookupError, MemoryError, OSError, RuntimeError, TypeError, ValueError)


def write_archive(
    path: str | os.PathLike[str], index: object, arrays: Iterable[tuple[str, NDArray[Any]]]
) -> None:
    if os.path.exists(path) and not os.path.isfile(path):
        raise ValueError(f"cannot save a certificate to {path}: it is not a regular file")
    with written_whole(path) as file, ZipFile(file, "w") as archive:
        archive.writestr(ZipInfo(_INDEX), json.dumps(index))
        for name, array in arrays:
            with archive.open(f"{name}.npy", "w", force_zip64=array.nbytes > 2**30) as member:
                np.save(member, array, allow_pickle=False)


class Archive(ZipFile):
    def _member(self, name: str) -> bytes:
        """Reading a member whole checks its CRC before anything parses it."""
        if self.getinfo(name).compress_type != ZIP_STORED:
            raise ValueError(f"{name} is compressed")
        return self.read(name)

    def index(self) -> Any:
        return json.loads(self._member(_INDEX))

    def array(self, name: str) -> NDArray[Any]:
        return np.lib.format.read_array(io.BytesIO(self._member(f"{name}.npy")), allow_pickle=False)

    def integers(self, name: str, *columns: int) -> NDArray[np.int32]:
        array = self.array(name)
        if array.ndim == 0 or array.shape[1:] != columns:
            raise ValueError(f"{name} has shape {array.shape}")
        return array.astype(np.int32, casting="equiv", copy=False)
