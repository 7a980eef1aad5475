"""Which documents are about a benefit or scheme other than the one that a question names."""

from collections.abc import Set

import numpy as np
from numpy.typing import NDArray

from workbench.ranking.analyzers import AnalyzerName
from workbench.ranking.collection import Collection


class Scopes:
    """The scopes of the documents' cards, such as `Universal Credit; PIP`, for some of the units."""

    def __init__(self, collection: Collection, analyzer: AnalyzerName, positions: NDArray[np.int64]) -> None:
        scopes: dict[str, int] = {}
        cards = zip(collection.structural.documents, collection.in_force, strict=True)
        numbers = np.array([scopes.setdefault(card.scope if counts else "", len(scopes)) for card, counts in cards])
        self._unit_scopes = numbers[collection.documents[positions]]
        self._stated = np.array([bool(scope) for scope in scopes])
        terms_of, vocabulary = collection.analyzer(analyzer).question_terms, collection.vocabulary
        self._entries = [[{term for term, _ in terms_of(entry)} for entry in scope.split(";")] for scope in scopes]
        self._concepts = [
            {vocabulary.numbers[concept.concept_id] for concept in vocabulary.resolve(scope).concepts}
            for scope in scopes
        ]

    def others(self, terms: Set[str], concepts: Set[int]) -> NDArray[np.bool_] | None:
        """For each unit, whether its document has a scope that the question does not name.

        A question names a scope by one of its concepts, or by all the terms of one entry. If it names none: `None`.
        """
        named = [
            bool(own & concepts) or any(entry and entry <= terms for entry in entries)
            for entries, own in zip(self._entries, self._concepts, strict=True)
        ]
        return (self._stated & ~np.array(named))[self._unit_scopes] if any(named) else None
