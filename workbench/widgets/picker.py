"""A list of any length with buttons for the previous and the next, which holds only a window of it as widget state."""

from collections.abc import Callable, Sequence

import ipywidgets

from workbench.widgets.frame import MAX_OPTIONS, Frame, options


class Picker:
    """`index` is the chosen item, or `None`. `on_pick` is called when a person chooses, and never for `set`."""

    def __init__(self, frame: Frame, noun: str, on_pick: Callable[[int], object]) -> None:
        self.index: int | None = None
        self._frame, self._on_pick = frame, on_pick
        self._labels: Sequence[str] = ()
        #: The items that the list shows by name. Choosing the entry at either end of them moves the window there.
        self._named = range(0)
        self.list = ipywidgets.Dropdown(description=noun.capitalize()).add_class("wb-grow")
        self.previous = frame.stepper("‹", lambda: self._step(-1), tooltip=f"Previous {noun}")
        self.next = frame.stepper("›", lambda: self._step(1), tooltip=f"Next {noun}")
        self.controls = (self.list, self.previous, self.next)
        frame.watch(self.list, lambda: self.pick(self.list.value))

    def fill(self, labels: Sequence[str], index: int | None) -> None:
        self._labels = labels
        with self._frame.quietly():
            self._list_around(index or 0)
        self.set(index)

    def set(self, index: int | None) -> None:
        self.index, count = index, len(self._labels)
        with self._frame.quietly(), self.list.hold_sync():
            if index is not None and index not in self._named:
                self._list_around(index)
            self.list.value = index
        self.previous.disabled = not index
        self.next.disabled = not count or index == count - 1

    def pick(self, index: int) -> None:
        self.set(index)
        self._on_pick(index)

    def _list_around(self, index: int) -> None:
        count = len(self._labels)
        start = max(0, min(index - MAX_OPTIONS // 2, count - MAX_OPTIONS))
        stop = min(count, start + MAX_OPTIONS)
        self._named = range(start + (start > 0), stop - (stop < count))
        above = [(f"↑ {start + 1:,} more", start)] if start > 0 else []
        below = [(f"↓ {count - stop + 1:,} more", stop - 1)] if stop < count else []
        named = options((self._frame.withheld(self._labels[at]), at) for at in self._named)
        self.list.options = [*above, *named, *below]

    def _step(self, by: int) -> None:
        # A second click can be on its way while the first disables the button.
        if 0 <= (index := 0 if self.index is None else self.index + by) < len(self._labels):
            self.pick(index)
