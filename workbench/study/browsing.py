"""A corpus as it is cut now, page by page, before anything is frozen."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from workbench.corpus.boundaries import Standing, Verdict, boundary_verdicts, review_boundary
from workbench.corpus.build import Numbering
from workbench.corpus.editions.dates import find_editions
from workbench.corpus.readers.pdf_picture import page_picture
from workbench.corpus.source import id_from_name
from workbench.corpus.source_files import source_files, source_names
from workbench.corpus.structure import StructureReport, units
from workbench.display import Block, Result, Rows, Table
from workbench.errors import InputError, at, did_you_mean
from workbench.protocol.draft import Draft
from workbench.protocol.lookup import ProtocolLike, find_draft
from workbench.store.digests import digest_file
from workbench.store.files import expanded
from workbench.store.protocols import FrozenProtocol, versions_of
from workbench.store.snapshot import Snapshot, Unit
from workbench.store.study import Study, StudyLike, open_study
from workbench.study.boundary_reviews import BoundaryReviews, boundary_reviews
from workbench.study.changes import EditionChanges, Labelled, between, within_corpus
from workbench.study.source_protocol import protocol_for

FROZEN_TEXT = "the frozen text"


class Piece(NamedTuple):
    """One span of a unit."""

    unit: Unit
    text: str
    #: Whether the unit begins, and ends, with this span.
    opens: bool
    closes: bool
    #: `None` where nobody has reviewed the unit's boundaries.
    standing: Standing | None


class Page(NamedTuple):
    document_id: str
    number: int
    pieces: list[Piece]


class Defect(NamedTuple):
    kind: str
    #: As `OpenCorpus.page` takes it.
    page_index: int
    #: Empty where it concerns the page.
    unit_id: str
    #: Where it is and what is wrong, in a line.
    summary: str


@dataclass(frozen=True, repr=False)
class OpenCorpus(Result):
    """Pages count from 0 through all documents. `to_frame` gives every unit, and `report.findings` each defect."""

    study: Study
    report: StructureReport
    #: The protocol's last version, if it has been frozen.
    frozen: FrozenProtocol | None = None
    files: Sequence[Path] = ()
    #: Whose numbering applies, in a sentence, where the sources were named apart from a protocol.
    notice: str = ""

    @property
    def page_count(self) -> int:
        return len(self.report.snapshot.pages)

    @cached_property
    def documents(self) -> Mapping[str, range]:
        """The indexes of each document's pages."""
        snapshot = self.report.snapshot
        bounds = snapshot.pages[:, 0].searchsorted(range(len(snapshot.documents) + 1)).tolist()
        return {each.document_id: range(*bounds[at : at + 2]) for at, each in enumerate(snapshot.documents)}

    @cached_property
    def defects(self) -> list[Defect]:
        """The structure report's findings, kind by kind."""
        found = []
        for kind, rows in self.report.findings.rows.items():
            for row in rows:
                details = {name: value for name, value in row.items() if name not in ("document", "page", "unit")}
                said = (
                    f"{value}" if name in ("opening", "note") else f"{name}: {value}" for name, value in details.items()
                )
                index = self.page_index(str(row["document"]), int(str(row["page"])))
                unit_id = str(row.get("unit", ""))
                where = unit_id or f"{row['document']}, page {row['page']}"
                found.append(Defect(kind, index, unit_id, " · ".join(filter(None, (where, ", ".join(said))))))
        return found

    def defect_kinds(self, unit_id: str) -> list[str]:
        return list(dict.fromkeys(defect.kind for defect in self.defects if defect.unit_id == unit_id))

    def page_index(self, document_id: str, number: int) -> int:
        pages = self.documents[document_id]
        if not 1 <= number <= len(pages):
            raise InputError(f"{document_id} has the pages 1 to {len(pages):,}.")
        return pages[number - 1]

    def page(self, index: int) -> Page:
        """Its pieces, in order, are its whole text."""
        snapshot = self.report.snapshot
        document, number, offset, _ = snapshot.pages[index].tolist()
        document_id, standings = snapshot.documents[document].document_id, boundary_verdicts(self.study.store, snapshot)
        pieces = []
        for start, end, position in snapshot.page_spans(document_id, number):
            unit, span = snapshot.unit(position), (number, start, end)
            text = snapshot.text_bytes[offset + start : offset + end].decode()
            pieces.append(Piece(unit, text, unit.spans[0] == span, unit.spans[-1] == span, standings.get(position)))
        return Page(document_id, number, pieces)

    def other_editions(self, document_id: str) -> list[str]:
        """What a document can be compared with: its other editions, and the frozen text if the sources differ now."""
        edited = self.frozen and self.frozen.corpus.snapshot != self.report.snapshot.digest
        others = [each for each in self._editions_of(document_id) if each != document_id]
        return [FROZEN_TEXT, *others] if edited else others

    def changes(self, document_id: str, other: str) -> EditionChanges:
        """From the earlier to the later of a document and one of its `other_editions`."""
        snapshot, labelled = self.report.snapshot, Labelled(self.study.store, self.frozen) if self.frozen else None
        if self.frozen and other == FROZEN_TEXT:
            return between(Snapshot(self.study.store, self.frozen.corpus.snapshot), snapshot, labelled, document_id)
        old, new = sorted([document_id, other], key=self._editions_of(document_id).index)
        return within_corpus(snapshot, old, new, labelled)

    def _editions_of(self, document_id: str) -> list[str]:
        return next((own for own in self._editions if document_id in own), [])

    @cached_property
    def _editions(self) -> list[list[str]]:
        """None where the catalogue cannot put them in order: `freeze` says why, and the text can still be browsed."""
        with suppress(InputError):
            if found := find_editions(self.report.snapshot, self.report.catalogue):
                return [[each.document_id for each in own] for own in found.documents.values()]
        return []

    def pdf_of(self, index: int) -> Path | None:
        """The file of a page, if it is a PDF."""
        return self._pdfs.get(self._file_digest(index))

    def picture(self, index: int) -> bytes | None:
        """The page as a JPEG, if its document is a PDF."""
        if (path := self.pdf_of(index)) is None:
            return None
        if not path.is_file() or digest_file(path) != self._file_digest(index):
            raise InputError(f"{at(path)} has changed since it was cut. Open the corpus again to see its pages.")
        return page_picture(path, int(self.report.snapshot.pages[index, 1]))

    def _file_digest(self, index: int) -> str:
        return self.report.snapshot.documents[int(self.report.snapshot.pages[index, 0])].file_digest

    def __post_init__(self) -> None:
        """The files are identified now, while they are still those that were cut."""
        _ = self._pdfs

    @cached_property
    def _pdfs(self) -> dict[str, Path]:
        return {digest_file(path): path for path in self.files if path.suffix.lower() == ".pdf"}

    def reviews(self) -> BoundaryReviews:
        """Every boundary review of the study that no later one replaces."""
        return boundary_reviews(self.study.store, self.report.snapshot)

    def review(self, unit: Unit, verdict: Verdict, reviewer: str, note: str = "") -> None:
        review_boundary(self.study, unit, verdict, reviewer, note)

    def to_json(self) -> list[dict[str, Any]]:
        return self.report.to_json()

    def _main_rows(self) -> Rows:
        return self.to_json()

    def blocks(self) -> Iterator[Block]:
        """The counts alone: the browser leads to each finding."""
        if self.notice:
            yield self.notice
        for block in self.report.blocks():
            yield block
            if isinstance(block, Table) and block == next(self.report.findings.blocks()):
                return


