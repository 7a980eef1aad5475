from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.output import AsJson, show

app = typer.Typer()


@app.command()
def units(
    sources: Annotated[list[Path], typer.Argument(help="Documents, tables of passages, or folders of them.")],
    numbering: Annotated[
        str | None, typer.Option(help='A paragraph number as an example, such as "4.2.1", or "none". Default: found.')
    ] = None,
    catalogue: Annotated[Path | None, typer.Option(help="A catalogue, to resolve references by title.")] = None,
    findings: Annotated[bool, typer.Option("--findings", help="Only the findings, also with --json.")] = False,
    as_json: AsJson = False,
) -> None:
    """Cut documents into units and report their structure. Nothing is stored."""
    from workbench.corpus import structure

    report = structure.units(sources, numbering=numbering, catalogue=catalogue)
    show(report.findings if findings else report, as_json)
