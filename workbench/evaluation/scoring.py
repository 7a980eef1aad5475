"""Each measure's value for each arm and question. An analysis, a sweep and the brief all score through here."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, groupby
from statistics import fmean
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from workbench.evaluation.delivery import COMPARABLE, TALLIES, Delivery, Known, what_is_known
from workbench.evaluation.judgments import unit_places
from workbench.evaluation.measures import is_ranking_measure, score_each
from workbench.evaluation.precision import groups_of
from workbench.evaluation.span_measures import LabelledText, span_measure
from workbench.store.arms import Place, Ranking
from workbench.store.packages import PackageRecord
from workbench.store.questions import Judgment, Lead, Question
from workbench.store.snapshot import Snapshot


class Output:
    """What one arm gave. A question that it never ranked has no results."""

    def __init__(self, arm: str, rankings: Iterable[Ranking], packages: Iterable[PackageRecord] = ()) -> None:
        self.arm = arm
        self._rankings = {ranking.question_id: ranking for ranking in rankings if ranking.arm == arm}
        self._packages = {package.question_id: package for package in packages if package.arm == arm}

    def ranking(self, key: str) -> Ranking:
        return self._rankings.get(key) or Ranking(self.arm, key, (), ())

    def package(self, key: str) -> PackageRecord:
        return self._packages.get(key) or PackageRecord(self.arm, key, "insufficient", 0, 0, (), (), (), "")


class Measured(NamedTuple):
    """One measure, on the questions that it applies to. Those are the same for every arm."""

    question_ids: Sequence[str]
    by_arm: Mapping[str, Sequence[float]]
    #: A delivery measure's values are counts. This factor turns their mean into a share of all that could be counted.
    scale: float = 1.0
    #: The number of each question's group, where the protocol groups them.
    groups: NDArray[np.int64] | None = None

    @property
    def group_numbers(self) -> NDArray[np.int64]:
        return np.arange(len(self.question_ids)) if self.groups is None else self.groups

    def mean(self, arm: str) -> float | None:
        return fmean(self.by_arm[arm]) * self.scale if self.question_ids else None


class Scorer:
    """`questions` is the denominator: rankings and judgments of any other question are not looked at.

    `labelled` gives each question's labelled text, and is called only if a span measure needs it. `groups` has the
    group of each question that is in one.
    """

    def __init__(
        self,
        questions: Sequence[Question],
        judgments: Iterable[Judgment],
        labelled: Callable[[], Mapping[str, LabelledText]],
        leads: Iterable[Lead],
        snapshot: Snapshot,
        candidates: int,
        groups: Mapping[str, str] | None = None,
    ) -> None:
        self.questions, self.snapshot, self.candidates = questions, snapshot, candidates
        self._find_labelled, self.groups = labelled, groups
        self._judged, self._leads = defaultdict[str, list[Judgment]](list), defaultdict[str, list[Lead]](list)
        for judgment in judgments:
            self._judged[judgment.question_id].append(judgment)
        for lead in leads:
            self._leads[lead.question_id].append(lead)
        self._kinds = {question.question_id: question.kind for question in questions}
        #: The ids of the questions with a positive judgment.
        self.scored = [key for key in self._kinds if any(judgment.grade > 0 for judgment in self._judged[key])]

    @property
    def judgments(self) -> list[Judgment]:
        return list(chain(*self._judged.values()))

    @cached_property
    def labelled(self) -> Mapping[str, LabelledText]:
        return self._find_labelled()

    @cached_property
    def known(self) -> dict[str, Known]:
        return {key: what_is_known(kind, self._judged[key], self._leads[key]) for key, kind in self._kinds.items()}

    def grades(self, key: str) -> dict[str, int]:
        """One question's, by unit id."""
        return {judgment.unit_id: judgment.grade for judgment in self._judged[key]}

    def supposing(self, further: Sequence[Judgment]) -> Self:
        """A scorer that also has these positive judgments, each of a whole unit."""

        def labelled() -> Mapping[str, LabelledText]:
            texts = defaultdict(LabelledText, self.labelled)
            for key, own in groupby(further, lambda judgment: judgment.question_id):
                texts[key] = texts[key].plus(chain.from_iterable(unit_places(self.snapshot, j.unit_id) for j in own))
            return texts

        judgments = chain(self.judgments, further)
        return type(self)(self.questions, judgments, labelled, (), self.snapshot, self.candidates, self.groups)

    def question_ids(self, name: str) -> list[str]:
        """The questions that a measure applies to."""
        if name in COMPARABLE:
            return [key for key, known in self.known.items() if COMPARABLE[name](known)]
        return self.scored

    def measure(self, names: Sequence[str], outputs: Sequence[Output]) -> dict[str, Measured]:
        arms = [output.arm for output in outputs]
        grades = list(map(self.grades, self.scored))
        ranked = [[output.ranking(key).unit_ids for key in self.scored] for output in outputs]
        of_rankings = score_each(filter(is_ranking_measure, names), grades, ranked)
        measured = {}
        for name in names:
            keys = self.question_ids(name)
            if name in of_rankings:
                values = of_rankings[name]
            elif measure := span_measure(name):
                values = [[measure.value(self.labelled[k], self.spans(one, k)) for k in keys] for one in outputs]
            else:
                values = [[TALLIES[name].measure(self.delivery(one, key))[0] for key in keys] for one in outputs]
            measured[name] = self.on_questions(name, keys, dict(zip(arms, values, strict=True)))
        return measured

    def on_questions(self, name: str, keys: Sequence[str], by_arm: Mapping[str, Sequence[float]]) -> Measured:
        """A measure's values on some of the questions that it applies to, with their scale and their groups."""
        total = sum(COMPARABLE[name](self.known[key]) for key in keys) if name in COMPARABLE else len(keys)
        groups = None if self.groups is None else groups_of(keys, self.groups)
        return Measured(keys, by_arm, len(keys) / total if keys else 1.0, groups)

    def recall_curve(self, output: Output, budgets: Sequence[int]) -> list[float]:
        """The mean `SpanR` at each budget. At least one question must be scored."""
        texts = [(self.labelled[key], self.spans(output, key)) for key in self.scored]
        recalls = [[found / (text.size or 1) for found in text.found(spans, budgets)] for text, spans in texts]
        return list(map(fmean, zip(*recalls, strict=True)))

    def delivery(self, output: Output, key: str) -> Delivery:
        offered, positions = output.ranking(key).unit_ids[: self.candidates], self.snapshot.positions
        # An external run can name a unit that the corpus lacks, which has no bytes.
        size = sum(self._sizes[positions[unit_id]] for unit_id in offered if unit_id in positions)
        return Delivery(self.known[key], offered, size, output.package(key))

    @cached_property
    def _sizes(self) -> list[int]:
        return list(self.snapshot.unit_sizes.tolist())

    def spans(self, output: Output, key: str) -> Iterator[Place]:
        """What a reader of the hits reads, in order."""
        ranking = output.ranking(key)
        units = (unit_places(self.snapshot, unit_id) for unit_id in ranking.unit_ids)
        return chain.from_iterable(units if ranking.spans is None else ranking.spans)
