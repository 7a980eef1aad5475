"""Writing the files that a user asks for, anywhere but into something sealed or stored."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.display import Block, Result
from workbench.errors import InputError
from workbench.store.files import write_atomically
from workbench.store.seals import is_sealed_or_stored
from workbench.store.store import Store


@dataclass(frozen=True, repr=False)
class Exported(Result):
    format: str
    files: Sequence[Path]
    notices: Sequence[str]

    def to_json(self) -> dict[str, Any]:
        return {"format": self.format, "files": [str(path) for path in self.files], "notices": list(self.notices)}

    def blocks(self) -> Iterator[Block]:
        yield from (f"Wrote {path}" for path in self.files)
        yield from self.notices


def write_outputs(files: Mapping[Path, bytes], store: Store) -> list[Path]:
    """Writes each file whole, unless any of them would land in something sealed or stored."""
    for path in files:
        check_destination(path, store)
    for path, data in files.items():
        write_atomically(path, data)
    return list(files)


def check_destination(path: Path, store: Store) -> None:
    """Raises `InputError` where no file can go, or where one would land in something sealed or stored."""
    if path.is_dir():
        raise InputError(f'"{path}" is a folder. Name a file to write.')
    if is_sealed_or_stored(path) or store.root.resolve() in path.resolve().parents:
        raise InputError(f'"{path}" lies in the store or in a sealed folder, which never change. Write elsewhere.')
    for folder in path.resolve().parents:
        if folder.is_file():
            raise InputError(f'"{folder}" is a file, and a folder is needed there. Name another.')
