"""How well each chunk matches a question by its words, word pairs and concepts, over its text and its cards."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from workbench.ranking.analyzers import AnalyzerName
from workbench.ranking.collection import Collection
from workbench.ranking.fielded import Fielded, total
from workbench.ranking.kind import Part
from workbench.ranking.kinds.length_aware import LengthAwareSettings
from workbench.ranking.postings import Postings
from workbench.ranking.terms import Row, column, distinct, in_slices, rows_of, spread, sum_rows, with_values

#: Zero switches it off. The bound keeps every score far inside the range where its ninth decimal means something.
Weight = Annotated[float, Field(ge=0, le=100)]


class CardSettings(LengthAwareSettings):
    """What every version of the cards' kinds has. docs/results.md has what each setting earns."""

    analyzer: AnalyzerName = "english"
    #: What a word counts in the governing heading, where one in the text counts 1.
    heading_weight: Weight = 1.5
    #: A rule often leaves its subject to the paragraph before it, and its exception to the one after.
    neighbour_weight: Weight = 0.15
    #: Under 1, because the concept's words usually count as well.
    concept_weight: Weight = 0.75
    #: The share of the best score in its document that a chunk gains.
    document_lift: Weight = 0.5
    #: The share that a chunk loses if its document has another scope. Never all of it: a card must not filter.
    scope_penalty: float = Field(0.3, ge=0, lt=1)
    #: For two words that stand side by side in both the question and the chunk.
    pair_weight: Weight = 0.35
    #: The strength of the boost for words that tend to recur within a text, over words used in passing.
    topicality: float = Field(0.4, ge=0, le=1)


class Query(NamedTuple):
    words: list[str]
    pairs: list[tuple[str, str]]
    concepts: list[int]


class Table(NamedTuple):
    """The weights for a batch of questions."""

    #: By word, pair or concept number, for the chunks that have it.
    own: dict[Any, Row]
    #: By word, for the chunks that have it only through a neighbour.
    borrowed: dict[str, Row]


class CardScores:
    """Its arrays have an entry for each of `fielded.positions`."""

    def __init__(self, chunks: Collection, settings: CardSettings, field_weights: Mapping[str, float]) -> None:
        self._chunks, self._settings = chunks, settings
        self.fielded = Fielded(chunks, settings.analyzer, field_weights, settings.k1, settings.b)

    def query(self, text: str) -> Query:
        terms = [term for term, _ in self._chunks.analyzer(self._settings.analyzer).question_terms(text)]
        vocabulary = self._chunks.vocabulary
        concepts = [vocabulary.numbers[concept.concept_id] for concept in vocabulary.resolve(text).concepts]
        return Query(distinct([terms]), distinct([pairwise(terms)]) if self._settings.pair_weight else [], concepts)

    def table(self, queries: Sequence[Query]) -> Table:
        table = Table({}, {})
        for terms in in_slices(distinct(query.words for query in queries), len(self._chunks)):
            _, weights, own = self._words(terms)
            held = weights * with_values(own, np.ones(own.nnz))
            table.own.update(zip(terms, rows_of(held), strict=True))
            table.borrowed.update(zip(terms, rows_of(weights - held), strict=True))
        if pairs := distinct(query.pairs for query in queries):
            table.own.update(zip(pairs, rows_of(self._pairs(pairs)[1]), strict=True))
        if concepts := distinct(query.concepts for query in queries):
            table.own.update(zip(concepts, rows_of(self._concepts(concepts)[1]), strict=True))
        return table

    def matched(self, query: Query, table: Table) -> NDArray[np.float64]:
        """Each chunk's score for the query. Its neighbours' words count only if the chunk itself matches."""
        own, size = [table.own[key] for keys in query for key in keys], len(self.fielded)
        return sum_rows(own + [table.borrowed[word] for word in query.words], size) * (sum_rows(own, size) > 0)

    def parts(self, text: str, chunk: int) -> list[Part]:
        """A chunk's score from `matched`, split into parts that add up to it."""
        query, index = self.query(text), int(self.fielded.positions.searchsorted(chunk))
        if chunk not in self.fielded.positions or not self.matched(query, self.table([query]))[index]:
            return []
        words = dict(reversed(self._chunks.analyzer(self._settings.analyzer).question_terms(text)))
        pairs = [f'"{words[first]} {words[second]}"' for first, second in query.pairs]
        concepts = [f"concept: {self._chunks.vocabulary.concepts[number].label}" for number in query.concepts]
        return [
            *_shares(query.words, *self._words(query.words)[:2], index),
            *(_shares(pairs, *self._pairs(query.pairs), index) if pairs else ()),
            *(_shares(concepts, *self._concepts(query.concepts), index) if concepts else ()),
        ]

    def _words(self, terms: Sequence[str]) -> tuple[dict[str, Postings], Postings, Postings]:
        """Term frequencies by field, the final term weights, and the frequencies summed without the neighbours."""
        by_field = self.fielded.words(terms)
        own = total(by_field)
        by_field["neighbours"] = self._settings.neighbour_weight * self.fielded.beside(own)
        statistics = zip(self.fielded.idfs(own), self.fielded.repetition(terms), strict=True)
        importances = [idf * repetition**self._settings.topicality for idf, repetition in statistics]
        return by_field, self.fielded.saturated(own + by_field["neighbours"], importances), own

    def _pairs(self, pairs: Sequence[tuple[str, str]]) -> tuple[dict[str, Postings], Postings]:
        by_field = self.fielded.pairs(pairs)
        found = total(by_field)
        weights = [self._settings.pair_weight * idf for idf in self.fielded.idfs(found)]
        return by_field, with_values(found, spread(weights, found))

    def _concepts(self, numbers: Sequence[int]) -> tuple[dict[str, Postings], Postings]:
        by_field = self.fielded.concepts(numbers)
        found = total(by_field)
        importances = [self._settings.concept_weight * idf for idf in self.fielded.idfs(found)]
        return by_field, self.fielded.saturated(found, importances)


def _shares(names: Sequence[str], by_field: Mapping[str, Postings], weights: Postings, unit: int) -> Iterator[Part]:
    """Divides each term's weight among the fields in proportion to what they bring."""
    brought = zip(*(column(values, unit) for values in by_field.values()), strict=True)
    for name, weight, values in zip(names, column(weights, unit), brought, strict=True):
        for field, value in zip(by_field, values, strict=True):
            if value:
                yield Part(name, field, weight * value / sum(values))
