"""Comparing the files that are there with those that a seal lists."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from workbench.errors import CheckError
from workbench.runs.sealing import delta_fault, file_state, tag_files
from workbench.store.bundle_guide import guide_of
from workbench.store.bundles import GUIDE_FILE, INDEX_FILE, QUOTING_FILES, BundleIndex, bundle_index
from workbench.store.clutter import is_clutter
from workbench.store.digests import digest_bytes
from workbench.store.runs import runs_of
from workbench.store.seals import Seal, sealed_id
from workbench.store.store import Store, record_file
from workbench.store.study import Study


class Problem(NamedTuple):
    file: str
    #: `changed`, `added`, `removed`, or a few words on what else is wrong.
    problem: str
    holds: str = ""


class Bag(NamedTuple):
    """A sealed folder, with the store's record of its seal."""

    folder: Path
    digest: str
    seal: Seal


class Listed(NamedTuple):
    """A file's expected digest, as the seal lists it."""

    digest: str
    holds: str = ""
    quotes_source: bool = False


@dataclass
class Inspection:
    checked: int = 0
    problems: list[Problem] = field(default_factory=list)
    #: Files with source text that are absent from a bundle which says that it leaves them out.
    left_out: list[str] = field(default_factory=list)
    clutter: list[str] = field(default_factory=list)
    #: The ids of the runs that the seal binds and the study lacks.
    absent_runs: list[str] = field(default_factory=list)


def inspect(study: Study, bag: Bag, *, zipped: bool) -> Inspection:
    """Every listed file that is present is checked, whatever `bundle.json` says: nothing vouches for that file.

    `zipped` says that the study is a bundle just unpacked, which may hold nothing but what is listed.
    """
    index, bags = bundle_index(study), [bag, *bound_runs(study, bag.seal)]
    without_text = index is not None and index.without_text
    listed = _listed(study.store, bags) | (_bundle_files(study, bag, without_text) if zipped else {})
    folders = [study.root] if zipped else [each.folder for each in bags]
    added = {path: path.relative_to(folder) for folder in folders for path in _files(folder) if path not in listed}
    located = {each.digest for each in bags}
    found = Inspection(absent_runs=[sealed_id(*run) for run in _bound_seals(study, bag.seal) if run[0] not in located])

    def name_of(path: Path) -> str:
        return path.relative_to(bag.folder if path.is_relative_to(bag.folder) else study.root).as_posix()

    # A bundle holds whole objects only.
    deltas = {study.store.root / item.path: item for item in bag.seal.inputs if study.store.is_delta(item.path)}
    for path, due in listed.items():
        if without_text and due.quotes_source and not path.exists():
            found.left_out.append(name_of(path))
            continue
        found.checked += 1
        if path in deltas and not zipped:
            if fault := delta_fault(study.store, deltas[path]):
                found.problems.append(Problem(name_of(path), "changed", f"{due.holds}, kept as a delta: {fault}"))
        elif state := file_state(path, due.digest):
            found.problems.append(Problem(name_of(path), state, due.holds))
    for path, within in sorted(added.items()):
        if is_clutter(within):
            found.clutter.append(name_of(path))
        else:
            found.problems.append(Problem(name_of(path), "added"))
    if zipped and without_text and any(due.quotes_source and path.exists() for path, due in listed.items()):
        found.problems.append(Problem(INDEX_FILE, "it says that the source text is left out, and the bundle has some"))
    if not zipped and index and not study.store.record_path(Seal, index.seal).is_file():
        found.problems.append(Problem(INDEX_FILE, "it names a seal that the store lacks"))
    return found


def bag_files(store: Store, bag: Bag) -> dict[str, str]:
    """The digest of each file that belongs in the folder, the payload first."""
    tags = tag_files(bag.seal, store.record_path(Seal, bag.digest).read_bytes())
    return bag.seal.files | {tag: digest_bytes(data) for tag, data in tags.items()}


def bound_runs(study: Study, seal: Seal) -> Iterator[Bag]:
    """The run that a reanalysis or a trial rests on, if the study has it: found by its seal, or its folder's name."""
    for digest, bound in _bound_seals(study, seal):
        for run in runs_of(study):
            if run.seal_digest == digest or run.folder.name == sealed_id(digest, bound):
                yield Bag(run.folder, digest, bound)
                break


def _bound_seals(study: Study, seal: Seal) -> Iterator[tuple[str, Seal]]:
    for item in seal.inputs:
        if item.path == record_file(Seal, item.digest):
            # Its damage is reported with that of the other inputs.
            with suppress(CheckError):
                yield item.digest, study.store.record(Seal, item.digest)


def _listed(store: Store, bags: list[Bag]) -> dict[Path, Listed]:
    """The files of every bag, and the stored inputs of the first."""
    listed = {
        bag.folder / name: Listed(digest, quotes_source=name in QUOTING_FILES)
        for bag in bags
        for name, digest in bag_files(store, bag).items()
    }
    for item in bags[0].seal.inputs:
        listed[store.root / item.path] = Listed(item.digest, item.name, item.holds_source_text)
    return listed


def _bundle_files(study: Study, bag: Bag, without_text: bool) -> dict[Path, Listed]:
    """The files that only a bundle has: the seal's record, the index and the README. The seal determines each."""
    index = BundleIndex(seal=bag.digest, without_text=without_text)
    return {
        study.store.record_path(Seal, bag.digest): Listed(bag.digest, "the seal"),
        study.root / INDEX_FILE: Listed(digest_bytes(index.to_bytes())),
        study.root / GUIDE_FILE: Listed(digest_bytes(guide_of(bag.digest, bag.seal, without_text))),
    }


def _files(folder: Path) -> Iterator[Path]:
    return (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
