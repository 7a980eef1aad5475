"""Structural cards: what the layout and the catalogue say about each unit, section and document.

A set freezes the documents' cards and names a snapshot. The other cards follow from those two by the rules of
`SCHEMA`, so a million units cost no more to freeze than ten.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from workbench.cards.bounds import clip
from workbench.corpus.boundaries import Standing, boundary_verdicts
from workbench.errors import CheckError
from workbench.store.catalogue import Catalogue
from workbench.store.digests import Digest, digest_value
from workbench.store.records import Model, Stored
from workbench.store.snapshot import DOUBTFUL_BOUNDARY, Document, HeadingStatus, Role, Snapshot, Span
from workbench.store.store import Store

#: The version of the cards' fields and bounds. Changing either makes a new one.
SCHEMA = 1
PRODUCER = "workbench structural cards"
#: Characters. A card is a pointer to a unit; a heading that ran on into the text must not turn it into a copy.
BOUNDS = {"title": 240, "scope": 160, "heading": 200, "section": 400, "label": 60}

Field = Literal["heading", "section", "title", "scope", "label"]


class Card(Model):
    @property
    def digest(self) -> str:
        return digest_value(self.model_dump(mode="json"))


class Dates(Model):
    """Each date keeps its role, and the precision that the catalogue gave it. Empty where it is not known."""

    published: str
    effective: str
    captured: str


class DocumentCard(Card):
    document_id: str
    title: str
    family: str
    doc_type: str
    #: The benefits or schemes that the catalogue says the document is about.
    scope: str
    dates: Dates
    file_digest: Digest
    unit_count: int


class SectionCard(Card):
    """Consecutive units of one document that stand under the same headings."""

    document_id: str
    heading: str
    section_path: list[str]
    first_unit_id: str
    last_unit_id: str
    unit_count: int


class StructuralCard(Card):
    schema_version: int
    producer: str
    unit_id: str
    unit_digest: Digest
    document: DocumentCard
    label: str
    role: Role
    section_path: list[str]
    #: The governing heading, and the one that was printed nearest above the unit.
    heading: str
    detected_heading: str
    heading_status: HeadingStatus
    #: What reviewers had said of its edges when the set was frozen.
    boundary_review: Standing | Literal["not reviewed"]
    spans: list[Span]
    unresolved: list[str]

    def is_stale(self, snapshot: Snapshot) -> bool:
        """Whether a snapshot lacks this unit, or has it from a source that has been edited since."""
        position = snapshot.positions.get(self.unit_id)
        return position is None or (self.unit_digest, self.document.file_digest) != (
            snapshot.unit_digest(position),
            snapshot.documents[snapshot.unit_documents[position]].file_digest,
        )


class StructuralIndex(Stored):
    """The stored record of a set of structural cards. Its digest identifies the set."""

    schema_version: int
    snapshot: Digest
    documents: Digest
    #: By unit id.
    boundary_reviews: dict[str, Standing]


class StructuralCards:
    """A frozen set. Pass the snapshot if it is already open, so that its columns are read only once."""

    def __init__(self, store: Store, digest: str, snapshot: Snapshot | None = None) -> None:
        self.store = store
        self.digest = digest
        self._index = StructuralIndex.from_bytes(store.get(digest, "structural cards"), "The structural cards")
        if self._index.schema_version != SCHEMA:
            raise CheckError(f"The structural cards have schema {self._index.schema_version}, not {SCHEMA}. Upgrade.")
        self.snapshot = snapshot or Snapshot(store, self._index.snapshot)
        if self.snapshot.digest != self._index.snapshot:
            raise CheckError("The structural cards are stale: they were made from another snapshot. Freeze again.")
        self._fields: dict[str, Sequence[str]] = {}

    @cached_property
    def documents(self) -> Sequence[DocumentCard]:
        """In the order of the snapshot's documents."""
        return [
            DocumentCard.model_validate(row) for row in self.store.get_json(self._index.documents, "document cards")
        ]

    @property
    def boundary_reviews(self) -> dict[str, Standing]:
        """By unit id, as they stood when the cards were derived."""
        return self._index.boundary_reviews

    def field(self, name: Field) -> Sequence[str]:
        """One bounded string for each unit. `section` is the headings above the governing one."""
        if name not in self._fields:
            self._fields[name] = self._column(name)
        return self._fields[name]

    def card(self, position: int) -> StructuralCard:
        unit = self.snapshot.unit(position)
        review = self._index.boundary_reviews.get(unit.unit_id)
        doubts = {
            "heading": unit.heading_status == "unresolved",
            "role": unit.role == "unresolved",
            "boundary": review in ("wrong", "disputed") or (DOUBTFUL_BOUNDARY in unit.flags and review != "right"),
        }
        return StructuralCard(
            schema_version=SCHEMA,
            producer=PRODUCER,
            unit_id=unit.unit_id,
            unit_digest=unit.digest,
            document=self.documents[self.snapshot.unit_documents[position]],
            label=clip(unit.label, BOUNDS["label"]),
            role=unit.role,
            section_path=[clip(heading, BOUNDS["heading"]) for heading in unit.section_path],
            heading=clip(unit.heading, BOUNDS["heading"]),
            detected_heading=clip(unit.detected_heading, BOUNDS["heading"]),
            heading_status=unit.heading_status,
            boundary_review=review or "not reviewed",
            spans=list(unit.spans),
            unresolved=[what for what, doubtful in doubts.items() if doubtful],
        )

    @cached_property
    def unit_sections(self) -> NDArray[np.int64]:
        """For each unit, the number of its section. Passages that only share a file are sections of their own."""
        documents = self.snapshot.unit_documents
        opens = ~np.array([document.continuous for document in self.snapshot.documents], bool)[documents]
        opens[:1] = True
        for column in (documents, np.array(self.field("section"), object), np.array(self.field("heading"), object)):
            opens[1:] |= column[1:] != column[:-1]
        return np.asarray(np.cumsum(opens) - 1)

    def section_card(self, section: int) -> SectionCard:
        first, end = np.searchsorted(self.unit_sections, [section, section + 1]).tolist()
        opening = self.card(first)
        return SectionCard(
            document_id=opening.document.document_id,
            heading=opening.heading,
            section_path=opening.section_path,
            first_unit_id=opening.unit_id,
            last_unit_id=self.snapshot.unit_ids[end - 1],
            unit_count=end - first,
        )

    def neighbours(self, position: int) -> list[int]:
        """The positions just before and after a unit, where they are part of the same running text."""
        documents = self.snapshot.unit_documents
        if not self.snapshot.documents[documents[position]].continuous:
            return []
        near = (position - 1, position + 1)
        return [other for other in near if 0 <= other < len(documents) and documents[other] == documents[position]]

    def _column(self, name: Field) -> Sequence[str]:
        if name in ("title", "scope"):
            values = [getattr(document, name) for document in self.documents]
            return [values[document] for document in self.snapshot.unit_documents.tolist()]
        if name == "section":
            places = zip(self.snapshot.column("section_path"), self.snapshot.column("heading"), strict=True)
            column: Sequence[str] = [" > ".join(path[:-1] if path[-1:] == [own] else path) for path, own in places]
        else:
            column = self.snapshot.column(name)
        # Units under one heading share one string, which is clipped once.
        clipped = {text: clip(text, BOUNDS[name]) for text in set(column)}
        return [clipped[text] for text in column]


