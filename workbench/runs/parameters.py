"""Guards for a notebook under plain papermill, which only warns where it should stop."""

import ast
import sys
from collections.abc import Mapping

from workbench.errors import CheckError, InputError, did_you_mean

#: The first line of the cell that papermill injects.
_INJECTED = "# Parameters\n"


def check_parameters(*, counts: Mapping[str, object] | None = None, **texts: object) -> None:
    """Refuses a misspelt papermill parameter, and text that papermill turned into a number (007 into 7).

    Pass every parameter of the notebook by name. Each must be text or `None`, and each under `counts` a whole number.
    """
    declared = {**texts, **(counts or {})}
    for name in _injected_names() or ():
        if name not in declared:
            advice = did_you_mean(name, declared) or f" It has: {', '.join(declared)}."
            raise InputError(f'This notebook has no parameter "{name}".{advice}')
    for name, value in (counts or {}).items():
        if not str(value).isdecimal():
            raise InputError(f'The parameter "{name}" must be a whole number, and is {value!r}.')
    for name, value in texts.items():
        if not isinstance(value, str | None):
            raise InputError(f'The parameter "{name}" must be text, and is {value!r}. Pass it with `papermill -r`.')


def refuse_swallowed_error() -> None:
    """Under papermill, refuses to go on after an error that a widget caught and only displayed."""
    error = getattr(sys, "last_value", None)
    if error is not None and _injected_names() is not None:
        raise CheckError(f"An earlier cell showed an error, so nothing is sealed: {type(error).__name__}: {error}")


def _injected_names() -> list[str] | None:
    """The parameters that papermill injected, or `None` if it injected none."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    cells = [cell for cell in (shell.user_ns["In"] if shell else ()) if cell.startswith(_INJECTED)]
    if not cells:
        return None
    names = (node for node in ast.walk(ast.parse(cells[-1])) if isinstance(node, ast.Name))
    return [node.id for node in names if isinstance(node.ctx, ast.Store)]
