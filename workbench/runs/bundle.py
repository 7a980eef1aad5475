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
from workbench.runs.verify import intact_seal
from workbench.store.bundles import GUIDE_FILE, INDEX_FILE, QUOTING_FILES, BundleIndex
from workbench.store.files import replacing
from workbench.store.runs import FOLDERS, SEALED_AREAS, RunFiles, RunLike, find_run, runs_of
from workbench.store.seals import Seal
from workbench.store.store import record_file
from workbench.store.study import StudyLike

GUIDE = """\
# How to check this bundle

It holds `{folder}`, sealed by Evidence Workbench, and under `store/` all that it bound. Its seal is

    {seal}

Compare that with the seal that its authors published, and give theirs to `--expect`: whoever can change a bundle can
change this page too. Digests prove that bytes are unchanged, not who wrote them or when.

With Evidence Workbench installed, offline and without unpacking anything:

    workbench verify BUNDLE.zip --expect SEAL
    workbench recompute BUNDLE.zip --expect SEAL

`verify` checks every file against the seal. `recompute` works the results out again with a second implementation, and
says for each stage how it was checked. Neither runs any code or notebook from the bundle.

Without it: unzip, and run `sha256sum -c manifest-sha256.txt` in the folder above. The seal is the SHA-256 of
`seal.json` there, and each file under `store/` is named by its own. The workbench's docs/formats.md has the rest.
{restriction}"""
RESTRICTION = (
    "The source text is left out, with the brief, the notebook and whatever else quotes it. What can still be checked: "
    "the seal, every file that is here, and the measures, tests and decision, from the recorded rankings and packages. "
    "What cannot: the units, ranks, scores, packages and supersession."
)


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
    """Writes a zip that `verify` and `recompute` take anywhere. The same run always gives the same members."""
    files = find_run(run, study, SEALED_AREAS)
    digest, seal = intact_seal(files, "not bundled")
    if without_text and seal.kind == "trial":
        raise InputError("A trial's answers quote the sources, so it cannot be bundled without their text.")
    path = Path(output or f"{files.run_id}.zip").resolve()
    check_destination(path, files.store)
    if path.is_file() and path.suffix.lower() != ".zip":
        raise InputError(f"{path.name} exists and is not a .zip, so it is left alone. Choose another name with -o.")
    index = BundleIndex(seal=digest, without_text=without_text)
    members = dict(sorted(_members(files, without_text)))
    guide = GUIDE.format(folder=_place(files), seal=index.seal, restriction=f"\n{RESTRICTION}\n" * without_text)
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(GUIDE_FILE, guide)
        archive.writestr(INDEX_FILE, index.to_bytes())
        for name, source in members.items():
            archive.write(source, name)
    return Bundle(path, index, len(members) + 2, givers_among(files.store, seal.inputs))


def _members(files: RunFiles, without_text: bool) -> Iterator[tuple[str, Path]]:
    """Each file by its name in the zip. A reanalysis or a trial brings the run that it rests on."""
    assert files.seal is not None and files.seal_digest is not None
    for path in files.folder.rglob("*"):
        name = path.relative_to(files.folder).as_posix()
        if path.is_file() and not (without_text and name in QUOTING_FILES):
            yield f"{_place(files)}/{name}", path
    kept = [item.path for item in files.seal.inputs if not (without_text and item.holds_source_text)]
    for name in (record_file(Seal, files.seal_digest), *kept):
        yield f"store/{name}", files.store.root / name
    bound = {item.digest for item in files.seal.inputs}
    for earlier in runs_of(files.study):
        if earlier.seal_digest in bound:
            yield from _members(earlier, without_text)


def _place(files: RunFiles) -> str:
    assert files.seal is not None
    return f"{FOLDERS[files.seal.kind]}/{files.seal.name}/{files.run_id}"
