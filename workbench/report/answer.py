"""The answer with which a brief and a run open: what is best, by how much, and the reasons for caution."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from workbench.display import Block, plural, signed
from workbench.errors import CheckError
from workbench.evaluation.decision import provisional_reasons
from workbench.evaluation.judgments import questions_of
from workbench.report.findings import Findings
from workbench.report.pairs import Contrast, explore_pairs, measured_on, stored_values
from workbench.report.summary import stated_contrasts
from workbench.store.analysis import Analysis, ArmSummary
from workbench.store.questions import MODEL_WRITTEN
from workbench.store.runs import RunRecord
from workbench.store.store import Store

#: The reasons for caution that stand beside the answer.
STRONGEST = 3
#: Below this many scored questions, a result says little of other questions.
FEW_QUESTIONS = 30
#: If the best arm delivers at least this many times the baseline's traps, that caution is listed earlier.
MANY_MORE_TRAPS = 1.25
#: Detects a model as the questions' author in `written_by`, which is free text.
_A_MODEL = re.compile(r"\b(?:models?|LLMs?|AI|Claude|Gemini|Llama)\b|GPT", re.IGNORECASE)


@dataclass(frozen=True)
class Answer:
    record: RunRecord
    #: The run's own, or a later one.
    analysis: Analysis
    #: How many questions are marked as a model's.
    generated: int = 0
    #: The best arm against the baseline, where the protocol did not state that pair.
    explored: Contrast | None = None

    @classmethod
    def stated(cls, record: RunRecord, store: Store) -> Self:
        """A run's own answer, from the comparisons that its protocol stated."""
        try:
            asked = questions_of(store, record.manifests[0])
        except CheckError:
            # A run's figures can be read without its store. `verify` reports the damage.
            asked = []
        return cls(record, record.analysis, sum(question.kind == MODEL_WRITTEN for question in asked))

    @classmethod
    def of(cls, findings: Findings) -> Self:
        generated = sum(question.kind == MODEL_WRITTEN for question in findings.opened.questions)
        answer, measure = cls(findings.run.record, findings.analysis, generated), findings.analysis.deciding_measure
        if not answer.has_lead or answer.best.builds_on == answer.baseline.name:
            return answer
        measured = measured_on(findings, measure, stored_values(findings, measure), findings.texts)
        # The best was chosen after the results, so its test is corrected over every arm that could have been.
        pairs = [(arm.name, answer.baseline.name) for arm in answer.ranked if arm is not answer.baseline]
        return replace(answer, explored=explore_pairs(measure, measured, pairs, findings.opened.rule)[0])

    def mean(self, arm: ArmSummary) -> float:
        return round(arm.means[self.analysis.deciding_measure] or 0, 9)

    @property
    def ranked(self) -> list[ArmSummary]:
        """The best first; equals in the protocol's order. Empty where nothing is scored."""
        arms = [arm for arm in self.analysis.arms if arm.means[self.analysis.deciding_measure] is not None]
        return sorted(arms, key=lambda arm: -self.mean(arm))

    @property
    def best(self) -> ArmSummary:
        return (self.ranked or self.analysis.arms)[0]

    @property
    def baseline(self) -> ArmSummary:
        """The arm from which the best one descends; if it descends from none, the first that builds on none."""
        arm = self.best
        while arm.builds_on:
            arm = self.analysis.summary(arm.builds_on)
        return next(one for one in self.analysis.arms if not one.builds_on) if arm is self.best else arm

    @property
    def has_lead(self) -> bool:
        return self.mean(self.best) > self.mean(self.baseline)

    @property
    def contrast(self) -> Contrast | None:
        """The best arm against the baseline, where that was tested."""
        pair, stated = (
            (self.best.name, self.baseline.name),
            stated_contrasts(self.analysis, self.analysis.deciding_measure),
        )
        return next((one for one in stated if (one.arm, one.against) == pair), self.explored)

    def headline(self) -> str:
        best, baseline, measure = self.best, self.baseline, self.analysis.deciding_measure
        if not self.ranked:
            return f"There is no result yet: no question has a judgment that {measure} counts."
        if len(self.ranked) == 1:
            return f"The only arm, {best.name}, scores {self.mean(best):.3f} in {measure}."
        if not self.has_lead:
            return f"No arm beats the plain baseline, {baseline.name}, which scores {self.mean(best):.3f} in {measure}."
        equals = sum(self.mean(arm) == self.mean(best) for arm in self.ranked) - 1
        jointly = f", jointly with {plural(equals, 'other arm')}" if equals else ""
        named = "" if baseline.name == "baseline" else f", {baseline.name}"
        return (
            f"{best.name} scores best{jointly}: {self.mean(best):.3f} in {measure}, "
            f"against {self.mean(baseline):.3f} for the plain baseline{named}."
        )

    @property
    def named(self) -> list[ArmSummary]:
        """The arms that the answer may name: the best, the baseline, the next best and the best one's parent."""
        if not self.has_lead:
            return [self.baseline]
        names = self.best.name, self.baseline.name, self.ranked[1].name, self.best.builds_on
        return [self.analysis.summary(name) for name in dict.fromkeys(names) if name]

    def margin(self) -> str:
        """The lead with its interval, and the lead over the next best."""
        if not self.has_lead:
            return ""
        said = f"That is a gain of {self.mean(self.best) - self.mean(self.baseline):.3f}"
        if (tested := self.contrast) and tested.low is not None:
            said += f" (95% interval {tested.interval}{', exploratory' if tested.exploratory else ''})"
        second = self.ranked[1]
        if second is not self.baseline and (lead := self.mean(self.best) - self.mean(second)):
            said += f", and of {lead:.3f} over the next best, {second.name}"
        return f"{said}, on {plural(self._questions, 'question')}."

    def cautions(self) -> list[str]:
        """The strongest first."""
        if not self.ranked:
            return []
        own, theirs = (arm.tallies.get("traps_delivered") for arm in (self.best, self.baseline))
        traps = list(_on_traps(own.count, theirs.count)) if own and theirs else []
        many = own and theirs and own.count >= MANY_MORE_TRAPS * theirs.count
        return [
            *(self._on_the_verdict() if self.has_lead else ()),
            *(line for line in self.analysis.warnings if not line.startswith("Recorded as having no answer")),
            *(traps if many else ()),
            *self._on_the_questions(),
            *(() if many else traps),
            *(self._on_the_rest() if self.has_lead else ()),
        ]

    def blocks(self) -> Iterator[Block]:
        yield f"{self.headline()} {self.margin()}".rstrip()
        yield from (f"Caution: {line}" for line in self.cautions()[:STRONGEST])

    @property
    def _questions(self) -> int:
        """Those that the deciding measure applies to."""
        tested = stated_contrasts(self.analysis, self.analysis.deciding_measure)
        return tested[0].questions if tested else self.best.counts.scored

    def _on_the_verdict(self) -> Iterator[str]:
        best, decision = self.best, self.analysis.decision(self.best.name)
        if decision.verdict == "fails":
            yield f"It fails the rule that was fixed before the run. {' '.join(decision.reasons[1:2])}".rstrip()
        if (tested := self.contrast) and not tested.significant:
            yield "Its lead over the baseline could be chance."
        elif decision.verdict == "undecided":
            yield f"It is not shown to beat {best.builds_on}, the arm that it builds on. {decision.reasons[0]}"

    def _on_the_questions(self) -> Iterator[str]:
        """Who made them, whether they are new, and how many there are."""
        written = self.generated or _A_MODEL.search(self.record.protocol.questions.written_by)
        some = f"{self.generated:,} of " if 0 < self.generated < self.best.counts.asked else ""
        labelled = provisional_reasons(held_out=True, model_labelled=True)[0] in self.analysis.provisional
        did = [f"wrote {some}the questions"] * bool(written) + ["judged which passages are relevant"] * labelled
        said = [f"A model {' and '.join(did)}."] if did else []
        if not self.record.exposure.held_out:
            said.append("The questions were not kept apart while the arms were developed, so new ones may score lower.")
        if said:
            yield " ".join(said)
        if tuning := self.record.protocol.tuning:
            yield tuning.sentence()
        if self._questions < FEW_QUESTIONS:
            yield f"The result rests on only {plural(self._questions, 'question')}."

    def _on_the_rest(self) -> Iterator[str]:
        best, comparison = self.best, self.analysis.comparison(self.best.name)
        change = comparison.difference_in(self.analysis.deciding_measure) if comparison else None
        verdict = self.analysis.decision(best.name).verdict
        if comparison and change and comparison.certainty and comparison.certainty.could_change(verdict):
            yield (
                f"Only {change.judged_share:.0%} of its top results have been judged, and the others could change its "
                f"verdict. On judged ones alone, it stands at {signed(comparison.certainty.judged_only.difference)} "
                f"against {comparison.parent}."
            )
        own, theirs = (arm.tallies.get("control_passed") for arm in (best, self.baseline))
        if own and theirs and own.count < theirs.count:
            yield (
                f"Of {plural(own.of, 'question')} set to catch a confident wrong answer, it passes {own.count:,}, "
                f"and the baseline {theirs.count:,}."
            )


def _on_traps(own: int, baseline: int) -> Iterator[str]:
    if own > baseline:
        yield (
            f"It also delivers more traps, passages with the right words and the wrong rule: {own:,} "
            f"against the baseline's {baseline:,}."
        )
