"""Reviewing a sample of semantic cards, field by field. Reviews make a new card set and never edit a frozen one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, get_args

from workbench.cards.fields import BOUNDS, WRITERS, Draft, FieldName
from workbench.cards.sampling import CONFIDENCE, Stratum, draw, error_rate, stratify
from workbench.cards.semantic import SemanticCard, SemanticCards
from workbench.cards.structural import StructuralCard, StructuralCards
from workbench.cards.verdicts import unreplaced
from workbench.cards.writing import write_card_table
from workbench.display import Block, Heading, Passage, Result, Table, plural
from workbench.errors import InputError, did_you_mean
from workbench.store.digests import Digest
from workbench.store.protocols import FrozenProtocol
from workbench.store.records import Record, now
from workbench.store.store import Store

Verdict = Literal["accept", "reject", "withdraw"]

#: Enough to put an error rate within about fifteen points, in an hour's reading.
SAMPLE_SIZE = 60
ANY_FIELD = "any field"


class FieldReview(Record):
    """One reviewer's word on one field of one card of a frozen set."""

    folder = "card-reviews"

    cards: Digest
    unit_id: str
    field: FieldName
    verdict: Verdict
    reviewer: str
    note: str
    reviewed_at: datetime
    #: This reviewer's earlier reviews of the field.
    replaces: list[Digest]


@dataclass(frozen=True, repr=False)
class Item(Result):
    """What a reviewer is shown: the card beside its whole unit."""

    stratum: Stratum
    card: SemanticCard
    place: StructuralCard
    text: str

    def to_json(self) -> dict[str, Any]:
        cards = {"card": self.card.model_dump(mode="json"), "place": self.place.model_dump(mode="json")}
        return {"stratum": self.stratum._asdict(), **cards, "text": self.text}

    def blocks(self) -> Iterator[Block]:
        yield Heading(f"{self.card.unit_id}  {self.place.heading}".rstrip())
        yield self.place.document.title
        yield Passage(self.text.strip("\n"))
        rows = [
            {"field": name, "text": field.text, "cites": field.quotation, "not in the source": field.ungrounded}
            for name, field in self.card.fields.items()
        ]
        yield Table(f"Its card, by {WRITERS[self.card.producer.written_by]}", rows)


@dataclass(frozen=True, repr=False)
class ErrorRates(Result):
    cards: int
    sampled: int
    #: Sampled cards of which every field has a verdict. Only they are counted.
    reviewed: int
    by_field: Sequence[Mapping[str, object]]
    by_stratum: Sequence[Mapping[str, object]]

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))

    def blocks(self) -> Iterator[Block]:
        yield f"{self.reviewed:,} of {plural(self.sampled, 'sampled card')} reviewed, from a set of {self.cards:,}."
        yield Table(f"Share rejected, weighted by stratum, with its {CONFIDENCE:.0%} interval", self.by_field)
        yield Table("Strata", self.by_stratum)
        if self.reviewed and (unseen := sum(not row["reviewed"] for row in self.by_stratum)):
            yield f"The rates leave out the strata with no reviewed card: {unseen} of {len(self.by_stratum)}."


