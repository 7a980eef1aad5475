"""`length-aware`: BM25."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from workbench.ranking.postings import Postings
from workbench.ranking.terms import TermArm, TermSettings, frequencies, idf, length_norms, spread, with_values


class LengthAwareSettings(TermSettings):
    #: Past this bound term frequency is as good as linear.
    k1: float = Field(1.2, ge=0, le=1000)
    b: float = Field(0.75, ge=0, le=1)


class LengthAware(TermArm[LengthAwareSettings]):
    kind = "length-aware"
    title = "BM25 keyword search"
    settings_type = LengthAwareSettings

    def weights(self, terms: Sequence[str]) -> Postings:
        counts = self.counts(terms)
        ceilings = [idf(df, self.passage_count) * (self.settings.k1 + 1) for df in frequencies(counts)]
        saturated = counts.data / (counts.data + self._half_points.take(counts.indices))
        return with_values(counts, spread(ceilings, counts) * saturated)

    @cached_property
    def _half_points(self) -> NDArray[np.float64]:
        """For each unit, the term frequency that earns half of a term's greatest weight."""
        lengths = self.chunks.field("text", self.analyzer).lengths * self.chunks.is_passage
        return self.settings.k1 * length_norms(lengths, self.settings.b, self.passage_count)
