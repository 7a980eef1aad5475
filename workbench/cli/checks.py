"""Commands that check a sealed run."""

from typing import Annotated

import typer

from workbench.cli.output import AsJson, InStudy, show

app = typer.Typer()

Run = Annotated[str, typer.Argument(help="A run's folder or id.")]
Expect = Annotated[str | None, typer.Option(metavar="DIGEST", help="The seal that was published.")]


@app.command()
def verify(run: Run, expect: Expect = None, study: InStudy = None, as_json: AsJson = False) -> None:
    """Check that a run and its inputs are as they were sealed."""
    from workbench.runs.verify import verify

    show(verify(run, expect=expect, study=study), as_json)
