"""Exploring a run or a reanalysis: what gained or lost, what each arm made of a question, and why a unit is there."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from workbench.display import Block, Rows, Table, plural
from workbench.errors import InputError, did_you_mean
from workbench.evaluation.statistics import SCALE
from workbench.protocol.lookup import ProtocolLike, find_frozen
from workbench.protocol.opened import OpenProtocol
from workbench.report.charts import differences_chart, question_changes, questions_chart
from workbench.report.findings import Findings
from workbench.report.provenance import labellers
from workbench.runs.analyses import Reanalysis, analyses_in
from workbench.store.arms import Ranking
from workbench.store.packages import PackageRecord
from workbench.store.questions import Question
from workbench.store.runs import RunFiles, RunLike, runs_of
from workbench.store.study import Study, StudyLike, open_study
from workbench.study.export import find_findings
from workbench.study.frozen_arms import FrozenArms, WithoutQuestions
from workbench.study.sides import Answer

Order = Literal["gains", "losses", "file"]


class Change(NamedTuple):
    question: Question
    #: The arm's measure less the other's. `None` for a question without a positive judgment.
    difference: float | None


@dataclass(frozen=True, repr=False)
class Exploration(FrozenArms):
    """It shows each arm's gains and losses by question. Keep it for more questions: it keeps its indexes."""

    findings: Findings

    @property
    def run(self) -> RunFiles:
        return self.findings.run

    @property
    def study(self) -> Study:
        return self.run.study

    @property
    def opened(self) -> OpenProtocol:
        return self.findings.opened

    @property
    def provenance(self) -> str:
        """Who gave the grades, in a sentence."""
        if len(self.opened.bindings) == 1:
            return "This run has no judgments."
        return f"{labellers(self.findings)} A unit without one is not yet judged."

    def reanalyses(self) -> list[Reanalysis]:
        """Those of the run, oldest first. `explore` takes one."""
        return [each for each in analyses_in(self.study, []) if each.record.run_seal == self.run.seal_digest]

    def changes(self, arm: str, against: str, measure: str, order: Order = "gains") -> list[Change]:
        """Every question. Those without a score come last, and ties keep the order of the file."""
        self._check_arms([arm, against])
        if measure not in (measures := self.findings.analysis.measures):
            raise InputError(f'The run has no measure "{measure}". It has: {", ".join(measures)}.')
        changes = []
        for question in self.findings.asked.values():
            own, other = (self._measures[name, question.question_id][measure] for name in (arm, against))
            changes.append(
                Change(question, None if own is None else (round(own * SCALE) - round(other * SCALE)) / SCALE)
            )
        sign = {"gains": -1, "losses": 1, "file": 0}[order]
        return changes if not sign else sorted(changes, key=lambda c: math.inf if c[1] is None else sign * c[1])

    def question(self, question_id: str, arms: Sequence[str]) -> Answer:
        """What the run holds for one of its questions."""
        self._check_arms(arms)
        asked = self.findings.asked
        if question_id not in asked:
            raise InputError(f'The run has no question "{question_id}".{did_you_mean(question_id, asked)}')
        question, packer = asked[question_id], self.opened.retriever.packer
        sides = []
        for key in ((arm, question_id) for arm in arms):
            (ranking, record), row = self._sealed[key], self._measures[key]
            measures = {name: row[name] for name in self.findings.analysis.measures}
            sides.append(self._side(ranking, packer.hydrate(record, question), measures))
        return Answer(question, sides)

    def _answer(self, question: Question, arms: Sequence[str]) -> Answer:
        return self.question(question.question_id, arms) if question.question_id else super()._answer(question, arms)

    def to_json(self) -> list[dict[str, Any]]:
        """A row for each question and each arm that has a parent."""
        measure = self.findings.analysis.deciding_measure
        return [
            {"arm": arm, "parent": parent, "question_id": question.question_id, "text": question.text}
            | {"measure": measure, "difference": difference}
            for arm, parent in self.parents.items()
            if parent
            for question, difference in self.changes(arm, parent, measure)
        ]

    def _main_rows(self) -> Rows:
        return self.to_json()

    def blocks(self) -> Iterator[Block]:
        analysis, protocol = self.findings.analysis, self.run.record.protocol
        measure = analysis.deciding_measure
        rows = [{"arm": arm, "builds on": self.parents[arm], **means} for arm, means in analysis.means.items()]
        counts = analysis.arms[0].counts
        yield f"{protocol.name}, version {protocol.version}: {self.findings.origin}."
        yield Table(f"Means over the {plural(counts.scored, 'scored question')} of {counts.asked:,}", rows)
        yield self.provenance
        if again := [
            each.analysis_id for each in self.reanalyses()[-1:] if each.analysis_id != self.findings.reanalysis_id
        ]:
            yield (
                f"The run's newest reanalysis is {again[0]}. Choose it under Judgments in the explorer, "
                "or give its id as `run`."
            )
        elif not counts.scored:
            yield (
                "No question of this run has a positive judgment, so none gains or loses. Judge a pool in "
                "5-judge.ipynb, write its brief, and explore the reanalysis that it names."
            )
        if chart := differences_chart(analysis):
            yield chart
            last = analysis.comparisons[-1]
            yield questions_chart(question_changes(self.findings.rows, last, measure), last, measure)

    @cached_property
    def _sealed(self) -> dict[tuple[str, str], tuple[Ranking, PackageRecord]]:
        lines = zip(self.run.rankings, self.run.packages, strict=True)
        return {(line[0].arm, line[0].question_id): line for line in lines}

    @cached_property
    def _measures(self) -> dict[tuple[str, str], Mapping[str, Any]]:
        return {(row["arm"], row["question_id"]): row for row in self.findings.rows}


def explore(
    run: RunLike | Reanalysis | None = None, *, protocol: ProtocolLike = None, study: StudyLike = None
) -> Exploration | WithoutQuestions:
    """Opens a run for a look at single questions, as `widgets.explorer` does.

    Args:
        run: A run or a reanalysis. By default the newest run of the protocol, or of the study.
        protocol: A frozen protocol. One without questions has no run, and is opened itself.
        study: The study's folder. By default the one that holds the current folder.

    >>> workbench.explore(protocol="sample").run.run_id == workbench.open_run().run_id
    True
    """
    if run is not None:
        return Exploration(find_findings(run, study))
    home, digest = (open_study(study), None) if protocol is None else find_frozen(protocol, study)
    sealed = [each for each in runs_of(home) if each.seal_digest and (digest is None or each.binds(digest))]
    if not sealed:
        with suppress(InputError):
            opened = OpenProtocol(home.store, digest or find_frozen(None, home)[1])
            if not opened.questions:
                return WithoutQuestions(home, opened)
        raise InputError(
            "There is no sealed run to explore. Freeze a protocol in 2-protocol.ipynb and run it in 3-run.ipynb, "
            "or use `workbench freeze` and `workbench run`."
        )
    return Exploration(Findings.of_run(sealed[-1]))
