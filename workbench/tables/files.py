"""Opening an input file: the limits that every one must keep, and one clear refusal for each way it can fail."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import orjson

from workbench.errors import InputError, at

MEGABYTE = 1 << 20
#: A million passages of a page each are about 3 GB.
MAX_TABLE_BYTES = 8192 * MEGABYTE
#: A file that is read whole. A manual of 1,000 illustrated pages is under 100 MB.
MAX_FILE_BYTES = 512 * MEGABYTE
#: A workbook or Word file is a zip archive, which can be a thousandth of what it holds.
MAX_UNPACKED_BYTES = 1024 * MEGABYTE

#: Office wraps an encrypted file in its older container, which begins so.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def check_file(path: Path, limit: int = MAX_FILE_BYTES) -> None:
    """Refuses what is missing, is no file, may not be read or has more than `limit` bytes."""
    try:
        if not path.exists():
            raise InputError(f"{at(path)}: there is no such file at {path}. Check the path.")
        if not path.is_file():
            raise InputError(f"{at(path)}: {path} is not a file. Name a file.")
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"{at(path)}: it cannot be read ({error.strerror}).") from None
    if (size := path.stat().st_size) > limit:
        raise InputError(
            f"{at(path)}: it has {size / MEGABYTE:,.0f} MB, and the limit is {limit // MEGABYTE:,} MB. Split it."
        )


def check_archive(path: Path) -> None:
    """Refuses an Office file that is encrypted, is no zip archive or unpacks to more than the limit."""
    check_file(path)
    with path.open("rb") as file:
        if file.read(4) == _COMPOUND_FILE:
            raise InputError(
                f"{at(path)}: it is password-protected, or in an older Office format. "
                f"Save a copy as {path.suffix} without a password."
            )
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
        raise damaged(path, error) from None
    if unpacked > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{at(path)}: it unpacks to {unpacked / MEGABYTE:,.0f} MB, "
            f"and the limit is {MAX_UNPACKED_BYTES // MEGABYTE:,} MB. Split it."
        )


def damaged(path: Path, cause: object) -> InputError:
    reason = str(cause).replace(str(path), path.name).rstrip(".")
    return InputError(f"{at(path)}: it is damaged, or is not a {path.suffix} file ({reason}). Save or fetch it again.")


@contextmanager
def open_text(path: Path, limit: int = MAX_FILE_BYTES) -> Iterator[TextIO]:
    """A UTF-8 file without its byte-order mark, and with every kind of line end as a line feed."""
    check_file(path, limit)
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise InputError(f'{at(path)}: it is not UTF-8 text. Save it as UTF-8 (in Excel: "CSV UTF-8").') from None


def read_text(path: Path) -> str:
    with open_text(path) as file:
        return file.read()


def read_json(path: Path) -> Any:
    try:
        return orjson.loads(read_text(path))
    except orjson.JSONDecodeError as error:
        raise InputError(f"{at(path)}, line {error.lineno}: it is not valid JSON ({error.msg}). Correct it.") from None
