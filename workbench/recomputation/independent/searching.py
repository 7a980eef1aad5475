"""What surrounds the formula of an arm that searches: its rewrite, cut, context, filter and delivery."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.recomputation.independent.material import Chunked, Material, Scored, positive
from workbench.store.arms import FrozenArm
from workbench.store.digests import digest_bytes
from workbench.store.questions import Question

Scorer = Callable[[Question], Scored]


def frozen_answers(material: Material, arm: FrozenArm, name: str) -> Callable[[Sequence[str]], Any]:
    """From the texts that a function was given to what it answered."""
    values = material.store.get_json(arm.derived[name], f"{name} of an arm")["values"]
    return lambda texts: values[digest_bytes("\0".join(texts).encode())]


def rewriter(material: Material, arm: FrozenArm) -> Callable[[Question], Question]:
    if "rewrite_answers" in arm.derived:
        answer = frozen_answers(material, arm, "rewrite_answers")
        return lambda question: question._replace(text=answer([question.text]))
    texts = material.store.get_json(arm.derived["rewrites"], "rewrites")["texts"] if "rewrites" in arm.derived else {}
    return lambda question: question._replace(text=texts.get(question.question_id, question.text))


class Search:
    def __init__(self, material: Material, arm: FrozenArm, formula: Callable[[Material, FrozenArm], Scorer]) -> None:
        settings: Any = arm.settings
        self._material, self._where = material, settings.get("where", {})
        self._pieces = material.cut(arm.derived["cut"]) if "cut" in arm.derived else None
        context, deliver = settings.get("context", []), settings.get("deliver", "chunk")
        self._chunks = Chunked(material, self._pieces, context) if self._pieces or context else material
        self._formula, self._rewritten = formula(self._chunks, arm), rewriter(material, arm)
        self._filter = material.store.get_json(arm.derived["filter"], "filter") if self._where else {}
        self._delivered = self._pieces
        if deliver != "chunk":
            self._delivered = material.cut(arm.derived["sections"]) if deliver == "section" else None
        self._pairs = None if self._delivered is self._pieces else self._overlaps()

    def __call__(self, question: Question) -> Scored:
        parts = self._formula(self._rewritten(question)).parts
        if self._where or self._material.editions:
            allowed = self._allowed(question.question_id)[self._chunks.documents]
            parts = {name: part * allowed for name, part in parts.items()}
        if self._pairs is not None and parts:
            best = np.zeros(len((self._delivered or self._material.units).spans))
            np.maximum.at(best, self._pairs[:, 1], positive(parts).scores[self._pairs[:, 0]])
            parts = {"its best chunk": best}
        return Scored(parts, positive(parts).returned, pieces=self._delivered)

    def _overlaps(self) -> NDArray[np.int64]:
        units = self._material.units
        pairs = [
            (chunk, other)
            for chunk, spans in enumerate((self._pieces or units).spans)
            for other in (self._delivered or units).under(spans)
            if self._delivered or self._material.passages[other]
        ]
        return np.array(pairs, np.int64).reshape(-1, 2)

    def _allowed(self, question_id: str) -> NDArray[np.bool_]:
        allowed, own = self._material.in_force.copy(), self._filter["questions"][question_id] if self._where else {}
        for column, values in self._where.items():
            filled = (own[value] if re.fullmatch(r"\{[^{}]+\}", value) else value for value in values)
            if wanted := {value.casefold() for value in filled if value}:
                allowed &= [
                    any(each.casefold() in wanted for each in held) for held in self._filter["documents"][column]
                ]
        return allowed
