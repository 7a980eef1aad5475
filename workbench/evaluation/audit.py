"""The figures and verdicts of an audit, from a run's output and both sides' labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from workbench.evaluation.agreement import cohens_kappa
from workbench.evaluation.decision import Decider
from workbench.evaluation.judgments import unit_places
from workbench.evaluation.precision import Estimate, groups_of
from workbench.evaluation.prediction import Inferred, Numbers, Sample, Values, inferred
from workbench.evaluation.scoring import Output, Scorer
from workbench.evaluation.span_measures import LabelledText
from workbench.evaluation.statistics import SCALE, holm, quantise
from workbench.store.analysis import Analysis, Comparison, Difference, Grouping
from workbench.store.audits import AuditedPair, AuditFigures, CorrectedComparison, Interval, ModelAgreement
from workbench.store.questions import Judgment, Question
from workbench.store.snapshot import Snapshot


@dataclass(frozen=True)
class AuditScoring:
    """`recorded` is the run's own analysis. It gives the comparisons, and the gates that need no label."""

    questions: Sequence[Question]
    audited: Sequence[str]
    #: The group of each question that is in one.
    groups: Mapping[str, str]
    pairs: Sequence[AuditedPair]
    outputs: Mapping[str, Output]
    snapshot: Snapshot
    candidates: int
    recorded: Analysis

    def figures(self, decider: Decider, provisional: Sequence[str]) -> AuditFigures:
        recorded, column = self.recorded, decider.rule.group_by
        corrected = [each for measure in recorded.measures for each in self._corrected(measure)]
        deciding = {each.arm: each for each in corrected if each.measure == recorded.deciding_measure}
        comparisons = [self._for_deciding(each, deciding[each.arm]) for each in recorded.comparisons]
        return AuditFigures(
            questions=len(self.questions),
            audited=len(self.audited),
            grouping=Grouping(column=column, groups=len(set(self._numbers(self.audited)))) if column else None,
            deciding_measure=recorded.deciding_measure,
            comparisons=corrected,
            agreement=_agreement(self.pairs),
            decisions=decider.decide(recorded.arms, comparisons, provisional=bool(provisional)),
            provisional=list(provisional),
        )

    def _corrected(self, measure: str) -> Iterator[CorrectedComparison]:
        audited = set(self.audited)
        rest = [key for key, _, _ in self.questions if key not in audited]
        everything, size = [*self.audited, *rest], len(self.audited)
        by_people = self._values(self._people, measure, self.audited)
        by_model = self._values(self._model, measure, everything)
        found = []
        for each in self.recorded.comparisons:
            people, model = (side[each.arm] - side[each.parent] for side in (by_people, by_model))
            extreme = max(side[arm].max() for side in (by_people, by_model) for arm in (each.arm, each.parent)) or 1
            sample = Sample(
                people, model[:size], self._numbers(self.audited), model[size:], self._numbers(rest), float(extreme)
            )
            alone = inferred([Estimate.of(model, self._numbers(everything))], sample.extreme)
            found.append((each, sample, sample.infer(sample.weight), alone))
        for (each, sample, corrected, alone), p in zip(found, holm([one[2].p for one in found]), strict=True):
            yield CorrectedComparison(
                arm=each.arm,
                against=each.parent,
                measure=measure,
                corrected=_interval(corrected),
                people_only=_interval(sample.infer(0)),
                model_only=_interval(alone),
                weight=sample.weight,
                p=corrected.p,
                p_corrected=p,
            )

    def _values(self, scorer: Scorer, measure: str, keys: Sequence[str]) -> dict[str, Values]:
        """By arm, a value for every question: 0 where nothing is relevant."""
        measured = scorer.measure([measure], list(self.outputs.values()))[measure]
        found = {arm: dict(zip(measured.question_ids, row, strict=True)) for arm, row in measured.by_arm.items()}
        return {arm: quantise([values.get(key, 0.0) for key in keys]) / SCALE for arm, values in found.items()}

    def _numbers(self, keys: Sequence[str]) -> Numbers:
        return groups_of(keys, self.groups)

    @cached_property
    def _model(self) -> Scorer:
        seen = (one for one in self.pairs if one.source != "added")
        return self._scorer([Judgment(*one[:2], one.model or 0, one.model_role) for one in seen])

    @cached_property
    def _people(self) -> Scorer:
        return self._scorer([Judgment(*x[:2], x.people, x.people_role) for x in self.pairs if x.people is not None])

    def _scorer(self, judgments: Sequence[Judgment]) -> Scorer:
        texts = defaultdict[str, LabelledText](LabelledText)
        for key, unit_id, grade, _ in judgments:
            if grade:
                texts[key] = texts[key].plus(unit_places(self.snapshot, unit_id))
        return Scorer(self.questions, judgments, lambda: texts, (), self.snapshot, self.candidates)

    def _for_deciding(self, comparison: Comparison, found: CorrectedComparison) -> Comparison:
        """The corrected difference in place of the run's, and the qualifications that the people marked."""
        own, parents = (
            [
                (key, unit_id)
                for key, known in self._people.known.items()
                for unit_id in sorted(known.qualifications.intersection(self.outputs[arm].package(key).whole_unit_ids))
            ]
            for arm in (comparison.arm, comparison.parent)
        )
        # The rule reads neither the counts of questions nor the judged shares.
        unread = {"wins": 0, "ties": 0, "losses": 0, "judged": "", "judged_share": 0, "parent_judged_share": 0}
        change = Difference.model_validate(
            found.corrected.model_dump() | found.model_dump(include={"measure", "p", "p_corrected"}) | unread
        )
        return comparison.model_copy(
            update={
                "differences": [change],
                "qualifications_lost": len(parents) - len(own),
                "qualifications_dropped": [pair for pair in parents if pair not in own],
            }
        )


def _interval(found: Inferred) -> Interval:
    return Interval(difference=found.difference, low=found.low, high=found.high)


def _agreement(pairs: Sequence[AuditedPair]) -> ModelAgreement:
    judged = (pair for pair in pairs if pair.source == "pool")
    both = [(pair.model, pair.people) for pair in judged if pair.model is not None and pair.people is not None]
    relevant = Counter((model > 0, people > 0) for model, people in both)
    return ModelAgreement(
        pairs=len(both),
        same_grade=sum(model == people for model, people in both),
        kappa=cohens_kappa(both, weighted=False) if both else None,
        relevant_to_both=relevant[True, True],
        relevant_to_model_only=relevant[True, False],
        relevant_to_people_only=relevant[False, True],
    )
