"""Arms whose score is a sum of weights, one for each term of the question that a unit has."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.ranking.analyzers import AnalyzerName, analyzer_in_words
from workbench.ranking.kind import Part
from workbench.ranking.postings import Postings, postings_of
from workbench.ranking.searcher import Scores, Searcher, SearchSettings

#: Terms times units that are weighed at a time, which bounds the memory of the arrays in between.
SLICE_CELLS = 50_000_000


class Row(NamedTuple):
    """What one term adds to the score of each unit that has it."""

    units: NDArray[np.int32]
    weights: NDArray[np.float64]


class TermSettings(SearchSettings):
    analyzer: AnalyzerName = "plain"


S = TypeVar("S", bound=TermSettings)
T = TypeVar("T")


class TermArm(Searcher[S]):
    """Weights are computed once for all the terms of a batch of questions."""

    @classmethod
    def describe(cls, settings: S) -> list[str]:
        first, *rest = super().describe(settings)
        return [first, *analyzer_in_words(settings.analyzer), *rest]

    @abstractmethod
    def weights(self, terms: Sequence[str]) -> Postings:
        """What each term adds to each unit's score, in float64."""

    @property
    def analyzer(self) -> AnalyzerName:
        return self.settings.analyzer

    @cached_property
    def passage_count(self) -> int:
        return int(self.chunks.is_passage.sum())

    def counts(self, terms: Sequence[str]) -> Postings:
        """How often the text of each passage has each term."""
        counts = self.chunks.field("text", self.analyzer).counts(terms)
        if self.passage_count < len(self.chunks):
            counts.data *= self.chunks.is_passage[counts.indices]
            counts.eliminate_zeros()
        return counts

    def query(self, text: str) -> list[str]:
        """The terms whose weights are added, in the order in which they are added."""
        return list(dict.fromkeys(term for term, _ in self.chunks.analyzer(self.analyzer).question_terms(text)))

    def scorer(self, texts: Sequence[str]) -> Callable[[int], Scores]:
        size, queries = len(self.chunks), [self.query(text) for text in texts]
        rows: dict[str, Row] = {}
        for terms in in_slices(distinct(queries), size):
            rows.update(zip(terms, rows_of(self.weights(terms)), strict=True))
        return lambda index: sum_rows([rows[term] for term in queries[index]], size)

    def chunk_parts(self, text: str, chunk: int) -> list[Part]:
        terms = self.query(text)
        shares = column(self.weights(terms), chunk)
        return [Part(term, "text", share) for term, share in zip(terms, shares, strict=True) if share]


def distinct(queries: Iterable[Iterable[T]]) -> list[T]:
    return list(dict.fromkeys(chain.from_iterable(queries)))


def in_slices(terms: Sequence[T], unit_count: int) -> Iterator[Sequence[T]]:
    step = max(1, SLICE_CELLS // unit_count)
    return (terms[start : start + step] for start in range(0, len(terms), step))


def rows_of(weights: Postings) -> list[Row]:
    return [
        Row(weights.indices[start:end], weights.data[start:end]) for start, end in pairwise(weights.indptr.tolist())
    ]


def sum_rows(rows: Sequence[Row], unit_count: int) -> NDArray[np.float64]:
    """Each unit's weights, added in the order of the rows, so that the sums are the same on any machine."""
    if not any(len(row.units) for row in rows):
        return np.zeros(unit_count)
    units = np.concatenate([row.units for row in rows], dtype=np.intp)
    # Unlike `np.add.at`, this lets other threads run meanwhile.
    return np.asarray(np.bincount(units, np.concatenate([row.weights for row in rows]), unit_count), np.float64)


def column(postings: Postings, position: int) -> list[float]:
    """One unit's value for each term."""
    return list(map(float, postings[:, [position]].toarray()[:, 0]))


def frequencies(postings: Postings) -> list[int]:
    """For each term, the number of units that have it: its df."""
    return list(np.diff(postings.indptr).tolist())


def spread(values: Sequence[float], postings: Postings) -> NDArray[np.float64]:
    """Repeats each term's value for its postings. Compute values with `math`: numpy's log varies by processor."""
    return np.repeat(np.array(values, np.float64), np.diff(postings.indptr))


def with_values(postings: Postings, values: NDArray[Any]) -> Postings:
    return postings_of((values, postings.indices, postings.indptr), shape=postings.shape)


def idf(df: int, unit_count: int) -> float:
    return math.log(1 + (unit_count - df + 0.5) / (df + 0.5))


def length_norms(lengths: NDArray[np.int32], b: float, averaged: int) -> NDArray[np.float64]:
    """BM25's `1 - b + b * length / mean`, the mean being the sum of the lengths over `averaged`."""
    total = int(lengths.sum())
    return 1 - b + b * lengths / (total / averaged) if total else np.ones(len(lengths))
