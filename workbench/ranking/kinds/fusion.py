"""`fusion`: the rankings of other arms, combined by normalised score or by reciprocal rank."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, ValidationInfo, field_validator

from workbench.pipeline.hits import Hits, Ranked
from workbench.ranking.kind import Arm, Part
from workbench.ranking.order import RESOLUTION, in_order
from workbench.ranking.terms import distinct
from workbench.store.cuts import Cut
from workbench.store.questions import Question
from workbench.store.records import Extended

#: An arm is weighted by its lead: its first scaled score less that at rank `_LEADING`, and at least `_LEAST_LEAD`.
_LEADING, _LEAST_LEAD = 10, 0.1


class FusionSettings(Extended):
    added = ("weights",)

    of: list[str]
    #: Scores keep how far ahead a hit is, which ranks forget.
    method: Literal["score", "rank"] = "score"
    #: The hits that are taken from each arm. It is fixed, so that a deeper ranking never reorders a shallower one.
    pool: int = Field(1000, ge=1)
    #: The usual constant of reciprocal rank fusion.
    k: int = Field(60, ge=0)
    #: What each arm's shares are multiplied by, in the order of `of`. Without them, 1.
    weights: list[Annotated[float, Field(gt=0, le=100)]] = []  # noqa: RUF012

    @field_validator("weights")
    @classmethod
    def _one_each(cls, weights: list[float], given: ValidationInfo) -> list[float]:
        if weights and len(weights) != len(given.data.get("of", weights)):
            raise ValueError(f'give one for each of the {len(given.data["of"])} arms in "of"')
        return weights

    @field_validator("of")
    @classmethod
    def _several(cls, names: list[str]) -> list[str]:
        if len(names) < 2 or len(set(names)) < len(names):
            raise ValueError('name two or more different arms, as in of = ["a", "b"]')
        return names


class Fusion(Arm[FusionSettings]):
    kind = "fusion"
    title = "a blend of rankings"
    version = 2
    settings_type = FusionSettings

    @classmethod
    def describe(cls, settings: FusionSettings) -> list[str]:
        weights = [f"weighted {' to '.join(f'{each:g}' for each in settings.weights)}"] if settings.weights else []
        return [f"{cls.title} ({', '.join(settings.of)})", f"by {settings.method}", *weights]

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
        cut, pools = self._pools(questions)
        return Hits.of(cut, (self._fused(cut, hits, depth) for hits in zip(*pools, strict=True)))

    def parts(self, question: Question, position: int) -> list[Part]:
        cut, pools = self._pools([question])
        fused = Hits.of(cut, [self._fused(cut, [hits for [hits] in pools], len(cut))])
        if (hit := fused.first_on(position)) is None:
            return []
        return [
            Part(f"rank {index + 1}", name, weight * float(self._shares(hits)[index]))
            for name, weight, [hits] in zip(self.settings.of, self._weights, pools, strict=True)
            for index in np.flatnonzero(hits.chunks == fused.chunk[hit.place]).tolist()
        ]

    @classmethod
    def defaults(cls, earlier: Sequence[str]) -> dict[str, Any]:
        return {"of": list(earlier[-2:])}

    @classmethod
    def members(cls, settings: Mapping[str, Any]) -> Sequence[str]:
        return list(settings["of"])

    @property
    def _members(self) -> list[Arm[Any]]:
        return [self.arm_named(name) for name in self.settings.of]

    @property
    def _weights(self) -> list[float]:
        return self.settings.weights or [1.0] * len(self.settings.of)

    def _pools(self, questions: Sequence[Question]) -> tuple[Cut, list[list[Ranked]]]:
        """Arms with one cut are fused by its chunks, and any others by their rankings of units."""
        tables = [arm.rank(questions, self.settings.pool) for arm in self._members]
        if all(hits.cut is tables[0].cut for hits in tables):
            return tables[0].cut, list(map(list, tables))
        return self.collection.cut, [[ranked.onto(hits.cut.units) for ranked in hits] for hits in tables]

    def _fused(self, cut: Cut, pools: Sequence[Ranked], depth: int) -> Ranked:
        chunks, slots = np.unique(np.concatenate([hits.chunks for hits in pools]), return_inverse=True)
        scores = np.zeros(len(chunks))
        shares = [weight * self._shares(hits) for weight, hits in zip(self._weights, pools, strict=True)]
        np.add.at(scores, slots, np.concatenate(shares))
        kept = self.collection.is_passage[chunks] if cut.is_units else slice(None)
        return in_order(chunks[kept], scores[kept], depth)

    def _shares(self, hits: Ranked) -> NDArray[np.float64]:
        """What each of one arm's hits brings to the sum."""
        if self.settings.method == "rank":
            return 1 / (self.settings.k + np.arange(1.0, len(hits.scores) + 1))
        return self._scaled(hits.scores)

    def _scaled(self, scores: NDArray[np.float64]) -> NDArray[np.float64]:
        """From 0 for the pool's last hit to 1 for its first, times how far the first stands above the tenth.

        An arm whose best hits are all alike has found nothing in particular, and must not outvote one that has.
        """
        if not len(scores) or scores[0] - scores[-1] < 1 / RESOLUTION:
            return np.ones(len(scores))
        scaled = (scores - scores[-1]) / float(scores[0] - scores[-1])
        return np.asarray(scaled * max(1 - scaled[:_LEADING][-1], _LEAST_LEAD))


class FusionV1(Fusion):
    version = 1

    def _scaled(self, scores: NDArray[np.float64]) -> NDArray[np.float64]:
        """Each score over the best. Only an external run has scores below zero."""
        above = scores - scores.min(initial=0.0)
        return above / above.max() if above.any() else np.ones(len(above))
