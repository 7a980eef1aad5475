"""What packing needs to know of each unit. It is verified and measured once, and then no text is touched again."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.evidence.closure import Edges, edges_of
from workbench.evidence.gaps import shown_gap, unit_gaps
from workbench.evidence.hydration import describe_document, hydrate_unit, position_of
from workbench.evidence.layout import document_json, size_of, unit_json
from workbench.evidence.rationales import link_rationale
from workbench.evidence.reads import parts_of
from workbench.evidence.versions import Versions
from workbench.store.catalogue import Catalogue
from workbench.store.links import Links
from workbench.store.packages import Gap, Line, Step
from workbench.store.snapshot import Snapshot


class CachedUnit(NamedTuple):
    unit_id: str
    digest: str
    role: str
    heading: str
    has_text: bool
    source_bytes: int
    #: In a package, apart from its rationale and path.
    size: int
    document_id: str
    #: Of its document's description, which a package holds once.
    document_size: int
    edges: Edges
    gaps: Sequence[Gap]
    gaps_size: int
    #: The position of a copy that supersedes it.
    current: int | None


class UnitCache(dict[int, CachedUnit]):
    """Entries by position, made when first asked for."""

    def __init__(self, snapshot: Snapshot, links: Links, catalogue: Catalogue, versions: Versions, budget: int) -> None:
        self.snapshot = snapshot
        self._links = links
        self._catalogue = catalogue
        self._versions = versions
        self.budget = budget
        self._documents: dict[str, tuple[dict[str, str], int]] = {}
        self._reads: dict[str, list[list[int]]] = {}
        self._steps: dict[Step, tuple[str, int]] = {}

    def __missing__(self, position: int) -> CachedUnit:
        unit, links = hydrate_unit(self.snapshot, position), self._links.of(position)
        document_id = unit["document_id"]
        if document_id not in self._documents:
            described = describe_document(self.snapshot, self._catalogue, int(self.snapshot.unit_documents[position]))
            self._documents[document_id] = described, size_of(document_id) + size_of(document_json(described))
        described, document_size = self._documents[document_id]
        dated = "effective" in described or "published" in described
        gaps = unit_gaps(unit, self.snapshot.column("flags")[position], links, dated=dated)
        self[position] = entry = CachedUnit(
            unit_id=unit["unit_id"],
            digest=self.snapshot.unit_digest(position),
            role=unit["role"],
            heading=unit["heading"],
            has_text=bool(unit["text"].strip()),
            source_bytes=sum(span["end"] - span["start"] for span in unit["spans"]),
            size=size_of(unit_json(unit, Line("", ""), ())) - len('""'),
            document_id=document_id,
            document_size=document_size,
            edges=edges_of(position, unit["unit_id"], links) if links else Edges(),
            gaps=gaps,
            gaps_size=sum(size_of(shown_gap(gap)) for gap in gaps),
            current=self._versions.current_of(position),
        )
        return entry

    def document(self, document_id: str) -> dict[str, str]:
        """The description of a document that has a unit in the cache."""
        return dict(self._documents[document_id][0])

    def link(self, step: Step) -> tuple[str, int]:
        """The rationale that a link gives, and the bytes that it takes in a path."""
        if step not in self._steps:
            label = self.snapshot.column("label")[position_of(self.snapshot, step.source)]
            self._steps[step] = link_rationale(step.kind, step.source, label), size_of(tuple(step))
        return self._steps[step]

    def reads(self, unit_id: str) -> list[list[int]]:
        """The spans in which a unit can be read within the budget."""
        if unit_id not in self._reads:
            unit = hydrate_unit(self.snapshot, position_of(self.snapshot, unit_id))
            self._reads[unit_id] = [list(part.span) for part in parts_of(unit, self.budget)]
        return self._reads[unit_id]
