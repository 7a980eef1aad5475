"""Panes and fields whose content a notebook never saves.

JupyterLab and papermill can write every widget's state into the notebook, with the value of each `HTML` and `Text`.
That must hold no comment, note, path or model's output. So `value` here travels in messages, outside the state.
"""

from collections.abc import Callable, Hashable, Mapping
from importlib.resources import files
from typing import Any, Literal

from anywidget import AnyWidget
from traitlets import Unicode, observe


class Unsaved(AnyWidget):
    _esm = files("workbench.widgets").joinpath("unsaved.js").read_text("utf-8")
    #: "pane", "keys", or a kind of `field`.
    kind = Unicode("pane").tag(sync=True)
    description = Unicode().tag(sync=True)
    placeholder = Unicode().tag(sync=True)
    value = Unicode()

    def __init__(self, **traits: str) -> None:
        super().__init__(**traits)
        #: Called for Enter on an unchanged value, which `Frame.watch` does not see.
        self.entered_again: Callable[[], object] = lambda: None
        self._item: Hashable = None
        self._drafts: dict[Hashable, str] = {}
        self.on_msg(self._receive)

    def enter(self, typed: str) -> None:
        if typed == self.value:
            self.entered_again()
        self.value = typed

    def turn_to(self, item: Hashable) -> None:
        """Keeps what was typed with the item that it was typed for, and brings back any draft for this one."""
        self._drafts[self._item], self._item = self.value, item
        self.value = self._drafts.pop(item, "")

    @observe("value")
    def _send_value(self, _: object = None) -> None:
        self.send({"value": self.value})

    def _receive(self, _: object, message: Mapping[str, Any], __: object) -> None:
        """A view that has just been drawn sends an empty message, to ask for the value."""
        if "typed" in message:
            self.enter(message["typed"])
        else:
            self._send_value()


def field(
    description: str, value: str | None = None, *, hint: str = "", kind: Literal["line", "lines", "request"] = "line"
) -> Unsaved:
    """A text field. Its value arrives on Enter or when the person leaves it; that of a "request" only on Enter."""
    return Unsaved(kind=kind, description=description, value=value or "", placeholder=hint)


class Keys(Unsaved):
    """A field in which each key acts at once. It takes the focus from controls of the class `wb-to-keys`."""

    def __init__(self, actions: Mapping[str, Callable[[], object]]) -> None:
        super().__init__(kind="keys", description="Keys")
        self._actions = actions
        self.add_class("wb-keys")

    def enter(self, typed: str) -> None:
        for key in typed.lower():
            if key in self._actions:
                self._actions[key]()
