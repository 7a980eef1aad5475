"""Blind judging: `workbench pool ...`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.output import AsJson, InStudy, show

if TYPE_CHECKING:
    from workbench.judging.assessing import Assessor

app = typer.Typer()
commands = typer.Typer(help="Judge the arms' top units blind.", no_args_is_help=True)
app.add_typer(commands, name="pool")

InPool = Annotated[str | None, typer.Option("--pool", help="The pool's id. Default: the study's only pool.")]
Name = Annotated[str, typer.Option("--assessor", help="Who is judging.")]
ByModel = Annotated[bool, typer.Option("--model", help="The assessor is a model.")]
Role = Annotated[str, typer.Option(help="answers, helps, requires or trap.")]
Note = Annotated[str, typer.Option(help="Why. It never goes into a brief.")]


@commands.command()
def draw(
    run: Annotated[str | None, typer.Argument(help="A run's folder or id. Default: the newest.")] = None,
    depth: Annotated[int, typer.Option(help="Top units of each arm.")] = 10,
    seed: Annotated[int, typer.Option(help="Of the blind order.")] = 0,
    question: Annotated[list[str] | None, typer.Option(help="Only this question; may be repeated.")] = None,
    rejudge: Annotated[bool, typer.Option("--rejudge", help="Also the pairs that have a judgment.")] = False,
    decisive: Annotated[bool, typer.Option("--decisive", help="Only the pairs that could change a verdict.")] = False,
    changed: Annotated[bool, typer.Option("--changed", help="The labels that carry found on changed words.")] = False,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Pool the top units of a run's arms."""
    from workbench.judging.pools import make_pool

    only = question or ()
    show(
        make_pool(
            run,
            depth=depth,
            seed=seed,
            questions=only,
            rejudge=rejudge,
            decisive=decisive,
            changed=changed,
            study=study,
        ),
        as_json,
    )


@commands.command("list")
def list_all(study: InStudy = None, as_json: AsJson = False) -> None:
    """List the study's pools."""
    from workbench.judging.pools import list_pools

    show(list_pools(study), as_json)


@commands.command()
def status(pool: InPool = None, study: InStudy = None, as_json: AsJson = False) -> None:
    """Show progress, agreement and the differences to settle."""
    from workbench.judging.pools import pool_status

    show(pool_status(pool, study), as_json)


@commands.command("next")
def next_one(assessor: Name, pool: InPool = None, study: InStudy = None, as_json: AsJson = False) -> None:
    """Show the next unit to judge."""
    from workbench.judging.labelling import next_unit

    show(next_unit(_assessor(assessor), pool=pool, study=study), as_json)


