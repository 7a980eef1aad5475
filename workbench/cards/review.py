"""Reviewing a sample of semantic cards, field by field. Reviews make a new card set and never edit a frozen one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from workbench.cards.fields import BOUNDS, WRITERS, Draft, DraftField, FieldName
from workbench.cards.sampling import CONFIDENCE, Stratum, draw, error_rate, stratify
from workbench.cards.semantic import SemanticCard, SemanticCards
from workbench.cards.structural import StructuralCard, StructuralCards
from workbench.cards.verdicts import CardPlace, CardVerdicts, FieldReview, Verdict
from workbench.cards.writing import write_card_table
from workbench.display import Block, Heading, Passage, Result, Table, plural
from workbench.errors import InputError, did_you_mean
from workbench.store.protocols import FrozenProtocol
from workbench.store.records import now
from workbench.store.store import Store

__all__ = ["SAMPLE_SIZE", "CardReview", "ErrorRates", "FieldReview", "Item", "Verdict"]

#: Enough to put an error rate within about fifteen points, in an hour's reading.
SAMPLE_SIZE = 60
ANY_FIELD = "any field"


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
    #: Rejected fields that the set no longer has. They still count as errors, or removing them would lower the rate.
    left_out: int = 0
    #: The study's verdicts on a unit or a field that this set does not have in those words.
    outdated: int = 0

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))

    def blocks(self) -> Iterator[Block]:
        yield f"{self.reviewed:,} of {plural(self.sampled, 'sampled card')} reviewed, from a set of {self.cards:,}."
        yield Table(f"Share rejected, weighted by stratum, with its {CONFIDENCE:.0%} interval", self.by_field)
        yield Table("Strata", self.by_stratum)
        if self.reviewed and (unseen := sum(not row["reviewed"] for row in self.by_stratum)):
            yield f"The rates leave out the strata with no reviewed card: {unseen} of {len(self.by_stratum)}."
        if self.left_out:
            yield f"The rates are of the cards as written, with {plural(self.left_out, 'field')} since left out."
        if self.outdated:
            yield f"Not counted: {plural(self.outdated, 'verdict')} on other cards, or on text that has since changed."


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
        self.refresh()
        # A card that lost every field to a review keeps its place in the draw, though there is nothing to show.
        kept = set(self.cards.positions)
        self._strata = stratify(self.structural, sorted(kept.union(self._verdicts.left_out)))
        self._stratum_of = {position: stratum for stratum, members in self._strata.items() for position in members}
        self._drawn = draw(self.structural, self._strata, size, seed)
        #: The unit ids of the sample. The strata take turns, so a review that stops early is still spread over them.
        self.sample = [self.snapshot.unit_ids[position] for position in self._drawn if position in kept]

    def refresh(self) -> None:
        """Takes in what others have written since."""
        self._verdicts = CardVerdicts(self.cards)

    def show(self, unit_id: str) -> Item:
        position = self.snapshot.positions.get(unit_id)
        if position is None or (card := self.cards.card(position)) is None:
            raise self._no_card(unit_id)
        return Item(self._stratum_of[position], card, self.structural.card(position), self.snapshot.text(position))

    def verdicts(self, unit_id: str, field: str) -> dict[str, FieldReview]:
        """The verdict that stands for each reviewer, in whichever set it was given."""
        position = self.snapshot.positions.get(unit_id)
        return {} if position is None else self._standing(position, field)

    def next_unit(self, reviewer: str) -> str | None:
        """The first sampled card with a field that this reviewer has not ruled on."""
        name = " ".join(reviewer.split())
        waiting = (u for u in self.sample if any(name not in self.verdicts(u, field) for field in self._shown(u)))
        return next(waiting, None)

    def record(self, unit_id: str, field: FieldName, verdict: Verdict, reviewer: str, note: str = "") -> bool:
        """Saves a verdict in place of the reviewer's earlier one. False, and nothing written, if it says the same."""
        position, reviewer = self.snapshot.positions.get(unit_id), " ".join(reviewer.split())
        if position is None or not (fields := self._fields(position)):
            raise self._no_card(unit_id)
        if field not in fields:
            raise InputError(f'The card of "{unit_id}" has no field "{field}". It has: {", ".join(fields)}.')
        if verdict not in get_args(Verdict):
            raise InputError(f'"{verdict}" is not a verdict. Give one of: {", ".join(get_args(Verdict))}.')
        if not reviewer:
            raise InputError("A review needs the name of its reviewer.")
        heads, seen = self._verdicts.heads(position, field), fields[field]
        own = {digest: review for digest, review in heads.items() if review.reviewer == reviewer}
        said = [(review.verdict, review.note) for review in own.values()]
        if said == [(verdict, note)] or (verdict == "withdraw" and not said):
            return False
        review = FieldReview(
            cards=seen.cards.digest,
            unit_id=seen.cards.snapshot.unit_ids[seen.position],
            field=field,
            verdict=verdict,
            reviewer=reviewer,
            note=note,
            reviewed_at=now(),
            replaces=sorted(own),
        )
        self._verdicts.add(position, self.store.append(review), review)
        return True

    def error_rates(self) -> ErrorRates:
        """Over the sample alone: a card that someone picked out to review is not a random one.

        The fields of one card err together, so no rate pools them; "any field" counts cards.
        """
        outcomes: dict[Stratum, list[dict[str, bool]]] = {stratum: [] for stratum in self._strata}
        for position in self._drawn:
            if all(self._standing(position, field) for field in self._fields(position)):
                wrong: dict[str, bool] = {f: bool(self._by(position, f, "reject")) for f in self._fields(position)}
                outcomes[self._stratum_of[position]].append(wrong | {ANY_FIELD: any(wrong.values())})
        return ErrorRates(
            cards=len(self._stratum_of),
            sampled=len(self._drawn),
            reviewed=sum(map(len, outcomes.values())),
            by_field=[row for name in (None, *BOUNDS) if (row := self._rate(name, outcomes))],
            by_stratum=[
                stratum._asdict()
                | {"cards": len(self._strata[stratum]), "reviewed": len(seen)}
                | {"with a rejected field": sum(card[ANY_FIELD] for card in seen)}
                for stratum, seen in outcomes.items()
            ],
            left_out=sum(map(len, self._verdicts.left_out.values())),
            outdated=self._verdicts.outdated,
        )

    def write(self, path: Path | str) -> Path:
        """Writes the whole set as a new table for `[cards]`, which leaves out each field that anyone rejected."""
        self.refresh()
        drafts = map(self._reviewed, self._stratum_of)
        write_card_table(Path(path), self.snapshot, [draft for draft in drafts if draft])
        return Path(path)

    def _reviewed(self, position: int) -> Draft | None:
        drafts = {name: draft for name, (cards, at) in self._fields(position).items() if (draft := cards.draft(at))}
        fields = {name: self._marked(draft.fields[name], position, name) for name, draft in drafts.items()}
        card = self.cards.draft(position) or next(iter(drafts.values()), None)
        return card._replace(position=position, fields=fields) if card else None

    def _marked(self, field: DraftField, position: int, name: FieldName) -> DraftField:
        """The field with who accepted and rejected it. A verdict in the study overrides an acceptance in the table."""
        stated = set(filter(None, field.accepted_by.split("; "))).difference(self._verdicts.latest(position, name))
        accepting, rejecting = stated | self._by(position, name, "accept"), self._by(position, name, "reject")
        return field._replace(accepted_by="; ".join(sorted(accepting)), rejected_by="; ".join(sorted(rejecting)))

    def _rate(self, field: FieldName | None, outcomes: Mapping[Stratum, list[dict[str, bool]]]) -> dict[str, object]:
        name, counts = field or ANY_FIELD, []
        for stratum, members in self._strata.items():
            seen = [card[name] for card in outcomes[stratum] if name in card]
            size = (
                sum(self._verdicts.holding(position, field) is not None for position in members)
                if field
                else len(members)
            )
            counts.append((size, len(seen), sum(seen)))
        if (rate := error_rate(counts)) is None:
            return {}
        _, reviewed, rejected = map(sum, zip(*counts, strict=True))
        return {"field": name, "reviewed": reviewed, "rejected": rejected, **rate._asdict()}

    def _fields(self, position: int) -> dict[FieldName, CardPlace]:
        """The fields of a card as it was written, each with the card that has its text."""
        return {name: card for name in BOUNDS if (card := self._verdicts.holding(position, name))}

    def _shown(self, unit_id: str) -> list[FieldName]:
        return [name for name in BOUNDS if self.cards.field(name)[self.snapshot.positions[unit_id]]]

    def _standing(self, position: int, field: str) -> dict[str, FieldReview]:
        latest = self._verdicts.latest(position, field)
        return {reviewer: review for reviewer, review in latest.items() if review.verdict != "withdraw"}

    def _by(self, position: int, field: str, verdict: Verdict) -> set[str]:
        return {reviewer for reviewer, review in self._standing(position, field).items() if review.verdict == verdict}

    def _no_card(self, unit_id: str) -> InputError:
        return InputError(f'No unit "{unit_id}" has a card in this set.{did_you_mean(unit_id, self.sample)}')
