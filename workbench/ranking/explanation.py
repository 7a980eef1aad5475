"""Why a unit has its score."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.display import Block, Result, Table
from workbench.ranking.kind import Part


@dataclass(frozen=True, repr=False)
class Explanation(Result):
    """A unit's score by term and field, the largest part first."""

    arm: str
    question: str
    unit_id: str
    parts: Sequence[Part]

    @property
    def score(self) -> float:
        return math.fsum(part.score for part in self.parts)

    def to_json(self) -> dict[str, Any]:
        parts = [part._asdict() for part in self.parts]
        return {
            "arm": self.arm,
            "question": self.question,
            "unit_id": self.unit_id,
            "score": self.score,
            "parts": parts,
        }

    def blocks(self) -> Iterable[Block]:
        if not self.parts:
            yield f'The arm "{self.arm}" does not return {self.unit_id} for this question.'
        yield Table(f'{self.unit_id} scores {self.score:.3f} in "{self.arm}"', self.to_json()["parts"])
