"""BM25F: the weights of words, word pairs and concepts over several fields of the units that can be returned.

Here a unit is numbered by its index in `positions`, so that the others take no part in any statistic.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from operator import add

import numpy as np
from numpy.typing import NDArray

from workbench.ranking.analyzers import AnalyzerName
from workbench.ranking.collection import Collection
from workbench.ranking.postings import Postings, postings_of
from workbench.ranking.terms import frequencies, idf, length_norms, spread, with_values

#: More pairs than one long question has. Those of a whole batch would take too much memory to keep.
_KEPT_PAIRS = 200


class Fielded:
    def __init__(
        self, collection: Collection, analyzer: AnalyzerName, weights: Mapping[str, float], k1: float, b: float
    ) -> None:
        self._collection, self._k1 = collection, k1
        returnable = collection.field("text", analyzer).lengths > 0
        returnable[collection.signposts] = False
        self.positions = np.flatnonzero(returnable)
        self._fields = {name: collection.field(name, analyzer) for name in weights}
        self._last_pairs: tuple[tuple[tuple[str, str], ...] | None, dict[str, Postings]] = (None, {})
        self._factors: dict[str, NDArray[np.float64]] = {}
        for name, field in self._fields.items():
            lengths = field.lengths[self.positions]
            # The mean is over the units that have the field, so that partial coverage does not make a card look long.
            norms = length_norms(lengths, b, int(np.count_nonzero(lengths)))
            self._factors[name] = np.divide(weights[name], norms, out=np.zeros(len(norms)), where=lengths > 0)
        documents = collection.documents[self.positions]
        continuous = np.array([document.continuous for document in collection.snapshot.documents], bool)
        #: For each unit but the first, whether it follows the one before in a running text.
        self.follows: NDArray[np.bool_] = (documents[1:] == documents[:-1]) & continuous[documents[1:]]
        later = np.flatnonzero(self.follows).astype(np.int32) + 1
        links = postings_of((np.ones(len(later)), (later, later - 1)), shape=(len(self), len(self)))
        self._neighbours = (links + links.T).tocsr()

    def __len__(self) -> int:
        return len(self.positions)

    def words(self, terms: Sequence[str]) -> dict[str, Postings]:
        """By field, each term's frequency times the field's weight, over the field's length norm."""
        return self._normalised(lambda name: self._fields[name].counts(terms))

    def concepts(self, numbers: Sequence[int]) -> dict[str, Postings]:
        """The same for concepts."""
        return self._normalised(lambda name: self._collection.concepts(name)[np.array(numbers, np.int64)])

    def beside(self, values: Postings) -> Postings:
        """For each unit, the sum of the values of the units just before and after it."""
        return (values @ self._neighbours).tocsr()

    def idfs(self, postings: Postings) -> list[float]:
        return [idf(df, len(self)) for df in frequencies(postings)]

    def repetition(self, terms: Sequence[str]) -> list[float]:
        """Each term's mean frequency in the texts that contain it, smoothed. Topical words recur; others seldom do."""
        counts = self._fields["text"].counts(terms)[:, self.positions]
        return [(total + 1) / (df + 1) for total, df in zip(counts.sum(1).tolist(), frequencies(counts), strict=True)]

    def saturated(self, values: Postings, importances: Sequence[float]) -> Postings:
        """No term's weight exceeds its importance times `k1 + 1`, however many fields have it."""
        ceilings = spread([importance * (self._k1 + 1) for importance in importances], values)
        return with_values(values, ceilings * (values.data / (values.data + self._k1)))

    def pairs(self, pairs: Sequence[tuple[str, str]]) -> dict[str, Postings]:
        """By field, how often each pair stands in it."""
        asked, counts = self._last_pairs
        if asked != tuple(pairs):
            counts = {name: field.pair_counts(pairs)[:, self.positions] for name, field in self._fields.items()}
            # Counting is a pass over all text, and one question is first ranked and then explained, unit by unit.
            self._last_pairs = (tuple(pairs), counts) if len(pairs) <= _KEPT_PAIRS else (None, {})
        return counts

    def _normalised(self, counts_in: Callable[[str], Postings]) -> dict[str, Postings]:
        found = {name: counts_in(name)[:, self.positions] for name in self._fields}
        return {name: with_values(own, own.data * self._factors[name][own.indices]) for name, own in found.items()}


def total(by_field: Mapping[str, Postings]) -> Postings:
    """The sum over the fields, in their order, without zeros."""
    shape = next(iter(by_field.values())).shape
    return reduce(add, by_field.values(), postings_of(shape))
