"""Commands on evidence: the supersession view of a bundle, and bounded reads of a unit."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.output import AsJson, show

app = typer.Typer()


@app.command()
def supersede(
    bundle: Annotated[Path, typer.Argument(help="A JSON file whose `results` are hits.")],
    policy: Annotated[
        str, typer.Option(help="plant-records, guidance, or a TOML or JSON file that declares a policy.")
    ] = "plant-records",
    as_json: AsJson = False,
) -> None:
    """Mark the hits of a bundle that others supersede."""
    from workbench.evidence import bundles

    show(bundles.supersede(bundle, policy), as_json)
