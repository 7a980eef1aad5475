"""The options that commands share, and how a result is printed."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from workbench.display import Result

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value on standard output.")]
InStudy = Annotated[
    Path | None, typer.Option("--study", help="The study's folder. Default: the one that holds this folder.")
]


def show(result: Result, as_json: bool) -> None:
    """Prints the result, and exits with 1 if it reports a failed check."""
    if as_json:
        import orjson

        sys.stdout.buffer.write(orjson.dumps(result.to_json(), option=orjson.OPT_APPEND_NEWLINE))
        sys.stdout.flush()
    if not as_json or not result.ok:
        from rich.console import Console

        # A pipe has no width of its own, and paths and digests must not be folded there.
        console = Console(stderr=as_json)
        console.width = console.width if console.is_terminal else 240
        console.print(result)
    if not result.ok:
        raise typer.Exit(1)
