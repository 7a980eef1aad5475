"""A sealed run, as a person or a program sees it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from workbench.display import Block, Heading, Result
from workbench.report.answer import Answer
from workbench.report.summary import analysis_blocks
from workbench.store.runs import RunFiles, RunRecord
from workbench.store.seals import uuid_of
from workbench.store.store import Store
from workbench.store.study import Study


class Run(RunFiles, Result):
    """A sealed run and its results. Any function that takes a run accepts it."""

    @property
    def results_digest(self) -> str:
        return self.record.results_digest

    @property
    def arms(self) -> dict[str, dict[str, float | None]]:
        """The mean scores, by arm and then by measure: `run.arms["cards"]["nDCG@10"]`."""
        return self.record.analysis.means

    def to_json(self) -> dict[str, Any]:
        return {
            "run": str(self.folder),
            "run_id": self.run_id,
            "uuid": self.seal_digest and uuid_of(self.seal_digest),
            "seal": self.seal_digest,
            "protocol_digest": self.record.protocol_digest,
            "results_digest": self.results_digest,
            "arms": self.arms,
            "counts": {arm.name: arm.counts.model_dump() for arm in self.record.analysis.arms},
            **self.record.analysis.model_dump(
                mode="json", include={"warnings", "unscored", "grouping", "comparisons", "decisions"}
            ),
            "manifests": [binding.model_dump(mode="json") for binding in self.record.manifests],
            "exposure": self.record.exposure.model_dump(mode="json"),
            "notices": self.record.judgment_report.notices(),
        }

    def _repr_html_(self) -> str:
        return super()._repr_html_().removesuffix("</div>") + brief_link(self.folder, self.study) + "</div>"

    def blocks(self) -> Iterator[Block]:
        yield from record_blocks(self.record, self.store)
        folder = (
            self.folder.relative_to(self.study.root) if self.folder.is_relative_to(self.study.root) else self.folder
        )
        yield f"Seal: {self.seal_digest}"
        yield f"Run: {folder.as_posix()}"
        yield f"Brief: {folder.as_posix()}/data/brief.html"


def record_blocks(record: RunRecord, store: Store) -> Iterator[Block]:
    yield Heading(f"{record.protocol.name}, version {record.protocol.version}")
    yield from Answer.stated(record, store).blocks()
    if record.protocol.hypothesis:
        yield f"Hypothesis: {record.protocol.hypothesis}"
    if record.protocol.reason:
        yield f"The reason for this version: {record.protocol.reason}"
    yield from analysis_blocks(record.analysis, record.protocol.arms)
    yield from record.judgment_report.notices()
    if record.protocol.judgments is None:
        yield "To get measures, judge the arms' top units: `workbench pool draw`, or the notebook 5-judge."
    yield from record.exposure.sentences()
    if record.protocol.tuning:
        yield record.protocol.tuning.sentence()
    yield f"Results digest: {record.results_digest}"


def brief_link(folder: Path, study: Study) -> str:
    """HTML for a notebook in the study. Elsewhere there is none: the way to the study would name private folders."""
    brief = folder / "data" / "brief.html"
    if not (Path.cwd().is_relative_to(study.root) and brief.is_relative_to(study.root) and brief.is_file()):
        return ""
    return f'<p><a href="{quote(Path(os.path.relpath(brief)).as_posix())}">Open the brief</a></p>'
