"""Writing a first protocol for one's own files."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from workbench.corpus.build import source_files
from workbench.display import Block, Passage, Result, Table
from workbench.errors import InputError
from workbench.protocol.draft import Draft
from workbench.protocol.lookup import ProtocolLike, find_draft
from workbench.protocol.schema import folder_name
from workbench.store.files import write_atomically
from workbench.store.protocols import InputFile
from workbench.store.study import Study, StudyLike, open_study
from workbench.study.browsing import within
from workbench.study.scaffold import SAMPLE

_OPENING = """\
# A protocol says what will be compared, and how it will be judged, before any result is seen.
# Paths are relative to this file. `workbench freeze` writes out every default.

"""


@dataclass(frozen=True, repr=False)
class ProtocolText(Result):
    draft: Draft
    inputs: list[InputFile]
    #: What was done, in a sentence.
    outcome: str

    @property
    def path(self) -> Path:
        return self.draft.file.path

    def __fspath__(self) -> str:
        """So that it stands for its file wherever a function takes a protocol."""
        return str(self.path)

    def to_json(self) -> dict[str, Any]:
        return {"protocol": str(self.path), "settings": self.draft.settings}

    def blocks(self) -> Iterator[Block]:
        yield self.outcome
        yield Table("Inputs", [{"key": each.key, "file": each.name} for each in self.inputs])
        yield Passage(self.path.read_text("utf-8-sig"))


def draft_protocol(
    protocol: ProtocolLike = None,
    *,
    sources: Path | str | None = None,
    questions: Path | str | None = None,
    judgments: Path | str | None = None,
    labelled_by: str | None = None,
    hypothesis: str | None = None,
    study: StudyLike = None,
) -> ProtocolText:
    """Checks and shows a protocol. Given files, it first writes `protocols/<protocol>.toml`, with the sample's arms.

    It never replaces a file, so edits made since are safe.
    """
    if not any((sources, questions, judgments, hypothesis)):
        draft = find_draft(protocol, study)[1]
        return _checked(draft, f"To change {draft.file.path.name}, edit it in the folder protocols.")
    home = open_study(study)
    if not (protocol and sources):
        raise InputError("A new protocol needs a name (protocol) and its sources. Give both.")
    try:
        name = folder_name(Path(protocol).name.removesuffix(".toml"))
    except ValueError as error:
        raise InputError(f'"{protocol}" cannot be the name of a protocol: {error}.') from None
    path = home.protocols / f"{name}.toml"
    text = _text(home, name, hypothesis or "", sources, questions, judgments, labelled_by)
    if path.exists() and path.read_bytes() != text.encode():
        return _checked(Draft(path), f"protocols/{path.name} exists, and is kept as it is. Edit it to change it.")
    write_atomically(path, text.encode())
    return _checked(Draft(path), f"Wrote protocols/{path.name}. Edit it to change its arms or its measures.")


def _checked(draft: Draft, outcome: str) -> ProtocolText:
    draft.try_out()
    return ProtocolText(draft, draft.inputs, outcome)


def _text(
    study: Study,
    name: str,
    hypothesis: str,
    sources: Path | str,
    questions: Path | str | None,
    judgments: Path | str | None,
    labelled_by: str | None,
) -> str:
    own: dict[str, Any] = {
        "name": name,
        "hypothesis": hypothesis,
        "measures": ["nDCG@10", "R@16"],
        "corpus": {"sources": [_stated(study, sources)]},
    }
    if questions:
        own["questions"] = {"path": _stated(study, questions), "exposure": "development", "cohort": f"{name}-questions"}
    if judgments:
        if not questions:
            raise InputError("Judgments need their questions. Give those too.")
        if labelled_by not in ("people", "model"):
            raise InputError('Say who made the judgments: labelled_by is "people" or "model".')
        path = _stated(study, judgments)
        own["judgments"] = {"path": path, "labelled_by": labelled_by, "cohort": f"{name}-judgments"}
    _, budget, rest = (SAMPLE / "sample.toml").read_text("utf-8").partition("\n[budget]")
    return _OPENING + tomlkit.dumps(own) + budget + rest


def _stated(study: Study, path: Path | str) -> str:
    """Relative within the study, so that the study can move."""
    found = within(study, path).absolute()
    # It refuses a path that is not there, and a folder with nothing to read.
    source_files([found])
    inside = Path(os.path.normpath(found)).is_relative_to(study.root)
    return Path(os.path.relpath(found, study.protocols) if inside else found).as_posix()
