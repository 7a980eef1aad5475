"""What is reported: a run's rankings and packages, under its own analysis or a later one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from workbench.evaluation.judgments import questions_of
from workbench.protocol.opened import OpenProtocol
from workbench.store.analysis import Analysis
from workbench.store.packages import PackageRecord
from workbench.store.questions import Question
from workbench.store.runs import RunFiles


@dataclass(frozen=True)
class Findings:
    run: RunFiles
    #: Under the manifests of the analysis.
    opened: OpenProtocol
    analysis: Analysis
    #: The lines of the analysis's `measures.jsonl`.
    rows: Sequence[Mapping[str, Any]]
    #: Both empty where the analysis is the run's own.
    reanalysis_id: str = ""
    reanalysis_results: str = ""
    #: The run's packages where they are still in memory, which saves reading its largest file.
    packages: Sequence[PackageRecord] = ()

    @classmethod
    def of_run(cls, run: RunFiles) -> Self:
        return cls(run, OpenProtocol(run.store, run.record.protocol_digest), run.record.analysis, run.measures)

    @property
    def origin(self) -> str:
        """`run 20261225T101500Z-3fa9c1d2`."""
        run = f"run {self.run.run_id}"
        return f"reanalysis {self.reanalysis_id} of {run}" if self.reanalysis_id else run

    def packages_of(self, arm: str) -> list[PackageRecord]:
        """For the questions of this analysis."""
        return [one for one in self.packages or self.run.packages if one.arm == arm and one.question_id in self.texts]

    @cached_property
    def texts(self) -> dict[str, str]:
        """The questions by id."""
        return {question.question_id: question.text for question in self.opened.questions}

    @cached_property
    def asked(self) -> dict[str, Question]:
        """Those that the run ranked too, in the words that it asked, which a reanalysis may have corrected."""
        questions = questions_of(self.run.store, self.opened.frozen.questions.binding)
        return {question.question_id: question for question in questions if question.question_id in self.texts}

    def date_of(self, key: str) -> str:
        """The day whose editions answered a question. Empty for the newest, and in a corpus without editions."""
        editions = self.opened.editions
        return editions.date_of(self.asked[key]) if editions and key in self.asked else ""
