"""For the notebooks that a person works through: a refusal is advice on what to do next, not a traceback."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from workbench.display import Block, Heading, Result
from workbench.errors import InputError
from workbench.widgets.cells import unattended
from workbench.widgets.markup import shown

Made = TypeVar("Made")


@dataclass(frozen=True, repr=False)
class NotYet(Result):
    """Why a step could not be taken, and the way out."""

    advice: str

    @property
    def ok(self) -> bool:
        return False

    def to_json(self) -> dict[str, object]:
        return {"ok": False, "advice": self.advice}

    def blocks(self) -> list[Block]:
        return [Heading("Not yet"), *shown(self.advice).splitlines()]


def guided(step: Callable[..., Made], *args: Any, **kwargs: Any) -> Made | NotYet:
    """What `step(*args, **kwargs)` returns, or the reason why it refused its input. Any other error is raised.

    A step that is given a `NotYet` from an earlier one is not taken.
    """
    if any(isinstance(value, NotYet) for value in (*args, *kwargs.values())):
        return NotYet("This step waits for the one above.")
    try:
        return step(*args, **kwargs)
    except InputError as error:
        return NotYet(str(error))


def required(step: Callable[..., Made], *args: Any, **kwargs: Any) -> Made | NotYet:
    """As `guided`, for a step that must not fail unseen: under papermill, a refusal stops the notebook."""
    made = guided(step, *args, **kwargs)
    if isinstance(made, NotYet) and unattended():
        raise InputError(made.advice)
    return made
