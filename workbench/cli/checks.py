"""Commands that check a sealed run."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.output import AsJson, InStudy, show

app = typer.Typer()

Run = Annotated[str, typer.Argument(help="A run's folder, its id, or its bundle.")]
Expect = Annotated[str | None, typer.Option(metavar="DIGEST", help="The published seal, or results digest.")]


@app.command()
def verify(run: Run, expect: Expect = None, study: InStudy = None, as_json: AsJson = False) -> None:
    """Check that a run and its inputs are as they were sealed."""
    from workbench.runs.verify import verify

    show(verify(run, expect=expect, study=study), as_json)


@app.command()
def recompute(
    run: Run,
    sample: Annotated[int | None, typer.Option(metavar="N", help="Check the rankings of N questions only.")] = None,
    seed: Annotated[int, typer.Option(help="Chooses the sample.")] = 0,
    expect: Expect = None,
    reviewer: Annotated[str, typer.Option(help="Your name, for the record of the review.")] = "",
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Work a run out again with a second implementation."""
    from workbench.recomputation.recompute import recompute

    show(recompute(run, sample=sample, seed=seed, expect=expect, reviewer=reviewer, study=study), as_json)


@app.command()
def bundle(
    run: Annotated[str, typer.Argument(help="A run's folder or id.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: the run's id and .zip.")] = None,
    without_text: Annotated[bool, typer.Option("--without-text", help="Leave the source text out.")] = False,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Zip a run with all that it bound."""
    from workbench.runs.bundle import bundle

    show(bundle(run, output, without_text=without_text, study=study), as_json)


@app.command()
def compare(first: Run, second: Run, study: InStudy = None, as_json: AsJson = False) -> None:
    """Say what differs between two runs."""
    from workbench.report.compare import compare

    show(compare(first, second, study=study), as_json)


@app.command()
def gate(
    arm: Annotated[str, typer.Option(help="The arm that must be no worse.")],
    max_loss: Annotated[float, typer.Option(metavar="X", help="The loss in the measure that is allowed.")],
    run: Annotated[str | None, typer.Argument(help="A run, a reanalysis or a bundle. Default: the newest run.")] = None,
    against: Annotated[
        str | None, typer.Option(help="The other arm. Default: its parent, or itself in --baseline.")
    ] = None,
    baseline: Annotated[str | None, typer.Option(metavar="RUN", help="An earlier run, or its bundle.")] = None,
    measure: Annotated[str | None, typer.Option(help="Default: the deciding measure.")] = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Exit with 0 only if an arm is shown to be no worse than another."""
    from workbench.study.gate import gate

    show(
        gate(run, arm=arm, max_loss=max_loss, against=against, baseline=baseline, measure=measure, study=study), as_json
    )
