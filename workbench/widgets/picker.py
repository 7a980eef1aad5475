"""A list of any length with buttons for the previous and the next, which holds only a window of it as widget state."""

from collections.abc import Callable, Sequence

import ipywidgets

from workbench.widgets.frame import MAX_OPTIONS, Frame, options

#: Items on either side of the chosen one. Choosing either end of the window moves the window there.
_REACH = MAX_OPTIONS // 2 - 1


class Picker:
    """`index` is the chosen item, or `None`. `on_pick` is called when a person chooses, and never for `set`."""

    def __init__(self, frame: Frame, noun: str, on_pick: Callable[[int], object]) -> None:
        self.index: int | None = None
        self._frame, self._on_pick = frame, on_pick
        self._labels: Sequence[str] = ()
        self.list = ipywidgets.Dropdown(description=noun.capitalize()).add_class("wb-grow")
        self.previous = frame.button("‹", lambda: self._step(-1), tooltip=f"Previous {noun}")
        self.next = frame.button("›", lambda: self._step(1), tooltip=f"Next {noun}")
        self.controls = (self.list, self.previous, self.next)
        frame.watch(self.list, lambda: self.pick(self.list.value))

    def fill(self, labels: Sequence[str], index: int | None) -> None:
        self._labels = labels
        self.set(index)

    def set(self, index: int | None) -> None:
        self.index, count = index, len(self._labels)
        window = range(count)
        if count > MAX_OPTIONS:
            window = window[max(0, (index or 0) - _REACH) : (index or 0) + _REACH + 1]
        labels = {at: self._frame.withheld(self._labels[at]) for at in window}
        if window.start:
            labels[window[0]] = f"↑ {window.start + 1:,} more"
        if window.stop < count:
            labels[window[-1]] = f"↓ {count - window[-1]:,} more"
        listed = tuple(options((label, at) for at, label in labels.items()))
        with self._frame.quietly(), self.list.hold_sync():
            if self.list.options != listed:
                self.list.options = listed
            self.list.value = index
        self.previous.disabled = not index
        self.next.disabled = not count or index == count - 1

    def pick(self, index: int) -> None:
        self.set(index)
        self._on_pick(index)

    def _step(self, by: int) -> None:
        # A second click can be on its way while the first disables the button.
        if 0 <= (index := 0 if self.index is None else self.index + by) < len(self._labels):
            self.pick(index)
