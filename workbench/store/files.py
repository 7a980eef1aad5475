"""Writing a file so that it is either whole or absent, and reading a path as a person types it."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that becomes `path` once it is whole. A crash can leave only a `.*.partial`, which readers ignore."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        if partial.exists():
            partial.unlink()


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def expanded(path: Path | str) -> Path:
    """With the home folder for `~`. Unlike pathlib's, it leaves `~old.csv`, or `~` without a home, as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
