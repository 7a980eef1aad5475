"""The main path: open a frozen protocol, rank, pack, measure and seal."""

from workbench.cluster import mapping_on
from workbench.cores import collector_paused
from workbench.errors import CheckError
from workbench.progress import say
from workbench.protocol.lookup import ProtocolLike, find_frozen
from workbench.protocol.opened import OpenProtocol, outdated_pins
from workbench.report.brief import render_brief
from workbench.report.findings import Findings
from workbench.report.privacy import check_brief
from workbench.runs.attempt import attempt
from workbench.runs.readiness import require_whole
from workbench.runs.results import Results, measure, pack, rank
from workbench.runs.sealing import Staging, inputs_of
from workbench.runs.view import Run
from workbench.runs.workers import workers_for
from workbench.store.protocols import describe
from workbench.store.runs import RunFiles
from workbench.store.study import Study, StudyLike


@collector_paused()
def run(
    protocol: ProtocolLike = None, *, notebook: bool = True, scheduler: str | None = None, study: StudyLike = None
) -> Run:
    """Runs a frozen protocol and seals the results.

    A run that fails raises, and is kept under `runs/`, marked as failed.

    Args:
        protocol: A frozen protocol's file, name or digest. `None` is the study's only one.
        notebook: Run through `notebooks/run.ipynb`, and seal the executed notebook too. `False` runs in this process.
        scheduler: The address of a Dask cluster to do the work.
        study: The study's folder. By default the one that holds the current folder.

    >>> run = workbench.run("protocols/sample.toml", notebook=False)
    >>> run.arms["cards"]["nDCG@10"] > run.arms["baseline"]["nDCG@10"]
    True
    """
    home, opened = open_for_run(protocol, study, scheduler)
    say(f"Running {describe(opened.digest, opened.frozen)}{' through papermill' if notebook else ''}")
    for notice in outdated_pins(home.store, opened.frozen):
        say(notice)
    with attempt(home, opened) as staging:
        if notebook:
            from workbench.runs.notebook import execute_notebook

            execute_notebook(staging, opened.digest, scheduler)
        else:
            with workers_for(opened, scheduler) as workers:
                rankings = rank(opened, workers)
                packages = pack(opened, workers, rankings)
            results = measure(home, opened, rankings, packages, workers.clock)
            write_results(staging, opened, results)
        return seal(staging, opened)


def open_for_run(protocol: ProtocolLike, study: StudyLike, scheduler: str | None) -> tuple[Study, OpenProtocol]:
    """Opens and checks the frozen protocol. An error here comes before the run starts, so no failed run is kept."""
    home, digest = find_frozen(protocol, study)
    opened = OpenProtocol(home.store, digest)
    require_whole(home, opened)
    with mapping_on(scheduler):  # It refuses a scheduler that does not answer.
        return home, opened


def write_results(staging: Staging, opened: OpenProtocol, results: Results) -> None:
    staging.write_lines("rankings.jsonl", (ranking.to_json() for ranking in results.rankings))
    staging.write_lines("packages.jsonl", (package.to_json() for package in results.packages))
    staging.write_lines("measures.jsonl", results.measures)
    staging.write("run.json", results.record.to_bytes())
    files = RunFiles(staging.folder, staging.study)
    findings = Findings(files, opened, results.record.analysis, results.measures, packages=results.packages)
    staging.write("brief.html", render_brief(findings).encode())


def seal(staging: Staging, opened: OpenProtocol) -> Run:
    study, frozen = staging.study, opened.frozen
    staged = RunFiles(staging.folder, study)
    if staged.record.protocol_digest != opened.digest:
        raise CheckError("run.ipynb ran another protocol than the one that it was given.")
    check_brief(staged.read("brief.html").decode(), staged)
    inputs = inputs_of(opened.store, opened.digest)
    started_at = staged.record.started_at
    folder = staging.seal(study.runs / frozen.name, kind="run", name=frozen.name, started_at=started_at, inputs=inputs)
    return Run(folder, study)
