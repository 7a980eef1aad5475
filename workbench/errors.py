"""The error types. A message names the file, the row, the cause and the way out."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import PurePath

#: Advice for a terminal, and the same advice for a notebook. They apply in this order.
_NOTEBOOK_TERMS = {
    r"Run `workbench freeze [^`]*` first, or explore it with `ask --draft`": "Freeze it in 2-protocol.ipynb first",
    r"`(?:workbench )?freeze (?:[^`]* )?--refresh`": "“Derive anew” in 2-protocol.ipynb",
    r'--refresh(?: --reason "…")?(?![\w-])': "“Derive anew”",
    r'--reason(?: "…")?(?![\w-])': "a reason",
}
#: What is quoted is the user's own text, and what stands in backticks is a whole command. Neither is reworded.
_QUOTED = r'"[^"\n]*"|`[^`\n]*`'
_OPTION = r"(?<!\S)--(?P<option>[a-z][a-z-]*)"


class WorkbenchError(Exception):
    """Anything that the workbench reports as one message, without a traceback."""

    exit_status = 1

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of a traceback."""
        return [f"{type(self).__name__}: {in_notebook_terms(str(self))}"]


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


def in_notebook_terms(message: str) -> str:
    """A message with a notebook's controls and parameters in place of the command line's options."""

    def reworded(found: re.Match[str]) -> str:
        if found["option"]:
            return f"`{found['option'].replace('-', '_')}`"
        return next((said for advice, said in _NOTEBOOK_TERMS.items() if re.fullmatch(advice, found[0])), found[0])

    return re.sub("|".join([*_NOTEBOOK_TERMS, _QUOTED, _OPTION]), reworded, message)
