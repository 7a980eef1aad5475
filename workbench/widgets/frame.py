"""The frame that every widget stands in: its style, its messages, its static view and the limits of its state."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import ipywidgets
from markupsafe import Markup, escape

from workbench.display import NO_MATHS
from workbench.errors import WorkbenchError
from workbench.report.privacy import MAX_BRIEF_BYTES, PATH
from workbench.store.study import Study
from workbench.widgets.markup import Content, html, shown, tag

#: JupyterLab can save a widget's state in the notebook. No widget has more than four panes that quote sources.
MAX_PANE_BYTES = MAX_BRIEF_BYTES // 5
#: The options of a list are part of that state too.
MAX_OPTIONS = 300
OPTION_LENGTH = 140


class Frame:
    """A titled widget. A subclass makes its panes and controls with these methods, then calls `lay_out`.

    Users' text goes only into panes and options: ipywidgets typesets a `Label` or a `description` as maths.
    """

    def __init__(self, title: str, study: Study) -> None:
        self.title = title
        self.study = study
        self._static: list[ipywidgets.HTML] = []
        self.message = self.pane(static=False)
        self.box = ipywidgets.VBox()
        for name in ("wb", *NO_MATHS.split()):
            self.box.add_class(name)

    def lay_out(self, *children: ipywidgets.Widget) -> None:
        """Puts the children under the title. Messages show at the foot unless `self.message` is among them."""
        foot = [] if self.message in children else [self.message]
        self.box.children = [ipywidgets.HTML(self._head()), *children, *foot]

    def pane(self, *, static: bool = True) -> ipywidgets.HTML:
        """A place for `show`. The static view holds the static panes, in the order in which they were made."""
        made = ipywidgets.HTML().add_class("wb-pane")
        if static:
            self._static.append(made)
        return made

    def show(self, pane: ipywidgets.HTML, *content: Content) -> None:
        page = str(html(content))
        for folder in (self.study.root, Path.home()):
            # A single name, such as /data, is as likely to be part of a public address.
            if len(folder.parts) > 2:
                page = page.replace(escape(folder), f"[{PATH}, withheld]")
        if (size := len(page.encode())) > MAX_PANE_BYTES:
            page = tag("p.note.warn", f"This is too large for a widget to show ({size:,} bytes).")
        pane.value = str(page)

    def say(self, text: str, tone: str = "good") -> None:
        """A message that stays until the next action."""
        self.show(self.message, tag(f"p.note.{tone}", text, role="alert" if tone == "bad" else "status"))

    def guarded(self, action: Callable[[], object]) -> Callable[..., None]:
        """The action as a callback. Jupyter would send its errors to a log that nobody sees; this shows them."""

        def callback(*_: object) -> None:
            self.message.value = ""
            try:
                action()
            except WorkbenchError as error:
                self.say(str(error), "bad")
            except Exception as error:
                self.say(f"{type(error).__name__}: {error}", "bad")

        return callback

    def button(self, label: str, action: Callable[[], object], **traits: Any) -> ipywidgets.Button:
        made = ipywidgets.Button(description=label, **traits)
        made.on_click(self.guarded(action))
        return made

    def watch(self, control: ipywidgets.Widget, action: Callable[[], object]) -> None:
        """Calls the action when the control's value changes."""
        control.observe(self.guarded(action), "value")

    def static_html(self) -> str:
        """What the widget shows now, for readers without a kernel."""
        panes = Markup().join(tag("div.pane", Markup(pane.value)) for pane in self._static)
        foot = tag("p.muted", "A static view. Run this cell in JupyterLab to use the controls.")
        return f'<div class="wb {NO_MATHS}">{self._head()}{panes}{foot}</div>'

    def _head(self) -> str:
        return f"<style>{_style()}</style>{tag('div.title', self.title)}"

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        return {**self.box._repr_mimebundle_(), "text/html": self.static_html(), "text/plain": repr(self)}

    def __repr__(self) -> str:
        return f"{self.title}: run this cell in JupyterLab to use it."


def row(*children: ipywidgets.Widget) -> ipywidgets.HBox:
    """Controls in a line, which wraps."""
    return ipywidgets.HBox(children).add_class("wb-row")


def options(pairs: Iterable[tuple[str, object]]) -> list[tuple[str, object]]:
    """Labels and values for a list, each label on one short line. The caller keeps to `MAX_OPTIONS`."""
    lines = ((" ".join(shown(label).split()), value) for label, value in pairs)
    return [(line if len(line) <= OPTION_LENGTH else line[:OPTION_LENGTH] + "…", value) for line, value in lines]


@cache
def _style() -> str:
    return " ".join(files("workbench.widgets").joinpath("frame.css").read_text("utf-8").split())
