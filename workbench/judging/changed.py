"""Labels that were not carried because their words changed, to be judged again beside the earlier text."""

from collections.abc import Iterator
from typing import NamedTuple

from workbench.judging.assessing import Judging
from workbench.judging.labels import Pair
from workbench.judging.related import judgments_of
from workbench.store.carries import CarriedLabel, Carry, carried_labels
from workbench.store.protocols import FrozenProtocol
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store


class Earlier(NamedTuple):
    """The unit as it was when it was judged, and what it was given."""

    unit_id: str
    text: str
    grade: int
    role: str


def changed_labels(store: Store, frozen: FrozenProtocol) -> dict[Pair, CarriedLabel]:
    """The labels whose words changed in the carry that gave this version its judgments.

    They are keyed by question and new unit. Where two share a key, the higher grade is kept.
    """
    labels = sorted(_changed(store, frozen), key=lambda label: label.grade)
    return {(label.question_id, label.unit_ids[0]): label for label in labels}


def earlier_of(judging: Judging, pair: Pair) -> Earlier | None:
    """In a pool of changed labels, the text and the grade that the pair had before."""
    store, pool = judging.store, judging.pool
    label = (
        changed_labels(store, store.record(FrozenProtocol, pool.protocol)).get(pair) if pool.request.changed else None
    )
    if label is None:
        return None
    old = Snapshot(store, label.old_snapshot)
    return Earlier(label.old_unit_id, old.text(old.positions[label.old_unit_id]), label.grade, label.role)


def _changed(store: Store, frozen: FrozenProtocol) -> Iterator[CarriedLabel]:
    for carry in store.records(Carry).values():
        if (carry.cohort, carry.regime) == judgments_of(store, frozen) and carry.snapshot == frozen.corpus.snapshot:
            yield from (label for label in carried_labels(store, carry) if label.state == "changed")