def write_structural_cards(store: Store, snapshot: Snapshot, catalogue: Catalogue) -> str:
    counts = np.bincount(snapshot.unit_documents, minlength=len(snapshot.documents)).tolist()
    cards = [_document_card(*row, catalogue).model_dump() for row in zip(snapshot.documents, counts, strict=True)]
    documents = store.put_json(cards, "document cards")
    reviews = {snapshot.unit_ids[position]: said for position, said in boundary_verdicts(store, snapshot).items()}
    index = StructuralIndex(
        schema_version=SCHEMA, snapshot=snapshot.digest, documents=documents, boundary_reviews=reviews
    )
    return store.put(index.to_bytes(), "structural cards")


def _document_card(document: Document, unit_count: int, catalogue: Catalogue) -> DocumentCard:
    entry = catalogue.of(document.document_id)
    return DocumentCard(
        document_id=document.document_id,
        title=clip(entry.title or document.title, BOUNDS["title"]),
        family=clip(entry.family, BOUNDS["label"]),
        doc_type=clip(entry.doc_type, BOUNDS["label"]),
        scope=clip("; ".join(entry.scope), BOUNDS["scope"]),
        dates=Dates(published=entry.published, effective=entry.effective, captured=entry.captured),
        file_digest=document.file_digest,
        unit_count=unit_count,
    )
