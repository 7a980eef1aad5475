"""`length-aware`: BM25."""

from collections.abc import Sequence

from pydantic import Field

from workbench.ranking.index import Postings
from workbench.ranking.terms import TermArm, TermSettings, by_frequency, idf, length_norms, with_values


class LengthAwareSettings(TermSettings):
    #: Past this bound term frequency is as good as linear.
    k1: float = Field(1.2, ge=0, le=1000)
    b: float = Field(0.75, ge=0, le=1)


class LengthAware(TermArm[LengthAwareSettings]):
    kind = "length-aware"
    settings_type = LengthAwareSettings

    def weights(self, terms: Sequence[str]) -> Postings:
        text, units, k1 = self.collection.field("text", self.analyzer), len(self.collection), self.settings.k1
        counts = text.counts(terms)
        # In place, since at a million units each of these arrays has hundreds of megabytes.
        values = (k1 * length_norms(text.lengths, self.settings.b, text.lengths.mean()))[counts.indices]
        values += counts.data
        values[:] = counts.data / values
        values *= by_frequency(counts, lambda df: idf(df, units) * (k1 + 1))
        return with_values(counts, values)
