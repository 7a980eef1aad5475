"""How a protocol names code from outside: by a file and a function, or through an installed package's entry point."""

import re
from collections.abc import Container
from importlib.metadata import entry_points
from typing import Annotated

from pydantic import AfterValidator


def split_call(call: str) -> tuple[str, str]:
    """The file or module, and the function in it."""
    where, _, function = call.strip().rpartition(":")
    names = function.split(".") + ([] if where.endswith(".py") else where.split("."))
    if not all(map(str.isidentifier, names)):
        raise ValueError('name a file and a function, as in "../search.py:search", or a module and a function')
    return where, function


def _without_folders(call: str) -> str:
    where, function = split_call(call)
    name = re.split(r"[/\\]", where)[-1]
    return f"{name}:{function}"


#: As it is frozen: "search.py:search". The file's content counts, and its place does not.
CallName = Annotated[str, AfterValidator(_without_folders)]


def plugin(group: str, name: object, own: Container[str]) -> str | None:
    """The call that an installed package offers under `workbench.<group>`. It cannot replace one of `own`."""
    if not isinstance(name, str) or name in own:
        return None
    return next((f"{each.module}:{each.attr}" for each in entry_points(group=f"workbench.{group}", name=name)), None)
