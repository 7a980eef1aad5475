"""Staging results, and publishing them in one step as a sealed BagIt bag."""

import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock, Timeout

from workbench.errors import CheckError
from workbench.store.clutter import is_clutter
from workbench.store.digests import digest_bytes, digest_file, hex_of
from workbench.store.files import write_atomically
from workbench.store.protocols import FrozenProtocol
from workbench.store.seals import SEAL_FILE, Seal, SealedInput, object_input, record_input, sealed_id, stamp
from workbench.store.store import Store
from workbench.store.study import Study


class Staging:
    """A folder that becomes a bag. It lies outside `runs/`, so what a crash leaves never looks like a run."""

    def __init__(self, study: Study, folder: Path) -> None:
        self.study = study
        self.folder = folder
        self.payload = folder / "data"

    def write(self, name: str, data: bytes) -> None:
        write_atomically(self.payload / name, data)

    def write_lines(self, name: str, lines: Iterable[Any]) -> None:
        self.write(name, b"".join([orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in lines]))

    def seal(self, parent: Path, *, kind: str, name: str, started_at: datetime, inputs: Iterable[SealedInput]) -> Path:
        """Seals the payload with what it bound, records the seal, and returns the new folder under `parent`."""
        by_path = {item.path: item for item in inputs}
        require_inputs(self.study.store, by_path.values())
        payload = [path for path in sorted(self.payload.iterdir()) if path.is_file() and not is_clutter(path)]
        files = {f"data/{path.name}": digest_file(path) for path in payload}
        seal = Seal(kind=kind, name=name, started_at=started_at, files=files, inputs=list(by_path.values()))
        for tag, data in tag_files(seal, seal.to_bytes()).items():
            write_atomically(self.folder / tag, data)
        parent.mkdir(parents=True, exist_ok=True)
        return self.folder.rename(parent / sealed_id(self.study.store.append(seal), seal))

    def keep_as_failed(self, parent: Path, started_at: datetime) -> Path:
        for tag in self.folder.iterdir():
            if tag != self.payload:
                tag.unlink()
        parent.mkdir(parents=True, exist_ok=True)
        return self.folder.rename(parent / f"{stamp(started_at)}-failed-{self.folder.name[:8]}")


@contextmanager
def staged(study: Study) -> Iterator[Staging]:
    """A new staging folder, removed on leaving unless it was published. Clears those of killed processes."""
    area = study.store.root / "staging"
    area.mkdir(parents=True, exist_ok=True)
    folder = area / uuid.uuid4().hex
    # The lock is released when its process dies, so an unlocked staging folder is known to be abandoned.
    lock = FileLock(folder.with_suffix(".lock"))
    try:
        with lock:
            _clear_abandoned(area)
            (folder / "data").mkdir(parents=True)
            yield Staging(study, folder)
    finally:
        _remove(folder)


def tag_files(seal: Seal, seal_bytes: bytes) -> dict[str, bytes]:
    """Every file of the bag outside `data/`. They follow from the seal, so `verify` can check each of them."""
    tags = {
        "bagit.txt": b"BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n",
        "bag-info.txt": f"External-Identifier: {digest_bytes(seal_bytes)}\n".encode(),
        "manifest-sha256.txt": _checksums(seal.files),
        SEAL_FILE: seal_bytes,
    }
    return tags | {"tagmanifest-sha256.txt": _checksums({tag: digest_bytes(data) for tag, data in tags.items()})}


def inputs_of(store: Store, protocol: str) -> list[SealedInput]:
    """Every stored file that a frozen protocol rests on."""
    from workbench.lineage.ledger import sealed_inputs  # `verify` does without it.

    frozen = store.record(FrozenProtocol, protocol)
    return [
        record_input(FrozenProtocol, protocol, "the frozen protocol"),
        *(item for binding in frozen.bindings for item in sealed_inputs(store, binding)),
        *map(object_input, frozen.objects),
    ]


def require_inputs(store: Store, inputs: Iterable[SealedInput], advice: str = "Restore it from a copy.") -> None:
    """Raises `CheckError` unless each stored file is whole, as `verify` will ask. A run does not read them all."""
    for item in inputs:
        if state := stored_state(store, item):
            cause = f"{delta_fault(store, item)} " if store.is_delta(item.path) else ""
            raise CheckError(f"store/{item.path} ({item.name}) has been {state}, so nothing is sealed. {cause}{advice}")


def stored_state(store: Store, item: SealedInput) -> str | None:
    """As `file_state`. An object that is kept as a delta is rebuilt, and is `changed` if that fails."""
    if not store.is_delta(item.path):
        return file_state(store.root / item.path, item.digest)
    return "changed" if delta_fault(store, item) else None


def delta_fault(store: Store, item: SealedInput) -> str | None:
    """Why an object cannot be rebuilt. It names the damaged file, which may be that of an earlier object."""
    try:
        store.get(item.digest, item.name)
    except CheckError as error:
        return str(error)
    return None


def file_state(path: Path, digest: str) -> str | None:
    """`removed`, `changed`, or `None` for a file that has the digest."""
    if not path.is_file():
        return "removed"
    return None if digest_file(path) == digest else "changed"


def _checksums(files: dict[str, str]) -> bytes:
    return "".join(f"{hex_of(digest)}  {path}\n" for path, digest in sorted(files.items())).encode()


def _clear_abandoned(area: Path) -> None:
    for folder in [path for path in area.iterdir() if path.is_dir()]:
        with suppress(Timeout):
            with FileLock(folder.with_suffix(".lock"), timeout=0):
                pass
            _remove(folder)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.with_suffix(".lock").unlink(missing_ok=True)
