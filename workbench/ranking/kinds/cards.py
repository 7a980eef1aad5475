"""`cards`: BM25F over the text and the structural card, lifted by the chunk's unit and document."""

import math
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.ranking.analyzers import AnalyzerName
from workbench.ranking.card_scores import CardScores, CardSettings, Query, Weight
from workbench.ranking.kind import Arm, Part
from workbench.ranking.kinds.length_aware import LengthAwareSettings
from workbench.ranking.named_documents import NamedDocuments
from workbench.ranking.postings import Postings, postings_of
from workbench.ranking.scopes import Scopes
from workbench.ranking.searcher import Scores, Searcher
from workbench.ranking.terms import distinct, rows_of, sum_rows

S = TypeVar("S", bound=CardSettings)

#: How much of a chunk's match is that of the whole unit in which it lies. A rule's words are often spread over several
#: of its sentences; the chunk's own share then decides which of them is read first.
UNIT_SHARE = 0.7


class CardsArm(Searcher[S]):
    """What the versions share. Arrays have an entry for each chunk that can be returned, unless they say otherwise."""

    kind = "cards"
    title = "BM25 keyword search that weighs each unit's card (its headings, title and scope) beside its text"
    cards: ClassVar[tuple[str, ...]] = ("structural",)
    refinements = ("pair_weight", "topicality")

    @abstractmethod
    def stated_weights(self) -> dict[str, float]:
        """The weight of each field of the cards."""

    @abstractmethod
    def lifts(self, queries: Sequence[Query]) -> Callable[[int, Scores], dict[str, Scores]]:
        """Prepares for a batch. From a query's index and its matches, the function gives what each lift adds."""

    def matcher(self, queries: Sequence[Query]) -> Callable[[int], Scores]:
        table = self._scores.table(queries)
        return lambda index: self._scores.matched(queries[index], table)

    def match_parts(self, text: str, chunk: int) -> list[Part]:
        return self._scores.parts(text, chunk)

    @property
    def analyzer(self) -> AnalyzerName:
        return self.settings.analyzer

    @cached_property
    def field_weights(self) -> dict[str, float]:
        """Of the fields that count and that some unit has. The text always counts, so no title can hide a rule."""
        weights = self.stated_weights()
        return {"text": 1.0} | {name: w for name, w in weights.items() if w and any(self.collection.card_field(name))}

    @property
    def fields(self) -> Sequence[str]:
        return list(self.field_weights)

    @property
    def reads_concepts(self) -> bool:
        return self.settings.concept_weight > 0

    def scorer(self, texts: Sequence[str]) -> Callable[[int], Scores]:
        queries = list(map(self._scores.query, texts))
        if not len(self._positions):
            return lambda _: np.zeros(len(self.chunks))
        match, lifts = self.matcher(queries), self.lifts(queries)

        def score(index: int) -> Scores:
            matched, scores = match(index), np.zeros(len(self.chunks))
            lifted = matched + sum(lifts(index, matched).values())
            scores[self._positions] = lifted * ((matched > 0) * self._kept(queries[index]))
            return scores

        return score

    def chunk_parts(self, text: str, chunk: int) -> list[Part]:
        if chunk not in self._positions or not (parts := self.match_parts(text, chunk)):
            return []
        query, index = self._scores.query(text), int(self._positions.searchsorted(chunk))
        for name, lift in self.lifts([query])(0, self.matcher([query])(0)).items():
            parts.append(Part(_LIFTS[name], name.removeprefix("named "), float(lift[index])))
        lost = 1 - float(np.broadcast_to(self._kept(query), len(self._positions))[index])
        parts.append(Part("another scope than the question's", "scope", -lost * sum(part.score for part in parts)))
        return [part for part in parts if part.score]

    @classmethod
    def inherits(cls, parent: type[Arm[Any]], key: str, stated: Mapping[str, Any]) -> bool:
        """`context` is inherited only from another cards arm, since cards already supply headings and titles."""
        return issubclass(parent, CardsArm if key == "context" else Searcher)

    @cached_property
    def _scores(self) -> CardScores:
        return CardScores(self.chunks, self.settings, self.field_weights)

    @property
    def _positions(self) -> NDArray[np.int64]:
        return self._scores.fielded.positions

    @cached_property
    def _documents(self) -> "_Groups":
        return _Groups(~self._scores.fielded.follows)

    @cached_property
    def _scopes(self) -> Scopes:
        return Scopes(self.chunks, self.analyzer, self._positions)

    def _kept(self, query: Query) -> Scores | float:
        """The share of its score that each chunk keeps."""
        others = self._scopes.others(set(query.words), set(query.concepts))
        return 1.0 if others is None else 1 - self.settings.scope_penalty * others


_LIFTS = {
    "section": "a share of the best score in its section",
    "document": "a share of the best score in its document",
    "named document": "words that single out its document",
}


