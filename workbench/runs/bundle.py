"""Zipping a run with all that it bound, for a stranger to check."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.display import Block, Passage, Result, plural
from workbench.errors import InputError
from workbench.lineage.history import givers_among
from workbench.runs.destinations import check_destination
from workbench.runs.inspection import Bag, bag_files, bound_runs
from workbench.runs.verify import intact_seal
from workbench.store.bundle_guide import RESTRICTION, guide_of, place_of
from workbench.store.bundles import GUIDE_FILE, INDEX_FILE, QUOTING_FILES, BundleIndex, lacks_text
from workbench.store.files import replacing
from workbench.store.runs import SEALED_AREAS, RunFiles, RunLike, find_run
from workbench.store.seals import Seal, SealedInput
from workbench.store.store import record_file
from workbench.store.study import StudyLike


@dataclass(frozen=True, repr=False)
class Bundle(Result):
    path: Path
    index: BundleIndex
    files: int
    #: Who gave the corrections that it holds. These may be login names, which nobody typed.
    names: list[str]

    def to_json(self) -> dict[str, Any]:
        own = {"bundle": str(self.path), "files": self.files, "bytes": self.path.stat().st_size, "names": self.names}
        return own | self.index.model_dump(exclude={"format"})

    def blocks(self) -> Iterator[Block]:
        yield f"Wrote {self.path}: {plural(self.files, 'file')}, {self.path.stat().st_size:,} bytes."
        yield RESTRICTION if self.index.without_text else "It holds the sources, and every input file as it was given."
        if self.names:
            yield f"It names who corrected its manifests: {', '.join(self.names)}."
        yield "Publish the seal apart from it. A reviewer then runs:"
        yield Passage(f"workbench recompute {self.path.name} --expect {self.index.seal}")


def bundle(
    run: RunLike | None = None, output: Path | str | None = None, *, without_text: bool = False, study: StudyLike = None
) -> Bundle:
    """Writes a zip that `verify` and `recompute` take anywhere. The same run always gives the same members.

    Args:
        run: A run, its folder or its id. By default the study's newest.
        output: The file to write. By default the run's id with `.zip`, in the current folder.
        without_text: Leave out the text of the sources, for documents that you may not share.
        study: The study's folder. By default the one that holds the current folder.

    >>> workbench.bundle(output="run.zip").path.name
    'run.zip'
    >>> workbench.verify("run.zip").ok
    True
    """
    files = find_run(run, study, SEALED_AREAS)
    digest, seal = intact_seal(files, "not bundled")
    if without_text and seal.kind == "trial":
        raise InputError("A trial's answers quote the sources, so it cannot be bundled without their text.")
    if lacks_text(files) and not without_text:
        raise InputError("This study is a bundle that left the source text out. Add --without-text.")
    path = Path(output or f"{files.run_id}.zip").resolve()
    check_destination(path, files.store)
    if path.is_file() and path.suffix.lower() != ".zip":
        raise InputError(f"{path.name} exists and is not a .zip, so it is left alone. Choose another name with -o.")
    index = BundleIndex(seal=digest, without_text=without_text)
    members = dict(sorted(_members(files, digest, seal, without_text), key=lambda member: member[0]))
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(GUIDE_FILE, guide_of(digest, seal, without_text))
        archive.writestr(INDEX_FILE, index.to_bytes())
        for name, source in members.items():
            if isinstance(source, Path):
                archive.write(source, name)
            else:
                archive.writestr(name, files.store.get(source.digest, source.name))
    return Bundle(path, index, len(members) + 2, givers_among(files.store, seal.inputs))


def _members(files: RunFiles, digest: str, seal: Seal, without_text: bool) -> Iterator[tuple[str, Path | SealedInput]]:
    """Each file by its name in the zip: only what was sealed. A reanalysis or a trial brings its run along."""
    for bag in [Bag(files.folder, digest, seal), *bound_runs(files.study, seal)]:
        for name in bag_files(files.store, bag):
            if not (without_text and name in QUOTING_FILES):
                yield f"{place_of(bag.digest, bag.seal)}/{name}", bag.folder / name
    yield f"store/{record_file(Seal, digest)}", files.store.record_path(Seal, digest)
    for item in seal.inputs:
        if not (without_text and item.holds_source_text):
            # An object that is kept as a delta is rebuilt, so that the bundle holds nothing of the earlier text.
            yield f"store/{item.path}", item if files.store.is_delta(item.path) else files.store.root / item.path
