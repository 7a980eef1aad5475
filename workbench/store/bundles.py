"""A bundle: a study with one run in it, as a zip. Reading one trusts nothing in it."""

import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import TemporaryDirectory

from workbench.errors import CheckError, InputError, at
from workbench.store.digests import Digest, hex_of
from workbench.store.records import Stored
from workbench.store.runs import SEALED_AREAS, RunFiles, RunLike, find_run
from workbench.store.study import Study, StudyLike

INDEX_FILE = "bundle.json"
GUIDE_FILE = "README.md"
#: Payload files that quote the sources, and so are left out with their text.
QUOTING_FILES = ("data/brief.html", "data/run.ipynb")

#: A run on a million passages unpacks to about a sixth of this.
MAX_BYTES = 8 * 2**30
MAX_FILES = 100_000
#: Real bundles shrink to no less than a tenth. Below `SMALL_BYTES` any ratio is harmless.
MAX_RATIO, SMALL_BYTES = 100, 64 * 2**20
#: What zipfile raises for bad bytes, a bad header or name, and members whose paths clash.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    UnicodeDecodeError,
    FileExistsError,
    IsADirectoryError,
    NotADirectoryError,
)


class BundleIndex(Stored):
    seal: Digest
    without_text: bool


def bundle_index(study: Study) -> BundleIndex | None:
    """The bundle's index if the study is an unpacked bundle, and otherwise `None`."""
    path = study.root / INDEX_FILE
    return BundleIndex.from_bytes(path.read_bytes(), INDEX_FILE) if path.is_file() else None


def lacks_text(run: RunFiles) -> bool:
    """Whether this is a bundle that says that it leaves the source text out, and does."""
    index = bundle_index(run.study)
    if index is None or not index.without_text or run.seal is None:
        return False
    return any(item.holds_source_text and not (run.store.root / item.path).exists() for item in run.seal.inputs)


def is_bundle(run: RunLike | None) -> bool:
    return isinstance(run, Path | str) and (Path(run).is_file() or str(run).lower().endswith(".zip"))


@contextmanager
def open_sealed(run: RunLike | None, study: StudyLike = None) -> Iterator[RunFiles]:
    """A run, or anything else that is sealed, by its folder, its id or its bundle. A bundle is unpacked meanwhile."""
    if not is_bundle(run):
        yield find_run(run, study, SEALED_AREAS)
        return
    path = Path(str(run))
    with TemporaryDirectory() as scratch:
        home = Study(Path(scratch).resolve())
        _unpack(path, home.root)
        index = bundle_index(home)
        if index is None:
            raise InputError(f"{at(path)} has no {INDEX_FILE}, so it is not a bundle. `workbench bundle` makes one.")
        folders = [
            folder for area in SEALED_AREAS for folder in home.root.glob(f"{area}/*/*Z-{hex_of(index.seal)[:8]}")
        ]
        if not folders:
            raise CheckError(f"{at(path)} lacks the run that its {INDEX_FILE} names.")
        files = RunFiles(folders[0], home)
        try:
            yield files
        except CheckError as error:
            if not (left_out := _left_out(files, str(error))):
                raise
            raise InputError(
                f"{at(path)} leaves out the source text, and this needs a part of it ({left_out}). "
                "Use the run itself, or a bundle that was made without --without-text."
            ) from None


def _left_out(files: RunFiles, fault: str) -> str:
    """The name of the input that a fault calls missing, if the bundle leaves it out on purpose."""
    inputs = files.seal.inputs if files.seal and lacks_text(files) else []
    missing = (item for item in inputs if fault.startswith(f"store/{item.path} ") and " is missing." in fault)
    return next((item.name for item in missing if item.holds_source_text), "")


def _unpack(path: Path, folder: Path) -> None:
    if not path.is_file():
        raise InputError(f'There is no file "{path}".')
    try:
        with zipfile.ZipFile(path) as archive:
            _check_members(path, archive.infolist())
            # zipfile stops each member at its declared size, so the sizes that were checked are those that count.
            archive.extractall(folder)
    except _DAMAGE as error:
        raise InputError(
            f"{at(path)} is not a whole zip file. Name a run's folder, or fetch the bundle again."
        ) from error


def _check_members(path: Path, members: list[zipfile.ZipInfo]) -> None:
    size = sum(member.file_size for member in members)
    if len(members) > MAX_FILES or size > min(MAX_BYTES, max(SMALL_BYTES, MAX_RATIO * path.stat().st_size)):
        raise InputError(
            f"{at(path)} would unpack to {size:,} bytes in {len(members):,} files. The limits are {MAX_BYTES:,} bytes, "
            f"{MAX_RATIO} times its own size, and {MAX_FILES:,} files."
        )
    seen = set()
    for member in members:
        name = member.filename
        faults = {
            "leads outside the bundle": bool(PureWindowsPath(name).anchor) or ".." in PureWindowsPath(name).parts,
            "is a link or a device": stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR),
            "has a damaged header": member.header_offset < 0,
            "is encrypted": bool(member.flag_bits & 1),
            "is not deflated": member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED),
            "is there twice": PurePosixPath(name) in seen,
        }
        for fault, holds in faults.items():
            if holds:
                raise InputError(f'{at(path)}: "{name}" {fault}, so the bundle is refused.')
        seen.add(PurePosixPath(name))
