"""Where a study keeps its things."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from workbench.errors import InputError
from workbench.store.clutter import is_clutter
from workbench.store.digests import hex_of
from workbench.store.store import Store


@dataclass(frozen=True)
class Study:
    root: Path

    @property
    def store(self) -> Store:
        return Store(self.root / "store")

    @property
    def protocols(self) -> Path:
        return self.root / "protocols"

    def protocol_files(self) -> list[Path]:
        """Without the `._*` files that macOS writes beside them on a shared drive."""
        return sorted(path for path in self.protocols.glob("*.toml") if not is_clutter(path))

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    def frozen_copy(self, name: str, digest: str) -> Path:
        """Where people read a frozen protocol. A run reads the same bytes from the store."""
        return self.protocols / "frozen" / name / f"{hex_of(digest)}.json"


#: How a caller names a study: itself, its folder, or `None` for the one that holds the current folder.
StudyLike: TypeAlias = Study | Path | str | None


def study_of_protocol(path: Path) -> Study:
    return Study(path.resolve().parent.parent)


def study_holding(path: Path) -> Study | None:
    """The nearest folder at or above `path` that has `protocols/`, or a store with something in it."""
    path = path.resolve()
    marks = ("protocols", "store/objects", "store/records")
    for folder in (path, *path.parents):
        if any((folder / mark).is_dir() for mark in marks):
            return Study(folder)
    return None


def open_study(study: StudyLike = None) -> Study:
    """A folder that is named is taken as the study, even if it is still empty."""
    if isinstance(study, Study):
        return study
    if study is not None:
        if not Path(study).is_dir():
            raise InputError(f'There is no folder "{study}". `workbench init DIR` makes a study.')
        return Study(Path(study).resolve())
    found = study_holding(Path.cwd())
    if found is None:
        raise InputError("This folder is not in a study. Name one with --study, or run `workbench init DIR`.")
    return found
