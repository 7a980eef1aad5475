"""The table of hits that every arm gives, and that fusion, reranking and the edge of a run take."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.store.cuts import Cut


class Ranked(NamedTuple):
    """One question's rows of the table, best first."""

    chunks: NDArray[np.int64]
    scores: NDArray[np.float64]

    @classmethod
    def of(cls, chunks: Iterable[int], scores: Iterable[float]) -> "Ranked":
        return cls(np.fromiter(chunks, np.int64), np.fromiter(scores, np.float64))

    def top(self, depth: int) -> "Ranked":
        return Ranked(self.chunks[:depth], self.scores[:depth])

    def onto(self, overlaps: Sequence[Sequence[int]]) -> "Ranked":
        """The same ranking in another cut, whose chunks each take the place and score of their first hit."""
        first: dict[int, float] = {}
        for chunk, score in zip(self.chunks.tolist(), self.scores.tolist(), strict=True):
            for other in overlaps[chunk]:
                first.setdefault(other, score)
        return Ranked.of(first, first.values())


class Hit(NamedTuple):
    #: From 0.
    place: int
    score: float


@dataclass(frozen=True)
class Hits:
    """A row for each hit, by question and then best first. Iterating gives each question's rows."""

    cut: Cut
    #: The number of questions, of which some may have no row.
    asked: int
    question: NDArray[np.int64]
    #: A number in `cut`.
    chunk: NDArray[np.int64]
    score: NDArray[np.float64]

    @classmethod
    def of(cls, cut: Cut, by_question: Iterable[Ranked]) -> "Hits":
        rows = list(by_question)
        question = np.repeat(np.arange(len(rows)), [len(ranked.chunks) for ranked in rows])
        chunk, score = map(np.concatenate, zip(Ranked.of((), ()), *rows, strict=True))
        return cls(cut, len(rows), question, chunk, score)

    def __iter__(self) -> Iterator[Ranked]:
        for start, end in pairwise(self.question.searchsorted(np.arange(self.asked + 1)).tolist()):
            yield Ranked(self.chunk[start:end], self.score[start:end])

    def first_on(self, position: int) -> Hit | None:
        """In a table of one question, the first hit that overlaps a unit."""
        places = (place for place, chunk in enumerate(self.chunk.tolist()) if position in self.cut.units[chunk])
        return next((Hit(place, float(self.score[place])) for place in places), None)
