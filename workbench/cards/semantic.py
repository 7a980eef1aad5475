"""Semantic cards: what each unit is about, frozen as a set. A card helps to find a unit and is never evidence."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.cards.context import context_of
from workbench.cards.coverage import CardReport, Coverage, DocumentCoverage
from workbench.cards.extractive import extract_cards
from workbench.cards.fields import (
    BOUNDS,
    Draft,
    DraftField,
    FieldName,
    Notice,
    Producer,
    Review,
    WrittenBy,
    described_positions,
)
from workbench.cards.structural import Card, StructuralCards
from workbench.cards.table import CardTable
from workbench.errors import CheckError
from workbench.progress import track
from workbench.store.digests import Digest, digest_file
from workbench.store.records import Model, Stored
from workbench.store.snapshot import Snapshot, Span
from workbench.store.store import Store

_INT = np.dtype("<i4")
#: The offsets of a field that rests on its whole unit.
_WHOLE_UNIT = (-1, -1)


class CardField(Model):
    text: str
    #: The words of the unit that it cites. Empty where it rests on the whole unit.
    quotation: str
    spans: list[Span]
    review: Review
    accepted_by: str
    #: Figures, dates and names in it that the unit and its context lack.
    ungrounded: list[str]


class SemanticCard(Card):
    unit_id: str
    unit_digest: Digest
    snapshot: Digest
    producer: Producer
    #: For a model's card, a digest or "unknown". Otherwise empty.
    input_digest: str
    output_digest: str
    fields: dict[FieldName, CardField]


class SemanticIndex(Stored):
    """The stored record of a set of semantic cards. Its digest identifies the set."""

    snapshot: Digest
    parts: dict[str, Digest]


class SemanticCards:
    """A frozen set. Pass the snapshot if it is already open, so that its columns are read only once."""

    def __init__(self, store: Store, digest: str, snapshot: Snapshot | None = None) -> None:
        self.store = store
        self.digest = digest
        self._index = SemanticIndex.from_bytes(store.get(digest, "semantic cards"), "The semantic cards")
        self.snapshot = snapshot or Snapshot(store, self._index.snapshot)
        if self.snapshot.digest != self._index.snapshot:
            raise CheckError("The semantic cards are stale: they were made from another snapshot. Freeze again.")
        self._parts: dict[str, Any] = {}

    @property
    def positions(self) -> list[int]:
        """The units that have a card, in order."""
        return list(np.flatnonzero(self._table[:, 0] >= 0).tolist())

    @cached_property
    def report(self) -> CardReport:
        return CardReport(Coverage.model_validate(self._part("coverage")), [Notice(*n) for n in self._part("notices")])

    def field(self, name: FieldName) -> Sequence[str]:
        """One string for each unit of the snapshot, empty where it has no card or its card lacks the field."""
        column: list[str] = self._part(name)
        return column

    def draft(self, position: int) -> Draft | None:
        """A card as its producer gave it."""
        producer, *offsets = self._table[position].tolist()
        if producer < 0:
            return None
        details = self._part("details").get(str(position), {})
        fields = {
            name: DraftField(text, None if start < 0 else (start, end), details.get("accepted_by", {}).get(name, ""))
            for name, start, end in zip(BOUNDS, offsets[::2], offsets[1::2], strict=True)
            if (text := self.field(name)[position])
        }
        return Draft(position, fields, self.report.coverage.producers[producer], *details.get("call", ()))

    def card(self, position: int) -> SemanticCard | None:
        if (draft := self.draft(position)) is None:
            return None
        text, spans = self.snapshot.text(position), self.snapshot.spans(position)
        ungrounded = self._part("details").get(str(position), {}).get("ungrounded", {})
        fields = {
            name: CardField(
                text=field.text,
                quotation=text[slice(*field.cites)] if field.cites else "",
                spans=_within(spans, *(len(text[:end].encode()) for end in field.cites)) if field.cites else spans,
                review="accepted" if field.accepted_by else "unreviewed",
                accepted_by=field.accepted_by,
                ungrounded=ungrounded.get(name, []),
            )
            for name, field in draft.fields.items()
        }
        return SemanticCard(
            unit_id=self.snapshot.unit_ids[position],
            unit_digest=self.snapshot.unit_digest(position),
            snapshot=self.snapshot.digest,
            producer=draft.producer,
            input_digest=draft.input_digest,
            output_digest=draft.output_digest,
            fields=fields,
        )

    @cached_property
    def _table(self) -> NDArray[np.int32]:
        data = self.store.get(self._index.parts["citations"], "semantic cards citations")
        return np.frombuffer(data, _INT).reshape(-1, 1 + 2 * len(BOUNDS))

    def _part(self, name: str) -> Any:
        if name not in self._parts:
            self._parts[name] = self.store.get_json(self._index.parts[name], f"semantic cards {name}")
        return self._parts[name]


def write_semantic_cards(
    store: Store,
    snapshot: Snapshot,
    structural: str,
    path: Path | None,
    written_by: WrittenBy = "model",
    prompt: Path | None = None,
) -> str:
    """Freezes the cards of a table, or without one the extractive producer's. `structural` is that set's digest."""
    cards = StructuralCards(store, structural, snapshot)
    if path is None:
        return _write(store, snapshot, extract_cards(cards), {}, [], 0)
    table = CardTable(path, snapshot, written_by, digest_file(prompt) if prompt else None, store)
    drafts = track(table.drafts, "Checking cards", len(table.drafts))
    lacking = {draft.position: found for draft in drafts if (found := _ungrounded(draft, cards))}
    flagged = [
        Notice("ungrounded", table.rows[position], snapshot.unit_ids[position], name, ", ".join(found))
        for position, fields in lacking.items()
        for name, found in fields.items()
    ]
    return _write(store, snapshot, table.drafts, lacking, table.notices + flagged, table.unbound)


def _ungrounded(draft: Draft, structural: StructuralCards) -> dict[FieldName, list[str]]:
    source = context_of(structural, draft.position).source()
    return {name: found for name, field in draft.fields.items() if (found := source.lacks(field.text))}


def _write(
    store: Store,
    snapshot: Snapshot,
    drafts: Iterable[Draft],
    ungrounded: Mapping[int, Mapping[FieldName, list[str]]],
    notices: Sequence[Notice],
    unbound: int,
) -> str:
    columns = {name: [""] * len(snapshot) for name in BOUNDS}
    table = np.full((len(snapshot), 1 + 2 * len(BOUNDS)), -1, _INT)
    producers: dict[Producer, int] = {}
    details: dict[str, dict[str, Any]] = {}
    for position, fields, producer, *call in drafts:
        row = [producers.setdefault(producer, len(producers))]
        for name, column in columns.items():
            column[position], cites, *_ = fields.get(name) or DraftField("")
            row += cites or _WHOLE_UNIT
        table[position] = row
        accepted = {name: field.accepted_by for name, field in fields.items() if field.accepted_by}
        if any(call) or accepted or position in ungrounded:
            details[str(position)] = {"call": call, "accepted_by": accepted, "ungrounded": ungrounded.get(position, {})}
    coverage = Coverage(
        cards=int((table[:, 0] >= 0).sum()),
        documents=list(_document_coverage(snapshot, table[:, 0] >= 0)),
        producers=list(producers),
        fields=sum(len(column) - column.count("") for column in columns.values()),
        accepted_fields=sum(len(detail["accepted_by"]) for detail in details.values()),
        unbound=unbound,
        bytes=sum(len("".join(column).encode()) for column in columns.values()),
    )
    # A card paraphrases or quotes its source, so a restricted bundle must leave its words out too.
    quoting = [*columns.items(), ("details", details), ("notices", [tuple(notice) for notice in notices])]
    parts = {name: store.put_json(part, f"semantic cards {name}", holds_source_text=True) for name, part in quoting}
    parts["citations"] = store.put(table.tobytes(), "semantic cards citations")
    parts["coverage"] = store.put_json(coverage.model_dump(), "semantic cards coverage")
    return store.put(SemanticIndex(snapshot=snapshot.digest, parts=parts).to_bytes(), "semantic cards")


def _document_coverage(snapshot: Snapshot, has_card: NDArray[np.bool_]) -> Iterator[DocumentCoverage]:
    described = described_positions(snapshot)
    units, covered = (
        np.bincount(snapshot.unit_documents[chosen], minlength=len(snapshot.documents)).tolist()
        for chosen in (described, described[has_card[described]])
    )
    for document, unit_count, covered_count in zip(snapshot.documents, units, covered, strict=True):
        yield DocumentCoverage(document_id=document.document_id, units=unit_count, covered=covered_count)


def _within(spans: Sequence[Span], first: int, last: int) -> list[Span]:
    """The places on the pages of the bytes from `first` to `last` of a unit's text."""
    found = []
    for page, start, end in spans:
        if first < end - start and last > 0:
            found.append(Span(page, start + max(first, 0), min(end, start + last)))
        first, last = first - (end - start), last - (end - start)
    return found
