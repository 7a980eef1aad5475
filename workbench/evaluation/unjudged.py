"""The units without a judgment that a comparison rests on."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

from workbench.evaluation.delivery import COMPARABLE
from workbench.evaluation.measures import deepest_cutoff, heeds_order
from workbench.evaluation.scoring import Output, Scorer
from workbench.evaluation.span_measures import span_measure
from workbench.store.arms import Place, Ranking

#: A question's id and a unit's.
Pair = tuple[str, str]


class Unjudged:
    """For one measure, under the judgments of one scorer."""

    def __init__(self, scorer: Scorer, measure: str) -> None:
        self.scorer, self.measure = scorer, measure
        self._cutoff, self._span_measure = deepest_cutoff([measure]) or None, span_measure(measure)
        self._page_spans = cache(scorer.snapshot.page_spans)

    def looked_at(self, output: Output, key: str) -> Sequence[str]:
        """The units that the measure looks at, in order: the top ones, those within its bytes, or the package."""
        if self.measure in COMPARABLE:
            return output.package(key).whole_unit_ids
        ranking = output.ranking(key)
        if self._span_measure is None:
            return ranking.unit_ids[: self._cutoff]
        read, room = set[str](), self._span_measure.budget
        for document_id, page, start, end in self.scorer.spans(output, key):
            if room <= 0:
                break
            read.update(self._units((document_id, page, start, min(end, start + room))))
            room -= end - start
        return [unit_id for unit_id in ranking.unit_ids if unit_id in read]

    def favouring(self, output: Output, other: Output) -> list[Pair]:
        """The unjudged units that count for `output` alone or, where order matters, that it ranks higher."""
        pairs, ordered, positions = [], heeds_order(self.measure), self.scorer.snapshot.positions
        for key in (question.question_id for question in self.scorer.questions):
            judged, theirs = self.scorer.grades(key), {u: rank for rank, u in enumerate(self.looked_at(other, key))}
            pairs += [
                (key, unit_id)
                for rank, unit_id in enumerate(self.looked_at(output, key))
                if unit_id not in judged and unit_id in positions
                if unit_id not in theirs or (ordered and rank < theirs[unit_id])
            ]
        return pairs

    def left_out(self, output: Output) -> Output:
        """The output without the hits that lie on no judged unit. Packages stay as they are."""
        keys = [question.question_id for question in self.scorer.questions]
        return Output(output.arm, [self._judged_hits(output.ranking(key)) for key in keys], map(output.package, keys))

    def _judged_hits(self, ranking: Ranking) -> Ranking:
        judged = self.scorer.grades(ranking.question_id).keys()
        units = [unit_id for unit_id in ranking.unit_ids if unit_id in judged]
        if ranking.spans is None or self._span_measure is None:
            return Ranking(ranking.arm, ranking.question_id, units, ())
        hits = [hit for hit in ranking.spans if not judged.isdisjoint(chain.from_iterable(map(self._units, hit)))]
        return Ranking(ranking.arm, ranking.question_id, units, (), hits)

    def _units(self, place: Place) -> Iterator[str]:
        document_id, page, start, end = place
        unit_ids, spans = self.scorer.snapshot.unit_ids, self._page_spans(document_id, page)
        return (unit_ids[position] for first, last, position in spans if first < end and start < last)
