"""The main job: freeze, run, ask and verify."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.output import AsJson, InStudy, Scheduler, show

app = typer.Typer()

Protocol = Annotated[str, typer.Argument(help="A protocol file, or the name or digest of a frozen protocol.")]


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
def ask(
    protocol: Protocol,
    question: Annotated[str, typer.Argument(help="Text, never query syntax.")],
    arm: Annotated[str | None, typer.Option(help="Default: the protocol's last arm.")] = None,
    draft: Annotated[bool, typer.Option("--draft", help="Use the file as it is now, frozen or not.")] = False,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Show one question's evidence package, as delivered."""
    from workbench.runs.ask import ask

    show(ask(protocol, question, arm=arm, draft=draft, study=study), as_json)
