"""The kinds that read only a unit's text: baseline and aliases on scikit-learn, length-aware on rank-bm25."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np
from rank_bm25 import BM25Okapi
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from workbench.recomputation.independent.material import Material, Scored, Scores, positive
from workbench.store.questions import Question

#: Bytes of scores that one arm keeps for the terms that it has met, since questions repeat their words.
KEPT_BYTES = 400_000_000
FURTHER_TERMS = 12


def idf(df: int, count: int) -> float:
    return math.log(1 + (count - df + 0.5) / (df + 0.5))


class Counts:
    """How often each of some lists holds each term."""

    def __init__(self, lists: Sequence[Iterable[str]]) -> None:
        counter = CountVectorizer(analyzer=list)
        self._size = len(lists)
        self._matrix = sparse.csc_array(counter.fit_transform(lists)) if any(lists) else None
        self._columns = counter.vocabulary_ if any(lists) else {}

    def of(self, term: str) -> Scores:
        counts = np.zeros(self._size)
        if self._matrix is not None and term in self._columns:
            rows = slice(*self._matrix.indptr[self._columns[term] :][:2])
            counts[self._matrix.indices[rows]] = self._matrix.data[rows]
        return counts


class Baseline:
    def __init__(self, material: Material, settings: Mapping[str, Any]) -> None:
        self.material, self.tokeniser = material, material.tokeniser(settings["analyzer"])
        self._counts = Counts(material.terms("text", settings["analyzer"]))

    def __call__(self, question: Question) -> Scored:
        return positive({term: self.weight(term) for term in self.tokeniser.question(question.text)})

    def weight(self, term: str) -> Scores:
        passages = self.material.passages
        has = (self._counts.of(term) > 0) & passages
        weight = 1 + math.floor(1000 * math.log2(1 + passages.sum() / has.sum())) if has.any() else 0
        return np.where(has, float(weight), 0.0)


class Aliases(Baseline):
    def __call__(self, question: Question) -> Scored:
        own = self.tokeniser.question(question.text)
        concepts = self.material.vocabulary.resolve(question.text).concepts
        names = [name for concept in concepts for name in (concept.label, *(alias.text for alias in concept.aliases))]
        further = sorted({term for name in names for term in self.tokeniser.question(name)} - set(own))
        parts = {term: 2 * self.weight(term) for term in own}
        return positive(parts | {term: self.weight(term) for term in further[:FURTHER_TERMS]})


class _Okapi(BM25Okapi):  # type: ignore[misc]
    def _calc_idf(self, nd: Mapping[str, int]) -> None:
        """The library's own is zero or negative for a term in half of the units or more."""
        self.idf = {term: idf(df, self.corpus_size) for term, df in nd.items()}


class LengthAware:
    def __init__(self, material: Material, settings: Mapping[str, Any]) -> None:
        self._material, self._tokeniser = material, material.tokeniser(settings["analyzer"])
        passages = list(compress(material.terms("text", settings["analyzer"]), material.passages))
        self._okapi = _Okapi(passages, k1=settings["k1"], b=settings["b"]) if passages else None
        self._kept = lru_cache(KEPT_BYTES // (8 * material.size))(self._weight)

    def __call__(self, question: Question) -> Scored:
        return positive({term: self._kept(term) for term in self._tokeniser.question(question.text)})

    def _weight(self, term: str) -> Scores:
        weight = np.zeros(self._material.size)
        if self._okapi and term in self._okapi.idf:
            # The library divides 0 by 0 for a unit without the term, where k1 is 0 or the unit is empty and b is 1.
            with np.errstate(invalid="ignore"):
                weight[self._material.passages] = np.nan_to_num(self._okapi.get_scores([term]))
        return weight
