"""Writing a file whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def written_whole(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has ended without an error.

    A pipe or a device has no content to lose, and is written directly. Errors name `path`.
    """
    try:
        direct = os.path.exists(path) and not os.path.isfile(path)
        with open(path, "wb") if direct else _draft(Path(path)) as file:
            yield file
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    with written_whole(path) as file:
        file.write(content)


@contextmanager
def _draft(path: Path) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))  # through a symbolic link, not over it
    draft = target.with_name(f".mssc-{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)  # a private file stays private
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
