"""Commands on evidence: a source's units, one question's package, supersession, and bounded reads of a unit."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.output import AsJson, InStudy, Protocol, show

app = typer.Typer()

Sources = Annotated[list[Path], typer.Argument(help="Documents, tables of passages, or folders of them.")]
Numbering = Annotated[
    str | None, typer.Option(help='A paragraph number as an example, such as "4.2.1", or "none". Default: found.')
]
Catalogue = Annotated[Path | None, typer.Option(help="A catalogue, to resolve references by title.")]
Words = Annotated[Path | None, typer.Option(help="A TOML file of a further language's words for provisions.")]


@app.command()
def units(
    sources: Sources,
    numbering: Numbering = None,
    catalogue: Catalogue = None,
    words: Words = None,
    findings: Annotated[bool, typer.Option("--findings", help="Only the findings, also with --json.")] = False,
    reviews: Annotated[bool, typer.Option("--reviews", help="Only this study's boundary reviews.")] = False,
    as_json: AsJson = False,
) -> None:
    """Cut documents into units and report their structure. Nothing is stored."""
    from workbench.corpus import structure
    from workbench.store.study import open_study
    from workbench.study.boundary_reviews import boundary_reviews

    report = structure.units(sources, numbering=numbering, catalogue=catalogue, words=words)
    if reviews:
        show(boundary_reviews(open_study(None).store, report.snapshot), as_json)
    else:
        show(report.findings if findings else report, as_json)


@app.command()
def changes(
    old: Annotated[str | None, typer.Argument(help="A file, a folder, or a document of the protocol.")] = None,
    new: Annotated[str | None, typer.Argument(help="Without both: the frozen text and the present one.")] = None,
    protocol: Annotated[
        Path | None, typer.Option(help="Its judgments give the questions that a change touches.")
    ] = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Show two editions side by side. Nothing is stored."""
    from workbench.study.changes import changes

    show(changes(old, new, protocol=protocol, study=study), as_json)


@app.command()
def links(
    sources: Sources,
    numbering: Numbering = None,
    catalogue: Catalogue = None,
    words: Words = None,
    as_json: AsJson = False,
) -> None:
    """List the links between units, resolved or not. Nothing is stored."""
    from workbench.corpus import link_report

    show(link_report.links(sources, numbering=numbering, catalogue=catalogue, words=words), as_json)


@app.command()
def ask(
    protocol: Protocol,
    question: Annotated[str, typer.Argument(help="Text, never query syntax.")],
    arm: Annotated[str | None, typer.Option(help="Default: the protocol's last arm.")] = None,
    draft: Annotated[bool, typer.Option("--draft", help="Use the file as it is now, frozen or not.")] = False,
    as_of: Annotated[
        str | None, typer.Option(help="A day, such as 2024-03-31: use the editions then in force.")
    ] = None,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Show one question's evidence package, as delivered."""
    from workbench.study.ask import ask

    show(ask(protocol, question, arm=arm, draft=draft, as_of=as_of, study=study), as_json)


@app.command()
def supersede(
    bundle: Annotated[Path, typer.Argument(help="A JSON file whose `results` are hits.")],
    policy: Annotated[
        str, typer.Option(help="plant-records, guidance, or a TOML or JSON file that declares a policy.")
    ] = "plant-records",
    as_json: AsJson = False,
) -> None:
    """Mark the hits of a bundle that others supersede."""
    from workbench.evidence import external_hits

    show(external_hits.supersede(bundle, policy), as_json)


@app.command()
def read(
    protocol: Protocol,
    unit_id: Annotated[str, typer.Argument(help="As a package lists it.")],
    part: Annotated[int, typer.Option(help="Which of the unit's reads, from 1.")] = 1,
    study: InStudy = None,
    as_json: AsJson = False,
) -> None:
    """Read a unit in exact parts that each fit the budget."""
    from workbench.study.read import read

    show(read(protocol, unit_id, part=part, study=study), as_json)
