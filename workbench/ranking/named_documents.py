"""Which documents a question names, by words that few documents have."""

import math
from collections.abc import Sequence

import numpy as np

from workbench.ranking.analyzers import AnalyzerName
from workbench.ranking.collection import Collection
from workbench.ranking.postings import Postings, postings_of
from workbench.ranking.terms import frequencies, idf, spread, with_values


class NamedDocuments:
    """Matches questions to whole documents. A table of unrelated passages does not count as a document."""

    def __init__(self, units: Collection, analyzer: AnalyzerName) -> None:
        self._units, self._analyzer = units, analyzer
        documents = units.snapshot.documents
        kept = np.array([document.continuous for document in documents], bool)[units.documents]
        kept[units.signposts] = False
        positions = np.flatnonzero(kept)
        owners = units.documents[positions]
        self._count = len(np.unique(owners))
        self._owners = postings_of((np.ones(len(owners)), (positions, owners)), shape=(len(units), len(documents)))

    def weights(self, terms: Sequence[str]) -> Postings:
        """A row for each term and a column for each document.

        A term that only one document has weighs 1 there, and one that all have about 0. It weighs twice as much where
        it stands in the title or the scope.
        """
        text, title, scope = (self._having(name, terms) for name in ("text", "title", "scope"))
        named, anywhere = (with_values(each, np.ones(each.nnz)) for each in (title + scope, text + title + scope))
        greatest = idf(1, self._count) if self._count > 1 else math.inf
        rarities = [(idf(df, self._count) / greatest) ** 2 for df in frequencies(anywhere)]
        counted = anywhere + named
        return with_values(counted, counted.data * spread(rarities, counted))

    def _having(self, field: str, terms: Sequence[str]) -> Postings:
        return (self._units.field(field, self._analyzer).counts(terms) @ self._owners).tocsr()
