"""Arms whose score is a sum of weights, one for each term of the question that a unit has."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

# The routine behind `csc_array @ vector`. Called directly it adds in place and copies no rows, and so takes half the
# time of `np.add.at` and a quarter of that of the public product.
from scipy.sparse._sparsetools import csc_matvec

from workbench.ranking.analyzers import AnalyzerName
from workbench.ranking.index import Postings
from workbench.ranking.kind import Arm, Part
from workbench.ranking.order import Hits, best
from workbench.store.questions import Question
from workbench.store.records import Model

#: From this many units, a question takes long enough outside the interpreter's lock for a second thread to pay.
THREADED_UNITS = 50_000
_ONE = np.ones(1)


class TermSettings(Model):
    analyzer: AnalyzerName = "plain"


T = TypeVar("T", bound=TermSettings)


class TermArm(Arm[T]):
    """Weights are computed once for all the terms of a batch of questions."""

    @abstractmethod
    def weights(self, terms: Sequence[str]) -> Postings:
        """What each term adds to each unit's score, in float64."""

    @property
    def analyzer(self) -> AnalyzerName:
        return self.settings.analyzer

    def query(self, text: str) -> list[str]:
        """The terms whose weights are added, in the order in which they are added."""
        return list(dict.fromkeys(term for term, _ in self.collection.analyzer(self.analyzer).question_terms(text)))

    def select(self, scores: NDArray[np.float64], depth: int) -> Hits:
        return best(scores, depth)

    def rank(self, questions: Sequence[Question], depth: int) -> list[Hits]:
        queries = [self.query(question.text) for question in questions]
        rows = {term: row for row, term in enumerate(dict.fromkeys(chain.from_iterable(queries)))}
        weights = self.weights(list(rows))

        def hits(query: list[str]) -> Hits:
            return self.select(sum_rows(weights, map(rows.__getitem__, query)), depth)

        if len(self.collection) < THREADED_UNITS:
            return list(map(hits, queries))
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(hits, queries))

    def parts(self, question: Question, position: int) -> list[Part]:
        terms = self.query(question.text)
        shares = column(self.weights(terms), position)
        return [Part(term, "text", share) for term, share in zip(terms, shares, strict=True) if share]


def sum_rows(weights: Postings, rows: Iterable[int]) -> NDArray[np.float64]:
    """For each unit, the sum of some rows. They are added one by one, so the result is the same on any machine."""
    scores = np.zeros(weights.shape[1])
    for row in rows:
        csc_matvec(len(scores), 1, weights.indptr[row : row + 2], weights.indices, weights.data, _ONE, scores)
    return scores


def column(postings: Postings, position: int) -> list[float]:
    """One unit's value for each term."""
    return list(map(float, postings[:, [position]].toarray()[:, 0]))


def by_frequency(postings: Postings, weight: Callable[[int], float]) -> NDArray[np.float64]:
    """For each posting, a function of its term's df. It is computed by `math`: numpy's logarithm varies by processor."""
    frequencies = np.diff(postings.indptr)
    return np.repeat(np.array([weight(df) if df else 0 for df in frequencies.tolist()], np.float64), frequencies)


def with_values(postings: Postings, values: NDArray[np.float64]) -> Postings:
    return Postings((values, postings.indices, postings.indptr), shape=postings.shape)


def idf(df: int, unit_count: int) -> float:
    return math.log(1 + (unit_count - df + 0.5) / (df + 0.5))


def length_norms(lengths: NDArray[np.int32], b: float, mean: float) -> NDArray[np.float64]:
    """BM25's `1 - b + b * length / mean`. Where the mean is 0 no unit has a term to divide."""
    return 1 - b + b * lengths / (mean or 1)
