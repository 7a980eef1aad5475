"""`baseline`: rare words count for more. No term frequency, no length."""

import math
from collections.abc import Sequence

from workbench.ranking.index import Postings
from workbench.ranking.terms import TermArm, TermSettings, by_frequency, with_values


class Baseline(TermArm[TermSettings]):
    kind = "baseline"
    settings_type = TermSettings

    def weights(self, terms: Sequence[str]) -> Postings:
        counts = self.collection.field("text", self.analyzer).counts(terms)
        units = len(self.collection)
        return with_values(counts, by_frequency(counts, lambda df: 1 + math.floor(1000 * math.log2(1 + units / df))))
