"""`cards generate` and `cards review`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from workbench.cli.endpoint import DryRun, with_endpoint
from workbench.cli.output import AsJson, InStudy, show

if TYPE_CHECKING:
    from workbench.models.endpoint import Endpoint

app = typer.Typer()
cards = typer.Typer(help="Have a model write semantic cards, and review them.", no_args_is_help=True)
app.add_typer(cards, name="cards")


@cards.command()
@with_endpoint
def generate(
    sources: Annotated[list[Path], typer.Argument(help="Files or folders, as in the protocol.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The table to write: .csv, .tsv, .xlsx or .jsonl.")],
    endpoint: "Endpoint",
    sample: Annotated[int | None, typer.Option(help="Only this many units, stratified, to review first.")] = None,
    catalogue: Annotated[Path | None, typer.Option(help="The documents' titles, families and scopes.")] = None,
    numbering: Annotated[str | None, typer.Option(help="As the protocol states it, if it does.")] = None,
    prompt: Annotated[Path | None, typer.Option(help="Instructions of your own.")] = None,
    form: Annotated[
        Literal["short", "full"] | None,
        typer.Option(help="Two fields, which a small model can write; or all six. Default: short, for new work."),
    ] = None,
    keep: Annotated[Path | None, typer.Option(help="An earlier table, whose cards on unchanged words stay.")] = None,
    dry_run: DryRun = False,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Write a table of model-written cards for [cards]. Run it again to resume."""
    from workbench.cards.generate import generate_cards

    result = generate_cards(
        sources,
        endpoint,
        output,
        catalogue=catalogue,
        numbering=numbering,
        prompt=prompt,
        form=form,
        sample=sample,
        keep=keep,
        dry_run=dry_run,
        study=study,
    )
    show(result, as_json)


@cards.command()
def review(
    protocol: Annotated[str | None, typer.Argument(help="A frozen protocol's file, name or digest.")] = None,
    size: Annotated[int, typer.Option(help="Cards in the sample.")] = 60,
    seed: int = 0,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the reviewed set as a new table.")
    ] = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Show the error rates that the reviews of a protocol's cards imply."""
    from workbench.protocol.card_review import card_error_rates

    show(card_error_rates(protocol, size=size, seed=seed, output=output, study=study), as_json)
