"""Boundary reviews: a reviewer's word that a unit starts and ends in the right place, or does not."""

from collections import defaultdict
from datetime import datetime
from functools import partial
from typing import ClassVar, Literal, get_args

from workbench.corpus.earlier_units import EarlierUnits
from workbench.errors import InputError
from workbench.store.digests import Digest
from workbench.store.records import Record, now
from workbench.store.snapshot import Snapshot, Unit
from workbench.store.store import Store
from workbench.store.study import StudyLike, open_study

Verdict = Literal["right", "wrong"]
#: "disputed": reviewers disagree. "stale": the unit's words have changed since every review of it.
Standing = Literal["right", "wrong", "disputed", "stale"]


class BoundaryReview(Record):
    folder: ClassVar[str] = "boundary-reviews"

    unit_id: str
    #: The review holds for this text, and for its words in a later text if this one was frozen.
    unit_digest: Digest
    verdict: Verdict
    reviewer: str
    note: str
    reviewed_at: datetime
    #: This reviewer's earlier reviews of the same text, which no longer count.
    replaces: list[Digest]


def review_boundary(study: StudyLike, unit: Unit, verdict: Verdict, reviewer: str, note: str = "") -> BoundaryReview:
    """Records a review in place of the reviewer's earlier one. It changes neither the unit nor a frozen protocol."""
    if verdict not in get_args(Verdict):
        raise InputError(f'A unit\'s edges are "right" or "wrong", not "{verdict}".')
    reviewer = reviewer.strip()
    if not reviewer:
        raise InputError("A boundary review needs a reviewer. Give your name.")
    store = open_study(study).store
    with store.lock():
        earlier = current_reviews(store).get(unit.unit_id, {})
        review = BoundaryReview(
            unit_id=unit.unit_id,
            unit_digest=unit.digest,
            verdict=verdict,
            reviewer=reviewer,
            note=note.strip(),
            reviewed_at=now(),
            replaces=[
                digest
                for digest, other in earlier.items()
                if (other.reviewer, other.unit_digest) == (reviewer, unit.digest)
            ],
        )
        store.append(review)
    return review


def current_reviews(store: Store) -> dict[str, dict[str, BoundaryReview]]:
    """By unit id and then by their own digests, the reviews that no later one replaces."""
    reviews = store.records(BoundaryReview)
    replaced = {digest for review in reviews.values() for digest in review.replaces}
    current: dict[str, dict[str, BoundaryReview]] = defaultdict(dict)
    for digest, review in reviews.items():
        if digest not in replaced:
            current[review.unit_id][digest] = review
    return dict(current)


def boundary_verdicts(store: Store, snapshot: Snapshot) -> dict[int, Standing]:
    """By position, how each reviewed unit of a snapshot stands."""
    earlier, holding = EarlierUnits(store, snapshot), defaultdict[int, list[BoundaryReview]](list)
    standings: dict[int, Standing] = {}
    for review in (review for reviews in current_reviews(store).values() for review in reviews.values()):
        position = _reviewed(review, snapshot)
        if position is not None or (position := earlier.follow(partial(_reviewed, review))) is not None:
            holding[position].append(review)
        elif review.unit_id in snapshot.positions:
            standings[snapshot.positions[review.unit_id]] = "stale"
    for position, reviews in holding.items():
        # What a reviewer said of an earlier text gives way to what they said of a later one.
        latest = {
            one.reviewer: (one.unit_id, one.unit_digest) for one in sorted(reviews, key=lambda one: one.reviewed_at)
        }
        verdicts = {one.verdict for one in reviews if latest[one.reviewer] == (one.unit_id, one.unit_digest)}
        standings[position] = "disputed" if len(verdicts) > 1 else verdicts.pop()
    return dict(sorted(standings.items()))


def _reviewed(review: BoundaryReview, snapshot: Snapshot) -> int | None:
    position = snapshot.positions.get(review.unit_id)
    return position if position is not None and snapshot.unit_digest(position) == review.unit_digest else None
