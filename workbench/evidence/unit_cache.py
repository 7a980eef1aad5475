"""What packing needs to know of each unit. A unit is verified once, however many packages hold it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from workbench.evidence.closure import Edges, edges_of
from workbench.evidence.conventions import Conventions
from workbench.evidence.copies import Copies
from workbench.evidence.gaps import later_edition_gap, partial_gap, shown_gap, states_undated_rate, unit_gaps
from workbench.evidence.hydration import describe_document, hydrate_unit, narrowed, position_of
from workbench.evidence.layout import Json, document_json, package_json, place_json, size_of
from workbench.evidence.rationales import link_rationale
from workbench.evidence.reads import parts_of
from workbench.evidence.stages import Stages
from workbench.store.catalogue import Catalogue
from workbench.store.digests import digest_bytes
from workbench.store.editions import Editions
from workbench.store.links import Links
from workbench.store.packages import Gap, PackageRecord, Step
from workbench.store.snapshot import Snapshot, Span


class CachedUnit(NamedTuple):
    unit_id: str
    digest: str
    role: str
    heading: str
    text: str
    is_blank: bool
    source_bytes: int
    #: As `place_json` gives it.
    place: Json
    document_id: str
    #: Of its document's description, which a package holds once.
    document_size: int
    edges: Edges
    gaps: Sequence[Gap]
    gaps_size: int
    #: The position of a copy that supersedes it.
    current: int | None
    #: Those of all its other copies.
    copies: Sequence[int]


class UnitCache(dict[int, CachedUnit]):
    """Units by position, made when first asked for."""

    def __init__(
        self,
        snapshot: Snapshot,
        links: Links,
        catalogue: Catalogue,
        copies: Copies,
        budget: int,
        stages: Stages,
        conventions: Conventions,
        editions: Editions | None = None,
    ) -> None:
        self._editions = editions
        self.stages = stages
        self.conventions = conventions
        self.snapshot = snapshot
        self._links = links
        self._catalogue = catalogue
        self._copies = copies
        self.budget = budget
        self._documents: dict[str, tuple[dict[str, str], int]] = {}
        self._link_rationales: dict[Step, str] = {}
        self._reads: dict[str, list[list[int]]] = {}

    def __missing__(self, position: int) -> CachedUnit:
        unit, links = hydrate_unit(self.snapshot, position), self._links.of(position)
        document_id = unit["document_id"]
        if document_id not in self._documents:
            described = describe_document(self.snapshot, self._catalogue, int(self.snapshot.unit_documents[position]))
            described |= self._editions.described.get(document_id, {}) if self._editions else {}
            self._documents[document_id] = described, size_of(document_id) + size_of(document_json(described))
        described, document_size = self._documents[document_id]
        gaps = unit_gaps(unit, self.snapshot.column("flags")[position], links, of_order=self.stages.packing.cites)
        dated = "effective" in described or "published" in described
        if not dated and states_undated_rate(unit["text"], unit["heading"], self.conventions):
            gaps.append(Gap("undated-rate", unit["unit_id"]))
        if self._editions and (change := self._editions.changes.get(unit["unit_id"])):
            gaps.append(later_edition_gap(unit["unit_id"], change))
        self[position] = entry = CachedUnit(
            unit_id=unit["unit_id"],
            digest=self.snapshot.unit_digest(position),
            role=unit["role"],
            heading=unit["heading"],
            text=unit["text"],
            is_blank=not unit["text"].strip(),
            source_bytes=sum(span["end"] - span["start"] for span in unit["spans"]),
            place=place_json(unit, cites=self.stages.packing.cites),
            document_id=document_id,
            document_size=document_size,
            edges=edges_of(position, unit["unit_id"], links) if links else Edges(),
            gaps=gaps,
            gaps_size=sum(size_of(shown_gap(gap)) for gap in gaps),
            current=self._copies.current_of(position),
            copies=self._copies.others_of(position),
        )
        return entry

    def entry(self, position: int, part: Span | None) -> CachedUnit:
        """A unit as it is delivered: whole, or only that part, with the links and the gaps of the whole."""
        whole = self[position]
        if part is None:
            return whole
        unit = narrowed(hydrate_unit(self.snapshot, position), part)
        gap = partial_gap(whole.unit_id, part, len(self.reads(whole.unit_id)))
        return whole._replace(
            digest=digest_bytes(unit["text"].encode()),
            text=unit["text"],
            source_bytes=part.end - part.start,
            place=place_json(unit, cites=self.stages.packing.cites),
            gaps=[gap, *whole.gaps],
            gaps_size=whole.gaps_size + size_of(shown_gap(gap)),
        )

    def document(self, document_id: str) -> dict[str, str]:
        """The description of a document that has a unit in the cache."""
        return dict(self._documents[document_id][0])

    def link_rationale(self, step: Step) -> str:
        if step not in self._link_rationales:
            label = self.snapshot.column("label")[position_of(self.snapshot, step.source)]
            self._link_rationales[step] = link_rationale(step.kind, step.source, label)
        return self._link_rationales[step]

    def deliver(self, record: PackageRecord, positions: Iterable[int], shown: list[Json]) -> Json:
        """The package of a record whose units, at these positions, are shown like this."""
        names = dict.fromkeys(self[position].document_id for position in positions)
        documents = {name: document_json(self._documents[name][0]) for name in names}
        return package_json(record, shown, documents, self.budget, self.reads)

    def reads(self, unit_id: str) -> list[list[int]]:
        """The spans in which a unit can be read within the budget."""
        if unit_id not in self._reads:
            unit = hydrate_unit(self.snapshot, position_of(self.snapshot, unit_id))
            self._reads[unit_id] = [list(part.span) for part in parts_of(unit, self.budget)]
        return self._reads[unit_id]
