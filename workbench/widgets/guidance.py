"""For the notebooks that a person works through: a refusal is advice on what to do next, not a traceback."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from IPython.display import display

from workbench.display import Block, Heading, Result
from workbench.errors import InputError, in_notebook_terms
from workbench.store.study import Study, StudyLike
from workbench.widgets.cells import unattended
from workbench.widgets.frame import Frame
from workbench.widgets.markup import shown, tag

if TYPE_CHECKING:
    from workbench.protocol.freeze import Frozen
    from workbench.study.drafting import ProtocolText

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

    def _ipython_display_(self) -> None:
        """A cell's output is saved, and so withholds a private path. The person at the screen sees it in a widget."""
        if shown(self.advice) == self.advice or unattended():
            bundle = {"text/html": self._repr_html_(), "text/plain": repr(self)}
            display(bundle, raw=True)  # type: ignore[no-untyped-call]
        else:
            self.live()._ipython_display_()

    def live(self) -> Frame:
        frame = Frame("Not yet", Study(Path.cwd()))
        for pane in (frame.pane(), frame.message):
            frame.show(pane, tag("p.note.warn", self.advice))
        frame.lay_out()
        return frame


def guided(step: Callable[..., Made], *args: Any, **kwargs: Any) -> Made | NotYet:
    """What `step(*args, **kwargs)` returns, or the reason why it refused its input. Any other error is raised.

    A step that is given a `NotYet` from an earlier one is not taken.
    """
    if any(isinstance(value, NotYet) for value in (*args, *kwargs.values())):
        return NotYet("This step waits for the one above.")
    try:
        return step(*args, **kwargs)
    except InputError as error:
        return NotYet(in_notebook_terms(str(error)))


def required(step: Callable[..., Made], *args: Any, **kwargs: Any) -> Made | NotYet:
    """As `guided`, for a step that must not fail unseen: under papermill, a refusal stops the notebook."""
    made = guided(step, *args, **kwargs)
    if isinstance(made, NotYet) and unattended():
        raise InputError(made.advice)
    return made


def freeze_step(
    protocol: "ProtocolText | NotYet", *, reason: str | None = None, study: StudyLike = None
) -> "Frozen | NotYet":
    """`required(freeze, ...)`, except that the reason of an earlier version cannot serve for another change."""
    from workbench.study.freezing import freeze_with_new_reason

    return required(freeze_with_new_reason, protocol, reason=reason, study=study)
