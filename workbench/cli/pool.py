"""Blind judging: `workbench pool ...`."""

from __future__ import annotations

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


@commands.command()
def draw(
    run: Annotated[str | None, typer.Argument(help="A run's folder or id. Default: the newest.")] = None,
    depth: Annotated[int, typer.Option(help="Top units of each arm.")] = 10,
    seed: Annotated[int, typer.Option(help="Of the blind order.")] = 0,
    question: Annotated[list[str] | None, typer.Option(help="Only this question; may be repeated.")] = None,
    rejudge: Annotated[bool, typer.Option("--rejudge", help="Also the pairs that have a judgment.")] = False,
    decisive: Annotated[bool, typer.Option("--decisive", help="Only the pairs that could change a verdict.")] = False,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Pool the top units of a run's arms."""
    from workbench.judging.pools import make_pool

    only = question or ()
    show(
        make_pool(run, depth=depth, seed=seed, questions=only, rejudge=rejudge, decisive=decisive, study=study), as_json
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
    role: Annotated[str, typer.Option(help="answers, helps, requires or trap.")] = "",
    note: Annotated[str, typer.Option(help="Why. It never goes into a brief.")] = "",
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
def undo(assessor: Name, pool: InPool = None, study: InStudy = None, as_json: AsJson = False) -> None:
    """Withdraw an assessor's latest label."""
    from workbench.judging.labelling import undo_label

    show(undo_label(_assessor(assessor), pool=pool, study=study), as_json)


@commands.command("export")
def export_sheet(
    output: Annotated[Path, typer.Option("--output", "-o", help="A new .xlsx file.")],
    pool: InPool = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Write the pool as a spreadsheet to fill in."""
    from workbench.judging.labelling import export_pool

    show(export_pool(output, pool=pool, study=study), as_json)


@commands.command("import")
def import_sheet(
    file: Annotated[Path, typer.Argument(help="The filled sheet: a workbook or CSV.")],
    assessor: Name,
    model: ByModel = False,
    pool: InPool = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Save the labels of a filled spreadsheet."""
    from workbench.judging.labelling import import_pool

    show(import_pool(file, _assessor(assessor, model), pool=pool, study=study), as_json)


@commands.command()
def close(pool: InPool = None, study: InStudy = None, as_json: AsJson = False) -> None:
    """Append the decided pairs as a version of the judgments."""
    from workbench.judging.pools import close_pool

    show(close_pool(pool, study), as_json)


def _assessor(name: str, model: bool = False) -> Assessor:
    from workbench.judging.assessing import Assessor

    return Assessor(name, "model" if model else "person")
