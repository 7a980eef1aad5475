"""A corpus with editions, searched as it stood in a period: one collection for each set of editions in force."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from workbench.cards.vocabulary import Vocabulary
from workbench.ranking.collection import Collection
from workbench.store.editions import Editions, FrozenPeriod
from workbench.store.links import Links
from workbench.store.questions import Question
from workbench.store.store import PendingStore, Store

T = TypeVar("T")


class Period(NamedTuple):
    collection: Collection
    links: Links


class Periods(dict[str, Period]):
    """By its first day, each period that was asked for. `derive` makes one that no frozen question needed."""

    def __init__(self, whole: Collection, editions: Editions, derive: Callable[[Store, str], FrozenPeriod]) -> None:
        self.editions = editions
        self._whole, self._derive = whole, derive

    def __missing__(self, start: str) -> Period:
        store, others = PendingStore(self._whole.store), self.editions.not_in_force(start)
        frozen = self.editions.periods.get(start) or self._derive(store, start)
        in_force = np.array([document.document_id not in others for document in self._whole.snapshot.documents])
        collection = self._whole.within(in_force, Vocabulary(store, frozen.vocabulary))
        self[start] = period = Period(collection, Links(store, frozen.links))
        return period


def by_period(
    editions: Editions | None, questions: Sequence[Question], work: Callable[[str | None, Sequence[int]], Iterable[T]]
) -> list[T]:
    """A result for each question. `work` takes a period, or `None` without editions, and its questions' indices."""
    if editions is None:
        return list(work(None, range(len(questions))))
    groups = defaultdict(list)
    for index, question in enumerate(questions):
        groups[editions.period_of(question)].append(index)
    found = {index: each for start, own in groups.items() for index, each in zip(own, work(start, own), strict=True)}
    return [found[index] for index in range(len(questions))]
