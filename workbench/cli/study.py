"""Commands on a study as a whole."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.output import AsJson, InStudy, show

app = typer.Typer()


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where the study goes.")] = Path("workbench-demo"),
    as_json: AsJson = False,
) -> None:
    """Freeze, run, verify and recompute the fictional sample."""
    from workbench.review.demo import demo

    show(demo(folder), as_json)


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the study goes.")], as_json: AsJson = False
) -> None:
    """Make a study, with notebooks and a commented protocol."""
    from workbench.runs.scaffold import init

    show(init(folder), as_json)


@app.command()
def status(study: InStudy = None, as_json: AsJson = False) -> None:
    """Show protocols, runs, disputes and what to do next."""
    from workbench.review.status import status

    show(status(study), as_json)
