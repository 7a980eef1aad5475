"""Tables inside a zip archive, as BEIR's collections are published."""

import zipfile
import zlib
from pathlib import Path, PurePosixPath
from shutil import copyfileobj

from workbench.errors import InputError, at
from workbench.tables.files import MAX_TABLE_BYTES, MEGABYTE, check_file, damaged


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def unpack(archive: Path, pattern: str, folder: Path) -> Path:
    """Copies into `folder` the one file whose path ends as `pattern` does, such as `qrels/*.tsv`."""
    check_file(archive, MAX_TABLE_BYTES)
    try:
        with zipfile.ZipFile(archive) as opened:
            member = _only_member(archive, opened, pattern)
            path = folder / PurePosixPath(member.filename).name
            with opened.open(member) as packed, path.open("wb") as file:
                copyfileobj(packed, file)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError) as error:
        raise damaged(archive, error) from None
    return path


def _only_member(archive: Path, opened: zipfile.ZipFile, pattern: str) -> zipfile.ZipInfo:
    # Names that begin with a dot are the system's: macOS packs `._test.tsv` beside `test.tsv`.
    files = [each for each in opened.infolist() if not each.is_dir() and "/." not in f"/{each.filename}"]
    found = [each for each in files if PurePosixPath(each.filename).match(pattern)]
    if not found:
        raise InputError(f"{at(archive)}: it holds no {pattern}. Of zip files, only a BEIR folder is read. Unpack it.")
    if len(found) > 1:
        names = ", ".join(each.filename for each in found[:5])
        raise InputError(
            f"{at(archive)}: it holds several of {pattern}: {names}. "
            f'In the protocol, name one as in "{archive.name}/{found[-1].filename}".'
        )
    if found[0].flag_bits & 1:
        raise InputError(f"{at(archive)}: it is password-protected. Unpack it.")
    if found[0].file_size > MAX_TABLE_BYTES:
        raise InputError(
            f"{at(archive)}: {found[0].filename} unpacks to more than the limit of "
            f"{MAX_TABLE_BYTES // MEGABYTE:,} MB. Split it."
        )
    return found[0]
