"""`baseline`: rare words count for more. No term frequency, no length."""

import math
from collections.abc import Sequence

from workbench.ranking.postings import Postings
from workbench.ranking.terms import TermArm, TermSettings, frequencies, spread, with_values


class Baseline(TermArm[TermSettings]):
    kind = "baseline"
    title = "plain word matching, in which rare words count for more"
    settings_type = TermSettings

    def weights(self, terms: Sequence[str]) -> Postings:
        counts, units = self.counts(terms), self.passage_count
        weights = [1 + math.floor(1000 * math.log2(1 + units / df)) if df else 0 for df in frequencies(counts)]
        return with_values(counts, spread(weights, counts))
