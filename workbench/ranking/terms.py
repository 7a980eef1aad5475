"""Arms whose score is a sum of weights, one for each term of the question that a unit has."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.progress import track
from workbench.ranking.analyzers import AnalyzerName
from workbench.ranking.index import THREADS
from workbench.ranking.kind import Arm, Part
from workbench.ranking.order import Hits, best
from workbench.ranking.postings import Postings, postings_of
from workbench.store.questions import Question
from workbench.store.records import Model

#: From this many units, a question takes long enough outside the interpreter's lock for a second thread to pay.
THREADED_UNITS = 50_000
#: Terms times units that are weighed at a time, which bounds the memory of the arrays in between.
SLICE_CELLS = 50_000_000
_ONE = np.ones(1)


class Row(NamedTuple):
    """What one term adds to the score of each unit that has it."""

    #: Zero and the number of those units, as the sparse product wants them.
    bounds: NDArray[np.int32]
    units: NDArray[np.int32]
    weights: NDArray[np.float64]


class TermSettings(Model):
    analyzer: AnalyzerName = "plain"


S = TypeVar("S", bound=TermSettings)
T = TypeVar("T")


class TermArm(Arm[S]):
    """Weights are computed once for all the terms of a batch of questions."""

    @abstractmethod
    def weights(self, terms: Sequence[str]) -> Postings:
        """What each term adds to each unit's score, in float64."""

    @property
    def analyzer(self) -> AnalyzerName:
        return self.settings.analyzer

    @cached_property
    def passage_count(self) -> int:
        return int(self.collection.is_passage.sum())

    def counts(self, terms: Sequence[str]) -> Postings:
        """How often the text of each passage has each term."""
        counts = self.collection.field("text", self.analyzer).counts(terms)
        if self.passage_count < len(self.collection):
            counts.data *= self.collection.is_passage[counts.indices]
            counts.eliminate_zeros()
        return counts

    def query(self, text: str) -> list[str]:
        """The terms whose weights are added, in the order in which they are added."""
        return list(dict.fromkeys(term for term, _ in self.collection.analyzer(self.analyzer).question_terms(text)))

    def rank(self, questions: Sequence[Question], depth: int) -> list[Hits]:
        size, queries = len(self.collection), [self.query(question.text) for question in questions]
        rows: dict[str, Row] = {}
        for terms in in_slices(distinct(queries), size):
            rows.update(zip(terms, rows_of(self.weights(terms)), strict=True))
        return for_each(
            lambda query: best(add_rows(np.zeros(size), map(rows.__getitem__, query)), depth), queries, size
        )

    def parts(self, question: Question, position: int) -> list[Part]:
        terms = self.query(question.text)
        shares = column(self.weights(terms), position)
        return [Part(term, "text", share) for term, share in zip(terms, shares, strict=True) if share]


def distinct(queries: Iterable[Iterable[T]]) -> list[T]:
    return list(dict.fromkeys(chain.from_iterable(queries)))


def in_slices(terms: Sequence[T], unit_count: int) -> Iterator[Sequence[T]]:
    step = max(1, SLICE_CELLS // unit_count)
    return (terms[start : start + step] for start in range(0, len(terms), step))


def for_each(search: Callable[[T], Hits], queries: Sequence[T], unit_count: int) -> list[Hits]:
    with ThreadPoolExecutor(THREADS) as pool:
        found = pool.map(search, queries) if unit_count >= THREADED_UNITS else map(search, queries)
        return list(track(found, "Ranking questions", len(queries)))


def rows_of(weights: Postings) -> list[Row]:
    units, sizes = weights.indices.astype(np.int32, copy=False), np.diff(weights.indptr)
    bounds = np.column_stack([np.zeros_like(sizes), sizes]).astype(np.int32)
    spans = zip(bounds, pairwise(weights.indptr.tolist()), strict=True)
    return [Row(own, units[start:end], weights.data[start:end]) for own, (start, end) in spans]


def add_rows(scores: NDArray[np.float64], rows: Iterable[Row]) -> NDArray[np.float64]:
    """Adds in place and row by row, so that the sums are the same on any machine and in any batch."""
    # The routine behind `csc_array @ vector`. Called directly it adds in place and copies no rows, and so takes half
    # the time of `np.add.at` and a quarter of that of the public product.
    from scipy.sparse._sparsetools import csc_matvec

    for bounds, units, weights in rows:
        csc_matvec(len(scores), 1, bounds, units, weights, _ONE, scores)
    return scores


def column(postings: Postings, position: int) -> list[float]:
    """One unit's value for each term."""
    return list(map(float, postings[:, [position]].toarray()[:, 0]))


def frequencies(postings: Postings) -> list[int]:
    """For each term, the number of units that have it: its df."""
    return list(np.diff(postings.indptr).tolist())


def spread(values: Sequence[float], postings: Postings) -> NDArray[np.float64]:
    """For each posting, its term's value. Those come from `math`, since numpy's logarithm varies by processor."""
    return np.repeat(np.array(values, np.float64), np.diff(postings.indptr))


def with_values(postings: Postings, values: NDArray[Any]) -> Postings:
    return postings_of((values, postings.indices, postings.indptr), shape=postings.shape)


def idf(df: int, unit_count: int) -> float:
    return math.log(1 + (unit_count - df + 0.5) / (df + 0.5))


def length_norms(lengths: NDArray[np.int32], b: float, averaged: int) -> NDArray[np.float64]:
    """BM25's `1 - b + b * length / mean`, the mean being the sum of the lengths over `averaged`."""
    total = int(lengths.sum())
    return 1 - b + b * lengths / (total / averaged) if total else np.ones(len(lengths))
