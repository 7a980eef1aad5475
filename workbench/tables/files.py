"""Opening an input file: the limits that every one must keep, and one clear refusal for each way it can fail."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TextIO

import orjson

from workbench.errors import InputError, at
from workbench.progress import say

MEGABYTE = 1 << 20
#: A million passages of a page each are about 3 GB.
MAX_TABLE_BYTES = 8192 * MEGABYTE
#: A file that is read whole. A manual of 1,000 illustrated pages is under 100 MB.
MAX_FILE_BYTES = 512 * MEGABYTE
#: A workbook or Word file is a zip archive, which can be a thousandth of what it holds.
MAX_UNPACKED_BYTES = 1024 * MEGABYTE

#: Office wraps an encrypted file in its older container, which begins so.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_BEYOND_ASCII = re.compile(r".{0,20}[^\x00-\x7f][^\r\n]{0,30}")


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


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def uncompressed(path: Path) -> Path:
    """The name that tells a file's form: `corpus.jsonl` for `corpus.jsonl.gz`."""
    return path.with_suffix("") if is_compressed(path) else path


@contextmanager
def open_text(path: Path, limit: int = MAX_FILE_BYTES, declared: str | None = None) -> Iterator[TextIO]:
    """A text file, which may be gzipped, without its byte-order mark and with every kind of line end as a line feed.

    One that is not UTF-8 is read in the encoding that it `declared`, or else as Excel and Notepad save text.
    """
    check_file(path, limit)
    try:
        stretch = _first_not_utf8(path, limit)
        encoding = "utf-8-sig" if stretch is None else declared or _windows_encoding(path, stretch)
        with io.TextIOWrapper(_open_bytes(path), encoding) as file:
            yield file
    except UnicodeDecodeError:
        raise _unknown_encoding(path) from None


def opening(path: Path) -> str:
    """The ASCII characters with which a file begins, in any encoding: enough to tell its form."""
    try:
        with _open_bytes(path) as file:
            return file.read(8192).replace(b"\0", b"").decode("ascii", "ignore").lstrip()
    except (OSError, zlib.error, EOFError):
        # Whatever goes on to read the file will name the cause.
        return ""


def _unknown_encoding(path: Path) -> InputError:
    return InputError(
        f'{at(path)}: it is not UTF-8 text, nor Windows-1252 or UTF-16. Save it as UTF-8 (in Excel: "CSV UTF-8").'
    )


def holds_nul(path: Path) -> InputError:
    return InputError(
        f"{at(path)}: it is not UTF-8 text: it holds NUL bytes, as do binary files and UTF-16 without a byte-order "
        "mark. Save it as UTF-8."
    )


def _open_bytes(path: Path) -> gzip.GzipFile | io.BufferedReader:
    return gzip.open(path) if is_compressed(path) else path.open("rb")


def _first_not_utf8(path: Path, limit: int) -> bytes | None:
    """The first block that is not UTF-8, if any. Refuses a gzipped file that is damaged or past the limit."""
    decoder, found = codecs.getincrementaldecoder("utf-8")(), None
    with _open_bytes(path) as file:
        while file.tell() <= limit:
            try:
                block = file.read(MEGABYTE)
                decoder.decode(block, final=not block)
            except UnicodeDecodeError as error:
                found = found or error.object
            except (gzip.BadGzipFile, zlib.error, EOFError) as error:
                raise damaged(path, error) from None
            if not block:
                return found
    raise InputError(f"{at(path)}: it unpacks to more than the limit of {limit // MEGABYTE:,} MB. Split it.")


def _windows_encoding(path: Path, stretch: bytes) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(stretch, cp_isolation=["utf_16", "cp1252"]).best()
    if match is None:
        raise _unknown_encoding(path)
    # No test can tell Windows-1252 from every other encoding of one byte a character, but the user can.
    if match.encoding == "cp1252" and (words := _BEYOND_ASCII.search(str(match))):
        _say_once(
            f'{at(path)} is read as Windows-1252, as in "{words[0].strip()}". If that is wrong, save it as UTF-8.'
        )
    return match.encoding


@cache
def _say_once(notice: str) -> None:
    say(notice)


def read_text(path: Path, declared: str | None = None) -> str:
    with open_text(path, declared=declared) as file:
        return file.read()


def read_json(path: Path) -> Any:
    return parse_json(path, read_text(path))


def parse_json(path: Path, text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise InputError(f"{at(path)}, line {error.lineno}: it is not valid JSON ({error.msg}). Correct it.") from None
