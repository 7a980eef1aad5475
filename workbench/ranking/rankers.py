"""A protocol's arms at work on one collection."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from workbench.pipeline.user_code import UserCode
from workbench.ranking.collection import Collection
from workbench.ranking.explanation import Explanation
from workbench.ranking.kind import Arm, Freezing, Part
from workbench.ranking.marks import find_marks
from workbench.ranking.matches import Matches, find_matches
from workbench.ranking.periods import Periods, by_period
from workbench.ranking.rankings import Reach, rankings_of
from workbench.ranking.registry import kind_of
from workbench.store.analysis import Chunks
from workbench.store.arms import FrozenArm, Ranking
from workbench.store.cuts import Cut
from workbench.store.questions import Question


class Rankers:
    """An arm is given as itself or by its name, and a single question as itself or by its text.

    With `periods`, each question is answered by the arm over the editions in force for it.
    """

    def __init__(
        self,
        collection: Collection,
        arms: Sequence[FrozenArm],
        ignore_identical_ids: bool = False,
        periods: Periods | None = None,
    ) -> None:
        self._periods, self._editions = periods, None if periods is None else periods.editions
        self.collection = collection
        self._frozen = {arm.name: arm for arm in arms}
        self._ignore_identical_ids = ignore_identical_ids
        self._arms: dict[tuple[str, str | None], Arm[Any]] = {}
        self._code = UserCode(collection.store.root.parent)

    def rank(self, arm: FrozenArm | str, questions: Sequence[Question], depth: int, budget: int = 0) -> list[Ranking]:
        """A ranking for each question, `depth` units and `budget` bytes deep. A large batch is quicker."""
        reach = Reach(depth, budget, self._ignore_identical_ids)
        return by_period(
            self._editions,
            questions,
            lambda period, own: rankings_of(self._arm(arm, period), [questions[at] for at in own], reach),
        )

    def derive(self, name: str, freezing: Freezing) -> FrozenArm:
        """The arm with all that a run needs put into the store. The arms that it reads must have been derived."""
        arm = self._arm(name)
        if self._editions:
            freezing = replace(freezing, dated_arm=lambda whole, question: self._arm_for(whole.frozen, question))
        arm.derive(freezing)
        self._frozen[name] = arm.frozen
        return arm.frozen

    def seconds_at_freezing(self, arm: FrozenArm | str, questions: Sequence[Question]) -> list[float] | None:
        def of_period(period: str | None, own: Sequence[int]) -> Sequence[float | None]:
            return self._arm(arm, period).seconds_at_freezing([questions[at] for at in own]) or [None] * len(own)

        known = [seconds for seconds in by_period(self._editions, questions, of_period) if seconds is not None]
        return known if len(known) == len(questions) else None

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
        ranker, question = self._arm_for(arm, _question(question)), _question(question)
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
        return by_period(
            self._editions,
            questions,
            lambda period, own: find_matches(
                self._arm(arm, period), [questions[at] for at in own], [candidates[at] for at in own]
            ),
        )

    def marks(self, arm: FrozenArm | str, question: Question | str, text: str) -> list[tuple[int, int]]:
        """The character ranges of a unit's or a card's text in which the arm finds the question's words."""
        return find_marks(self._arm_for(arm, _question(question)), _question(question).text, text)

    def card_bytes(self, arm: FrozenArm | str, sizes: Mapping[str, int]) -> int:
        """The UTF-8 of the card fields that the arm indexes, and its derived objects, whose `sizes` go by digest."""
        ranker = self._arm(arm)
        texts = chain.from_iterable(self.collection.card_field(name) for name in ranker.fields if name != "text")
        return sum(map(len, map(str.encode, texts))) + sum(sizes[digest] for digest in ranker.derived)

    def _arm_for(self, arm: FrozenArm | str, question: Question) -> Arm[Any]:
        return self._arm(arm, self._editions.period_of(question) if self._editions else None)

    def _arm(self, arm: FrozenArm | str, period: str | None = None) -> Arm[Any]:
        """Without a period, over the whole corpus."""
        frozen = self._frozen[arm] if isinstance(arm, str) else arm
        key = frozen.name, period
        if key not in self._arms or self._arms[key].frozen != frozen:
            collection = (
                self.collection if self._periods is None or period is None else self._periods[period].collection
            )
            self._arms[key] = kind_of(frozen)(frozen, collection, partial(self._arm, period=period), self._code)
        return self._arms[key]


def _question(question: Question | str) -> Question:
    return Question("", question) if isinstance(question, str) else question
