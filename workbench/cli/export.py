"""`workbench export`."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.output import AsJson, InStudy, show

app = typer.Typer()


@app.command()
def export(
    run: Annotated[str, typer.Argument(help="The folder or id of a run or a reanalysis.")],
    format: Annotated[str, typer.Option(help="trec, xlsx, latex or brief.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write; for trec, a folder.")],
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Write a run's results for other tools and readers."""
    from workbench.review.exporting import export

    show(export(run, format, output, study=study), as_json)
