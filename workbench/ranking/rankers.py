"""A protocol's arms at work on one collection."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from workbench.pipeline.user_code import UserCode
from workbench.ranking.collection import Collection
from workbench.ranking.explanation import Explanation
from workbench.ranking.kind import Arm, Freezing, Part
from workbench.ranking.marks import find_marks
from workbench.ranking.matches import Matches, find_matches
from workbench.ranking.rankings import Reach, rankings_of
from workbench.ranking.registry import kind_of
from workbench.store.analysis import Chunks
from workbench.store.arms import FrozenArm, Ranking
from workbench.store.cuts import Cut
from workbench.store.questions import Question


class Rankers:
    """An arm is given as itself or by its name, and a single question as itself or by its text."""

    def __init__(self, collection: Collection, arms: Sequence[FrozenArm], ignore_identical_ids: bool = False) -> None:
        self.collection = collection
        self._frozen = {arm.name: arm for arm in arms}
        self._ignore_identical_ids = ignore_identical_ids
        self._arms: dict[str, Arm[Any]] = {}
        self._code = UserCode(collection.store.root.parent)

    def rank(self, arm: FrozenArm | str, questions: Sequence[Question], depth: int, budget: int = 0) -> list[Ranking]:
        """A ranking for each question, `depth` units and `budget` bytes deep. A large batch is quicker."""
        return rankings_of(self._arm(arm), questions, Reach(depth, budget, self._ignore_identical_ids))

    def derive(self, name: str, freezing: Freezing) -> FrozenArm:
        """The arm with all that a run needs put into the store. The arms that it reads must have been derived."""
        arm = self._arm(name)
        arm.derive(freezing)
        self._frozen[name] = arm.frozen
        return arm.frozen

    def seconds_at_freezing(self, arm: FrozenArm | str, questions: Sequence[Question]) -> list[float] | None:
        return self._arm(arm).seconds_at_freezing(questions)

    def searched_cut(self, arm: FrozenArm | str) -> Cut | None:
        return self._arm(arm).searched_cut()

    def chunks(self, arm: FrozenArm | str) -> Chunks | None:
        """Those that an arm searches, without signposts; `None` for an arm that does not search the text itself."""
        cut = self.searched_cut(arm)
        sizes = () if cut is None else np.sort(cut.sizes[self.collection.over(cut, []).is_passage]).tolist()
        if not sizes:
            return None
        return Chunks(count=len(sizes), least=sizes[0], median=sizes[len(sizes) // 2], greatest=sizes[-1])

    def explain(self, arm: FrozenArm | str, question: Question | str, position: int) -> Explanation:
        ranker, question = self._arm(arm), _question(question)
        words = dict(reversed(self.collection.analyzer(ranker.analyzer).question_terms(question.text)))
        shares = defaultdict(list)
        for term, field, score in ranker.parts(question, position):
            shares[words.get(term, term), field].append(score)
        parts = sorted((Part(*key, math.fsum(scores)) for key, scores in shares.items()), key=lambda part: -part.score)
        return Explanation(ranker.frozen.name, question.text, self.collection.snapshot.unit_ids[position], parts)

    def matches(
        self, arm: FrozenArm | str, questions: Sequence[Question], rankings: Sequence[Ranking], top: int
    ) -> list[Matches]:
        """For each question, what matched in the first `top` units of its ranking."""
        positions = self.collection.snapshot.positions
        candidates = [
            [positions[unit_id] for unit_id in ranking.unit_ids[:top] if unit_id in positions] for ranking in rankings
        ]
        return find_matches(self._arm(arm), questions, candidates)

    def marks(self, arm: FrozenArm | str, question: Question | str, text: str) -> list[tuple[int, int]]:
        """The character ranges of a unit's or a card's text in which the arm finds the question's words."""
        return find_marks(self._arm(arm), _question(question).text, text)

    def card_bytes(self, arm: FrozenArm | str, sizes: Mapping[str, int]) -> int:
        """The UTF-8 of the card fields that the arm indexes, and its derived objects, whose `sizes` go by digest."""
        ranker = self._arm(arm)
        texts = chain.from_iterable(self.collection.card_field(name) for name in ranker.fields if name != "text")
        return sum(map(len, map(str.encode, texts))) + sum(sizes[digest] for digest in ranker.derived)

    def _arm(self, arm: FrozenArm | str) -> Arm[Any]:
        frozen = self._frozen[arm] if isinstance(arm, str) else arm
        if frozen.name not in self._arms or self._arms[frozen.name].frozen != frozen:
            self._arms[frozen.name] = kind_of(frozen)(frozen, self.collection, self._arm, self._code)
        return self._arms[frozen.name]


def _question(question: Question | str) -> Question:
    return Question("", question) if isinstance(question, str) else question
