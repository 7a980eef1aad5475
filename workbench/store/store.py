"""The content-addressed store: objects (bytes) and records (things that happened)."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import orjson

from workbench.errors import CheckError
from workbench.store.digests import Digest, bulk_json, digest_bytes, hex_of
from workbench.store.files import write_atomically
from workbench.store.objects import deltas_of, file_after, read_checked
from workbench.store.objects import object_file as object_file
from workbench.store.records import Model, Record

R = TypeVar("R", bound=Record)
_NAMED_BY_DIGEST = re.compile(r"[0-9a-f]{64}(\.json|\.[0-9a-f]{12}\.delta)?")


class Bound(Model):
    """An object that something frozen depends on."""

    digest: Digest
    name: str
    size: int
    #: A bundle for a restricted corpus leaves these out.
    holds_source_text: bool


class Store:
    """A study's `store/` folder. Whatever it returns has been checked against its digest."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def put(self, data: bytes, name: str, *, holds_source_text: bool = False) -> str:
        """Keeps the bytes and returns their digest. `name` says what they are, in a few words."""
        digest = digest_bytes(data)
        self._write(object_file(digest), data)
        return digest

    def put_json(self, value: Any, name: str, *, holds_source_text: bool = False) -> str:
        return self.put(bulk_json(value), name, holds_source_text=holds_source_text)

    def get(self, digest: str, name: str) -> bytes:
        """Raises `CheckError`, with `name` and the file, if the object is missing or changed."""
        return self._checked(object_file(digest), digest, name)

    def is_delta(self, file: str) -> bool:
        """Whether a path within `store/` is that of an object which is kept only as a delta."""
        return not (self.root / file).exists() and bool(deltas_of(self.root, file))

    def get_json(self, digest: str, name: str) -> Any:
        return orjson.loads(self.get(digest, name))

    def append(self, record: Record) -> str:
        """Keeps the record and returns its digest. Appending an equal one again changes nothing."""
        data = record.to_bytes()
        digest = digest_bytes(data)
        self._write(record_file(type(record), digest), data)
        return digest

    def record(self, kind: type[R], digest: str) -> R:
        file = record_file(kind, digest)
        return kind.from_bytes(self._checked(file, digest, "a record"), f"store/{file}")

    def records(self, kind: type[R], faults: list[str] | None = None) -> dict[str, R]:
        """Every record of one kind by digest, in the order of the digests.

        A damaged one raises `CheckError`. Given `faults`, it is left out, and what is wrong is added to that list.
        """
        found = {}
        for digest, record in self._attempts(kind):
            if not isinstance(record, CheckError):
                found[digest] = record
            elif faults is None:
                raise record
            else:
                faults.append(str(record))
        return found

    def readable(self, kind: type[R]) -> dict[str, R]:
        """As `records`, without those that are damaged: for work that does not depend on having them all."""
        return self.records(kind, [])

    def damage(self, kind: type[Record]) -> dict[str, str]:
        """By digest, what is wrong with each record that `readable` leaves out."""
        return {digest: str(found) for digest, found in self._attempts(kind) if isinstance(found, CheckError)}

    def _attempts(self, kind: type[R]) -> Iterator[tuple[str, R | CheckError]]:
        for digest in self.digests(kind):
            try:
                yield digest, self.record(kind, digest)
            except CheckError as error:
                yield digest, error

    def digests(self, kind: type[Record] | None = None) -> list[str]:
        """Those of one kind of record, or of every record and object, from the names of the files alone."""
        if kind is None:
            folders = [
                f"{area}/{path.name}" for area in ("objects", "records") for path in self.root.glob(f"{area}/*/")
            ]
        else:
            folders = [f"records/{kind.folder}"]
        return sorted({f"sha256:{name[:64]}" for folder in folders for name in self._list(folder)})

    def record_path(self, kind: type[Record], digest: str) -> Path:
        return self.root / record_file(kind, digest)

    @property
    def cache(self) -> Path:
        """For files keyed by content that can be deleted at any time, and that no check trusts."""
        return self.root / "cache"

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Excludes other writers while one reads records and then appends. A thread may nest it."""
        from filelock import FileLock

        self.cache.mkdir(parents=True, exist_ok=True)
        with FileLock((self.cache / "lock").resolve(), is_singleton=True):
            yield

    def _checked(self, file: str, digest: str, name: str) -> bytes:
        return read_checked(self.root, file, digest, name)[0]

    def _list(self, folder: str) -> set[str]:
        """The files that are named by a digest: not those of a file manager, an editor or an unfinished write."""
        path = self.root / folder
        return set(filter(_NAMED_BY_DIGEST.fullmatch, os.listdir(path))) if path.is_dir() else set()  # noqa: PTH208

    def _write(self, file: str, data: bytes) -> None:
        path = self.root / file
        # A file is named by its digest, so one with other bytes is damaged. Overwrite it.
        if not path.is_file() or path.read_bytes() != data:
            write_atomically(path, data)


class PendingStore(Store):
    """Reads through to a store, and holds what is written in memory until `commit`.

    Work that is refused half-way so leaves nothing behind. Without a store it is a scratch store.
    """

    def __init__(self, store: Store | None = None) -> None:
        super().__init__(store.root if store else Path("store"))
        self._store = store
        self._files: dict[str, bytes] = {}
        self._bound: dict[str, Bound] = {}
        self._listed: dict[str, set[str]] = {}

    @property
    def committed(self) -> Store:
        """The underlying store, without the pending writes."""
        return self._store or PendingStore()

    @property
    def bound(self) -> list[Bound]:
        """Every object that was put, also those that the store already had."""
        return list(self._bound.values())

    def put(self, data: bytes, name: str, *, holds_source_text: bool = False) -> str:
        digest = super().put(data, name)
        if holds_source_text or digest not in self._bound:
            self._bound[digest] = Bound(digest=digest, name=name, size=len(data), holds_source_text=holds_source_text)
        return digest

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Does nothing: `commit` notices instead if another writer came between."""
        yield

    def commit(self, earlier: Sequence[Bound] = ()) -> bool:
        """Writes in the order of arrival, so that a record never precedes what it names.

        An object may be kept as a delta from the one among `earlier` that has its name and is nearest in size.

        Returns False, and writes nothing, if the store has gained records of a kind that this work had read.
        """
        if self._store is None:
            raise ValueError("A scratch store has nowhere to commit to.")
        with self._store.lock():
            if any(self._store._list(folder) != seen for folder, seen in self._listed.items()):
                return False
            bases = _bases(self.bound, earlier)
            for file, data in self._files.items():
                digest = f"sha256:{file[-64:]}"
                if due := file_after(self.root, digest, data, bases[digest]) if digest in bases else (file, data):
                    self._store._write(*due)
        return True

    def _checked(self, file: str, digest: str, name: str) -> bytes:
        if file in self._files:
            return self._files[file]
        if self._store is None:
            raise CheckError(f"store/{file} ({name}) is missing.")
        return self._store._checked(file, digest, name)

    def _list(self, folder: str) -> set[str]:
        if folder not in self._listed:
            self._listed[folder] = self._store._list(folder) if self._store else set()
        held = (file.rpartition("/") for file in self._files)
        return self._listed[folder] | {name for parent, _, name in held if parent == folder}

    def _write(self, file: str, data: bytes) -> None:
        self._files[file] = data


def record_file(kind: type[Record], digest: str) -> str:
    return f"records/{kind.folder}/{hex_of(digest)}.json"


def _bases(objects: Sequence[Bound], earlier: Sequence[Bound]) -> Mapping[str, str]:
    named = defaultdict(list)
    for item in earlier:
        named[item.name].append(item)
    return {
        item.digest: min(named[item.name], key=lambda other: abs(other.size - item.size)).digest
        for item in objects
        if item.name in named
    }
