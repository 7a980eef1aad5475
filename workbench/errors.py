"""The error types. A message names the file, the row, the cause and the way out."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import PurePath


class WorkbenchError(Exception):
    """Anything that the workbench reports as one message, without a traceback."""

    exit_status = 1

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of a traceback."""
        return [f"{type(self).__name__}: {self}"]


class InputError(WorkbenchError):
    """Input was refused, and nothing was written."""

    exit_status = 2


class CheckError(WorkbenchError):
    """Something stored is not what it was when it was frozen or sealed."""


def at(path: PurePath | str, row: int | None = None) -> str:
    """The opening of a message: `judgments.csv, row 14`."""
    name = PurePath(path).name
    return name if row is None else f"{name}, row {row}"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The closing of a message, ` Did you mean "q07"?`, or nothing where no known word is near."""
    near = get_close_matches(word, list(known), n=1)
    return f' Did you mean "{near[0]}"?' if near else ""