class CardReview:
    """A seeded sample of a frozen protocol's semantic cards. Every verdict is in the store when its method returns."""

    def __init__(self, store: Store, protocol: FrozenProtocol, size: int = SAMPLE_SIZE, seed: int = 0) -> None:
        if protocol.corpus.semantic_cards is None:
            raise InputError(
                f'The protocol "{protocol.name}" has no semantic cards. Freeze it with [cards] or a semantic arm.'
            )
        self.store = store
        self.structural = StructuralCards(store, protocol.corpus.structural_cards)
        self.snapshot = self.structural.snapshot
        self.cards = SemanticCards(store, protocol.corpus.semantic_cards, self.snapshot)
        self._strata = stratify(self.structural, self.cards.positions)
        self._stratum_of = {position: stratum for stratum, members in self._strata.items() for position in members}
        #: The unit ids of the sample. The strata take turns, so a review that stops early is still spread over them.
        self.sample = [self.snapshot.unit_ids[position] for position in draw(self.structural, self._strata, size, seed)]
        self.refresh()

    def refresh(self) -> None:
        """Takes in what others have written since."""
        self._reviews: dict[tuple[str, str], dict[str, FieldReview]] = {}
        for digest, review in self.store.records(FieldReview).items():
            if review.cards == self.cards.digest:
                self._reviews.setdefault((review.unit_id, review.field), {})[digest] = review

    def show(self, unit_id: str) -> Item:
        position = self.snapshot.positions.get(unit_id)
        if position is None or (card := self.cards.card(position)) is None:
            raise InputError(f'No unit "{unit_id}" has a card in this set.{did_you_mean(unit_id, self.sample)}')
        return Item(self._stratum_of[position], card, self.structural.card(position), self.snapshot.text(position))

    def verdicts(self, unit_id: str, field: str) -> dict[str, FieldReview]:
        """The verdict that stands for each reviewer."""
        standing = sorted(self._heads(unit_id, field).values(), key=lambda review: review.reviewed_at)
        return {review.reviewer: review for review in standing if review.verdict != "withdraw"}

    def next_unit(self, reviewer: str) -> str | None:
        """The first sampled card with a field that this reviewer has not ruled on."""
        name = " ".join(reviewer.split())
        waiting = (u for u in self.sample if any(name not in self.verdicts(u, field) for field in self._fields(u)))
        return next(waiting, None)

    def record(self, unit_id: str, field: FieldName, verdict: Verdict, reviewer: str, note: str = "") -> bool:
        """Saves a verdict in place of the reviewer's earlier one. False, and nothing written, if it says the same."""
        fields, reviewer = self.show(unit_id).card.fields, " ".join(reviewer.split())
        if field not in fields:
            raise InputError(f'The card of "{unit_id}" has no field "{field}". It has: {", ".join(fields)}.')
        if verdict not in get_args(Verdict):
            raise InputError(f'"{verdict}" is not a verdict. Give one of: {", ".join(get_args(Verdict))}.')
        if not reviewer:
            raise InputError("A review needs the name of its reviewer.")
        own = {digest: review for digest, review in self._heads(unit_id, field).items() if review.reviewer == reviewer}
        said = [(review.verdict, review.note) for review in own.values()]
        if said == [(verdict, note)] or (verdict == "withdraw" and not said):
            return False
        review = FieldReview(
            cards=self.cards.digest,
            unit_id=unit_id,
            field=field,
            verdict=verdict,
            reviewer=reviewer,
            note=note,
            reviewed_at=now(),
            replaces=sorted(own),
        )
        self._reviews.setdefault((unit_id, field), {})[self.store.append(review)] = review
        return True

    def error_rates(self) -> ErrorRates:
        """Over the sample alone: a card that someone picked out to review is not a random one.

        The fields of one card err together, so no rate pools them; "any field" counts cards.
        """
        outcomes: dict[Stratum, list[dict[str, bool]]] = {stratum: [] for stratum in self._strata}
        for unit_id in self.sample:
            if all(self.verdicts(unit_id, field) for field in self._fields(unit_id)):
                wrong: dict[str, bool] = {f: bool(self._by(unit_id, f, "reject")) for f in self._fields(unit_id)}
                stratum = self._stratum_of[self.snapshot.positions[unit_id]]
                outcomes[stratum].append(wrong | {ANY_FIELD: any(wrong.values())})
        return ErrorRates(
            cards=len(self._stratum_of),
            sampled=len(self.sample),
            reviewed=sum(map(len, outcomes.values())),
            by_field=[row for name in (None, *BOUNDS) if (row := self._rate(name, outcomes))],
            by_stratum=[
                stratum._asdict()
                | {"cards": len(self._strata[stratum]), "reviewed": len(seen)}
                | {"with a rejected field": sum(card[ANY_FIELD] for card in seen)}
                for stratum, seen in outcomes.items()
            ],
        )

    def write(self, path: Path | str) -> Path:
        """Writes the whole set as a new table for `[cards]`, which leaves out each field that anyone rejected."""
        drafts = (self.cards.draft(position) for position in self.cards.positions)
        write_card_table(Path(path), self.snapshot, [self._reviewed(draft) for draft in drafts if draft])
        return Path(path)

    def _reviewed(self, draft: Draft) -> Draft:
        unit_id = self.snapshot.unit_ids[draft.position]
        fields = {
            name: field._replace(
                accepted_by=self._by(unit_id, name, "accept") or field.accepted_by,
                rejected_by=self._by(unit_id, name, "reject"),
            )
            for name, field in draft.fields.items()
        }
        return draft._replace(fields=fields)

    def _rate(self, field: FieldName | None, outcomes: Mapping[Stratum, list[dict[str, bool]]]) -> dict[str, object]:
        name, counts = field or ANY_FIELD, []
        for stratum, members in self._strata.items():
            seen = [card[name] for card in outcomes[stratum] if name in card]
            size = sum(bool(self.cards.field(field)[position]) for position in members) if field else len(members)
            counts.append((size, len(seen), sum(seen)))
        if (rate := error_rate(counts)) is None:
            return {}
        _, reviewed, rejected = map(sum, zip(*counts, strict=True))
        return {"field": name, "reviewed": reviewed, "rejected": rejected, **rate._asdict()}

    def _fields(self, unit_id: str) -> list[FieldName]:
        return [name for name in BOUNDS if self.cards.field(name)[self.snapshot.positions[unit_id]]]

    def _by(self, unit_id: str, field: str, verdict: Verdict) -> str:
        return "; ".join(
            sorted(who for who, review in self.verdicts(unit_id, field).items() if review.verdict == verdict)
        )

    def _heads(self, unit_id: str, field: str) -> dict[str, FieldReview]:
        return unreplaced(self._reviews.get((unit_id, field), {}))
