"""Comparing recorded rankings with recomputed ones."""

from dataclasses import dataclass

from workbench.recomputation.independent.material import Scored
from workbench.store.arms import Ranking
from workbench.store.reviews import FirstDifference
from workbench.store.snapshot import Snapshot

#: Two implementations may add in different orders, and no more than that.
SCORE_TOLERANCE = 1e-9
_SHOWN_PARTS = 6


@dataclass
class HitCheck:
    """Gathers the first difference in ranks, the first in scores, and the largest in scores."""

    snapshot: Snapshot
    depth: int
    in_ranks: FirstDifference | None = None
    in_scores: FirstDifference | None = None
    largest: float = 0.0

    def add(self, recorded: Ranking, scored: Scored) -> None:
        ids = self.snapshot.unit_ids
        expected = [ids[position] for position in scored.top(self.depth)]
        if self.in_ranks is None and list(recorded.unit_ids) != expected:
            pairs = enumerate(zip([*recorded.unit_ids, None], [*expected, None], strict=False), 1)
            rank, (was, due) = next((rank, pair) for rank, pair in pairs if pair[0] != pair[1])
            said = f"At rank {rank} the run has {was or 'nothing'}, and recomputing gives {due or 'nothing'}."
            gap = self._score(scored, due) - self._score(scored, was)
            self.in_ranks = self._explained(recorded, scored, due or was, said, gap)
        for unit_id, score in zip(recorded.unit_ids, recorded.scores, strict=True):
            gap = abs(score - self._score(scored, unit_id))
            self.largest = max(self.largest, gap)
            if self.in_scores is None and not gap <= SCORE_TOLERANCE:
                said = f"The run gives {unit_id} the score {score!r}, and recomputing {self._score(scored, unit_id)!r}."
                self.in_scores = self._explained(recorded, scored, unit_id, said, gap)

    def _score(self, scored: Scored, unit_id: str | None) -> float:
        position = self.snapshot.positions.get(unit_id or "")
        return 0.0 if position is None or not scored.parts else float(scored.scores[position])

    def _explained(
        self, recorded: Ranking, scored: Scored, unit_id: str | None, said: str, gap: float
    ) -> FirstDifference:
        """A run keeps no scores by term, so the term is the one whose share is nearest to the gap."""
        position = self.snapshot.positions.get(unit_id or "")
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
