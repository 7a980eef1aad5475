"""The main job: freeze, run and export; and sweeps."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.output import AsJson, InStudy, Protocol, Scheduler, show

app = typer.Typer()


@app.command()
def freeze(
    protocol: Annotated[Path, typer.Argument(help="A protocol file.")],
    reason: Annotated[str | None, typer.Option(help="Why the protocol changed. A new version needs one.")] = None,
    refresh: Annotated[bool, typer.Option("--refresh", help="Derive units, cards and links anew.")] = False,
    scheduler: Scheduler = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Fix a protocol and copy its inputs into the store."""
    from workbench.protocol.freeze import freeze

    show(freeze(protocol, reason=reason, refresh=refresh, scheduler=scheduler, study=study), as_json)


@app.command()
def carry(
    protocol: Annotated[Path, typer.Argument(help="A protocol file that has been frozen.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Also write them to a new table.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would become of each.")] = False,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Carry the frozen judgments to the sources as they are now."""
    from workbench.judging.carrying import carry

    show(carry(protocol, output, dry_run=dry_run, study=study), as_json)


@app.command()
def run(
    protocol: Protocol,
    notebook: Annotated[bool, typer.Option(help="Through papermill, or in this process.")] = True,
    scheduler: Scheduler = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Run a frozen protocol and seal the results."""
    from workbench.runs.execute import run

    show(run(protocol, notebook=notebook, scheduler=scheduler, study=study), as_json)


@app.command()
def export(
    run: Annotated[str, typer.Argument(help="The folder or id of a run or a reanalysis.")],
    format: Annotated[str, typer.Option(help="trec, xlsx, latex or brief.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write; for trec, a folder.")],
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Write a run's results for other tools and readers."""
    from workbench.study.exporting import export

    show(export(run, format, output, study=study), as_json)


@app.command()
def report(
    runs: Annotated[list[str] | None, typer.Argument(help="Runs, reanalyses or bundles. Default: the newest.")] = None,
    pairs: Annotated[bool, typer.Option("--pairs", help="Test every pair of arms.")] = False,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Break down by a column of the questions.")] = None,
    arm: Annotated[list[str] | None, typer.Option(help="Show only this arm. It can be repeated.")] = None,
    measure: Annotated[list[str] | None, typer.Option(help="Show only this measure. It can be repeated.")] = None,
    format: Annotated[str | None, typer.Option(help="html, latex, csv or svg. Default: as the file is named.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The file to write.")] = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """One table over runs, with any pair of arms and a breakdown."""
    from workbench.study.reporting import make_report

    made = make_report(
        *runs or (),
        pairs=pairs,
        by=by,
        arms=arm or (),
        measures=measure or (),
        format=format,
        output=output,
        study=study,
    )
    show(made, as_json)


@app.command()
def sweep(
    protocol: Annotated[Path | None, typer.Argument(help="A frozen protocol file with a [sweep] table.")] = None,
    scheduler: Scheduler = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Cross-validate a grid of settings, and draft the best."""
    from workbench.runs.sweep import sweep

    show(sweep(protocol, scheduler=scheduler, study=study), as_json)
