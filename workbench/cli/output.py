"""The options that commands share, and how a result is printed."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

if TYPE_CHECKING:
    from workbench.display import Result

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value on standard output.")]
InStudy = Annotated[
    Path | None, typer.Option("--study", help="The study's folder. Default: the one that holds this folder.")
]
Protocol = Annotated[str, typer.Argument(help="A protocol file, or the name or digest of a frozen protocol.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Dask cluster.")]


def show(result: Result, as_json: bool) -> None:
    """Prints the result, and exits with 1 if it reports a failed check."""
    if as_json:
        import orjson

        sys.stdout.buffer.write(orjson.dumps(result.to_json(), option=orjson.OPT_APPEND_NEWLINE))
        sys.stdout.flush()
    if not as_json or not result.ok:
        _print(result, sys.stderr if as_json else sys.stdout)
    if not result.ok:
        raise typer.Exit(1)


def _print(result: Result, stream: TextIO) -> None:
    from rich.console import Console

    from workbench.display import to_text

    if stream.isatty():
        Console(file=stream).print(result)
    else:
        # A pipe has no width of its own, and paths and digests must not be folded there.
        typer.echo(to_text(result, width=240).encode(), file=stream)
