"""The main job: open the frozen protocol, compute its results, and seal them."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from workbench.cluster import mapping_on
from workbench.cores import collector_paused
from workbench.display import Block, Result
from workbench.errors import CheckError
from workbench.progress import say
from workbench.protocol.lookup import ProtocolLike, find_frozen
from workbench.protocol.opened import OpenProtocol, outdated_pins
from workbench.report.brief import render_brief
from workbench.report.findings import Findings
from workbench.report.privacy import check_brief
from workbench.runs.attempt import STAGING_VARIABLE, attempt
from workbench.runs.parameters import refuse_swallowed_error
from workbench.runs.results import Results, compute_results
from workbench.runs.sealing import Staging, inputs_of
from workbench.runs.view import Run, record_blocks
from workbench.store.protocols import describe
from workbench.store.runs import RunFiles
from workbench.store.study import Study, StudyLike


def run(
    protocol: ProtocolLike = None, *, notebook: bool = True, scheduler: str | None = None, study: StudyLike = None
) -> Run:
    """Runs a frozen protocol, through `notebooks/run.ipynb` or in this process, and seals the results.

    `scheduler` is the address of a Dask cluster. A run that fails raises, and is kept under `runs/`, marked as failed.
    """
    home, digest = find_frozen(protocol, study)
    opened = OpenProtocol(home.store, digest)
    say(f"Running {describe(digest, opened.frozen)}{' through papermill' if notebook else ''}")
    for notice in outdated_pins(home.store, opened.frozen):
        say(notice)
    with mapping_on(scheduler):
        pass  # A scheduler that does not answer is a refused input, and not a failed run.
    with attempt(home, opened) as staging:
        if notebook:
            from workbench.runs.notebook import execute_notebook

            execute_notebook(staging, {"protocol": digest} | ({"scheduler": scheduler} if scheduler else {}))
        else:
            # Until the results are written and dropped, so that they are never searched at all.
            with collector_paused():
                _stage(staging, opened, compute_results(home, opened, scheduler))
        return _seal(staging, opened)


class UnsealedResults(Result):
    """What `compute` returns: results that are not yet a run."""

    def __init__(self, study: Study, opened: OpenProtocol, results: Results) -> None:
        self._study, self._opened, self._results = study, opened, results
        self._sealed: Path | None = None

    def seal(self) -> str:
        """Seals the results, once, and says where they are."""
        refuse_swallowed_error()
        if name := os.environ.get(STAGING_VARIABLE):
            _stage(Staging(self._study, self._study.store.root / "staging" / name), self._opened, self._results)
            return "The results are staged, to be sealed together with this notebook."
        if self._sealed is None:
            with attempt(self._study, self._opened) as staging:
                _stage(staging, self._opened, self._results)
                self._sealed = _seal(staging, self._opened).folder
        return f"Sealed as {self._sealed.relative_to(self._study.root).as_posix()}, with its report in data/brief.html"

    def to_json(self) -> dict[str, Any]:
        return {"results_digest": self._results.record.results_digest, "arms": self._results.record.analysis.means}

    def blocks(self) -> Iterator[Block]:
        return record_blocks(self._results.record)


def compute(protocol: ProtocolLike = None, *, scheduler: str | None = None, study: StudyLike = None) -> UnsealedResults:
    """The first half of `run`, for `run.ipynb`, whose last cell calls `seal()` on what this returns."""
    home, digest = find_frozen(protocol, study)
    opened = OpenProtocol(home.store, digest)
    if STAGING_VARIABLE in os.environ:
        return UnsealedResults(home, opened, compute_results(home, opened, scheduler))
    with attempt(home, opened):
        return UnsealedResults(home, opened, compute_results(home, opened, scheduler))


def _stage(staging: Staging, opened: OpenProtocol, results: Results) -> None:
    staging.write_lines("rankings.jsonl", (ranking.to_json() for ranking in results.rankings))
    staging.write_lines("packages.jsonl", (package.to_json() for package in results.packages))
    staging.write_lines("measures.jsonl", results.measures)
    staging.write("run.json", results.record.to_bytes())
    files = RunFiles(staging.folder, staging.study)
    findings = Findings(files, opened, results.record.analysis, results.measures, packages=results.packages)
    staging.write("brief.html", render_brief(findings).encode())


def _seal(staging: Staging, opened: OpenProtocol) -> Run:
    study, frozen = staging.study, opened.frozen
    staged = RunFiles(staging.folder, study)
    if staged.record.protocol_digest != opened.digest:
        raise CheckError("run.ipynb ran another protocol than the one that it was given.")
    check_brief(staged.read("brief.html").decode(), staged)
    inputs = inputs_of(opened.store, opened.digest)
    started_at = staged.record.started_at
    folder = staging.seal(study.runs / frozen.name, kind="run", name=frozen.name, started_at=started_at, inputs=inputs)
    return Run(folder, study)
