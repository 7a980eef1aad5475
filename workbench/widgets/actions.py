"""An action applies to what was shown: the browser says which view a person acted on, and the kernel compares."""

from collections.abc import Callable, Mapping
from importlib.resources import files
from typing import Any

from anywidget import AnyWidget
from traitlets import Int

from workbench.errors import InputError

#: Views that are remembered. An action on an older one is refused.
_KEPT_VIEWS = 64


class StaleError(InputError):
    """What an action depends on has changed since the person saw it."""


class Actions(AnyWidget):
    """Shows nothing. Its front end reports the view on which each click or key in its frame was made.

    A view is a number for some named facts, such as the unit on screen. The facts never leave the kernel.
    """

    _esm = files("workbench.widgets").joinpath("actions.js").read_text("utf-8")
    #: The newest view.
    view = Int(0).tag(sync=True)

    def __init__(self, on_act: Callable[[str, str], object]) -> None:
        super().__init__()
        #: The view of the action under way, which is `None` for a call from Python.
        self.seen: int | None = None
        self._facts: dict[int, Mapping[str, object]] = {0: {}}
        self._on_act = on_act
        self.on_msg(self._receive)

    def showing(self, facts: Mapping[str, object]) -> None:
        if facts != self._facts[self.view]:
            self.view += 1
            self._facts[self.view] = facts
            self._facts.pop(self.view - _KEPT_VIEWS, None)

    def acted_on(self) -> int:
        return self.view if self.seen is None else self.seen

    def require(self, now: Mapping[str, object]) -> None:
        then = self._facts.get(self.acted_on(), {})
        for name, value in now.items():
            if name not in then or then[name] != value:
                raise StaleError(
                    f"Nothing was saved: the {name.replace('_', ' ')} changed after you saw it. "
                    "The view is now up to date, and what you typed is kept."
                )

    def _receive(self, _: object, message: Mapping[str, Any], __: object) -> None:
        """The answer to an empty message tells the browser that all before it has been done."""
        if "seen" not in message:
            self.send({"answer": True})
            return
        self.seen = message["seen"]
        if "act" in message:
            self._on_act(message["act"], message["item"])
