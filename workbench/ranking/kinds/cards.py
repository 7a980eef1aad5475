"""`cards`: BM25F over the full text and the structural card."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from workbench.ranking.analyzers import AnalyzerName
from workbench.ranking.index import Postings
from workbench.ranking.kinds.length_aware import LengthAwareSettings
from workbench.ranking.order import Hits, best
from workbench.ranking.terms import TermArm, by_frequency, idf, length_norms, with_values


class CardsSettings(LengthAwareSettings):
    analyzer: AnalyzerName = "english"


class Cards(TermArm[CardsSettings]):
    kind = "cards"
    settings_type = CardsSettings
    cards = ("structural",)

    @property
    def fields(self) -> Sequence[str]:
        return ("text", "heading", "section", "title", "scope")

    def weights(self, terms: Sequence[str]) -> Postings:
        total = 0
        for name in self.fields:
            field = self.collection.field(name, self.analyzer)
            counts = field.counts(terms)
            norms = length_norms(field.lengths, self.settings.b, field.lengths.mean())
            total = total + with_values(counts, counts.data / norms[counts.indices])
        k1 = self.settings.k1
        idfs = by_frequency(total, lambda df: idf(df, len(self.collection)))
        return with_values(total, idfs * total.data * (k1 + 1) / (total.data + k1))

    def select(self, scores: NDArray[np.float64], depth: int) -> Hits:
        scores[self.collection.signposts] = 0
        return best(scores, depth)
