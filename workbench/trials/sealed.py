"""A sealed trial on disk: the schemas of its files, and finding one."""

from collections.abc import Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from workbench.errors import InputError
from workbench.models.calls import Failure, Usage
from workbench.store.digests import Digest
from workbench.store.records import Model, Stored
from workbench.store.runs import RunFiles, by_id, runs_of
from workbench.store.study import Study, StudyLike, open_study, study_holding
from workbench.trials.answers import CheckedClaim
from workbench.trials.frozen import Case, FrozenTrial

#: How a caller names a trial: itself, its folder, its id, the short id alone, or `None` for the study's newest.
TrialLike: TypeAlias = "TrialFiles | Path | str | None"
FOLDER = "trials"


class Answer(Model):
    """One line of `answers.jsonl`."""

    arm: str
    question_id: str
    model: str
    repeat: int
    package: Digest
    call: Digest
    failure: Failure | None
    abstained: bool
    #: Whether the model said that the question rests on a false premise.
    false_premise: bool
    claims: list[CheckedClaim]


class Condition(Model):
    """One arm with one model in one repeat, and what its calls came to."""

    arm: str
    model: str
    repeat: int
    usage: Usage


class TrialRecord(Stored):
    """`trial.json`."""

    started_at: datetime
    frozen: FrozenTrial
    frozen_digest: Digest
    conditions: list[Condition]


class TrialFiles:
    """Reads a trial's folder. Each file is checked against the seal as it is read."""

    def __init__(self, folder: Path, study: Study) -> None:
        self.folder = folder
        self.store = study.store
        self.study = study
        self._bag = RunFiles(folder, study)
        if self._bag.seal is None or self._bag.seal_digest is None or self._bag.seal.kind != "trial":
            raise InputError(f'"{folder.name}" is not a sealed trial. `workbench trial FILE` makes one.')
        self.seal_digest = self._bag.seal_digest
        self.trial_id = self._bag.run_id

    @cached_property
    def record(self) -> TrialRecord:
        return self._bag.stored(TrialRecord, "trial.json")

    @cached_property
    def answers(self) -> list[Answer]:
        return [Answer.model_validate(line) for line in self._bag.lines("answers.jsonl")]

    def case_of(self, answer: Answer) -> Case:
        return self._cases[answer.arm, answer.question_id]

    @cached_property
    def _cases(self) -> dict[tuple[str, str], Case]:
        return {(case.arm, case.question_id): case for case in self.record.frozen.cases}


def delivered_units(study: Study, package: str) -> Mapping[str, Mapping[str, Any]]:
    """By id, the units of a package that a trial froze."""
    return {unit["unit_id"]: unit for unit in study.store.get_json(package, "a delivered package")["units"]}


def find_trial(trial: TrialLike, study: StudyLike = None) -> TrialFiles:
    if isinstance(trial, TrialFiles):
        return trial
    if trial is not None and Path(trial).is_dir():
        return TrialFiles(Path(trial).resolve(), open_study(study or study_holding(Path(trial))))
    home = open_study(study)
    known = runs_of(home, [FOLDER])
    if trial is None and not known:
        raise InputError("This study has no sealed trial yet. `workbench trial FILE` makes one.")
    return TrialFiles((known[-1] if trial is None else by_id(str(trial), known, "trial")).folder, home)
