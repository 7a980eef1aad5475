"""The `workbench` command: its subcommands, and the exit status of each kind of failure."""

import errno
import gc
import sys
from typing import Annotated, NoReturn

import typer

from workbench.cli import cards, checks, debates, evidence, manifest, pool, questions, runs, study, trial
from workbench.errors import InputError, WorkbenchError

_ADVICE: dict[int | None, str] = {
    errno.ENOSPC: "The disk is full. Free some space, and try again.",
    errno.EROFS: "Read-only file system. This command writes there, so use a copy or a place that can be written.",
}

app = typer.Typer(
    help="Frozen, sealed and recomputable retrieval experiments over bodies of rules.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    # Plain help: rich would double the time that it takes.
    rich_markup_mode=None,
    context_settings={"max_content_width": 120},
)
for module in (study, runs, checks, evidence, pool, manifest, questions, cards, trial, debates):
    app.add_typer(module.app)


@app.callback(invoke_without_command=True)
def _options(version: Annotated[bool, typer.Option("--version", help="Print the version and exit.")] = False) -> None:
    if version:
        from importlib import metadata

        typer.echo(metadata.version("evidence-workbench"))
        raise typer.Exit


def main() -> None:
    # A run makes millions of small tuples and no cycles. Garbage collection at the default rate doubles its time.
    gc.set_threshold(1_000_000)
    try:
        _require_utf8(sys.argv[1:])
        app(prog_name="workbench")
    except WorkbenchError as error:
        _fail(str(error), error.exit_status)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        advice = _ADVICE.get(error.errno, f"{error.strerror or error}. Mend that, and try again.")
        _fail(f"{place}{advice} Nothing in the study was harmed.", InputError.exit_status)
    finally:
        # Otherwise the garbage collector scans every remaining object several times at exit.
        gc.freeze()


def _require_utf8(arguments: list[str]) -> None:
    """Names, notes and questions are stored, and other bytes cannot be."""
    for argument in arguments:
        try:
            argument.encode()
        except UnicodeEncodeError:
            raise InputError(f"{argument!a} is not UTF-8 text. Set the terminal to UTF-8.") from None


def _fail(message: str, status: int) -> NoReturn:
    from workbench.display import printable

    print(printable(message), file=sys.stderr)
    sys.exit(status)
