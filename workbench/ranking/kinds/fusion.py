"""`fusion`: the rankings of other arms, combined by normalised score or by reciprocal rank."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator

from workbench.pipeline.hits import Hits, Ranked
from workbench.ranking.kind import Arm, Part
from workbench.ranking.order import in_order
from workbench.ranking.terms import distinct
from workbench.store.questions import Question
from workbench.store.records import Model


class FusionSettings(Model):
    of: list[str]
    #: Scores keep how far ahead a hit is, which ranks forget.
    method: Literal["score", "rank"] = "score"
    #: The hits that are taken from each arm. It is fixed, so that a deeper ranking never reorders a shallower one.
    pool: int = Field(1000, ge=1)
    #: The usual constant of reciprocal rank fusion.
    k: int = Field(60, ge=0)

    @field_validator("of")
    @classmethod
    def _several(cls, names: list[str]) -> list[str]:
        if len(names) < 2 or len(set(names)) < len(names):
            raise ValueError('name two or more different arms, as in of = ["a", "b"]')
        return names


class Fusion(Arm[FusionSettings]):
    kind = "fusion"
    settings_type = FusionSettings

    @property
    def fields(self) -> Sequence[str]:
        return distinct(arm.fields for arm in self._members)

    @property
    def derived(self) -> set[str]:
        return {digest for arm in self._members for digest in arm.derived}

    @property
    def reads_concepts(self) -> bool:
        return any(arm.reads_concepts for arm in self._members)

    def similarities(self, question: Question, positions: Sequence[int]) -> list[float] | None:
        found = (arm.similarities(question, positions) for arm in self._members)
        return next((similarities for similarities in found if similarities is not None), None)

    def rank(self, questions: Sequence[Question], depth: int) -> Hits:
        pools = zip(*(arm.rank(questions, self.settings.pool) for arm in self._members), strict=True)
        return Hits.of(self.collection.cut, (self._fused(hits, depth) for hits in pools))

    def parts(self, question: Question, position: int) -> list[Part]:
        if not self.collection.is_passage[position]:
            return []
        parts = []
        for arm in self._members:
            [hits] = arm.rank([question], self.settings.pool)
            for index in np.flatnonzero(hits.chunks == position).tolist():
                parts.append(Part(f"rank {index + 1}", arm.frozen.name, float(self._shares(hits)[index])))
        return parts

    @classmethod
    def defaults(cls, earlier: Sequence[str]) -> dict[str, Any]:
        return {"of": list(earlier[-2:])}

    @classmethod
    def members(cls, settings: Mapping[str, Any]) -> Sequence[str]:
        return list(settings["of"])

    @property
    def _members(self) -> list[Arm[Any]]:
        return [self.arm_named(name) for name in self.settings.of]

    def _fused(self, pools: Sequence[Ranked], depth: int) -> Ranked:
        positions, slots = np.unique(np.concatenate([hits.chunks for hits in pools]), return_inverse=True)
        scores = np.zeros(len(positions))
        np.add.at(scores, slots, np.concatenate([self._shares(hits) for hits in pools]))
        rules = self.collection.is_passage[positions]
        return in_order(positions[rules], scores[rules], depth)

    def _shares(self, hits: Ranked) -> NDArray[np.float64]:
        """What each of one arm's hits brings to the sum."""
        if self.settings.method == "rank":
            return 1 / (self.settings.k + np.arange(1.0, len(hits.scores) + 1))
        # Only an external run has scores below zero.
        above = hits.scores - hits.scores.min(initial=0.0)
        return above / above.max() if above.any() else np.ones(len(above))
