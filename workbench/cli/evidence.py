"""Commands on evidence: the supersession view of a bundle, and bounded reads of a unit."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.output import AsJson, InStudy, show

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


@app.command()
def read(
    protocol: Annotated[str, typer.Argument(help="A protocol file, or the name or digest of a frozen protocol.")],
    unit_id: Annotated[str, typer.Argument(help="As a package lists it.")],
    part: Annotated[int, typer.Option(help="Which of the unit's reads, from 1.")] = 1,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Read a unit in exact parts that each fit the budget."""
    from workbench.runs.read import read

    show(read(protocol, unit_id, part=part, study=study), as_json)
