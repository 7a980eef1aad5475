"""`cards`: BM25F over the full text and the structural card, lifted by the unit's section and document."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from workbench.ranking.analyzers import AnalyzerName
from workbench.ranking.fielded import Fielded, total
from workbench.ranking.kind import Arm, Part
from workbench.ranking.kinds.length_aware import LengthAwareSettings
from workbench.ranking.postings import Postings
from workbench.ranking.scopes import Scopes
from workbench.ranking.searcher import Scores, Searcher
from workbench.ranking.terms import Row, column, distinct, in_slices, rows_of, spread, sum_rows, with_values

#: Zero switches it off. The bound keeps every score far inside the range where its ninth decimal means something.
Weight = Annotated[float, Field(ge=0, le=100)]


class CardsSettings(LengthAwareSettings):
    """The defaults are round numbers from broad plateaus on two collections; docs/results.md has what each earns."""

    analyzer: AnalyzerName = "english"
    #: What a word counts in each field, where one in the text counts 1. The wider the field, the less it tells apart.
    heading_weight: Weight = 1.5
    section_weight: Weight = 0.5
    title_weight: Weight = 0.5
    scope_weight: Weight = 1.0
    #: A rule often leaves its subject to the paragraph before it, and its exception to the one after.
    neighbour_weight: Weight = 0.15
    #: Under 1, because the concept's words usually count as well.
    concept_weight: Weight = 0.75
    #: The share of the best score in its section, and in its document, that a unit gains.
    section_lift: Weight = 0.2
    document_lift: Weight = 0.5
    #: The share that a unit loses if its document is about another benefit. Never all of it: a card must not filter.
    scope_penalty: float = Field(0.3, ge=0, lt=1)
    #: For two words that stand side by side in both the question and the unit.
    pair_weight: Weight = 0.35
    #: How far words that texts repeat count for more than words that they use in passing.
    topicality: float = Field(0.4, ge=0, le=1)


class Query(NamedTuple):
    words: list[str]
    pairs: list[tuple[str, str]]
    concepts: list[int]


class Table(NamedTuple):
    """The weights for a batch of questions."""

    #: By word, pair or concept number, for the units that have it.
    own: dict[Any, Row]
    #: By word, for the units that have it only through a neighbour.
    borrowed: dict[str, Row]


class Cards(Searcher[CardsSettings]):
    kind = "cards"
    settings_type = CardsSettings
    cards: ClassVar[tuple[str, ...]] = ("structural",)
    refinements = ("pair_weight", "topicality")
    card_settings = frozenset(CardsSettings.model_fields) - {*LengthAwareSettings.model_fields, *refinements}
    card_fields: Sequence[str] = ("heading", "section", "title", "scope")

    @property
    def analyzer(self) -> AnalyzerName:
        return self.settings.analyzer

    @cached_property
    def field_weights(self) -> dict[str, float]:
        """Of the fields that count and that some unit has. The text always counts, so no title can hide a rule."""
        weights = {name: getattr(self.settings, f"{name}_weight") for name in self.card_fields}
        return {"text": 1.0} | {name: w for name, w in weights.items() if w and any(self.collection.card_field(name))}

    @property
    def fields(self) -> Sequence[str]:
        return list(self.field_weights)

    @property
    def reads_concepts(self) -> bool:
        return self.settings.concept_weight > 0

    def scorer(self, texts: Sequence[str]) -> Callable[[int], Scores]:
        positions, queries = self._fielded.positions, [self._query(text) for text in texts]
        if not len(positions):
            return lambda _: np.zeros(len(self.chunks))
        table = self._table(queries)

        def score(index: int) -> Scores:
            matched, scores = self._matched(queries[index], table), np.zeros(len(self.chunks))
            lifted = matched + sum(self._lifts(matched).values())
            scores[positions] = lifted * ((matched > 0) * self._kept(queries[index]))
            return scores

        return score

    @classmethod
    def inherits(cls, parent: type[Arm[Any]], key: str, stated: Mapping[str, Any]) -> bool:
        """Its cards already give it what a context gives another kind."""
        return issubclass(parent, Cards if key == "context" else Searcher)

    def chunk_parts(self, text: str, chunk: int) -> list[Part]:
        if chunk not in self._fielded.positions:
            return []
        query, unit = self._query(text), int(self._fielded.positions.searchsorted(chunk))
        matched = self._matched(query, self._table([query]))
        if not matched[unit]:
            return []
        words = dict(reversed(self.collection.analyzer(self.analyzer).question_terms(text)))
        pairs = [f'"{words[first]} {words[second]}"' for first, second in query.pairs]
        concepts = [f"concept: {self.collection.vocabulary.concepts[number].label}" for number in query.concepts]
        parts = [
            *_shares(query.words, *self._words(query.words)[:2], unit),
            *(_shares(pairs, *self._pairs(query.pairs), unit) if pairs else ()),
            *(_shares(concepts, *self._concepts(query.concepts), unit) if concepts else ()),
            *(Part(f"the best in its {name}", name, float(lift[unit])) for name, lift in self._lifts(matched).items()),
        ]
        lost = 1 - float(np.broadcast_to(self._kept(query), len(matched))[unit])
        parts.append(Part("another scope than the question's", "scope", -lost * sum(part.score for part in parts)))
        return [part for part in parts if part.score]

    @cached_property
    def _fielded(self) -> Fielded:
        return Fielded(self.chunks, self.analyzer, self.field_weights, self.settings.k1, self.settings.b)

    @cached_property
    def _scopes(self) -> Scopes:
        return Scopes(self.chunks, self.analyzer, self._fielded.positions)

    @cached_property
    def _groups(self) -> dict[str, tuple[float, NDArray[np.int64], NDArray[np.int64]]]:
        """For sections and for documents: the lift, where each starts, and how many units each has."""
        sections = self.chunks.sections[self._fielded.positions]
        groups = {}
        for name, lift, opens in (
            ("section", self.settings.section_lift, sections[1:] != sections[:-1]),
            ("document", self.settings.document_lift, ~self._fielded.follows),
        ):
            starts = np.flatnonzero(np.concatenate([[True], opens]))
            groups[name] = (lift, starts, np.diff(starts, append=len(sections)))
        return groups

    def _query(self, text: str) -> Query:
        terms = [term for term, _ in self.collection.analyzer(self.analyzer).question_terms(text)]
        vocabulary = self.collection.vocabulary
        concepts = [vocabulary.numbers[concept.concept_id] for concept in vocabulary.resolve(text).concepts]
        return Query(distinct([terms]), distinct([pairwise(terms)]) if self.settings.pair_weight else [], concepts)

    def _table(self, queries: Sequence[Query]) -> Table:
        table = Table({}, {})
        for terms in in_slices(distinct(query.words for query in queries), len(self.chunks)):
            _, weights, own = self._words(terms)
            held = weights * with_values(own, np.ones(own.nnz))
            table.own.update(zip(terms, rows_of(held), strict=True))
            table.borrowed.update(zip(terms, rows_of(weights - held), strict=True))
        if pairs := distinct(query.pairs for query in queries):
            table.own.update(zip(pairs, rows_of(self._pairs(pairs)[1]), strict=True))
        if concepts := distinct(query.concepts for query in queries):
            table.own.update(zip(concepts, rows_of(self._concepts(concepts)[1]), strict=True))
        return table

    def _words(self, terms: Sequence[str]) -> tuple[dict[str, Postings], Postings, Postings]:
        """What each field brings, the weights, and what the unit's own fields bring together."""
        by_field = self._fielded.words(terms)
        own = total(by_field)
        by_field["neighbours"] = self.settings.neighbour_weight * self._fielded.beside(own)
        statistics = zip(self._fielded.idfs(own), self._fielded.repetition(terms), strict=True)
        importances = [idf * repetition**self.settings.topicality for idf, repetition in statistics]
        return by_field, self._fielded.saturated(own + by_field["neighbours"], importances), own

    def _pairs(self, pairs: Sequence[tuple[str, str]]) -> tuple[dict[str, Postings], Postings]:
        by_field = self._fielded.pairs(pairs)
        found = total(by_field)
        weights = [self.settings.pair_weight * idf for idf in self._fielded.idfs(found)]
        return by_field, with_values(found, spread(weights, found))

    def _concepts(self, numbers: Sequence[int]) -> tuple[dict[str, Postings], Postings]:
        by_field = self._fielded.concepts(numbers)
        found = total(by_field)
        importances = [self.settings.concept_weight * idf for idf in self._fielded.idfs(found)]
        return by_field, self._fielded.saturated(found, importances)

    def _matched(self, query: Query, table: Table) -> NDArray[np.float64]:
        """Each unit's score before the lifts. Neighbours add to a unit that matches, and bring in no other."""
        own, size = [table.own[key] for keys in query for key in keys], len(self._fielded)
        return sum_rows(own + [table.borrowed[word] for word in query.words], size) * (sum_rows(own, size) > 0)

    def _lifts(self, matched: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
        return {
            name: np.repeat(lift * np.maximum.reduceat(matched, starts), sizes)
            for name, (lift, starts, sizes) in self._groups.items()
        }

    def _kept(self, query: Query) -> NDArray[np.float64] | float:
        """The share of its score that each unit keeps."""
        others = self._scopes.others(set(query.words), set(query.concepts))
        return 1.0 if others is None else 1 - self.settings.scope_penalty * others


def _shares(names: Sequence[str], by_field: Mapping[str, Postings], weights: Postings, unit: int) -> Iterator[Part]:
    """Divides each term's weight among the fields in proportion to what they bring."""
    brought = zip(*(column(values, unit) for values in by_field.values()), strict=True)
    for name, weight, values in zip(names, column(weights, unit), brought, strict=True):
        for field, value in zip(by_field, values, strict=True):
            if value:
                yield Part(name, field, weight * value / sum(values))
