"""A study's boundary reviews: the list of them, and those that a frozen version has yet to take in."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from workbench.cards.structural import StructuralCards
from workbench.corpus.boundaries import boundary_verdicts, current_reviews
from workbench.display import Block, Result, Rows, Table
from workbench.store.protocols import FrozenProtocol
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store


@dataclass(frozen=True, repr=False)
class BoundaryReviews(Result):
    """Newest first. `standing` is that of the unit, or "not in these sources"."""

    rows: list[dict[str, Any]]

    def to_json(self) -> list[dict[str, Any]]:
        return self.rows

    def _main_rows(self) -> Rows:
        return self.rows

    def blocks(self) -> Iterator[Block]:
        yield Table("Boundary reviews", self.rows) if self.rows else "No unit's boundaries have been reviewed."


def boundary_reviews(store: Store, snapshot: Snapshot) -> BoundaryReviews:
    standings = {snapshot.unit_ids[position]: said for position, said in boundary_verdicts(store, snapshot).items()}
    reviews = (review for own in current_reviews(store).values() for review in own.values())
    return BoundaryReviews(
        [
            review.model_dump(mode="json", include={"unit_id", "verdict", "reviewer", "note", "reviewed_at"})
            | {"standing": standings.get(review.unit_id, "not in these sources")}
            for review in sorted(reviews, key=lambda review: review.reviewed_at, reverse=True)
        ]
    )


def not_taken_in(store: Store, frozen: FrozenProtocol) -> list[str]:
    """The ids of the units whose current boundary verdict differs from the one in the frozen protocol's cards."""
    if not current_reviews(store):
        return []
    cards = StructuralCards(store, frozen.corpus.structural_cards)
    now = {cards.snapshot.unit_ids[at]: said for at, said in boundary_verdicts(store, cards.snapshot).items()}
    return [unit_id for unit_id, standing in now.items() if cards.boundary_reviews.get(unit_id) != standing]
