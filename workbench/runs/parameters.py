"""The parameters that papermill gave a notebook, and guards where papermill only warns and should stop."""

import ast
import sys
from collections.abc import Mapping

from workbench.errors import CheckError, InputError, did_you_mean
from workbench.runs.sealing import Staging
from workbench.store.study import Study

#: The parameter by which `workbench run` names the staging folder that it will seal, with the executed notebook in it.
STAGING = "staging"
#: The first line of the cell that papermill injects.
_INJECTED = "# Parameters\n"


def check_parameters(*, counts: Mapping[str, object] | None = None, **texts: object) -> None:
    """Refuses a misspelt papermill parameter, and text that papermill turned into a number (007 into 7).

    Args:
        counts: The notebook's parameters that must be whole numbers, by name.
        texts: All its other parameters, by name. Each must be text or `None`.

    >>> workbench.check_parameters(question="007", counts={"depth": 10})
    >>> workbench.check_parameters(question=7)
    Traceback (most recent call last):
    workbench.errors.InputError: The parameter "question" must be text, and is 7. Pass it with `papermill -r`.
    """
    declared = {**texts, **(counts or {})}
    for name in _injected() or ():
        if name not in (*declared, STAGING):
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
    if error is not None and _injected() is not None:
        raise CheckError(f"An earlier cell showed an error, so nothing is sealed: {type(error).__name__}: {error}")


def given_staging(study: Study) -> Staging | None:
    """The folder that `workbench run` holds open for this notebook's results, if it is what executes the notebook."""
    name = (_injected() or {}).get(STAGING)
    folder = name and study.store.root / "staging" / ast.literal_eval(name)
    # A sealed run's own copy of the notebook still names the folder, which is gone.
    return Staging(study, folder) if folder and folder.is_dir() else None


def _injected() -> dict[str, ast.expr] | None:
    """The parameters that papermill injected, or `None` if it injected none."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    cells = [cell for cell in (shell.user_ns["In"] if shell else ()) if cell.startswith(_INJECTED)]
    if not cells:
        return None
    assignments = (node for node in ast.parse(cells[-1]).body if isinstance(node, ast.Assign))
    return {ast.unparse(node.targets[0]): node.value for node in assignments}
