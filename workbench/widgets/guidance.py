"""For the notebooks that a person works through: a refusal is advice on what to do next, not a traceback."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ParamSpec, TypeVar

from workbench.display import Block, Heading, Result
from workbench.errors import InputError
from workbench.widgets.markup import shown

Arguments = ParamSpec("Arguments")
Made = TypeVar("Made")


@dataclass(frozen=True, repr=False)
class NotYet(Result):
    """Why a step could not be taken, and the way out."""

    advice: str

    @property
    def ok(self) -> bool:
        return False

    def to_json(self) -> dict[str, str]:
        return {"advice": self.advice}

    def blocks(self) -> list[Block]:
        return [Heading("Not yet"), *shown(self.advice).splitlines()]


def guided(step: Callable[Arguments, Made], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Made | NotYet:
    """What `step(*args, **kwargs)` returns, or the reason why it refused its input. Any other error is raised."""
    try:
        return step(*args, **kwargs)
    except InputError as error:
        return NotYet(str(error))
