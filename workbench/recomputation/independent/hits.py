"""Comparing recorded rankings with recomputed ones."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any

from workbench.recomputation.independent.material import Material, Scored
from workbench.store.arms import Ranking
from workbench.store.reviews import FirstDifference

#: Allows only for the rounding error of adding the same numbers in a different order.
SCORE_TOLERANCE = 1e-9
_SHOWN_PARTS = 6


@dataclass
class HitCheck:
    """Gathers the first difference in ranks, the first in scores, and the largest in scores."""

    material: Material
    in_ranks: FirstDifference | None = None
    in_scores: FirstDifference | None = None
    largest: float = 0.0

    def add(self, recorded: Ranking, scored: Scored) -> None:
        hits, spans = self._expected(recorded.question_id, scored)
        expected = list(hits)
        if scored.pieces is None:
            hits = self.material.snapshot.positions

        def score_of(unit_id: str) -> float:
            return float(scored.scores[hits[unit_id]]) if unit_id in hits and scored.parts else 0.0

        if self.in_ranks is None and list(recorded.unit_ids) != expected:
            pairs = enumerate(zip_longest(recorded.unit_ids, expected), 1)
            rank, (was, due) = next((rank, pair) for rank, pair in pairs if pair[0] != pair[1])
            said = f"At rank {rank} the run has {was or 'nothing'}, and recomputing gives {due or 'nothing'}."
            gap = score_of(due) - score_of(was)
            self.in_ranks = self._explained(recorded, scored, due or was, hits.get(due or was), said, gap)
        if self.in_ranks is None and recorded.spans != spans:
            pairs = enumerate(zip_longest(recorded.spans or (), spans or ()), 1)
            rank, (was, due) = next(((rank, pair) for rank, pair in pairs if pair[0] != pair[1]), (1, (None, None)))
            said = f"Hit {rank} of the run lies at {was or 'nothing'}, and recomputing gives {due or 'nothing'}."
            self.in_ranks = self._explained(recorded, scored, None, None, said, 0)
        for unit_id, score in zip(recorded.unit_ids, recorded.scores, strict=True):
            gap = abs(score - score_of(unit_id))
            self.largest = max(self.largest, gap)
            if self.in_scores is None and not gap <= SCORE_TOLERANCE:
                said = f"The run gives {unit_id} the score {score!r}, and recomputing {score_of(unit_id)!r}."
                self.in_scores = self._explained(recorded, scored, unit_id, hits.get(unit_id), said, gap)

    def _expected(self, question_id: str, scored: Scored) -> tuple[Mapping[str, int], list[Any] | None]:
        """Each unit with the hit that brings it, in order; and the spans of the hits, unless they are units."""
        material, pieces, ids = self.material, scored.pieces, self.material.snapshot.unit_ids
        hits: dict[str, int] = {}
        spans, size = [], 0
        for hit in scored.top(None):
            if len(hits) >= material.frozen.depth and size >= self._budget:
                break
            units = material.units.under(pieces.spans[hit]) if pieces else [hit]
            if material.frozen.ignore_identical_ids and question_id in (ids[unit] for unit in units):
                continue
            size += (pieces or material.units).size(hit)
            if pieces:
                spans.append(pieces.places(hit))
                if [material.units.size(unit) for unit in units] != [pieces.size(hit)]:
                    units = [unit for unit in units if material.passages[unit]]
                if not pieces.is_placed(hit):
                    hits[f"(not placed {len(spans)})"] = hit
            for unit in units:
                hits.setdefault(ids[unit], hit)
        return hits, spans if pieces else None

    @cached_property
    def _budget(self) -> int:
        frozen = self.material.frozen
        names = " ".join([*frozen.measures, str(frozen.decision["measure"])])
        return max(map(int, re.findall(r"Span[RP]@(\d+)", names)), default=0)

    def _explained(
        self, recorded: Ranking, scored: Scored, unit_id: str | None, position: int | None, said: str, gap: float
    ) -> FirstDifference:
        """A run keeps no scores by term, so the term is the one whose share is nearest to the gap."""
        shares = (
            {} if position is None else {term: part[position] for term, part in scored.parts.items() if part[position]}
        )
        term = min(shares, key=lambda term: abs(shares[term] - abs(gap)), default=None)
        if shares:
            largest = sorted(shares, key=lambda term: -shares[term])[:_SHOWN_PARTS]
            listed = ", ".join(f"{each} {shares[each]:.6g}" for each in largest)
            said += (
                f' The largest recomputed parts of {unit_id}: {listed}. Nearest to the gap of {abs(gap):.3g}: "{term}".'
            )
        return FirstDifference(
            arm=recorded.arm, question_id=recorded.question_id, unit_id=unit_id, term=term, explanation=said
        )
