"""Every kind of arm, and those that rest on frozen objects or on other arms."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import repeat
from typing import Any, cast

import numpy as np

from workbench.recomputation.independent.card_arms import Cards, CardsV2
from workbench.recomputation.independent.material import Material, Scored, Scores, positive
from workbench.recomputation.independent.pieces import Pieces
from workbench.recomputation.independent.plain_arms import Aliases, Baseline, LengthAware
from workbench.recomputation.independent.searching import Scorer, Search, frozen_answers, rewriter
from workbench.store.arms import FrozenArm
from workbench.store.digests import digest_bytes
from workbench.store.questions import Question

VECTOR_SCALE = 2048


class Arms:
    """Scores by the arms of one frozen protocol."""

    def __init__(self, material: Material) -> None:
        self.material = material
        self._scorers: dict[str, Scorer] = {}

    def knows(self, arm: FrozenArm) -> bool:
        """False for a kind or a version from a later release."""
        if (arm.kind, arm.version) not in _KINDS or self.material.frozen.stages.get("analyzer", 1) > 2:
            return False
        read: Any = arm.settings.get("of", ())
        return all(self.knows(self.material.frozen.arm(name)) for name in ([read] if isinstance(read, str) else read))

    def score(self, name: str, question: Question) -> Scored:
        if name not in self._scorers:
            arm = self.material.frozen.arm(name)
            self._scorers[name] = _KINDS[arm.kind, arm.version](self, arm)
        return self._scorers[name](question)


class _Embedding:
    def __init__(self, material: Material, arm: FrozenArm) -> None:
        store, self._size = material.store, material.size
        self._suffix = f"\0{material.frozen.corpus.vocabulary}" if material.whole.editions else ""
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
        vector, best = self._questions.get(digest_bytes((question.text + self._suffix).encode())), np.zeros(self._size)
        if vector is not None:
            np.maximum.at(best, self._owners, self._vectors @ vector.astype(np.float64) / VECTOR_SCALE**2)
        return positive({"its nearest vector": best})


def _external(arms: Arms, arm: FrozenArm) -> Scorer:
    run = arms.material.store.get_json(arm.derived["run"], "external run")

    def score(question: Question) -> Scored:
        row, scores = run.get(question.question_id, {"positions": [], "scores": []}), np.zeros(arms.material.size)
        scores[row["positions"]] = row["scores"]
        kept = [unit for unit in row["positions"] if arms.material.in_force[arms.material.documents[unit]]]
        return Scored({"the external run": scores}, np.array(kept, np.intp), in_order=True)

    return score


def _python(arms: Arms, arm: FrozenArm) -> Scorer:
    material = arms.material
    answer, rewritten = frozen_answers(material, arm, "hits"), rewriter(material, arm)
    every = material.store.get_json(arm.derived["hits"], "hits of an arm")["values"].values()
    in_force = [digest_bytes(bytes(map(int, material.in_force)))] if material.editions else []
    are_units = all(isinstance(hit, int) for each in every for hit in each["hits"])

    def score(question: Question) -> Scored:
        found = answer([rewritten(question).text, *in_force])
        hits, pieces = found["hits"], None
        if not are_units:
            pieces = Pieces(material.snapshot, [material.units.spans[h] if isinstance(h, int) else h for h in hits])
            hits = list(range(len(hits)))
        scores = np.zeros(len(hits) if pieces else material.size)
        scores[hits] = found["scores"]
        return Scored({"the function": scores}, np.array(hits, np.intp), in_order=True, pieces=pieces)

    return score


def _rerank(arms: Arms, arm: FrozenArm) -> Scorer:
    material, settings = arms.material, cast(Any, arm.settings)
    answer, top, weight = frozen_answers(material, arm, "scores"), settings["top"], settings["weight"]

    def score(question: Question) -> Scored:
        before = arms.score(settings["of"], question)
        pieces, order = before.pieces or material.units, before.top(None)
        moved = [hit for hit in order[:top] if pieces.is_placed(hit)]
        contexts = (material.context(settings["context"], material.owners(pieces, hit)) for hit in moved)
        texts = ["\n".join([*context, pieces.text(hit)]) for context, hit in zip(contexts, moved, strict=True)]
        own, old = (
            _from_0_to_1(answer([question.text, *texts])["scores"]),
            _from_0_to_1([before.scores[hit] for hit in moved]),
        )
        blended = {hit: 1 + weight * a + (1 - weight) * b for hit, a, b in zip(moved, own, old, strict=True)}
        best_first = iter(sorted(moved, key=lambda hit: -round(blended[hit] * 1e9)))
        order = [next(best_first) if hit in blended else hit for hit in order]
        scores, last = np.zeros(len(pieces.spans)), 2.0
        for rank, hit in enumerate(order, 1):
            scores[hit] = last = min(last, blended.get(hit, 2.0 if rank <= top else top / rank))
        return Scored({"the reranker": scores}, np.array(order, np.intp), in_order=True, pieces=before.pieces)

    return score


def _from_0_to_1(values: Sequence[float]) -> list[float]:
    low, high = min(values, default=0), max(values, default=0)
    return [(value - low) / (high - low) if high > low else 0 for value in values]


def _fusion(arms: Arms, arm: FrozenArm, question: Question) -> Scored:
    material, settings = arms.material, cast(Any, arm.settings)
    members = {name: arms.score(name, question) for name in settings["of"]}
    first, *others = (member.pieces for member in members.values())
    pieces = first if all(first is other for other in others) else None
    parts, pooled = {}, np.zeros(len(pieces.spans) if pieces else material.size, bool)
    for (name, member), weight in zip(members.items(), settings.get("weights") or repeat(1), strict=False):
        pool: dict[int, float] = {}
        for hit in member.top(settings["pool"]):
            for each in material.units.under(member.pieces.spans[hit]) if member.pieces and not pieces else [hit]:
                pool.setdefault(each, member.scores[hit])
        share = parts[f"the arm {name}"] = np.zeros(len(pooled))
        if pool:
            share[list(pool)] = weight * _shares(arm, np.array(list(pool.values())))
        pooled[list(pool)] = True
    return Scored(parts, np.flatnonzero(pooled if pieces else pooled & material.passages), pieces=pieces)


def _shares(arm: FrozenArm, scores: Scores) -> Scores:
    if arm.settings["method"] == "rank":
        return 1 / (cast(int, arm.settings["k"]) + np.arange(1, len(scores) + 1))
    if arm.version == 2:
        first, tenth, last = scores[0], scores[min(9, len(scores) - 1)], scores[-1]
        if first - last < 1e-9:
            return np.ones(len(scores))
        return np.asarray((scores - last) / (first - last) * max(0.1, (first - tenth) / (first - last)))
    low, high = min(scores.min(), 0), scores.max()
    return np.asarray((scores - low) / (high - low)) if high > low else np.ones(len(scores))


def _searching(formula: Callable[[Material, Mapping[str, Any]], Scorer]) -> Callable[[Arms, FrozenArm], Scorer]:
    return lambda arms, arm: Search(arms.material, arm, lambda chunks, _: formula(chunks, arm.settings))


_KINDS: dict[tuple[str, int], Callable[[Arms, FrozenArm], Scorer]] = {
    ("baseline", 1): _searching(Baseline),
    ("aliases", 1): _searching(Aliases),
    ("length-aware", 1): _searching(LengthAware),
    ("cards", 1): _searching(Cards),
    ("cards", 2): _searching(CardsV2),
    ("semantic-cards", 1): _searching(Cards),
    ("semantic-cards", 2): _searching(CardsV2),
    ("embedding", 1): lambda arms, arm: Search(arms.material, arm, _Embedding),
    # Version 2 makes its vectors differently, and stores and compares them in the same way.
    ("embedding", 2): lambda arms, arm: Search(arms.material, arm, _Embedding),
    ("fusion", 1): lambda arms, arm: partial(_fusion, arms, arm),
    ("fusion", 2): lambda arms, arm: partial(_fusion, arms, arm),
    ("external", 1): _external,
    ("external", 2): _external,
    ("python", 1): _python,
    ("rerank", 1): _rerank,
}
