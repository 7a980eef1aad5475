"""A reanalysis on disk: its schema, how it shows beside the run, and finding one."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime

from workbench.display import Block, Heading, Result, Table, plural
from workbench.errors import CheckError
from workbench.lineage.history import corrections_table
from workbench.lineage.times import iso
from workbench.report.summary import analysis_blocks, binding_line, signed
from workbench.store.analysis import Analysis
from workbench.store.audits import ESTIMATE_FILE
from workbench.store.digests import Digest
from workbench.store.records import Model, Stored
from workbench.store.runs import FOLDERS, RunFiles, RunLike, find_run, runs_of
from workbench.store.seals import uuid_of
from workbench.store.study import Study, StudyLike
from workbench.store.views import Binding, Correction, Extent, JudgmentReport

#: Beside `runs/`, so that nothing is ever added to a run's folder.
FOLDER = FOLDERS["analysis"]
RECORD_FILE = "analysis.json"


class Moved(Model):
    """One measure of one question under one arm. `None` is outside the denominator."""

    question_id: str
    arm: str
    measure: str
    before: float | None
    after: float | None


class ReanalysisRecord(Stored):
    """`analysis.json`. It follows from the run and the bound manifests, and holds no time but the cutoff."""

    run_id: str
    run_seal: Digest
    cutoff: AwareDatetime
    manifests: list[Binding]
    #: Who made the judgments, as the run's protocol states or, if it had none, the last one that pinned them.
    labelled_by: str | None
    #: What their spans label, as the same protocol states.
    extent: Extent = "start"
    results_digest: Digest
    analysis: Analysis
    #: The run's own, copied so that the two can be read side by side.
    as_recorded: Analysis
    judgment_report: JudgmentReport
    corrections: list[Correction]
    moved: list[Moved]
    #: For each question that moved, the occurrences whose correction concerns it.
    moved_by: dict[str, list[str]]
    notices: list[str]


class SideBySide(Result):
    """A run's rankings under corrected manifests, beside the run's own analysis."""

    @property
    @abstractmethod
    def record(self) -> ReanalysisRecord: ...

    @property
    def arms(self) -> dict[str, dict[str, float | None]]:
        """The mean scores, by arm and then by measure."""
        return self.record.analysis.means

    @property
    def changed_decisions(self) -> list[dict[str, str]]:
        pairs = zip(self.record.as_recorded.decisions, self.record.analysis.decisions, strict=True)
        return [
            {"arm": new.arm, "before": old.verdict, "after": new.verdict}
            for old, new in pairs
            if old.verdict != new.verdict
        ]

    def to_json(self) -> dict[str, Any]:
        record = self.record
        shown = record.model_dump(mode="json", exclude={"format", "analysis", "as_recorded", "judgment_report"})
        return {
            "view": "corrected-as-of",
            **_figures(record.analysis),
            **shown,
            "as_recorded": _figures(record.as_recorded),
            "decision_changed": bool(self.changed_decisions),
            "changed_decisions": self.changed_decisions,
        }

    def blocks(self) -> Iterator[Block]:
        record = self.record
        yield Heading(f"The run {record.run_id}, corrected as of {iso(record.cutoff)}")
        yield Table("Side by side", list(self._side_by_side()))
        changed = [f"{one['arm']}, from {one['before']} to {one['after']}" for one in self.changed_decisions]
        yield f"The decision changed: {'; '.join(changed)}." if changed else "No decision changed."
        if len(record.manifests) == len(record.as_recorded.bindings):
            yield f"{plural(len(record.corrections), 'correction')} moved {plural(len(record.moved_by), 'question')}."
        yield from record.notices
        yield corrections_table(record.corrections)
        yield Table(f"What moved in {record.analysis.deciding_measure}", list(self._moved()))
        yield Heading("The corrected analysis")
        yield from analysis_blocks(record.analysis)
        yield from map(binding_line, [*record.as_recorded.bindings, *record.manifests])

    def _side_by_side(self) -> Iterator[dict[str, object]]:
        before, after = self.record.as_recorded, self.record.analysis
        for old, new in zip(before.arms, after.arms, strict=True):
            for measure in after.measures:
                was, mean = old.means[measure], new.means[measure]
                yield {
                    "arm": new.name,
                    "measure": measure,
                    "as recorded": was,
                    "corrected": mean,
                    "change": None if was is None or mean is None else signed(mean - was),
                    "scored before": old.counts.scored,
                    "scored now": new.counts.scored,
                }

    def _moved(self) -> Iterator[dict[str, object]]:
        for one in self.record.moved:
            if one.measure == self.record.analysis.deciding_measure:
                yield one.model_dump(exclude={"measure"}) | {"moved by": self.record.moved_by[one.question_id] or None}


class Preview(SideBySide):
    """A reanalysis that is not saved, and so has no id."""

    def __init__(self, record: ReanalysisRecord) -> None:
        self._record = record

    @property
    def record(self) -> ReanalysisRecord:
        return self._record


class Reanalysis(SideBySide):
    """A sealed folder. Each file is checked against the seal as it is read."""

    def __init__(self, folder: Path, study: Study) -> None:
        self.folder = folder
        self.files = RunFiles(folder, study)

    @cached_property
    def record(self) -> ReanalysisRecord:
        return self.files.stored(ReanalysisRecord, RECORD_FILE)

    @property
    def analysis_id(self) -> str:
        """The cutoff and the start of the seal. The same run, manifests and cutoff always give the same id."""
        return self.files.run_id

    @property
    def seal_digest(self) -> str:
        return self.files.seal_digest or ""

    def to_json(self) -> dict[str, Any]:
        own = {"folder": str(self.folder), "seal": self.seal_digest, "uuid": uuid_of(self.seal_digest)}
        return {"analysis_id": self.analysis_id, **own, **super().to_json()}

    def blocks(self) -> Iterator[Block]:
        yield from super().blocks()
        yield f"Analysis: {'/'.join(self.folder.parts[-3:])}. The run is unchanged."
        yield f"Its report: workbench export {self.analysis_id} --format brief -o brief.html"


def analyses_in(study: Study, faults: list[str] | None = None) -> list[Reanalysis]:
    """Every reanalysis of a study, by cutoff. Given `faults`, one that cannot be read is noted there and left out."""
    sealed = (files for files in runs_of(study, [FOLDER]) if files.seal_digest)
    found = [Reanalysis(files.folder, study) for files in sealed if not _is_estimate(files)]
    return found if faults is None else [again for again in found if _can_be_read(again, faults)]


def estimates_in(study: Study) -> list[RunFiles]:
    """The sealed estimates of audits, which lie beside the reanalyses; oldest first."""
    return list(filter(_is_estimate, runs_of(study, [FOLDER])))


def _is_estimate(files: RunFiles) -> bool:
    return (files.folder / "data" / ESTIMATE_FILE).is_file()


def _can_be_read(again: Reanalysis, faults: list[str]) -> bool:
    try:
        return bool(again.record)
    except CheckError as error:
        faults.append(str(error))
        return False


def analyses_of(run: RunFiles) -> list[Reanalysis]:
    """The reanalyses of one run. They are picked by their seals, so those of other runs are not opened."""
    return [found for found in analyses_in(run.study) if found.files.binds(run.seal_digest)]


def find_run_or_reanalysis(name: RunLike | None, study: StudyLike = None) -> RunFiles | Reanalysis:
    """The run or reanalysis with that folder or id. `None` gives the study's newest run."""
    files = find_run(name, study, [FOLDERS["run"], FOLDER])
    return Reanalysis(files.folder, files.study) if files.seal and files.seal.kind == "analysis" else files


def _figures(analysis: Analysis) -> dict[str, Any]:
    return {
        "arms": analysis.means,
        "counts": {arm.name: arm.counts.model_dump() for arm in analysis.arms},
        "manifests": [binding.model_dump(mode="json") for binding in analysis.bindings],
        **analysis.model_dump(mode="json", include={"warnings", "unscored", "grouping", "comparisons", "decisions"}),
    }
