"""What a set of semantic cards covers, who wrote it, and what was left out of it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.cards.fields import Notice, Producer
from workbench.display import Block, Result, Table, plural
from workbench.store.records import Model


class DocumentCoverage(Model):
    document_id: str
    #: Units that hold a rule or a table, and those of them that have a card.
    units: int
    covered: int


class Coverage(Model):
    cards: int
    documents: list[DocumentCoverage]
    producers: list[Producer]
    fields: int
    accepted_fields: int
    #: Cards that give no digest of their source.
    unbound: int
    #: UTF-8 length of every field.
    bytes: int


@dataclass(frozen=True, repr=False)
class CardReport(Result):
    coverage: Coverage
    notices: Sequence[Notice]

    @property
    def written_by(self) -> list[str]:
        return sorted({producer.written_by for producer in self.coverage.producers})

    @property
    def counts(self) -> Counter[str]:
        """Notices by kind, such as `stale`. An `ungrounded` one is a flagged field."""
        return Counter(notice.kind for notice in self.notices)

    def summary(self) -> str:
        """A few sentences for a brief. They hold no text of a card."""
        coverage, documents = self.coverage, self.coverage.documents
        writers = {"model": "written by a model", "people": "written by people", "extractive": "extracted by rule"}
        sentences = [
            f"{plural(coverage.cards, 'semantic card')}, {' or '.join(map(writers.__getitem__, self.written_by))}, "
            f"cover {sum(row.covered for row in documents):,} of {sum(row.units for row in documents):,} rules and "
            f"tables, in {sum(row.covered > 0 for row in documents):,} of {plural(len(documents), 'document')}; "
            "every unit keeps its full text."
            if coverage.cards
            else "No semantic card is in use; every unit keeps its full text.",
            f"Reviewers accepted {coverage.accepted_fields:,} of {plural(coverage.fields, 'field')}."
            if coverage.accepted_fields
            else "No field has been reviewed.",
        ]
        if self.notices:
            sentences.append(f"Notices: {', '.join(f'{n:,} {kind}' for kind, n in sorted(self.counts.items()))}.")
        if coverage.unbound:
            sentences.append(f"Without a digest of the source, so never found stale: {coverage.unbound:,}.")
        return " ".join(sentences)

    def to_json(self) -> dict[str, Any]:
        return self.coverage.model_dump() | {"notices": [notice._asdict() for notice in self.notices]}

    def blocks(self) -> Iterator[Block]:
        yield self.summary()
        yield Table("Coverage", [row.model_dump() for row in self.coverage.documents])
        yield Table("Left out, cut or flagged", [notice._asdict() for notice in self.notices])