def open_corpus(
    protocol: ProtocolLike = None, *, sources: Path | str | None = None, study: StudyLike = None
) -> OpenCorpus:
    """Cuts a protocol's sources into units as they are now, for `widgets.corpus_browser`. It stores nothing.

    Args:
        protocol: The protocol's file or name. By default the study's only one.
        sources: A file or folder to cut instead. It is cut with the numbering of the protocol that is named, or that
            reads it, or of the only one.
        study: The study's folder. By default the one that holds the current folder.

    >>> list(workbench.open_corpus(sources="data/sample/sources/ism-chapter-12.txt").documents)
    ['ism-chapter-12']
    """
    if sources is None:
        home, draft = find_draft(protocol, study)
        frozen = next(reversed(versions_of(home.store, draft.name).values()), None)
        return OpenCorpus(home, _cut(draft.sources, draft, draft.spec.corpus.numbering), frozen, draft.sources)
    home = open_study(study)
    files = source_files([existing(home, sources)])
    found, notice = protocol_for(home, files) if protocol is None else (find_draft(protocol, home)[1], "")
    if found is None:
        return OpenCorpus(home, units(files), None, files, notice)
    if isinstance(numbering := found.spec.corpus.numbering, dict):
        # A protocol's other documents are not here.
        ids = {id_from_name(Path(name)) for name in source_names(files).values()}
        numbering = {key: example for key, example in numbering.items() if key.rpartition("/")[2] in ids}
    notice = f"Cut with the numbering that {found.file.path.name} states." if numbering else ""
    return OpenCorpus(home, _cut(files, found, numbering), None, files, notice)


def _cut(files: Sequence[Path], draft: Draft, numbering: Numbering) -> StructureReport:
    return units(files, numbering=numbering, catalogue=draft.path("corpus.catalogue"), words=draft.path("corpus.words"))


def existing(study: Study, path: Path | str) -> Path:
    """Resolves a path as `within` does. If it does not exist, the error quotes it as it was typed."""
    if not (found := within(study, path)).exists():
        near = did_you_mean(found.name, (other.name for other in found.parent.glob("*")))
        raise InputError(f'There is no file or folder "{path}".{near or " A path starts from the study’s folder."}')
    return found


def within(study: Study, path: Path | str) -> Path:
    """A path as a person types it in a notebook: from the study's folder if it is there, or else from this one."""
    typed = expanded(path)
    return typed if typed.exists() and not (study.root / typed).exists() else study.root / typed
