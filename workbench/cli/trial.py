"""`trial`, `claims`, and the other work that a model does on request."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.endpoint import DryRun, Retries, RetryFailed, Timeout, Workers, with_endpoint
from workbench.cli.output import AsJson, InStudy, show

if TYPE_CHECKING:
    from workbench.models.endpoint import Endpoint

app = typer.Typer()
claims = typer.Typer(help="Show a trial's claims in counts, and grade them blind.", no_args_is_help=True)
model = typer.Typer(help="Have a model write rationales, judge a pool or speak in a debate.", no_args_is_help=True)
app.add_typer(claims, name="claims")
app.add_typer(model, name="model")

Trial = Annotated[str | None, typer.Argument(help="A sealed trial's folder or id. Default: the newest.")]


@app.command("trial")
def run_trial(
    file: Annotated[Path, typer.Argument(help="The trial's TOML file, which docs/models.md describes.")],
    endpoint: Annotated[str | None, typer.Option(help="The API of each model for which the file names none.")] = None,
    reason: Annotated[str, typer.Option(help="Why the file differs from its frozen version.")] = "",
    freeze_only: Annotated[bool, typer.Option("--freeze-only", help="Freeze it, and ask nothing yet.")] = False,
    dry_run: DryRun = False,
    workers: Workers = 4,
    timeout: Timeout = 120,
    retries: Retries = 2,
    retry_failed: RetryFailed = False,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Freeze, run and seal an answer trial on a run's packages. Run it again to resume."""
    from workbench.trials.execute import trial

    result = trial(
        file,
        endpoint=endpoint,
        reason=reason,
        freeze_only=freeze_only,
        dry_run=dry_run,
        study=study,
        workers=workers,
        timeout=timeout,
        retries=retries,
        retry_failed=retry_failed,
    )
    show(result, as_json)


@claims.command("show")
def show_claims(trial: Trial = None, study: InStudy = None, as_json: AsJson = False) -> None:
    """Show a sealed trial, with the grades given so far."""
    from workbench.trials.report import show_trial

    show(show_trial(trial, study=study), as_json)


@claims.command("grade")
def grade_claims(
    grader: Annotated[str, typer.Option(help="Who grades.")],
    trial: Trial = None,
    claim: Annotated[str | None, typer.Option(help="The id of the claim.")] = None,
    grade: Annotated[
        str | None, typer.Option(help="correct, partly-correct, incorrect, not-sure or withdrawn.")
    ] = None,
    note: str = "",
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Save a grade, if one is given, and show your next claim, blind to arm and model."""
    from workbench.trials.grading import grade_claim

    show(grade_claim(trial, grader=grader, claim=claim, grade=grade, note=note, study=study), as_json)


@model.command()
@with_endpoint
def rationales(
    output: Annotated[Path, typer.Option("--output", "-o", help="The table to write: .csv, .tsv, .xlsx or .jsonl.")],
    endpoint: "Endpoint",
    run: Annotated[str | None, typer.Argument(help="Its folder or id. Default: the newest.")] = None,
    arm: Annotated[str | None, typer.Option(help="Default: the last.")] = None,
    question: Annotated[list[str] | None, typer.Option(help="Only this question id. May be repeated.")] = None,
    dry_run: DryRun = False,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Write a table of validated rationales for the units that a run delivered."""
    from workbench.trials.rationales import model_rationales

    show(
        model_rationales(run, endpoint, output, arm=arm, questions=question or (), dry_run=dry_run, study=study),
        as_json,
    )


@model.command()
@with_endpoint
def judge(
    endpoint: "Endpoint",
    pool: Annotated[str | None, typer.Argument(help="The pool's id. Default: the study's only pool.")] = None,
    dry_run: DryRun = False,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Give a pool first-pass labels, as an assessor that is marked as a model."""
    from workbench.judging.first_pass import model_judges

    show(model_judges(pool, endpoint, dry_run=dry_run, study=study), as_json)


@model.command()
@with_endpoint
def speak(
    debate: Annotated[str, typer.Argument(help="Its id. The first eight characters will do.")],
    endpoint: "Endpoint",
    dry_run: DryRun = False,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Take the next turn in a debate. A model cannot close one."""
    from workbench.debates.model_seat import model_speaks

    show(model_speaks(debate, endpoint, dry_run=dry_run, study=study), as_json)
