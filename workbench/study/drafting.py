"""Writing a first protocol for one's own files."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.corpus.build import source_files
from workbench.display import Block, Passage, Result, Table
from workbench.errors import InputError
from workbench.protocol.draft import Draft
from workbench.protocol.lookup import ProtocolLike, find_draft, listed
from workbench.protocol.toml_file import read_toml
from workbench.store.digests import digest_bytes, hex_of
from workbench.store.files import expanded, write_atomically
from workbench.store.protocols import InputFile, versions_of
from workbench.store.study import Study, StudyLike, open_study
from workbench.study.browsing import existing, within
from workbench.study.editing import as_typed, protocol_path, starting_text
from workbench.study.form_settings import stated_at

#: The key that each parameter stands for.
_KEYS = {
    "hypothesis": ("hypothesis",),
    "sources": ("corpus", "sources"),
    "questions": ("questions", "path"),
    "judgments": ("judgments", "path"),
    "labelled_by": ("judgments", "labelled_by"),
}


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

    A call with other arguments writes the file again, until it has been frozen or edited. After that, the arguments
    must agree with the file.

    Args:
        protocol: The protocol's name or file. By default the study's only one.
        sources: The file or folder of documents.
        questions: A table with `question_id` and `text`.
        judgments: A table of relevance judgments for those questions.
        labelled_by: Who gave the judgments: "people" or "model".
        hypothesis: What you expect the run to show.
        study: The study's folder. By default the one that holds the current folder.

    >>> draft = workbench.draft_protocol("mine", sources="data/sample/sources", questions="data/sample/questions.csv")
    >>> draft.path.name
    'mine.toml'
    """
    given = dict(zip(_KEYS, (hypothesis, sources, questions, judgments, labelled_by), strict=True))
    if not any(given.values()):
        draft = find_draft(protocol, study)[1]
        return _checked(draft, f"The protocol is {draft.file.path.name}. Change it in the form, or edit it.")
    home = open_study(study)
    path = protocol_path(home, protocol) if protocol else None
    if path and path.exists() and not (sources and _is_as_written(path) and not versions_of(home.store, path.stem)):
        _require_agreement(home, path, given)
        return _checked(Draft(path), f"protocols/{path.name} exists, and is kept as it is.")
    if not (path and sources):
        raise InputError("A new protocol needs a name (protocol) and its sources. Give both.")
    text = _text(home, path.stem, hypothesis or "", sources, questions, judgments, labelled_by)
    write_atomically(path, (text + _mark(text)).encode())
    return _checked(
        Draft(path), f"Wrote protocols/{path.name}. Change its arms or its measures in the form, or edit it."
    )


def _mark(text: str) -> str:
    digest = hex_of(digest_bytes(text.encode()))[:8]
    return f"\n# Written from parameters ({digest}). They can rewrite it until it is edited or frozen.\n"


def _is_as_written(path: Path) -> bool:
    text, line_end, last = path.read_text("utf-8", "replace").rpartition("\n#")
    return line_end + last == _mark(text)


def _require_agreement(study: Study, path: Path, given: Mapping[str, Path | str | None]) -> None:
    values, differences = read_toml(path).values, []
    for name, value in given.items():
        stated = stated_at(values, _KEYS[name]) or []
        own = [str(each) for each in (stated if isinstance(stated, list) else [stated])]
        agrees = own == [value]
        if value and name in ("sources", "questions", "judgments"):
            agrees = within(study, value).resolve() in [(path.parent / expanded(each)).resolve() for each in own]
            own = [as_typed(study, path.parent, each) for each in own]
        if value and not agrees:
            in_file = ", ".join(f'"{each}"' for each in own) or "none"
            differences.append(f'{name} is "{value}", and the file has {in_file}')
    if differences:
        raise InputError(
            f"The parameters disagree with protocols/{path.name}, which is frozen or has been edited:\n"
            f"{listed(differences)}\nSet them to None, and make any change in the form or in the file."
        )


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
    own: dict[str, Any] = {"hypothesis": hypothesis, "corpus": {"sources": [_stated(study, sources)]}}
    if questions:
        own["questions"] = {"path": _stated(study, questions), "exposure": "development", "cohort": f"{name}-questions"}
    if judgments:
        if not questions:
            raise InputError("Judgments need their questions. Give those too.")
        if labelled_by not in ("people", "model"):
            raise InputError('Say who made the judgments: labelled_by is "people" or "model".')
        path = _stated(study, judgments)
        own["judgments"] = {"path": path, "labelled_by": labelled_by, "cohort": f"{name}-judgments"}
    return starting_text(name, own)


def _stated(study: Study, path: Path | str) -> str:
    """Relative within the study, so that the study can move."""
    found = existing(study, path).absolute()
    # It refuses a folder with nothing to read.
    source_files([found])
    inside = Path(os.path.normpath(found)).is_relative_to(study.root)
    return Path(os.path.relpath(found, study.protocols) if inside else found).as_posix()
