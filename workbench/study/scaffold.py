"""A new study: its folders, notebooks, sample data and a commented protocol."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from workbench.display import Block, Passage, Result
from workbench.errors import InputError
from workbench.packaged import PACKAGE, packaged_notebooks
from workbench.store.files import write_atomically
from workbench.store.runs import SEALED_AREAS
from workbench.store.study import Study
from workbench.study.examples import (
    LABELLED,
    LABELLED_TABLES,
    cuts_protocol,
    example_folder,
    labelled_collection,
    third_party_files,
)

SAMPLE = PACKAGE / "sample"
#: Files in the second folder replace those in the first. The first cannot be edited instead, because the sealed
#: run in this repository refers to its files.
_SAMPLE_DATA = (SAMPLE / "data", SAMPLE / "superseded")

#: Lines that a study needs in git. A changed line end would change a digest.
GIT_LINES = {
    ".gitattributes": [f"/{folder}/** -text" for folder in ("data", "protocols/frozen", "store", *SEALED_AREAS)],
    ".gitignore": ["/store/cache/", "/store/staging/", ".*.partial", ".ipynb_checkpoints/"],
}


@dataclass(frozen=True, repr=False)
class NewStudy(Result):
    study: Study
    protocol: Path

    def to_json(self) -> dict[str, Any]:
        return {"study": str(self.study.root), "protocol": str(self.protocol)}

    def blocks(self) -> Iterator[Block]:
        protocol = self.protocol.relative_to(self.study.root).as_posix()
        yield f"Made a study in {self.study.root}"
        yield f"Its protocol is {protocol}, and your own files can go in data/. In that folder:"
        yield Passage(f"workbench freeze {protocol}\nworkbench run {protocol}")
        yield "Or work in notebooks: `workbench lab`."


def init(folder: Path | str, *, example: str | None = None, origin: Path | str | None = None) -> NewStudy:
    """Makes a study, with notebooks, data and a protocol. It adds to a folder, and never replaces a file there.

    Args:
        folder: Where the study goes.
        example: A real collection in place of the fictional sample: "dwp", "doc2dial", "privacyqa" or "contractnli".
        origin: The folder with the example's files. For "dwp" it may be a mirror's address, and without it the sources
            are downloaded.

    >>> workbench.init("../my-study").protocol.name
    'sample.toml'
    """
    study = Study(Path(folder).resolve())
    if example is None:
        if origin is not None:
            raise InputError("--from gives the sources of an example. Add --example dwp.")
        files = {study.protocols / "sample.toml": SAMPLE / "sample.toml"}
        for folder in _SAMPLE_DATA:
            files |= _files_under(folder, study.root / "data" / "sample")
        _lay_out(study, files)
        return NewStudy(study, study.protocols / "sample.toml")
    with TemporaryDirectory() as scratch:
        files = (_labelled if example in LABELLED else _pinned)(example, origin, Path(scratch))
        _lay_out(study, {study.root / name: path for name, path in files.items()})
    return NewStudy(study, study.protocols / f"{example}.toml")


def _pinned(example: str, origin: Path | str | None, scratch: Path) -> dict[Path, Path]:
    own = example_folder(example)
    fetched = {Path("data", name): path for name, path in third_party_files(own, origin, scratch).items()}
    return _files_under(own / "protocols", Path("protocols")) | _files_under(own / "data", Path("data")) | fetched


def _labelled(example: str, origin: Path | str | None, scratch: Path) -> dict[Path, Path]:
    folder, protocol = labelled_collection(example, origin), scratch / f"{example}.toml"
    protocol.write_bytes(cuts_protocol(example).encode())
    tables = {Path("data", name): folder / name for name in LABELLED_TABLES}
    return (
        {Path("protocols", protocol.name): protocol} | tables | _files_under(folder / "sources", Path("data/sources"))
    )


def _lay_out(study: Study, files: dict[Path, Path]) -> None:
    """Copies `files`, given by destination, with the notebooks and the lines for git."""
    files = files | _files_under(packaged_notebooks(), study.root / "notebooks")
    if study.root.is_file():
        raise InputError(f'"{study.root}" is a file. Name a folder for the study.')
    for target, source in files.items():
        if target.exists() and target.read_bytes() != source.read_bytes():
            raise InputError(f'"{target}" exists, and would be replaced. Choose another folder for the study.')
    for target, source in files.items():
        # A file cut short by a full disk would pass for the user's own at the next attempt.
        write_atomically(target, source.read_bytes())
    for folder in (study.store.root, study.runs):
        folder.mkdir(exist_ok=True)
    for name, lines in GIT_LINES.items():
        _add_lines(study.root / name, lines)


def _files_under(source: Path, target: Path) -> dict[Path, Path]:
    found = (path.relative_to(source) for path in sorted(source.rglob("*")) if path.is_file())
    return {target / path: source / path for path in found if not any(part[0] == "." for part in path.parts)}


def _add_lines(path: Path, lines: list[str]) -> None:
    had = path.read_bytes() if path.exists() else b""
    missing = [line.encode() + b"\n" for line in lines if line.encode() not in had.splitlines()]
    if missing:
        line_end = b"\n" if had and not had.endswith(b"\n") else b""
        write_atomically(path, b"".join([had, line_end, *missing]))
