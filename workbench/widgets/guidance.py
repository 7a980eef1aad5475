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
    """Calls a step of a notebook. If the step refuses its input, the result is a `NotYet` with advice, and no error.

    Any other error is raised. A step that is given a `NotYet` from an earlier one is skipped.

    Args:
        step: The function to call.
        args: Its positional arguments.
        kwargs: Its keyword arguments.

    >>> run = widgets.guided(workbench.open_run, "no-such-run")
    >>> run.ok
    False
    >>> widgets.guided(workbench.verify, run).advice
    'This step waits for the one above.'
    """
    if any(isinstance(value, NotYet) for value in (*args, *kwargs.values())):
        return NotYet("This step waits for the one above.")
    try:
        return step(*args, **kwargs)
    except InputError as error:
        return NotYet(in_notebook_terms(str(error)))


def required(step: Callable[..., Made], *args: Any, **kwargs: Any) -> Made | NotYet:
    """As `guided`, for a step that must not fail unseen: under papermill, a refusal stops the notebook.

    Args:
        step: The function to call.
        args: Its positional arguments.
        kwargs: Its keyword arguments.

    >>> widgets.required(workbench.freeze, "protocols/sample.toml").version
    1
    """
    made = guided(step, *args, **kwargs)
    if isinstance(made, NotYet) and unattended():
        raise InputError(made.advice)
    return made


def freeze_step(
    protocol: "ProtocolText | NotYet", *, reason: str | None = None, study: StudyLike = None
) -> "Frozen | NotYet":
    """Freezes a protocol as a `required` step of a notebook.

    Args:
        protocol: What `workbench.draft_protocol` returned.
        reason: Why it changed. A reason left in the cell from an earlier version is refused.
        study: The study's folder. By default the one that holds the current folder.

    >>> widgets.freeze_step(workbench.draft_protocol("sample")).version
    1
    """
    from workbench.study.freezing import freeze_with_new_reason

    return required(freeze_with_new_reason, protocol, reason=reason, study=study)