@commands.command("settle", help="Decide a pair on which assessors differ.")
@commands.command("label", help="Label one pair, and show the next.")
def label_or_settle(
    context: typer.Context,
    question_id: str,
    unit_id: str,
    grade: Annotated[str, typer.Argument(help="A whole number. A label may also be not-sure.")],
    assessor: Name,
    model: ByModel = False,
    role: Role = "",
    note: Note = "",
    pool: InPool = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    from workbench.judging.labelling import label_pair, settle_pair
    from workbench.judging.pool_sheet import is_not_sure

    if not (is_not_sure(grade) or grade.isdecimal()):
        raise typer.BadParameter(f'"{grade}" is neither a whole number nor not-sure.', param_hint="GRADE")
    by, given = _assessor(assessor, model), None if is_not_sure(grade) else int(grade)
    save = settle_pair if context.info_name == "settle" else label_pair
    show(save(by, (question_id, unit_id), given, role=role, note=note, pool=pool, study=study), as_json)


@commands.command()
def search(
    question_id: str,
    words: Annotated[list[str] | None, typer.Argument(help="Words, a phrase or an id. Default: the question.")] = None,
    limit: Annotated[int, typer.Option(help="Units to show.")] = 10,
    pool: InPool = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Search the whole corpus for an answer that the pool missed."""
    from workbench.judging.missed import search_corpus

    show(search_corpus(question_id, " ".join(words or ()), limit=limit, pool=pool, study=study), as_json)


@commands.command()
def add(
    question_id: str,
    grade: Annotated[int, typer.Option(help="On the pool's scale.")],
    assessor: Name,
    unit: Annotated[str, typer.Option(help="The id of any unit of the corpus.")] = "",
    quote: Annotated[str, typer.Option(help="The words that answer, copied from one unit.")] = "",
    model: ByModel = False,
    role: Role = "",
    note: Note = "",
    pool: InPool = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Label a unit or a quotation that the pool missed."""
    from workbench.judging.missed import add_to_pool

    by = _assessor(assessor, model)
    show(
        add_to_pool(by, question_id, grade, unit_id=unit, quote=quote, role=role, note=note, pool=pool, study=study),
        as_json,
    )


@commands.command("no-answer")
def no_answer(
    question_id: str,
    assessor: Name,
    model: ByModel = False,
    note: Note = "",
    pool: InPool = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Record that the corpus does not answer a question."""
    from workbench.judging.missed import record_no_answer

    show(record_no_answer(_assessor(assessor, model), question_id, note=note, pool=pool, study=study), as_json)


@commands.command()
def undo(assessor: Name, pool: InPool = None, study: InStudy = None, as_json: AsJson = False) -> None:
    """Withdraw an assessor's latest label."""
    from workbench.judging.labelling import undo_label

    show(undo_label(_assessor(assessor), pool=pool, study=study), as_json)


@commands.command("export")
def export_sheet(
    output: Annotated[Path, typer.Option("--output", "-o", help="A new .xlsx file.")],
    assessor: Annotated[str, typer.Option(help="Whose sheet it is. Default: the sheet asks.")] = "",
    model: Annotated[
        bool, typer.Option("--model", help="It is for a model: the whole pool, despite an audit.")
    ] = False,
    pool: InPool = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Write the pool as a spreadsheet to fill in."""
    from workbench.judging.labelling import export_pool

    show(export_pool(output, assessor=assessor, for_model=model, pool=pool, study=study), as_json)


@commands.command("import")
def import_sheet(
    file: Annotated[Path, typer.Argument(help="The filled sheet: a workbook or CSV.")],
    assessor: Annotated[str | None, typer.Option(help="Who filled it in. Default: the name in the sheet.")] = None,
    model: ByModel = False,
    yes: Annotated[bool, typer.Option("--yes", help="At a terminal, replace earlier labels without asking.")] = False,
    pool: InPool = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Save the labels of a filled spreadsheet."""
    from workbench.judging.labelling import plan_import
    from workbench.judging.pools import open_pool

    if model and assessor is None:
        raise typer.BadParameter("Name the model too.", param_hint="--assessor")
    plan = plan_import(file, open_pool(pool, study), None if assessor is None else _assessor(assessor, model))
    if plan.replacing() and sys.stdin.isatty() and not yes:
        typer.confirm(f"{plan.sentence()} Go on?", abort=True, err=True)
    show(plan.save(), as_json)


@commands.command()
def close(pool: InPool = None, study: InStudy = None, as_json: AsJson = False) -> None:
    """Append the decided pairs as a version of the judgments."""
    from workbench.judging.pools import close_pool

    show(close_pool(pool, study), as_json)


@commands.command()
def audit(
    size: Annotated[int, typer.Option(help="Questions that people will judge. A greater size enlarges the audit.")],
    seed: Annotated[int | None, typer.Option(help="Of the sample. Default: the audit's own, or 0.")] = None,
    pool: InPool = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Draw the questions on which people check a model's labels."""
    from workbench.judging.auditing import audit_pool

    show(audit_pool(size, seed=seed, pool=pool, study=study), as_json)


@commands.command()
def estimate(pool: InPool = None, study: InStudy = None, as_json: AsJson = False) -> None:
    """Seal each difference from the model's labels, corrected by the audit."""
    from workbench.judging.estimating import estimate_pool

    show(estimate_pool(pool, study), as_json)


def _assessor(name: str, model: bool = False) -> Assessor:
    from workbench.judging.assessing import Assessor

    return Assessor(name, "model" if model else "person")
