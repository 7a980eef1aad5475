"""`questions generate` and `questions review`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.endpoint import DryRun, with_endpoint
from workbench.cli.output import AsJson, InStudy, show
from workbench.errors import InputError

if TYPE_CHECKING:
    from workbench.models.endpoint import Endpoint

app = typer.Typer()
questions = typer.Typer(help="Have a model write questions, and review them.", no_args_is_help=True)
app.add_typer(questions, name="questions")

Judgments = Annotated[Path, typer.Option(help="The table of their labels, a quotation for each.")]


@questions.command()
@with_endpoint
def generate(
    sources: Annotated[list[Path], typer.Argument(help="Files or folders, as in the protocol.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The table to write: .csv, .tsv, .xlsx or .jsonl.")],
    judgments: Judgments,
    endpoint: "Endpoint",
    count: Annotated[int, typer.Option(min=1, help="Passages to draw. Each gives at most one question.")] = 100,
    language: Annotated[str, typer.Option(help="That of the documents, as an arm's analyzer names it.")] = "english",
    catalogue: Annotated[Path | None, typer.Option(help="The documents' titles, families and scopes.")] = None,
    numbering: Annotated[str | None, typer.Option(help="As the protocol states it, if it does.")] = None,
    dry_run: DryRun = False,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Write model-written questions, with quotations as their labels. Run it again to resume, or to add more."""
    from workbench.questions.generate import generate_questions

    result = generate_questions(
        sources,
        endpoint,
        output,
        judgments,
        count=count,
        language=language,
        catalogue=catalogue,
        numbering=numbering,
        dry_run=dry_run,
        study=study,
    )
    show(result, as_json)


@questions.command()
def review(
    file: Annotated[Path, typer.Argument(help="The questions that `questions generate` wrote.")],
    judgments: Judgments,
    accept: Annotated[list[str] | None, typer.Option(metavar="ID", help="Keep this question. May be repeated.")] = None,
    reject: Annotated[list[str] | None, typer.Option(metavar="ID", help="Withdraw it. May be repeated.")] = None,
    edit: Annotated[str | None, typer.Option(metavar="ID", help="Give this question the words of --text.")] = None,
    text: Annotated[str | None, typer.Option(help="The new words.")] = None,
    by: Annotated[str | None, typer.Option(help="Who reviews. Default: WORKBENCH_AUTHOR, or the login name.")] = None,
    as_json: AsJson = False,
) -> None:
    """List model-written questions beside their quotations, and accept, edit or reject them."""
    from workbench.questions.review import review_questions

    if (edit is None) != (text is None):
        raise InputError('To edit a question, give both its id and its new words: --edit ID --text "…".')
    edits = None if edit is None else {edit: text or ""}
    show(review_questions(file, judgments, accept=accept or (), edit=edits, reject=reject or (), by=by), as_json)
