"""Where a file that a user asks for may be written."""

from pathlib import Path

from workbench.errors import InputError
from workbench.store.seals import SEAL_FILE
from workbench.store.store import Store


def check_destination(path: Path, store: Store) -> None:
    """Raises `InputError` where no file can go, or where one would land in something sealed or stored."""
    if path.is_dir():
        raise InputError(f'"{path}" is a folder. Name a file to write.')
    for folder in path.resolve().parents:
        if folder == store.root.resolve() or (folder / SEAL_FILE).is_file():
            raise InputError(f'"{path}" lies in the store or in a sealed folder, which never change. Write elsewhere.')
        if folder.is_file():
            raise InputError(f'"{folder}" is a file, and a folder is needed there. Name another.')
