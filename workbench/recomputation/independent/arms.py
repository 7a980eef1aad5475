"""Every kind of arm, and those that rest on frozen objects or on other arms."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from workbench.recomputation.independent.card_arms import Cards
from workbench.recomputation.independent.material import Material, Scored, positive
from workbench.recomputation.independent.plain_arms import Aliases, Baseline, LengthAware
from workbench.store.arms import FrozenArm
from workbench.store.digests import digest_bytes
from workbench.store.questions import Question

Scorer = Callable[[Question], Scored]
VECTOR_SCALE = 2048


class Arms:
    """Scores by the arms of one frozen protocol."""

    def __init__(self, material: Material) -> None:
        self.material = material
        self._scorers: dict[str, Scorer] = {}

    def knows(self, arm: FrozenArm) -> bool:
        """False for a kind or a version from a later release."""
        if (arm.kind, arm.version) not in _KINDS or self.material.frozen.stages.get("analyzer", 1) != 1:
            return False
        members: Any = arm.settings["of"] if arm.kind == "fusion" else ()
        return all(self.knows(self.material.frozen.arm(name)) for name in members)

    def score(self, name: str, question: Question) -> Scored:
        if name not in self._scorers:
            arm = self.material.frozen.arm(name)
            self._scorers[name] = _KINDS[arm.kind, arm.version](self, arm)
        return self._scorers[name](question)


class _Embedding:
    def __init__(self, arms: Arms, arm: FrozenArm) -> None:
        store, self._size = arms.material.store, arms.material.size
        index = store.get_json(arm.derived["index"], "the index of the vectors")

        def rows(name: str, kind: str, width: int) -> Any:
            return np.frombuffer(store.get(arm.derived[name], name), kind).reshape(-1, width)

        self._questions = dict(
            zip(index["questions"], rows("question_vectors", "<i2", index["dimensions"]), strict=True)
        )
        # Whole numbers of this size multiply and add exactly in float64.
        self._vectors = rows("passage_vectors", "<i2", index["dimensions"]).astype(np.float64)
        self._owners = rows("passages", "<i4", 2)[:, 0]

    def __call__(self, question: Question) -> Scored:
        vector, best = self._questions.get(digest_bytes(question.text.encode())), np.zeros(self._size)
        if vector is not None:
            np.maximum.at(best, self._owners, self._vectors @ vector.astype(np.float64) / VECTOR_SCALE**2)
        return positive({"its nearest vector": best})


def _external(arms: Arms, arm: FrozenArm) -> Scorer:
    run = arms.material.store.get_json(arm.derived["run"], "external run")

    def score(question: Question) -> Scored:
        row, scores = run.get(question.question_id, {"positions": [], "scores": []}), np.zeros(arms.material.size)
        scores[row["positions"]] = row["scores"]
        return Scored({"the external run": scores}, np.array(row["positions"], np.intp), in_order=True)

    return score


def _fusion(arms: Arms, settings: Mapping[str, Any], question: Question) -> Scored:
    parts, pooled = {}, np.zeros(arms.material.size, bool)
    for name in settings["of"]:
        member = arms.score(name, question)
        pool = member.top(settings["pool"])
        share = parts[f"the arm {name}"] = np.zeros(arms.material.size)
        if pool and settings["method"] == "rank":
            share[pool] = 1 / (settings["k"] + np.arange(1, len(pool) + 1))
        elif pool:
            low, high = min(member.scores[pool].min(), 0), member.scores[pool].max()
            share[pool] = (member.scores[pool] - low) / (high - low) if high > low else 1
        pooled[pool] = True
    return Scored(parts, np.flatnonzero(pooled & arms.material.passages))


_KINDS: dict[tuple[str, int], Callable[[Arms, FrozenArm], Scorer]] = {
    ("baseline", 1): lambda arms, arm: Baseline(arms.material, arm.settings),
    ("aliases", 1): lambda arms, arm: Aliases(arms.material, arm.settings),
    ("length-aware", 1): lambda arms, arm: LengthAware(arms.material, arm.settings),
    ("cards", 1): lambda arms, arm: Cards(arms.material, arm.settings),
    ("semantic-cards", 1): lambda arms, arm: Cards(arms.material, arm.settings),
    ("embedding", 1): _Embedding,
    ("fusion", 1): lambda arms, arm: partial(_fusion, arms, arm.settings),
    ("external", 1): _external,
}
