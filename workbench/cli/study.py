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
    from workbench.study.demo import demo

    show(demo(folder), as_json)


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the study goes.")],
    example: Annotated[str | None, typer.Option(help="A real study: dwp, doc2dial, privacyqa or contractnli.")] = None,
    origin: Annotated[
        str | None, typer.Option("--from", metavar="FOLDER", help="The example's sources, or a mirror's address.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a study, with notebooks and a commented protocol."""
    from workbench.study.scaffold import init

    show(init(folder, example=example, origin=origin), as_json)


@app.command()
def status(study: InStudy = None, as_json: AsJson = False) -> None:
    """Show protocols, runs, disputes and what to do next."""
    from workbench.study.status import status

    show(status(study), as_json)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def lab(context: typer.Context, study: InStudy = None, as_json: AsJson = False) -> None:
    """Open the study in JupyterLab. Further options go to Jupyter."""
    from workbench.study.lab import lab

    show(lab(study, options=context.args), as_json)
