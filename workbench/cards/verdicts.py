"""Which verdicts stand, and which card each is about.

A verdict names the set in which it was given, and is bound to what the reviewer saw there: the unit's words and the
field's. It holds in every other set where those two are the same.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Literal, NamedTuple, Protocol, TypeVar

from workbench.cards.fields import FieldName
from workbench.cards.semantic import SemanticCards
from workbench.corpus.counterparts import Counterparts
from workbench.store.digests import Digest
from workbench.store.records import Record

Verdict = Literal["accept", "reject", "withdraw"]


class _Replacing(Protocol):
    @property
    def replaces(self) -> Sequence[str]: ...


R = TypeVar("R", bound=_Replacing)


def unreplaced(records: Mapping[str, R]) -> dict[str, R]:
    """By digest, the records that no other replaces."""
    replaced = {earlier for record in records.values() for earlier in record.replaces}
    return {digest: record for digest, record in records.items() if digest not in replaced}


class FieldReview(Record):
    """One reviewer's word on one field of one card, as a frozen set has it."""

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


class CardPlace(NamedTuple):
    cards: SemanticCards
    position: int


class CardVerdicts:
    """The verdicts of a study that hold for one set, by the positions of that set's units."""

    def __init__(self, cards: SemanticCards) -> None:
        self._cards = cards
        self._reviews: dict[tuple[int, str], dict[str, FieldReview]] = {}
        #: For each field that the set lacks because it was rejected, the card in which it was seen.
        self.left_out: dict[int, dict[FieldName, CardPlace]] = {}
        #: Standing verdicts on a unit or a field that this set does not have in those words.
        self.outdated = 0
        positions = cards.snapshot.positions
        rejected = {(positions[n.unit_id], n.field) for n in cards.report.notices if n.kind == "rejected"}
        placed = sorted(_placed(cards), key=lambda each: each[1].reviewed_at)
        for _, review, seen, position in placed:
            if position is not None and review.verdict == "reject" and (position, review.field) in rejected:
                self.left_out.setdefault(position, {})[review.field] = seen
        standing = unreplaced({digest: review for digest, review, *_ in placed})
        for digest, review, seen, position in placed:
            if position is not None and _same_words(self.holding(position, review.field), seen, review.field):
                self.add(position, digest, review)
            elif digest in standing and review.verdict != "withdraw":
                self.outdated += 1

    def holding(self, position: int, field: FieldName) -> CardPlace | None:
        """The card that has the field's text: the set's own, or else the one in which it was rejected."""
        if self._cards.field(field)[position]:
            return CardPlace(self._cards, position)
        return self.left_out.get(position, {}).get(field)

    def add(self, position: int, digest: str, review: FieldReview) -> None:
        self._reviews.setdefault((position, review.field), {})[digest] = review

    def heads(self, position: int, field: str) -> dict[str, FieldReview]:
        """A field's unreplaced reviews, by digest. A reviewer may have several, from two clones or two card sets."""
        return unreplaced(self._reviews.get((position, field), {}))

    def latest(self, position: int, field: str) -> dict[str, FieldReview]:
        """Each reviewer's latest review of a field, even if that withdraws their verdict."""
        heads = sorted(self.heads(position, field).values(), key=lambda review: review.reviewed_at)
        return {review.reviewer: review for review in heads}


def _placed(cards: SemanticCards) -> Iterator[tuple[str, FieldReview, CardPlace, int | None]]:
    """Each review with its digest, the card that it was given on, and the position of that card's unit in `cards`."""
    by_set: defaultdict[str, dict[str, FieldReview]] = defaultdict(dict)
    for digest, review in cards.store.records(FieldReview).items():
        by_set[review.cards][digest] = review
    for set_digest, reviews in by_set.items():
        earlier = cards if set_digest == cards.digest else SemanticCards(cards.store, set_digest)
        units = Counterparts(earlier.snapshot, cards.snapshot)
        for digest, review in reviews.items():
            before = earlier.snapshot.positions[review.unit_id]
            position = cards.snapshot.positions.get(review.unit_id)
            if position is None or cards.snapshot.unit_digest(position) != earlier.snapshot.unit_digest(before):
                position = units.same_unit(before)
            yield digest, review, CardPlace(earlier, before), position


def _same_words(own: CardPlace | None, seen: CardPlace, field: FieldName) -> bool:
    """The table reader composes accents, so a field that was written out and read back may differ in those."""
    if own is None:
        return False
    first, second = (unicodedata.normalize("NFC", cards.field(field)[position]) for cards, position in (own, seen))
    return first.split() == second.split()
