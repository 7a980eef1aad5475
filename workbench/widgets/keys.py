"""Keyboard shortcuts for a widget."""

from collections.abc import Callable, Mapping

import ipywidgets

from workbench.widgets.frame import Frame


class Keys:
    """A field in which each key acts at once. Jupyter's own shortcuts are off while a field has the focus."""

    def __init__(self, frame: Frame, actions: Mapping[str, Callable[[], object]]) -> None:
        self._actions = actions
        self._read = 0
        self.field = ipywidgets.Text(description="Keys").add_class("wb-keys")
        frame.watch(self.field, self._pressed)

    def take_focus(self) -> None:
        """After a click on a button: there, Jupyter would take `1` as its own shortcut and change the cell."""
        self.field.focus()

    def _pressed(self) -> None:
        # The field is never emptied from here: that would race with the next key, and lose or repeat it.
        typed, self._read = self.field.value[self._read :], len(self.field.value)
        for key in typed.lower():
            if key in self._actions:
                self._actions[key]()