class _Groups:
    """Groups of consecutive chunks. `opens` says of each chunk but the first whether it begins one."""

    def __init__(self, opens: NDArray[np.bool_]) -> None:
        self._starts = np.flatnonzero(np.concatenate([[True], opens]))
        self._sizes = np.diff(self._starts, append=len(opens) + 1)

    def lift(self, share: float, matched: Scores) -> Scores:
        """For each chunk, `share` times the best score in its group."""
        return np.repeat(share * np.maximum.reduceat(matched, self._starts), self._sizes)


def card_settings_of(settings: type[CardSettings]) -> frozenset[str]:
    """The settings that control the use of cards. `context` is one, since it also adds headings and titles."""
    ranking = {*LengthAwareSettings.model_fields, *CardsArm.refinements} - {"context"}
    return frozenset(settings.model_fields) - ranking


class CardsSettings(CardSettings):
    #: Of a word in the document's title or scope.
    title_weight: Weight = 1.0
    #: What all of a document's chunks gain from words of the question that few other documents have.
    document_weight: Weight = 0.75


class Cards(CardsArm[CardsSettings]):
    version = 2
    settings_type = CardsSettings
    card_settings = card_settings_of(CardsSettings)

    def stated_weights(self) -> dict[str, float]:
        """A section's heading weighs a third of the unit's own, since many units share it."""
        heading, title = self.settings.heading_weight, self.settings.title_weight
        return {"heading": heading, "section": heading / 3, "title": title, "scope": title}

    def matcher(self, queries: Sequence[Query]) -> Callable[[int], Scores]:
        own = super().matcher(queries)
        if self.chunks.cut.is_units:
            return own
        units, table = self._unit_scores, self._unit_scores.table(queries)
        return lambda index: (1 - UNIT_SHARE) * own(index) + self._unit_shares @ units.matched(queries[index], table)

    def match_parts(self, text: str, chunk: int) -> list[Part]:
        if self.chunks.cut.is_units:
            return super().match_parts(text, chunk)
        owners = self.collection.owners(self.chunks.cut, chunk)
        shares = [(1 - UNIT_SHARE, super().match_parts(text, chunk))]
        shares += [(UNIT_SHARE / len(owners), self._unit_scores.parts(text, unit)) for unit in owners]
        return [part._replace(score=share * part.score) for share, parts in shares for part in parts]

    def lifts(self, queries: Sequence[Query]) -> Callable[[int, Scores], dict[str, Scores]]:
        terms = distinct(query.words for query in queries)
        rows = dict(zip(terms, rows_of(self._named.weights(terms)), strict=True))
        documents, count = self.chunks.documents[self._positions], len(self.collection.snapshot.documents)
        # The logarithm puts it on the scale of a word that only one chunk has.
        scale = self.settings.document_weight * math.log(len(self._positions))
        return lambda index, matched: {
            "document": self._documents.lift(self.settings.document_lift, matched),
            "named document": (scale * sum_rows([rows[word] for word in queries[index].words], count))[documents],
        }

    @cached_property
    def _named(self) -> NamedDocuments:
        return NamedDocuments(self.collection, self.analyzer)

    @cached_property
    def _unit_scores(self) -> CardScores:
        return CardScores(self.collection, self.settings, self.field_weights)

    @cached_property
    def _unit_shares(self) -> Postings:
        """A row for each chunk and a column for each unit, of those that can be returned."""
        owners = [self.collection.owners(self.chunks.cut, chunk) for chunk in self._positions.tolist()]
        cells = [(row, unit, UNIT_SHARE / len(own)) for row, own in enumerate(owners) for unit in own]
        rows, units, shares = zip(*cells, strict=True)
        shares_of_all = postings_of((shares, (rows, units)), shape=(len(owners), len(self.collection)))
        return shares_of_all[:, self._unit_scores.fielded.positions]


class CardsSettingsV1(CardSettings):
    section_weight: Weight = 0.5
    title_weight: Weight = 0.5
    scope_weight: Weight = 1.0
    section_lift: Weight = 0.2


class CardsV1(CardsArm[CardsSettingsV1]):
    """It weighs each field by a setting of its own, and lifts a chunk by its section too."""

    settings_type = CardsSettingsV1
    card_settings = card_settings_of(CardsSettingsV1)

    def stated_weights(self) -> dict[str, float]:
        return {name: getattr(self.settings, f"{name}_weight") for name in ("heading", "section", "title", "scope")}

    def lifts(self, queries: Sequence[Query]) -> Callable[[int, Scores], dict[str, Scores]]:
        sections = _Groups(np.diff(self.chunks.sections[self._positions]) != 0)
        return lambda _, matched: {
            "section": sections.lift(self.settings.section_lift, matched),
            "document": self._documents.lift(self.settings.document_lift, matched),
        }
