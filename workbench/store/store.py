"""The content-addressed store: objects (bytes) and records (things that happened)."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import orjson

from workbench.errors import CheckError
from workbench.store.digests import Digest, bulk_json, digest_bytes, hex_of
from workbench.store.files import write_atomically
from workbench.store.records import Model, Record

R = TypeVar("R", bound=Record)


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
        self._write(self.object_path(digest), data)
        return digest

    def put_json(self, value: Any, name: str, *, holds_source_text: bool = False) -> str:
        return self.put(bulk_json(value), name, holds_source_text=holds_source_text)

    def get(self, digest: str, name: str) -> bytes:
        """Raises `CheckError`, with `name` and the file, if the object is missing or changed."""
        return self._checked(self.object_path(digest), digest, name)

    def get_json(self, digest: str, name: str) -> Any:
        return orjson.loads(self.get(digest, name))

    def object_path(self, digest: str) -> Path:
        return self.root / "objects" / hex_of(digest)[:2] / hex_of(digest)

    def append(self, record: Record) -> str:
        """Keeps the record and returns its digest. Appending an equal one again changes nothing."""
        data = record.to_bytes()
        digest = digest_bytes(data)
        self._write(self.record_path(type(record), digest), data)
        return digest

    def record(self, kind: type[R], digest: str) -> R:
        path = self.record_path(kind, digest)
        return kind.from_bytes(self._checked(path, digest, "the record"), self.label(path))

    def records(self, kind: type[R]) -> dict[str, R]:
        """Every record of one kind by digest, in the order of the digests."""
        digests = sorted(f"sha256:{path.stem}" for path in self._list(self.root / "records" / kind.folder))
        return {digest: self.record(kind, digest) for digest in digests}

    def record_path(self, kind: type[Record], digest: str) -> Path:
        return self.root / "records" / kind.folder / f"{hex_of(digest)}.json"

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

    def label(self, path: Path) -> str:
        """A stored file's name for messages, the same on every machine."""
        return f"store/{path.relative_to(self.root).as_posix()}"

    def _checked(self, path: Path, digest: str, name: str) -> bytes:
        try:
            data = path.read_bytes()
        except FileNotFoundError:
            raise CheckError(f"{self.label(path)} ({name}) is missing. Restore it from a copy.") from None
        if digest_bytes(data) != digest:
            raise CheckError(f"{self.label(path)} ({name}) has been changed. Restore it from a copy.")
        return data

    def _list(self, folder: Path) -> set[Path]:
        return set(folder.glob("[0-9a-f]*.json"))

    def _write(self, path: Path, data: bytes) -> None:
        if not path.exists():
            write_atomically(path, data)


class PendingStore(Store):
    """Reads through to a store, and holds what is written in memory until `commit`.

    Work that is refused half-way so leaves nothing behind. Without a store it is a scratch store.
    """

    def __init__(self, store: Store | None = None) -> None:
        super().__init__(store.root if store else Path("store"))
        self._store = store
        self._files: dict[Path, bytes] = {}
        self._bound: dict[str, Bound] = {}
        self._listed: dict[Path, set[Path]] = {}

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

    def commit(self) -> bool:
        """Writes in the order of arrival, so that a record never precedes what it names.

        Returns False, and writes nothing, if the store has gained records of a kind that this work had read.
        """
        if self._store is None:
            raise ValueError("A scratch store has nowhere to commit to.")
        with self._store.lock():
            if any(self._store._list(folder) != seen for folder, seen in self._listed.items()):
                return False
            for path, data in self._files.items():
                self._store._write(path, data)
        return True

    def _checked(self, path: Path, digest: str, name: str) -> bytes:
        if path in self._files:
            return self._files[path]
        if self._store is None:
            raise CheckError(f"{self.label(path)} ({name}) is missing.")
        return self._store._checked(path, digest, name)

    def _list(self, folder: Path) -> set[Path]:
        if folder not in self._listed:
            self._listed[folder] = self._store._list(folder) if self._store else set()
        return self._listed[folder] | {path for path in self._files if path.parent == folder}

    def _write(self, path: Path, data: bytes) -> None:
        self._files[path] = data
