"""Trying a grid of settings."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.output import AsJson, InStudy, Scheduler, show

app = typer.Typer()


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
