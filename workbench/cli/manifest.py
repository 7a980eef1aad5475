"""`workbench manifest ...` and `workbench reanalyse`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli.output import AsJson, InStudy, show

app = typer.Typer()
manifest = typer.Typer(help="Close, replace, view, compare and check manifests.", no_args_is_help=True)
app.add_typer(manifest, name="manifest")

LineageName = Annotated[str, typer.Argument(metavar="LINEAGE", help="A lineage id, or a cohort's name.")]
Effective = Annotated[
    str | None, typer.Option(metavar="TIME", help="From when it is in force, with a time zone. Default: now.")
]
_CUTOFF = "Follow corrections up to this time: `now`, or ISO 8601 with a time zone."


@manifest.command()
def close(
    file: Annotated[Path, typer.Argument(help="A table of occurrence_id and outcome.")],
    cohort: Annotated[str, typer.Option(help="What the occurrences are, such as spring-interviews.")],
    regime: Annotated[str, typer.Option(help="The name of the rules that gave the outcomes.")],
    keep: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Store this column too. Repeats.")] = None,
    identified_by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Store this column, and know an occurrence by it under any id. Repeats."),
    ] = None,
    effective: Effective = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Close version 1 of a cohort's manifest."""
    from workbench.protocol.replacement import close

    closed = close(
        file,
        cohort=cohort,
        regime=regime,
        keep=keep or (),
        identified_by=identified_by or (),
        effective=effective,
        study=study,
    )
    show(closed, as_json)


@manifest.command()
def replace(
    lineage: LineageName,
    file: Annotated[Path, typer.Argument(help="The whole cohort, as corrected.")],
    supersedes: Annotated[
        list[str], typer.Option(metavar="VERSION", help="A number or a digest. Repeat it to resolve a fork.")
    ],
    reason: Annotated[
        str | None,
        typer.Option(
            metavar="CODE",
            help="correction, late-entry, withdrawn, duplicate or new-regime. A `reason` column comes first.",
        ),
    ] = None,
    regime: Annotated[str | None, typer.Option(help="A new name starts a new regime.")] = None,
    cohort: Annotated[
        str | None, typer.Option(help="The file's cohort. Another than the lineage's is refused.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="WHO", help="Who gives the reason. Default: WORKBENCH_AUTHOR, or your login.")
    ] = None,
    note: Annotated[str, typer.Option(help="Free text, kept with the version.")] = "",
    effective: Effective = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Append a replacement to a lineage."""
    from workbench.protocol.replacement import replace

    replaced = replace(
        lineage,
        file,
        supersedes=supersedes,
        reason=reason,
        regime=regime,
        cohort=cohort,
        by=by,
        note=note,
        effective=effective,
        study=study,
    )
    show(replaced, as_json)


@manifest.command()
def view(
    lineage: LineageName,
    as_recorded: Annotated[
        str | None, typer.Option(metavar="RUN_OR_TIME", help="The version that a run bound, or that held at a time.")
    ] = None,
    corrected_as_of: Annotated[str | None, typer.Option(metavar="TIME", help=_CUTOFF)] = None,
    regime: Annotated[str | None, typer.Option(help="Whose corrections to follow. Default: the first.")] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write a table that `replace` reads: .csv, .tsv, .xlsx, .jsonl."),
    ] = None,
    merged: Annotated[
        bool, typer.Option("--merged", help="With -o, in place of a view: the sides of a fork, taken together.")
    ] = False,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Show one version, by one of the two views. With --json it is a self-contained export."""
    from workbench.lineage.views import view

    chosen: dict[str, Any] = {"as_recorded": as_recorded, "corrected_as_of": corrected_as_of, "regime": regime}
    if output is not None:
        from workbench.study.manifest_tables import export_manifest

        show(export_manifest(lineage, output, merged=merged, study=study, **chosen), as_json)
    elif merged:
        raise typer.BadParameter("it writes a table, so name the file with -o.", param_hint="--merged")
    else:
        show(view(lineage, study=study, **chosen), as_json)


@manifest.command()
def diff(
    lineage: LineageName,
    old: Annotated[str | None, typer.Argument(help="A version's number or digest. Default: show every change.")] = None,
    new: Annotated[str | None, typer.Argument(help="Default: the version that nothing supersedes.")] = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Show what replacements changed, why, and who said so."""
    from workbench.lineage.history import diff

    show(diff(lineage, old, new, study=study), as_json)


@manifest.command()
def check(
    lineage: Annotated[str | None, typer.Argument(help="A lineage id, or a cohort's name. Default: all.")] = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """List the lineages, and check them for damage and forks."""
    from workbench.lineage.checking import check

    show(check(lineage, study=study), as_json)


@app.command()
def reanalyse(
    run: Annotated[str, typer.Argument(help="A run's folder or id.")],
    corrected_as_of: Annotated[str, typer.Option(metavar="TIME", help=_CUTOFF)],
    judgments: Annotated[
        str | None, typer.Option(metavar="LINEAGE", help="For a run made without judgments: which ones to use.")
    ] = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Score a run's rankings under corrected manifests, as a new analysis."""
    from workbench.runs.reanalyse import reanalyse

    show(reanalyse(run, corrected_as_of=corrected_as_of, judgments=judgments, study=study), as_json)
